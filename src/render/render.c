/* Runs a parsed format over the values of each message in a group. */
#include "render/render.h"

#include "decode/row.h"
#include "decode/values.h"
#include "render/braces.h"
#include "render/columns.h"
#include "render/field.h"
#include "render/json.h"

/* The most text that one group may ask for with the widths and precisions of arrays, and by repeating arguments. */
enum { MAX_ARRAY_TEXT = 64 << 20 };

/* The message that is being rendered. */
struct message {
    struct row values;
    size_t array_text; /* what is left of MAX_ARRAY_TEXT */
};

static struct span string_in(struct message *message, struct column column, struct rendered_buffer *rendered)
{
    struct span string;
    if (cuo_string_in(&message->values, column, &string))
        return string;
    rendered->damaged++;
    return (struct span){"[damaged]", sizeof "[damaged]" - 1};
}

static int star_in(const struct message *message, struct column column)
{
    uint32_t words[2] = {0};
    memcpy(words, cuo_value_in(&message->values, column),
           cuout_type_bytes(column.type) < sizeof words ? sizeof *words : sizeof words);
    return cuout_star_of(column.type, words[0], words[1]);
}

/* The producer refuses a star that is too wide, so one that is here has been overwritten. */
static cuout_conversion resolve_stars(const struct message *message, const struct step *step,
                                      struct rendered_buffer *rendered)
{
    cuout_conversion c = step->conversion;
    int width = c.width == CUOUT_NUMBER_STAR ? star_in(message, step->width) : c.width < 0 ? 0 : c.width;
    int precision = c.precision == CUOUT_NUMBER_STAR ? star_in(message, step->precision) : c.precision;
    if (cuout_too_wide(c.family, width, precision)) {
        rendered->damaged++;
        width = precision = 0;
    }
    c.flags |= width < 0 ? CUOUT_FLAG_LEFT : 0;
    c.width = abs(width);
    c.precision = precision < 0 ? CUOUT_NUMBER_NONE : precision;
    return c;
}

static char *put_number(char *out, const cuout_conversion *c, char type, const void *value)
{
    return c->family == CUOUT_FAMILY_REAL ? cuo_put_real(out, c, type, value) : cuo_put_integer(out, c, type, value);
}

static bool put_array(struct message *message, const cuout_conversion *c, char type, struct span bytes,
                      struct rendered_buffer *rendered)
{
    struct buffer *text = &rendered->text;
    size_t count = cuo_element_count(type, bytes), bound = cuo_field_bound(c, type) + CUO_SLACK;
    if (!bytes.bytes)
        return cuo_buffer_append_text(text, "(null)");
    size_t asked = count * (size_t)(c->width > c->precision ? c->width : c->precision);
    if (asked > message->array_text) {
        rendered->format_errors++;
        return cuo_buffer_append_text(text, "[array: too wide]");
    }
    message->array_text -= asked;
    bool fits = cuo_buffer_append_text(text, "[");
    for (size_t i = 0; fits && i < count; i++) {
        cuout_chunk element = cuo_load_element(type, bytes, i);
        if ((fits = cuo_buffer_append(text, ", ", i ? 2 : 0) && cuo_buffer_reserve(text, bound)))
            text->size =
                (size_t)(put_number(text->bytes + text->size, c, cuo_element_type(type), &element) - text->bytes);
    }
    return fits && cuo_buffer_append_text(text, "]");
}

/* Finds a string or array that the format has printed before. Returns false if there has been too much of that. */
static bool find_repeated(struct message *message, struct column column, struct span *string,
                          struct rendered_buffer *rendered)
{
    struct message again = *message;
    again.values.string_bytes = message->values.group->frame_bytes;
    *string = string_in(&again, column, rendered);
    bool fits = string->size <= message->array_text;
    message->array_text -= fits ? string->size : 0;
    return fits;
}

/* Prints any conversion. A string or an array can move the buffer's text. Returns the new end, or NULL with no memory.
 */
