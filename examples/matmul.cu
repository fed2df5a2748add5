/*
 * Runs the matrix product of matmul.cuh on a Hopper GPU, and checks it. To draw the timeline of two of its blocks:
 *
 *     CUOUT_OUTPUT=matmul.cuout CUOUT_BLOCK=0-1 ./matmul
 *     cuout trace matmul.cuout -o matmul.svg
 */
#include "check.h"
#include "matmul.cuh"

#include <random>
#include <vector>

constexpr int M = 18 * TILE, N = 22 * TILE, K = 12 * TILE_K; /* three tiles for each of an H100's 132 multiprocessors */

static void need(bool has_worked, const char *what)
{
    if (!has_worked) {
        fprintf(stderr, "cannot %s: %s\n", what, cudaGetErrorString(cudaGetLastError()));
        exit(1);
    }
}

/* Makes a matrix on the GPU for `map`, and returns a copy. Its elements are small integers, so every sum is exact. */
static std::vector<nv_bfloat16> make_matrix(CUtensorMap *map, int rows)
{
    static std::minstd_rand random;
    std::vector<nv_bfloat16> matrix(rows * K);
    for (nv_bfloat16 &element : matrix)
        element = __float2bfloat16(random() % 17 - 8.0f);
    nv_bfloat16 *on_gpu;
    size_t bytes = matrix.size() * sizeof *on_gpu;
    need(!cudaMalloc(&on_gpu, bytes) && !cudaMemcpy(on_gpu, matrix.data(), bytes, cudaMemcpyDefault), "make a matrix");
    need(describe_matrix(map, on_gpu, rows, K, TILE), "make a tensor map");
    return matrix;
}

/* Keeps cold caches, and each site's first use, out of the picture: records one block into /dev/null. */
static void warm_up(const Product &product, int blocks)
{
    cuout_output *nowhere;
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.format = CUOUT_CAPTURE;
    options.block[0].count = 1;
    check(cuout_open_path(&nowhere, "/dev/null", &options));
    check(cuout_set_default(nowhere));
    need(!launch(product, blocks), "launch");
    check(cuout_set_default(NULL));
    check(cuout_close(nowhere));
}

int main()
{
    check(cuout_attach());
    cudaDeviceProp gpu;
    need(!cudaGetDeviceProperties(&gpu, 0), "query the GPU");
    if (gpu.major != 9) {
        fprintf(stderr, "this example needs a Hopper GPU, and %s is not one\n", gpu.name);
        return 77;
    }

    Product product = {{}, {}, nullptr, M, N, K};
    std::vector<nv_bfloat16> a = make_matrix(&product.a, M), b = make_matrix(&product.b, N);
    std::vector<float> c(M * N);
    need(!cudaMalloc(&product.c, c.size() * sizeof(float)), "make the result");
    warm_up(product, gpu.multiProcessorCount);
    need(!launch(product, gpu.multiProcessorCount), "launch");
    check(cuout_sync(NULL));
    need(!cudaMemcpy(c.data(), product.c, c.size() * sizeof(float), cudaMemcpyDefault), "copy the result");

    int samples = 0, wrong = 0;
    for (int i = 0; i < M * N; i += 499, samples++) {
        float sum = 0;
        for (int k = 0; k < K; k++)
            sum += __bfloat162float(a[i / N * K + k]) * __bfloat162float(b[i % N * K + k]);
        wrong += c[i] != sum;
    }
    printf("%d x %d x %d: %d of %d sampled elements are wrong\n", M, N, K, wrong, samples);
    return wrong != 0;
}
