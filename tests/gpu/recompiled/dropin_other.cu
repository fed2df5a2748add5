/* A second file of dropin.cu's program, which knows nothing of cuout. */
#include <stdio.h>

static __global__ void speak(int number)
{
    printf("other file %d\n", number);
}

void print_in_other_file(int number)
{
    speak<<<1, 1>>>(number);
}
