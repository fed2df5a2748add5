/*
 * An output's life cycle. Every change of its struct life_cycle is here.
 *
 *   open -> OUTPUT_OPEN -> begin_finish -> OUTPUT_FINISHING -> reach_finish -> OUTPUT_DUE -> end_at_finish ->
 * OUTPUT_ENDED
 *
 * cancel_finish goes back to OUTPUT_OPEN. end and retire go to OUTPUT_ENDED from any stage. A close is begin_close,
 * retire and destroy; one that times out is undone by cancel_close.
 */
#ifndef CUO_OUTPUT_LIFE_CYCLE_H
#define CUO_OUTPUT_LIFE_CYCLE_H

#include "config/settings.h"
#include "output/output.h"

/* Adds an output to the table. It owns `sink`, and closes it on failure. Takes the lock. Returns 0 or an error. */
int cuo_output_open(struct output **out, struct sink *sink, const struct policy *policy,
                    const struct settings *settings);

/* Open and close the output for diagnostics, which owns `sink`. No other thread may be running in cuout. */
void cuo_diagnostics_open(struct sink *sink);
void cuo_diagnostics_close(void);

/* Makes `out` the default. The first after cuo_outputs_clear_default is the initial output. */
void cuo_output_make_default(struct output *out);
void cuo_outputs_clear_default(void);

/* Notes that the output has a handle for `context`, or with NULL that any launch can print to it. */
void cuo_output_use_in(struct output *out, struct context *context);
/* Makes no output wait for a context that has ended. */
void cuo_outputs_forget_context(const struct context *context);
/* Keeps launch tags from moving or discarding messages that were sent to the output. */
void cuo_output_ignore_tags(struct output *out);

/* Returns 0 if the output is open and is neither finishing nor closing, and else CUOUT_ERR_HANDLE. */
int cuo_output_check_open(const struct output *out);

/* Makes an open output end at the position in `source`'s ring that the GPU will write to `*position`. */
void cuo_output_begin_finish(struct output *out, struct source *source, uint64_t *position);
/* Call one of these once that write is in a stream, or has failed to get there. */
void cuo_output_confirm_finish(struct output *out, struct finish_event finish);
void cuo_output_cancel_finish(struct output *out);

/* Returns the list of outputs that are finishing or due. */
const struct link *cuo_finishing_outputs(void);
/* For the drain: the first comes before a scan that will find the output's last messages, and the second after it. */
void cuo_output_reach_finish(struct output *out);
void cuo_output_end_at_finish(struct output *out);

/* Returns true if a frame at `position` in `source`'s ring comes too late for the output. */
static inline bool cuo_is_past_the_end(const struct output *out, const struct source *source, uint64_t position)
{
    return out->life.stage == OUTPUT_ENDED ||
           (out->life.finish_source == source && position >= cuo_load(out->life.finish_position));
}

/* Queues the text that the output has deferred: summaries, metadata, and what its reorder stage holds. */
void cuo_output_flush_deferred(struct output *out, enum flush_reason reason);
/* Does that for the drain, after a scan, which leaves the reorder stage alone. */
void cuo_output_after_scan(struct output *out, bool is_flush);

/* Makes the output take no more messages, and queues what it has deferred. */
void cuo_output_end(struct output *out);

/* Sets whether a write to a full queue waits for its reader. A close must not, or it could wait for ever. */
void cuo_output_wait_for_reader(struct output *out, bool waits);

/* Returns false if another thread is closing the output already. */
bool cuo_output_begin_close(struct output *out);
void cuo_output_cancel_close(struct output *out);
/* Ends the output for good, so that nothing adds to its backlog. If it was the default, the initial output is again. */
void cuo_output_retire(struct output *out);

/*
 * Frees an output that has no batches, and closes its sink. Takes the lock, and waits for the output's other users.
 * Returns what its close reports. The caller destroys the event that is left in `*finish`.
 */
int cuo_output_destroy(struct output *out, struct finish_event *finish);

/* Forgets all queued text, counts and rings, at a start or after a stop. */
void cuo_outputs_reset(void);
/* In a forked child, which has no other thread: keeps the outputs, and forgets the parent's text and contexts. */
void cuo_outputs_after_fork(void);

#endif
