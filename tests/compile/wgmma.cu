/* Compiled only, for what ptxas says of it. SITE is a Site. */
#include "../gpu/wgmma.cuh"

template __global__ void pipeline<Site::SITE>(float *, int, int);
