/* Compiled only, as C, C++ and CUDA: a program can define common words as macros before it includes cuout. */
#ifndef __CUDACC_RTC__
#include <stdio.h>
#include <string.h>
#endif

#define real float
#define dtype 7
#define integer 7
#define scalar 7
#define single 7
#define zero 7
#define rows 7
#define columns 7
#define tile 7
#define depth 7
#define scale 7
#define mean 7
#define note 7
#define kernel 7
#define grid 7
#define step 7
#define top 7
#define total 7
#define order 7
#define pointer 7
#define complex 7
#define matrix 7
#define vector 7
#define pair 7
#define list 7
#define sign 7
#define copy 7
#define mode 7
#define job 7
#define dbg(...) 7
#define warn(...) 7
#define imag(...) 7
#define index(...) 7
#define size(...) 7
#define data(...) 7
#define get(...) 7
#define add(...) 7
#define submit(...) 7
#define min(...) 7
#define max(...) 7
#ifndef __CUDACC_RTC__ /* it cannot set a macro aside */
#define track 7
#define clock 7
#define fill 7
#define name 7
#endif

#include <cuout.h>

#ifdef __CUDACC__
#include <cuout/dropin.cuh>
#define KERNEL __global__
#else
#define KERNEL
#endif

#if rows != 7 || warn() != 7
#error "a macro is not restored"
#endif

#ifdef __cplusplus
struct Range {
    real ends[2];
};
CUOUT_STRUCT(Range, ends);
enum class Side { near_side };
CUOUT_ENUM(Side, near_side);
#endif

KERNEL void show(const real *values)
{
    cuout_printf("%d %f\n", rows, values[index(0)]);
    cuout_note("%d", depth);
#ifdef __cplusplus
    cuout_timeline timeline;
    cuout_span(timeline, "span", tile);
    cuout_print("{} {} {:.2}\n", Range{}, Side::near_side, "abc");
    cuout_dbg(cuout_matrix(values, rows, columns));
#endif
}

#ifndef __CUDACC_RTC__
real first_of(const cuout_argument_info *argument, const cuout_tensor *tensor)
{
    return (real)argument->as_double + (real)argument->as_integer + (real)tensor->type;
}
#endif
