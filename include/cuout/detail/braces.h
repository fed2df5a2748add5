/* Parses a format that has std::format's grammar. The compile-time check and the host both use this parser. */
#ifndef CUOUT_DETAIL_BRACES_H
#define CUOUT_DETAIL_BRACES_H

#include "../wire.h"

CUOUT_DETAIL_BEGIN

/* The most levels that types can nest in one argument. */
enum { CUOUT_MAX_DEPTH = 16 };

/* The letters of a site's description, which says how its values make up its arguments. docs/capture.md has the rest.
 */
enum cuout_shape {
    CUOUT_SHAPE_VALUE = 'v',
    CUOUT_SHAPE_BOOL = 'b',
    CUOUT_SHAPE_CHAR = 'c',
    CUOUT_SHAPE_ENUM = 'e',
    CUOUT_SHAPE_MATRIX = 'm',
    CUOUT_SHAPE_STRUCT = 's',
    CUOUT_SHAPE_TUPLE = 't',
    CUOUT_SHAPE_LIST = 'l',
    CUOUT_SHAPE_VECTOR = 'x',
    CUOUT_SHAPE_COMPLEX = 'z',
    CUOUT_SHAPE_END = ';',      /* ends a name, a number or a list of parts */
    CUOUT_SHAPE_SPELLING = '|', /* ends the arguments; their source text follows */
    CUOUT_SHAPE_DBG = '@'       /* ends the arguments of a cuout_dbg, whose format is their source text */
};

/* What a single value is, for choosing the specifications that suit it. A set of sorts is a mask of these. */
enum cuout_sort {
    CUOUT_SORT_INTEGER = 1,
    CUOUT_SORT_REAL = 2,
    CUOUT_SORT_STRING = 4,
    CUOUT_SORT_POINTER = 8,
    CUOUT_SORT_BOOL = 16,
    CUOUT_SORT_CHAR = 32,
    CUOUT_SORT_ENUM = 64,
    CUOUT_SORT_ANY = 127
};

enum cuout_brace_flaw {
    CUOUT_BRACE_SOUND,
    CUOUT_BRACE_UNMATCHED,
    CUOUT_BRACE_MALFORMED,
    CUOUT_BRACE_MIXED, /* the format has both {} and {0} */
    CUOUT_BRACE_TOO_WIDE,
    CUOUT_BRACE_NO_ARGUMENT,
    CUOUT_BRACE_NOT_A_WIDTH,
    CUOUT_BRACE_UNSUITED
};

/* A replacement field: {argument:[[fill]align][sign][#][0][width][.precision][L][letter]}. */
typedef struct cuout_brace {
    int flaw;
    int argument;
    int width, precision;                   /* -1 if absent, and 0 if an argument gives it */
    int width_argument, precision_argument; /* -1 if no argument gives it */
    char fill_text[4], fill_bytes;          /* one character of UTF-8 */
    char align_flag, sign_flag, alternate, zero_flag,
        letter; /* each is its character in the format, or zero if absent */
} cuout_brace;

/* A cursor in a format. Start it as {format, 0, 0}. */
typedef struct cuout_brace_reader {
    const char *at;
    int automatic, manual; /* how many arguments have been named in each way */
} cuout_brace_reader;

CUOUT_DETAIL_PURE int cuout_is_one_of(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set != 0;
}

/* Returns the next character and moves past it, if it is in `set`. Otherwise returns zero. */
CUOUT_DETAIL_PURE char cuout_accept(cuout_brace_reader *reader, const char *set)
{
    return (char)(cuout_is_one_of(*reader->at, set) ? *reader->at++ : 0);
}

/* Reads a decimal number, or returns -1 if there is none. A number stops growing near INT_MAX. */
CUOUT_DETAIL_PURE int cuout_read_decimal(cuout_brace_reader *reader)
{
    int number = -1;
    for (; *reader->at >= '0' && *reader->at <= '9'; reader->at++)
        if (number < 200000000)
            number = (number < 0 ? 0 : number * 10) + (*reader->at - '0');
    return number;
}

/* Returns the index of the argument that an opening brace names, or else of the next one. */
CUOUT_DETAIL_PURE int cuout_read_argument(cuout_brace_reader *reader)
{
    int index = cuout_accept(reader, "0") ? 0 : cuout_read_decimal(reader);
    reader->manual |= index >= 0;
    return index < 0 ? reader->automatic++ : index;
}

/* Reads a width or a precision. Returns it, or -1 if there is none. For a nested field, sets *argument and returns 0.
 */
CUOUT_DETAIL_PURE int cuout_read_amount(cuout_brace_reader *reader, int *argument, int *flaw)
{
    if (!cuout_accept(reader, "{"))
        return cuout_read_decimal(reader);
    *argument = cuout_read_argument(reader);
    if (!cuout_accept(reader, "}"))
        *flaw = CUOUT_BRACE_MALFORMED;
    return 0;
}

