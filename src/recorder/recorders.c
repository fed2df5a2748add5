/* Keeps each device control block's `notes` and `timeline` as the switches, the default output and the code want them.
 */
#include "recorder/recorders.h"

#include "drain/flush.h"
#include "notes/switch.h"
#include "output/deliver.h"
#include "output/diagnostics.h"
#include "output/workers.h"
#include "recorder/device_notes.h"
#include "recorder/device_timeline.h"
#include "recorder/host_tracks.h"
#include "recorder/reports.h"
#include "recorder/stored_notes.h"
#include "util/error.h"

enum { NO_MODE = -1, FETCH_PATIENCE_MS = 1000, ASSERT_TEXT_MS = 100 };

/* What one context has. A recorder that could not be made is not tried again, so its failure is reported once. */
struct recorders {
    struct device_notes notes;
    struct span_labels labels;
    struct device_timeline on_host, on_device;
    unsigned failed; /* a bit for each cuout_detail_recorder */
    bool has_faulted;
};

static const struct recorder_settings *settings;

/* Atomic. */
static unsigned needed; /* a bit for each cuout_detail_recorder */
static int chosen_mode = NO_MODE;
static bool is_stale, was_asked_for, has_been_on;
static unsigned on_devices, faulted_tables;

/* The notes of the last context to end, until a later context needs the room. Under cuo_cuda_lock. */
static struct own_table kept;
static bool has_kept; /* atomic */

static void replace_kept(struct own_table table)
{
    cuo_add(&faulted_tables, kept.entry && cuo_load(&kept.entry->has_faulted) ? -1u : 0);
    cuo_notes_remove_table(&kept);
    kept = table;
    cuo_store(&has_kept, table.entry != NULL);
}

void cuo_recorders_start(const struct recorder_settings *given)
{
    settings = given;
}

bool cuo_recorders_need(unsigned recorder)
{
    bool is_news = (recorder & ~__atomic_fetch_or(&needed, recorder, __ATOMIC_ACQ_REL)) != 0;
    if (is_news)
        cuo_store(&is_stale, true);
    return is_news;
}

void cuo_set_timeline_mode(int mode)
{
    cuo_store(&chosen_mode, mode);
}

static int timeline_mode(void)
{
    int mode = cuo_load(&chosen_mode);
    return mode == NO_MODE ? settings->timeline : mode;
}

static void notify(int status, const char *consequence)
{
    cuo_lock_outputs();
    cuo_notify(status, "%s%s", consequence, cuo_error_text());
    cuo_workers_wake(cuo_now());
    cuo_unlock_outputs();
}

bool cuo_timeline_is_on(void)
{
    int mode = timeline_mode();
    bool is_on = mode != CUOUT_TIMELINE_OFF && cuo_default_takes_spans();
    if (is_on || mode >= CUOUT_TIMELINE_HOST)
        cuo_store(is_on ? &has_been_on : &was_asked_for, true);
    return is_on;
}

void cuo_report_unused_timeline(void)
{
    if (cuo_load(&was_asked_for) && !cuo_load(&has_been_on))
        notify(cuo_fail(CUOUT_ERR_STATE, "the timeline was switched on, but recorded nothing, since the default output "
                                         "is not a capture file; set CUOUT_OUTPUT=run.cuout"),
               "");
}

static CUdeviceptr find_notes(struct context *context, struct recorders *own)
{
    if (!(cuo_load(&needed) & CUOUT_DETAIL_NOTES) || !cuo_notes_are_on(settings->notes_are_off))
        return 0;
    if (!own->notes.control && !(own->failed & CUOUT_DETAIL_NOTES)) {
        replace_kept((struct own_table){0});
        int status = cuo_device_notes_create(&own->notes, context, settings);
        if (status)
            notify(status, own->notes.control ? "" : "kernels' notes are not kept: ");
        own->failed |= own->notes.control ? 0 : CUOUT_DETAIL_NOTES;
    }
    if (own->notes.control) {
        cuo_store(&own->notes.table.entry->context, context->ring_id);
        cuo_collector_resume();
    }
    return own->notes.control;
}

static CUdeviceptr find_timeline(struct context *context, struct recorders *own)
{
    if (!(cuo_load(&needed) & CUOUT_DETAIL_TIMELINE) || !cuo_timeline_is_on())
        return 0;
    bool is_on_device = timeline_mode() == CUOUT_TIMELINE_DEVICE;
    struct device_timeline *timeline = is_on_device ? &own->on_device : &own->on_host;
    if (!timeline->control && !(own->failed & CUOUT_DETAIL_TIMELINE)) {
        int status =
            cuo_device_timeline_create(timeline, &own->labels, context, is_on_device, settings->timeline_bytes);
        if (status)
            notify(status, "kernels' spans are not recorded: ");
        own->failed |= status ? CUOUT_DETAIL_TIMELINE : 0;
        cuo_add(&on_devices, !status && is_on_device);
    }
    return timeline->control;
}

