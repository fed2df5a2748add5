/* The threads that render batches and write them. They start as work appears, and as others get stuck in sinks. */
#include "output/workers.h"

#include "encode/encode.h"
#include "output/backlog.h"
#include "output/overflow.h"

enum {
    MAX_THREADS = 1024,
    LARGE_BUFFER = 512 << 10,
    LARGEST_SPARE = 2 << 20,
    SMALL_TEXT = 32 << 10, /* less than this is copied out of the worker's buffer */
    MAX_SPARE_BUFFERS = 256,
    MAX_LENT = 6,   /* fewer do not keep up with a flood of bare frames (measured) */
    MAX_COPIERS = 8 /* more workers than this copy records more slowly (measured) */
};

#define SPIN_TIME (250 * CUO_US) /* waking a sleeping thread takes longer than the rest of a message's trip */
#define STUCK_TIME (5 * CUO_MS)

struct worker {
    cuo_thread thread;
    uint64_t in_sink_since; /* or 0 */
    bool stuck;
};

static struct pool {
    cuo_cond wake;
    int max_working; /* not counting those that are stuck in a sink */
    int count, idle, stuck;
    int lent, to_lend; /* how many run `task`, and how many more should */
    void (*task)(void);
    bool spinning, stopping;
    uint64_t offers;    /* goes up when there is work; atomic, for the spinning worker */
    int spare_count[2]; /* of buffers that are ordinary, and large */
    struct rendered_buffer spare[2][MAX_SPARE_BUFFERS];
    struct worker workers[MAX_THREADS];
} pool;

static void recycle(struct rendered_buffer rendered)
{
    bool large = rendered.text.capacity > LARGE_BUFFER;
    cuo_rendered_clear(&rendered);
    if (rendered.text.capacity >= SMALL_TEXT && rendered.text.capacity <= LARGEST_SPARE &&
        pool.spare_count[large] < MAX_SPARE_BUFFERS)
        pool.spare[large][pool.spare_count[large]++] = rendered;
    else
        cuo_rendered_free(&rendered);
}

static struct rendered_buffer take_spare(const struct batch *batch)
{
    bool large = batch->frame_bytes > (size_t)2 * CUO_BATCH_BYTES && pool.spare_count[true];
    return pool.spare_count[large] ? pool.spare[large][--pool.spare_count[large]] : (struct rendered_buffer){0};
}

void cuo_workers_trim(void)
{
    for (int large = 0; large < 2; large++)
        while (pool.spare_count[large])
            cuo_rendered_free(&pool.spare[large][--pool.spare_count[large]]);
}

/* Is called with the lock, and lets it go while it renders. So does deliver(), while it writes. */
static void render(struct output *out, struct batch *batch, struct renderer *renderer)
{
    struct rendered_buffer rendered = take_spare(batch);
    cuo_encode_begin(&out->policy.style, out->sink->separate, &rendered);
    cuo_unlock_outputs();

    struct encoding encoding = {&out->policy.style, renderer, &rendered,
                                CUO_TEXT_PER_FRAME_BYTE * batch->max_frame_bytes};
    size_t groups = cuo_encode_groups(encoding, (const void *)batch->groups.bytes, cuo_batch_group_count(batch));
    bool copied = rendered.text.size < SMALL_TEXT && cuo_rendered_copy(&batch->rendered, &rendered);
    if (!copied) {
        cuo_rendered_free(&batch->rendered);
        batch->rendered = rendered;
    }

    cuo_lock_outputs();
    if (copied)
        recycle(rendered);
    cuo_backlog_end_render(out, batch, groups);
}

static void deliver(struct output *out, struct batch *batch, struct worker *self)
{
    struct delivery delivery;
    bool failed = out->losses.failure.status;
    cuo_unlock_outputs();
    cuo_deliver(out, batch, failed, &delivery);
    cuo_lock_outputs();
    pool.stuck -= self->stuck;
    self->stuck = false;
    self->in_sink_since = 0;
    recycle(cuo_backlog_end_write(out, batch, &delivery));
}

static int count_working(void)
{
    return pool.count - pool.idle - pool.stuck;
}

static bool can_lend(void)
{
    return pool.to_lend && count_working() < pool.max_working;
}

