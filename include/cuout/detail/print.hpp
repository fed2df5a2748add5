/* A site of cuout_print's family: checks its format at compile time, flattens its arguments into a row, and sends it.
 */
#ifndef CUOUT_DETAIL_PRINT_HPP
#define CUOUT_DETAIL_PRINT_HPP

#include "description.hpp"
#include "label.hpp"
#include "precision.hpp"

CUOUT_DETAIL_BEGIN

/* Fills a row, in the order of `describe`. The cursor is a constant at each step, once the calls are inlined. */
struct row_writer {
    cuout_chunk *row;
    cuout_place *place;
    cuout_chunk **kept;   /* the next free room for `keep`, or NULL if no argument needs any */
    const void *argument; /* the call's own copy of the argument */
    size argument_bytes;

    /*
     * Returns an address of `x`'s bytes that lasts until the call returns. A misaligned member of a packed struct
     * comes as a temporary (parts.hpp), which does not last. The optimiser settles the test for any other member.
     */
    template <class Given> CUOUT_DETAIL_SITE_INLINE const void *keep(const Given &x) const
    {
        if (kept && (size)&x - (size)argument >= argument_bytes) {
            cuout_chunk *lasting = *kept;
            *kept += chunks_of<Given>;
            return memcpy(lasting, (const void *)&x, sizeof x);
        }
        return (const void *)&x;
    }

    template <char Type, class Bits> CUOUT_DETAIL_SITE_INLINE void put(value<Type, Bits> x) const
    {
        constexpr cuout_u32 count = (sizeof x.bits + 3) / 4;
        cuout_u32 words[count] = {}, at = cuout_next_place(place, Type);
        memcpy(words, &x.bits, sizeof x.bits);
        for (cuout_u32 i = 0; i < count; i++)
            row[at / CUOUT_CHUNK_BYTES].word[at / 4 % 4 + i] = words[i];
    }

    /* With a `unit` of 1 the text ends at a NUL, if it has one. With 0 it has all its bytes. */
    CUOUT_DETAIL_SITE_INLINE void put_string(const void *text, cuout_u64 most, cuout_u32 unit) const
    {
        cuout_chunk chunk = cuout_array_chunk(most ? text : "", most, 1);
        chunk.word[CUOUT_STRING_UNIT] = unit;
        put(value<CUOUT_DETAIL_TYPE_STRING, cuout_chunk>{chunk});
    }

    /* Sizes that are absurd, or negative, give a length that no frame can hold. */
    template <class Element>
    CUOUT_DETAIL_SITE_INLINE void put_matrix(const matrix_view<Element> &x, const void *tile_view) const
    {
        cuout_u64 row_count = (cuout_u64)x.row_count, column_count = (cuout_u64)x.column_count;
        auto elements = cuout_detail::array_value((const Element *)nullptr,
                                                  (row_count | column_count) >> 31 ? ~0ull : row_count * column_count);
        if (x.tile_view.elements) {
            cuout_u32 length = elements.bits.word[CUOUT_STRING_LENGTH];
            elements.bits = cuout_string_chunk(tile_view, CUOUT_UNIT_OF_TILE);
            elements.bits.word[CUOUT_STRING_LENGTH] = length;
        }
        put(elements);
        put(cuout_detail::number_value((cuout_u32)row_count));
        put(cuout_detail::number_value((cuout_u32)column_count));
    }

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
    template <class Qualified> CUOUT_DETAIL_SITE_INLINE void flatten([[maybe_unused]] const Qualified &x) const
    {
        using Given = bare<Qualified>;
        constexpr kind what = kind_of<Given>();
        static_assert(what != kind::unknown,
                      "cuout: cannot print this type: declare it with CUOUT_STRUCT(Type, member, ...), in its own "
                      "namespace or the global one");
        if constexpr (what == kind::one_value && __is_class(Given)) {
            put(cuout_detail::to_value(const_cast<const Given &>(x)));
        } else if constexpr (what == kind::one_value) {
            put(cuout_detail::to_value(Given(x)));
        } else if constexpr (what == kind::address) {
            put(cuout_detail::to_value((const volatile void *)x));
        } else if constexpr (what == kind::characters) {
            put_string(keep(x), sequence<Given>::count, 1);
        } else if constexpr (what == kind::string_class) {
            put_string((x.data)(), (x.size)(), 0);
        } else if constexpr (what == kind::matrix_view) {
            put_matrix(x, keep(x.tile_view));
        } else if constexpr (is_run_time_array<Given>) {
            put(cuout_detail::to_value(x));
        } else if constexpr (what == kind::packed) {
            put(cuout_detail::array_value((const volatile element_of<Given> *)keep(x), sequence<Given>::count));
        } else if constexpr (what == kind::list_parts) {
            for (size i = 0; i != sequence<Given>::count; i++)
                flatten(((const element_of<Given> *)&x)[i]);
        } else if constexpr (what != kind::unknown) {
            cuout_detail::with_parts(*this, const_cast<const Given &>(x));
        }
    }

