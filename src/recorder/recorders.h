/* The flight recorder and the timeline in each attached context: switching them, and what a fault or an end does. */
#ifndef CUO_RECORDER_RECORDERS_H
#define CUO_RECORDER_RECORDERS_H

#include "config/settings.h"
#include "cuda/context.h"

/* Takes the settings at a start of cuout. They must last until its stop. */
void cuo_recorders_start(const struct recorder_settings *settings);

/* Records that some device code uses a cuout_detail_recorder. Returns true if that is news. Takes no lock. */
bool cuo_recorders_need(unsigned recorder);

/* Sets the cuout_timeline_mode, in place of the settings'. */
void cuo_set_timeline_mode(int mode);
/* Returns true if spans are to be recorded. */
bool cuo_timeline_is_on(void);
/* For the exit: says so if spans were asked for, and never had a capture file to go to. */
void cuo_report_unused_timeline(void);

/* Returns true unless some context may lack a recorder that it should have. Takes no lock. */
bool cuo_recorders_are_settled(void);
/* Makes each attached context record what it now should. If cuo_cuda_lock does not come by the deadline, the next
 * attach does. */
void cuo_recorders_update(uint64_t deadline);
/* Does that for a caller that holds cuo_cuda_lock. */
void cuo_recorders_update_locked(void);

/* Returns true if some context has tracks in device memory. Takes no lock. */
bool cuo_spans_are_on_a_device(void);
/* Queues all spans so far, from device memory too. Gives up on that memory about a second after the deadline. */
void cuo_recorders_fetch(uint64_t deadline);

/*
 * Need cuo_cuda_lock. The first is for a context in which a kernel has faulted, and returns true if that is news and
 * the context has notes. The second is for one that has ended.
 */
bool cuo_recorders_after_fault(struct context *context);
void cuo_recorders_after_end(struct context *context);
/* Queues the spans and reports the notes. Call it once the ring of such a faulted context is retired. */
void cuo_recorders_show_fault(void);
/* For a shutdown: frees a context's tracks. Needs cuo_cuda_lock. Waits for the context's kernels. */
void cuo_recorders_detach(struct context *context);

/* Returns true if a context whose notes are still there has faulted. Takes no lock. */
bool cuo_notes_show_a_fault(void);
/* Returns true if the notes of a context that has ended are still there. Takes no lock. */
bool cuo_notes_outlive_their_context(void);

void cuo_recorders_after_fork(void);

#endif
