/* cuout doctor: takes each step that a program would, and says which one fails. */
#include "doctor.h"

#include "complain.h"
#include "config/misspelt.h"
#include "config/variables.h"
#include "cuda/driver.h"
#include "show.h"

enum { SYNC_TIMEOUT_MS = 10000, MIN_CAPABILITY = 75 };

extern const unsigned long long probe_image[]; /* probe.cu */

static bool report(const char *part, int status, const char *finding)
{
    show("%-4s  %s: %s\n", status ? "FAIL" : "ok", part, status ? cuo_error_text() : finding);
    flush_output();
    return !status;
}

/* Checks the CUOUT_ variables, and then unsets them: under CUOUT_OUTPUT, the later checks would empty a job's file. */
static bool check_variables(void)
{
    static struct parsed_options parsed;
    int status = cuo_variables_read(&parsed);
    bool passed = status ? report("variables", status, NULL) : true;
    for (size_t index = 0; cuo_find_misspelt_variable(&index);)
        passed = report("variables", CUOUT_ERR_INVALID, NULL);
    for (size_t index = 0; cuo_find_doubtful_value(&index);)
        complain("%s", cuo_error_text());
    cuo_variables_clear();
    return passed && report("variables", CUOUT_OK, "every CUOUT_ value can be read");
}

static int expect(cuout_output *out, const char *wanted)
{
    const char *text;
    size_t size;
    int status = cuout_memory_view(out, &text, &size);
    if (!status && strcmp(text, wanted) != 0)
        return cuo_fail(CUOUT_ERR_LOST, "\"%.100s\" arrived in place of \"%s\"", text, wanted);
    return status ? status : cuout_memory_clear(out);
}

static bool check_host(void)
{
    cuout_output *out;
    cuout_handle handle;
    int status = cuout_open_memory(&out, NULL);
    if (!status && !(status = cuout_get_handle(out, &handle)) &&
        !(status = cuout_fprintf(handle, "hello from %s", "the host")))
        status = expect(out, "hello from the host");
    return report("host", status, "a message went through");
}

static bool check_driver(int *devices)
{
    char finding[100];
    int version = 0, status = cuo_driver_start();
    if (!status && !(status = cuo_driver_check(cuo_cu.DriverGetVersion(&version), "cannot ask its version")))
        status = cuo_driver_check(cuo_cu.DeviceGetCount(devices), "cannot count the devices");
    snprintf(finding, sizeof finding, "for CUDA %d.%d, with %d device%s", version / 1000, version % 1000 / 10, *devices,
             *devices == 1 ? "" : "s");
    return report("driver", status, finding);
}

static int attribute(CUdevice_attribute which, int device)
{
    int value = 0;
    cuo_cu.DeviceGetAttribute(&value, which, device);
    return value;
}

/* Sends a message from a kernel on `device`, whose context is current, and waits for it. Returns a status. */
static int send_through(int device)
{
    CUmodule module;
    CUfunction function;
    cuout_output *out;
    cuout_handle handle;
    void *arguments[] = {&handle, &device};
    char wanted[40];
    snprintf(wanted, sizeof wanted, "hello from device %d", device);
    int status = cuo_driver_check(cuo_cu.ModuleLoadData(&module, probe_image),
                                  "cannot load a kernel; the driver may be older than the toolkit that built cuout");
    if (status ||
        (status = cuo_driver_check(cuo_cu.ModuleGetFunction(&function, module, "probe"), "cannot find the kernel")) ||
        (status = cuout_open_memory(&out, NULL)) || (status = cuout_get_handle(out, &handle)) ||
        (status = cuo_driver_check(cuo_cu.LaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL),
                                   "cannot launch")) ||
        (status = cuout_sync_timeout(NULL, SYNC_TIMEOUT_MS)) || (status = expect(out, wanted)))
        return status;
    return cuout_close(out);
}

static bool check_device(int device)
{
    char name[100] = "", part[200];
    CUcontext context;
    int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
        minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    cuo_cu.DeviceGetName(name, sizeof name, device);
    snprintf(part, sizeof part, "device %d (%s, sm_%d%d)", device, name, major, minor);
    int status = 10 * major + minor < MIN_CAPABILITY
                     ? cuo_fail(CUOUT_ERR_NO_GPU, "it is older than sm_%d, which cuout needs", MIN_CAPABILITY)
                     : cuo_driver_check(cuo_cu.DevicePrimaryCtxRetain(&context, device),
                                        "cannot make a context; nvidia-smi shows its free memory and compute mode");
    if (!status) {
        cuo_cu.CtxPushCurrent(context);
        status = send_through(device);
        cuo_cu.CtxPopCurrent(&context);
        if (status != CUOUT_ERR_TIMEOUT) /* freeing the context would wait for the kernel */
            cuo_cu.DevicePrimaryCtxRelease(device);
    }
    return report(
        part, status,
        attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, device)
            ? "a message went through; it has a display watchdog, so a slow output drops rather than hold a kernel"
            : "a message went through");
}

int run_doctor(void)
{
    int devices = 0;
    bool passed = check_variables();
    passed &= check_host();
    passed &= check_driver(&devices);
    for (int device = 0; device < devices; device++)
        passed &= check_device(device);
    return passed ? EXIT_SUCCESS : EXIT_MISSING;
}
