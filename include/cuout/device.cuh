/*
 * The functions that a site calls on the GPU. The main one, cuout_device_send, is the sender. <cuout.h> includes this
 * header.
 */
#ifndef CUOUT_DEVICE_CUH
#define CUOUT_DEVICE_CUH

#include "detail/module.cuh"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750 && !defined(CUOUT_NO_LIBRARY)
#error "cuout: needs sm_75 or later: compile with -arch=sm_75 or higher"
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#include "detail/no_library/old_gpus.cuh"
#endif

#ifdef __CUDA_ARCH__
#include "detail/lane.cuh"

#include "detail/dispatch.h"
#include "detail/site_filter.cuh"

/*
 * How the sender is declared: as a function of its own, except in two cases that need it inline.
 *   - Under -rdc, ptxas serialises wgmma around any call (measured: C7510).
 *   - A program defines CUOUT_INLINE_SITES if its sites run under different counts of setmaxnreg, since ptxas cannot
 *     call one function under two counts (measured: C7600).
 */
#if defined(CUOUT_INLINE_SITES) || (defined(__CUDACC_RDC__) && defined(__CUDA_ARCH_FEAT_SM90_ALL))
#define CUOUT_DETAIL_SENDER CUOUT_DETAIL_INLINE
#else
#define CUOUT_DETAIL_SENDER [[maybe_unused]] static __device__ __noinline__
#endif

CUOUT_DETAIL_BEGIN

/*
 * Returns true, in a way that the compiler cannot see on the targets that have setmaxnreg. Every call of a
 * CUOUT_DETAIL_SENDER function is under this condition. After setmaxnreg, ptxas fails (C7600), crashes or never ends if
 * every path to one call goes through another call (measured with CUDA 13.0).
 */
CUOUT_DETAIL_INLINE bool cuout_call_guard()
{
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || defined(__CUDA_ARCH_SPECIFIC__) || defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
    return cuout_lanes_active() != 0;
#else
    return true;
#endif
}

/*
 * A site, and the name of its function, which no constant expression can give. The name is not an argument of the
 * sender, because ptxas keeps an argument that two calls have in common in registers from one to the other (measured).
 */
struct cuout_device_site {
    cuout_detail_site site;
    const char *function;
};

/*
 * Stores the name of a site's function, unless this thread already sees it. Racing threads store the same pointer, and
 * storing it again is harmless, so testing half of the pointer is enough.
 */
CUOUT_DETAIL_INLINE void cuout_name_site(cuout_device_site *site, const char *function)
{
    if (!(cuout_u32)(cuout_u64)site->function)
        site->function = function;
}

/* Returns true if the calling thread, its block and `level` all pass `rule`. */
CUOUT_DETAIL_INLINE bool cuout_rule_passes(const cuout_rule *rule, cuout_u32 level)
{
    cuout_u64 threads = cuout_lane_peek(&rule->threads);
    cuout_u32 thread = cuout_pack_thread(threadIdx.x, threadIdx.y, threadIdx.z);
    return cuout_level_passes(threads, level) & cuout_in_box(threads, thread, CUOUT_DETAIL_THREAD_GUARDS) &&
           cuout_caller_passes(rule);
}

/*
 * Runs cuout_scan_row, and returns the trait that refuses the call, or zero. Few sites need their rows scanned, so the
 * scan is a function of its own, which only the kernels of those sites contain.
 */
CUOUT_DETAIL_SENDER cuout_u32 cuout_device_scan(const cuout_detail_site *site, cuout_chunk *row, cuout_u32 strings)
{
    return cuout_refusal_trait(cuout_scan_row(site, row, strings));
}

/*
 * Returns the kernel tag of a site's copy number `copy_number`. Under -G nothing is inlined, so all kernels share one
 * copy. The tag then hashes the launch's number in place of gridDim, so that the host prints a message from each of the
 * first few launches.
 */
CUOUT_DETAIL_INLINE cuout_u32 cuout_own_kernel_tag(cuout_u32 copy_number)
{
#ifdef __CUDACC_DEBUG__
    return cuout_kernel_tag_of(copy_number, (cuout_u32)cuout_caller().launch, 1, 1);
#else
    return cuout_kernel_tag_of(copy_number, gridDim.x, gridDim.y, gridDim.z);
#endif
}

/*
 * The general path that dispatch.h asks for: tests the ring, the filter and the once form, and then sends the call.
 * Returns CUOUT_OK if the call was sent, and otherwise its status. `extra` is as for cuout_device_send.
 */
CUOUT_DETAIL_MAY_GATHER int cuout_send_unusual(cuout_call *call, cuout_u32 extra)
{
    const cuout_device_control *control = call->draft.control;
    if (!control || control->magic != CUOUT_WIRE_MAGIC) {
        atomicAdd(&cuout_binding_v1.unattached_calls, 1ull);
        return CUOUT_ERR_UNATTACHED;
    }
    if (call->traits & CUOUT_TRAIT_FILTERS) {
        const cuout_rule *rule = cuout_rule_of(control, call->output);
        if (!cuout_rule_passes(rule, call->traits >> CUOUT_TRAIT_LEVEL_SHIFT))
            return CUOUT_FILTERED;
        call->traits = call->traits | cuout_limit_trait(rule);
    }
    if (call->traits & CUOUT_TRAIT_ONCE && !cuout_is_first_call(call->draft.control, call->site))
        return CUOUT_FILTERED;
    constexpr cuout_u32 slow_copy_record = CUOUT_TRAIT_RECORD | CUOUT_TRAIT_SLOW_COPY;
    if ((call->traits & slow_copy_record) == slow_copy_record) {
        call->draft.size = extra;
        call->draft.header.fields.level = extra;
    }
    call->kernel_tag = cuout_is_failure(call->traits) ? extra : cuout_own_kernel_tag(extra);
    call->function = ((const cuout_device_site *)call->site)->function;
    return CUOUT_DETAIL_LIKEWISE(cuout_send_any)(call, cuout_lanes_active());
}

