/*
 * The part of a filter that a site tests inline, before it packs or calls anything: the level, and the ranges of
 * threadIdx.x and blockIdx.x. The sender (device.cuh) tests the whole filter. Testing y and z here too would double
 * this code, which every site has.
 *
 * A filter need only hold from the next launch. So the test is one asm that is not volatile, which the compiler can
 * take out of a loop. The asm may then run where the site is never reached. So it reads only the device control block
 * that the module is bound to, and never one that a handle names. In a module that is not bound, every call passes.
 */
#ifndef CUOUT_DETAIL_SITE_FILTER_CUH
#define CUOUT_DETAIL_SITE_FILTER_CUH

#include "filter.h"
#include "lane.cuh"
#include "module.cuh"

/*
 * The asm of the test. It sets %0 to %4 to whether a call may pass at each level, from CUOUT_TRACE to CUOUT_ERROR. The
 * compiler drops the results that a site does not use, and holds the one that it does use in a predicate. The numbers
 * are wire 1's offsets and filter.h's fields. The label has a reserved name, because a program's global of the same
 * name would hide it.
 */
/* clang-format off */
#define CUOUT_DETAIL_READ_RULE(binding, add_slot)                                                            \
    "{.reg .pred $p; .reg .u64 $control; .reg .u32 $low, $high, $first, $lacks, $x, $under, $over;"          \
    "ld.global.nc.u64 $control, [" binding "];"                                                              \
    "mov.b64 {$x, $high}, $control; or.b32 $low, $x, $high; setp.ne.u32 $p, $low, 0;"                        \
    add_slot                                                                                                 \
    "@$p ld.global.nc.v2.u32 {$low, $high}, [$control + 131456];" /* rules[0].threads */                     \
    "setp.ge.s32 $p, $high, 0; @$p bra cuout_detail_done;" /* CUOUT_DETAIL_NARROWED is clear */              \
    "ld.global.nc.v2.u32 {$first, $lacks}, [$control + 131464];" /* rules[0].near_blocks */                  \
    "mov.u32 $x, %%ctaid.x; min.u32 $x, $x, 0x1ffff; sub.u32 $under, $x, $first; add.u32 $over, $x, $lacks;" \
    "or.b32 $x, $under, $over; and.b32 $x, $x, 0x20000;" /* the guard bit above a block's x */               \
    "setp.ne.u32 $p, $x, 0; selp.u32 $low, 0xffffffff, $low, $p; @$p bra cuout_detail_done;"                 \
    "mov.u32 $x, %%tid.x; sub.u32 $under, $x, $low; add.u32 $over, $x, $high;"                               \
    "or.b32 $x, $under, $over; and.b32 $x, $x, 0x400;" /* the guard bit above a thread's x */                \
    "setp.ne.u32 $p, $x, 0; selp.u32 $low, 0xffffffff, $low, $p;"                                            \
    "cuout_detail_done:" /* the least level is in the top three bits of `low` */                             \
    "setp.lt.u32 $p, $low, 0x40000000; selp.u32 %0, 1, 0, $p;"                                               \
    "setp.lt.u32 $p, $low, 0x60000000; selp.u32 %1, 1, 0, $p;"                                               \
    "setp.lt.u32 $p, $low, 0x80000000; selp.u32 %2, 1, 0, $p;"                                               \
    "setp.lt.u32 $p, $low, 0xa0000000; selp.u32 %3, 1, 0, $p;"                                               \
    "setp.lt.u32 $p, $low, 0xc0000000; selp.u32 %4, 1, 0, $p;}"

/* Advances `control` by one cuout_rule for each slot before that of the handle in %5. */
#define CUOUT_DETAIL_ADD_SLOT "cvt.u32.u64 $x, %5; and.b32 $x, $x, 16383; mad.wide.u32 $control, $x, 48, $control;"
/* clang-format on */

CUOUT_DETAIL_BEGIN

/*
 * Returns false if the call is filtered out. `IsDefault` says that `handle` is zero. The compiler leaves an asm that
 * has a constant operand in its loop (measured with CUDA 13.0), so neither a zero handle nor the binding is an operand.
 */
template <bool IsDefault> CUOUT_DETAIL_INLINE bool cuout_site_may_pass(cuout_u64 handle, int level)
{
    cuout_u32 trace_bits, debug_bits, info_bits, warn_bits, error_bits;
#ifdef __CUDACC_EWP__ /* under -ewp, the binding has another name in PTX */
    asm(CUOUT_DETAIL_READ_RULE("%6", CUOUT_DETAIL_ADD_SLOT)
        : "=r"(trace_bits), "=r"(debug_bits), "=r"(info_bits), "=r"(warn_bits), "=r"(error_bits)
        : "l"(handle), "l"(__cvta_generic_to_global(&cuout_binding_v1)));
#else
    if constexpr (IsDefault)
        asm(CUOUT_DETAIL_READ_RULE(CUOUT_DETAIL_BINDING_NAME, "")
            : "=r"(trace_bits), "=r"(debug_bits), "=r"(info_bits), "=r"(warn_bits), "=r"(error_bits));
    else
        asm(CUOUT_DETAIL_READ_RULE(CUOUT_DETAIL_BINDING_NAME, CUOUT_DETAIL_ADD_SLOT)
            : "=r"(trace_bits), "=r"(debug_bits), "=r"(info_bits), "=r"(warn_bits), "=r"(error_bits)
            : "l"(handle));
#endif
    return level <= CUOUT_TRACE   ? trace_bits
           : level == CUOUT_DEBUG ? debug_bits
           : level == CUOUT_INFO  ? info_bits
           : level == CUOUT_WARN  ? warn_bits
                                  : error_bits;
}

CUOUT_DETAIL_END

#endif
