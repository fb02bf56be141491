"""What NVRTC lends stays until the program is destroyed, and what a caller gives may go once the call returns."""

import os
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_void_p
from pathlib import Path

from calls import CUBIN, PTX, compile_source, fetch, library, link, show, words

nvrtc, program, names = library("nvrtc"), c_void_p(), []
nvrtc.nvrtcCreateProgram(byref(program), b"template <int M> __global__ void k(int *p) { *p = M; }", b"k", 0, None, None)
nvrtc.nvrtcAddNameExpression(program, b"k<N>")
for value in ("1", "2", "nonsense", "3"):
    status = nvrtc.nvrtcCompileProgram(program, 2, words(["-arch=sm_90", f"-DN={value}"]))
    names.append(c_char_p())
    found = nvrtc.nvrtcGetLoweredName(program, b"k<N>", byref(names[-1]))
    print(status, found, [name.value for name in names])
    show({kind: fetch(nvrtc, f"nvrtcGet{kind}", program) for kind in ("ProgramLog", "PTX", "CUBIN")})
cancel = CFUNCTYPE(c_int, c_void_p, c_void_p)(lambda *_: 1)
nvrtc.nvrtcSetFlowCallback(program, cancel, None)
print(nvrtc.nvrtcCompileProgram(program, 1, words(["-DN=4"])), [name.value for name in names])
nvrtc.nvrtcDestroyProgram(byref(program))

caller = compile_source("__device__ int half(int); __global__ void k(int *p) { *p = half(*p); }", "-arch=sm_90", "-dc")
callee = compile_source("__device__ int half(int x) { return x / 2; }", "-arch=sm_90", "-dc")
Path("caller.cubin").write_bytes(caller["CUBIN"])
show(link([(CUBIN, "caller.cubin", None)], "-arch=sm_90"))


def fleeting_inputs():
    """The second is known only to this process, by which time the first is gone."""
    Path("caller.ptx").write_bytes(caller["PTX"])
    yield PTX, "caller.ptx", None
    Path("caller.ptx").unlink()
    fd = os.memfd_create("callee")
    os.write(fd, callee["PTX"])
    yield PTX, f"/proc/self/fd/{fd}", None


show(link(fleeting_inputs(), "-arch=sm_90"))
