/* The table of a tensor's element types. */
#include "decode/dtypes.h"

static const struct dtype dtypes[] = {{CUOUT_BOOL, "bool", "|b1", 1, 1, 'C'},
                                      {CUOUT_INT8, "int8", "|i1", 1, 1, 'A'},
                                      {CUOUT_UINT8, "uint8", "|u1", 1, 1, 'C'},
                                      {CUOUT_INT16, "int16", "<i2", 2, 1, 'G'},
                                      {CUOUT_UINT16, "uint16", "<u2", 2, 1, 'K'},
                                      {CUOUT_INT32, "int32", "<i4", 4, 1, 'I'},
                                      {CUOUT_UINT32, "uint32", "<u4", 4, 1, 'U'},
                                      {CUOUT_INT64, "int64", "<i8", 8, 1, 'L'},
                                      {CUOUT_UINT64, "uint64", "<u8", 8, 1, 'M'},
                                      {CUOUT_FLOAT8_E4M3, "float8_e4m3fn", NULL, 1, 1, 'X'},
                                      {CUOUT_FLOAT8_E5M2, "float8_e5m2", NULL, 1, 1, 'Y'},
                                      {CUOUT_FLOAT16, "float16", "<f2", 2, 1, 'H'},
                                      {CUOUT_BFLOAT16, "bfloat16", NULL, 2, 1, 'B'},
                                      {CUOUT_FLOAT32, "float32", "<f4", 4, 1, 'F'},
                                      {CUOUT_FLOAT64, "float64", "<f8", 8, 1, 'D'},
                                      {CUOUT_COMPLEX64, "complex64", "<c8", 8, 2, 'F'},
                                      {CUOUT_COMPLEX128, "complex128", "<c16", 16, 2, 'D'}};
enum { DTYPE_COUNT = sizeof dtypes / sizeof *dtypes };

const struct dtype *cuo_dtype_numbered(int number)
{
    for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
        if (dtype->number == number)
            return dtype;
    return NULL;
}

const struct dtype *cuo_dtype_named(struct span name)
{
    for (const struct dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
        if (name.size == strlen(dtype->name) && !memcmp(name.bytes, dtype->name, name.size))
            return dtype;
    return NULL;
}
