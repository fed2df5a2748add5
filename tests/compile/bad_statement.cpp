/* Compiled only, as C++ and CUDA, with STATEMENT as a note or a span. */
#include <cuout.h>

#define TEXT_15 "fifteen bytes, "
#define TEXT_60 TEXT_15 TEXT_15 TEXT_15 TEXT_15
#define TEXT_255 TEXT_60 TEXT_60 TEXT_60 TEXT_60 TEXT_15

#ifdef __CUDACC__
__global__
#endif
    void
    call([[maybe_unused]] const char *text, [[maybe_unused]] int *numbers)
{
    cuout_timeline timeline;
    STATEMENT;
}
