/* Finds the driver's calls. This can run inside cuInit, so it asks the dynamic loader and not the driver. */
#include "builtin/driver.h"

#include "builtin/report.h"
#include "builtin/symbols.h"

struct rebinding_driver cu;

static char problem[256];

static void load(void)
{
#define FIND(name, suffix, ...) &&cuo_find_function(cu.library, &cu.name, "cu" #name #suffix)
    if ((cu.library = dlopen("libcuda.so.1", RTLD_NOW)) CUO_REBINDING_CALLS(FIND))
        cuo_find_function(cu.library, &cu.FuncGetName, "cuFuncGetName");
    else
        snprintf(problem, sizeof problem, "%s", dlerror());
}

int cuo_load_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return *problem ? cuout_detail_fail(CUOUT_ERR_NO_GPU, "no NVIDIA driver for CUDA 12 or later: %s", problem)
                    : CUOUT_OK;
}

const char *cuo_name_of_error(CUresult result)
{
    const char *name;
    return cu.GetErrorName(result, &name) ? "an unknown error" : name;
}

unsigned cuo_architecture_of(CUdevice device)
{
    int major = 0, minor = 0;
    cu.DeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    cu.DeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    return (unsigned)(10 * major + minor);
}

bool cuo_stream_is_capturing(CUstream stream)
{
    CUstreamCaptureStatus status;
    return cu.StreamIsCapturing(stream, &status) || status != CU_STREAM_CAPTURE_STATUS_NONE;
}
