/* The public calls that count messages. */
#include "api/runtime.h"
#include "config/struct_size.h"
#include "output/totals.h"

static int give_stats(cuout_stats *to, cuout_stats stats)
{
    if (!to)
        return cuo_fail(CUOUT_ERR_INVALID, "the cuout_stats is NULL");
    int status =
        cuo_check_size(to->struct_size, CUO_SIZE_THROUGH(cuout_stats, damaged), "cuout_stats", "CUOUT_STATS_INIT");
    if (status)
        return status;
    stats.struct_size = to->struct_size;
    memset(to, 0, stats.struct_size);
    memcpy(to, &stats, stats.struct_size < sizeof stats ? stats.struct_size : sizeof stats);
    return CUOUT_OK;
}

int cuout_get_stats(cuout_output *out, cuout_stats *stats)
{
    struct output *own;
    int status = cuo_enter_output(out, &own);
    if (status)
        return status;
    cuo_lock_outputs();
    cuout_stats copy = own->stats;
    cuo_unlock_outputs();
    cuo_leave_output(own);
    return give_stats(stats, copy);
}

int cuout_get_totals(cuout_stats *stats)
{
    int status = cuo_enter();
    if (status)
        return status;
    cuo_lock_outputs();
    cuout_stats sum = *cuo_totals();
    for (const struct output *out = NULL; (out = cuo_next_output(out));)
        cuo_add_stats(&sum, &out->stats);
    cuo_unlock_outputs();
    cuo_leave();
    return give_stats(stats, sum);
}
