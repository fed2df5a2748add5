/* Random columns of values, rendered with each set of vector instructions, against the same rendered one by one. */
#include "random.h"
#include "support.h"

#include "render/columns.h"
#include "render/digits.h"
#include "render/render.h"

#include <fenv.h>
#include <math.h>

enum { MAX_VALUES = 6, ROUNDS = 20000 };

/* Returns an integer of up to `bits`, which is often next to a power of ten. */
static uint64_t some_integer(unsigned bits)
{
    uint64_t value =
        below(2) ? random_bits() >> below(64) : cuo_powers_of_ten[below(20)] * (1 + below(2)) + below(3) - 1;
    return bits < 64 ? value % (UINT64_C(1) << bits) : value;
}

/* Returns a magnitude under 2^52, which is often at or next to a tie, or to a carry, at `places`. */
static double some_real(unsigned bits, int places)
{
    double unit = (double)cuo_powers_of_ten[places], whole = (double)some_integer(below(2) ? bits % 50 : 2), value;
    switch (below(5)) {
    case 0:
        value = whole + ldexp(below(1u << (places + 1)), -places - 1);
        break;
    case 1:
        value = whole + ((double)(random_bits() % cuo_powers_of_ten[places]) + 0.5) / unit;
        break;
    case 2:
        value = whole + 1 - 0.5 / unit;
        break;
    case 3:
        return ldexp((double)(random_bits() >> 11), -53 - (int)below(below(2) ? 60 : 1080));
    default:
        return whole + ldexp((double)(random_bits() >> 11), -53);
    }
    return below(2) ? value : nextafter(value, below(2) ? 0 : INFINITY);
}

struct trial {
    char format[600], types[MAX_VALUES + 1];
    int places[MAX_VALUES];
    struct message_group group;
    cuout_chunk frame[CUOUT_HEADER_CHUNKS + MAX_VALUES * CUO_COLUMN_ROWS];
};

static void add_literal(struct trial *trial)
{
    static const char text[] = "a line of literal text, longer than two pieces\n";
    size_t used = strlen(trial->format), skipped = below(2) ? sizeof text - 1 - below(4) : below(sizeof text);
    snprintf(trial->format + used, sizeof trial->format - used, "%s", text + skipped);
}

static void choose_site(struct trial *trial)
{
    static const char types[] = "iulmfd", *const conversions[] = {"%d", "%u", "%lld", "%llu"};
    for (unsigned i = 0, count = below(MAX_VALUES + 1); add_literal(trial), i < count; i++) {
        unsigned kind = below(sizeof types - 1);
        trial->types[i] = types[kind];
        trial->places[i] = below(2) ? 6 : 1 + (int)below(CUO_MAX_COLUMN_PLACES);
        sprintf(trial->format + strlen(trial->format), kind < 4 ? "%s" : "%s.%df", kind < 4 ? conversions[kind] : "%",
                trial->places[i]);
    }
    trial->group.site = cuo_site_define((const char *const[]){trial->format, "", "", "", trial->types}, 1,
                                        below(2) ? CUOUT_DETAIL_SITE_LINE : 0);
    assert_non_null(trial->group.site);
}

static void *place_of(struct trial *trial, unsigned row, unsigned index)
{
    struct row values = cuo_first_row(&trial->group, 1);
    cuo_skip_rows(&values, row);
    return (void *)cuo_value_in(&values, trial->group.site->columns[index]);
}

static void fill_column(struct trial *trial, unsigned index)
{
    unsigned bits = 1 + below(64), has_signs = below(2);
    char type = trial->types[index];
    for (unsigned row = 0; row < trial->group.count; row++) {
        bool is_negative = has_signs && below(2);
        uint64_t integer = below(50) ? some_integer(bits) : UINT64_C(1) << (type == 'i' ? 31 : 63);
        double real = some_real(bits, trial->places[index]) * (is_negative ? -1 : 1);
        float narrow = (float)real;
        integer = is_negative ? -integer : integer;
        memcpy(place_of(trial, row, index),
               type == 'd'   ? &real
               : type == 'f' ? &narrow
                             : (void *)&integer,
               cuout_type_bytes(type));
    }
}

