/* Makes a context ready for a kernel, just before its first launch there. */
#ifndef CUO_BINDING_H
#define CUO_BINDING_H

#include "builtin/hooks.h"

/* Where every hook sends its text from now on. */
void cuo_set_hook_targets(uint32_t output, bool on);
/* False once a self-test has failed. */
bool cuo_hooks_work(void);

/* A function's handle can be used again after this. */
void cuo_forget_functions(void);

/*
 * Binds the function's module where it prints, and gives its kernel. NULL where the launch is going to fail. A
 * function that is new is left alone, with NULL, while `stream` is being captured; that may be NULL for none.
 */
struct kernel *cuo_prepare_function(struct hook *hook, CUfunction function, const CUstream *stream);
/* False where the context can have no marks. */
bool cuo_prepare_launch_tags(struct hook *hook);

#endif
