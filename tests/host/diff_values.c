/* How cuout diff compares and shows each kind of value. */
#include "diff_runs.h"

#include <float.h>
#include <math.h>

static void one_value(const char *good_type, union cell good, const char *bad_type, union cell bad_value)
{
    EACH_RUN (bad)
        PUT(FROM(0), site_at("k.cu", 1, "%g", bad ? bad_type : good_type, 0), bad ? bad_value : good);
}

#define ONE(good_type, good, bad_type, bad) one_value(good_type, (union cell){good}, bad_type, (union cell){bad})

CASE(tolerances_are_in_ulps_or_relative_and_absolute)
{
    ONE("d", .d = 100, "d", .d = 101);
    SAME("--rtol 0.01");
    DIFFERENT("--rtol 0.00995"); /* relative to the good value */
    SAME("--atol ' 1E0 '");
    DIFFERENT("--atol 0.99");
    SAME("--atol 0.5 --rtol 0.005");
    ONE("f", .f = -FLT_TRUE_MIN, "f", .f = 2 * FLT_TRUE_MIN);
    SAME("--ulps 3");
    CONTAINS(DIFFERENT("--ulps 2"), "(3 float ulps");
    ONE("d", .d = -DBL_MAX, "d", .d = DBL_MAX);
    CONTAINS(DIFFERENT(""), "(18437736874454810622 double ulps");
    ONE("h", .i = 0x3bff, "h", .i = 0x3c01); /* either side of 1 */
    CONTAINS(DIFFERENT(""), "(2 half ulps");
    ONE("b", .i = 0x3f80, "b", .i = 0x3f83);
    CONTAINS(DIFFERENT(""), "(3 bfloat16 ulps");
    ONE("i", .i = 7, "i", .i = 8);
    CONTAINS(DIFFERENT("--atol 5 --ulps 5"), "value 1: 7 became 8\n");
}

CASE(nans_zeros_infinities_and_changed_types_follow_the_rules)
{
    ONE("f", .i = 0x7fc00000, "f", .i = -1);
    SAME("");
    ONE("f", .f = 1, "f", .f = NAN);
    CONTAINS(DIFFERENT("--rtol 1e30"), "1.0 became nan\n");
    ONE("f", .f = FLT_MAX, "f", .f = INFINITY);
    CONTAINS(DIFFERENT("--ulps 9"), " became inf\n");
    ONE("f", .f = 0, "f", .f = -0.0F);
    CONTAINS(DIFFERENT(""), "0.0 became -0.0\n");
    SAME("--ulps 0");
    ONE("d", .d = 0.1, "f", .f = 0.1F);
    SAME("");
    ONE("f", .f = 0.1F, "h", .i = 0x2e66);
    SAME("");
    ONE("f", .f = 0.1F, "h", .i = 0x2e67);
    CONTAINS(DIFFERENT(""), "0.1 (float) became 0.10003662 (half), off by 3.66e-05 (1 half ulp,");
    ONE("i", .i = -3, "l", .m = (uint64_t)-3);
    SAME("");
    ONE("i", .i = -1, "m", .m = UINT64_MAX);
    CONTAINS(DIFFERENT(""), "-1 (int32) became 18446744073709551615 (uint64)");
    ONE("i", .i = -3, "d", .d = -3);
    SAME("");
}

CASE(host_code_compares_strings_and_records_and_only_the_nullness_of_pointers)
{
    static char places[2][4] = {"ab", "cd"};
    static const char *const wanted[] = {"value 1: 0x", "value 3: \"one\" became \"o\\u001bne\"\n",
                                         "1 of the record's 40 bytes differs, from offset 37\n",
                                         "a record of 40 bytes became one of 39\n", "No difference in 2 messages."};
    for (size_t fault = 0; fault < COUNT(wanted); fault++) {
        for (int bad = 0; bad < 2; bad++) {
            cuout_output *out = open_run(bad, (cuout_options){0});
            char record[40] = {[37] = (char)(bad && fault == 2)};
            void *own = places[bad], *pointer = bad && fault == 0 ? NULL : own;
            cuout_fprintf(handle_of(out), "%p %p %s\n", pointer, own, bad && fault == 1 ? "o\033ne" : "one");
            cuout_write(handle_of(out), record, sizeof record - (bad && fault == 3));
            OK(cuout_close(out));
        }
        const char *report = report_of("", fault < 4);
        CONTAINS(report, wanted[fault]);
        assert_null(strchr(report, '\033'));
    }
}

CASE(a_value_is_shown_by_its_name)
{
    const char *strings[CUOUT_DEFINE_NUMBERS] = {[CUOUT_DEFINE_FORMAT] = "i, x[i] * 2",
                                                 [CUOUT_DEFINE_FILE] = "k.cu",
                                                 [CUOUT_DEFINE_EXPRESSION] = "vv@",
                                                 [CUOUT_DEFINE_TYPES] = "if"};
    EACH_RUN (bad)
        PUT(FROM(0), cuo_site_define(strings, 4 + bad, CUOUT_DETAIL_SITE_BRACES), {3}, {.f = bad ? 0.75F : 0.5F});
    const char *report = DIFFERENT("");
    CONTAINS(report, "\n   x[i] * 2: 0.5 became 0.75, ");
    CONTAINS(report, "i = 3, x[i] * 2 = 0.75\n");
}

