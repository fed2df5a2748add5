/* Two threads each print a tensor with CuTe's own print_tensor. Compile with -include cuout/dropin.cuh. */
#include "../check.h"

#include <cute/tensor.hpp>

__global__ void show()
{
    using namespace cute;
    Tensor tile = make_tensor<int>(Shape<_2, _3>{});
    for (int i = 0; i < size(tile); i++)
        tile(i) = 10 * threadIdx.x + i;
    print_tensor(tile, false); /* false leaves out the line with the tensor's address and layout */
}

int main()
{
    check(cuout_attach());
    show<<<1, 2>>>();
    check(cuout_sync(NULL));
}
