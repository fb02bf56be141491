import torch
import triton
import triton.language as tl


@triton.jit
def twice(p):
    tl.store(p, tl.load(p) * 2)


x = torch.tensor([21.0], device="cuda")
twice[(1,)](x)
print(x.item())
