/* A cuout_matrix at its site: where its elements lie. The sender gathers them (gather.h), and sends a plain array. */
#ifndef CUOUT_DETAIL_TILE_H
#define CUOUT_DETAIL_TILE_H

#include "../wire.h"

CUOUT_DETAIL_BEGIN

/* As the CUOUT_STRING_UNIT of an array's chunk, says that the chunk's address is that of a cuout_tile. */
enum { CUOUT_UNIT_OF_TILE = 0x100 };

/* Host code passes this to the library, so its layout never changes. */
typedef struct cuout_tile {
    const char *elements;
    long long row_stride, column_stride; /* in bytes */
    cuout_u32 column_count;
    cuout_u32 element_bytes; /* a power of two, up to 16 */
} cuout_tile;

CUOUT_DETAIL_END

#endif
