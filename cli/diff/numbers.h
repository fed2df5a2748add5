/* Decides whether two numbers are the same, and measures how far apart they are. */
#ifndef CLI_DIFF_NUMBERS_H
#define CLI_DIFF_NUMBERS_H

#include "../request.h"
#include "decode/types.h"

/* A scalar of any type but a string. */
struct number {
    char type;
    char bytes[CUOUT_CHUNK_BYTES];
};

struct distance {
    bool is_measured; /* false unless both numbers are finite, and one is of a floating-point type */
    char ulp_type;    /* the coarser of the two types, in which `ulps` counts */
    uint64_t ulps;
    double absolute, relative;
};

/* Returns true if the numbers are equal, or within the tolerance. Otherwise it sets `*distance`. */
bool numbers_agree(const struct number *good, const struct number *bad, const struct tolerance *tolerance,
                   struct distance *distance);

/* Returns the size of an ulp of 1 in a type. */
double relative_ulp(char type);

/* A weighted sum of floating-point values. Two lists of values that are near each other have sums that are too. */
struct sketch {
    double sum;
    double slack; /* about how far errors within the tolerance can move `sum` */
};

/* `place` is a hash of where the value is, which sets its weight. */
void add_to_sketch(struct sketch *sketch, const struct number *real, uint64_t place, const struct tolerance *tolerance);

#endif
