/* What 0.1's host_lane.h took from the library's source, which is free to change. */
#ifndef WARPS_OS_H
#define WARPS_OS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define cuo_load(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define cuo_store(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
#define cuo_add(word, amount) __atomic_fetch_add(word, amount, __ATOMIC_ACQ_REL)
#define cuo_swap_if(word, expected, value) \
    __atomic_compare_exchange_n(word, expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

#define cuo_sleep(nanoseconds) nanosleep(&(struct timespec){0, (long)(nanoseconds)}, NULL)

uint64_t wall_time(void); /* in tests/host/support.c */
#define cuo_wall_time wall_time

#endif
