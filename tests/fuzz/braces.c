/*
 * Fuzzes the parsers of a cuout_print site, and the renderer behind them. The input is the format, the description and
 * the type letters, a line each, and then 16 bytes for each value. A string or an array has those bytes as its own.
 */
#include "decode/braces.h"
#include "render/render.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static char *take_line(struct span *input)
{
    const char *end = memchr(input->bytes, '\n', input->size);
    size_t size = end ? (size_t)(end - input->bytes) : input->size;
    char *line = strndup(input->bytes, size);
    REQUIRE(line);
    *input = (struct span){input->bytes + size + (end != NULL), input->size - size - (end != NULL)};
    return line;
}

/* Checks that JSON has no control character, and that it closes each string and bracket. */
static void check_json(const char *json)
{
    int depth = 0;
    bool is_quoted = false;
    for (; *json; json++) {
        REQUIRE((unsigned char)*json >= ' ' && depth >= 0);
        if (*json == '\\')
            json++;
        else if (*json == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted)
            depth += (*json == '[' || *json == '{') - (*json == ']' || *json == '}');
    }
    REQUIRE(!depth && !is_quoted);
}

static void render(const struct site *site, struct span values)
{
    size_t used = CUOUT_HEADER_CHUNKS + site->layout.chunks,
           cells = (used + site->layout.strings + 3) / CUOUT_CELL_CHUNKS;
    cuout_chunk *frame = calloc(cells, CUOUT_CELL_BYTES), *row = frame + CUOUT_HEADER_CHUNKS;
    REQUIRE(frame);
    for (size_t i = 0; site->columns[i].type && (i + 1) * CUOUT_CHUNK_BYTES <= values.size; i++) {
        struct column column = site->columns[i];
        const char *value = values.bytes + i * CUOUT_CHUNK_BYTES;
        memcpy((char *)&row[column.chunk] + column.offset, value, cuout_type_bytes(column.type));
        if (cuout_is_string(column.type) && value[15] != '!') { /* which leaves a chunk that can point anywhere */
            row[column.chunk] = (cuout_chunk){{1, 0, CUOUT_CHUNK_BYTES, (uint32_t)used}};
            memcpy(&frame[used++], value, CUOUT_CHUNK_BYTES);
        }
    }
    struct message_group group = {frame,      site,       .frame_bytes = (uint32_t)cells * CUOUT_CELL_BYTES,
                                  .lanes = 1, .count = 1, .run_length = 1};
    struct rendered_buffer rendered = {.typed = true};
    REQUIRE(cuo_render(&(struct renderer){0}, &group, &rendered) && rendered.text.size < 3 << 20);
    check_json(rendered.arguments.bytes);
    cuo_rendered_free(&rendered);
    free(frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct span input = {(const char *)bytes, size};
    char *format = take_line(&input), *description = take_line(&input), *types = take_line(&input);
    struct site site = {
        .wire = {.format = format, .file = "a/b", .expression = description, .flags = CUOUT_DETAIL_SITE_BRACES},
        .function = ""};
    size_t count = 0;
    for (const char *type = types; *type && count < CUOUT_DETAIL_MAX_VALUES; type++)
        if (cuo_is_scalar(*type) || cuo_element_type(*type))
            site.wire.types[count++] = *type;
    site.layout = cuout_lay_out(site.wire.types);
    cuo_find_columns(site.wire.types, site.columns);
    site.braces = cuo_braces_parse(&site.wire);
    REQUIRE(site.braces);
    for (size_t i = 0; i < CUOUT_DETAIL_MAX_VALUES; i++) {
        const char *name = site.braces->names.names[i];
        REQUIRE(!name || (i < count && *name && strlen(name) < 2 * (size_t)CUO_MAX_NAME));
    }
    render(&site, input);
    cuo_braces_free(site.braces);
    free(format);
    free(description);
    free(types);
    return 0;
}
