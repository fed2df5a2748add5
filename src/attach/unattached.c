/* Reports device code that cannot print. */
#include "attach/unattached.h"

#include "output/diagnostics.h"
#include "output/totals.h"

#define REMEDY "call cuout_attach() after choosing the device and before launching"

int cuo_report_newer_units(void)
{
    static bool told; /* atomic */
    int status = cuo_units_check_versions();
    if (status && !cuo_exchange(&told, true)) {
        cuo_lock_outputs();
        cuo_notify(status, "%s", cuo_error_text());
        cuo_unlock_outputs();
    }
    return status;
}

int cuo_describe_unattached(struct unattached unattached)
{
    return cuo_fail(CUOUT_ERR_UNATTACHED, "%llu message%s lost on device %d, where cuout was not attached; " REMEDY,
                    (unsigned long long)unattached.count, unattached.count == 1 ? " was" : "s were", unattached.device);
}

int cuo_suspect_unattached(void)
{
    for (const struct context *context = cuo_contexts(); context; context = context->next)
        if (cuo_load(&context->ring_id))
            return CUOUT_OK;
    if (!cuo_units_exist() || !cuo_driver_context_is_lost())
        return CUOUT_OK;
    return cuo_fail(
        CUOUT_ERR_UNATTACHED,
        "the device faulted or was reset with cuout never attached, so anything that kernels printed is lost; " REMEDY);
}

int cuo_report_unattached(void)
{
    struct unattached unattached = cuo_units_collect_unattached();
    if (!unattached.count)
        return CUOUT_OK;
    int status = cuo_describe_unattached(unattached);
    cuo_lock_outputs();
    cuo_count_unattached(unattached.count);
    cuo_notify(status, "%s", cuo_error_text());
    cuo_unlock_outputs();
    return status;
}
