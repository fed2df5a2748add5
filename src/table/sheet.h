/* A sheet is one site's messages as rows of a fixed size, in a layout that NumPy can use as it is. */
#ifndef CUO_TABLE_SHEET_H
#define CUO_TABLE_SHEET_H

#include "decode/row.h"
#include "decode/values.h"

enum { CUO_RECENT_STRINGS = 64 };

/* Rows get huge pages from this size on, so that the unused end of their last page is a small part of their memory. */
enum { CUO_LARGE_SHEET_BYTES = 8 << 20 };

/* One argument. A bfloat16 or an fp8 is stored as the float32 of the same value, since NumPy lacks those types. */
struct sheet_column {
    const struct argument_type *type;
    bool is_array;
    uint32_t offset;                /* in a row */
    struct buffer items, item_ends; /* see cuout_detail_table_part */
    /* By hash, the number plus one of a string in `items`. Most strings are a few labels, which then are stored once.
     */
    size_t *recent;
};

/* What a sheet's messages have in common. A site that takes its format or its line at run time has many sheets. */
struct heading {
    const struct site *site; /* of the first message */
    struct span format, file;
    int line;
    bool is_summary, is_tapped;
};

struct sheet {
    struct buffer rows;     /* changes all the time, so it is a cache line away from the layout that fillers read */
    struct heading heading; /* its strings belong to the sheet, and have NULs */
    size_t row_bytes, column_count;
    bool has_items; /* some column has strings or arrays, whose numbers depend on all the earlier rows */
    struct sheet_column columns[];
};

/* Returns an empty sheet whose rows start with `lead_bytes` for the caller, or NULL if there is no memory. */
struct sheet *cuo_sheet_create(const struct heading *heading, size_t lead_bytes);
void cuo_sheet_free(struct sheet *sheet);

/*
 * Adds `count` rows with the arguments from `*row` on, and moves `*row` past them. Returns the first new row, or NULL
 * if there is no memory.
 */
char *cuo_sheet_add(struct sheet *sheet, struct row *row, size_t count);

/*
 * Writes `count` rows from `first` on, with the numbers from `*row` on, and zeros for the rest. Any thread can call it,
 * while another adds to the sheet.
 */
void cuo_sheet_fill(const struct sheet *sheet, char *first, const struct row *row, size_t count);

/* Appends the sheet's heading and layout as a JSON object, and a NUL. Returns false if there is no memory. */
bool cuo_sheet_describe(const struct sheet *sheet, struct buffer *to);

/* Makes a column forget its strings, before its items are taken away. */
void cuo_column_forget(struct sheet_column *column);

/* Continues `hash` over some bytes. */
uint64_t cuo_hash_text(uint64_t hash, struct span text);

#endif