/*
 * The sender: filters a call and sends it. Waits for room in the ring, and returns the call's status. `site` lies in a
 * cuout_device_site, on which this thread has called cuout_name_site. `bytes` is the call's row or record.
 * For a failure, `extra` is the kernel tag, which the site computes so that other calls on the fast path need not. For
 * any other message it is the site's cuout_lane_copy_number. For a record that has CUOUT_TRAIT_SLOW_COPY it is the
 * size, which the traits then do not hold.
 *
 * A constant argument can cost a register (see cuout_device_site). So all other records pass cuout_lane_any for
 * `extra`, and `IsDefault` says that `handle` is zero, which lets the compiler drop that argument.
 *
 * Sites with a cuout_matrix have a sender of their own, for which `Gathers` is true. So do records that have a handle,
 * for which `Writes` is.
 */
template <bool IsDefault, bool Gathers = false, bool Writes = false>
CUOUT_DETAIL_SENDER int cuout_device_send(cuout_u64 handle, cuout_detail_site *site, const void *bytes, cuout_u32 extra,
                                          cuout_u32 traits)
{
    if constexpr (IsDefault)
        handle = 0;
    cuout_call_state state;
    cuout_call *call = &state;
    cuout_u32 lanes = cuout_lanes_active();
    call->site = site;
    call->draft.from = (const char *)bytes;
    call->draft.size = cuout_size_of(traits);

    /* A bound module trusts only its own device control block: another context's address would fault here. */
    cuout_u64 site_state = cuout_lane_peek(&site->state), address;
    asm("ld.global.nc.u64 %0, [%1];" : "=l"(address) : "l"(__cvta_generic_to_global(&cuout_binding_v1.control)));
    cuout_u32 bound = (cuout_u32)(address >> CUOUT_CONTROL_ALIGNMENT_BITS), named = (cuout_u32)(handle >> 32);
    cuout_u32 chosen = bound ? bound : named, output = (cuout_u32)handle;
    cuout_device_control *control = (cuout_device_control *)((cuout_u64)chosen << CUOUT_CONTROL_ALIGNMENT_BITS);
    if (named && named != chosen)
        traits = cuout_refusal_trait(CUOUT_ERR_HANDLE);
    return cuout_dispatch<Gathers>(call, control, chosen != 0, output, lanes, site_state, traits, extra, Writes);
}

/* Sends a message's row, and returns the call's status. `Scan` is the `scan` of the row's cuout_layout. */
template <bool IsDefault, bool Scan, bool Gathers = false>
CUOUT_DETAIL_INLINE int cuout_device_print(cuout_u64 handle, cuout_detail_site *site, cuout_chunk *row,
                                           cuout_u32 traits)
{
    bool is_failure = cuout_is_failure(traits);
    if constexpr (Scan)
        if (cuout_call_guard())
            traits |= cuout_device_scan(site, (cuout_chunk *)cuout_lane_address_of(row), traits & CUOUT_TRAIT_STRINGS);
    if (!cuout_call_guard())
        return CUOUT_OK;
    cuout_u32 copy_number = cuout_lane_copy_number();
    return cuout_device_send<IsDefault, Gathers>(handle, site, cuout_lane_address_of(row),
                                                 is_failure ? cuout_own_kernel_tag(copy_number) : copy_number, traits);
}

/*
 * Copies up to a chunk of whole, aligned words, whatever type they were stored as. With __builtin_assume_aligned here,
 * the compilers of CUDA 12.0 and 12.1 crash (measured).
 */
CUOUT_DETAIL_INLINE void cuout_copy_words(cuout_chunk *to, const void *from, cuout_u32 size)
{
#pragma unroll
    for (cuout_u32 i = 0; i < 4; i++)
        if (4 * i < size)
            memcpy(&to->word[i], (const cuout_u32 *)from + i, 4);
}

/*
 * Sends a record, and returns the call's status. A local variable of up to four aligned words is sent from a copy. If
 * its own address were passed on, every thread would keep it in memory, even those that never reach the site.
 */
template <bool IsDefault>
CUOUT_DETAIL_INLINE int cuout_device_write(cuout_u64 handle, cuout_detail_site *site, const void *bytes, cuout_u64 size)
{
    cuout_u32 traits = cuout_record_traits(bytes, size);
    cuout_chunk chunk;
    if (bytes && __isLocal(bytes)) {
        if (size <= sizeof chunk && !(traits & CUOUT_TRAIT_SLOW_COPY)) {
            cuout_copy_words(&chunk, bytes, (cuout_u32)size);
            bytes = &chunk;
        }
#ifndef __CUDA__ /* Clang keeps this branch for a shared or global address, and then crashes on the cast (measured) */
        bytes = cuout_lane_address_of((void *)bytes);
#endif
    }
    asm volatile("" : "+l"(bytes)::"memory"); /* so that the record is in memory, whatever type it was stored as */
    cuout_u32 slow_copy_size =
        traits & CUOUT_TRAIT_SLOW_COPY ? cuout_array_chunk(bytes, size, 1).word[CUOUT_STRING_LENGTH] : cuout_lane_any();
    if (!cuout_call_guard())
        return CUOUT_OK;
    return cuout_device_send<IsDefault, false, !IsDefault>(handle, site, bytes, slow_copy_size, traits);
}

CUOUT_DETAIL_END
#endif /* __CUDA_ARCH__ */

#endif
