/* Calls from host code. A CPU thread is a warp of one lane, and runs the same producer as a GPU does. */
#include "api/host_send.h"

#include "api/exit.h"
#include "api/host_lane.h"
#include "api/host_rings.h"
#include "api/runtime.h"
#include "cuda/context.h"
#include "decode/refusal.h"
#include "drain/flush.h"
#include "output/deliver.h"
#include "output/losses.h"
#include "output/overflow.h"
#include "output/status.h"
#include "output/table.h"

#define cuout_lane_index() 0u
#define cuout_lanes_active() 1u
#define cuout_lanes_share(lanes, value, from) ((void)(lanes), (void)(from), value)
#define cuout_lanes_vote(lanes, yes) ((void)(lanes), (cuout_u32)(yes))

#define cuout_lanes_sync(lanes) ((void)0)
#undef cuout_lane_sleep
#define cuout_lane_sleep(nanoseconds) cuo_host_ring_sleep(nanoseconds)

static cuout_u32 cuout_lanes_match(cuout_u32 lanes, cuout_u64 value)
{
    (void)value;
    return lanes;
}

static _Thread_local const struct call *sending; /* while the producer runs */

uint32_t cuo_host_thread_number(void)
{
    static uint32_t threads;
    static _Thread_local uint32_t number;
    if (!number)
        number = cuo_add(&threads, 1) + 1;
    return number;
}

static void cuout_lane_locate(cuout_header *header)
{
    header->thread = cuo_host_thread_number();
    if (sending->is_tapped)
        header->multiprocessor = CUOUT_UNKNOWN_INDEX;
    const cuout_detail_place *place = sending->place;
    if (place) {
        header->shape = CUO_TAPPED_BLOCK_SIDE << 16 | CUO_TAPPED_BLOCK_SIDE;
        header->thread =
            (place->thread[2] * CUO_TAPPED_BLOCK_SIDE + place->thread[1]) * CUO_TAPPED_BLOCK_SIDE + place->thread[0];
        header->block_x = place->block[0];
        header->block_yz = place->block[1] | place->block[2] << 16;
    }
}

#include "api/host_producer.h"

/* Sets the last error for a status from the producer, and returns that status. `cause` is a refusal's row. */
static int explain(int status, const struct site *site, cuout_chunk cause)
{
    char why[CUO_REFUSAL_TEXT_BYTES];
    switch (status) {
    case CUOUT_ERR_HANDLE:
        return cuo_fail(status,
                        "the handle's output is closed or finished, or the handle is not from this copy of cuout");
    case CUOUT_ERR_LOST:
        return cuo_fail(status, "the output has lost messages; cuout_get_stats counts them");
    case CUOUT_ERR_LIMIT:
    case CUOUT_ERR_INVALID:
        cuo_describe_refusal(&(struct refusal){site, status, cause.word[CUOUT_REFUSAL_CAUSE],
                                               cause.word[CUOUT_REFUSAL_VALUE], cuo_settings()->ring_bytes},
                             why);
        return cuo_fail(status, "the call was refused: %s", why);
    default:
        return status;
    }
}

/* Waits until a call can go into its ring. Returns false if it has to try again, after a wait for a full backlog. */
static bool wait_to_send(uint32_t output, const cuout_detail_site *site)
{
    bool must_wait = false;
    bool is_assert = site->flags & CUOUT_DETAIL_SITE_ASSERT; /* no sink may keep an assert from its abort */
    if (!is_assert && (cuo_in_sink || cuo_overflow_may_hold_callers())) {
        cuo_lock_outputs();
        if (cuo_in_sink)
            cuo_overflow_wait_in_callback(cuo_in_sink, output);
        else
            must_wait = cuo_overflow_wait_briefly(output);
        cuo_unlock_outputs();
    }
    if (!must_wait && !cuo_in_sink)
        cuo_host_ring_await_turn();
    return !must_wait;
}

