/* The compiler has checked the format of a real site. One from a file can still be anything. */
#include "decode/braces.h"

#include <stdio.h>

struct parser {
    struct braces *braces;
    size_t text_start; /* of the step being built */
    bool has_memory;
};

static void add_text(struct parser *parser, const char *text, size_t size)
{
    parser->has_memory &= cuo_buffer_append(&parser->braces->text, text, size);
}

static void add_words(struct parser *parser, const char *text)
{
    add_text(parser, text, strlen(text));
}

static void add_step(struct parser *parser, cuout_brace field)
{
    struct braces *braces = parser->braces;
    struct brace_step step = {braces->text.size - parser->text_start, field, cuout_suited_sorts(&field)};
    parser->text_start = braces->text.size;
    parser->has_memory &= cuo_buffer_append(&braces->steps, &step, sizeof step);
}

/* Adds a step that prints an argument as {} does. */
static void add_plain_step(struct parser *parser, int argument)
{
    cuout_brace field = cuout_read_brace(&(cuout_brace_reader){.at = "{}"});
    field.argument = argument;
    add_step(parser, field);
}

static void add_field(struct parser *parser, cuout_brace_reader *reader)
{
    static const char *const remarks[] = {
        [CUOUT_BRACE_UNMATCHED] = ": unmatched brace]",   [CUOUT_BRACE_MALFORMED] = ": malformed field]",
        [CUOUT_BRACE_MIXED] = ": mixes {} with indices]", [CUOUT_BRACE_TOO_WIDE] = ": too wide]",
        [CUOUT_BRACE_NO_ARGUMENT] = ": no argument]",     [CUOUT_BRACE_NOT_A_WIDTH] = ": width needs an integer]",
        [CUOUT_BRACE_UNSUITED] = ": wrong type]"};
    const struct shapes *shapes = &parser->braces->shapes;
    const char *start = reader->at;
    cuout_brace field = cuout_read_brace(reader);
    int flaw = cuout_flaw_of(&field, shapes->arguments, shapes->count);
    if (!flaw) {
        add_step(parser, field);
        return;
    }
    parser->braces->errors++;
    add_words(parser, "[");
    add_text(parser, start, (size_t)(reader->at - start));
    add_words(parser, remarks[flaw]);
}

static void add_format(struct parser *parser, const char *format)
{
    for (cuout_brace_reader reader = {.at = format}; *reader.at;) {
        size_t size = strcspn(reader.at, "{}");
        bool is_doubled = reader.at[size] && reader.at[size + 1] == reader.at[size];
        add_text(parser, reader.at, size + is_doubled);
        reader.at += size + (is_doubled ? 2 : 0);
        if (*reader.at && !is_doubled)
            add_field(parser, &reader);
    }
}

/* Adds "file:line: a = 1, b = 2". If the expressions cannot be told apart, adds "file:line: a, b = 1, 2". */
static void add_dbg(struct parser *parser, const cuout_detail_site *site)
{
    const struct shapes *shapes = &parser->braces->shapes;
    const char *file = site->file;
    for (const char *at = file; *at; at++)
        if (*at == '/' || *at == '\\')
            file = at + 1;
    char line[sizeof ":-2147483648"];
    snprintf(line, sizeof line, ":%d", site->line);
    add_words(parser, file);
    add_words(parser, line);
    for (int i = 0; i < shapes->count; i++) {
        struct span text = cuo_argument_shape(shapes, i)->member;
        if (!i && !text.size)
            text = (struct span){site->format, strlen(site->format)};
        add_words(parser, i ? ", " : ": ");
        add_text(parser, text.bytes, text.size);
        add_words(parser, text.size ? " = " : "");
        add_plain_step(parser, i);
    }
}

struct braces *cuo_braces_parse(const cuout_detail_site *site)
{
    struct braces *braces = calloc(1, sizeof *braces);
    if (!braces)
        return NULL;
    struct parser parser = {braces, 0, true};
    if (cuo_shapes_parse(&braces->shapes, site->expression, site->format,
                         site->types + cuout_leading_values(site->flags)) &&
        cuo_name_values(&braces->names, &braces->shapes) && cuo_buffer_reserve(&braces->text, 1)) {
        braces->errors = braces->shapes.is_malformed;
        add_words(&parser, braces->shapes.is_malformed ? "[unreadable types] " : "");
        if (braces->shapes.is_dbg)
            add_dbg(&parser, site);
        else
            add_format(&parser, site->format);
        add_plain_step(&parser, -1);
        if (parser.has_memory)
            return braces;
    }
    cuo_braces_free(braces);
    return NULL;
}

size_t cuo_braces_bytes(const struct braces *braces)
{
    return !braces ? 0
                   : sizeof *braces + braces->shapes.all.capacity + braces->shapes.enumerators.capacity +
                         braces->names.text.capacity + braces->steps.capacity + braces->text.capacity;
}

void cuo_braces_free(struct braces *braces)
{
    if (!braces)
        return;
    cuo_shapes_free(&braces->shapes);
    cuo_buffer_free(&braces->names.text);
    cuo_buffer_free(&braces->steps);
    cuo_buffer_free(&braces->text);
    free(braces);
}
