/* Keeps the status of each slot's latest output, and each ring's copy of it. */
#include "output/status.h"

#include "output/table.h"

static uint32_t published[CUOUT_OUTPUT_SLOTS]; /* atomic */
static struct link copies = {&copies, &copies};

void cuo_status_subscribe(struct status_copy *copy, uint32_t *statuses)
{
    copy->statuses = statuses;
    for (uint32_t slot = 0; slot < CUOUT_OUTPUT_SLOTS; slot++)
        cuo_store(&statuses[slot], published[slot]);
    cuo_list_append(&copies, &copy->link);
}

void cuo_status_unsubscribe(struct status_copy *copy)
{
    cuo_list_remove(&copy->link);
}

void cuo_status_reset(void)
{
    cuo_list_init(&copies);
}

static void publish(uint32_t id, uint32_t state)
{
    uint32_t slot = cuo_slot_of(id), status = (id - slot) | state;
    cuo_store(&published[slot], status);
    CUO_FOR_EACH (each, &copies)
        cuo_store(&CUO_OWNER(each, struct status_copy, link)->statuses[slot], status);
}

void cuo_publish_output_status(const struct output *out)
{
    uint32_t state = out->life.stage == OUTPUT_ENDED ? CUOUT_OUTPUT_HAS_ENDED
                     : out->losses.has_dropped       ? CUOUT_OUTPUT_HAS_LOST
                                                     : CUOUT_OUTPUT_IS_OPEN;
    if (!cuo_is_diagnostics(out))
        publish(out->id, state);
    if (out == cuo_default_output())
        publish(0, state);
}

/* Unlike a device's copy, this one is never behind, so an id that it does not have is no output's. */
int cuo_call_status(uint32_t id)
{
    uint32_t status = cuo_load(&published[cuo_slot_of(id)]);
    return !status || (status ^ id) >= CUOUT_OUTPUT_SLOTS ? CUOUT_ERR_HANDLE : cuout_call_status(status, id);
}