static char *put_any(char *out, struct message *message, const struct step *step, size_t bound,
                     struct rendered_buffer *rendered)
{
    cuout_conversion c = resolve_stars(message, step, rendered);
    bool is_array = cuout_is_array(step->value.type);
    if (c.family != CUOUT_FAMILY_STRING && !is_array)
        return put_number(out, &c, step->value.type, cuo_value_in(&message->values, step->value));
    struct span string;
    if (!step->repeats) {
        string = string_in(message, step->value, rendered);
    } else if (!find_repeated(message, step->value, &string, rendered)) {
        static const char marker[] = "[repeated argument: too long]";
        rendered->format_errors++;
        string = (struct span){marker, sizeof marker - 1};
        c = cuout_read_conversion("s");
        is_array = false;
    }
    rendered->text.size = (size_t)(out - rendered->text.bytes);
    if ((is_array && !put_array(message, &c, step->value.type, string, rendered)) ||
        !cuo_buffer_reserve(&rendered->text, string.size + bound))
        return NULL;
    out = rendered->text.bytes + rendered->text.size;
    return is_array ? out : cuo_put_string(out, &c, string);
}

/* A fast %s with no flag, width or precision. Returns NULL, with the message unchanged, if the string needs put_any. */
static char *put_short_string(char *out, struct message *message, struct column column)
{
    struct row values = message->values;
    struct span string;
    if (!cuo_string_in(&values, column, &string) || !string.bytes || string.size > CUO_SHORT_STRING_BYTES)
        return NULL;
    message->values = values;
    cuo_copy_short_string(&values, string, out);
    return out + string.size;
}

#define LOAD(Type, bytes) (*(Type *)memcpy(&(Type){0}, bytes, sizeof(Type)))

static inline bool put_formatted(struct message *message, const struct format *format, struct rendered_buffer *rendered)
{
    if (!cuo_buffer_reserve(&rendered->text, format->bound))
        return false;
    char *out = rendered->text.bytes + rendered->text.size;
    const char *text = format->text.bytes;
    for (const struct step *step = (const void *)format->steps.bytes;; step++) {
        size_t text_size = step->text_size;
        if (text_size <= CUO_SLACK)
            memcpy(out, text, CUO_SLACK); /* a fixed size needs no call */
        else
            memcpy(out, text, text_size);
        out += text_size;
        text += text_size;

        const void *value = cuo_value_in(&message->values, step->value);
        int places = step->conversion.precision < 0 ? 6 : step->conversion.precision;
        char *end = NULL;
        switch (step->action) {
        case DO_END:
            rendered->text.size = (size_t)(out - rendered->text.bytes);
            rendered->format_errors += format->errors;
            return true;
        case DO_I32:
            end = cuo_put_signed(out, LOAD(int32_t, value));
            break;
        case DO_U32:
            end = cuo_put_unsigned(out, LOAD(uint32_t, value));
            break;
        case DO_I64:
            end = cuo_put_signed(out, LOAD(int64_t, value));
            break;
        case DO_U64:
            end = cuo_put_unsigned(out, LOAD(uint64_t, value));
            break;
        case DO_FIXED_F32:
            end = cuo_put_fixed(out, LOAD(float, value), places);
            break;
        case DO_FIXED_F64:
            end = cuo_put_fixed(out, LOAD(double, value), places);
            break;
        case DO_STRING:
            end = put_short_string(out, message, step->value);
            break;
        case DO_ANY:
            break;
        }
        out = end ? end : put_any(out, message, step, format->bound, rendered);
        if (!out)
            return false;
    }
}