void cuo_recorders_update_locked(void)
{
    cuo_store(&is_stale, false);
    for (struct context *context = cuo_load(&needed) ? cuo_contexts() : NULL; context; context = context->next) {
        if (!context->source || !cuo_context_exists(context))
            continue;
        if (!context->recorders && !(context->recorders = calloc(1, sizeof(struct recorders)))) {
            notify(cuo_out_of_memory(), "kernels' notes and spans are not kept: ");
            continue;
        }
        struct context_scope scope = cuo_context_enter(context->handle);
        CUdeviceptr notes = find_notes(context, context->recorders);
        cuo_context_connect_recorders(context, notes, find_timeline(context, context->recorders));
        cuo_context_leave(scope);
    }
}

bool cuo_recorders_are_settled(void)
{
    return !cuo_load(&is_stale);
}

void cuo_recorders_update(uint64_t deadline)
{
    if (!cuo_load(&needed))
        return;
    cuo_store(&is_stale, true);
    if (!cuo_context_depth && cuo_lock_until(&cuo_cuda_lock, deadline)) {
        cuo_recorders_update_locked();
        cuo_unlock(&cuo_cuda_lock);
    }
}

bool cuo_spans_are_on_a_device(void)
{
    return cuo_load(&on_devices);
}

static int fetch_from_devices(void *unused)
{
    (void)unused;
    cuo_lock(&cuo_cuda_lock);
    for (struct context *context = cuo_contexts(); context; context = context->next) {
        struct recorders *own = context->recorders;
        if (own && own->on_device.control && context->source && cuo_context_exists(context)) {
            struct context_scope scope = cuo_context_enter(context->handle);
            cuo_device_timeline_fetch(&own->on_device, context);
            cuo_context_leave(scope);
        }
    }
    cuo_unlock(&cuo_cuda_lock);
    return 0;
}

/* A copy can stall behind another thread's call that waits for a hung kernel. */
void cuo_recorders_fetch(uint64_t deadline)
{
    static struct timed_call timed_call;
    cuo_collect();
    if (!cuo_spans_are_on_a_device())
        return;
    uint64_t soon = cuo_deadline(FETCH_PATIENCE_MS);
    if (deadline == CUO_NEVER)
        fetch_from_devices(NULL);
    else
        cuo_timed_call_run(&timed_call, fetch_from_devices, NULL, deadline > soon ? deadline : soon, &(int){0});
}

static void destroy_tracks(struct recorders *own, bool has_context)
{
    cuo_add(&on_devices, own->on_device.control ? -1u : 0);
    cuo_device_timeline_destroy(&own->on_host, has_context);
    cuo_device_timeline_destroy(&own->on_device, has_context);
}

static void report_spans_on_device(const struct context *context, const struct recorders *own, const char *event)
{
    if (own->on_device.control)
        notify(cuo_fail(CUOUT_ERR_LOST,
                        "device %d %s, so any spans since the last cuout_sync are lost; CUOUT_TIMELINE=host keeps them",
                        context->device, event),
               "");
}

bool cuo_recorders_after_fault(struct context *context)
{
    struct recorders *own = context->recorders;
    if (!own || own->has_faulted)
        return false;
    own->has_faulted = true;
    report_spans_on_device(context, own, "has faulted");
    if (!own->notes.control)
        return false;
    cuo_store(&own->notes.table.entry->has_faulted, 1);
    cuo_add(&faulted_tables, 1);
    return true;
}

void cuo_recorders_show_fault(void)
{
    cuo_collect();
    cuo_store_notes();
    cuo_lock_outputs();
    if (!cuo_in_sink)
        cuo_flush(NULL, cuo_deadline(ASSERT_TEXT_MS)); /* so that a failed assert's own message comes first */
    cuo_unlock_outputs();
    cuo_report_notes(AFTER_FAULT);
}

void cuo_recorders_after_end(struct context *context)
{
    struct recorders *own = context->recorders;
    if (!own)
        return;
    if (!own->has_faulted && !own->on_device.tracks.clock.set_at)
        report_spans_on_device(context, own, "was reset");
    destroy_tracks(own, false);
    cuo_span_labels_destroy(&own->labels);
    if (own->notes.control) {
        cuo_collector_remove(&own->notes.watch);
        replace_kept(own->notes.table);
    }
    free(own);
    context->recorders = NULL;
}

void cuo_recorders_detach(struct context *context)
{
    struct recorders *own = context->recorders;
    if (!own || !(own->on_host.control || own->on_device.control))
        return;
    if (!cuo_context_exists(context)) {
        destroy_tracks(own, false);
        return;
    }
    struct context_scope scope = cuo_context_enter(context->handle);
    cuo_context_connect_recorders(context, cuo_notes_are_on(settings->notes_are_off) ? own->notes.control : 0, 0);
    cuo_cu.CtxSynchronize();
    cuo_device_timeline_fetch(&own->on_device, context);
    destroy_tracks(own, true);
    cuo_context_leave(scope);
}

bool cuo_notes_show_a_fault(void)
{
    return cuo_load(&faulted_tables);
}

bool cuo_notes_outlive_their_context(void)
{
    return cuo_load(&has_kept);
}

void cuo_recorders_after_fork(void)
{
    on_devices = faulted_tables = 0;
    kept = (struct own_table){0};
    has_kept = false;
    cuo_collector_after_fork();
    cuo_host_tracks_after_fork();
    cuo_notes_after_fork();
}
