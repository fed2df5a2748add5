/* Turns an origin into a place for each of its lanes. */
#include "table/places.h"

void cuo_put_places(char *to, size_t stride, const struct origin *origin, uint32_t lanes, int64_t number, int step)
{
    bool is_tapped = cuo_is_tapped(origin), is_known = !cuo_has_unknown_thread(origin);
    cuout_detail_table_place model = {.time_ns = (long long)origin->time,
                                      .device_time_ns = is_tapped ? 0 : (long long)origin->device_time,
                                      .launch = is_tapped ? 0 : (long long)origin->launch,
                                      .rank = origin->rank,
                                      .multiprocessor = (short)origin->multiprocessor,
                                      .device = (signed char)origin->device,
                                      .level = (signed char)origin->level};
    for (int i = 0; i < 3; i++)
        model.block[i] = model.thread[i] = is_known ? (int)origin->block[i] : -1;
    for (; lanes; lanes &= lanes - 1, to += stride, number += step) {
        cuout_detail_table_place *place = memcpy(to, &model, sizeof model);
        place->number = number;
        if (is_known)
            cuo_thread_of(origin, (uint32_t)__builtin_ctz(lanes), (unsigned *)place->thread);
    }
}
