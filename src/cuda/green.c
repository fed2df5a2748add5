/* Finds the primary context that a green context belongs to. */
#include "cuda/green.h"

#include "cuda/loader.h"

static struct {
    CUresult (*push)(CUcontext), (*pop)(CUcontext *), (*get_device)(CUdevice *);
    CUresult (*retain_primary)(CUcontext *, CUdevice), (*release_primary)(CUdevice);
    CUresult (*get_green_context)(CUstream, void **); /* NULL before CUDA 12.4, which has no green contexts */
} calls;

static void load(void)
{
    static const struct entry_point entries[] = {{"cuCtxPushCurrent_v2", &calls.push},
                                                 {"cuCtxPopCurrent_v2", &calls.pop},
                                                 {"cuCtxGetDevice", &calls.get_device},
                                                 {"cuDevicePrimaryCtxRetain", &calls.retain_primary},
                                                 {"cuDevicePrimaryCtxRelease_v2", &calls.release_primary},
                                                 {"cuStreamGetGreenCtx", &calls.get_green_context}};
    char problem[CUO_DRIVER_PROBLEM_BYTES];
    cuo_find_entry_points(entries, sizeof entries / sizeof *entries, BY_EXPORTED_NAME, problem);
}

CUcontext cuo_context_behind(CUcontext context)
{
    static cuo_once_flag once = CUO_ONCE_INIT;
    cuo_once(load, &once);
    if (!context || !calls.get_green_context || calls.push(context))
        return context;
    void *green = NULL;
    CUdevice device;
    CUcontext primary;
    /* For the default stream, the driver gives the green context that is current, if one is. */
    if (!calls.get_green_context(CU_STREAM_LEGACY, &green) && green && !calls.get_device(&device) &&
        !calls.retain_primary(&primary, device)) {
        calls.release_primary(device); /* the green context retains it too */
        context = primary;
    }
    calls.pop(&(CUcontext){0});
    return context;
}
