/* A second module for subject.cu. */
#include <stdio.h>

__global__ void elsewhere()
{
    printf("elsewhere\n");
}
