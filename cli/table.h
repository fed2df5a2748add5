/* Rows that are found by a key, up to a number that bounds the command's memory. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "util/hash_table.h"

/* Each row starts with one. */
struct key {
    int32_t rank, device;
    uint64_t words[2];
};

/* Starts zeroed but for its first two fields. */
struct table {
    size_t row_bytes, most_rows;
    struct hash_table rows;
};

/* A new row is zeroed after its key. NULL where the table is full. It lasts until the next call. */
void *find_row(struct table *table, struct key key);
void *row_at(const struct table *table, size_t number);
/* No row can be found after this. */
void sort_rows(struct table *table, int (*compare)(const void *, const void *));

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
int compare_keys(const struct key *a, const struct key *b);

#endif
