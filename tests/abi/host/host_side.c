/* A side made of host code. It is compiled as C and as C++. */
#include "side.h"

#include "calls.h"

__attribute__((constructor)) static void add_host_side(void)
{
    struct side side = {NULL, make_call, 0, NULL, NULL};
    add_side(side);
}
