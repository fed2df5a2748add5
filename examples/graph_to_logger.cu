/* A CUDA graph is replayed three times, and a callback takes each line that its kernel prints. */
#include <cuout/cuout.hpp>

#include <iostream>

__device__ int replays;

__global__ void count(cuout_handle log)
{
    cuout_fprintf(log, "replay %d\n", replays++);
}

int main()
try {
    cuout::output log = cuout::open_callback(
        [](const cuout_message &message) { std::cout << message.function << " says: " << message.bytes; });
    cuout_handle handle = log.handle();

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    count<<<1, 1, 0, cudaStreamPerThread>>>(handle);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&runnable, graph);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(runnable, cudaStreamPerThread);
    log.close(); /* waits for the replays, and throws if a line was lost */
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
