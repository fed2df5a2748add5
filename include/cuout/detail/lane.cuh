/*
 * The primitives that the producer is written in, for a GPU. A lane is one thread of a warp, and `lanes` is a mask with
 * a bit for each lane. src/api/host_lane.h has the primitives for a CPU.
 */
#ifndef CUOUT_DETAIL_LANE_CUH
#define CUOUT_DETAIL_LANE_CUH

#include "../wire.h"

/* Under -G, one function with everything inlined needs 154 registers, and 1,024 threads cannot launch (measured). */
#ifdef __CUDACC_DEBUG__
#define CUOUT_DETAIL_INLINE [[maybe_unused]] static __device__
#else
#define CUOUT_DETAIL_INLINE static __device__ __forceinline__
#endif
#define CUOUT_DETAIL_ROLLED _Pragma("unroll 1")

/* Small frames rest on measurements (wire.h), which were made on sm_90. */
#if __CUDA_ARCH__ == 900
#define CUOUT_DETAIL_FAST_WIRE 2
#else
#define CUOUT_DETAIL_FAST_WIRE 1
#endif

CUOUT_DETAIL_BEGIN

CUOUT_DETAIL_INLINE cuout_u32 cuout_lane_index()
{
    cuout_u32 lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

/* Returns a mask of the lanes that have a lower index than this lane. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_lanes_below()
{
    cuout_u32 lanes;
    asm volatile("mov.u32 %0, %%lanemask_lt;" : "=r"(lanes));
    return lanes;
}

CUOUT_DETAIL_INLINE cuout_u32 cuout_lanes_active()
{
    return __activemask();
}

CUOUT_DETAIL_INLINE cuout_u32 cuout_lanes_count(cuout_u32 lanes)
{
    return __popc(lanes);
}

CUOUT_DETAIL_INLINE cuout_u32 cuout_lanes_first(cuout_u32 lanes)
{
    return __ffs(lanes) - 1;
}

/*
 * Returns the `value` of lane `from`. This function, cuout_lanes_vote, cuout_lanes_match and cuout_lanes_sync each wait
 * for all of `lanes`. Only cuout_lanes_sync orders memory.
 */
CUOUT_DETAIL_INLINE cuout_u32 cuout_lanes_share(cuout_u32 lanes, cuout_u32 value, cuout_u32 from)
{
    return __shfl_sync(lanes, value, from);
}

/* Returns those of `lanes` whose `yes` is true. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_lanes_vote(cuout_u32 lanes, int yes)
{
    return __ballot_sync(lanes, yes);
}

/* Returns those of `lanes` that have the same `value` as this lane. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_lanes_match(cuout_u32 lanes, cuout_u64 value)
{
    return __match_any_sync(lanes, value);
}

CUOUT_DETAIL_INLINE void cuout_lanes_sync(cuout_u32 lanes)
{
    __syncwarp(lanes);
}

/*
 * Loads a word that other warps write. The producer's loads are relaxed, since an acquire would empty the
 * multiprocessor's L1 under the user's kernel. What must follow a load is a store or atomic that depends on its value,
 * and a GPU does not speculate those.
 */
CUOUT_DETAIL_INLINE cuout_u64 cuout_lane_load(const cuout_u64 *word)
{
    cuout_u64 value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(__cvta_generic_to_global(word)) : "memory");
    return value;
}

CUOUT_DETAIL_INLINE void cuout_lane_store(cuout_u64 *word, cuout_u64 value)
{
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(word)), "l"(value) : "memory");
}

/* Loads a word cheaply. May return an old value, from L1. */
CUOUT_DETAIL_INLINE cuout_u64 cuout_lane_peek(const cuout_u64 *word)
{
    cuout_u64 value;
    asm volatile("ld.relaxed.cta.global.u64 %0, [%1];" : "=l"(value) : "l"(__cvta_generic_to_global(word)) : "memory");
    return value;
}

/* Loads `room_end` from host memory, over the link. */
CUOUT_DETAIL_INLINE cuout_u64 cuout_lane_load_room_end(const cuout_host_control *host_control)
{
    cuout_u64 value;
    asm volatile("ld.relaxed.sys.global.u64 %0, [%1];"
                 : "=l"(value)
                 : "l"(__cvta_generic_to_global(&host_control->room_end))
                 : "memory");
    return value;
}

CUOUT_DETAIL_INLINE void cuout_lane_store_waiting(cuout_host_control *host_control, cuout_u64 position)
{
    asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&host_control->waiting)),
                 "l"(position)
                 : "memory");
}

/* Loads an output status from host memory, over the link. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_lane_load_status(const cuout_u32 *output_status)
{
    cuout_u32 value;
    asm volatile("ld.relaxed.sys.global.u32 %0, [%1];"
                 : "=r"(value)
                 : "l"(__cvta_generic_to_global(output_status))
                 : "memory");
    return value;
}

/* Adds to a word atomically, and returns its old value. This and the next two have the device's scope. */
CUOUT_DETAIL_INLINE cuout_u64 cuout_lane_add(cuout_u64 *word, cuout_u64 amount)
{
    __builtin_assume(__isGlobal(word));
    return atomicAdd(word, amount);
}

