/* Parses the description of a cuout_print site, which says how the site's values make up its arguments. */
#ifndef CUO_DECODE_SHAPES_H
#define CUO_DECODE_SHAPES_H

#include "util/buffer.h"

#include <cuout/detail/braces.h>
#include <stdint.h>

/* A longer name is cut, so that a description cannot multiply its own size by much. */
enum { CUO_MAX_NAME = 255 };

struct enumerator {
    struct span name;
    uint64_t value;
};

/* An argument, or a part of one. The parts of a composite follow it, each with its own parts. */
struct shape {
    char letter;     /* a cuout_shape. A matrix has the letter of its elements. */
    bool is_matrix;  /* its rows and columns are the two values after `value` */
    uint8_t value;   /* the index of its value, unless it is a composite */
    uint8_t sort;    /* the cuout_sort of that value; zero for a composite */
    uint32_t extent; /* how many shapes it spans, with all its parts */
    uint32_t first_enumerator, enumerators;
    struct span name;   /* of a struct or an enum */
    struct span member; /* its name in a struct; for an argument, its source text, or empty if that is unknown */
};

/* Starts zeroed. Its spans point into the description and the format. Free it with cuo_shapes_free. */
struct shapes {
    struct buffer all;                   /* of struct shape */
    struct buffer enumerators;           /* of struct enumerator */
    uint32_t first[CUOUT_MAX_ARGUMENTS]; /* the index of each argument's shape */
    cuout_argument arguments[CUOUT_MAX_ARGUMENTS];
    int count; /* of arguments */
    bool is_dbg;
    bool is_malformed; /* the description was not used, and each value is an argument */
};

/*
 * Parses `description` for values with the letters `types`. Neither need be sound. Returns false if there is no memory.
 */
bool cuo_shapes_parse(struct shapes *shapes, const char *description, const char *format, const char *types);
void cuo_shapes_free(struct shapes *shapes);

static inline const struct shape *cuo_argument_shape(const struct shapes *shapes, int index)
{
    return (const struct shape *)(const void *)shapes->all.bytes + shapes->first[index];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `part` is a name that the macro declares. */
#define CUO_EACH_PART(part, whole) \
    for (const struct shape *part = (whole) + 1; (part) < (whole) + (whole)->extent; (part) += (part)->extent)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns the name of an enum's value, whose bytes are NULL if it has none. */
struct span cuo_enumerator_name(const struct shapes *shapes, const struct shape *shape, uint64_t value);

#endif