/* Reads what follows a field's colon. */
CUOUT_DETAIL_PURE void cuout_read_specification(cuout_brace_reader *reader, cuout_brace *field)
{
    const char *fill_text = reader->at;
    int bytes = *fill_text != 0;
    while (bytes && bytes < 4 && (*fill_text & 0xc0) == 0xc0 && (fill_text[bytes] & 0xc0) == 0x80)
        bytes++;
    if (bytes && *fill_text != '{' && *fill_text != '}' && cuout_is_one_of(fill_text[bytes], "<>^")) {
        for (int i = 0; i < bytes; i++)
            field->fill_text[i] = *reader->at++;
        field->fill_bytes = (char)bytes;
    }
    field->align_flag = cuout_accept(reader, "<>^");
    field->sign_flag = cuout_accept(reader, "+- ");
    field->alternate = cuout_accept(reader, "#");
    field->zero_flag = cuout_accept(reader, "0");
    if (*reader->at != '0')
        field->width = cuout_read_amount(reader, &field->width_argument, &field->flaw);
    if (cuout_accept(reader, ".")) {
        field->precision = cuout_read_amount(reader, &field->precision_argument, &field->flaw);
        if (field->precision < 0)
            field->flaw = CUOUT_BRACE_MALFORMED;
    }
    cuout_accept(reader, "L"); /* the C locale groups nothing */
    field->letter = cuout_accept(reader, "aAbBcdeEfFgGopPsxX?");
}

/* Reads the field that starts at the cursor, which is at a brace that is not doubled. Always moves the cursor on. */
CUOUT_DETAIL_PURE cuout_brace cuout_read_brace(cuout_brace_reader *reader)
{
    cuout_brace field = {CUOUT_BRACE_SOUND, 0, -1, -1, -1, -1, {' ', 0, 0, 0}, 1, 0, 0, 0, 0, 0};
    if (*reader->at++ == '}') {
        field.flaw = CUOUT_BRACE_UNMATCHED;
        return field;
    }
    field.argument = cuout_read_argument(reader);
    if (cuout_accept(reader, ":"))
        cuout_read_specification(reader, &field);
    if (!cuout_accept(reader, "}")) {
        while (*reader->at && *reader->at != '}')
            reader->at++;
        field.flaw = cuout_accept(reader, "}") ? CUOUT_BRACE_MALFORMED : CUOUT_BRACE_UNMATCHED;
    }
    if (!field.flaw && reader->automatic && reader->manual)
        field.flaw = CUOUT_BRACE_MIXED;
    return field;
}

/* Returns the sorts that a field's letter can print. */
CUOUT_DETAIL_PURE int cuout_sorts_of_letter(char letter)
{
    return !letter ? CUOUT_SORT_ANY
           : cuout_is_one_of(letter, "bBdoxX")
               ? CUOUT_SORT_INTEGER | CUOUT_SORT_BOOL | CUOUT_SORT_CHAR | CUOUT_SORT_ENUM
           : cuout_is_one_of(letter, "aAeEfFgG") ? CUOUT_SORT_REAL
           : letter == 'c'                       ? CUOUT_SORT_INTEGER | CUOUT_SORT_CHAR
           : letter == 's'                       ? CUOUT_SORT_STRING | CUOUT_SORT_BOOL | CUOUT_SORT_ENUM
           : letter == '?'                       ? CUOUT_SORT_STRING | CUOUT_SORT_CHAR
                                                 : CUOUT_SORT_POINTER;
}

/* Returns the sorts that all of a field's specification suits. */
CUOUT_DETAIL_PURE int cuout_suited_sorts(const cuout_brace *field)
{
    int sorts = cuout_sorts_of_letter(field->letter);
    int numbers = !field->letter                          ? CUOUT_SORT_INTEGER | CUOUT_SORT_REAL
                  : cuout_is_one_of(field->letter, "cs?") ? 0
                                                          : sorts & ~CUOUT_SORT_POINTER;
    if (field->sign_flag || field->alternate)
        sorts &= numbers;
    if (field->zero_flag)
        sorts &= numbers | CUOUT_SORT_POINTER;
    if (field->precision >= 0)
        sorts &= CUOUT_SORT_REAL | CUOUT_SORT_STRING;
    return sorts;
}

/* What a format needs to know of one argument. */
typedef struct cuout_argument {
    int sorts;    /* of all the values in it */
    int is_width; /* whether it is one integer, which can give a width or a precision */
} cuout_argument;

/* Returns what is wrong with a field, given the call's `count` arguments. */
CUOUT_DETAIL_PURE int cuout_flaw_of(const cuout_brace *field, const cuout_argument *arguments, int count)
{
    if (field->flaw)
        return field->flaw;
    if (field->argument >= count || field->width_argument >= count || field->precision_argument >= count)
        return CUOUT_BRACE_NO_ARGUMENT;
    if ((field->width_argument >= 0 && !arguments[field->width_argument].is_width) ||
        (field->precision_argument >= 0 && !arguments[field->precision_argument].is_width))
        return CUOUT_BRACE_NOT_A_WIDTH;
    int sorts = arguments[field->argument].sorts, suited = sorts & cuout_suited_sorts(field);
    if (sorts && !suited)
        return CUOUT_BRACE_UNSUITED;
    if (field->width > CUOUT_MAX_WIDTH || (field->precision > CUOUT_MAX_WIDTH && suited & CUOUT_SORT_REAL))
        return CUOUT_BRACE_TOO_WIDE;
    return CUOUT_BRACE_SOUND;
}

/* Returns the sort of a value, or of an array's elements, that has the shape CUOUT_SHAPE_VALUE. */
CUOUT_DETAIL_PURE int cuout_sort_of(char type)
{
    char element = (char)(cuout_is_array(type) ? type - 'A' + 'a' : type);
    return element == CUOUT_DETAIL_TYPE_STRING    ? CUOUT_SORT_STRING
           : element == CUOUT_DETAIL_TYPE_POINTER ? CUOUT_SORT_POINTER
           : cuout_is_one_of(element, "xyhbfde")  ? CUOUT_SORT_REAL
                                                  : CUOUT_SORT_INTEGER;
}

CUOUT_DETAIL_END

#endif
