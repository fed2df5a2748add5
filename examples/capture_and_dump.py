"""Captures what a CuPy kernel prints with CUDA's printf, and then dumps the array that it filled."""

import cuout
import cupy

SOURCE = r"""
extern "C" __global__ void square(float *values)
{
    values[threadIdx.x] = threadIdx.x * threadIdx.x;
    if (threadIdx.x == 3)
        printf("the last is %g\n", values[3]);
}"""

values = cupy.zeros(4, dtype="float32")
with cuout.capture() as out:
    cupy.RawKernel(SOURCE, "square")((1,), (4,), (values,))
print(repr(out.text))

with cuout.redirect("squares.cuout"):
    cuout.dump("squares", values)
print(cuout.tensors("squares.cuout")["squares"][0])
