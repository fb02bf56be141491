"""usage: with_triton.py [ROUNDS]. A compile that fails is reported, and the program goes on."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def twice(p, ROUNDS: tl.constexpr):
    v = tl.load(p + 1 + tl.arange(0, 512))
    for i in tl.static_range(ROUNDS):
        v = tl.div_rn(v + i, tl.sqrt_rn(v * v + 1))
    tl.store(p + 1 + tl.arange(0, 512), v)
    tl.store(p, tl.load(p) * 2)


x = torch.full([513], 21.0, device="cuda")
try:
    twice[(1,)](x, int(sys.argv[1]) if sys.argv[1:] else 2)
except triton.errors.TritonError as error:
    print(error)
print(x[0].item())
