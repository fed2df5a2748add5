/* Tells a capture file of its start, its losses, each sync and its end. */
#include "runtime/notes.h"

#include "runtime/backlog.h"

static struct capture_counts counts_of(const struct output *out)
{
    return (struct capture_counts){out->stats.dropped,    out->stats.refused, out->stats.held_back,
                                   cuo.totals.unfinished, cuo.totals.damaged, out->stats.newer};
}

void cuo_notes_begin(struct output *out, bool inherited)
{
    if (!out->policy.captures)
        return;
    out->notes = (struct notes){.counts = counts_of(out), .ended = inherited};
    cuo_list_append(&cuo.keeping, &out->keeping);
    if (!inherited)
        cuo_backlog_add_note(out, BLOCK_START, NULL);
}

void cuo_notes_add(struct output *out, enum occasion occasion)
{
    if (!out->policy.captures || out->failure.status)
        return;
    struct notes *notes = &out->notes;
    struct capture_counts now = counts_of(out), *told = &notes->counts;
    bool has_counts = memcmp(&now, told, sizeof now) != 0, has_messages = out->stats.accepted != notes->accepted;
    enum block_kind kind = occasion == AT_END                    ? BLOCK_END
                           : occasion == AT_SYNC && has_messages ? BLOCK_SYNC
                                                                 : BLOCK_COUNTS;
    if (!has_counts && (kind == BLOCK_COUNTS || (kind == BLOCK_END && notes->ended && !has_messages)))
        return;
    struct capture_counts added = {now.dropped - told->dropped,     now.refused - told->refused,
                                   now.held_back - told->held_back, now.unfinished - told->unfinished,
                                   now.damaged - told->damaged,     now.newer - told->newer};
    if (cuo_backlog_add_note(out, kind, &added))
        *notes = (struct notes){now, kind == BLOCK_COUNTS ? notes->accepted : out->stats.accepted, kind == BLOCK_END};
}
