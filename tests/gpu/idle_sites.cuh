/*
 * Working kernels with sites that never run, for each kind of site. The benchmark times them, and a test counts their
 * registers. With the drop-in header, printf is a cuout site and (printf) is the built-in.
 */
#pragma once

#include <cuout/dropin.cuh>

#include <cstdio>

enum class Site {
    none,
    built_in,
    cuout_printf,
    cuout_log,
    cuout_assert,
    cuout_check,
    cuout_write,
    drop_in,
    switched_off
};

/* The cheapest switch that a program could put before the built-in printf. Nothing turns it on. */
static __constant__ bool is_switched_on;

enum : unsigned { THREADS = 256, GRID = 16384 }; /* in a block; and the side of the kernels' square arrays */

/* The site of a kernel whose Kind is cuout_write. */
template <Site Kind, class... Values>
static __device__ __forceinline__ void write_values(bool bad, [[maybe_unused]] Values... values)
{
    if (Kind == Site::cuout_write && bad) {
        float record[] = {(float)values...};
        cuout_write({}, record, sizeof record);
    }
}

/* The site of a kernel whose Kind is not cuout_write. It runs if `bad` holds. */
#define REPORT(bad, ...)                                   \
    do {                                                   \
        if constexpr (Kind == Site::built_in) {            \
            if (bad)                                       \
                (printf)(__VA_ARGS__);                     \
        } else if constexpr (Kind == Site::switched_off) { \
            if (bad && is_switched_on)                     \
                (printf)(__VA_ARGS__);                     \
        } else if constexpr (Kind == Site::drop_in) {      \
            if (bad)                                       \
                printf(__VA_ARGS__);                       \
        } else if constexpr (Kind == Site::cuout_printf) { \
            if (bad)                                       \
                cuout_printf(__VA_ARGS__);                 \
        } else if constexpr (Kind == Site::cuout_log) {    \
            if (bad)                                       \
                cuout_log(CUOUT_WARN, __VA_ARGS__);        \
        } else if constexpr (Kind == Site::cuout_assert) { \
            cuout_assert(!(bad), __VA_ARGS__);             \
        } else if constexpr (Kind == Site::cuout_check) {  \
            cuout_check(!(bad), __VA_ARGS__);              \
        }                                                  \
    } while (0)

/* A site of any Kind, with only numbers. */
#define WATCH(bad, format, ...)               \
    do {                                      \
        REPORT(bad, format, __VA_ARGS__);     \
        write_values<Kind>(bad, __VA_ARGS__); \
    } while (0)

static __device__ __forceinline__ unsigned element()
{
    return blockIdx.y * GRID + blockIdx.x * blockDim.x + threadIdx.x;
}

/* These run on a grid of GRID / THREADS by GRID blocks. */

template <Site Kind> static __device__ __forceinline__ void relax_point(const float *x, float *y)
{
    unsigned row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x, at = row * GRID + column;
    bool inside = row && column && row < GRID - 1 && column < GRID - 1;
    float value = inside ? 0.2f * (x[at] + x[at - 1] + x[at + 1] + x[at - GRID] + x[at + GRID]) : x[at];
    WATCH(value != value, "%f at %u, %u\n", value, row, column);
    y[at] = value;
}

template <Site Kind> __global__ void stencil(const float *x, float *y)
{
    relax_point<Kind>(x, y);
}

