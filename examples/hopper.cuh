/* Hopper's barriers, tensor copies (TMA) and warpgroup products (wgmma), as much of them as matmul.cuh needs. */
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>
#include <cuout.h>
#include <stdint.h>

#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#error "wgmma needs Hopper: compile with -gencode arch=compute_90a,code=sm_90a"
#endif

/* A row of a tile in shared memory is 128 bytes. TMA swizzles each 8 rows as wgmma expects, if they are aligned. */
constexpr int TILE_K = 64, SWIZZLE_BYTES = 1024;

__device__ inline uint32_t shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

struct Barrier {
    uint64_t state;

    __device__ void init(int arrivals)
    {
        asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(shared_address(this)), "r"(arrivals)
                     : "memory");
    }

    __device__ void arrive()
    {
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
    }

    /* Arrives, and keeps the phase open until copies have brought `bytes`. */
    __device__ void arrive_and_expect(int bytes)
    {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                     : "memory");
    }

    /* Waits a short while for the phase with this parity to end. Returns true if it has. */
    __device__ bool try_wait(int parity)
    {
        uint32_t has_ended;
        asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"
                     : "=r"(has_ended)
                     : "r"(shared_address(this)), "r"(parity)
                     : "memory");
        return has_ended;
    }

    /* Waits for the phase with this parity to end. After some seconds it traps, and cuout then prints the notes. */
    __device__ void wait(int parity)
    {
        if (try_wait(parity))
            return;
        cuout_note("waits for the barrier at %#x, parity %d", shared_address(this), parity);
        for (long long start = clock64(); !try_wait(parity);)
            if (clock64() - start > 5000000000)
                __trap(); /* ptxas says (C7517) that it waits for wgmma before this trap, which costs nothing */
    }
};

/* Describes a row-major matrix to TMA, in tiles of `tile_rows` by TILE_K. Returns false if the driver refuses. */
inline bool describe_matrix(CUtensorMap *map, nv_bfloat16 *matrix, unsigned rows, unsigned columns, unsigned tile_rows)
{
    void *encode = nullptr; /* the runtime finds the driver's function, so the program need not link libcuda */
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &encode, cudaEnableDefault);
#endif
    cuuint64_t size[] = {columns, rows}, row_bytes = columns * sizeof *matrix;
    cuuint32_t tile[] = {TILE_K, tile_rows}, steps[] = {1, 1};
    return encode && reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
                         map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, matrix, size, &row_bytes, tile, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

/* Starts to copy the tile at `row` and `column` into shared memory. The barrier counts the bytes as they come. */
__device__ inline void load_tile(void *to, const CUtensorMap *map, int row, int column, Barrier *barrier)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
                 "l"(map), "r"(column), "r"(row), "r"(shared_address(barrier))
                 : "memory");
}

/* Returns wgmma's descriptor of rows that TMA has loaded: their address, the step to the next 8, and their swizzle. */
__device__ inline uint64_t describe_rows(const nv_bfloat16 *first)
{
    return (shared_address(first) & 0x3ffff) >> 4 | 1ull << 16 | uint64_t{SWIZZLE_BYTES >> 4} << 32 | 1ull << 62;
}

#define SUMS_4(s, i) "+f"(s[i]), "+f"(s[i + 1]), "+f"(s[i + 2]), "+f"(s[i + 3])
#define SUMS_16(s, i) SUMS_4(s, i), SUMS_4(s, i + 4), SUMS_4(s, i + 8), SUMS_4(s, i + 12)
#define SUMS_64(s) SUMS_16(s, 0), SUMS_16(s, 16), SUMS_16(s, 32), SUMS_16(s, 48)

/* Starts to add the product of 64 rows at `a` and 128 rows at `b`, transposed, to a warpgroup's sums. */
__device__ inline void start_product(float (&sums)[64], const nv_bfloat16 *a, const nv_bfloat16 *b)
{
    uint64_t a_rows = describe_rows(a), b_rows = describe_rows(b);
    asm volatile("wgmma.fence.sync.aligned;" : SUMS_64(sums)::"memory");
#pragma unroll
    for (int k = 0; k < TILE_K; k += 16) /* a descriptor's address counts in 8 elements */
        asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
                     "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                     "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                     "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
                     "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                     "}, %64, %65, 1, 1, 1, 0, 0;"
                     : SUMS_64(sums)
                     : "l"(a_rows + k / 8), "l"(b_rows + k / 8));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/* Waits until at most `Running` of the warp's products are still running. */
template <int Running> __device__ inline void wait_for_products(float (&sums)[64])
{
    asm volatile("wgmma.wait_group.sync.aligned %64;" : SUMS_64(sums) : "n"(Running) : "memory");
}

/* Stores a warpgroup's sums as the 64 by 128 elements at `to`. Each thread has pairs of columns in two rows. */
__device__ inline void store_sums(float *to, int stride, const float (&sums)[64])
{
    int warp = threadIdx.x / 32 % 4, lane = threadIdx.x % 32;
    to += (warp * 16 + lane / 4) * stride + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 16; i++) {
        *(float2 *)(to + i * 8) = {sums[i * 4], sums[i * 4 + 1]};
        *(float2 *)(to + i * 8 + 8 * stride) = {sums[i * 4 + 2], sums[i * 4 + 3]};
    }
}
