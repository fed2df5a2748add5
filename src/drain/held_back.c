/* Follows each ring's counters, and adds what is new in them to their outputs' rate limiters. */
#include "drain/held_back.h"

#include "output/summaries.h"
#include "output/table.h"

enum { NO_OUTPUT = CUOUT_OUTPUT_SLOTS }; /* no id is in slot 0 */

/* The latest that is known of one cuout_count. */
struct known {
    uint32_t index, generation, output;
    const struct site *site;
    uint64_t caller_hash, held;
    bool inexact; /* it came in a frame, and the count can have grown since */
};

static struct known *known_at(const struct source *source, size_t i)
{
    return source && i < source->counters.size / sizeof(struct known)
               ? (struct known *)(void *)source->counters.bytes + i
               : NULL;
}

static void learn(struct known *known, uint64_t held, bool inexact)
{
    struct output *out = cuo_output_of(known->output);
    struct rate_limiter *limiter = out ? cuo_limiter_find(&out->limiters, known->site, known->caller_hash) : NULL;
    if (!limiter || held < known->held || (inexact && held == known->held))
        return;
    cuo_limiter_hold(&out->limiters, limiter, held - known->held);
    out->stats.held_back += held - known->held;
    limiter->inexact += (unsigned)inexact - known->inexact;
    known->held = held;
    known->inexact = inexact;
}

void cuo_held_back_add(struct source *source, struct output *out, const struct decoded *decoded)
{
    const struct held_back_count *count = &decoded->held_back;
    struct known fresh = {
        count->index, count->generation, out ? out->id : NO_OUTPUT, decoded->group.site, count->caller_hash, 0, false};
    struct known *known;
    size_t i = 0;
    while ((known = known_at(source, i)) && known->index != fresh.index)
        i++;
    if (!known && !cuo_buffer_append(&source->counters, &fresh, sizeof fresh))
        return;
    known = known_at(source, i);
    if (known->generation != fresh.generation || known->site != fresh.site || known->caller_hash != fresh.caller_hash)
        *known = fresh;
    if (out)
        cuo_summaries_add_limiter(out, &decoded->group, count->caller_hash);
    learn(known, count->held, true);
}

bool cuo_held_back_take_closed(struct source *source, uint32_t *index)
{
    struct known *known;
    for (size_t i = 0; (known = known_at(source, i)); i++) {
        if (!cuo_output_of(known->output)) {
            *index = known->index;
            source->counters.size -= sizeof *known;
            memmove(known, source->counters.bytes + source->counters.size, sizeof *known);
            return true;
        }
    }
    return false;
}

void cuo_held_back_update(struct source *source, const cuout_count *table)
{
    struct known *known;
    for (size_t i = 0; (known = known_at(source, i)); i++)
        if ((uint32_t)cuo_load(&table[known->index].key) == known->generation)
            learn(known, cuo_load(&table[known->index].held), false);
}

void cuo_held_back_read_host(struct source *source)
{
    if (!source->control)
        return;
    cuo_held_back_update(source, source->control->counts);
    for (uint32_t index; cuo_held_back_take_closed(source, &index);) {
        cuout_count *count = &source->control->counts[index];
        cuo_store(&count->held, 0);
        cuo_store(&count->calls, 0);
        cuo_store(&count->second, 0);
        cuo_store(&count->key, 0); /* the key goes last, since a producer can then take the counter at once */
    }
}

bool cuo_held_back_needs_reading(const struct source *source)
{
    const struct known *known;
    for (size_t i = 0; (known = known_at(source, i)); i++)
        if (known->held || !cuo_output_of(known->output))
            return true;
    return false;
}
