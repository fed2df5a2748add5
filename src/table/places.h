/* Writes where and when messages were sent. */
#ifndef CUO_TABLE_PLACES_H
#define CUO_TABLE_PLACES_H

#include "decode/group.h"

#include <cuout/detail/table.h>

/*
 * Writes a cuout_detail_table_place for each of `lanes`, `stride` bytes apart. Their numbers rise from `number` by
 * `step`.
 */
void cuo_put_places(char *to, size_t stride, const struct origin *origin, uint32_t lanes, int64_t number, int step);

#endif
