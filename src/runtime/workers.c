/* The threads that render batches and write pages. They start as work appears, and as others get stuck in sinks. */
#include "runtime/workers.h"

#include "capture/writer.h"
#include "runtime/deliver.h"

enum {
    MOST_THREADS = 1024,
    BUFFER_TEXT = 256 << 10, /* a batch that renders to more is split, so that wide fields cannot swell a backlog */
    BULK_BUFFER_TEXT = 2 << 20,
    SMALL_TEXT = 32 << 10, /* less than this is copied out of the worker's page */
    MOST_SPARE_PAGES = 256,
    MOST_COPIERS = 8 /* of records, which more workers copy more slowly (measured) */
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
    int count, idle, stuck;
    bool spinning, stopping;
    uint64_t offers;    /* atomic: the spinning worker watches it without the lock */
    int spare_count[2]; /* of pages for ordinary and for bulk batches */
    struct rendered_buffer spare[2][MOST_SPARE_PAGES];
    struct worker workers[MOST_THREADS];
} pool;

static void recycle(struct rendered_buffer rendered)
{
    bool bulk = rendered.text.capacity > (size_t)2 * BUFFER_TEXT;
    cuo_rendered_clear(&rendered);
    if (rendered.text.capacity >= SMALL_TEXT && rendered.text.capacity <= BULK_BUFFER_TEXT &&
        pool.spare_count[bulk] < MOST_SPARE_PAGES)
        pool.spare[bulk][pool.spare_count[bulk]++] = rendered;
    else
        cuo_rendered_free(&rendered);
}

static struct rendered_buffer take_spare(const struct batch *batch)
{
    bool bulk = batch->frame_bytes > BUFFER_TEXT && pool.spare_count[true];
    return pool.spare_count[bulk] ? pool.spare[bulk][--pool.spare_count[bulk]] : (struct rendered_buffer){0};
}

void cuo_workers_trim(void)
{
    for (int bulk = 0; bulk < 2; bulk++)
        while (pool.spare_count[bulk])
            cuo_rendered_free(&pool.spare[bulk][--pool.spare_count[bulk]]);
}

/* What cannot be added, the batch's count will show. */
static void render_run(struct renderer *renderer, const struct policy *policy, struct message_group group,
                       struct block *block)
{
    bool raw = !policy->captures && !policy->style.json && !block->rendered->separate;
    if (raw && group.level == CUOUT_CHUNK_BYTES && cuo_is_record(group.site)) {
        cuo_render_packed(&group, block->rendered);
        return;
    }
    for (;; cuo_group_advance(&group)) {
        if (policy->captures)
            cuo_block_add_group(block, &group);
        else
            cuo_style_add_group(&policy->style, renderer, &group, block->rendered);
        if (!group.followers)
            return;
    }
}

static size_t render_groups(struct renderer *renderer, const struct policy *policy, const struct batch *batch,
                            struct rendered_buffer *rendered)
{
    const struct message_group *groups = (const void *)batch->groups.bytes;
    size_t count = batch->groups.size / sizeof *groups, done = 0;
    struct block block;
    cuo_block_begin(&block, rendered);
    for (; done < count && rendered->text.size < (batch->bulk ? BULK_BUFFER_TEXT : BUFFER_TEXT); done++) {
        if (done + 2 < count) /* the GPU wrote these, so no cache of this core has them */
            for (size_t cell = 0; cell < groups[done + 2].cells && cell < 16; cell++)
                __builtin_prefetch(groups[done + 2].chunks + cell * CUOUT_CELL_CHUNKS);
        render_run(renderer, policy, groups[done], &block);
    }
    if (policy->captures)
        cuo_block_end(&block, cuo.settings.rank);
    return done;
}

static void render(struct output *out, struct batch *batch, struct renderer *renderer)
{
    struct rendered_buffer rendered = take_spare(batch);
    cuo_style_begin(&out->policy.style, out->sink->separate, &rendered);
    cuo_unlock(&cuo.lock);

    size_t groups = render_groups(renderer, &out->policy, batch, &rendered);
    bool copied = rendered.text.size < SMALL_TEXT && cuo_rendered_copy(&batch->rendered, &rendered);
    if (!copied) {
        cuo_rendered_free(&batch->rendered);
        batch->rendered = rendered;
    }

    cuo_lock(&cuo.lock);
    if (copied)
        recycle(rendered);
    cuo_backlog_end_render(out, batch, groups);
}

