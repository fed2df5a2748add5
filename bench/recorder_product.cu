/* The benchmark's rows for the example's matrix product, with its timeline off and on. It is built for Hopper. */
#include "../examples/matmul.cuh"
#include "recorder.cuh"

cudaError_t launch_silent(const Product &product, int blocks);

/* A consumer has 156 events in a launch, so its track holds a first launch and the timed ones. */
enum { TILES_A_BLOCK = 3, STEPS = 12, LAUNCHES = 10 };
constexpr size_t SPANS_A_BLOCK = TILES_A_BLOCK * (CONSUMER_WARPS * (2 + 2 * STEPS) + 1 + STEPS);

/* Makes a matrix of ones for `map`. It lasts until the program ends. */
static void make_ones(CUtensorMap *map, int rows, int columns)
{
    std::vector<nv_bfloat16> ones(rows * columns, __float2bfloat16(1));
    nv_bfloat16 *matrix;
    OK(cudaMalloc(&matrix, ones.size() * sizeof *matrix));
    OK(cudaMemcpy(matrix, ones.data(), ones.size() * sizeof *matrix, cudaMemcpyDefault));
    CHECK(describe_matrix(map, matrix, rows, columns, TILE));
}

void compare_products(int multiprocessors)
{
    const struct {
        const char *name;
        cudaError_t (*launch)(const Product &, int);
        cuout_timeline_mode mode;
        int blocks; /* that are recorded */
    } variants[] = {{"compiled out", launch_silent, CUOUT_TIMELINE_OFF, 0},
                    {"timeline and notes switched off", launch, CUOUT_TIMELINE_OFF, 0},
                    {"two blocks, to host memory", launch, CUOUT_TIMELINE_HOST, 2},
                    {"all blocks, to device memory", launch, CUOUT_TIMELINE_DEVICE, multiprocessors}};
    Product product = {{}, {}, nullptr, multiprocessors * TILE, TILES_A_BLOCK * TILE, STEPS * TILE_K};
    std::vector<float> c(product.m * product.n);
    make_ones(&product.a, product.m, product.k);
    make_ones(&product.b, product.n, product.k);
    OK(cudaMalloc(&product.c, c.size() * sizeof(float)));

    std::vector<double> us = medians_in_turns(std::size(variants), 7, [&](size_t i) {
        OK(cuout_set_notes(variants[i].blocks != 0));
        Capture capture(variants[i].mode, variants[i].blocks);
        OK(cudaMemset(product.c, 0, c.size() * sizeof(float)));
        OK(variants[i].launch(product, multiprocessors)); /* and the timed launches queue up behind it */
        double ms = time_on_gpu([&] {
            for (int run = 0; run < LAUNCHES; run++)
                CHECK(!variants[i].launch(product, multiprocessors));
        });
        SAME(capture.count(), (1 + LAUNCHES) * variants[i].blocks * SPANS_A_BLOCK);
        OK(cudaMemcpy(c.data(), product.c, c.size() * sizeof(float), cudaMemcpyDefault));
        SAME(std::count(c.begin(), c.end(), (float)product.k), c.size());
        return 1e3 * ms / LAUNCHES;
    });
    OK(cudaFree(product.c));
    fprintf(report, "\nmatrix product, %d x %d x %d, with %zu spans a block\n", product.m, product.n, product.k,
            SPANS_A_BLOCK);
    for (size_t i = 0; i < us.size(); i++)
        fprintf(report, "  %-40s %9.1f us %+7.1f%%\n", variants[i].name, us[i], percent_over(us[i], us[0]));
}
