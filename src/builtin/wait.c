/* The driver promises its text only at a synchronisation, so that is how these wait. */
#include "builtin/wait.h"

#include "builtin/driver.h"

void cuo_wait_for_contexts(void)
{
    CUcontext context = NULL;
    int count = 0;
    if (!cu.CtxGetCurrent(&context) && context)
        cu.CtxSynchronize();
    cu.DeviceGetCount(&count);
    for (CUdevice device = 0; device < count; device++) {
        int active = 0;
        if (cu.DevicePrimaryCtxGetState(device, &(unsigned){0}, &active) || !active ||
            cu.DevicePrimaryCtxRetain(&context, device))
            continue;
        if (!cu.CtxPushCurrent(context)) {
            cu.CtxSynchronize();
            cu.CtxPopCurrent(&context);
        }
        cu.DevicePrimaryCtxRelease(device);
    }
}