CUOUT_DETAIL_INLINE void cuout_lane_atomic_max(cuout_u64 *word, cuout_u64 value)
{
    __builtin_assume(__isGlobal(word));
    atomicMax(word, value);
}

/* Stores `value` if the word is `expected`. Returns the word's old value. */
CUOUT_DETAIL_INLINE cuout_u64 cuout_lane_compare_and_swap(cuout_u64 *word, cuout_u64 expected, cuout_u64 value)
{
    __builtin_assume(__isGlobal(word));
    return atomicCAS(word, expected, value);
}

/* Does what cuout_lane_atomic_max does, once the host can see this lane's earlier stores. */
CUOUT_DETAIL_INLINE void cuout_lane_release_max(cuout_u64 *word, cuout_u64 value)
{
    asm volatile("red.release.sys.global.max.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(word)), "l"(value)
                 : "memory");
}

/* Returns true if cuout_lane_load_chunk can read these bytes, which must be whole aligned words. */
CUOUT_DETAIL_INLINE int cuout_lane_can_load(const char *from, cuout_u32 size)
{
    return ((cuout_u32)(cuout_u64)from | size) % 4 == 0;
}

/*
 * Returns the first 16 of `size` bytes, from any address space, padded with zeros. Reads nothing past `size`, except
 * that it reads one word if `size` is 0.
 */
CUOUT_DETAIL_INLINE cuout_chunk cuout_lane_load_chunk(const char *from, cuout_u32 size)
{
    const cuout_u32 *words = (const cuout_u32 *)from;
    return {{words[0], size > 4 ? words[1] : 0, size > 8 ? words[2] : 0, size > 12 ? words[3] : 0}};
}

CUOUT_DETAIL_INLINE void cuout_lane_store_chunk(cuout_chunk *to, cuout_chunk chunk)
{
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)), "r"(chunk.word[0]),
                 "r"(chunk.word[1]), "r"(chunk.word[2]), "r"(chunk.word[3])
                 : "memory");
}

/*
 * Sets a commit byte, with a system-scope release. Without the release, the commit can reach the host before the frame
 * does (measured: 54 torn frames in 8 million).
 */
CUOUT_DETAIL_INLINE void cuout_lane_commit(unsigned char *commit, cuout_u32 value)
{
    asm volatile("st.release.sys.global.u8 [%0], %1;" ::"l"(__cvta_generic_to_global(commit)), "r"(value) : "memory");
}

/* Stores a chunk that no release follows. Unlike a weak store, this one cannot stay in a cache of the GPU's. */
CUOUT_DETAIL_INLINE void cuout_lane_send_chunk(cuout_chunk *to, cuout_chunk chunk)
{
    asm volatile("st.relaxed.sys.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(chunk.word[0]), "r"(chunk.word[1]), "r"(chunk.word[2]), "r"(chunk.word[3])
                 : "memory");
}

/* Sets a small frame's commit byte. Does not wait for the frame's stores. */
CUOUT_DETAIL_INLINE void cuout_lane_announce(unsigned char *commit)
{
    asm volatile("st.relaxed.sys.global.u8 [%0], %1;" ::"l"(__cvta_generic_to_global(commit)),
                 "r"((cuout_u32)CUOUT_ANNOUNCED)
                 : "memory");
}

/*
 * Returns the address of an object on the stack. Without the asm, the compiler would work the address out on entry to
 * the kernel, and keep it in registers.
 */
CUOUT_DETAIL_INLINE void *cuout_lane_address_of(void *object)
{
    void *address;
    asm volatile("cvta.local.u64 %0, %1;" : "=l"(address) : "l"(__cvta_generic_to_local(object)) : "memory");
    return address;
}

/* Returns any value, at the cost of no instruction. It is for a parameter that the callee does not read. */
CUOUT_DETAIL_INLINE cuout_u32 cuout_lane_any()
{
    cuout_u32 value;
    asm volatile("" : "=r"(value));
    return value;
}

/*
 * Returns a number that differs in each inlined copy of this function in a module. That is what %= means in GCC's asm.
 * NVIDIA does not document it (measured with nvcc 13.0, and NVRTC 12.0 and 13.0).
 */
CUOUT_DETAIL_INLINE cuout_u32 cuout_lane_copy_number()
{
    cuout_u32 number;
    asm volatile("mov.u32 %0, %=;" : "=r"(number));
    return number;
}

CUOUT_DETAIL_INLINE void cuout_lane_sleep(cuout_u32 nanoseconds)
{
    __nanosleep(nanoseconds);
}

/* Returns the GPU's clock, in nanoseconds. */
CUOUT_DETAIL_INLINE cuout_u64 cuout_lane_time()
{
    cuout_u64 time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/*
 * Sets the header fields that identify the caller. A warp holds consecutive threads of its block, so one thread index
 * serves all its lanes.
 */
CUOUT_DETAIL_INLINE void cuout_lane_locate(cuout_header *header)
{
    asm("mov.u64 %0, %%gridid;" : "=l"(header->launch));
    asm("mov.u32 %0, %%smid;" : "=r"(header->multiprocessor));
    header->thread = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) - cuout_lane_index();
    header->shape = blockDim.x | blockDim.y << 16;
    header->block_x = blockIdx.x;
    header->block_yz = blockIdx.y | blockIdx.z << 16;
}

CUOUT_DETAIL_END

#endif
