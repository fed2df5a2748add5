/* A side that NVRTC compiles with the released headers, and that the driver API loads. */
#include "check.h"
#include "gpu.h"

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

/* The program must start where there is no libcuda, so it does not link it. */
#define DRIVER(call) (__extension__(__typeof__(&(call))) dlsym(dlopen("libcuda.so.1", RTLD_NOW), #call))

static CUfunction kernel;

/* Returns PTX, which the caller frees. */
static char *compile(void)
{
    static char log[1 << 16];
    const char *options[] = {"-I" RELEASED_INCLUDE_DIR, "-I" ABI_DIR, "-arch=compute_75"};
    nvrtcProgram program;
    size_t size;
    OK(nvrtcCreateProgram(&program, "#include \"gpu/kernel.cuh\"\n", "side.cu", 0, NULL, NULL));
    nvrtcResult result = nvrtcCompileProgram(program, 3, options);
    OK(nvrtcGetProgramLogSize(program, &size));
    CHECK(size <= sizeof log);
    OK(nvrtcGetProgramLog(program, log));
    SAME_TEXT(log, "");
    OK(result);
    OK(nvrtcGetPTXSize(program, &size));
    char *ptx = malloc(size);
    OK(nvrtcGetPTX(program, ptx));
    OK(nvrtcDestroyProgram(&program));
    return ptx;
}

static void start(void)
{
    CUmodule module;
    char *ptx = compile();
    CUresult result = DRIVER(cuModuleLoadData)(&module, ptx);
    free(ptx);
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
        puts("skipped: the driver is too old for this toolkit's PTX");
        exit(SKIPPED);
    }
    OK(result);
    OK(cuout_attach_module(module));
    OK(DRIVER(cuModuleGetFunction)(&kernel, module, "make_calls"));
}

static int call_from_one_thread(int call, cuout_handle handle, int number)
{
    int rounds = 1, *status = status_word();
    void *arguments[] = {&call, &handle, &number, &rounds, &status};
    OK(DRIVER(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
    return read_status();
}

__attribute__((constructor)) static void add_nvrtc_side(void)
{
    add_side((struct side){.start = start, .call = call_from_one_thread});
}
