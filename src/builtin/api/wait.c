/* The driver promises printf's text only at a synchronisation, so each context is synchronised. */
#include "builtin/api/wait.h"

#include "builtin/base/driver.h"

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
