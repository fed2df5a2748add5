/* Binds and tags a kernel that is being launched directly. */
#ifndef CUO_BUILTIN_LAUNCH_LAUNCHES_H
#define CUO_BUILTIN_LAUNCH_LAUNCHES_H

#include "builtin/hook/hooks.h"

/*
 * Prepares the function, which can wait for running kernels, and sends a launch tag if one is needed. It can return
 * with the hook's launch_lock held, so cuo_after_launch must follow on the same thread.
 */
void cuo_before_launch(CUcontext context, CUfunction function, CUstream stream);
void cuo_after_launch(void);

#endif
