"""Compiles for a named GPU, so it needs none. Usage: kernels.py STEPS CAPABILITY..."""

import hashlib
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def damp(x, k):
    return tl.sqrt_rn(tl.div_rn(x, k + 1.5))


@triton.jit
def relax(p, STEPS: tl.constexpr):
    at = tl.arange(0, 512)
    x = tl.load(p + at)
    for i in tl.static_range(STEPS):
        x = damp(x, tl.load(p + i))
    tl.store(p + at, x / tl.sum(x))


def build(steps, capability):
    names_constants = tuple(map(int, triton.__version__.split(".")[:2])) >= (3, 3)
    signature = {"p": "*fp32", **({"STEPS": "constexpr"} if names_constants else {})}
    kernel = triton.compile(ASTSource(relax, signature, {"STEPS": steps}), target=GPUTarget("cuda", capability, 32))
    return hashlib.sha256(kernel.asm["cubin"]).hexdigest()


if __name__ == "__main__":
    print([build(int(sys.argv[1]), int(capability)) for capability in sys.argv[2:]])
