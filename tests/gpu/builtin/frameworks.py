"""`frameworks.py NAME` prints, or fails an assert, from that framework's unchanged kernels."""

import sys

LULL = 1000  # launches, after which cuout watches only for a printing kernel that has been looked up


def with_cupy():
    import cupy

    module = cupy.RawModule(
        code=r"""extern "C" __global__ void silent() {}
        extern "C" __global__ void greet() { printf("cupy %zu\n", (size_t)blockIdx.x); }"""
    )
    silent = module.get_function("silent")
    for _ in range(LULL):
        silent((1,), (1,), ())
    module.get_function("greet")((100000,), (1,), ())
    cupy.cuda.Device().synchronize()


def with_triton():
    import torch
    import triton
    import triton.language as tl

    globals()["tl"] = tl  # Triton looks a kernel's names up there

    @triton.jit
    def show(values):
        tl.device_print("value", tl.load(values + tl.arange(0, 128)))

    values = torch.arange(128, device="cuda", dtype=torch.int32)
    launch = show.warmup(values, grid=(1,))[(1, 1, 1)]  # loads the kernel and looks it up
    for _ in range(LULL):
        values += 0
    launch(values)
    torch.cuda.synchronize()


def with_torch():
    import torch

    values = torch.ones(64, 64, device="cuda")
    print(int((values @ values).sum()))
    try:
        values[0][torch.tensor([99], device="cuda")].cpu()
    except RuntimeError as error:
        print(str(error).splitlines()[0])


{"cupy": with_cupy, "triton": with_triton, "torch": with_torch}[sys.argv[1]]()
