/*
 * Works out, at compile time, the values that the arguments of a cuout_print are flattened into, and the description
 * from which the host puts them together again. docs/capture.md specifies descriptions.
 */
#ifndef CUOUT_DETAIL_DESCRIPTION_HPP
#define CUOUT_DETAIL_DESCRIPTION_HPP

#include "braces.h"
#include "parts.hpp"

CUOUT_DETAIL_BEGIN

template <class Given> constexpr size chunks_of = (sizeof(Given) + CUOUT_CHUNK_BYTES - 1) / CUOUT_CHUNK_BYTES;

/* What is known of a list of arguments. With no `text`, the description is only measured. */
struct outline {
    char *text = nullptr;
    int length = 0;
    char types[CUOUT_MAX_ARGUMENTS + 2] = {};
    int values = 0; /* stops at one too many */
    cuout_argument arguments[CUOUT_MAX_ARGUMENTS + 1] = {};
    int count = 0;                                  /* of arguments, and stops at the most that a call takes */
    char text_owners[CUOUT_MAX_ARGUMENTS + 2] = {}; /* for a value that is a pointer to text, its argument from 1 */
    size kept_chunks = 0;                           /* the room that row_writer::keep needs */
    bool is_too_deep = false, has_matrix = false;

    CUOUT_DETAIL_PURE void add_letter(char c)
    {
        if (text)
            text[length] = c;
        length++;
    }

    /* Adds the first of `names`, which have commas between them, and returns the rest. */
    CUOUT_DETAIL_PURE const char *add_name(const char *names)
    {
        for (; *names && *names != ','; names++)
            if (*names != ' ')
                add_letter(*names);
        add_letter(CUOUT_SHAPE_END);
        return names + (*names != 0);
    }

    /* Adds a type's name without its template arguments, which can be a template head's own parameters. */
    CUOUT_DETAIL_PURE void add_type_name(const char *name)
    {
        for (int angles = 0; *name; angles -= *name++ == '>')
            if (!(angles += *name == '<'))
                add_letter(*name);
        add_letter(CUOUT_SHAPE_END);
    }

    CUOUT_DETAIL_PURE void add_number(cuout_u64 number)
    {
        cuout_u64 unit = 1;
        while (number / unit >= 10)
            unit *= 10;
        for (; unit; unit /= 10)
            add_letter((char)('0' + number / unit % 10));
        add_letter(CUOUT_SHAPE_END);
    }

    CUOUT_DETAIL_PURE void add_value(char type, int sorts)
    {
        arguments[count].sorts |= sorts;
        if (values <= CUOUT_MAX_ARGUMENTS)
            types[values++] = type;
    }
};

/* Describes one value of `type`, which is a `Given` or an array of them. Returns its sort. */
template <class Given> CUOUT_DETAIL_PURE int describe_value(outline &to, char type)
{
    int value_sort = same<Given, bool> ? CUOUT_SORT_BOOL : same<Given, char> ? CUOUT_SORT_CHAR : cuout_sort_of(type);
    if constexpr (!__is_enum(Given)) {
        to.add_letter(same<Given, bool> ? CUOUT_SHAPE_BOOL : same<Given, char> ? CUOUT_SHAPE_CHAR : CUOUT_SHAPE_VALUE);
    } else if constexpr (is_declared<Given>) {
        auto declared = cuout_detail_declaration(cuout_detail_tag<Given>{});
        to.add_letter(CUOUT_SHAPE_ENUM);
        to.add_type_name(declared.name);
        for (cuout_u64 number : declared.values) {
            declared.names = to.add_name(declared.names);
            to.add_number(number);
        }
        to.add_letter(CUOUT_SHAPE_END);
        value_sort = CUOUT_SORT_ENUM;
    } else {
        to.add_letter(CUOUT_SHAPE_VALUE);
    }
    to.add_value(type, value_sort);
    return value_sort;
}

template <class Given> CUOUT_DETAIL_PURE bool describe(outline &to, int nesting);

/* `names` is NULL unless the parts are a struct's. */
template <class... Parts>
CUOUT_DETAIL_PURE void describe_parts(outline &to, int nesting, const char *names, type_list<Parts...>)
{
    ((names = names ? to.add_name(names) : names, cuout_detail::describe<Parts>(to, nesting)), ...);
}