static void begin_trial(struct trial *trial, unsigned rows)
{
    *trial =
        (struct trial){.group = {trial->frame, .frame_bytes = sizeof trial->frame, .count = rows, .run_length = 1}};
    trial->group.lanes = ~0u >> (CUO_COLUMN_ROWS - rows);
}

static bool render_columns(const struct column_digits *digits, const struct trial *trial, struct rendered_buffer *to)
{
    struct row first = cuo_first_row(&trial->group, 1);
    return cuo_render_columns(digits, &first, CUOUT_CHUNK_BYTES, trial->group.count, to);
}

/* A group of one message, with every other lane skipped, takes the scalar path. */
static void render_one_by_one(const struct trial *trial, struct rendered_buffer *to)
{
    struct renderer renderer = {0};
    struct message_group one = trial->group;
    one.count = 1;
    for (unsigned row = 0; row < trial->group.count; row++) {
        one.skipped = one.lanes & ~(1u << row);
        assert_true(cuo_render(&renderer, &one, to));
    }
}

static bool is_same(const struct buffer *one, const struct buffer *other)
{
    return one->size == other->size && (!one->size || !memcmp(one->bytes, other->bytes, one->size));
}

static void compare_with_scalar_path(const struct column_digits *digits)
{
    static struct trial trial;
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD};
    int rendered = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct rendered_buffer got = {.separate = below(2)}, wanted = got;
        begin_trial(&trial, below(2) ? CUO_COLUMN_ROWS : 6 + below(CUO_COLUMN_ROWS - 5));
        choose_site(&trial);
        for (unsigned i = 0; trial.types[i]; i++)
            fill_column(&trial, i);
        fesetround(modes[below(COUNT(modes))]);
        bool is_rendered = render_columns(digits, &trial, &got);
        fesetround(FE_TONEAREST);
        render_one_by_one(&trial, &wanted);
        if (is_rendered && !is_same(&got.text, &wanted.text))
            fail_msg("\"%s\" gave\n%.*s\nin place of\n%.*s", trial.format, (int)got.text.size, got.text.bytes,
                     (int)wanted.text.size, wanted.text.bytes);
        assert_true(is_rendered ? is_same(&got.ends, &wanted.ends) : !got.ends.size);
        rendered += is_rendered;
        cuo_rendered_free(&got);
        cuo_rendered_free(&wanted);
    }
    assert_true(rendered > ROUNDS * 9 / 10);
}

#ifdef CUO_HAS_COLUMN_DIGITS
#define DIGITS_IF(feature, digits) (__builtin_cpu_supports(feature) ? &(digits) : NULL)
#else
#define DIGITS_IF(feature, digits) NULL
#endif

CASE(avx2_gives_the_scalar_paths_text)
{
    const struct column_digits *digits = DIGITS_IF("avx2", cuo_avx2_digits);
    skip_if(!digits, "there is no AVX2");
    compare_with_scalar_path(digits);
}

CASE(avx512_gives_the_scalar_paths_text)
{
    const struct column_digits *digits = DIGITS_IF("avx512dq", cuo_avx512_digits);
    skip_if(!digits, "there is no AVX-512");
    compare_with_scalar_path(digits);
}

CASE(a_column_with_a_value_out_of_range_is_left_whole_to_the_scalar_path)
{
    static struct trial trial;
    const double values[] = {0x1p52 - 0.5, 0x1p52, -0x1p52, INFINITY, NAN, -NAN};
    skip_if(!cuo_best_column_digits(), "there is no AVX2");
    for (size_t i = 0; i < COUNT(values); i++) {
        struct rendered_buffer got = {0};
        begin_trial(&trial, CUO_COLUMN_ROWS);
        trial.group.site = cuo_site_define((const char *const[]){"%f", "", "", "", "d"}, 1, 0);
        memcpy(place_of(&trial, CUO_COLUMN_ROWS - 1, 0), &values[i], sizeof *values);
        assert_int_equal(render_columns(cuo_best_column_digits(), &trial, &got), i == 0);
        assert_int_equal(cuo_rendered_count(&got), i == 0 ? CUO_COLUMN_ROWS : 0);
        cuo_rendered_free(&got);
    }
}
