/* One value as one conversion prints it, byte for byte as glibc does in the C locale. */
#ifndef CUO_FIELD_H
#define CUO_FIELD_H

#include "render/digits.h"
#include "ring/frame.h"

#include <cuout/detail/conversion.h>

/*
 * Each of these writes at `out` and returns the new end. The conversion has no star left in it, and is not too wide.
 * `value` is the bytes of an argument of that type. The caller has made room for cuo_field_bound and CUO_SLACK.
 */
char *cuo_put_integer(char *out, const cuout_conversion *c, char type, const void *value); /* also %c and %p */
char *cuo_put_real(char *out, const cuout_conversion *c, char type, const void *value);
char *cuo_put_string(char *out, const cuout_conversion *c, struct span string); /* needs the string's size too */

/* Whether a finite value, rounded to `count` significant digits, reads back as the same double or float. */
enum answer { CUO_NO, CUO_YES, CUO_UNSURE };
enum answer cuo_digits_suffice(double value, int count, bool is_float);

/* %.Nf with no flag or width. NULL, with nothing written that matters, where cuo_put_real must do it. */
char *cuo_put_fixed(char *out, double value, int precision);

/* The most that a conversion prints, whatever its stars turn out to be, and not counting a string's own bytes. */
size_t cuo_field_bound(const cuout_conversion *c, char type);

/* Lays out a sign or prefix, `zeros` zeros and a body within the width; `fill` asks for zeros in place of spaces. */
char *cuo_put_field(char *out, const cuout_conversion *c, struct span prefix, size_t zeros, struct span body,
                    bool fill);

/* The same, where four bytes can be read at the prefix, which has no more, and CUO_SLACK at the body. */
char *cuo_put_short_field(char *out, const cuout_conversion *c, struct span prefix, size_t zeros, struct span body,
                          bool fill);

/* An integer or pointer argument, widened by its own signedness. */
cuo_u128 cuo_load_integer(char type, const void *value);

static inline bool cuo_is_signed(char type)
{
    return type == CUOUT_DETAIL_TYPE_I32 || type == CUOUT_DETAIL_TYPE_I64 || type == CUOUT_DETAIL_TYPE_I128;
}

static inline bool cuo_is_integer(char type)
{
    return cuo_is_signed(type) || type == CUOUT_DETAIL_TYPE_U32 || type == CUOUT_DETAIL_TYPE_U64 ||
           type == CUOUT_DETAIL_TYPE_U128;
}

static inline bool cuo_is_address(char type)
{
    return type == CUOUT_DETAIL_TYPE_POINTER || type == CUOUT_DETAIL_TYPE_STRING;
}

static inline bool cuo_is_real(char type)
{
    return type == CUOUT_DETAIL_TYPE_F64 || type == CUOUT_DETAIL_TYPE_F32 || type == CUOUT_DETAIL_TYPE_F16 ||
           type == CUOUT_DETAIL_TYPE_BF16 || type == CUOUT_DETAIL_TYPE_E4M3 || type == CUOUT_DETAIL_TYPE_E5M2 ||
           type == CUOUT_DETAIL_TYPE_LONG_DOUBLE;
}

/* True for every type that this release knows, other than the arrays. */
static inline bool cuo_is_scalar(char type)
{
    return cuo_is_integer(type) || cuo_is_real(type) || cuo_is_address(type);
}

/* The type as which an array's elements print, which for small integers is int. Zero for a letter that is no array. */
char cuo_element_type(char array);
size_t cuo_element_count(char array, struct span bytes);
/* Widens one element to an argument of cuo_element_type. */
cuout_chunk cuo_load_element(char array, struct span bytes, size_t index);

/* A real argument. Only a long double loses anything. */
double cuo_load_double(char type, const void *value);

/* The slow way of cuo_put_real, for `*wide` or, where that is NULL, `value`. */
char *cuo_put_any_real(char *out, const cuout_conversion *c, char type, const long double *wide, double value);

/* The sign that a number gets, if any. */
static inline struct span cuo_sign(const cuout_conversion *c, bool negative)
{
    static const char signs[] = "-+ \0\0\0"; /* with four bytes to read at each */
    int positive = c->flags & CUOUT_FLAG_PLUS ? 1 : c->flags & CUOUT_FLAG_SPACE ? 2 : 3;
    const char *sign = signs + positive * !negative; /* a branch on the sign would be mispredicted */
    return (struct span){sign, *sign != 0};
}

#endif