static int send(int ring, cuout_device_control *control, const struct call *call, cuout_chunk *row, int refusal)
{
    uint32_t output = (uint32_t)call->handle.bits, level = cuout_nearest_level(call->level);
    uint64_t address = call->handle.bits >> 32 << CUOUT_CONTROL_ALIGNMENT_BITS;
    if (address && !cuo_contexts_have_control(address))
        refusal = CUOUT_ERR_HANDLE;
    int before = cuo_call_status(output);
    bool is_record = call->site->flags & CUOUT_DETAIL_SITE_RECORD;
    if (before != CUOUT_ERR_HANDLE && refusal != CUOUT_ERR_HANDLE && !is_record &&
        !(call->site->flags & CUOUT_DETAIL_SITE_FAILURE) &&
        !cuout_level_passes(cuo_load(&cuout_rule_of(control, output)->threads), level))
        return CUOUT_FILTERED;
    struct site *site = cuo_site_find(call->site, call->function);
    if (!site)
        return cuo_out_of_memory();
    if (!wait_to_send(output, call->site))
        return CUO_STILL_WAITING;
    if (site->wire.flags & CUOUT_DETAIL_SITE_ONCE && site->family != site && !refusal &&
        !cuout_is_first_call(control, &site->family->for_host[ring]))
        return CUOUT_FILTERED;
    cuout_chunk cause = {{CUOUT_CAUSE_UNKNOWN}};
    struct cuo_caller caller = {control, output,         &site->for_host[ring], call->function, CUOUT_KERNEL_TAG_IS_SET,
                                &cause,  call->is_tapped};
    sending = call;
    int status = is_record ? cuo_send_record(caller, call->record, call->record_bytes, refusal)
                           : cuo_send_row(caller, level, row, site->layout, refusal);
    cuo_host_ring_end_call();
    if (cuo_in_sink)
        cuo_count_call_from_callback();
    else if (status != CUOUT_FILTERED && cuo_is_exiting() && !(call->site->flags & CUOUT_DETAIL_SITE_ASSERT))
        cuo_exit_flush_again(); /* there may be no later flush, unless an abort follows */
    /* The producer's cached status can be a millisecond old, and the host knows better. */
    bool is_output_status = status == CUOUT_OK || status == CUOUT_ERR_LOST || status == CUOUT_ERR_HANDLE;
    return explain(is_output_status && !refusal ? before : status, site, cause);
}

/* Counts a call that had no memory to reach its ring, since few programs read the status of a print. */
static void count_unsent(cuout_handle handle)
{
    cuo_lock_outputs();
    struct output *out = cuo_output_of((uint32_t)handle.bits);
    if (out)
        cuo_drop_incoming(out, 1, CUO_NO_MEMORY);
    cuo_unlock_outputs();
}

static int try_to_send(const struct call *call, cuout_chunk *row, int refusal)
{
    int status = cuo_enter_to_print();
    if (status)
        return status;
    int ring = cuo_in_sink ? CUO_CALLBACK_RING : CUO_PROGRAM_RING;
    cuout_device_control *control;
    if (!(status = cuo_host_ring(ring, &control)))
        status = send(ring, control, call, row, refusal);
    if (status == CUOUT_ERR_MEMORY)
        count_unsent(call->handle);
    cuo_leave();
    return status;
}

int cuo_host_send(const struct call *call, cuout_chunk *row, int refusal)
{
    int status;
    if (call->site->flags & CUOUT_DETAIL_SITE_ASSERT) /* before any wait, such as for a shutdown that a sink holds up */
        cuo_abort_begin();
    while ((status = try_to_send(call, row, refusal)) == CUO_STILL_WAITING)
        cuo_test_cancel();
    return status;
}

int cuout_detail_send(cuout_handle handle, int level, const cuout_detail_site *site, const char *function, void *row)
{
    return cuo_host_send(&(struct call){handle, level, site, .function = function}, row, CUOUT_OK);
}

int cuout_detail_write(cuout_handle handle, const char *file, int line, const char *function, const void *bytes,
                       cuout_u64 size)
{
    cuout_detail_site site = {.file = file, .line = line, .flags = CUOUT_DETAIL_SITE_RECORD};
    return cuo_host_send(&(struct call){handle, CUOUT_INFO, &site, function, bytes, .record_bytes = size}, NULL,
                         CUOUT_OK);
}
