/* Sorts a capture file's messages into a sheet for each site. */
#ifndef CUO_TABLE_SHEETS_H
#define CUO_TABLE_SHEETS_H

#include "capture/reader.h"
#include "table/fillers.h"

#include <cuout/detail/table.h>

/* Starts zeroed but for `is_in_order` and `prefix`. Free it with cuo_sheets_free. */
struct sheets {
    /* Keeps all places in one buffer, and takes summaries and records too. Otherwise each row starts with its place. */
    bool is_in_order;
    const char *prefix; /* see cuout_detail_table_open */

    struct buffer all;       /* a pointer to each sheet */
    struct hash_table index; /* from a heading to its sheet's number */
    struct buffer places;
    int64_t messages; /* how many the events so far have had */
    struct fillers fillers;
};

/*
 * Adds the messages of a frame or a summary. Returns false if there is no memory. Call cuo_fillers_finish before
 * reading or freeing any rows.
 */
bool cuo_sheets_add(struct sheets *sheets, const struct event *event);

/* Returns the sheet with this number, or NULL past the last. */
struct sheet *cuo_sheet_at(const struct sheets *sheets, size_t number);

void cuo_sheets_free(struct sheets *sheets);

#endif
