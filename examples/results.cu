/* Four kernels loop, and now and then one has a result. A second thread reads each as it comes, with no sync or copy.
 */
#include "check.h"

#include <thread>

enum { LOOPS = 64000 };

__global__ void stage(cuout_handle results, unsigned long long loop, unsigned number)
{
    if (loop % 4 == number && threadIdx.x == loop % 256)
        cuout_write(results, &loop, sizeof loop);
}

static void read_results(cuout_output *queue)
{
    unsigned long long result, count = 0, sum = 0;
    size_t size;
    int status;
    while (!(status = cuout_read(queue, &result, sizeof result, &size, CUOUT_FOREVER))) {
        count++;
        sum += result;
    }
    check(status == CUOUT_END ? CUOUT_OK : status);
    printf("%llu results, which add up to %llu\n", count, sum);
}

int main()
{
    cuout_output *queue;
    cuout_handle results;
    check(cuout_attach());
    check(cuout_open_queue(&queue, NULL));
    check(cuout_get_handle(queue, &results));
    std::thread reader(read_results, queue);
    for (int loop = 0; loop < LOOPS; loop++)
        for (int number = 0; number < 4; number++)
            stage<<<1, 256>>>(results, loop, number);
    check(cuout_finish(queue, NULL)); /* the reader gets CUOUT_END once the stream is here */
    reader.join();
    check(cuout_close(queue));
}
