/* What the text and the JSON of a cuout_print message share: reading its values, within bounds. */
#ifndef CUO_RENDER_COMPOSITE_H
#define CUO_RENDER_COMPOSITE_H

#include "decode/braces.h"
#include "decode/row.h"
#include "render/rendered.h"

/* A message may have this much text, and CUO_TEXT_A_BYTE more for each byte of its strings and arrays. */
enum { CUO_MESSAGE_TEXT = 2 << 20, CUO_TEXT_A_BYTE = 64 };

/* One pass over one message. */
struct composer {
    struct row *row;
    struct rendered_buffer *rendered;
    struct buffer *to;
    size_t limit; /* the size of `to` past which only a marker is added */
    const struct shapes *shapes;
    const struct column *columns;
    uint64_t found;       /* a bit for each value whose bytes are in `strings` */
    struct span *strings; /* has room for CUOUT_MAX_ARGUMENTS */
};

/*
 * Starts a pass that appends to `to`. A format can print one long value many times, and a width or an enumerator's
 * name is longer than its value. So the text is bounded: see CUO_MESSAGE_TEXT.
 */
static inline struct composer cuo_composer(struct row *row, struct rendered_buffer *rendered, struct buffer *to,
                                           struct span *strings)
{
    const struct site *site = row->group->site;
    return (struct composer){row,
                             rendered,
                             to,
                             to->size + CUO_MESSAGE_TEXT,
                             &site->braces->shapes,
                             site->columns + cuout_leading_values(site->wire.flags),
                             0,
                             strings};
}

/* Returns the bytes of a string or an array, or none if they are damaged. A format can use them many times. */
static inline struct span cuo_bytes_of(struct composer *composer, const struct shape *shape)
{
    struct span *bytes = &composer->strings[shape->value];
    if (composer->found >> shape->value & 1)
        return *bytes;
    if (!cuo_string_in(composer->row, composer->columns[shape->value], bytes)) {
        composer->rendered->damaged++;
        bool is_text = composer->columns[shape->value].type == CUOUT_DETAIL_TYPE_STRING;
        *bytes = (struct span){"[damaged]", is_text ? sizeof "[damaged]" - 1 : 0};
    }
    composer->limit += CUO_TEXT_A_BYTE * bytes->size;
    composer->found |= UINT64_C(1) << shape->value;
    return *bytes;
}

/* An array's elements, as rows. An array that is no matrix has one row. */
struct grid {
    char type; /* of the array */
    struct span bytes;
    size_t rows, columns; /* both zero if it is empty */
};

static inline struct grid cuo_grid_of(struct composer *composer, const struct shape *shape)
{
    struct grid grid = {composer->columns[shape->value].type, .bytes = cuo_bytes_of(composer, shape)};
    size_t count = grid.bytes.bytes ? cuo_element_count(grid.type, grid.bytes) : 0;
    uint32_t sizes[2] = {1, (uint32_t)count};
    for (int i = 0; shape->is_matrix && i < 2; i++)
        memcpy(&sizes[i], cuo_value_in(composer->row, composer->columns[shape->value + 1 + i]), sizeof *sizes);
    if (count && (uint64_t)sizes[0] * sizes[1] != count) {
        composer->rendered->damaged++;
    } else if (count) {
        grid.rows = sizes[0];
        grid.columns = sizes[1];
    }
    return grid;
}

#endif
