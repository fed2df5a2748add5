/* For programs that include or compile cuPrintf.cu. The header has everything, so any number of files may. */
#include "cuPrintf.cuh"
