/* The types of a message's values, by their letters in <cuout/detail/site_layout.h>. */
#ifndef CUO_DECODE_TYPES_H
#define CUO_DECODE_TYPES_H

#include "util/buffer.h"

#include <cuout/wire.h>
#include <stdint.h>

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

/* Returns the type as which an array's elements print (int for small integers), or zero if `array` is no array type. */
char cuo_element_type(char array);
size_t cuo_element_count(char array, struct span bytes);
/* Returns one element of an array, widened to a value of cuo_element_type. */
cuout_chunk cuo_load_element(char array, struct span bytes, size_t index);

#endif
