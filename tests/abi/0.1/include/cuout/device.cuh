/* The device side: the lane primitives in PTX, the module's binding, and its registration. <cuout.h> includes this. */
#ifndef CUOUT_DEVICE_CUH
#define CUOUT_DEVICE_CUH

#include "detail/entry.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750
#error "cuout: needs sm_75 or later: compile with -arch=sm_75 or higher"
#endif

/* Without -rdc each translation unit is a module. With it, the units that are linked together share one binding. */
#if defined(__CUDACC_RDC__) && defined(__GNUC__)
__attribute__((visibility("hidden"))) inline __device__ cuout_binding cuout_binding_v1; /* not across shared objects */
#elif defined(__CUDACC_RDC__)
inline __device__ cuout_binding cuout_binding_v1;
#elif defined(__CUDACC_RTC__)
__device__ cuout_binding cuout_binding_v1;
#else
static __device__ cuout_binding cuout_binding_v1;
#endif

#ifdef __CUDA_ARCH__
#define CUOUT_INLINE static __device__ __forceinline__
#define CUOUT_ROLLED _Pragma("unroll 1")

/*
 * One function serves a module's sites of each kind, and calls no other: nested calls can fail to compile in a warp
 * that has lowered its budget to 24 registers (measured: C7600). Under -rdc ptxas serialises wgmma around any call
 * (measured: C7510).
 */
#if defined(__CUDACC_RDC__) && defined(__CUDA_ARCH_FEAT_SM90_ALL)
#define CUOUT_HELPER CUOUT_INLINE
#else
#define CUOUT_HELPER [[maybe_unused]] static __device__ __noinline__
#endif

CUOUT_INLINE cuout_u32 cuout_lane_index()
{
    cuout_u32 lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

CUOUT_INLINE cuout_u32 cuout_lanes_active()
{
    return __activemask();
}

CUOUT_INLINE cuout_u32 cuout_lanes_count(cuout_u32 lanes)
{
    return __popc(lanes);
}

CUOUT_INLINE cuout_u32 cuout_lanes_first(cuout_u32 lanes)
{
    return __ffs(lanes) - 1;
}

/*
 * The next four wait for all of `lanes`. Only the last orders memory. ptxas checks a mask that it cannot see before
 * each use; one lane can skip that.
 */
CUOUT_INLINE cuout_u32 cuout_lanes_share(cuout_u32 lanes, cuout_u32 value, cuout_u32 from)
{
    return cuout_lane_is_alone(lanes) ? value : __shfl_sync(lanes, value, from);
}

CUOUT_INLINE cuout_u32 cuout_lanes_vote(cuout_u32 lanes, int yes)
{
    return cuout_lane_is_alone(lanes) ? (yes ? lanes : 0) : __ballot_sync(lanes, yes);
}

CUOUT_INLINE cuout_u32 cuout_lanes_match(cuout_u32 lanes, cuout_u64 value)
{
    return cuout_lane_is_alone(lanes) ? lanes : __match_any_sync(lanes, value);
}

CUOUT_INLINE void cuout_lanes_sync(cuout_u32 lanes)
{
    if (!cuout_lane_is_alone(lanes))
        __syncwarp(lanes);
}

/*
 * Loads are relaxed, since an acquire would empty the multiprocessor's L1 under the user's kernel. What must follow a
 * load is a store or atomic that depends on its value, and a GPU does not speculate those.
 */
CUOUT_INLINE cuout_u64 cuout_lane_load(const cuout_u64 *word)
{
    cuout_u64 value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(__cvta_generic_to_global(word)) : "memory");
    return value;
}

CUOUT_INLINE void cuout_lane_store(cuout_u64 *word, cuout_u64 value)
{
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(word)), "l"(value) : "memory");
}

/* May give an old value, from L1. */
CUOUT_INLINE cuout_u64 cuout_lane_peek(const cuout_u64 *word)
{
    cuout_u64 value;
    asm volatile("ld.relaxed.cta.global.u64 %0, [%1];" : "=l"(value) : "l"(__cvta_generic_to_global(word)) : "memory");
    return value;
}

CUOUT_INLINE cuout_u64 cuout_lane_load_limit(const cuout_board *board)
{
    cuout_u64 value;
    asm volatile("ld.relaxed.sys.global.u64 %0, [%1];"
                 : "=l"(value)
                 : "l"(__cvta_generic_to_global(&board->limit))
                 : "memory");
    return value;
}

CUOUT_INLINE void cuout_lane_store_waiting(cuout_board *board, cuout_u64 position)
{
    asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&board->waiting)), "l"(position)
                 : "memory");
}

