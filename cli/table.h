/* A table of rows that are found by a key. It has a maximum size, which bounds the command's memory. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "util/hash_table.h"

/* The first member of every row. */
struct key {
    int32_t rank, device;
    uint64_t words[2];
};

/* To start a table, set `row_bytes` and `max_rows`, and zero the rest. */
struct table {
    size_t row_bytes, max_rows;
    struct hash_table rows;
};

/*
 * Returns the row for `key`, adding one that is zeroed after its key if need be. Returns NULL if the table is full. The
 * pointer is valid until the next call.
 */
void *find_row(struct table *table, struct key key);

/* Returns a row by its position: the order of addition, or of sort_rows. */
void *row_at(const struct table *table, size_t number);

/* Sorts the rows. find_row must not be called afterwards. */
void sort_rows(struct table *table, int (*compare)(const void *, const void *));

/* Returns -1, 0 or 1, as a comparison for qsort does. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
int compare_keys(const struct key *a, const struct key *b);

#endif