/* Returns the format that came with the message, or NULL with no memory. Neighbours nearly always have the same one. */
static const struct format *format_in(struct renderer *renderer, struct message *message,
                                      struct rendered_buffer *rendered)
{
    const struct site *site = message->values.group->site;
    const struct column *arguments = site->columns + cuout_leading_values(site->wire.flags);
    struct span text = string_in(message, arguments[-1], rendered);
    struct buffer *kept = &renderer->last_format.text;
    if (renderer->last_format.site == site && kept->size == text.size + 1 &&
        (!text.size || !memcmp(kept->bytes, text.bytes, text.size)))
        return &renderer->last_format.parsed;
    renderer->last_format.site = NULL;
    kept->size = 0;
    if (!cuo_buffer_append(kept, text.bytes, text.size) || !cuo_buffer_append(kept, "", 1) ||
        !cuo_format_parse(&renderer->last_format.parsed, kept->bytes, arguments))
        return NULL;
    renderer->last_format.site = site;
    return &renderer->last_format.parsed;
}

static bool put_failure_heading(const struct message_group *group, uint32_t lane, struct rendered_buffer *rendered)
{
    const struct site *site = group->site;
    size_t room = strlen(site->wire.file) + strlen(site->function) + strlen(site->wire.expression) + 256;
    if (!cuo_buffer_reserve(&rendered->text, room))
        return false;
    char who[128];
    unsigned thread[3];
    struct origin origin = cuo_origin_of(group);
    cuo_thread_of(&origin, lane, thread);
    if (group->device < 0)
        snprintf(who, sizeof who, "host thread %u", thread[0]);
    else
        snprintf(who, sizeof who, "block (%u,%u,%u), thread (%u,%u,%u)", origin.block[0], origin.block[1],
                 origin.block[2], thread[0], thread[1], thread[2]);
    rendered->text.size +=
        (size_t)snprintf(rendered->text.bytes + rendered->text.size, room,
                         "%s:%d: %s: %s: %s `%s` failed: ", site->wire.file, site->wire.line, site->function, who,
                         site->wire.flags & CUOUT_DETAIL_SITE_ASSERT ? "assertion" : "check", site->wire.expression);
    return true;
}

static bool put_arguments(struct message *message, const struct format *format, struct rendered_buffer *rendered)
{
    const struct site *site = message->values.group->site;
    const struct column *columns = site->columns + cuout_leading_values(site->wire.flags);
    struct buffer *to = &rendered->arguments;
    if (site->braces)
        return cuo_put_brace_arguments(&message->values, rendered);
    bool fits = true;
    for (size_t i = 0; fits && columns[i].type; i++) {
        char type = columns[i].type;
        fits = cuo_buffer_append(to, ",", i > 0) &&
               (cuout_is_array(type)     ? cuo_json_array(to, type, string_in(message, columns[i], rendered))
                : format->texts >> i & 1 ? cuo_json_string(to, string_in(message, columns[i], rendered))
                                         : cuo_json_scalar(to, type, cuo_value_in(&message->values, columns[i])));
    }
    return fits && cuo_buffer_append(to, "", 1);
}

/* Renders a message that needs more than its site's format: a log line, a failure, or one with its own format or file.
 */
static bool put_unusual(struct renderer *renderer, struct message *message, uint32_t lane,
                        struct rendered_buffer *rendered)
{
    const struct site *site = message->values.group->site;
    uint32_t flags = site->wire.flags;
    size_t start = rendered->text.size;
    if (rendered->separate && flags & CUOUT_DETAIL_SITE_LOCATED) {
        struct origin origin = cuo_origin_of(message->values.group);
        struct span file = string_in(message, site->columns[0], rendered);
        origin.lanes = 1u << lane;
        origin.line = LOAD(int32_t, cuo_value_in(&message->values, site->columns[1]));
        if (!cuo_rendered_add_origin(rendered, origin, &file))
            return false;
    }
    const struct format *format =
        flags & CUOUT_DETAIL_SITE_RUN_FORMAT ? format_in(renderer, message, rendered) : &site->format;
    bool needs_braces = site->braces && !cuo_has_printf_steps(site);
    if (!format || (flags & CUOUT_DETAIL_SITE_FAILURE && !put_failure_heading(message->values.group, lane, rendered)) ||
        !(needs_braces ? cuo_put_braces(&message->values, rendered) : put_formatted(message, format, rendered)))
        return false;
    bool ended = rendered->text.size > start && rendered->text.bytes[rendered->text.size - 1] == '\n';
    return (!(flags & (CUOUT_DETAIL_SITE_FAILURE | CUOUT_DETAIL_SITE_LINE)) || ended ||
            cuo_buffer_append(&rendered->text, "\n", 1)) &&
           (!rendered->typed || put_arguments(message, format, rendered));
}

