"""Indexes past the end of a tensor, which fails an assert in one of PyTorch's own kernels."""

import torch

values = torch.ones(4, device="cuda")
try:
    values[torch.tensor([99], device="cuda")].cpu()
except RuntimeError as error:
    print(str(error).splitlines()[0])
