/*
 * One message's values, copied out of its frame so that they outlast it. They are the message's row in one piece, and
 * then each of its strings and arrays with a NUL after it. Each part is padded to whole chunks.
 */
#ifndef CUO_DECODE_VALUES_H
#define CUO_DECODE_VALUES_H

#include "decode/group.h"

/* Appends the values of each of a group's messages. Returns false if there is no memory. */
bool cuo_keep_values(const struct message_group *group, struct buffer *to);

static inline const void *cuo_kept_value(const char *values, struct column column)
{
    return values + (size_t)column.chunk * CUOUT_CHUNK_BYTES + column.offset;
}

/* Returns a string or an array. */
static inline struct span cuo_kept_string(const char *values, struct column column)
{
    cuout_chunk chunk;
    memcpy(&chunk, cuo_kept_value(values, column), sizeof chunk);
    if (!chunk.word[0] && !chunk.word[1])
        return (struct span){0};
    return (struct span){values + (size_t)chunk.word[CUOUT_STRING_START] * sizeof chunk,
                         chunk.word[CUOUT_STRING_LENGTH]};
}

static inline size_t cuo_kept_size(const struct site *site, const char *values)
{
    if (!site->layout.strings)
        return (size_t)site->layout.chunks * CUOUT_CHUNK_BYTES;
    cuout_chunk last;
    memcpy(&last, values + (site->layout.strings - 1) * sizeof last, sizeof last);
    return ((size_t)last.word[CUOUT_STRING_START] + last.word[CUOUT_STRING_LENGTH] / sizeof last + 1) * sizeof last;
}

/* Returns the format of a message with these values. */
static inline const char *cuo_kept_format(const struct site *site, const char *values)
{
    if (!(site->wire.flags & CUOUT_DETAIL_SITE_RUN_FORMAT))
        return site->wire.format;
    const char *format = cuo_kept_string(values, cuo_arguments_of(site)[-1]).bytes;
    return format ? format : "";
}

/*
 * Sets `*texts` to a bit for each argument that a message with this `format` prints as a string. Any other char pointer
 * is only an address. Returns false if there is no memory.
 */
bool cuo_find_texts(const struct site *site, const char *format, __uint128_t *texts);

/* An argument's type, as a program sees it. */
struct argument_type {
    char letter;
    int dtype;        /* its cuout_dtype */
    const char *name; /* as NumPy has it, where it has one */
    unsigned bytes;
};

/* Returns the type of an argument, or of an array's elements. `is_text` is the argument's bit from cuo_find_texts. */
const struct argument_type *cuo_argument_type(char letter, bool is_text);

#endif
