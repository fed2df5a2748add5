/* Reads the numbers among a message's arguments. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "decode/row.h"

/* Returns a site's first argument, after any file, line and format. The last is followed by a column with no type. */
static inline const struct column *arguments_of(const struct site *site)
{
    return site->columns + cuout_leading_values(site->wire.flags);
}

/* Returns the type of a scalar, or of an array's elements. */
char number_type(char type);

/* The numbers of one argument: a scalar's one, or an array's elements. */
struct numbers {
    char column_type;
    struct span bytes;
    size_t count;
};

/* Finds an argument's numbers. An array that is NULL or damaged has none. */
struct numbers numbers_in(struct row *row, struct column column);

/* Returns one of them, as a value of number_type. */
cuout_chunk number_at(const struct numbers *numbers, size_t index);

/* Returns a floating-point value of any type, exactly. */
long double real_of(char type, const cuout_chunk *value);

#endif
