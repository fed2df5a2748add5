/* Launches the kernel that dumps a tensor. */
#ifndef CUO_DUMP_LAUNCH_H
#define CUO_DUMP_LAUNCH_H

#include "cuda/driver.h"
#include "dump/planning.h"

/* Where a dump runs. */
struct dump_place {
    CUcontext handle;
    bool is_in_capture;
    int retained_device; /* whose primary context `handle` is, if this has retained it; or else -1 */
};

/*
 * Finds the context of `stream`. For a default stream that is the current one, unless the tensor is on another device.
 * Checks that CUDA knows the tensor's memory, if it has any. Returns 0 or an error. Call cuo_leave_dump_place after 0.
 */
int cuo_find_dump_place(struct dump_place *place, CUstream stream, const char *name, const struct extent *extent);
void cuo_leave_dump_place(const struct dump_place *place);

/* Needs cuo_context_enter. The first launch in a context loads the kernel, which waits for running kernels. */
int cuo_launch_dump(const struct dump_plan *plan, CUstream stream);

#endif
