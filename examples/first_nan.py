"""Names the first layer of a PyTorch model that gives a NaN, while the model runs as a CUDA graph."""

import cuout
import torch
from torch import nn


class Root(nn.Module):
    """The layer with the bug: its input can be negative."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x.sqrt()


def dump_each_output(model: nn.Module) -> None:
    """Makes each module of `model` send a summary of its output."""
    for name, module in model.named_modules(prefix="model"):

        def hook(_module: nn.Module, _inputs: object, output: object, name: str = name) -> None:
            if isinstance(output, torch.Tensor):
                cuout.dump(name, output, summary=True)

        module.register_forward_hook(hook)


model = nn.Sequential(nn.Linear(64, 64, bias=False), Root(), nn.Linear(64, 8)).cuda().requires_grad_(False)
nn.init.ones_(model[0].weight)
batch = torch.ones(32, 64, device="cuda")
model(batch)  # cuBLAS must start up before a graph is captured

dump_each_output(model)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    model(batch)

for step in range(3):
    batch.fill_(1 - step)
    with cuout.capture() as out:
        graph.replay()
    bad = [line for line in out.text.splitlines() if ", 0 NaN" not in line]
    print(f"step {step}:", bad[0].partition(", hash")[0] if bad else "no NaN")
