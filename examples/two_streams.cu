/* Two kernels on concurrent streams: one's text goes to a std::stringstream, and the other's to a logger. */
#include "check.h"

#include <iostream>
#include <sstream>

__global__ void solve(cuout_handle out)
{
    cuout_fprintf(out, "solver: thread %d\n", threadIdx.x);
}

__global__ void refine(cuout_handle out)
{
    cuout_fprintf(out, "residual %.2e", 1e-3f / (1 + threadIdx.x));
}

static int append(void *text, const cuout_message *message)
{
    static_cast<std::stringstream *>(text)->write(message->bytes, message->size);
    return 0;
}

static int log_line(void *, const cuout_message *message)
{
    std::clog << "[" << message->function << ", thread " << message->thread[0] << "] " << message->bytes << "\n";
    return 0;
}

int main()
{
    std::stringstream text;
    cuout_output *to_text, *to_log;
    cuout_handle text_handle, log_handle;
    check(cuout_attach());
    check(cuout_open_callback(&to_text, append, &text, NULL));
    check(cuout_open_callback(&to_log, log_line, NULL, NULL));
    check(cuout_get_handle(to_text, &text_handle));
    check(cuout_get_handle(to_log, &log_handle));

    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    solve<<<1, 2, 0, first>>>(text_handle);
    refine<<<1, 2, 0, second>>>(log_handle);
    check(cuout_close(to_text));
    check(cuout_close(to_log));
    std::cout << "The stringstream holds:\n" << text.str();
}
