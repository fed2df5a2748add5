/* Reads and makes the labels that define the sites of notes and spans (<cuout/detail/recorder.h>). */
#ifndef CUO_DECODE_LABEL_H
#define CUO_DECODE_LABEL_H

#include <cuout/detail/recorder.h>
#include <stdbool.h>
#include <stddef.h>

/* A label's strings, which point into it. */
struct label_strings {
    const char *types, *text, *file;
};

/*
 * Copies a label from at most `size` bytes that cannot be trusted, and that can be changing. Returns false if they are
 * not a whole label. The rest of `*label` is zeroed.
 */
bool cuo_label_copy(cuout_label *label, const void *bytes, size_t size);

/* Returns the strings of a whole label. */
struct label_strings cuo_label_strings(const cuout_label *label);

static inline size_t cuo_label_bytes(const cuout_label *label)
{
    return (size_t)label->chunks * CUOUT_CHUNK_BYTES;
}

/* Makes a label as the compiler does. The text is cut at its limit, and a file's name that does not fit loses its
 * start. */
void cuo_label_make(cuout_label *label, struct label_strings strings, int line);

/*
 * Returns a label's id in a table of `capacity` + 2 labels, and adds the label if need be. Returns `capacity` + 1 if
 * the table is full. It is for host code, whose tables have no separate hashes. Any thread may call it.
 */
cuout_u32 cuo_label_find_or_add(cuout_label *table, cuout_u32 capacity, const cuout_label *label);

#endif
