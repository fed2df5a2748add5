/* The grammar of a description is in docs/capture.md. A description can come from a file, so nothing in it is trusted.
 */
#include "decode/shapes.h"

#include "decode/spelling.h"
#include "decode/types.h"

/* A composite with no value in it, such as an empty array, is the only way to come near this many. */
enum { MAX_SHAPES = 4096 };

struct parser {
    struct shapes *shapes;
    const char *at, *types;
    uint8_t values;
    int sorts; /* of the values in the argument that is being read */
    bool has_memory;
};

static size_t count_of(const struct parser *parser)
{
    return parser->shapes->all.size / sizeof(struct shape);
}

static struct shape *shape_at(const struct shapes *shapes, size_t index)
{
    return (struct shape *)(void *)shapes->all.bytes + index;
}

static bool append(struct parser *parser, struct buffer *to, const void *item, size_t size)
{
    return parser->has_memory &= cuo_buffer_append(to, item, size);
}

static bool accept(struct parser *parser, char letter)
{
    bool is_next = *parser->at == letter;
    parser->at += is_next;
    return is_next;
}

static bool read_name(struct parser *parser, struct span *name)
{
    const char *end = strchr(parser->at, CUOUT_SHAPE_END);
    if (!end || end == parser->at)
        return false;
    *name = (struct span){parser->at, end - parser->at < CUO_MAX_NAME ? (size_t)(end - parser->at) : CUO_MAX_NAME};
    parser->at = end + 1;
    return true;
}

static bool read_enumerators(struct parser *parser, struct shape *shape)
{
    struct buffer *all = &parser->shapes->enumerators;
    shape->first_enumerator = (uint32_t)(all->size / sizeof(struct enumerator));
    for (; !accept(parser, CUOUT_SHAPE_END); shape->enumerators++) {
        struct enumerator enumerator = {0};
        if (shape->enumerators == CUOUT_MAX_ARGUMENTS || !read_name(parser, &enumerator.name))
            return false;
        for (; *parser->at >= '0' && *parser->at <= '9'; parser->at++)
            enumerator.value = enumerator.value * 10 + (uint64_t)(*parser->at - '0');
        if (!accept(parser, CUOUT_SHAPE_END) || !append(parser, all, &enumerator, sizeof enumerator))
            return false;
    }
    return true;
}

/* Gives `shape` the next value. Returns false if there is none, or if its type does not suit the shape's letter. */
static bool take_value(struct parser *parser, struct shape *shape)
{
    const char *types = parser->types + parser->values;
    if (!*types || parser->values >= CUOUT_MAX_ARGUMENTS)
        return false;
    if (shape->is_matrix &&
        (!cuout_is_array(*types) || types[1] != CUOUT_DETAIL_TYPE_U32 || types[2] != CUOUT_DETAIL_TYPE_U32))
        return false;
    shape->value = parser->values;
    parser->values += shape->is_matrix ? 3 : 1;
    shape->sort = (uint8_t)(shape->letter == CUOUT_SHAPE_BOOL   ? CUOUT_SORT_BOOL
                            : shape->letter == CUOUT_SHAPE_CHAR ? CUOUT_SORT_CHAR
                            : shape->letter == CUOUT_SHAPE_ENUM ? CUOUT_SORT_ENUM
                                                                : cuout_sort_of(*types));
    parser->sorts |= shape->sort;
    return shape->letter == CUOUT_SHAPE_VALUE || cuout_sort_of(*types) == CUOUT_SORT_INTEGER;
}

/* Returns true if a composite has the parts that its letter needs. */
static bool has_sound_parts(const struct shape *whole, const char *types)
{
    size_t parts = 0, numbers = 0;
    CUO_EACH_PART (part, whole) {
        parts++;
        numbers += part->sort & (CUOUT_SORT_INTEGER | CUOUT_SORT_REAL) && !cuout_is_array(types[part->value]);
    }
    return whole->letter == CUOUT_SHAPE_COMPLEX ? parts == 2 && numbers == 2
                                                : whole->letter != CUOUT_SHAPE_VECTOR || parts <= 4;
}

