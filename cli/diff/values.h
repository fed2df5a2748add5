/* Compares, and sums up, the values of messages, records and tensors. */
#ifndef CLI_DIFF_VALUES_H
#define CLI_DIFF_VALUES_H

#include "decode/braces.h"
#include "numbers.h"
#include "recording.h"

/* One lane of a call. */
struct message {
    const struct call *call; /* NULL for a message that the run does not have */
    uint32_t lane;
};

/* One argument, element or record. */
struct value {
    struct number number; /* has only its type for a string or an array */
    struct span bytes;    /* of a string or an array */
};

/* The first thing that differs between two messages. */
struct mismatch {
    enum {
        OTHER_VALUE,   /* a number or a string, or a value that is of another sort in each run */
        OTHER_ELEMENT, /* of an array or a tensor */
        OTHER_LENGTH,  /* of an array or a record; for a tensor, its shape */
        OTHER_COUNT,   /* of the message's values */
        OTHER_BYTES,   /* of a record */
        OTHER_HASH     /* of a tensor whose elements one run lacks */
    } kind;
    uint32_t index; /* of the value in its message */
    struct value values[SIDES];
    struct distance distance;
    uint64_t sizes[SIDES];  /* the lengths or the counts */
    uint64_t element;       /* the first that differs; or a byte's offset in a string or a record */
    uint32_t columns;       /* of a cuout_matrix in the bad run; otherwise zero */
    uint64_t differing;     /* how many elements, or bytes of a record */
    uint64_t worst_element; /* has the largest absolute error, if `worst` is measured */
    struct distance worst;  /* of that element */
    uint64_t most_ulps;     /* among all of the message's numbers that differ */
    uint64_t not_finite;    /* elements that differ, with a NaN or an infinity on either side */
};

/* Returns how a value of a cuout_print was declared, or NULL if that is unknown. */
const struct shape *shape_of_value(const struct site *site, uint32_t index);

/* Returns true if two messages from a pair of sites agree. Otherwise it sets `*mismatch`. */
bool messages_agree(const struct recording runs[SIDES], const struct message messages[SIDES],
                    const struct tolerance *tolerance, struct mismatch *mismatch);

/* Returns true if two calls have the same lanes and bytes, which is a quick proof that all their messages agree. */
bool calls_are_identical(const struct recording runs[SIDES], const struct call *good, const struct call *bad);

/* A sum over messages, so that their order does not matter. Addresses are left out. */
struct digest {
    uint64_t exact;
    uint64_t outline; /* leaves out floating-point values too, which a small error changes */
    struct sketch reals;
};

/* Adds a call's messages, with their threads and `salt`, to a digest. */
void add_to_digest(struct digest *digest, const struct recording *run, const struct call *call, uint64_t salt,
                   const struct tolerance *tolerance);

#endif
