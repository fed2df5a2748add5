/*
 * The device's clock moves in steps, so one visit gives a rate only if it lasts for many of them. Short visits are
 * pooled. Those that ran together were rounded alike, so only visits that came one after another make a pool better.
 */
#include "timeline/rates.h"

#include "timeline/tables.h"

enum { FINE_STEP = 32, COARSE_STEP = 1024, STEP_SLACK = 128 }; /* in nanoseconds */

/* The lengths, in steps, that a rate is taken from: a visit alone, a good pool, and a pool that beats the nominal. */
enum { OWN_STEPS = 100, GOOD_STEPS = 25, ROUGH_STEPS = 4 };

struct launch_pool {
    uint32_t context;
    int32_t launch;
    struct rate_pool pool;
};

static const struct hash_shape shape = {sizeof(struct launch_pool), offsetof(struct launch_pool, pool)};

/* A coarse clock's readings differ by about a whole number of its steps, which is certain only while they are near. */
static void see_readings(struct timeline_context *context, uint64_t a, uint64_t b)
{
    uint64_t difference = a > b ? a - b : b - a;
    if (difference && difference < ROUGH_STEPS * COARSE_STEP)
        context->has_fine_clock |=
            difference < COARSE_STEP / 2 || (difference + STEP_SLACK) % COARSE_STEP > 2 * STEP_SLACK;
}

uint64_t cuo_clock_step(const struct timeline_context *context)
{
    return context->key.device < 0 ? 0 : context->has_fine_clock ? FINE_STEP : COARSE_STEP;
}

/* Returns false for a visit across which a clock was set: its cycles would be from under 10 MHz, or over 10 GHz. */
static bool is_plausible(double cycles, double nanoseconds)
{
    return nanoseconds <= 100 * cycles + COARSE_STEP && cycles <= 10 * (nanoseconds + COARSE_STEP);
}

static void add_to(struct rate_pool *pool, const struct stored_visit *stored)
{
    pool->cycles += (double)(stored->end_clock - stored->start_clock);
    pool->nanoseconds += (double)(stored->end_time - stored->start_time);
    pool->visits++;
    if (stored->start_time > pool->wave_end) {
        pool->waves++;
        pool->wave_end = stored->end_time;
    }
}

int cuo_rates_add(struct timeline *timeline, const struct warp_place *place, const struct stored_visit *stored)
{
    struct timeline_context *context = cuo_context_at(timeline, place->context);
    see_readings(context, stored->start_time, context->last_start);
    context->last_start = stored->start_time;
    if (context->key.device < 0 || stored->end_clock <= stored->start_clock || stored->end_time < stored->start_time ||
        !is_plausible((double)(stored->end_clock - stored->start_clock),
                      (double)(stored->end_time - stored->start_time)))
        return CUOUT_OK;
    see_readings(context, stored->end_time, stored->start_time);
    see_readings(context, stored->end_time, context->last_end);
    context->last_end = stored->end_time;
    add_to(&context->pool, stored);
    struct launch_pool key = {.context = place->context, .launch = place->launch};
    struct launch_pool *launch = cuo_hash_find(&timeline->launches, shape, &key);
    if (!launch && timeline->launches.count >= CUO_MAX_VISITS) /* the context's pool stands in */
        return CUOUT_OK;
    if (!launch && !(launch = cuo_hash_add(&timeline->launches, shape, &key)))
        return CUOUT_ERR_MEMORY;
    add_to(&launch->pool, stored);
    return CUOUT_OK;
}

/* Returns true if a pool is as good as one visit that lasts `nanoseconds`. */
static bool is_worth(const struct rate_pool *pool, double nanoseconds)
{
    double mean = pool->visits ? pool->nanoseconds / (double)pool->visits : 0;
    return mean * mean * (double)pool->waves >= nanoseconds * nanoseconds;
}

double cuo_cycle_ns(const struct timeline *timeline, const struct visit *visit, bool *is_nominal)
{
    const struct timeline_context *context = cuo_context_at(timeline, visit->place.context);
    double step = (double)cuo_clock_step(context), cycles = (double)visit->cycles, duration = (double)visit->duration;
    *is_nominal = false;
    if (context->key.device < 0)
        return 1;
    if (duration >= OWN_STEPS * step && is_plausible(cycles, duration))
        return duration / cycles;
    struct launch_pool key = {.context = visit->place.context, .launch = visit->place.launch};
    const struct launch_pool *launch = cuo_hash_find(&timeline->launches, shape, &key);
    const struct rate_pool *pool =
        launch && is_worth(&launch->pool, GOOD_STEPS * step) ? &launch->pool : &context->pool;
    if (is_worth(pool, ROUGH_STEPS * step))
        return pool->nanoseconds / pool->cycles;
    *is_nominal = true;
    return context->kilohertz ? 1e6 / context->kilohertz : 1;
}
