/* One release's kernels for recompiled.c. It is compiled with the drop-in. */
#include "recompiled.h"
#include "side.h"

#include <cstdio>
#include <cuout/compat/cuPrintf.cuh>

/* The drop-in names a site by its file, line and spelling, which are the same in every release. */
__device__ inline void printf_from_shared_function(int number)
{
    printf("shared %d\n", number);
}

static __global__ void say_with_printf(int number)
{
    printf("%s %d %.1f\n", "printf", number, 0.5F);
    printf_from_shared_function(number);
}

static __global__ void say_with_cuprintf(int number)
{
    cuPrintf("%s %d\n", "cuPrintf", number);
}

static __global__ void set_restriction(int thread, int block)
{
    cuPrintfRestrict(thread, block);
}

static void with_printf(int number)
{
    say_with_printf<<<1, 1>>>(number);
}

static void with_cuprintf(int number)
{
    say_with_cuprintf<<<2, 2>>>(number);
}

static void restrict_to(int thread, int block)
{
    set_restriction<<<1, 1>>>(thread, block);
}

[[maybe_unused]] static const bool added = (add_recompiled({with_printf, with_cuprintf, restrict_to}), true);