/* NOLINTNEXTLINE(misc-no-recursion): CUOUT_MAX_DEPTH bounds it */
static bool read_shape(struct parser *parser, struct span member, int depth)
{
    struct shape shape = {.is_matrix = accept(parser, CUOUT_SHAPE_MATRIX), .extent = 1, .member = member};
    size_t index = count_of(parser);
    shape.letter = *parser->at;
    bool is_value = cuout_is_one_of(shape.letter, "vbce"), is_struct = shape.letter == CUOUT_SHAPE_STRUCT;
    if (depth > CUOUT_MAX_DEPTH || index == MAX_SHAPES ||
        (!is_value && (shape.is_matrix || !cuout_is_one_of(shape.letter, "stlxz"))))
        return false;
    parser->at++;
    if ((is_struct || shape.letter == CUOUT_SHAPE_ENUM) && !read_name(parser, &shape.name))
        return false;
    if ((shape.letter == CUOUT_SHAPE_ENUM && !read_enumerators(parser, &shape)) ||
        (is_value && !take_value(parser, &shape)) || !append(parser, &parser->shapes->all, &shape, sizeof shape))
        return false;
    while (!is_value && !accept(parser, CUOUT_SHAPE_END)) {
        struct span name = {0};
        if ((is_struct && !read_name(parser, &name)) || !read_shape(parser, name, depth + 1))
            return false;
    }
    shape_at(parser->shapes, index)->extent = (uint32_t)(count_of(parser) - index);
    return has_sound_parts(shape_at(parser->shapes, index), parser->types);
}

static bool read_argument(struct parser *parser)
{
    struct shapes *shapes = parser->shapes;
    size_t index = count_of(parser);
    parser->sorts = 0;
    if (shapes->count == CUOUT_MAX_ARGUMENTS || !read_shape(parser, (struct span){0}, 0))
        return false;
    const struct shape *shape = shape_at(shapes, index);
    bool is_width = shape->sort == CUOUT_SORT_INTEGER && !cuout_is_array(parser->types[shape->value]);
    shapes->first[shapes->count] = (uint32_t)index;
    shapes->arguments[shapes->count++] = (cuout_argument){parser->sorts, is_width};
    return true;
}

static bool read_arguments(struct parser *parser)
{
    while (*parser->at != CUOUT_SHAPE_SPELLING && *parser->at != CUOUT_SHAPE_DBG)
        if (!read_argument(parser))
            return false;
    return !parser->types[parser->values];
}

bool cuo_shapes_parse(struct shapes *shapes, const char *description, const char *format, const char *types)
{
    struct parser parser = {shapes, description, types, .has_memory = true};
    if (read_arguments(&parser)) {
        struct span texts[CUOUT_MAX_ARGUMENTS];
        shapes->is_dbg = *parser.at == CUOUT_SHAPE_DBG;
        if (cuo_split_spelling(shapes->is_dbg ? format : parser.at + 1, texts, shapes->count))
            for (int i = 0; i < shapes->count; i++)
                shape_at(shapes, shapes->first[i])->member = texts[i];
        return true;
    }
    cuo_shapes_free(shapes);
    *shapes = (struct shapes){.is_malformed = true};
    parser.values = 0;
    do
        parser.at = "v";
    while (read_argument(&parser));
    return parser.has_memory;
}

void cuo_shapes_free(struct shapes *shapes)
{
    cuo_buffer_free(&shapes->all);
    cuo_buffer_free(&shapes->enumerators);
}

struct span cuo_enumerator_name(const struct shapes *shapes, const struct shape *shape, uint64_t value)
{
    const struct enumerator *all = (const void *)shapes->enumerators.bytes;
    for (uint32_t i = shape->first_enumerator; i < shape->first_enumerator + shape->enumerators; i++)
        if (all[i].value == value)
            return all[i].name;
    return (struct span){0};
}