static bool put_record(const struct message *message, struct rendered_buffer *rendered)
{
    size_t size = message->values.group->record_bytes;
    if (!cuo_buffer_reserve(&rendered->text, size + CUO_SLACK))
        return false;
    cuo_copy_record(&message->values, rendered->text.bytes + rendered->text.size);
    rendered->text.size += size;
    return !rendered->typed || cuo_buffer_append(&rendered->arguments, "", 1);
}

static bool put_messages(struct renderer *renderer, const struct message_group *group, struct rendered_buffer *rendered)
{
    const struct site *site = group->site;
    if (!cuo_buffer_reserve(&rendered->ends, group->count * sizeof(uint32_t)))
        return false;
    if (rendered->separate && !(site->wire.flags & CUOUT_DETAIL_SITE_LOCATED) &&
        !cuo_rendered_add_origin(rendered, cuo_origin_of(group), NULL))
        return false;
    uint32_t *ends = (void *)(rendered->ends.bytes + rendered->ends.size), lanes = group->lanes;
    struct message message = {cuo_first_row(group, rendered->typed ? 2 : 1), MAX_ARRAY_TEXT};
    if (!group->skipped &&
        cuo_render_columns(cuo_best_column_digits(), &message.values, CUOUT_CHUNK_BYTES, group->count, rendered)) {
        for (uint32_t i = 0; rendered->typed && i < group->count; i++, cuo_next_row(&message.values))
            if (!put_arguments(&message, &site->format, rendered))
                return false;
        return true;
    }
    for (uint32_t i = 0; i < group->count; lanes &= lanes - 1, cuo_next_row(&message.values)) {
        if (group->skipped & lanes & -lanes)
            continue;
        bool done = !site->wire.flags && !rendered->typed ? put_formatted(&message, &site->format, rendered)
                    : cuo_is_record(site)                 ? put_record(&message, rendered)
                                          : put_unusual(renderer, &message, (uint32_t)__builtin_ctz(lanes), rendered);
        if (!done || (rendered->separate && !cuo_buffer_append(&rendered->text, "", 1)))
            return false;
        ends[i++] = (uint32_t)rendered->text.size;
    }
    rendered->ends.size += group->count * sizeof(uint32_t);
    return rendered->text.size <= UINT32_MAX;
}

bool cuo_render(struct renderer *renderer, const struct message_group *group, struct rendered_buffer *rendered)
{
    struct rendered_size before = cuo_rendered_size(rendered);
    if (put_messages(renderer, group, rendered) &&
        (!rendered->keeps_values || cuo_keep_values(group, &rendered->values)))
        return true;
    cuo_rendered_truncate(rendered, before);
    return false;
}

void cuo_render_run(struct renderer *renderer, struct message_group run, struct rendered_buffer *rendered)
{
    /* Frames of one lane each make columns too. */
    while (run.count == 1 && run.run_length > 1 && !rendered->separate) {
        uint32_t count = run.run_length < CUO_COLUMN_ROWS ? run.run_length : CUO_COLUMN_ROWS;
        struct row first = cuo_first_row(&run, 1);
        if (!cuo_render_columns(cuo_best_column_digits(), &first, run.frame_bytes, count, rendered))
            break;
        if (!cuo_group_skip(&run, count))
            return;
    }
    do
        cuo_render(renderer, &run, rendered);
    while (cuo_group_advance(&run));
}

void cuo_renderer_free(struct renderer *renderer)
{
    cuo_buffer_free(&renderer->last_format.text);
    cuo_format_free(&renderer->last_format.parsed);
    cuo_rendered_free(&renderer->undecorated);
    renderer->last_format.site = NULL;
}
