/* One rank of an MPI job, which logs a solver's progress. With no GPU, the solver runs on the CPU. */
#include "../check.h"

#include <cuout.h>

__host__ __device__ void solve()
{
    float residual = 1;
    for (int step = 0; step < 2; step++)
        cuout_log(CUOUT_INFO, "step %d, residual %.2f", step, residual /= 2);
    cuout_log(CUOUT_WARN, "not converged");
}

__global__ void solve_on_gpu()
{
    solve();
}

int main()
{
    int devices;
    if (cudaGetDeviceCount(&devices) == cudaSuccess) {
        const char *local_rank = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
        cudaSetDevice(local_rank ? atoi(local_rank) % devices : 0);
        check(cuout_attach());
        solve_on_gpu<<<1, 1>>>();
    } else {
        solve();
    }
    check(cuout_sync(NULL));
}
