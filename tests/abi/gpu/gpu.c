/* The streams and the status word of the sides on a GPU. */
#include "gpu.h"

#include "check.h"

cudaStream_t stream_of(int number)
{
    static cudaStream_t streams[STREAMS];
    if (!streams[number])
        OK(cudaStreamCreateWithFlags(&streams[number], cudaStreamNonBlocking));
    return streams[number];
}

void wait_for_device(void)
{
    OK(cudaGetLastError());
    OK(cudaDeviceSynchronize());
}

int *status_word(void)
{
    static void *word;
    if (!word)
        OK(cudaMalloc(&word, sizeof(int)));
    return word;
}

int read_status(void)
{
    int status;
    return cudaMemcpy(&status, status_word(), sizeof status, cudaMemcpyDeviceToHost) ? CUOUT_ERR_CUDA : status;
}
