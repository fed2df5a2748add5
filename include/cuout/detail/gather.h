/* Copies a cuout_matrix's elements into a frame. producer.h says what the including file must supply. */
#ifndef CUOUT_DETAIL_GATHER_H
#define CUOUT_DETAIL_GATHER_H

#include "call.h"
#include "tile.h"

/*
 * Only a site with a matrix may pay for the gather. So in C++ each function on the way to it is a template of
 * `cuout_gathers`: CUOUT_DETAIL_MAY_GATHER declares one, and CUOUT_DETAIL_LIKEWISE names one from inside another. The
 * producer for CPU threads is C, and always gathers.
 */
#ifdef __cplusplus
#define CUOUT_DETAIL_MAY_GATHER template <bool cuout_gathers> CUOUT_DETAIL_INLINE
#define CUOUT_DETAIL_LIKEWISE(function) function<cuout_gathers>
#define CUOUT_DETAIL_IF_GATHERS if constexpr (cuout_gathers)
#else
#define CUOUT_DETAIL_MAY_GATHER CUOUT_DETAIL_INLINE
#define CUOUT_DETAIL_LIKEWISE(function) function
#define CUOUT_DETAIL_IF_GATHERS
#endif

CUOUT_DETAIL_BEGIN

/* Returns the address of the byte that has offset `at` once the tile's rows lie end to end. */
CUOUT_DETAIL_MAYBE_UNUSED CUOUT_DETAIL_INLINE const char *cuout_tile_byte(const volatile cuout_tile *tile_view,
                                                                          cuout_u32 at)
{
    cuout_u32 bytes = tile_view->element_bytes, element = at >> cuout_lanes_first(bytes),
              column_count = tile_view->column_count;
    cuout_u32 row = element / column_count;
    const char *address = tile_view->elements + (at & (bytes - 1));
    address += (element - row * column_count) * tile_view->column_stride;
    return address + row * tile_view->row_stride;
}

/*
 * If cuout_choose_string has chosen a tile, copies its elements into the frame, and leaves cuout_put_bytes nothing to
 * copy. Meanwhile draft->unit counts the bytes read. They collect in call->own_row, which no message uses.
 */
CUOUT_DETAIL_MAYBE_UNUSED CUOUT_DETAIL_INLINE void cuout_put_if_tile(cuout_call *call)
{
    cuout_draft *draft = &call->draft;
    if (draft->unit != CUOUT_UNIT_OF_TILE)
        return;
    draft->unit = 0;
    CUOUT_DETAIL_ROLLED
    while (draft->unit < draft->size) {
        const cuout_chunk zero_chunk = {{0, 0, 0, 0}};
        cuout_set_own_chunk(call, 0, zero_chunk);
        CUOUT_DETAIL_ROLLED
        do {
            const volatile cuout_tile *tile_view = (const volatile cuout_tile *)(const void *)draft->from;
            const char *from = cuout_tile_byte(tile_view, draft->unit);
            cuout_u32 bytes = tile_view->element_bytes, piece = bytes < 4 ? bytes : 4;
            cuout_u32 bits = cuout_read_chunk(from, piece, 1).word[0], at = draft->unit;
            volatile cuout_u32 *word = &call->own_row[0].word[at / 4 % 4];
            *word = *word | bits << at % 4 * 8;
            draft->unit = at + piece;
        } while (draft->unit % CUOUT_CHUNK_BYTES && draft->unit < draft->size);
        volatile cuout_u32 *words = call->own_row[0].word;
        cuout_chunk chunk = {{words[0], words[1], words[2], words[3]}};
        cuout_u32 to = draft->to;
        cuout_lane_store_chunk(draft->frame + to, chunk);
        draft->to = to + 1;
    }
    draft->size = 0;
}

CUOUT_DETAIL_END

#endif
