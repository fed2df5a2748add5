/* Comparisons for <search.h> trees whose keys are the driver's handles. */
#ifndef CUO_BUILTIN_BASE_KEYS_H
#define CUO_BUILTIN_BASE_KEYS_H

#include <search.h>
#include <stdint.h>
#include <string.h>

/* For a tree whose elements are the handles themselves. */
static inline int cuo_compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* For a tree of structs whose first field is a handle. */
static inline int cuo_compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(void *));
}

#endif
