/* The table of open outputs, and which of them is the default. */
#ifndef CUO_OUTPUT_TABLE_H
#define CUO_OUTPUT_TABLE_H

#include "output/output.h"

static inline uint32_t cuo_slot_of(uint32_t id)
{
    return id % CUOUT_OUTPUT_SLOTS;
}

/* Returns the pointer by which the program knows an output. Needs no lock. */
static inline cuout_output *cuo_name_of(const struct output *out)
{
    return (cuout_output *)(uintptr_t)out->id;
}

/* Gives `out` an id and a slot. The id tells kernels whether it `takes_bare` frames. Returns false if every slot is
 * taken. */
bool cuo_table_add(struct output *out, bool takes_bare);
/* Frees the output's slot, and waits until the output has no users. */
void cuo_table_remove(struct output *out);

/* Returns the open output with this id, where 0 means the default, or NULL. */
struct output *cuo_output_of(uint32_t id);
/* Returns the output in a slot, where slot 0 means the default, or NULL. */
struct output *cuo_output_in_slot(uint32_t slot);
/* Returns the open output in the next slot after `out`'s, or with NULL the first. Returns NULL after the last. */
struct output *cuo_next_output(const struct output *out);
/* Returns how many outputs have been closed. Needs no lock. */
uint32_t cuo_count_closed_outputs(void);

/* Returns the default output that cuout opened at its start. Needs no lock while cuout runs. */
struct output *cuo_initial_output(void);
struct output *cuo_default_output(void);
/* The first default after NULL becomes the initial output. */
void cuo_table_set_default(struct output *out);

/* Keeps an output from being freed until cuo_output_unref. Returns 0 or an error. Both take the lock themselves. */
int cuo_output_ref(cuout_output *named, struct output **out);
void cuo_output_unref(struct output *out);
/* Like cuo_await_progress, but keeps `out` from being freed meanwhile. */
void cuo_await_progress_of(struct output *out, uint64_t deadline);

/* Returns the list of outputs that can hold text back until a flush: summaries, metadata or a reorder stage. */
const struct link *cuo_deferring_outputs(void);
void cuo_table_set_deferring(struct output *out, bool defers);

/* Empties that list, at a start or in a forked child. */
void cuo_table_reset(void);
/* Empties the table, and frees nothing. For a child that was forked during a start or a stop. */
void cuo_table_forget_all(void);

#endif
