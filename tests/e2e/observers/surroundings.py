"""What a process inherits, and what a compile leaves of it."""

import os
import resource
import signal
from pathlib import Path

from calls import compile_source

OURS = {"LD_PRELOAD", "PTXWATCH_BUILD_ID", "PTXWATCH_LAUNCHER", "PTXWATCH_JIT_KEEPER", "PTXWATCH_NOTES"}


def observe():
    status = Path("/proc/self/status").read_text().splitlines()
    print([line for line in status if line.startswith(("SigBlk", "SigIgn", "Umask", "Threads"))])
    print(resource.getrlimit(resource.RLIMIT_STACK), os.getcwd(), os.getpriority(os.PRIO_PROCESS, 0))
    print("next descriptors", os.dup(0), os.dup(0))
    print("children", Path(f"/proc/self/task/{os.getpid()}/children").read_text())


print(sorted(entry for entry in Path("/proc/self/environ").read_text().split("\0") if entry.split("=")[0] not in OURS))
signal.signal(signal.SIGCHLD, lambda *_: print("a child has ended"))
observe()
print(compile_source("__global__ void k() {}")["status"])
observe()
