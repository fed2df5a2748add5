/* Follows the cuout_counts of each port, and adds what is new in them to their outputs' tallies. */
#include "runtime/counts.h"

#include "cuda/context.h"
#include "runtime/tally.h"

enum { NO_OUTPUT = CUOUT_OUTPUT_SLOTS }; /* no id is in slot 0 */

/* The last that was heard of one cuout_count. */
struct known {
    uint32_t index, generation, output;
    const struct site *site;
    uint64_t held;
    bool unsure; /* it came in a frame, and the count can have grown since */
};

static struct known *known_at(const struct source *source, size_t i)
{
    return source && i < source->counts.size / sizeof(struct known) ? (struct known *)(void *)source->counts.bytes + i
                                                                    : NULL;
}

static void learn(struct known *known, uint64_t held, bool unsure)
{
    struct output *out = cuo_output_of(known->output);
    struct rate_limiter *limiter = out ? cuo_limiter_find(&out->limiters, known->site) : NULL;
    if (!limiter || held < known->held || (unsure && held == known->held))
        return;
    limiter->held += held - known->held;
    out->stats.held_back += held - known->held;
    limiter->unsure += (unsigned)unsure - known->unsure;
    known->held = held;
    known->unsure = unsure;
}

void cuo_counts_hear(struct source *source, struct output *out, const struct message_group *group)
{
    cuout_chunk row = group->chunks[CUOUT_HEADER_CHUNKS];
    struct known fresh = {row.word[2] % CUOUT_COUNTS, row.word[3], out ? out->id : NO_OUTPUT, group->site, 0, false},
                 *known;
    size_t i = 0;
    while ((known = known_at(source, i)) && known->index != fresh.index)
        i++;
    if (!known && !cuo_buffer_append(&source->counts, &fresh, sizeof fresh))
        return;
    known = known_at(source, i);
    if (known->generation != fresh.generation || known->site != fresh.site)
        *known = fresh;
    if (out)
        cuo_tallies_open(out, group);
    learn(known, (uint64_t)row.word[1] << 32 | row.word[0], true);
}

/* Takes one count whose output has closed off the list. */
static bool take_dead(struct source *source, uint32_t *index)
{
    struct known *known;
    for (size_t i = 0; (known = known_at(source, i)); i++) {
        if (!cuo_output_of(known->output)) {
            *index = known->index;
            source->counts.size -= sizeof *known;
            memmove(known, source->counts.bytes + source->counts.size, sizeof *known);
            return true;
        }
    }
    return false;
}

static void learn_exactly(struct source *source, const cuout_count *counts)
{
    struct known *known;
    for (size_t i = 0; (known = known_at(source, i)); i++)
        if ((uint32_t)cuo_load(&counts[known->index].key) == known->generation)
            learn(known, cuo_load(&counts[known->index].held), false);
}

void cuo_counts_read_here(struct source *source)
{
    if (!source->control)
        return;
    learn_exactly(source, source->control->counts);
    for (uint32_t index; take_dead(source, &index);) {
        cuout_count *count = &source->control->counts[index];
        cuo_store(&count->held, 0);
        cuo_store(&count->calls, 0);
        cuo_store(&count->second, 0);
        cuo_store(&count->key, 0); /* last, since it can be taken at once */
    }
}

static bool has_news(const struct source *source)
{
    const struct known *known;
    for (size_t i = 0; (known = known_at(source, i)); i++)
        if (known->held || !cuo_output_of(known->output))
            return true;
    return false;
}

/* Under the lock, which it lets go of for each copy. */
static void read_device(struct context *context, cuout_count *counts)
{
    static const cuout_count zeros;
    CUdeviceptr table = context->control + offsetof(cuout_device_control, counts);
    cuo_unlock(&cuo.lock);
    bool read = cuo_context_exists(context);
    struct context_scope visit = cuo_context_enter(read ? context->handle : NULL);
    read = read && !cuo_context_read(context, counts, table, CUOUT_COUNTS * sizeof *counts);
    cuo_lock(&cuo.lock);
    if (read)
        learn_exactly(cuo_load(&context->source), counts);
    for (uint32_t index; read && take_dead(cuo_load(&context->source), &index); cuo_lock(&cuo.lock)) {
        cuo_unlock(&cuo.lock);
        CUdeviceptr count = table + index * sizeof zeros;
        cuo_context_write(context, count + sizeof zeros.key, &zeros, sizeof zeros - sizeof zeros.key);
        cuo_context_write(context, count, &zeros, sizeof zeros.key);
    }
    cuo_unlock(&cuo.lock);
    cuo_context_leave(visit);
    cuo_lock(&cuo.lock);
}

void cuo_counts_read_devices(void)
{
    cuout_count *counts = NULL;
    cuo_lock(&cuo.lock);
    for (struct context *context = cuo_contexts(); context; context = context->next)
        if (has_news(cuo_load(&context->source)) && (counts || (counts = malloc(CUOUT_COUNTS * sizeof *counts))))
            read_device(context, counts);
    cuo_unlock(&cuo.lock);
    free(counts);
}
