/* Ordinary code with a printf, which is grafted and run before any of the program's code is bound to the hook. */
#include <stdio.h>

extern "C" __global__ void cuout_self_test(unsigned long long *answer)
{
    unsigned long long kept = clock64();
    int count = printf("%d %s %.1f;", threadIdx.x + 7, "rebound", 0.5);
    if (!threadIdx.x)
        *answer = kept <= (unsigned long long)clock64() ? count : 0;
}
