/* Compiled only: C takes a header's declarations, and refuses the call. */
#include <cuout.h>

struct pair {
    int first, second;
};
CUOUT_STRUCT(struct pair, first, second);

void call(struct pair pair)
{
    cuout_print("{}", pair);
}
