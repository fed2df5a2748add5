/* Keeps the kernels' records in a tree, by mangled name. */
#include "builtin/base/kernels.h"

#include "builtin/base/fork.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static cuo_mutex lock = CUO_MUTEX_INIT(LOCK_KERNEL_RECORDS);
static void *tree;

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct kernel *)a)->symbol, ((const struct kernel *)b)->symbol);
}

struct kernel *cuo_kernel_of(const char *symbol)
{
    size_t size = strlen(symbol) + 1;
    struct kernel *fresh = calloc(1, sizeof *fresh + size);
    if (!fresh)
        return NULL;
    fresh->symbol = memcpy(fresh + 1, symbol, size);
    cuo_lock(&lock);
    struct kernel **found = tsearch(fresh, &tree, compare), *kernel = found ? *found : NULL;
    cuo_unlock(&lock);
    if (kernel != fresh)
        free(fresh);
    return kernel;
}

CUO_IN_FORKED_CHILD(after_fork)
{
    if (cuo_free_parents_lock(&lock))
        tree = NULL;
}