/* A multiprocessor of these architectures holds 2,048 threads, and any other at least half that. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define MOST_BLOCKS 8
#else
#define MOST_BLOCKS 4
#endif

template <Site Kind> __global__ void __launch_bounds__(THREADS, MOST_BLOCKS) bounded_stencil(const float *x, float *y)
{
    relax_point<Kind>(x, y);
}

template <Site Kind> __global__ void saxpy(const float *x, float *y)
{
    unsigned at = element();
    float input = x[at];
    REPORT(input != input, "%s %f\n", "x", input);
    write_values<Kind>(input != input, input);
    float value = 0.5f * input + 0.5f * y[at];
    WATCH(value != value, "%f at %u\n", value, at);
    y[at] = value;
}

template <Site Kind> __global__ void gather(const float *x, float *y)
{
    if (blockIdx.y % 8)
        return;
    unsigned at = element();
    float sum = 0;
    for (unsigned i = 0; i < 8; i++) {
        float value = x[(at + i * GRID * 2049u) % (GRID * GRID)];
        WATCH(value != value, "%f at %u, %u\n", value, at, i);
        sum += value;
    }
    y[at] = sum;
}

/* Keeps `Live` values in registers across its site. */
template <Site Kind, int Live = 96> __global__ void heavy(const float *x, float *y)
{
    if (blockIdx.y % 4)
        return;
    unsigned at = element();
    float values[Live], sum = 0;
#pragma unroll
    for (int i = 0; i < Live; i++)
        values[i] = x[at] + i;
#pragma unroll 1
    for (int round = 0; round < 8; round++) {
        WATCH(values[0] != values[0], "%f at %u, %d\n", values[0], at, round);
#pragma unroll
        for (int i = 0; i < Live; i++)
            values[i] = values[i] * 0.5f + values[(i + 7) % Live] * 0.25f;
    }
#pragma unroll
    for (int i = 0; i < Live; i++)
        sum += values[i];
    y[at] = sum;
}

/* Finds the root of t^3 + t = 10 x by bisection, with five sites. */
template <Site Kind> __global__ void bisection(const float *x, float *y)
{
    if (blockIdx.y % 4)
        return;
    unsigned at = element();
    float target = 10 * x[at], low = 0, high = target + 1;
    auto residual = [&](float t) { return t * t * t + t - target; };
    WATCH(target != target, "input %u is %f\n", at, target);
    WATCH(residual(low) * residual(high) > 0, "%u has no root in [%f, %f]\n", at, low, high);
    int step = 0;
    for (; step < 64 && high - low > 1e-5f; step++) {
        float middle = 0.5f * (low + high), value = residual(middle);
        WATCH(value != value, "%u: f(%f) is %f in step %d\n", at, middle, value, step);
        if (value > 0)
            high = middle;
        else
            low = middle;
    }
    WATCH(step == 64, "%u did not converge: [%f, %f]\n", at, low, high);
    WATCH(fabsf(residual(low)) > 1, "%u has residual %f after %d steps\n", at, residual(low), step);
    y[at] = low;
}

/*
 * Squares a matrix of SIDE by SIDE, on a grid of SIDE / TILE by SIDE / TILE blocks. A block makes a tile of y from
 * slices in shared memory, and a thread a patch of it in registers.
 */
enum : unsigned { SIDE = 4096, TILE = 128, DEPTH = 8, PATCH = 8 };

template <Site Kind> __global__ void product(const float *x, float *y)
{
    enum : unsigned { ACROSS = TILE / PATCH };
    __shared__ float left[DEPTH][TILE + 4], right[DEPTH][TILE];
    unsigned top = blockIdx.y * TILE, edge = blockIdx.x * TILE, row = threadIdx.x / ACROSS,
             column = threadIdx.x % ACROSS;
    float sums[PATCH][PATCH] = {};
    for (unsigned k = 0; k < SIDE; k += DEPTH) {
        for (unsigned i = threadIdx.x; i < TILE * DEPTH; i += THREADS) {
            left[i % DEPTH][i / DEPTH] = x[(top + i / DEPTH) * SIDE + k + i % DEPTH];
            right[i / TILE][i % TILE] = x[(k + i / TILE) * SIDE + edge + i % TILE];
        }
        __syncthreads();
#pragma unroll
        for (unsigned d = 0; d < DEPTH; d++)
#pragma unroll
            for (unsigned i = 0; i < PATCH * PATCH; i++)
                sums[i / PATCH][i % PATCH] += left[d][row * PATCH + i / PATCH] * right[d][column + i % PATCH * ACROSS];
        __syncthreads();
    }
    float total = 0;
#pragma unroll
    for (unsigned i = 0; i < PATCH * PATCH; i++)
        total += y[(top + row * PATCH + i / PATCH) * SIDE + edge + column + i % PATCH * ACROSS] =
            sums[i / PATCH][i % PATCH];
    WATCH(total != total, "%f at %u, %u\n", total, top + row * PATCH, edge + column);
}
