/* Gathers ranges in one pass, in the arguments' own types. */
#include "value_stats.h"

#include "arguments.h"
#include "complain.h"
#include "decode/tensor_frames.h"
#include "render/field.h"
#include "render/json.h"
#include "show.h"

#include <math.h>

enum { MAX_TENSORS = 1 << 20 };

/* Of the finite values. */
struct range {
    cuout_chunk least, most;
    unsigned long long finite, nans, infinities;
};

/* How a site's row and a tensor's both start. */
struct heading {
    struct key key;
    size_t number; /* in order of appearance, from 1 */
    unsigned long long messages;
    bool is_suspect; /* it has a NaN or an infinity */
};

struct site_values {
    struct heading heading;
    const struct site *site;
    struct range *ranges; /* one for each argument */
};

struct tensor_values {
    struct heading heading;
    struct buffer name;
    double least, most;
    unsigned long long nans, dumps_with_nans;
};

/* The columns of a tensor's summary. */
enum { TENSOR_NAME = 0, TENSOR_LEAST = 3, TENSOR_MOST = 4, TENSOR_NANS = 6 };

static bool has_range(char type)
{
    return cuo_is_real(type) || cuo_is_integer(type) || type == CUOUT_DETAIL_TYPE_POINTER;
}

static bool is_less(char type, const cuout_chunk *a, const cuout_chunk *b)
{
    if (cuo_is_real(type))
        return real_of(type, a) < real_of(type, b);
    cuo_u128 left = cuo_load_integer(type, a), right = cuo_load_integer(type, b);
    return cuo_is_signed(type) ? (__int128_t)left < (__int128_t)right : left < right;
}

static void widen(struct range *range, char type, cuout_chunk value)
{
    long double real = cuo_is_real(type) ? real_of(type, &value) : 0;
    if (!isfinite(real)) {
        ++*(isnan(real) ? &range->nans : &range->infinities);
        return;
    }
    if (!range->finite || is_less(type, &value, &range->least))
        range->least = value;
    if (!range->finite || is_less(type, &range->most, &value))
        range->most = value;
    range->finite++;
}

static void add_message(struct site_values *values, struct row *row)
{
    const struct column *arguments = arguments_of(values->site);
    values->heading.messages++;
    for (size_t i = 0; arguments[i].type; i++) {
        char type = number_type(arguments[i].type);
        struct numbers numbers = has_range(type) ? numbers_in(row, arguments[i]) : (struct numbers){0};
        for (size_t element = 0; element < numbers.count; element++)
            widen(&values->ranges[i], type, number_at(&numbers, element));
        values->heading.is_suspect |= values->ranges[i].nans || values->ranges[i].infinities;
    }
}

/* Returns a site's row, or NULL if it has no numbers. */
static struct site_values *values_of_site(struct value_stats *stats, const struct site *site)
{
    size_t count = 0;
    bool has_numbers = false;
    for (const struct column *column = arguments_of(site); column->type; column++, count++)
        has_numbers |= has_range(number_type(column->type));
    if (!has_numbers)
        return NULL;
    stats->sites.row_bytes = sizeof(struct site_values);
    stats->sites.max_rows = SIZE_MAX; /* the reader limits the sites */
    struct site_values *values = find_row(&stats->sites, (struct key){.words = {(uintptr_t)site}});
    if (!values->site) {
        values->site = site;
        values->heading.number = stats->sites.rows.count;
        need_memory(values->ranges = calloc(count, sizeof *values->ranges));
    }
    return values;
}

/* Returns the row of a tensor's name, or NULL if the table is full. Names with one hash take the keys that follow. */
static struct tensor_values *values_of_tensor(struct value_stats *stats, struct span name)
{
    struct key key = {.words = {cuout_caller_hash_seed(0)}};
    for (size_t i = 0; i < name.size; i++)
        key.words[0] = cuout_caller_hash_add(key.words[0], name.bytes[i]);
    stats->tensors.row_bytes = sizeof(struct tensor_values);
    stats->tensors.max_rows = MAX_TENSORS;
    for (struct tensor_values *values; (values = find_row(&stats->tensors, key)); key.words[1]++) {
        if (!values->heading.number) {
            *values = (struct tensor_values){
                {key, .number = stats->tensors.rows.count}, .least = INFINITY, .most = -INFINITY};
            need_memory(cuo_buffer_reserve(&values->name, name.size + 1) &&
                        cuo_buffer_append(&values->name, name.bytes, name.size));
        }
        if (values->name.size == name.size && (!name.size || !memcmp(values->name.bytes, name.bytes, name.size)))
            return values;
    }
    return NULL;
}

