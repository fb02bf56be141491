"""NVRTC and nvJitLink as CuPy calls them: opened by their full paths. Each function gives all that a caller can see."""

import ctypes
import functools
import hashlib
import os
from ctypes import byref, c_char_p, c_size_t, c_void_p

CUBIN, PTX, LTOIR = 1, 2, 3


@functools.cache
def library(name):
    return ctypes.CDLL(f"{os.environ['JIT_LIBRARIES']}/lib{name}.so")


def words(strings):
    return (c_char_p * len(strings))(*(string.encode() for string in strings))


def fetch(source, getter, handle):
    size = c_size_t()
    status = getattr(source, f"{getter}Size")(handle, byref(size))
    content = ctypes.create_string_buffer(size.value + 1)
    return status or getattr(source, getter)(handle, content) or content.raw[: size.value]


def compile_source(source, *options, name="kernel.cu", headers=None, expressions=(), callback=None):
    nvrtc, program, headers = library("nvrtc"), c_void_p(), headers or {}
    contents, names = words(list(headers.values())), words(list(headers))
    nvrtc.nvrtcCreateProgram(byref(program), source.encode(), name and name.encode(), len(headers), contents, names)
    for expression in expressions:
        nvrtc.nvrtcAddNameExpression(program, expression.encode())
    if callback:
        callback = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_void_p)(callback)
        nvrtc.nvrtcSetFlowCallback(program, callback, None)
    seen = {"status": nvrtc.nvrtcCompileProgram(program, len(options), words(options))}
    seen |= {kind: fetch(nvrtc, f"nvrtcGet{kind}", program) for kind in ("ProgramLog", "PTX", "CUBIN", "LTOIR")}
    for expression in (*expressions, "unknown"):
        lowered = c_char_p()
        seen[expression] = nvrtc.nvrtcGetLoweredName(program, expression.encode(), byref(lowered)), lowered.value
    seen |= {"late": nvrtc.nvrtcAddNameExpression(program, b"late"), "pch": nvrtc.nvrtcGetPCHCreateStatus(program)}
    nvrtc.nvrtcDestroyProgram(byref(program))
    return seen


def link(inputs, *options):
    """An input is a type, a name and bytes, or no bytes for a file."""
    linker, handle = library("nvJitLink"), c_void_p()
    statuses = [linker.nvJitLinkCreate(byref(handle), len(options), words(options))]
    lent = []  # nvJitLink keeps the pointers to the names.
    for kind, name, content in inputs:
        lent.append(name.encode())
        if content is None:
            statuses.append(linker.nvJitLinkAddFile(handle, kind, lent[-1]))
        else:
            statuses.append(linker.nvJitLinkAddData(handle, kind, content, c_size_t(len(content)), lent[-1]))
    seen = {"status": [*statuses, linker.nvJitLinkComplete(handle)]}
    for kind in ("ErrorLog", "InfoLog", "LinkedCubin", "LinkedPtx"):
        seen[kind] = fetch(linker, f"nvJitLinkGet{kind}", handle)
    linker.nvJitLinkDestroy(byref(handle))
    return seen


def show(seen):
    brief = {
        key: hashlib.sha1(v).hexdigest() if isinstance(v, bytes) and len(v) > 2000 else v for key, v in seen.items()
    }
    print(brief, flush=True)
