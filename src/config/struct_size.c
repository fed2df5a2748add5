/* Checks and copies the public structs that start with a struct_size. */
#include "config/struct_size.h"

#include "ring/version.h"
#include "util/error.h"

#include <string.h>

enum { MAX_STRUCT_BYTES = 4096 };

int cuo_check_size(size_t given, size_t least, const char *type, const char *initialiser)
{
    if (given < least || given > MAX_STRUCT_BYTES)
        return cuo_fail(CUOUT_ERR_INVALID, "the %s has a struct_size of %zu, and it takes %zu to %d; start it from %s",
                        type, given, least, MAX_STRUCT_BYTES, initialiser);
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
            return cuo_fail(CUOUT_ERR_INVALID,
                            "the %s sets a field at byte %zu, and libcuout " CUO_RELEASE_TEXT
                            " is too old to know more than %zu bytes; upgrade libcuout, or leave the field zero",
                            type, i, size);
    memcpy(to, from, given < size ? given : size);
    return CUOUT_OK;
}
