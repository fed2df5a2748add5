/* Prints one value by one conversion, byte for byte as glibc does in the C locale. */
#ifndef CUO_FIELD_H
#define CUO_FIELD_H

#include "decode/format.h"
#include "render/digits.h"

#include <cuout/detail/conversion.h>

/*
 * Each cuo_put_ function writes at `out` and returns the new end. The conversion must have no star left in it, and not
 * be too wide. `value` points to an argument of `type`. The caller has made room for cuo_field_bound and CUO_SLACK.
 */
char *cuo_put_integer(char *out, const cuout_conversion *c, char type, const void *value); /* also %c and %p */
char *cuo_put_real(char *out, const cuout_conversion *c, char type, const void *value);
char *cuo_put_string(char *out, const cuout_conversion *c, struct span string); /* needs room for the string too */

/* Returns whether a finite value, rounded to `count` significant digits, reads back as the same double or float. */
enum answer { CUO_NO, CUO_YES, CUO_UNSURE };
enum answer cuo_digits_suffice(double value, int count, bool is_float);

/* A fast %.Nf with no flag or width. Returns NULL if the value needs cuo_put_real. */
char *cuo_put_fixed(char *out, double value, int precision);

/* Lays out a sign or prefix, `zeros` zeros and a body within the width; `fill` asks for zeros in place of spaces. */
char *cuo_put_field(char *out, const cuout_conversion *c, struct span prefix, size_t zeros, struct span body,
                    bool fill);

/* A faster cuo_put_field for a prefix of up to four bytes. It reads four at the prefix, and CUO_SLACK at the body. */
char *cuo_put_short_field(char *out, const cuout_conversion *c, struct span prefix, size_t zeros, struct span body,
                          bool fill);

/* Returns an integer or pointer argument, widened by its own signedness. */
cuo_u128 cuo_load_integer(char type, const void *value);

/* Returns a floating-point argument as a double. Only a long double loses precision. */
double cuo_load_double(char type, const void *value);

/* The slow path of cuo_put_real. Prints `*wide`, or `value` if `wide` is NULL. */
char *cuo_put_any_real(char *out, const cuout_conversion *c, char type, const long double *wide, double value);

/* Returns the sign that a number is printed with, which can be empty. */
static inline struct span cuo_sign(const cuout_conversion *c, bool negative)
{
    static const char signs[] = "-+ \0\0\0"; /* with four bytes to read at each */
    int positive = c->flags & CUOUT_FLAG_PLUS ? 1 : c->flags & CUOUT_FLAG_SPACE ? 2 : 3;
    const char *sign = signs + positive * !negative; /* a branch on the sign would be mispredicted */
    return (struct span){sign, *sign != 0};
}

#endif
