"""Collects what a Triton kernel prints, with the thread that printed each line."""

import cuout
import torch
import triton
import triton.language as tl


@triton.jit
def show(values):
    tl.device_print("value", tl.load(values + tl.arange(0, 128)))


values = 10 * torch.arange(128, device="cuda", dtype=torch.int32)
with cuout.capture(lossless=True) as out:  # before the kernel's first run
    show[(1,)](values)

print(f"{len(out.messages)} lines, lossless: {out.lossless}")
for message in sorted(out.messages, key=lambda message: message.thread)[:2]:
    print(message.function, message.thread, message.text, end="")