static void add_dump(struct value_stats *stats, struct row *row)
{
    const struct column *columns = row->group->site->columns;
    struct span name;
    if (!cuo_string_in(row, columns[TENSOR_NAME], &name) || !name.bytes)
        name = (struct span){"", 0};
    struct tensor_values *values = values_of_tensor(stats, name);
    if (!values) {
        stats->beyond++;
        return;
    }
    double least = cuo_load_double(CUOUT_DETAIL_TYPE_F64, cuo_value_in(row, columns[TENSOR_LEAST])),
           most = cuo_load_double(CUOUT_DETAIL_TYPE_F64, cuo_value_in(row, columns[TENSOR_MOST]));
    uint64_t nans = (uint64_t)cuo_load_integer(CUOUT_DETAIL_TYPE_U64, cuo_value_in(row, columns[TENSOR_NANS]));
    if (least <= most) {
        values->least = least < values->least ? least : values->least;
        values->most = most > values->most ? most : values->most;
        values->heading.is_suspect |= isinf(least) || isinf(most);
    }
    values->nans += nans;
    values->dumps_with_nans += nans != 0;
    values->heading.is_suspect |= nans != 0;
    values->heading.messages++;
}

void add_values(struct value_stats *stats, const struct message_group *group)
{
    const cuout_detail_site *wire = &group->site->wire;
    bool is_dump = wire->flags == CUOUT_DETAIL_SITE_TENSOR && !strcmp(wire->types, CUO_SUMMARY_TYPES);
    struct site_values *values = is_dump ? NULL : values_of_site(stats, group->site);
    if (!is_dump && !values)
        return;
    struct row row = cuo_first_row(group, 1);
    uint32_t shown = cuo_origin_of(group).lanes;
    for (uint32_t rest = group->lanes; rest; rest &= rest - 1, cuo_next_row(&row)) {
        if (!(shown & rest & -rest))
            continue;
        if (is_dump)
            add_dump(stats, &row);
        else
            add_message(values, &row);
    }
}

static int suspects_first(const void *left, const void *right)
{
    const struct heading *a = left, *b = right;
    return a->is_suspect != b->is_suspect ? ORDER(b->is_suspect, a->is_suspect) : ORDER(a->number, b->number);
}

static void show_number(char type, const cuout_chunk *value)
{
    struct buffer text = {0};
    if (type == CUOUT_DETAIL_TYPE_POINTER) {
        show("0x%llx", (unsigned long long)cuo_load_integer(type, value));
    } else if (type == CUOUT_DETAIL_TYPE_LONG_DOUBLE) {
        show("%.18Lg", real_of(type, value));
    } else {
        need_memory(cuo_json_scalar(&text, type, value));
        show_bytes(cuo_span_of(&text));
    }
    cuo_buffer_free(&text);
}

static void show_argument(const struct site *site, size_t index, const struct range *range)
{
    char type = number_type(arguments_of(site)[index].type);
    const char *name = cuo_value_name(site, index);
    show("%14s  ", "");
    if (name)
        show_name(name);
    else
        show("argument %zu", index + 1);
    show(range->finite ? ": " : ": no finite value");
    if (range->finite)
        show_number(type, &range->least);
    if (range->finite && is_less(type, &range->least, &range->most)) {
        show(" to ");
        show_number(type, &range->most);
    }
    if (cuo_is_real(type))
        show(", %llu NaN", range->nans);
    if (range->infinities)
        show(", %llu infinite", range->infinities);
    show("\n");
}

static void show_tensor(const struct tensor_values *values)
{
    show("%12llu  ", values->heading.messages);
    show_escaped(values->name.bytes, values->name.size);
    if (values->least <= values->most)
        show(": %g to %g", values->least, values->most);
    else
        show(": no range");
    show(", %llu NaN", values->nans);
    if (values->nans)
        show(" in %llu of its dumps", values->dumps_with_nans);
    show("\n");
}

static void begin_list(const char *heading, struct table *table)
{
    sort_rows(table, suspects_first);
    if (table->rows.count)
        show("\nValues by %s\n", heading);
}

static void end_list(struct table *table, size_t top)
{
    if (table->rows.count > top)
        show("%14sand %zu more (--top all shows them)\n", "", table->rows.count - top);
    cuo_hash_free(&table->rows);
}

void show_values(struct value_stats *stats, size_t top, void (*show_site)(const struct site *))
{
    begin_list("site", &stats->sites);
    for (size_t i = 0; i < stats->sites.rows.count; i++) {
        struct site_values *values = row_at(&stats->sites, i);
        const struct column *arguments = arguments_of(values->site);
        if (i < top) {
            show("%12llu  ", values->heading.messages);
            show_site(values->site);
        }
        for (size_t index = 0; i < top && arguments[index].type; index++)
            if (has_range(number_type(arguments[index].type)))
                show_argument(values->site, index, &values->ranges[index]);
        free(values->ranges);
    }
    end_list(&stats->sites, top);
    begin_list("tensor", &stats->tensors);
    for (size_t i = 0; i < stats->tensors.rows.count; i++) {
        struct tensor_values *values = row_at(&stats->tensors, i);
        if (i < top)
            show_tensor(values);
        cuo_buffer_free(&values->name);
    }
    end_list(&stats->tensors, top);
    if (stats->beyond)
        show("%12llu  of tensors past the first %d, which are left out\n", stats->beyond, MAX_TENSORS);
}