/* Describes a value of any type. Returns true if it is one integer. */
template <class Given> CUOUT_DETAIL_PURE bool describe(outline &to, int nesting)
{
    constexpr kind what = kind_of<Given>();
    to.is_too_deep |= nesting > CUOUT_MAX_DEPTH;
    if (nesting && (what == kind::characters || what == kind::packed || what == kind::matrix_view))
        to.kept_chunks += chunks_of<Given>;
    if constexpr (what == kind::one_value) {
        constexpr char type = decltype(cuout_detail::to_value(an<Given>()))::type;
        if (type == CUOUT_DETAIL_TYPE_STRING)
            to.text_owners[to.values] = (char)(to.count + 1);
        return cuout_detail::describe_value<Given>(to, type) == CUOUT_SORT_INTEGER;
    } else if constexpr (what == kind::unknown) { /* flatten reports it */
        to.add_value(CUOUT_DETAIL_TYPE_I32, CUOUT_SORT_ANY);
        return true;
    } else {
        if constexpr (what == kind::address || what == kind::characters || what == kind::string_class) {
            cuout_detail::describe_value<int>(to, what == kind::address ? CUOUT_DETAIL_TYPE_POINTER
                                                                        : CUOUT_DETAIL_TYPE_STRING);
        } else if constexpr (what == kind::packed || what == kind::matrix_view) {
            if (what == kind::matrix_view)
                to.add_letter(CUOUT_SHAPE_MATRIX);
            if constexpr (is_packable<element_of<Given>>() || is_pointer<element_of<Given>>)
                cuout_detail::describe_value<element_of<Given>>(to, cuout_array_of(element_type<element_of<Given>>()));
            else /* flatten reports it */
                to.add_value(CUOUT_DETAIL_TYPE_I32, CUOUT_SORT_ANY);
            for (int i = 0; what == kind::matrix_view && i < 2; i++)
                to.add_value(CUOUT_DETAIL_TYPE_U32, 0);
            to.has_matrix |= what == kind::matrix_view;
        } else if constexpr (what == kind::list_parts) {
            to.add_letter(CUOUT_SHAPE_LIST);
            for (size i = 0; i != sequence<Given>::count && i <= CUOUT_MAX_ARGUMENTS; i++)
                cuout_detail::describe<element_of<Given>>(to, nesting + 1);
        } else if constexpr (what == kind::declared) {
            auto declared = cuout_detail_declaration(cuout_detail_tag<Given>{});
            to.add_letter(CUOUT_SHAPE_STRUCT);
            to.add_type_name(declared.name);
            cuout_detail::describe_parts(to, nesting + 1, declared.names, parts_of<Given>{});
        } else {
            to.add_letter(what == kind::complex_parts  ? CUOUT_SHAPE_COMPLEX
                          : what == kind::vector_parts ? CUOUT_SHAPE_VECTOR
                                                       : CUOUT_SHAPE_TUPLE);
            cuout_detail::describe_parts(to, nesting + 1, nullptr, parts_of<Given>{});
        }
        if (what >= kind::list_parts)
            to.add_letter(CUOUT_SHAPE_END);
        return false;
    }
}

template <class Given> CUOUT_DETAIL_PURE void describe_argument(outline &to)
{
    bool is_width = cuout_detail::describe<Given>(to, 0);
    to.arguments[to.count].is_width = is_width;
    to.count += to.count < CUOUT_MAX_ARGUMENTS;
}

template <class... Arguments> CUOUT_DETAIL_PURE outline outline_of(char *text)
{
    outline made;
    made.text = text;
    (cuout_detail::describe_argument<Arguments>(made), ...);
    made.text = nullptr;
    return made;
}

template <int Length> struct fixed_text {
    char bytes[Length + 1];
};

template <int Length, class... Arguments> CUOUT_DETAIL_PURE fixed_text<Length> shapes_of()
{
    fixed_text<Length> shapes = {};
    cuout_detail::outline_of<Arguments...>(shapes.bytes);
    return shapes;
}

/* What all sites with these arguments have in common. The compiler works it out once for them all. */
template <class... Arguments> struct described {
    static constexpr outline whole = outline_of<Arguments...>(nullptr);
    static constexpr fixed_text<whole.length> shapes = shapes_of<whole.length, Arguments...>();
    static constexpr cuout_layout layout = cuout_lay_out(whole.types);
    static constexpr bool has_matrix = whole.has_matrix;
};

/* Returns a site's description: its arguments' shapes, the letter `last`, and their source text. */
template <int Shapes, int Spelling>
CUOUT_DETAIL_PURE fixed_text<Shapes + 1 + Spelling> description_of(fixed_text<Shapes> shapes, char last,
                                                                   const char *spelling)
{
    fixed_text<Shapes + 1 + Spelling> text = {};
    for (int i = 0; i < Shapes + 1 + Spelling; i++)
        text.bytes[i] = i < Shapes ? shapes.bytes[i] : i == Shapes ? last : spelling[i - Shapes - 1];
    return text;
}

CUOUT_DETAIL_END

#endif
