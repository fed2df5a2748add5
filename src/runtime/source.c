/* The rings that the drain reads, and the news that goes back on their boards. */
#include "runtime/source.h"

int cuo_source_create(struct source **source, int device, bool watchdog)
{
    struct source *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuo_out_of_memory();
    int status = cuo_ring_create(&fresh->ring, cuo.settings.ring_bytes, device >= 0);
    if (status) {
        free(fresh);
        return status;
    }
    fresh->device = device;
    fresh->watchdog = watchdog;
    fresh->held = CUO_NEVER;
    cuo_list_init(&fresh->holders);
    *source = fresh;
    return CUOUT_OK;
}

int cuo_source_create_for_cpu(struct source **source, int device, bool watchdog)
{
    int status = cuo_source_create(source, device, watchdog);
    if (status)
        return status;
    if (!((*source)->control = cuo_map(sizeof(cuout_device_control), false))) {
        cuo_source_destroy(*source);
        return cuo_out_of_memory();
    }
    cuo_ring_describe(&(*source)->ring, (uintptr_t)(*source)->ring.mapping, (*source)->control);
    return CUOUT_OK;
}

void cuo_source_destroy(struct source *source)
{
    if (source->control)
        cuo_unmap(source->control, sizeof *source->control);
    cuo_site_ids_free(&source->ids);
    cuo_buffer_free(&source->counts);
    cuo_marks_clear(&source->marks);
    cuo_builtin_memo_free(&source->builtin);
    cuo_ring_destroy(&source->ring);
    free(source);
}

void cuo_source_add(struct source *source)
{
    for (uint32_t slot = 0; slot < CUOUT_OUTPUT_SLOTS; slot++)
        cuo_store(&source->ring.host_control->output_status[slot], cuo.output_status[slot]);
    source->next = cuo.sources;
    cuo_store(&cuo.sources, source);
}

static struct batch *holder(struct link *link)
{
    return CUO_OWNER(link, struct batch, holding);
}

static void note_first_holder(struct source *source)
{
    cuo_store(&source->held, cuo_list_is_empty(&source->holders) ? CUO_NEVER : holder(source->holders.after)->position);
}

void cuo_source_hold(struct source *source, struct batch *batch)
{
    struct link *place = source->holders.before;
    while (place != &source->holders && holder(place)->position > batch->position)
        place = place->before;
    cuo_list_insert_after(place, &batch->holding);
    batch->source = source;
    note_first_holder(source);
}

void cuo_source_let_go(struct batch *batch)
{
    if (!batch->source)
        return;
    cuo_list_remove(&batch->holding);
    note_first_holder(batch->source);
    batch->source = NULL;
}

static void post(uint32_t id, uint32_t state)
{
    uint32_t slot = cuo_slot_of(id), output_status = (id - slot) | state;
    cuo_store(&cuo.output_status[slot], output_status);
    for (struct source *source = cuo.sources; source; source = source->next)
        cuo_store(&source->ring.host_control->output_status[slot], output_status);
}

void cuo_post_news(const struct output *out)
{
    uint32_t state = out->life == OUTPUT_ENDED ? CUOUT_OUTPUT_HAS_ENDED
                     : out->lost               ? CUOUT_OUTPUT_HAS_LOST
                                               : CUOUT_OUTPUT_IS_OPEN;
    if (out->id)
        post(out->id, state);
    if (out == cuo.current)
        post(0, state);
}
