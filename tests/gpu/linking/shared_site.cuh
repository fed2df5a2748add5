/* One site that every part of the program has a copy of. */
#pragma once

#include <cuout.h>

__host__ __device__ inline void say_name(const char *name)
{
    cuout_printf("%s\n", name);
}