    template <class... Parts> CUOUT_DETAIL_SITE_INLINE type_list<bare<Parts>...> operator()(const Parts &...parts) const
    {
        (flatten(parts), ...);
        return {};
    }
};

/* The room for a row_writer's `keep`. */
template <size Count> struct spare_chunks {
    cuout_chunk chunks[Count];
};
template <> struct spare_chunks<0> {
};

/* Flattens a call's arguments, sends them, and returns the call's status. It is shared and static as `submit_row` is.
 */
template <bool IsDefault, class Precisions, class... Arguments>
static CUOUT_DETAIL_SITE_INLINE int submit_flattened(cuout_detail_site *site, [[maybe_unused]] const char *function,
                                                     cuout_handle handle, int level, const Arguments &...arguments)
{
    constexpr cuout_layout layout = described<Arguments...>::layout;
    cuout_chunk row[layout.chunks ? layout.chunks : 1] = {};
    [[maybe_unused]] cuout_place place = cuout_first_place(layout.strings);
    constexpr size room = described<Arguments...>::whole.kept_chunks;
    [[maybe_unused]] spare_chunks<room> spare;
    if constexpr (room != 0) {
        cuout_chunk *next = spare.chunks;
        (row_writer{row, &place, &next, (const void *)&arguments, sizeof arguments}.flatten(arguments), ...);
    } else {
        row_writer{row, &place, nullptr, nullptr, 0}(arguments...);
    }
    cuout_detail::bound_strings(row, Precisions{});
#ifdef __CUDA_ARCH__
    constexpr cuout_u32 traits = cuout_traits_of(0, layout);
    return cuout_device_print<IsDefault, false, described<Arguments...>::has_matrix>(
        handle.bits, site, row, traits | cuout_nearest_level(level) << CUOUT_TRAIT_LEVEL_SHIFT);
#else
    return cuout_detail_send(handle, level, site, function, row);
#endif
}

/* Returns the first flaw in a format, if there is one. */
CUOUT_DETAIL_PURE int check_braces(const char *format, const outline &call)
{
    for (cuout_brace_reader reader = {format, 0, 0}; *reader.at;) {
        char c = *reader.at;
        if (c != '{' && c != '}') {
            reader.at++;
        } else if (reader.at[1] == c) {
            reader.at += 2;
        } else {
            cuout_brace field = cuout_read_brace(&reader);
            if (int flaw = cuout_flaw_of(&field, call.arguments, call.count))
                return flaw;
        }
    }
    return CUOUT_BRACE_SOUND;
}

/* Stops the compilation, with the message for `Flaw`, if there is one. */
template <int Flaw> CUOUT_DETAIL_PURE void reject_brace()
{
    static_assert(Flaw != CUOUT_BRACE_UNMATCHED, "cuout: the format has an unmatched brace (to print one, double it)");
    static_assert(Flaw != CUOUT_BRACE_MALFORMED,
                  "cuout: a field is not of the form {[index][:[[fill]align][sign][#][0][width][.precision][type]]}");
    static_assert(Flaw != CUOUT_BRACE_MIXED, "cuout: the format has both {} and fields with an index: use one kind");
    static_assert(Flaw != CUOUT_BRACE_TOO_WIDE, "cuout: a width or a number's precision is more than 4096");
    static_assert(Flaw != CUOUT_BRACE_NO_ARGUMENT, "cuout: the format has a field for which the call has no argument");
    static_assert(Flaw != CUOUT_BRACE_NOT_A_WIDTH, "cuout: the argument for a width or a precision is not an integer");
    static_assert(Flaw != CUOUT_BRACE_UNSUITED,
                  "cuout: a field's type, sign, #, 0 or precision does not suit its argument");
}

/* Returns true if a format has no field, and has what looks like one of printf's conversions. */
CUOUT_DETAIL_PURE bool is_for_printf(const char *format)
{
    bool has_percent = false;
    for (; *format && *format != '{'; format++)
        has_percent |= *format == '%' && format[1] > ' ';
    return has_percent && !*format;
}

CUOUT_DETAIL_PURE cuout_detail_site site_of(const char *format, source at, cuout_u32 flags, const outline &call)
{
    cuout_detail_site site = {0, 0, format, at.file, at.expression, at.line, flags, {}};
    for (int i = 0; i < call.values; i++)
        site.types[i] = call.types[i];
    return site;
}

/* A bit beside a site's flags, which marks a cuout_dbg. It is not sent to the host. */
#define CUOUT_DETAIL_IS_DBG 0x40000000u