CUOUT_INLINE cuout_u32 cuout_lane_load_news(const cuout_u32 *news)
{
    cuout_u32 value;
    asm volatile("ld.relaxed.sys.global.u32 %0, [%1];" : "=r"(value) : "l"(__cvta_generic_to_global(news)) : "memory");
    return value;
}

/* The three atomics have the device's scope. */
CUOUT_INLINE cuout_u64 cuout_lane_add(cuout_u64 *word, cuout_u64 amount)
{
    __builtin_assume(__isGlobal(word));
    return atomicAdd(word, amount);
}

CUOUT_INLINE void cuout_lane_raise(cuout_u64 *word, cuout_u64 value)
{
    __builtin_assume(__isGlobal(word));
    atomicMax(word, value);
}

CUOUT_INLINE cuout_u64 cuout_lane_swap_if(cuout_u64 *word, cuout_u64 expected, cuout_u64 value)
{
    __builtin_assume(__isGlobal(word));
    return atomicCAS(word, expected, value);
}

/* The first bytes of `size`, from any address in any space, padded with zeros. It reads none past them. */
CUOUT_INLINE cuout_chunk cuout_lane_load_chunk(const char *from, cuout_u32 size)
{
    cuout_chunk chunk = {{0, 0, 0, 0}};
    if (size >= sizeof chunk && (cuout_u64)from % sizeof chunk == 0)
        return *(const cuout_chunk *)from;
    if (((cuout_u64)from | size) % 4 == 0) {
#pragma unroll
        for (cuout_u32 at = 0; at < sizeof chunk; at += 4)
            if (at < size)
                chunk.word[at / 4] = *(const cuout_u32 *)(from + at);
        return chunk;
    }
#pragma unroll
    for (cuout_u32 at = 0; at < sizeof chunk; at += 4) {
        CUOUT_ROLLED
        for (cuout_u32 i = 0; i < 4 && at + i < size; i++)
            chunk.word[at / 4] |= (cuout_u32)(unsigned char)from[at + i] << 8 * i;
    }
    return chunk;
}

CUOUT_INLINE void cuout_lane_store_chunk(cuout_chunk *to, cuout_chunk chunk)
{
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)), "r"(chunk.word[0]),
                 "r"(chunk.word[1]), "r"(chunk.word[2]), "r"(chunk.word[3])
                 : "memory");
}

/* Without the release, the commit can reach the host before the frame does (measured: 54 torn in 8 million). */
CUOUT_INLINE void cuout_lane_commit(unsigned char *commit)
{
    asm volatile("st.release.sys.global.u8 [%0], %1;" ::"l"(__cvta_generic_to_global(commit)),
                 "r"((cuout_u32)CUOUT_COMMITTED)
                 : "memory");
}

/* Gives its argument, in a way that keeps the object out of registers. */
CUOUT_INLINE void *cuout_lane_stow(void *object)
{
    asm volatile("" : "+l"(object)::"memory");
    return object;
}

CUOUT_INLINE void cuout_lane_nap(cuout_u32 nanoseconds)
{
    __nanosleep(nanoseconds);
}

CUOUT_INLINE cuout_u64 cuout_lane_time()
{
    cuout_u64 time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/* Fills in who is calling. A warp holds consecutive threads of its block, so one index serves all its lanes. */
CUOUT_INLINE void cuout_lane_locate(cuout_header *header)
{
    asm volatile("mov.u64 %0, %%gridid;" : "=l"(header->launch));
    asm volatile("mov.u32 %0, %%smid;" : "=r"(header->multiprocessor));
    header->thread = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) - cuout_lane_index();
    header->shape = blockDim.x | blockDim.y << 16;
    header->block_x = blockIdx.x;
    header->block_yz = blockIdx.y | blockIdx.z << 16;
}

#include "detail/record.h"

/* A module that is bound trusts only its own port: another context's address would fault here. */
CUOUT_INLINE cuout_port *cuout_device_port(cuout_u64 handle)
{
    cuout_u64 bound; /* fixed while a kernel runs */
    asm("ld.global.nc.u64 %0, [%1];" : "=l"(bound) : "l"(__cvta_generic_to_global(&cuout_binding_v1.port)));
    return (cuout_port *)(bound ? bound : handle >> 32 << CUOUT_PORT_ALIGNMENT_BITS);
}

