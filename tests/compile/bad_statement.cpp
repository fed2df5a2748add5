/* Compiled only, as C++ and CUDA, with STATEMENT as a note, a span or a cuout_print. */
#include <cuout.h>

#define TEXT_15 "fifteen bytes, "
#define TEXT_60 TEXT_15 TEXT_15 TEXT_15 TEXT_15
#define TEXT_255 TEXT_60 TEXT_60 TEXT_60 TEXT_60 TEXT_15

struct Undeclared {
    int first;
    double second;
};
struct Holder {
    Undeclared inner;
};
CUOUT_STRUCT(Holder, inner);
struct Large {
    const char *names[65];
};
CUOUT_STRUCT(Large, names);
struct Deep {
    const char *name[1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1];
};
CUOUT_STRUCT(Deep, name);

#ifdef __CUDACC__
__global__
#endif
    void
    call([[maybe_unused]] const char *text, [[maybe_unused]] int *numbers)
{
    cuout_timeline timeline;
    STATEMENT;
}
