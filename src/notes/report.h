/* The report of `cuout where`: where each warp last was, with the odd ones out first. */
#ifndef CUO_NOTES_REPORT_H
#define CUO_NOTES_REPORT_H

#include "notes/survey.h"

enum { CUO_DEFAULT_TOP = 10 };

/*
 * Appends the report on one process, or on several that it compares. `top` is the most ranks, launches and groups in a
 * list. A NUL follows the text. Returns false if there is no memory.
 */
bool cuo_notes_report(const struct notes_snapshot *snapshots, size_t count, const struct note_filter *filter,
                      size_t top, struct buffer *text);

/*
 * Appends about a dozen whole lines on this process, with no title, with a NUL after them, or nothing if it has no
 * notes. It takes only the store's lock. Returns false if there is no memory.
 */
bool cuo_notes_report_briefly(struct buffer *text);

#endif
