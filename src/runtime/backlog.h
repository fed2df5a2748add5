/* An output's queue of batches, and what happens when its sink cannot keep up. All of these are under the lock. */
#ifndef CUO_BACKLOG_H
#define CUO_BACKLOG_H

#include "runtime/state.h"

/* Takes in the messages of one frame and its followers, or drops and counts them. */
void cuo_backlog_add(struct output *out, struct source *source, const struct message_group *group, uint64_t position,
                     uint64_t now);
/* Takes in a message of cuout's own. */
void cuo_backlog_add_line(struct output *out, const char *line, const struct origin *origin);
/* Takes in a capture file's block that has no messages. False where there is no memory. */
bool cuo_backlog_add_note(struct output *out, enum block_kind kind, const struct capture_counts *counts);
/* Has the output's press, if any, let go of all that is queued so far. */
void cuo_backlog_release(struct output *out, bool ends_lines);
/* Counts messages that have come out of a ring and cannot be taken in. `why` is NULL if the caller says why. */
void cuo_backlog_turn_away(struct output *out, uint64_t messages, const char *why);

/* What a worker could do for this output now. */
bool cuo_backlog_can_write(const struct output *out, uint64_t now);
bool cuo_backlog_can_render(const struct output *out, uint64_t now);

struct batch *cuo_backlog_start_render(struct output *out);
/* The batch's page holds its first `items` items. The rest become a batch of their own. */
void cuo_backlog_end_render(struct output *out, struct batch *batch, size_t groups);

/* What became of a batch's calls. With a press, some can stay in it, and earlier ones can come out. */
struct delivery {
    uint64_t delivered, dropped, bytes;
    bool overflowed;
    struct saved_error problem;
};

const struct batch *cuo_backlog_start_write(struct output *out, uint64_t now);
/* Gives the page, for reuse. */
struct rendered_buffer cuo_backlog_end_write(struct output *out, const struct delivery *delivery);

/* Notes the sink's progress, and starts or stops dropping as the output's policy says. */
void cuo_backlog_review(struct output *out, uint64_t now);
/* Has the sink stood still for the output's timeout? */
bool cuo_backlog_is_stalled(const struct output *out);

/* Says something on stderr or to the error callback. The caller sees to it that it is not said over and over. */
void cuo_notify(int status, const char *format, ...) CUOUT_DETAIL_LIKE_PRINTF(2);
/* Says the last error in that way, and keeps it for the next flush to return. */
void cuo_report_incident(int status);

#endif
