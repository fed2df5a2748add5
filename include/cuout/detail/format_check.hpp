/* Checks a literal printf format against its call's argument types, at compile time. */
#ifndef CUOUT_DETAIL_FORMAT_CHECK_HPP
#define CUOUT_DETAIL_FORMAT_CHECK_HPP

#include "conversion.h"
#include "format_warning.hpp"

CUOUT_DETAIL_BEGIN

enum class format_error {
    none,
    too_few,
    not_a_string,
    store,
    unknown,
    too_wide,
    mixed_positions,
    bad_position,
    position_gap
};

struct format_check {
    format_error error;
    bool scan; /* see cuout_layout */
    format_doubt doubt;
};

/* Returns the doubt about a value of `type` under a conversion of `family`. Each such pair prints a marker. */
CUOUT_DETAIL_PURE format_doubt doubt_of(int family, char type)
{
    char one_type = cuout_is_array(type) ? (char)(type - 'A' + 'a') : type;
    if (one_type == CUOUT_DETAIL_TYPE_POINTER || one_type == CUOUT_DETAIL_TYPE_STRING)
        return family == CUOUT_FAMILY_REAL || family == CUOUT_FAMILY_CHARACTER ? format_doubt::pointer_given
                                                                               : format_doubt::none;
    bool is_real = one_type == CUOUT_DETAIL_TYPE_F32 || one_type == CUOUT_DETAIL_TYPE_F64 ||
                   one_type == CUOUT_DETAIL_TYPE_F16 || one_type == CUOUT_DETAIL_TYPE_BF16 ||
                   one_type == CUOUT_DETAIL_TYPE_E4M3 || one_type == CUOUT_DETAIL_TYPE_E5M2 ||
                   one_type == CUOUT_DETAIL_TYPE_LONG_DOUBLE;
    return is_real && family != CUOUT_FAMILY_REAL ? format_doubt::real_given : format_doubt::none;
}

CUOUT_DETAIL_PURE bool suits_star(char type)
{
    return type == CUOUT_DETAIL_TYPE_I32 || type == CUOUT_DETAIL_TYPE_U32 || type == CUOUT_DETAIL_TYPE_I64 ||
           type == CUOUT_DETAIL_TYPE_U64;
}

/* Returns true if the text has what looks like a field of std::format: {}, {0} or {:x}. */
CUOUT_DETAIL_PURE bool has_brace_field(const char *text)
{
    for (; *text; text++)
        if (text[0] == '{' && (text[1] == '}' || text[1] == ':' || (text[1] >= '0' && text[1] <= '9')))
            return true;
    return false;
}

/* Returns what is wrong with a conversion, whatever its arguments. `numbering` is its format's cuout_order so far. */
CUOUT_DETAIL_PURE format_error error_of(const cuout_conversion &c, int numbering)
{
    return c.family == CUOUT_FAMILY_UNKNOWN        ? format_error::unknown
           : c.family == CUOUT_FAMILY_STORE        ? format_error::store
           : c.family == CUOUT_FAMILY_BAD_POSITION ? format_error::bad_position
           : c.family == CUOUT_FAMILY_MIXED || (numbering && numbering != cuout_order_of(&c))
               ? format_error::mixed_positions
           : cuout_too_wide(c.family, c.width, c.precision) ? format_error::too_wide
                                                            : format_error::none;
}

/* Checks a literal format against the type letters of its arguments. Returns the first error, if there is one. */
CUOUT_DETAIL_PURE format_check check_format(const char *format, const char *types)
{
    format_check outcome = {format_error::none, false, format_doubt::none};
    int numbering = CUOUT_ORDER_UNKNOWN, count = 0, last = 0; /* `last` is the highest position that has been taken */
    cuout_u64 used = 0;
    while (types[count])
        count++;
    const char *rest = format;
    for (cuout_conversion c = {}; cuout_next_percent(&rest, &c);) {
        if (c.family == CUOUT_FAMILY_PERCENT)
            continue;
        if (format_error error = error_of(c, numbering); error != format_error::none)
            return {error, true, format_doubt::none};
        numbering = cuout_order_of(&c);
        used |= cuout_positions_of(&c);
        int width = c.width != CUOUT_NUMBER_STAR ? 0 : c.position ? c.width_position : ++last;
        int precision = c.precision != CUOUT_NUMBER_STAR ? 0 : c.position ? c.precision_position : ++last;
        int value = c.position ? c.position : ++last;
        last = width > last ? width : last;
        last = precision > last ? precision : last;
        last = value > last ? value : last;
        if (last > count)
            return {format_error::too_few, true, format_doubt::none};
        char type = types[value - 1];
        if (type == CUOUT_DETAIL_TYPE_STRING)
            outcome.scan |= c.family != CUOUT_FAMILY_STRING || c.precision != CUOUT_NUMBER_NONE;
        else if (c.family == CUOUT_FAMILY_STRING)
            return {format_error::not_a_string, true, format_doubt::none};
        outcome.scan |= width || precision;
        if ((width && !suits_star(types[width - 1])) || (precision && !suits_star(types[precision - 1])))
            outcome.doubt = format_doubt::star;
        else if (outcome.doubt == format_doubt::none)
            outcome.doubt = doubt_of(c.family, type);
    }
    if (used != cuout_before_gap(used))
        return {format_error::position_gap, true, format_doubt::none};
    if (last < count)
        return {format_error::none, true, has_brace_field(format) ? format_doubt::braces : format_doubt::too_many};
    return outcome;
}

/* Stops the compilation, with the message for `Error`, if there is one. */
template <format_error Error> CUOUT_DETAIL_PURE void reject()
{
    static_assert(Error != format_error::too_few, "cuout: the format has more conversions than the call has arguments");
    static_assert(Error != format_error::not_a_string, "cuout: the argument for %s is not a pointer to characters");
    static_assert(Error != format_error::store, "cuout: %n is not supported");
    static_assert(Error != format_error::unknown, "cuout: the format has an unknown conversion (a percent sign is %%)");
    static_assert(Error != format_error::too_wide, "cuout: a width or a number's precision is more than 4096");
    static_assert(Error != format_error::mixed_positions,
                  "cuout: give every conversion and star a position, as in %2$*1$d, or give none of them one");
    static_assert(Error != format_error::bad_position, "cuout: a position, as in %1$d, is from 1 to 64");
    static_assert(Error != format_error::position_gap, "cuout: the format's positions leave out an argument");
}

CUOUT_DETAIL_END

#endif
