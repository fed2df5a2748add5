/* Makes the rings that host code prints through, and queues the threads that wait for room in one. */
#include "api/host_rings.h"

#include "attach/rules.h"
#include "drain/source.h"
#include "output/deliver.h"

static struct source *rings[CUO_HOST_RINGS]; /* atomic */

/*
 * A producer that has reserved cells in a full ring polls for them. Hundreds of polling threads would take the cores
 * from the drain, so while any polls, new calls queue on a lock before they reserve.
 */
static cuo_mutex turns = CUO_MUTEX_INIT(LOCK_HOST_TURNS);
static unsigned pollers; /* atomic: calls that have slept in the program's ring */
static _Thread_local bool is_poller;

static int make_ring(int ring)
{
    struct source *source;
    int status = cuo_source_create_for_cpu(&source, -1, false);
    if (status)
        return status;
    source->holds.must_not_hold = ring == CUO_CALLBACK_RING;
    cuo_lock_outputs();
    bool is_first = !rings[ring];
    if (is_first) {
        cuo_source_add(source);
        cuo_rules_fill(source);
        cuo_store(&rings[ring], source);
    }
    cuo_unlock_outputs();
    if (!is_first)
        cuo_source_destroy(source);
    return CUOUT_OK;
}

int cuo_host_ring(int ring, cuout_device_control **control)
{
    int status = cuo_load(&rings[ring]) ? CUOUT_OK : make_ring(ring);
    if (!status)
        *control = cuo_load(&rings[ring])->control;
    return status;
}

void cuo_host_ring_await_turn(void)
{
    if (!cuo_load(&pollers))
        return;
    cuo_lock(&turns);
    while (cuo_load(&pollers))
        cuo_sleep(50 * CUO_US);
    cuo_unlock(&turns);
}

void cuo_host_ring_sleep(uint64_t duration)
{
    if (!is_poller && !cuo_in_sink) {
        is_poller = true;
        cuo_add(&pollers, 1);
    }
    cuo_sleep(duration);
}

void cuo_host_ring_end_call(void)
{
    if (is_poller)
        cuo_add(&pollers, -1u);
    is_poller = false;
}

void cuo_host_rings_reset(void)
{
    turns = (cuo_mutex)CUO_MUTEX_INIT(LOCK_HOST_TURNS);
    pollers = 0;
    memset(rings, 0, sizeof rings);
}
