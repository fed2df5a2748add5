/* Copies each device's table of counters to the host, and frees the counters of closed outputs. */
#include "attach/counters.h"

#include "cuda/context.h"
#include "drain/drain.h"
#include "drain/held_back.h"
#include "output/filter.h"

/* Needs the outputs' lock, which it lets go of during each copy. */
static void read_device(struct context *context, cuout_count *counts)
{
    static const cuout_count zeros;
    CUdeviceptr table = context->control + offsetof(cuout_device_control, counts);
    cuo_unlock_outputs();
    bool read = cuo_context_exists(context);
    struct context_scope scope = cuo_context_enter(read ? context->handle : NULL);
    read = read && !cuo_context_read(context, counts, table, CUOUT_COUNTS * sizeof *counts);
    cuo_lock_outputs();
    if (read)
        cuo_held_back_update(cuo_load(&context->source), counts);
    for (uint32_t index; read && cuo_held_back_take_closed(cuo_load(&context->source), &index); cuo_lock_outputs()) {
        cuo_unlock_outputs();
        CUdeviceptr count = table + index * sizeof zeros;
        cuo_context_write(context, count + sizeof zeros.key, &zeros, sizeof zeros - sizeof zeros.key);
        cuo_context_write(context, count, &zeros, sizeof zeros.key);
    }
    cuo_unlock_outputs();
    cuo_context_leave(scope);
    cuo_lock_outputs();
}

void cuo_counters_read(uint64_t deadline)
{
    if (!cuo_has_rate_limits())
        return;
    cuout_count *counts = NULL;
    cuo_lock_outputs();
    cuo_drain_scan_until(deadline); /* frames say which counters are in use */
    for (struct context *context = cuo_contexts(); context; context = context->next)
        if (cuo_held_back_needs_reading(cuo_load(&context->source)) &&
            (counts || (counts = malloc(CUOUT_COUNTS * sizeof *counts))))
            read_device(context, counts);
    cuo_unlock_outputs();
    free(counts);
}
