"""usage: with_cupy.py [ROUNDS]. A compile that fails is reported, and the program goes on."""

import sys

import cupy

SOURCE = """extern "C" __global__ void twice(float *p)
{
    float v = p[1];
#pragma unroll
    for (int i = 0; i < ROUNDS; i++) v = sinf(v) + i;
    p[0] *= 2;
    p[1] = v;
}
"""
x = cupy.array([21, 0], dtype="float32")
try:
    cupy.RawKernel(SOURCE, "twice", options=(f"-DROUNDS={sys.argv[1] if sys.argv[1:] else 2}",))((1,), (1,), (x,))
except cupy.cuda.compiler.CompileException as error:
    print(error)
print((x + 0).get()[0])
