/*
 * The warnings about a literal format. C++ has no static_assert that only warns, so each is a call of a deprecated
 * function. Compilers say nothing about a system header, which an installed cuout is. So the line marker below makes
 * the rest of this file an ordinary header. -pedantic would object to the marker, were it not in a system header
 * itself.
 */
#ifndef CUOUT_DETAIL_FORMAT_WARNING_HPP
#define CUOUT_DETAIL_FORMAT_WARNING_HPP

#include "language.h"

/* clang-format off */
#if defined(__GNUC__) && !defined(__CUDACC_RTC__) && !defined(CUOUT_NO_FORMAT_WARNINGS)
#pragma GCC system_header
# 15 __FILE__
#pragma GCC diagnostic push
#pragma GCC diagnostic warning "-Wdeprecated-declarations" /* so that -Werror stops no program that once compiled */
#endif
/* clang-format on */

CUOUT_DETAIL_BEGIN

/* A mistake that does not stop the compilation. */
enum class format_doubt { none, too_many, braces, real_given, pointer_given, star };

template <class Site> struct check_this_format {
    [[deprecated("cuout: the call has more arguments than the format has conversions")]] //
    static CUOUT_DETAIL_PURE void
    too_many()
    {
    }

    [[deprecated("cuout: a printf format does not fill in {}; use cuout_print for that, or write %d")]] //
    static CUOUT_DETAIL_PURE void
    braces()
    {
    }

    [[deprecated("cuout: a floating-point argument needs %f, %g, %e or %a")]] //
    static CUOUT_DETAIL_PURE void
    real_given()
    {
    }

    [[deprecated("cuout: a pointer or a string is given for a floating-point conversion or for %c")]] //
    static CUOUT_DETAIL_PURE void
    pointer_given()
    {
    }

    [[deprecated("cuout: the argument for * is not an integer of at most 64 bits")]] //
    static CUOUT_DETAIL_PURE void
    star()
    {
    }
};

/* Gives the warning for `Doubt`. `Site` is a type that is unique to the site, so that each site is reported. */
template <format_doubt Doubt, class Site> CUOUT_DETAIL_PURE void warn_of()
{
#ifndef CUOUT_NO_FORMAT_WARNINGS
    if constexpr (Doubt == format_doubt::too_many)
        check_this_format<Site>::too_many();
    if constexpr (Doubt == format_doubt::braces)
        check_this_format<Site>::braces();
    if constexpr (Doubt == format_doubt::real_given)
        check_this_format<Site>::real_given();
    if constexpr (Doubt == format_doubt::pointer_given)
        check_this_format<Site>::pointer_given();
    if constexpr (Doubt == format_doubt::star)
        check_this_format<Site>::star();
#endif
}

CUOUT_DETAIL_END

#if defined(__GNUC__) && !defined(__CUDACC_RTC__) && !defined(CUOUT_NO_FORMAT_WARNINGS)
#pragma GCC diagnostic pop
#endif

#endif
