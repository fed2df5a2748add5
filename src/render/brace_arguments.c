/* The arguments of a cuout_print message in JSON, with their structure. */
#include "render/braces.h"
#include "render/composite.h"
#include "render/field.h"
#include "render/json.h"

static bool put(struct composer *composer, const char *text)
{
    return cuo_buffer_append_text(composer->to, text);
}

/* An enum is its number if it has no name, or if names have made the message too long. */
static bool put_value(struct composer *composer, const struct shape *shape, char type, const void *value)
{
    struct span name = {0};
    if (shape->sort == CUOUT_SORT_STRING)
        return cuo_json_string(composer->to, cuo_bytes_of(composer, shape));
    if (shape->sort == CUOUT_SORT_BOOL)
        return put(composer, cuo_load_integer(type, value) ? "true" : "false");
    if (shape->sort == CUOUT_SORT_CHAR)
        return cuo_json_string(composer->to, (struct span){&(char){(char)cuo_load_integer(type, value)}, 1});
    if (shape->sort == CUOUT_SORT_ENUM && composer->to->size <= composer->limit)
        name = cuo_enumerator_name(composer->shapes, shape, (uint64_t)cuo_load_integer(type, value));
    return name.bytes ? cuo_json_string(composer->to, name) : cuo_json_scalar(composer->to, type, value);
}

static bool put_array(struct composer *composer, const struct shape *shape)
{
    struct grid grid = cuo_grid_of(composer, shape);
    if (!grid.bytes.bytes || !grid.rows)
        return put(composer, grid.bytes.bytes ? "[]" : "null");
    for (size_t i = 0; i < grid.rows * grid.columns; i++) {
        cuout_chunk element = cuo_load_element(grid.type, grid.bytes, i);
        if (!put(composer, i % grid.columns   ? ","
                           : i                ? "],["
                           : shape->is_matrix ? "[["
                                              : "[") ||
            !put_value(composer, shape, cuo_element_type(grid.type), &element))
            return false;
    }
    return put(composer, shape->is_matrix ? "]]" : "]");
}

/* NOLINTNEXTLINE(misc-no-recursion): CUOUT_MAX_DEPTH bounds it */
static bool put_shape(struct composer *composer, const struct shape *shape)
{
    struct column column = composer->columns[shape->value];
    if (shape->sort)
        return cuout_is_array(column.type)
                   ? put_array(composer, shape)
                   : put_value(composer, shape, column.type, cuo_value_in(composer->row, column));
    bool is_complex = shape->letter == CUOUT_SHAPE_COMPLEX,
         is_object = is_complex || shape->letter == CUOUT_SHAPE_STRUCT;
    bool fits = put(composer, is_object ? "{" : "[");
    CUO_EACH_PART (part, shape) {
        bool is_first = part == shape + 1;
        struct span key = is_complex ? (struct span){is_first ? "real" : "imag", 4} : part->member;
        fits = fits && put(composer, is_first ? "" : ",") &&
               (!is_object || (cuo_json_string(composer->to, key) && put(composer, ":"))) && put_shape(composer, part);
    }
    return fits && put(composer, is_object ? "}" : "]");
}

bool cuo_put_brace_arguments(struct row *row, struct rendered_buffer *rendered)
{
    struct span strings[CUOUT_MAX_ARGUMENTS];
    struct composer composer = cuo_composer(row, rendered, &rendered->arguments, strings);
    bool fits = true;
    for (int i = 0; fits && i < composer.shapes->count; i++)
        fits = put(&composer, i ? "," : "") && put_shape(&composer, cuo_argument_shape(composer.shapes, i));
    return fits && cuo_buffer_append(composer.to, "", 1);
}
