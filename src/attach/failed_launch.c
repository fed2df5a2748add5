/* Knows the errors of the CUDA runtime that a launch can give, and their usual causes. */
#include "attach/failed_launch.h"

#include "cuda/units.h"
#include "output/diagnostics.h"

#define SIZES "check the grid, the block and the shared memory that it asks for"
#define ARCHITECTURE "compile it for this GPU, for example with -arch=native"

/* The numbers are those of cudaError in driver_types.h. Other calls give some of these errors too.
 * cudaErrorMemoryAllocation is left out: correct programs often leave it pending, when they retry a smaller cudaMalloc.
 */
static const struct launch_error {
    int number;
    const char *name, *remedy;
} launch_errors[] = {
    {1, "InvalidValue", SIZES},
    {9, "InvalidConfiguration", SIZES},
    {52, "MissingConfiguration", "launch it with <<<grid, block>>>"},
    {98, "InvalidDeviceFunction", ARCHITECTURE},
    {200, "InvalidKernelImage", ARCHITECTURE},
    {209, "NoKernelImageForDevice", ARCHITECTURE},
    {218, "InvalidPtx", ARCHITECTURE},
    {221, "JitCompilerNotFound", ARCHITECTURE},
    {222, "UnsupportedPtxVersion", ARCHITECTURE},
    {223, "JitCompilationDisabled", ARCHITECTURE},
    {400, "InvalidResourceHandle", "check that its stream exists and belongs to the current device"},
    {701, "LaunchOutOfResources", "use a smaller block, or cap its registers with __launch_bounds__"},
    {720, "CooperativeLaunchTooLarge", "use a smaller grid"},
    {912, "InvalidClusterSize", "check the cluster's size against the grid and the device"},
};

static const struct launch_error *find(int number)
{
    for (size_t i = 0; i < sizeof launch_errors / sizeof *launch_errors; i++)
        if (launch_errors[i].number == number)
            return &launch_errors[i];
    return NULL;
}

static bool is_launch_error(int number)
{
    return find(number);
}

void cuo_report_failed_launch(void)
{
    static _Thread_local const struct launch_error *reported;
    /* Asking the runtime would start the driver in a program that has not used it. */
    bool can_ask = cuo_units_exist() && cuo_driver_is_started();
    const struct launch_error *error = can_ask ? find(cuo_units_find_pending_error(is_launch_error)) : NULL;
    if (error && error != reported) {
        cuo_lock_outputs();
        cuo_notify(CUOUT_ERR_CUDA,
                   "a CUDA call has failed with cudaError%s, and the program has not taken the error with "
                   "cudaGetLastError. If that call was a launch, its kernel did not run and printed nothing; %s",
                   error->name, error->remedy);
        cuo_unlock_outputs();
    }
    reported = error;
}
