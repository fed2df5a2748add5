/*
 * Lays out one row's spans. Spans of tokens can overlap in any way, but a viewer can show only spans that nest. So a
 * row has several sheets, and each span goes on the first in which it nests.
 */
#ifndef CLI_SLICES_H
#define CLI_SLICES_H

#include "rows.h"

enum { MAX_SHEETS = 16 };

struct slice {
    uint64_t start, stop;
    const struct visit *visit;
    const struct timeline_span *span; /* or NULL for the visit itself */
    uint32_t sheet;                   /* MAX_SHEETS if it nests in none */
    uint32_t depth;                   /* in its sheet */
};

/* Starts zeroed, and serves one row after another. Free it with free_slices. */
struct slices {
    struct slice *all; /* by their starts, and outer ones first */
    size_t count;
    struct buffer list, stacks[MAX_SHEETS];
};

/* Lays out the spans of a row that touch `window`. With `has_visits`, each visit is a slice around its spans. */
void lay_out_row(struct slices *slices, const struct rows *rows, const struct row *row, struct window window,
                 bool has_visits);

void free_slices(struct slices *slices);

#endif
