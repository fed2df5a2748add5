/* A name is an argument's source text, and then a step for each composite that the value lies in. */
#include "decode/value_names.h"

#include <stdio.h>

struct namer {
    struct buffer *text;
    size_t starts[CUOUT_DETAIL_MAX_VALUES]; /* in `text`, plus one; zero for a value with no name */
    bool has_memory;
};

static void keep(struct namer *namer, size_t value, const char *path, const char *suffix)
{
    if (!*path)
        return;
    namer->starts[value] = namer->text->size + 1;
    namer->has_memory &=
        cuo_buffer_append_text(namer->text, path) && cuo_buffer_append(namer->text, suffix, strlen(suffix) + 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): CUOUT_MAX_DEPTH bounds it */
static void name_shape(struct namer *namer, const struct shape *shape, char path[CUO_MAX_NAME + 1])
{
    if (shape->sort)
        keep(namer, shape->value, path, "");
    if (shape->is_matrix) {
        keep(namer, shape->value + 1u, path, ".rows");
        keep(namer, shape->value + 2u, path, ".columns");
    }
    size_t length = strlen(path), room = CUO_MAX_NAME + 1 - length;
    int index = 0;
    CUO_EACH_PART (part, shape) {
        struct span member = shape->letter == CUOUT_SHAPE_VECTOR    ? (struct span){&"xyzw"[index], 1}
                             : shape->letter == CUOUT_SHAPE_COMPLEX ? (struct span){index ? "imag" : "real", 4}
                                                                    : part->member;
        if (member.size)
            snprintf(path + length, room, "%s%.*s", length ? "." : "", (int)member.size, member.bytes);
        else if (length)
            snprintf(path + length, room, "[%d]", index);
        name_shape(namer, part, path);
        index++;
    }
    path[length] = 0;
}

/* Returns the part of an argument's source text that names it: none of a literal, and the pointer of a cuout_matrix. */
static struct span root_of(struct span text)
{
    static const char *const calls[] = {"cuout_matrix(", "cuout_array("};
    if (!text.size || strchr("\"'0123456789", *text.bytes))
        return (struct span){"", 0};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        size_t skipped = strlen(calls[i]);
        const char *comma = memchr(text.bytes, ',', text.size);
        if (comma && !strncmp(text.bytes, calls[i], skipped))
            return (struct span){text.bytes + skipped, (size_t)(comma - text.bytes) - skipped};
    }
    return text;
}

bool cuo_name_values(struct value_names *names, const struct shapes *shapes)
{
    struct namer namer = {&names->text, .has_memory = true};
    for (int i = 0; i < shapes->count; i++) {
        const struct shape *shape = cuo_argument_shape(shapes, i);
        struct span root = root_of(shape->member);
        char path[CUO_MAX_NAME + 1] = {0};
        memcpy(path, root.bytes, root.size < CUO_MAX_NAME ? root.size : CUO_MAX_NAME);
        name_shape(&namer, shape, path);
    }
    for (size_t i = 0; namer.has_memory && i < CUOUT_DETAIL_MAX_VALUES; i++)
        names->names[i] = namer.starts[i] ? names->text.bytes + namer.starts[i] - 1 : NULL;
    return namer.has_memory;
}
