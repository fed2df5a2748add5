/* The types of a dumped tensor's elements. */
#ifndef CUO_DECODE_DTYPES_H
#define CUO_DECODE_DTYPES_H

#include "util/buffer.h"

#include <cuout.h>

struct dtype {
    int number;       /* its cuout_dtype */
    const char *name; /* as NumPy and PyTorch have it, such as "bfloat16" */
    const char *npy;  /* its `descr` in a .npy file, or NULL if NumPy has no such type */
    unsigned bytes;   /* of an element */
    unsigned parts;   /* two for a complex number, and otherwise one */
    char array_type;  /* the type letter of an array of its parts, for cuo_load_element */
};

/* These return NULL if there is no such type. */
const struct dtype *cuo_dtype_numbered(int number);
const struct dtype *cuo_dtype_named(struct span name);

#endif
