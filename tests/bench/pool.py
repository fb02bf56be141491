"""Whole builds within a pool: real ones here, and a large host's on a simulated clock."""

import contextlib
import random
import subprocess
import time
from pathlib import Path

import cases
from harness import BUILD, HEAVY, MIB, resident_mib

from .measure import fresh_space, report

# The front end holds every instantiation, so this takes much memory in little time.
HUNGRY = """template <int D, int I>
struct Tree { static constexpr int v = Tree<D - 1, 2 * I>::v ^ Tree<D - 1, 2 * I + 1>::v; };
template <int I> struct Tree<0, I> { static constexpr int v = I; };
__global__ void hungry(int *p) { *p = Tree<15, 0>::v; }
"""
ORDER = "HHLLHLLLHLHLLLHLLLLL"


def compilers_mib(pid):
    total = 0
    with contextlib.suppress(OSError):
        if not Path(f"/proc/{pid}/comm").read_text().startswith(("make", "ptxwatch")):
            total = resident_mib(pid)
        total += sum(compilers_mib(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
    return total


def build(space, width, nvcc="nvcc"):
    """Seconds, and the highest total of MiB that was seen from outside."""
    start, highest = time.perf_counter(), 0
    with subprocess.Popen(["make", "-sB", f"-j{width}", f"NVCC={nvcc}"], **space.options({}, {})) as make:
        while make.poll() is None:
            highest = max(highest, compilers_mib(make.pid))
            time.sleep(0.02)
    assert make.returncode == 0
    return time.perf_counter() - start, highest


def write_project(space):
    for index, kind in enumerate(ORDER):
        space.write(f"{index}.cu", HUNGRY if kind == "H" else HEAVY.format(n=100, threads=256))
    targets = " ".join(f"{index}.cubin" for index in range(len(ORDER)))
    space.write("Makefile", f"all: {targets}\n%.cubin: %.cu\n\t$(NVCC) -arch=sm_90 -cubin $< -o $@\n")


def cold_and_warm(pool, options):
    with fresh_space() as space:
        write_project(space)
        space.start_daemon("--pool-mem", f"{pool:.0f}M", *options)
        return [build(space, 64, "ptxwatch nvcc") for _ in range(2)]


def real_builds():
    """Each build runs twice, and counts with its lower time and its higher memory."""

    def summarise(runs):
        return min(seconds for seconds, _ in runs), max(mib for _, mib in runs)

    with fresh_space() as space:
        write_project(space)
        largest, wide = (build(space, width)[1] for width in (1, 8))
        for width, pool, options in [
            (1, 1.45 * largest, []),
            (1, 1.45 * largest, ["--jobs", "8"]),
            (2, 2.2 * largest, []),
        ]:
            rounds = [[build(space, width), *cold_and_warm(pool, options)] for _ in range(2)]
            plain, cold, warm = map(summarise, zip(*rounds, strict=True))
            assert plain[1] <= pool < (width + 1) * largest
            print(f"  a pool of {pool:.0f} MiB; -j8 takes {wide:.0f}, and -j{width} fits in {plain[0]:.1f} s", *options)
            for title, (seconds, mib), target in (
                ("no history", cold, 1.3),
                ("history", warm, 1 if width == 1 else 1.1),
            ):
                report(f"    with {title}: memory over the pool", mib / pool, at_most=1.1, unit="x")
                report(f"    with {title}: wall time over -j{width}", seconds / plain[0], at_most=target, unit="x")


def replay():
    """The cases' measured costs, made eight times as large, stand for a big project: one in five is a blowup."""
    measured = [cases.load(folder).get("measured", {}) for _, folder in sorted(cases.FOLDERS.items())]
    heavy, light = (
        [both[side] for both in measured if "peak_mib" in (both.get(side) or {})] for side in ("before", "after")
    )
    chance = random.Random(1)
    jobs = [chance.choice(heavy if chance.random() < 0.2 else light) for _ in range(3000)]
    profiles = "".join(f"{8 * min(job['cpu_s'], 30)} {8 * job['peak_mib']}\n" for job in jobs)
    pool = 512 * 8 // 10
    played = subprocess.check_output([BUILD / "tests/replay", "192", str(pool)], input=profiles, text=True)
    fixed, *watched = [[float(word) for word in line.split()] for line in played.splitlines()]
    largest_gib = 8 * max(job["peak_mib"] for job in jobs) * MIB / 2**30
    print(f"  3000 jobs on 192 cores and 512 GiB; at {largest_gib:.1f} GiB a job: {fixed[0]:.0f} s, {fixed[1]:.0f} GiB")
    for title, (seconds, gib, requeues) in zip(("no history", "history"), watched, strict=True):
        report(
            f"speed-up with {title} ({gib:.0f} GiB, {requeues:.0f} requeues)", fixed[0] / seconds, at_least=1, unit="x"
        )
        assert gib <= 1.1 * pool