/* With the binding, all that a call loads where its level or its thread is filtered out. Both come from L1. */
CUOUT_INLINE bool cuout_device_may_pass(const cuout_port *port, cuout_u64 handle, cuout_u32 level)
{
    cuout_u64 threads = 0, near_blocks = 0;
    if (port)
        asm volatile("ld.global.ca.v2.u64 {%0, %1}, [%2];"
                     : "=l"(threads), "=l"(near_blocks)
                     : "l"(__cvta_generic_to_global(&port->rules[handle % CUOUT_OUTPUT_SLOTS])));
    return cuout_may_pass(threads, near_blocks, level, cuout_pack_thread(threadIdx.x, threadIdx.y, threadIdx.z),
                          cuout_pack_block(blockIdx.x, blockIdx.y, blockIdx.z));
}

/* False where there is no ring, and then the call is counted. */
CUOUT_INLINE bool cuout_device_is_attached(const cuout_port *port)
{
    if (port && port->magic == CUOUT_WIRE_MAGIC)
        return true;
    atomicAdd(&cuout_binding_v1.missed, 1ull);
    return false;
}

CUOUT_INLINE int cuout_device_check_handle(const cuout_port *port, cuout_u64 handle)
{
    cuout_u64 named = handle >> 32 << CUOUT_PORT_ALIGNMENT_BITS;
    return named && named != (cuout_u64)port ? CUOUT_ERR_HANDLE : CUOUT_OK;
}

/* `packed` is a cuout_layout, and then the level. */
CUOUT_HELPER int cuout_device_send(cuout_port *port, cuout_u64 handle, cuout_site *site, const char *function,
                                   cuout_chunk *row, cuout_u32 packed)
{
    if (!cuout_device_is_attached(port))
        return CUOUT_ERR_UNATTACHED;
    __builtin_assume(__isGlobal(port));
    __builtin_assume(__isGlobal(site));
    cuout_layout layout = {(unsigned char)packed, (unsigned char)(packed >> 8), (unsigned char)(packed >> 16)};
    return cuout_send(port, (cuout_u32)handle, packed >> 24, site, function, row, layout,
                      cuout_device_check_handle(port, handle));
}

CUOUT_HELPER int cuout_device_write(cuout_u64 handle, cuout_site *site, const char *function, const void *bytes,
                                    cuout_u64 size)
{
    asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(site))); /* while the port is found */
    cuout_port *port = cuout_device_port(handle);
    if (!cuout_device_is_attached(port))
        return CUOUT_ERR_UNATTACHED;
    __builtin_assume(__isGlobal(port));
    __builtin_assume(__isGlobal(site));
    asm volatile("" : "+l"(bytes)::"memory"); /* so that the record is in memory, whatever type it was stored as */
    return cuout_send_record(port, (cuout_u32)handle, site, function, bytes, size,
                             cuout_device_check_handle(port, handle));
}
#endif /* __CUDA_ARCH__ */

#ifndef __CUDACC_RTC__
namespace cuout_detail
{

/* Leaves the program's cudaGetLastError clean if it was clean. */
template <class Call> static int quietly(Call call)
{
    bool clean = cudaPeekAtLastError() == cudaSuccess;
    cudaError_t error = call();
    if (error != cudaSuccess && clean)
        cudaGetLastError();
    return error;
}

static int find_binding(void **address)
{
    return quietly([=] { return cudaGetSymbolAddress(address, cuout_binding_v1); });
}

static int use_device()
{
    return quietly([] {
        int device = 0;
        cudaError_t error = cudaGetDevice(&device);
        return error == cudaSuccess ? cudaSetDevice(device) : error;
    });
}

static int peek_error()
{
    return cudaPeekAtLastError();
}

static const cuout_unit this_unit = {CUOUT_WIRE_MAGIC, find_binding, use_device, peek_error};

/* With its sites compiled out, a file needs the library only if the program links it anyway. */
#if defined(CUOUT_DISABLE) && defined(__GNUC__)
#define CUOUT_DETAIL_LINKED (&cuout_detail_register != nullptr)
#else
#define CUOUT_DETAIL_LINKED true
#endif

namespace
{
struct departure {
    ~departure()
    {
        if (CUOUT_DETAIL_LINKED)
            cuout_detail_unregister(&this_unit);
    }
};
} // namespace

/*
 * Static objects, because a constructor function would run before CUDA has registered this unit. In this order, the
 * library's exit hook runs before the departure, and so can tell an exit from a dlclose.
 */
static departure departs;
[[maybe_unused]] static const bool arrived = CUOUT_DETAIL_LINKED && (cuout_detail_register(&this_unit), true);

} // namespace cuout_detail
#endif

#endif
