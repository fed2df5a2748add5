/*
 * Each bare frame is a cache miss, so one thread checks fewer than the link carries. The drain therefore cuts its
 * backlog into parts, and it and a few workers each take the next one until none is left. It never waits for a worker
 * to come, and waits only for those that have taken a part.
 */
#include "drain/shared_check.h"

#include "output/workers.h"

enum {
    PART_CELLS = CUOUT_COVER_PERIOD, /* so that each part starts with a commit byte */
    LEAST_PARTS = 8,
    MAX_PARTS = 64,
    UNSETTLED_PARTS = 8 /* the latest parts are left for now, since they still have holes */
};

#define SPIN_TIME (250 * CUO_US)

static struct check {
    const struct ring *ring;
    const struct frame *like;
    uint64_t start;
    uint64_t ends[MAX_PARTS]; /* where each part's frames stop being whole and alike */
    unsigned count;
    unsigned untaken, unfinished; /* atomic */
} check;

static uint64_t start_of(unsigned part)
{
    return part ? check.start - check.start % PART_CELLS + (uint64_t)part * PART_CELLS : check.start;
}

/* Returns false if no part was left. The fields of `check` stay as they are while a thread has a part. */
static bool check_a_part(void)
{
    unsigned untaken = cuo_load(&check.untaken);
    while (untaken && !cuo_compare_and_swap(&check.untaken, &untaken, untaken - 1))
        continue;
    if (!untaken)
        return false;
    unsigned part = check.count - untaken;
    check.ends[part] = cuo_ring_pass_bare(check.ring, check.like, start_of(part), start_of(part + 1));
    cuo_add(&check.unfinished, -1u);
    return true;
}

static void help(void)
{
    for (uint64_t until = cuo_now() + SPIN_TIME; cuo_now() < until; cuo_yield())
        while (check_a_part())
            until = cuo_now() + SPIN_TIME;
}

static unsigned count_settled_parts(const struct ring *ring)
{
    unsigned begun = 0;
    while (begun < MAX_PARTS + UNSETTLED_PARTS && start_of(begun + 1) < ring->freed + ring->cells &&
           cuo_load(cuo_ring_commit_at(ring, start_of(begun + 1))))
        begun++;
    return begun > UNSETTLED_PARTS ? begun - UNSETTLED_PARTS : 0;
}

void cuo_check_flood(struct ring *ring, const struct frame *last)
{
    if (!last->is_bare || last->run_length < CUO_RING_RUN_CELLS || last->position + last->run_length != ring->cursor ||
        ring->cursor < ring->checked_end)
        return;
    check.start = ring->cursor;
    check.count = count_settled_parts(ring);
    if (check.count < LEAST_PARTS)
        return;
    check.ring = ring;
    check.like = last;
    cuo_store(&check.unfinished, check.count);
    cuo_store(&check.untaken, check.count);
    cuo_workers_lend(help);
    while (check_a_part())
        continue;
    while (cuo_load(&check.unfinished))
        cuo_yield();
    unsigned part = 0;
    while (part + 1 < check.count && check.ends[part] == start_of(part + 1))
        part++;
    ring->checked_end = check.ends[part];
}

void cuo_shared_check_reset(void)
{
    check = (struct check){0};
}
