"""Prints what a caller sees of compiles and links of every sort."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from calls import LTOIR, PTX, compile_source, link, show

SCALE = '#include "lib/factor.h"\ntemplate <int N> __global__ void scale(float *p) { int unused; *p *= N * FACTOR; }'
CALLER = "extern __device__ float half(float);\n__global__ void caller(float *p) { *p = half(*p); }"
CALLEE = "__device__ float half(float x) { return x / 2; }"


def scale(n, *options):
    headers = {"lib/factor.h": "#define FACTOR 3"}
    return compile_source(SCALE, "-arch=sm_90", *options, name="scale.cu", headers=headers, expressions=[f"scale<{n}>"])


show(scale(1))
show(compile_source("syntax error", name=None))
show(compile_source("", "--no-such-option"))
show(compile_source(CALLEE, callback=lambda *_: 1))
with ThreadPoolExecutor(3) as pool:
    for seen in pool.map(scale, range(2, 5)):
        show(seen)
if (child := os.fork()) == 0:
    show(scale(5))
    os._exit(0)
assert os.wait()[0] == child
os.closerange(3, 100)
show(scale(6))

Path("common.h").write_text("#pragma once\n__device__ inline int one() { return 1; }\n")
for n in range(2):
    seen = compile_source(f'#include "common.h"\n__global__ void k(int *p) {{ *p = one() + {n}; }}', "-pch")
    show(seen | {"ProgramLog": re.sub(rb"pch_\d+", b"pch_PID", seen["ProgramLog"])})


def parts(kind, output, *options):
    """Each is compiled while the link is open."""
    for name, source in (("caller", CALLER), ("callee", CALLEE)):
        yield kind, name, compile_source(source, "-arch=sm_90", "-dc", *options, name=f"{name}.cu")[output]


show(link(parts(LTOIR, "LTOIR", "-dlto"), "-arch=sm_90", "-lto"))
Path("callee.ptx").write_bytes(compile_source(CALLEE, "-dc")["PTX"])
show(link([next(parts(PTX, "PTX")), (PTX, "callee.ptx", None)], "-arch=sm_90"))
show(link([(PTX, "bad.ptx", b".version 8.0\n.target sm_90\nnonsense\0")], "-arch=sm_90"))
try:
    print("an unknown child:", os.wait())
except ChildProcessError:
    print("no child")