CASE(an_array_shows_its_first_and_its_worst_element)
{
    float elements[2][100] = {{0}, {[70] = 1, [80] = -5, [90] = NAN}};
    EACH_RUN (bad)
        PUT(FROM(0), site_at("k.cu", 1, "%d %g", "iF", 0), {3}, BYTES(elements[bad]));
    const char *report = DIFFERENT("");
    CONTAINS(report, "   value 2[70]: 0.0 became 1.0, ");
    CONTAINS(report, "   3 of 100 elements differ, 1 with a NaN or an infinity; the largest error is 5 (");
    CONTAINS(report, "), at [80]\n");
    EACH_RUN (bad)
        PUT(FROM(0), site_at("k.cu", 1, "%g", "F", 0), {.bytes = {(const char *)elements[0], bad ? 8 : 12}});
    CONTAINS(DIFFERENT(""), "value 1: 3 elements became 2\n");
}

CASE(a_pointer_is_not_any_integer)
{
    ONE("p", .m = 0x1000, "m", .m = 7);
    CONTAINS(DIFFERENT(""), "0x1000 (pointer) became 7 (uint64)");
}

CASE(a_null_array_is_not_an_empty_one)
{
    EACH_RUN (bad)
        PUT(FROM(0), site_at("k.cu", 1, "%g", "F", 0), {.bytes = {bad ? NULL : "", 0}});
    CONTAINS(DIFFERENT(""), "value 1: 0 elements became NULL\n");
}

static const struct site *dbg_site(const char *expression, const char *description, const char *types)
{
    const char *strings[CUOUT_DEFINE_NUMBERS] = {[CUOUT_DEFINE_FORMAT] = expression,
                                                 [CUOUT_DEFINE_FILE] = "k.cu",
                                                 [CUOUT_DEFINE_EXPRESSION] = description,
                                                 [CUOUT_DEFINE_TYPES] = types};
    return cuo_site_define(strings, 4, CUOUT_DETAIL_SITE_BRACES);
}

CASE(a_matrix_shows_its_row_and_column)
{
    float elements[2][6] = {{0}, {[4] = 1, [5] = 2}};
    EACH_RUN (bad)
        PUT(FROM(0), dbg_site("t", "mv@", "Fuu"), BYTES(elements[bad]), {2}, {3});
    const char *report = DIFFERENT("");
    CONTAINS(report, "   t[1, 1]: 0.0 became 1.0");
    CONTAINS(report, "), at [1, 2]\n");
}

CASE(bools_and_enums_are_shown_by_name)
{
    EACH_RUN (bad) {
        PUT(FROM(0), dbg_site("done", "b@", "i"), {bad});
        PUT(FROM(0), dbg_site("color", "eColor;red;0;blue;1;;@", "i"), {1 + bad});
    }
    const char *report = DIFFERENT("");
    CONTAINS(report, "   done: false became true\n");
    CONTAINS(report, "   color: blue became 2\n");
}

static void dump_both(const char *dtype, const void *elements, size_t bytes, bool bad_has_pieces)
{
    static const int64_t shape[] = {2, 4};
    EACH_RUN (bad)
        for (int replay = 0; replay < 2; replay++)
            put_dump(3, "x", dtype, (struct span){(const char *)elements + bytes * (bad && replay), bytes}, shape,
                     !bad || bad_has_pieces);
}

CASE(a_tensor_shows_its_first_index_and_largest_error_or_its_hash)
{
    float elements[2][8] = {{1, 1, 1, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 1, 1.5F, 1, 3}};
    dump_both("float32", elements, sizeof *elements, true);
    const char *report = DIFFERENT("");
    CONTAINS(report, "1. device 0, launch 3, dump 2 of tensor x\n   x[1, 1]: 1.0 became 1.5, ");
    CONTAINS(report, "   2 of 8 elements differ; the largest error is 2 (12582912 ulps), at [1, 3]\n");
    CONTAINS(report, "1 of 2 messages differs.\n");
    SAME("--atol 2");
    dump_both("float32", elements, sizeof *elements, false);
    report = DIFFERENT("--atol 2");
    CONTAINS(report, "dump 2 of tensor x\n   the hashes or the types differ");
    CONTAINS(report, "1 of 2 messages differs.\n");

    float pairs[2][16] = {{0}, {[5] = 1}};
    dump_both("complex64", pairs, sizeof *pairs, true);
    CONTAINS(DIFFERENT(""), "x[0, 2].imag: 0.0 became 1.0");

    uint16_t ones[8] = {0x3f80, 0x3f80, 0x3f80, 0x3f80, 0x3f80, 0x3f80, 0x3f80, 0x3f80};
    for (int transposes = 0; transposes < 2; transposes++) {
        EACH_RUN (bad)
            put_dump(1, "x", bad ? "bfloat16" : "float32",
                     bad ? (struct span){(char *)ones, sizeof ones} : (struct span){(char *)elements, sizeof *elements},
                     bad && transposes ? (int64_t[]){4, 2} : (int64_t[]){2, 4}, true);
        CONTAINS(report_of("", transposes), transposes ? "the shapes differ" : "No difference in 1 message.");
    }
}

CASE(strings_of_one_address_and_length_can_differ)
{
    static char text[] = "one";
    for (int bad = 0; bad < 2; bad++) {
        cuout_output *out = open_run(bad, (cuout_options){0});
        memcpy(text, bad ? "two" : "one", sizeof text);
        cuout_fprintf(handle_of(out), "%s\n", text);
        OK(cuout_close(out));
    }
    CONTAINS(DIFFERENT(""), "\"two\"");
}