static void deliver(struct output *out, const struct batch *batch, struct worker *self)
{
    struct delivery delivery;
    bool failed = out->failure.status;
    cuo_unlock(&cuo.lock);
    cuo_deliver(out, batch, failed, &delivery);
    cuo_lock(&cuo.lock);
    pool.stuck -= self->stuck;
    self->stuck = false;
    self->in_sink_since = 0;
    recycle(cuo_backlog_end_write(out, &delivery));
}

static struct output *find_job(uint64_t now)
{
    int working = pool.count - pool.idle - pool.stuck;
    if (working >= cuo.settings.workers)
        return NULL;
    CUO_FOR_EACH (link, &cuo.busy) {
        struct output *out = CUO_OWNER(link, struct output, busy);
        if (cuo_backlog_can_write(out, now) ||
            (cuo_backlog_can_render(out, now) &&
             (working < MOST_COPIERS || !out->unrendered->bulk || out->policy.captures)))
            return out;
    }
    return NULL;
}

static void do_job(struct output *out, uint64_t now, struct worker *self, struct renderer *renderer)
{
    pool.idle--;
    cuo_list_remove(&out->busy); /* to the back, so that outputs take turns */
    cuo_list_append(&cuo.busy, &out->busy);
    if (cuo_backlog_can_write(out, now)) {
        const struct batch *batch = cuo_backlog_start_write(out, now);
        self->in_sink_since = now;
        cuo_workers_wake(now);
        deliver(out, batch, self);
    } else {
        struct batch *batch = cuo_backlog_start_render(out);
        cuo_workers_wake(now);
        render(out, batch, renderer);
    }
    cuo_backlog_review(out, cuo_now());
    pool.idle++;
}

static void spin(uint64_t until)
{
    uint64_t offers = cuo_load(&pool.offers);
    pool.spinning = true;
    cuo_unlock(&cuo.lock);
    while (cuo_load(&pool.offers) == offers && cuo_now() < until)
        cuo_yield();
    cuo_lock(&cuo.lock);
    pool.spinning = false;
}

static void *work(void *argument)
{
    struct renderer renderer = {0};
    uint64_t spin_until = 0;
    cuo_lock(&cuo.lock);
    while (!pool.stopping) {
        uint64_t now = cuo_now();
        struct output *out = find_job(now);
        if (out) {
            do_job(out, now, argument, &renderer);
            spin_until = cuo_now() + SPIN_TIME;
        } else if (now < spin_until && !pool.spinning) {
            spin(spin_until);
        } else {
            cuo_wait_until(&pool.wake, &cuo.lock, CUO_NEVER);
        }
    }
    cuo_unlock(&cuo.lock);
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
    if (!find_job(now))
        return;
    if (pool.spinning)
        cuo_add(&pool.offers, 1);
    else if (pool.idle)
        cuo_signal(&pool.wake);
    else if (pool.count < MOST_THREADS && !pool.stopping)
        add_worker(); /* if that fails, the job waits for a worker that exists */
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

int cuo_workers_start(void)
{
    cuo_lock(&cuo.lock);
    memset(&pool, 0, offsetof(struct pool, spare)); /* after a fork this forgets the parent's */
    pool.wake = (cuo_cond)CUO_COND_INIT;
    int error = add_worker();
    cuo_unlock(&cuo.lock);
    return error ? cuo_fail(CUOUT_ERR_MEMORY, "cannot start a thread: %s", strerror(error)) : CUOUT_OK;
}

void cuo_workers_stop(void)
{
    cuo_lock(&cuo.lock);
    pool.stopping = true;
    cuo_broadcast(&pool.wake);
    cuo_unlock(&cuo.lock);
    for (int i = 0; i < pool.count; i++)
        cuo_thread_join(pool.workers[i].thread);
    cuo_workers_trim();
}
