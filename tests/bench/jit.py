"""What `exec` adds to a compile inside a process, and to programs that compile nothing."""

import sys
from statistics import median

from harness import ROOT, TINY, nvrtc_folder

from .measure import fresh_space, report

TIMER = """import statistics, time
def seconds(action, count):
    def once(index):
        start = time.perf_counter()
        action(index)
        return time.perf_counter() - start
    print(statistics.median([once(index) for index in range(count)][1:]))
"""
COMPILES = f"from calls import *\nseconds(lambda i: compile_source({TINY!r} + f'// {{i}}', '-arch=sm_90'), 40)"
STARTS = "import os, sys\nseconds(lambda _: os.waitpid(os.posix_spawn(sys.executable, {}, os.environ), 0), 40)"


def paired_medians(space, code):
    command = sys.executable, "-c", TIMER + code
    pairs = [(space.run(*command).stdout, space.ptxwatch("exec", "--", *command).stdout) for _ in range(7)]
    return [median(map(float, times)) for times in zip(*pairs, strict=True)]


def overhead():
    with fresh_space() as space:
        folder = nvrtc_folder()
        space.env |= {"JIT_LIBRARIES": str(folder), "PYTHONPATH": str(ROOT / "tests/e2e/jit")}
        plain, watched = paired_medians(space, COMPILES)
        report(f"added to an NVRTC compile of {1000 * plain:.1f} ms", 1000 * (watched - plain), at_most=10, unit="ms")
        plain, watched = paired_medians(space, STARTS.format([sys.executable, "-c", "import ctypes, json"]))
        report(
            f"a Python program of {1000 * plain:.1f} ms, watched over plain", watched / plain, at_most=1.03, unit="x"
        )
