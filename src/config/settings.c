/* Checks the program's configuration, and fills its gaps from CUOUT_ variables and the defaults. */
#include "config/settings.h"

#include "config/struct_size.h"
#include "config/variables.h"
#include "os/job.h"
#include "ring/ring.h"

#define MIB ((size_t)1 << 20)

enum { WATCHDOG_WAIT_MS = 500, MAX_DEFAULT_WORKERS = 12 };

static int read_config(cuout_config *own, const cuout_config *config)
{
    int status = cuo_copy_sized(own, sizeof *own, config, CUO_SIZE_THROUGH(cuout_config, on_error_user), "cuout_config",
                                "CUOUT_CONFIG_INIT");
    if (status)
        return status;
    if (own->ring_bytes && (own->ring_bytes < CUO_RING_MIN_BYTES || own->ring_bytes > CUO_RING_MAX_BYTES))
        return cuo_fail(CUOUT_ERR_INVALID,
                        "ring_bytes is %zu; it takes 64 KiB to 1 GiB. A ring need not hold all the text, since a full "
                        "one makes the kernel wait",
                        own->ring_bytes);
    if (own->workers < 0 || own->workers > CUO_MAX_WORKERS)
        return cuo_fail(CUOUT_ERR_INVALID, "workers is %d; it takes 1 to 256", own->workers);
    if (own->watchdog_wait_ms < CUOUT_FOREVER)
        return cuo_fail(CUOUT_ERR_INVALID, "watchdog_wait_ms is %d; it takes milliseconds or CUOUT_FOREVER",
                        own->watchdog_wait_ms);
    return CUOUT_OK;
}

int cuo_config_check(const cuout_config *config)
{
    cuout_config own;
    return read_config(&own, config);
}

static int default_workers(void)
{
    int spare = cuo_core_count() - 2; /* the drain and the program's own thread need a core each */
    return spare < 1 ? 1 : spare > MAX_DEFAULT_WORKERS ? MAX_DEFAULT_WORKERS : spare;
}

int cuo_settings_read(struct settings *settings, const cuout_config *config)
{
    cuout_config own;
    struct parsed_options parsed;
    int status = read_config(&own, config);
    if (status || (status = cuo_variables_read(&parsed)))
        return status;
    *settings = (struct settings){
        .ring_bytes = CUO_RING_MIN_BYTES,
        .workers = own.workers             ? own.workers
                   : parsed.config.workers ? parsed.config.workers
                                           : default_workers(),
        .watchdog_wait = cuo_duration(own.watchdog_wait_ms ? own.watchdog_wait_ms : parsed.config.watchdog_wait_ms,
                                      WATCHDOG_WAIT_MS),
        /* ncu sets this for its target. NVIDIA does not document that (measured: ncu 2025.3). */
        .kernels_are_replayed = cuo_variable("NV_COMPUTE_PROFILER_PERFWORKS_DIR"),
        .rank = cuo_rank(),
        .on_error = own.on_error,
        .on_error_user = own.on_error_user,
        .to_debugger = parsed.to_debugger,
        .stream = parsed.stream};
    size_t wanted = own.ring_bytes ? own.ring_bytes : parsed.config.ring_bytes ? parsed.config.ring_bytes : 16 * MIB;
    while (settings->ring_bytes < wanted)
        settings->ring_bytes *= 2;
    struct recorder_settings *recorders = &settings->recorders;
    *recorders = parsed.recorders;
    recorders->notes_bytes = recorders->notes_bytes ? recorders->notes_bytes : 32 * MIB;
    recorders->timeline_bytes = recorders->timeline_bytes ? recorders->timeline_bytes : 300 * MIB;
    if (!*recorders->notes_folder)
        memcpy(recorders->notes_folder, CUO_NOTES_FOLDER, sizeof CUO_NOTES_FOLDER);
    memcpy(settings->path, parsed.path, sizeof parsed.path);
    status = cuo_policy_read(&settings->policy, &parsed.options, false, settings->path);
    settings->policy.is_from_variables = true;
    return status;
}
