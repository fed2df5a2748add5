/*
 * A warp-specialised matrix product for Hopper, with spans: C = A times B transposed. Each block takes tiles of C in
 * turn. One warp, the producer, loads pieces of A and B into a ring of stages, and two warpgroups multiply them.
 */
#pragma once

#include "hopper.cuh"

constexpr int TILE = 128, STAGES = 4, CONSUMER_WARPS = 8, THREADS = (CONSUMER_WARPS + 1) * 32;

/* A is m by k, B is n by k, and C is m by n. m and n are multiples of TILE, and k of TILE_K. */
struct Product {
    CUtensorMap a, b;
    float *c;
    int m, n, k;

    __device__ int tiles() const
    {
        return m / TILE * (n / TILE);
    }
    __device__ int row_of(int tile) const
    {
        return tile / (n / TILE) * TILE;
    }
    __device__ int column_of(int tile) const
    {
        return tile % (n / TILE) * TILE;
    }
};

struct Ring {
    nv_bfloat16 a[STAGES][TILE][TILE_K], b[STAGES][TILE][TILE_K];
    Barrier full[STAGES], empty[STAGES];
};

static __device__ void produce(cuout_timeline &timeline, const Product &product, Ring &ring)
{
    unsigned turn = 0;
    for (int tile = blockIdx.x; tile < product.tiles(); tile += gridDim.x) {
        cuout_span(timeline, "load tile", tile);
        int row = product.row_of(tile), column = product.column_of(tile);
        for (int k = 0; k < product.k; k += TILE_K, turn++) {
            int stage = turn % STAGES;
            {
                cuout_span(timeline, "wait empty", stage);
                ring.empty[stage].wait((turn / STAGES + 1) % 2); /* a new barrier counts as having ended parity 1 */
            }
            ring.full[stage].arrive_and_expect(sizeof ring.a[0] + sizeof ring.b[0]);
            load_tile(ring.a[stage], &product.a, row, k, &ring.full[stage]);
            load_tile(ring.b[stage], &product.b, column, k, &ring.full[stage]);
        }
    }
}

/* Ends the span of the product that was started in `turn`, and gives its stage back to the producer. */
static __device__ void retire(cuout_timeline &timeline, cuout_span_token wgmma, Ring &ring, unsigned turn)
{
    cuout_span_end(timeline, wgmma);
    if (threadIdx.x % 32 == 0)
        ring.empty[turn % STAGES].arrive();
}

/* Works out 64 rows of each tile, from `first_row` on. */
static __device__ void consume(cuout_timeline &timeline, const Product &product, Ring &ring, int first_row)
{
    unsigned turn = 0;
    for (int tile = blockIdx.x; tile < product.tiles(); tile += gridDim.x) {
        cuout_span(timeline, "tile", tile);
        float sums[64] = {};
        cuout_span_token previous = {};
        for (int k = 0; k < product.k; k += TILE_K, turn++) {
            int stage = turn % STAGES;
            {
                cuout_span(timeline, "wait full", stage);
                ring.full[stage].wait(turn / STAGES % 2);
            }
            /* A product runs on into the next step, so its span has a token in place of a scope. */
            cuout_span_token latest = cuout_span_begin(timeline, "wgmma", k);
            start_product(sums, ring.a[stage][first_row], ring.b[stage][0]);
            wait_for_products<1>(sums);
            if (k > 0)
                retire(timeline, previous, ring, turn - 1);
            previous = latest;
        }
        wait_for_products<0>(sums);
        retire(timeline, previous, ring, turn - 1);

        cuout_span(timeline, "store");
        size_t row = product.row_of(tile) + first_row;
        store_sums(product.c + row * product.n + product.column_of(tile), product.n, sums);
    }
}

static __global__ void __launch_bounds__(THREADS) multiply(const __grid_constant__ Product product)
{
    cuout_timeline timeline;
    extern __shared__ char shared[];
    Ring &ring = *(Ring *)(shared + -shared_address(shared) % SWIZZLE_BYTES);
    if (threadIdx.x < STAGES) {
        ring.full[threadIdx.x].init(1);
        ring.empty[threadIdx.x].init(CONSUMER_WARPS);
    }
    __syncthreads();

    int warp = __shfl_sync(~0u, threadIdx.x / 32, 0); /* so the compiler knows that a warp's lanes agree */
    if (warp < CONSUMER_WARPS)
        consume(timeline, product, ring, warp / 4 * 64);
    else if (threadIdx.x % 32 == 0)
        produce(timeline, product, ring);
}

/* Launches the product in the default stream. One block for each multiprocessor suits it. */
static cudaError_t launch(const Product &product, int blocks)
{
    constexpr int shared_bytes = sizeof(Ring) + SWIZZLE_BYTES;
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    multiply<<<blocks, THREADS, shared_bytes>>>(product);
    return cudaGetLastError();
}
