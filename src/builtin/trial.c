/* Grafts device/trial.cu as anyone's code would be, and sees that its text comes through. */
#include "builtin/trial.h"

#include "builtin/image/image.h"

enum { MOST_ARCHITECTURES = 16 };

static unsigned architectures[MOST_ARCHITECTURES + 1];
static CUdevice devices[MOST_ARCHITECTURES]; /* one of each */
static struct grafting trial = {.architectures = architectures};
static char verdict[200];

const unsigned *cuo_architectures(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int count = 0;
    pthread_mutex_lock(&lock);
    if (!*architectures)
        cu.DeviceGetCount(&count);
    for (CUdevice device = 0; device < count; device++) {
        unsigned architecture = cuo_architecture_of(device), i = 0;
        while (architectures[i] && architectures[i] != architecture)
            i++;
        if (i < MOST_ARCHITECTURES) {
            architectures[i] = architecture;
            devices[i] = device;
        }
    }
    pthread_mutex_unlock(&lock);
    return architectures;
}

/* Asking after a kernel makes the driver read its cubin, and starts no context. An unload would ruin a stream capture.
 */
static void try_graft(void)
{
    const char *image = (const char *)cuo_trial_image;
    CUlibrary library = NULL;
    CUkernel kernel = NULL;
    int registers;
    cuo_architectures();
    if (cuo_graft_image(&trial, (struct span){image, cuo_image_extent(image)}) != GRAFTED) {
        snprintf(verdict, sizeof verdict, "%s",
                 trial.why ? trial.why : "this cuout was built with no code for this GPU");
        return;
    }
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cu.ThreadExchangeStreamCaptureMode(&mode);
    CUresult result = cu.LibraryLoadData(&library, trial.copy.bytes, NULL, NULL, 0, NULL, NULL, 0);
    if (!result)
        result = cu.LibraryGetKernel(&kernel, library, "cuout_trial");
    for (size_t i = 0; !result && architectures[i]; i++)
        result = cu.KernelGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel, devices[i]);
    cu.ThreadExchangeStreamCaptureMode(&mode);
    if (result)
        snprintf(verdict, sizeof verdict, "the driver refused cuout's self-test with %s", cuo_name_of_error(result));
}

const char *cuo_trial_of_graft(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, try_graft);
    return *verdict ? verdict : NULL;
}

static CUresult run_trial(struct hook *hook, uint32_t output, uint64_t *count)
{
    CUmodule module;
    CUfunction function;
    CUresult result = cu.ModuleLoadData(&module, trial.copy.bytes);
    if (!result && !(result = cu.ModuleGetFunction(&function, module, "cuout_trial")) &&
        !(result = cuo_hook_aim(hook, output, true)) && !(result = cuo_hook_bind(hook, module)))
        result = cuo_hook_ask(hook, function, 2, count);
    return result;
}

const char *cuo_trial_of_hook(struct hook *hook)
{
    cuout_output *out;
    uint32_t output;
    uint64_t count = 0;
    const char *text = "";
    if (cuout_open_memory(&out, NULL))
        return cuout_last_error();
    CUresult result = cuout_detail_get_id(out, CUOUT_USE_RULE | CUOUT_USE_IGNORE_TAGS, &output)
                          ? CUDA_ERROR_UNKNOWN
                          : run_trial(hook, output, &count);
    cuout_memory_view(out, &text, &(size_t){0});
    bool sound =
        count == 3 && (!strcmp(text, "7 rebound 0.5;8 rebound 0.5;") || !strcmp(text, "8 rebound 0.5;7 rebound 0.5;"));
    cuout_close(out);
    return result ? cuo_name_of_error(result) : sound ? NULL : "its text did not arrive";
}