static struct output *find_job(uint64_t now)
{
    int working = count_working();
    if (working >= pool.max_working)
        return NULL;
    CUO_FOR_EACH (link, cuo_busy_outputs()) {
        struct output *out = CUO_OWNER(link, struct output, backlog.busy);
        if (cuo_backlog_can_write(out, now) ||
            (cuo_backlog_can_render(out, now) &&
             (working - pool.lent < MAX_COPIERS || !out->backlog.unrendered->is_bulk ||
              out->policy.style.encoder->is_binary)))
            return out;
    }
    return NULL;
}

static void do_job(struct output *out, uint64_t now, struct worker *self, struct renderer *renderer)
{
    pool.idle--;
    cuo_busy_output_yield(out);
    if (cuo_backlog_can_write(out, now)) {
        struct batch *batch = cuo_backlog_start_write(out, now);
        self->in_sink_since = now;
        cuo_workers_wake(now);
        deliver(out, batch, self);
    } else {
        struct batch *batch = cuo_batch_take_unrendered(out);
        cuo_workers_wake(now);
        render(out, batch, renderer);
    }
    cuo_overflow_review(out, cuo_now());
    pool.idle++;
}

static void run_task(uint64_t now)
{
    void (*task)(void) = pool.task;
    pool.to_lend--;
    pool.lent++;
    pool.idle--;
    cuo_workers_wake(now);
    cuo_unlock_outputs();
    task();
    cuo_lock_outputs();
    pool.idle++;
    pool.lent--;
}

static void spin(uint64_t until)
{
    pool.spinning = true;
    cuo_poll_for_change(&pool.offers, until);
    pool.spinning = false;
}

static void *work(void *argument)
{
    struct renderer renderer = {0};
    uint64_t spin_until = 0;
    cuo_lock_outputs();
    while (!pool.stopping) {
        uint64_t now = cuo_now();
        struct output *out = find_job(now);
        if (can_lend()) {
            run_task(now);
        } else if (out) {
            do_job(out, now, argument, &renderer);
            spin_until = cuo_now() + SPIN_TIME;
        } else if (now < spin_until && !pool.spinning) {
            spin(spin_until);
        } else {
            cuo_wait_until(&pool.wake, &cuo_outputs_lock, CUO_NEVER);
        }
    }
    cuo_unlock_outputs();
    cuo_renderer_free(&renderer);
    return NULL;
}

static int add_worker(void)
{
    struct worker *worker = &pool.workers[pool.count];
    *worker = (struct worker){0};
    int error = cuo_thread_start(&worker->thread, "cuout-worker", work, worker);
    pool.count += !error;
    pool.idle += !error;
    return error;
}

void cuo_workers_wake(uint64_t now)
{
    if (!can_lend() && !find_job(now))
        return;
    if (pool.spinning)
        cuo_add(&pool.offers, 1);
    else if (pool.idle)
        cuo_signal(&pool.wake);
    else if (pool.count < MAX_THREADS && !pool.stopping)
        add_worker(); /* if that fails, the job waits for a worker that exists */
}

void cuo_workers_lend(void (*task)(void))
{
    cuo_lock_outputs();
    pool.task = task;
    pool.to_lend = (pool.max_working / 2 < MAX_LENT ? pool.max_working / 2 : MAX_LENT) - pool.lent;
    cuo_workers_wake(cuo_now());
    cuo_unlock_outputs();
}

void cuo_workers_review(uint64_t now)
{
    for (int i = 0; i < pool.count; i++) {
        struct worker *worker = &pool.workers[i];
        if (worker->in_sink_since && !worker->stuck && now >= worker->in_sink_since + STUCK_TIME) {
            worker->stuck = true;
            pool.stuck++;
        }
    }
}

bool cuo_workers_are_behind(void)
{
    return cuo_count_unrendered_batches() > 2 * (size_t)pool.max_working;
}

int cuo_workers_start(int max_working)
{
    cuo_lock_outputs();
    memset(&pool, 0, offsetof(struct pool, spare)); /* after a fork this forgets the parent's */
    pool.wake = (cuo_cond)CUO_COND_INIT;
    pool.max_working = max_working;
    int error = add_worker();
    cuo_unlock_outputs();
    return error ? cuo_fail(CUOUT_ERR_MEMORY, "cannot start a thread: %s", strerror(error)) : CUOUT_OK;
}

void cuo_workers_stop(void)
{
    cuo_lock_outputs();
    pool.stopping = true;
    cuo_broadcast(&pool.wake);
    cuo_unlock_outputs();
    for (int i = 0; i < pool.count; i++)
        cuo_thread_join(pool.workers[i].thread);
    cuo_workers_trim();
}
