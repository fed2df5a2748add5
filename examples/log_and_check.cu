/* A solver logs its state at each step, gives up too soon, and fails its own check. */
#include "check.h"

#include <cuout.h>

struct State {
    int step;
    float residual;
};
CUOUT_STRUCT(State, step, residual);

__global__ void solve()
{
    State state = {0, 1};
    for (; state.step < 2; state.step++, state.residual /= 2)
        cuout_print("{}\n", state);
    cuout_log(CUOUT_WARN, "gave up after %d steps", state.step);
    cuout_check(state.residual < 0.1f, "it is %g", state.residual);
}

int main()
{
    check(cuout_attach());
    solve<<<1, 1>>>();
    check(cuout_sync(NULL));
}
