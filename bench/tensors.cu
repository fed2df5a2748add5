/* The benchmark's rows for dumping tensors, and for reading them back. */
#include "bench.cuh"

static void dump_and_sync(const float *data, long long rows, long long row_stride, long long column_stride, int flags)
{
    long long shape[] = {rows, 4096}, strides[] = {row_stride, column_stride};
    cuout_tensor tensor = {data, CUOUT_FLOAT32, 2, shape, strides};
    OK(cuout_dump(nullptr, "x", &tensor, flags, nullptr));
    OK(cuout_sync(nullptr));
}

template <class Work> double seconds_of(int runs, Work work)
{
    return median_of(runs, [&] {
        double since = seconds();
        work();
        return seconds() - since;
    });
}

static void read_tensors(const TempFile &file, size_t count)
{
    cuout_tensors *tensors;
    cuout_dumped *dumped;
    OK(cuout_tensors_open(&tensors, file.path.c_str()));
    for (; count--; cuout_dumped_free(dumped))
        OK(cuout_tensors_next(tensors, &dumped));
    OK(cuout_tensors_close(tensors));
}

static void read_whole(const TempFile &file)
{
    size_t size = lseek(file.fd, 0, SEEK_END);
    char *bytes = (char *)malloc(size);
    SAME(pread(file.fd, bytes, size, 0), size);
    free(bytes);
}

void compare_tensors()
{
    cuout_options options = CUOUT_OPTIONS_INIT;
    options.format = CUOUT_CAPTURE;
    fputc('\n', report);
    for (long long rows : {4096, 40960}) {
        size_t bytes = rows * 4096 * sizeof(float);
        float *data, *pinned;
        OK(cudaMalloc(&data, bytes));
        OK(cudaMemset(data, 1, bytes));
        OK(cudaMallocHost(&pinned, bytes));
        double copy = seconds_of(7, [&] { OK(cudaMemcpy(pinned, data, bytes, cudaMemcpyDeviceToHost)); });
        auto report_dump = [&](const char *name, long long row_stride, long long column_stride, int flags) {
            double taken = seconds_of(7, [&] { dump_and_sync(data, rows, row_stride, column_stride, flags); });
            fprintf(report, "%4zu MiB %-34s %8.2f ms %7.1f GB/s, %4.0f%% of a pinned copy\n", bytes >> 20, name,
                    taken * 1e3, bytes / taken / 1e9, 100 * copy / taken);
        };
        start(0, destination, &options);
        report_dump("dump", 4096, 1, 0);
        report_dump("dump, transposed", 1, rows, 0);
        report_dump("dump, summary only", 4096, 1, CUOUT_SUMMARY_ONLY);
        OK(cuout_shutdown());

        TempFile file;
        start(0, file.path.c_str(), &options);
        double written = seconds_of(1, [&] { dump_and_sync(data, rows, 4096, 1, 0); });
        OK(cuout_shutdown());
        double plain = seconds_of(5, [&] { read_whole(file); }), ours = seconds_of(5, [&] { read_tensors(file, 1); });
        fprintf(report, "%4zu MiB into a file in %.1f ms; read back in %.1f ms, %.2fx of reading the file\n",
                bytes >> 20, written * 1e3, ours * 1e3, ours / plain);
        OK(cudaFreeHost(pinned));
        OK(cudaFree(data));
    }
}