/*
 * Checks a site, tests the inline filter, and sends the call. Returns the call's status. `where` and `literal` are as
 * for `send`, but the source's `expression` is the arguments' text.
 */
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <cuout_u32 Flags, class Where, class Literal, class... Arguments>
CUOUT_DETAIL_SITE_INLINE int send_flattened(Where where, [[maybe_unused]] Literal literal,
                                            [[maybe_unused]] const char *function, [[maybe_unused]] cuout_handle handle,
                                            [[maybe_unused]] int level, [[maybe_unused]] const Arguments &...arguments)
{
    using call = described<Arguments...>;
    constexpr bool is_literal = !(Flags & CUOUT_DETAIL_SITE_RUN_FORMAT),
                   fits = call::whole.values <= CUOUT_MAX_ARGUMENTS;
    static_assert(is_literal, "cuout: the format must be a string literal: to print a variable, use \"{}\"");
    static_assert(fits, "cuout: a call takes at most 64 values, counting each member of a struct: split the call, or "
                        "name fewer members");
    static_assert(!call::whole.is_too_deep, "cuout: an argument's types nest more than 16 deep");
    if constexpr (is_literal && fits) {
        constexpr bool is_dbg = (Flags & CUOUT_DETAIL_IS_DBG) != 0, is_default = (Flags & CUOUT_DETAIL_NO_HANDLE) != 0;
        constexpr source at = where();
        constexpr const char *format = literal();
        static_assert(is_dbg || !sizeof...(Arguments) || !is_for_printf(format),
                      "cuout: the format has % and no {}: write {} for each argument, or use cuout_printf");
        cuout_detail::reject_brace<is_dbg ? CUOUT_BRACE_SOUND : check_braces(format, call::whole)>();
        constexpr cuout_u32 flags = (Flags & CUOUT_DETAIL_SITE_LINE) | CUOUT_DETAIL_SITE_BRACES;
        constexpr auto description = description_of<call::whole.length, length_of(at.expression)>(
            call::shapes, is_dbg ? CUOUT_SHAPE_DBG : CUOUT_SHAPE_SPELLING, at.expression);
#ifdef __CUDA_ARCH__
        if (!cuout_site_may_pass<is_default>(handle.bits, level))
            return CUOUT_FILTERED;
        static constexpr auto kept = description;
        static cuout_device_site own = {site_of(format, {at.file, at.line, kept.bytes}, flags, call::whole), nullptr};
        cuout_name_site(&own, function);
        cuout_detail_site &site = own.site;
#else
        constexpr cuout_detail_site fixed = site_of(format, at, flags, call::whole);
        cuout_detail_site site = fixed; /* `send` says why it is not static */
        site.expression = description.bytes;
#endif
        using string_bounds = decltype(cuout_detail::precisions_of<call>(literal));
        return cuout_detail::submit_flattened<is_default, string_bounds>(&site, function, handle, level, arguments...);
    } else {
        (void)where;
        return CUOUT_ERR_INVALID;
    }
}

/* Copies a call's arguments, for the reasons that `print` gives, and sends them. */
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <cuout_u32 Flags, class Where, class Literal, class Format, class... Arguments>
CUOUT_DETAIL_SITE_INLINE int print_braces(Where where, Literal literal, const char *function, cuout_handle handle,
                                          int level, const Format &, Arguments... arguments)
{
    return cuout_detail::send_flattened<Flags>(where, literal, function, handle, level, arguments...);
}

/* A cuout_dbg that waits for its arguments. They come in a call of their own, since there can be none. */
template <cuout_u32 Flags, class Where, class Literal> struct dbg_site {
    Where where;
    Literal literal;
    const char *function;
    cuout_handle handle;

#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
    template <class... Arguments> CUOUT_DETAIL_SITE_INLINE int operator()(Arguments... arguments) const
    {
        return cuout_detail::send_flattened<Flags>(where, literal, function, handle, CUOUT_DEBUG, arguments...);
    }
};

template <cuout_u32 Flags, class Where, class Literal>
CUOUT_DETAIL_SITE_INLINE dbg_site<Flags, Where, Literal> make_dbg_site(Where where, Literal literal,
                                                                       const char *function, cuout_handle handle)
{
    return {where, literal, function, handle};
}

CUOUT_DETAIL_END

/* clang-format off */
#define CUOUT_DETAIL_QUOTE_TAIL(format, ...) #__VA_ARGS__
#define CUOUT_DETAIL_BRACES(flags, handle, level, ...) \
    CUOUT_DETAIL_KEPT(level, (::cuout_detail::print_braces<(flags) | CUOUT_DETAIL_FORMAT_FLAG(__VA_ARGS__)>( \
        [] { return ::cuout_detail::source{__FILE__, __LINE__, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_QUOTE_TAIL(__VA_ARGS__, ))}; }, \
        [&] { return CUOUT_DETAIL_FORMAT(__VA_ARGS__); }, __func__, handle, level, __VA_ARGS__)))
#define CUOUT_DETAIL_DBG(flags, handle, spelling, arguments) \
    CUOUT_DETAIL_KEPT(CUOUT_DEBUG, (::cuout_detail::make_dbg_site<(flags) | CUOUT_DETAIL_IS_DBG | CUOUT_DETAIL_SITE_LINE>( \
        CUOUT_DETAIL_WHERE_AND_LITERAL("", "" spelling), __func__, handle) arguments))
/* clang-format on */

#endif
