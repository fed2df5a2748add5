/* Checks and copies the public structs that start with a struct_size. */
#include "config/struct_size.h"

#include "util/error.h"

#include <string.h>

int cuo_check_size(size_t given, size_t least, const char *type, const char *initialiser)
{
    if (given < least || given > 4096)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s has a struct_size of %zu; start it from %s", type, given,
                        initialiser);
    return CUOUT_OK;
}

int cuo_copy_sized(void *to, size_t size, const void *from, size_t least, const char *type, const char *initialiser)
{
    memset(to, 0, size);
    if (!from)
        return CUOUT_OK;
    size_t given = *(const size_t *)from;
    int status = cuo_check_size(given, least, type, initialiser);
    if (status)
        return status;
    for (size_t i = size; i < given; i++)
        if (((const char *)from)[i])
            return cuo_fail(CUOUT_ERR_INVALID, "the %s sets a field that this libcuout is too old to know", type);
    memcpy(to, from, given < size ? given : size);
    return CUOUT_OK;
}
