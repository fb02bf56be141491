"""Files that a compile reads by a descriptor, and files that it writes."""

import os
from pathlib import Path

from calls import compile_source, show

fd = os.memfd_create("header")
os.write(fd, b"#define VALUE 7\n")
show(compile_source(f'#include "/dev/fd/{fd}"\n__global__ void k(int *p) {{ *p = VALUE; }}'))
show(compile_source("__global__ void k(int *p) { *p = VALUE; }", f"--pre-include=/proc/self/fd/{fd}"))
for mask in (0o022, 0o077):
    os.umask(mask)
    print(compile_source("__global__ void k() {}", "--fdevice-time-trace=trace")["status"])
    for trace in Path().glob("trace*"):
        print(oct(trace.stat().st_mode))
        trace.unlink()
