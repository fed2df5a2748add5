/* The table of open outputs. An id is not used again before two billion more, so an old one is known to be old. */
#include "output/table.h"

static struct output *slots[CUOUT_OUTPUT_SLOTS];
static struct output *initial, *current; /* default outputs */
static struct link deferring = {&deferring, &deferring};
static uint32_t closed_count; /* atomic */

/* Ids start from the clock, so that those of another copy of cuout in the process are all but sure to be foreign. */
static uint32_t first_number;
static uint64_t ids_given;

/* An id is a number of 31 bits, with CUOUT_OUTPUT_TAKES_BARE put in above its slot. */
static uint32_t id_of(uint32_t number)
{
    return (number - cuo_slot_of(number)) * 2 + cuo_slot_of(number);
}

static bool was_given(uint32_t id)
{
    uint32_t number = id / (2 * CUOUT_OUTPUT_SLOTS) * CUOUT_OUTPUT_SLOTS + cuo_slot_of(id);
    return ((number - first_number) & INT32_MAX) < ids_given;
}

bool cuo_table_add(struct output *out, bool takes_bare)
{
    if (!first_number)
        first_number = (uint32_t)(cuo_now() * 0x9e3779b97f4a7c15u >> 32) | 1;
    for (int tries = 0; tries < CUOUT_OUTPUT_SLOTS; tries++) {
        uint32_t id = id_of(first_number + (uint32_t)ids_given++);
        if (cuo_slot_of(id) && !slots[cuo_slot_of(id)]) {
            out->id = id | (takes_bare ? CUOUT_OUTPUT_TAKES_BARE : 0);
            slots[cuo_slot_of(id)] = out;
            return true;
        }
    }
    return false;
}

void cuo_table_remove(struct output *out)
{
    cuo_table_set_deferring(out, false);
    slots[cuo_slot_of(out->id)] = NULL;
    cuo_add(&closed_count, 1);
    while (out->users)
        cuo_await_progress(CUO_NEVER);
}

struct output *cuo_output_in_slot(uint32_t slot)
{
    return slot ? slots[slot] : current;
}

struct output *cuo_output_of(uint32_t id)
{
    struct output *out = id ? slots[cuo_slot_of(id)] : current;
    return out && (!id || out->id == id) ? out : NULL;
}

struct output *cuo_next_output(const struct output *out)
{
    for (uint32_t slot = out ? cuo_slot_of(out->id) + 1 : 1; slot < CUOUT_OUTPUT_SLOTS; slot++)
        if (slots[slot])
            return slots[slot];
    return NULL;
}

uint32_t cuo_count_closed_outputs(void)
{
    return cuo_load(&closed_count);
}

struct output *cuo_initial_output(void)
{
    return initial;
}

struct output *cuo_default_output(void)
{
    return current;
}

void cuo_table_set_default(struct output *out)
{
    if (!current)
        initial = out;
    current = out;
}

int cuo_output_ref(cuout_output *named, struct output **out)
{
    uintptr_t id = (uintptr_t)named;
    if (!id)
        return cuo_fail(CUOUT_ERR_INVALID, "the output is NULL");
    cuo_lock_outputs();
    *out = id <= UINT32_MAX ? cuo_output_of((uint32_t)id) : NULL;
    bool was_ours = id <= UINT32_MAX && was_given((uint32_t)id);
    if (*out)
        (*out)->users++;
    cuo_unlock_outputs();
    if (*out)
        return CUOUT_OK;
    return cuo_fail(
        CUOUT_ERR_HANDLE, "the output %#llx %s", (unsigned long long)id,
        was_ours
            ? "is closed; open a new one"
            : "did not come from a cuout_open call of this copy of cuout; pass the pointer that such a call stored");
}

void cuo_output_unref(struct output *out)
{
    cuo_lock_outputs();
    if (!--out->users)
        cuo_signal_progress();
    cuo_unlock_outputs();
}

void cuo_await_progress_of(struct output *out, uint64_t deadline)
{
    out->users++;
    cuo_await_progress(deadline);
    if (!--out->users && out->life.is_closing) /* if it always signalled, two such waits would keep waking each other */
        cuo_signal_progress();
}

const struct link *cuo_deferring_outputs(void)
{
    return &deferring;
}

void cuo_table_set_deferring(struct output *out, bool defers)
{
    if (!defers)
        cuo_list_remove(&out->deferring);
    else if (!out->deferring.after)
        cuo_list_append(&deferring, &out->deferring);
}

void cuo_table_forget_all(void)
{
    memset(slots, 0, sizeof slots);
    initial = current = NULL;
}

void cuo_table_reset(void)
{
    cuo_list_init(&deferring);
}
