/* Loads the driver for libcuout, asks it about this thread's context, and turns its errors into cuout's. */
#include "cuda/driver.h"

#include "cuda/faults.h"
#include "cuda/loader.h"
#include "util/error.h"

struct driver cuo_cu;

static char problem[CUO_DRIVER_PROBLEM_BYTES]; /* empty once the driver is loaded */

static void load(void)
{
#define ENTRY(name, version) {"cu" #name, &cuo_cu.name},
    static const struct entry_point entries[] = {CUO_DRIVER_CALLS(ENTRY)};
    cuo_find_entry_points(entries, sizeof entries / sizeof *entries, AS_OF_CUDA_12, problem);
}

bool cuo_driver_load(void)
{
    static cuo_once_flag once = CUO_ONCE_INIT;
    cuo_once(load, &once);
    return !*problem;
}

bool cuo_driver_is_started(void)
{
    CUcontext context;
    return cuo_driver_load() && cuo_cu.CtxGetCurrent(&context) == CUDA_SUCCESS;
}

CUcontext cuo_driver_context(void)
{
    CUcontext context;
    unsigned long long id;
    /* After cudaDeviceReset the context is still current, but has no id. */
    return cuo_driver_load() && !cuo_cu.CtxGetCurrent(&context) && context &&
                   cuo_cu.CtxGetId(NULL, &id) != CUDA_ERROR_CONTEXT_IS_DESTROYED
               ? context
               : NULL;
}

bool cuo_driver_context_is_lost(void)
{
    CUcontext context;
    if (!cuo_driver_load() || cuo_cu.CtxGetCurrent(&context) || !context)
        return false;
    return !cuo_driver_context() || cuo_is_fault(cuo_cu.StreamQuery(CU_STREAM_PER_THREAD));
}

int cuo_driver_start(void)
{
    if (!cuo_driver_load())
        return cuo_fail(CUOUT_ERR_NO_GPU, CUO_NO_DRIVER_FORMAT, problem);
    return cuo_driver_check(cuo_cu.Init(0), "no usable GPU (see nvidia-smi and CUDA_VISIBLE_DEVICES)")
               ? CUOUT_ERR_NO_GPU
               : CUOUT_OK;
}

int cuo_driver_check(CUresult result, const char *doing)
{
    if (result == CUDA_SUCCESS)
        return CUOUT_OK;
    const char *name = NULL, *words = NULL;
    if (cuo_cu.GetErrorName(result, &name) || cuo_cu.GetErrorString(result, &words))
        return cuo_fail(CUOUT_ERR_CUDA, "%s: CUDA error %d", doing, (int)result);
    return cuo_fail(CUOUT_ERR_CUDA, "%s: %s (%s)", doing, words, name);
}
