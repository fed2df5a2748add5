/* The self-test. NVIDIA documents none of what rebinding rests on, so cuout tries it on code of its own first. */
#ifndef CUO_TRIAL_H
#define CUO_TRIAL_H

#include "builtin/hooks.h"

/* The first half, which needs no context and is run once: does the driver take a graft? Gives why not, or NULL. */
const char *cuo_self_test_graft(void);
/* The devices' architectures, each once, and then a zero. */
const unsigned *cuo_architectures(void);

/* The second half, for the current context's hook, before any code is bound to it. It changes the hook's target. */
const char *cuo_self_test_hook(struct hook *hook);

#endif
