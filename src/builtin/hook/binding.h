/* Makes a context ready for a kernel, just before the kernel's first launch there. */
#ifndef CUO_BUILTIN_HOOK_BINDING_H
#define CUO_BUILTIN_HOOK_BINDING_H

#include "builtin/hook/hooks.h"

/* Forgets which functions are prepared. An unload calls for it, since the driver can then use their handles again. */
void cuo_forget_functions(void);

/*
 * Binds the function's module to the hook if the function prints, which can wait for running kernels. Returns the
 * function's kernel, or NULL if the launch is going to fail. Returns NULL too, and does nothing, for a new function
 * while `*stream` is in a stream capture. `stream` may be NULL.
 */
struct kernel *cuo_prepare_function(struct hook *hook, CUfunction function, const CUstream *stream);

#endif
