/* Calls from host code. A CPU thread is a warp of one lane, and runs the same producer as a GPU does. */
#include "runtime/host_send.h"

#include "api/host_lane.h"
#include "cuda/context.h"
#include "runtime/exit.h"
#include "runtime/failure.h"
#include "runtime/filters.h"
#include "runtime/flush.h"
#include "runtime/life.h"
#include "runtime/source.h"

#define cuout_lane_index() 0u
#define cuout_lanes_active() 1u
#define cuout_lanes_share(lanes, value, from) ((void)(lanes), (void)(from), value)
#define cuout_lanes_vote(lanes, yes) ((void)(lanes), (cuout_u32)(yes))

#define cuout_lanes_sync(lanes) ((void)0)

static cuout_u32 cuout_lanes_match(cuout_u32 lanes, cuout_u64 value)
{
    (void)value;
    return lanes;
}

static void cuout_lane_locate(cuout_header *header)
{
    static uint32_t threads;
    static _Thread_local uint32_t number;
    if (!number)
        number = cuo_add(&threads, 1) + 1;
    header->thread = number;
}

#include "api/host_producer.h"

static int make_source(struct source **place)
{
    struct source *source;
    int status = cuo_source_create_for_cpu(&source, -1, false);
    if (status)
        return status;
    cuo_lock(&cuo.lock);
    bool first = !*place;
    if (first) {
        cuo_source_add(source);
        cuo_filters_fill(source);
        cuo_store(place, source);
    }
    cuo_unlock(&cuo.lock);
    if (!first)
        cuo_source_destroy(source);
    return CUOUT_OK;
}

/* Host code can know exactly what a device only hears of now and then. */
static int verdict(uint32_t output)
{
    uint32_t output_status = cuo_load(&cuo.output_status[cuo_slot_of(output)]);
    return !output_status || (output_status ^ output) >= CUOUT_OUTPUT_SLOTS ? CUOUT_ERR_HANDLE
                                                                            : cuout_call_status(output_status, output);
}

static int explain(int status, bool is_record)
{
    if (is_record && (status == CUOUT_ERR_LIMIT || status == CUOUT_ERR_INVALID))
        return cuo_fail(status, "a record needs a pointer, and from 1 to %zu bytes (a quarter of the ring)",
                        cuo.settings.ring_bytes / 4 - sizeof(cuout_header));
    switch (status) {
    case CUOUT_ERR_HANDLE:
        return cuo_fail(status,
                        "the handle's output is closed or finished, or the handle is not from this copy of cuout");
    case CUOUT_ERR_LOST:
        return cuo_fail(status, "the output has lost messages; cuout_get_stats counts them");
    case CUOUT_ERR_LIMIT:
        return cuo_fail(status,
                        "a call takes at most 64 arguments, a width or precision of 4096, and strings that fit a "
                        "quarter of the ring (%zu KiB)",
                        cuo.settings.ring_bytes / 4 >> 10);
    case CUOUT_ERR_INVALID:
        return cuo_fail(status, "the format is NULL, or an argument has a type that C11 does not (cast it)");
    default:
        return status;
    }
}

static bool waits_for(const struct output *out, const struct output *other)
{
    while (out && out != other)
        out = out->awaited;
    return out;
}

/*
 * Callbacks have a ring of their own, which no backlog holds: the frames that fill the program's can be waiting for
 * this very callback. So a callback waits here for a full backlog, unless that backlog is waiting for it.
 */
static void wait_in_callback(uint32_t output)
{
    struct output *out;
    cuo_lock(&cuo.lock);
    while ((out = cuo_output_of(output)) && out->backlog >= out->policy.backlog_bytes && !out->shedding &&
           !waits_for(out, cuo_in_sink)) {
        cuo_in_sink->awaited = out;
        out->users++;
        cuo_wait_until(&cuo.progress, &cuo.lock, cuo_now() + 10 * CUO_MS);
        cuo_in_sink->awaited = NULL;
        if (!--out->users && out->closing)
            cuo_broadcast(&cuo.progress);
    }
    cuo_unlock(&cuo.lock);
}

static int send(int ring, const struct call *call, cuout_chunk *row, int refusal)
{
    cuout_device_control *control = cuo_load(&cuo.host_sources[ring])->control;
    uint32_t output = (uint32_t)call->handle.bits, level = cuout_nearest_level(call->level);
    uint64_t address = call->handle.bits >> 32 << CUOUT_CONTROL_ALIGNMENT_BITS;
    if (address && !cuo_contexts_have_control(address))
        refusal = CUOUT_ERR_HANDLE;
    int before = verdict(output);
    bool is_record = call->site->flags & CUOUT_DETAIL_SITE_RECORD;
    if (before != CUOUT_ERR_HANDLE && refusal != CUOUT_ERR_HANDLE && !is_record &&
        !(call->site->flags & CUOUT_DETAIL_SITE_FAILURE) &&
        !cuout_level_passes(cuo_load(&cuout_rule_of(control, output)->threads), level))
        return CUOUT_FILTERED;
    struct site *site = cuo_site_find(call->site, call->function);
    if (!site)
        return cuo_out_of_memory();
    if (cuo_in_sink)
        wait_in_callback(output);
    struct cuo_caller caller = {control, output, &site->for_host[ring], call->function};
    int status = is_record ? cuo_send_record(caller, call->record, call->record_bytes, refusal)
                           : cuo_send_row(caller, level, row, site->layout, refusal);
    if (cuo_in_sink)
        cuo_add(&cuo.calls_from_callbacks, 1);
    else if (status != CUOUT_FILTERED && cuo_load(&cuo.exiting)) /* there may be no later flush */
        cuo_exit_flush_again();
    bool is_news = status == CUOUT_OK || status == CUOUT_ERR_LOST || status == CUOUT_ERR_HANDLE;
    return explain(is_news && !refusal ? before : status, is_record);
}

int cuo_host_send(const struct call *call, cuout_chunk *row, int refusal)
{
    int status = cuo_enter();
    if (status)
        return status;
    int ring = cuo_in_sink ? CUO_CALLBACK_RING : CUO_PROGRAM_RING;
    if (cuo_load(&cuo.host_sources[ring]) || !(status = make_source(&cuo.host_sources[ring])))
        status = send(ring, call, row, refusal);
    cuo_leave();
    return status;
}

int cuout_detail_send(cuout_handle handle, int level, const cuout_detail_site *site, const char *function, void *row)
{
    return cuo_host_send(&(struct call){handle, level, site, function, NULL, 0}, row, CUOUT_OK);
}

int cuout_detail_write(cuout_handle handle, const char *file, int line, const char *function, const void *bytes,
                       cuout_u64 size)
{
    cuout_detail_site site = {.file = file, .line = line, .flags = CUOUT_DETAIL_SITE_RECORD};
    return cuo_host_send(&(struct call){handle, CUOUT_INFO, &site, function, bytes, size}, NULL, CUOUT_OK);
}

/* Could a failed assert's message have gone to this output and never be read? */
static bool would_hide_it(const struct output *out)
{
    return out == cuo_in_sink || out->failure.status || out->lost || !cuo_memory_check(out->sink) ||
           !cuo_queue_check(out->sink);
}

void cuout_detail_abort(void)
{
    if (cuo_enter_if_running()) {
        cuo_lock(&cuo.lock);
        bool unseen = cuo_flush_and_release(AT_END, CUO_NEVER) || would_hide_it(cuo.current);
        const cuout_message *failure = cuo_failures_first();
        cuo_unlock(&cuo.lock);
        if (unseen && failure)
            cuo_say(failure->bytes);
    }
    abort();
}
