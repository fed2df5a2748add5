/* Keeps a cuout_print from reading a string past the precision that its format gives it. */
#ifndef CUOUT_DETAIL_PRECISION_HPP
#define CUOUT_DETAIL_PRECISION_HPP

#include "description.hpp"

CUOUT_DETAIL_BEGIN

/* Returns the most characters that a format prints of the row's string at `index`, or -1 if it sets no bound. */
CUOUT_DETAIL_PURE int precision_of(const char *format, const outline &call, int index)
{
    int owner = 0, most = -1;
    for (int i = 0; i < call.values; i++)
        if (cuout_is_string(call.types[i]) && !index--)
            owner = call.text_owners[i];
    for (cuout_brace_reader reader = {format, 0, 0}; owner && *reader.at;) {
        char c = *reader.at;
        if (c != '{' || reader.at[1] == c) {
            reader.at += c == '{' ? 2 : 1;
            continue;
        }
        cuout_brace field = cuout_read_brace(&reader);
        if (field.argument != owner - 1)
            continue;
        if (field.precision < 0 || field.precision_argument >= 0 || !(cuout_suited_sorts(&field) & CUOUT_SORT_STRING))
            return -1;
        most = field.precision > most ? field.precision : most;
    }
    return most;
}

/* The precision_of each string in a row. */
template <int... Values> struct precisions {
};

/* Only its type is used. `Call` is a `described`. */
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Call, int... Values, class Literal>
CUOUT_DETAIL_SITE_INLINE auto precisions_of([[maybe_unused]] Literal literal)
{
    if constexpr (sizeof...(Values) == Call::layout.strings) {
        return precisions<Values...>{};
    } else {
        constexpr int next = precision_of(literal(), Call::whole, sizeof...(Values));
        return cuout_detail::precisions_of<Call, Values..., next>(literal);
    }
}

/*
 * Ends a string after `Count` characters, unless that is -1. A character of UTF-8 has as many bytes as its first one
 * says, so nothing is read past the last character.
 */
template <int Count> CUOUT_DETAIL_SITE_INLINE void bound_string([[maybe_unused]] cuout_chunk *string)
{
    if constexpr (Count >= 0) {
        const auto *text = (const unsigned char *)((cuout_u64)string->word[1] << 32 | string->word[0]);
        cuout_u32 length = (cuout_u32)Count;
        if (text && string->word[CUOUT_STRING_UNIT] == 1) {
            length = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
            for (cuout_u32 left = (cuout_u32)Count, rest = 0; (left || rest) && text[length]; length++) {
                cuout_u32 c = text[length];
                if (rest && (c & 0xc0) == 0x80) {
                    rest--;
                } else if (left) {
                    left--;
                    rest = c >= 0xf0 ? 3 : c >= 0xe0 ? 2 : c >= 0xc0 ? 1 : 0;
                } else {
                    break;
                }
            }
        }
        string->word[CUOUT_STRING_LENGTH] = length;
    }
}

template <int... Values>
CUOUT_DETAIL_SITE_INLINE void bound_strings([[maybe_unused]] cuout_chunk *row, precisions<Values...>)
{
    (cuout_detail::bound_string<Values>(row++), ...);
}

CUOUT_DETAIL_END

#endif
