/* Sites of cuout_print that take printf's steps, against the same sites in the renderer of braces. */
#include "random.h"
#include "support.h"

#include "render/columns.h"
#include "render/render.h"

#include <math.h>

enum { MAX_VALUES = 4, ROUNDS = 30000 };

#define ONE_OF(...) ((const char *[]){__VA_ARGS__}[below(sizeof(const char *[]){__VA_ARGS__} / sizeof(char *))])
#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

static const struct site *site_of(const char *format, const char *description, const char *types, uint32_t flags)
{
    cuout_detail_site wire = {
        .format = format, .file = "a%d.cu", .expression = description, .flags = CUOUT_DETAIL_SITE_BRACES | flags};
    snprintf(wire.types, sizeof wire.types, "%s", types);
    const struct site *site = cuo_site_find(&wire, "f");
    assert_non_null(site);
    return site;
}

static const char *rarely(const char *text)
{
    return below(8) ? "" : text;
}

static const char *some_literal(void)
{
    return ONE_OF("", " ", "\n", "{{", "}}", "%", "%d", "%%", "a literal that is longer than a fixed copy, 100%\n");
}

/* Returns a site whose fields mostly have a conversion, and otherwise differ from one that has in a single way. */
static const struct site *some_site(void)
{
    char format[1024] = "", description[128] = "", types[MAX_VALUES + 1] = "";
    unsigned count = 1 + below(MAX_VALUES);
    for (unsigned i = 0; i < count; i++) {
        types[i] = *(below(8) ? ONE_OF("i", "u", "l", "m", "f", "d") : ONE_OF("h", "b", "x", "y", "p", "n", "o"));
        APPEND(description, "%s", below(8) ? "v" : ONE_OF("b", "c", "eE;one;1;;", "tv;", "sS;a;v;"));
    }
    APPEND(description, "%s", below(20) ? "|" : "@");
    for (unsigned fields = below(MAX_VALUES + 1); APPEND(format, "%s", some_literal()), fields; fields--) {
        unsigned index = below(count);
        bool is_real = cuo_is_real(types[index]);
        APPEND(format, "{%u:%s", index, below(20) ? "" : ONE_OF("<", ">", "*^"));
        APPEND(format, "%s", rarely(ONE_OF("+", "-", " ")));
        APPEND(format, "%s", below(20) ? "" : "#");
        APPEND(format, "%s", rarely(ONE_OF("0", "1", "9", "012", "040", "{0}")));
        APPEND(format, "%s", is_real && below(2) ? ONE_OF(".0", ".1", ".3", ".9", ".17", ".60", ".{0}") : "");
        APPEND(format, "%s}",
               is_real    ? below(2) ? "f" : ONE_OF("", "a", "e", "E", "F", "g", "G")
                  : below(2) ? ""
                          : ONE_OF("d", "d", "b", "c", "o", "x", "X"));
    }
    return site_of(format, description, types, below(2) ? CUOUT_DETAIL_SITE_LINE : 0);
}

/* Without `has_extremes`, a float or a double is small enough to be rendered in a column. */
static void put_some_value(void *to, char type, bool has_extremes)
{
    static const double extremes[] = {0.0, -0.0, 0.5, 2.5, 0x1p52, 1e300, 5e-324, INFINITY, -INFINITY, NAN, -NAN};
    uint64_t bits[2] = {random_bits() >> below(64), random_bits()};
    bits[0] = below(2) ? bits[0] : -bits[0];
    double real =
        has_extremes && below(2) ? extremes[below(COUNT(extremes))] : ldexp((int32_t)bits[0], -(int)below(40));
    float narrow = (float)real;
    memcpy(to, type == 'd' ? &real : type == 'f' ? &narrow : (void *)bits, cuout_type_bytes(type));
}

static bool is_same(const struct buffer *one, const struct buffer *other)
{
    return one->size == other->size && (!one->size || !memcmp(one->bytes, other->bytes, one->size));
}

static void compare_with_braces(struct message_group group)
{
    static struct site without_steps;
    struct rendered_buffer got = {.separate = below(2), .typed = below(2)}, wanted = got;
    assert_true(cuo_render(&(struct renderer){0}, &group, &got));
    without_steps = *group.site;
    without_steps.format = (struct format){0};
    group.site = &without_steps;
    assert_true(cuo_render(&(struct renderer){0}, &group, &wanted));
    if (!is_same(&got.text, &wanted.text))
        fail_msg("\"%s\" of %s gave\n%.*s\nin place of\n%.*s", group.site->wire.format, group.site->wire.types,
                 (int)got.text.size, got.text.bytes, (int)wanted.text.size, wanted.text.bytes);
    assert_true(is_same(&got.ends, &wanted.ends) && is_same(&got.arguments, &wanted.arguments));
    assert_int_equal(got.format_errors, wanted.format_errors);
    cuo_rendered_free(&got);
    cuo_rendered_free(&wanted);
}

static cuout_chunk frame[CUOUT_HEADER_CHUNKS + MAX_VALUES * CUO_COLUMN_ROWS];

static struct message_group group_of(const struct site *site, unsigned rows)
{
    return (struct message_group){
        frame,         site,           .frame_bytes = sizeof frame, .lanes = ~0u >> (CUO_COLUMN_ROWS - rows),
        .count = rows, .run_length = 1};
}

CASE(printfs_steps_give_the_same_text)
{
    int compared = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct message_group group = group_of(some_site(), 1 + below(CUO_COLUMN_ROWS));
        if (!cuo_has_printf_steps(group.site))
            continue;
        bool has_extremes = below(2);
        struct row row = cuo_first_row(&group, 1);
        for (unsigned i = 0; i < group.count; i++, cuo_next_row(&row))
            for (const struct column *column = group.site->columns; column->type; column++)
                put_some_value((void *)cuo_value_in(&row, *column), column->type, has_extremes);
        compare_with_braces(group);
        compared++;
    }
    assert_true(compared > ROUNDS / 3);
}

CASE(plain_numbers_are_rendered_in_columns)
{
    skip_if(!cuo_best_column_digits(), "there is no AVX2");
    struct rendered_buffer got = {0};
    struct message_group group = group_of(site_of("{{{}}} {:d}% {:.3f} {:f}\n", "vvvv|", "imfd", 0), CUO_COLUMN_ROWS);
    struct row first = cuo_first_row(&group, 1);
    assert_true(cuo_render_columns(cuo_best_column_digits(), &first, CUOUT_CHUNK_BYTES, group.count, &got));
    static const char line[] = "{0} 0% 0.000 0.000000\n";
    assert_memory_equal(got.text.bytes, line, sizeof line - 1);
    cuo_rendered_free(&got);
}
