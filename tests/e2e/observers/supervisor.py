"""It adopts orphans, as the first process of a container does, and waits until it has no child left."""

import contextlib
import ctypes
import os
import signal
import subprocess

from calls import compile_source

PR_SET_CHILD_SUBREAPER = 36

ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
subprocess.run(["ptxas", "-arch=sm_90", "tiny.ptx", "-o", os.devnull], check=True)
reader, writer = os.pipe()
print(compile_source("__global__ void k() {}")["status"])
os.close(writer)
print("the pipe has ended", os.read(reader, 1))
print(compile_source("__global__ void k() {}", callback=lambda *_: 1)["status"])
print(compile_source("__global__ void k() {}")["status"], flush=True)
if os.fork() == 0:
    os._exit(7)
signal.alarm(120)
with contextlib.suppress(ChildProcessError):
    while True:
        print("a child ended with", os.wait()[1])
