"""What standing in front of a compile costs, and how tightly the limits hold."""

import os
import shutil
import time
from pathlib import Path
from statistics import median

from cases import FOLDERS, load
from harness import BUILD, MIB, TINY, resident_mib

from .measure import fresh_space, report, timed


def spawn_and_wait(argv, env):
    assert os.waitpid(os.posix_spawn(argv[0], argv, env), 0)[1] == 0


def paired_medians(space, argv):
    """Plain and watched runs take turns, so that the machine's moods hit both."""
    commands = argv, [str(BUILD / "ptxwatch"), *argv]
    pairs = [[timed(spawn_and_wait, command, space.env)[0] for command in commands] for _ in range(300)]
    return [median(times) for times in zip(*pairs, strict=True)]


def scheduled(pid):
    """Seconds on a core, and times put on one, over all threads."""
    rows = [path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(row[0]) for row in rows) / 1e9, sum(int(row[2]) for row in rows)


def overhead():
    with fresh_space(FOLDERS["hash_join_ptx"]) as space:
        daemon = space.ask("status")["pid"]
        plain, watched = paired_medians(space, [shutil.which("true")])
        report("launcher's addition to a job", 1000 * (watched - plain), at_most=5, unit="ms")
        space.write("tiny.cu", TINY)
        space.run("nvcc", "-arch=sm_90", "-ptx", "tiny.cu")
        tiny = [shutil.which("ptxas"), "-arch=sm_90", f"{space.work}/tiny.ptx", "-o", f"{space.work}/tiny.cubin"]
        plain, watched = paired_medians(space, tiny)
        report(f"tiny ptxas job of {1000 * plain:.1f} ms, watched over plain", watched / plain, at_most=1.25, unit="x")

        launcher = space.start("--time", "30", "--", "sh", "-c", "echo $PPID > keeper; ptxas -arch=sm_90 hash_join.ptx")
        time.sleep(10)
        watchers = (space.work / "keeper").read_text().strip(), launcher.pid
        report("watching a long compile", sum(scheduled(pid)[0] for pid in watchers) * 10, at_most=1, unit="%")
        launcher.terminate()
        launcher.wait()

        time.sleep(3)  # In the two seconds after its last job, it tidies the database.
        before = scheduled(daemon)[1]
        time.sleep(5)
        report("idle daemon's wake-ups in 5 s", scheduled(daemon)[1] - before, at_most=0)
        report("idle daemon's memory", resident_mib(daemon), at_most=10, unit="MiB")


def limits():
    overshoots, delays = [], []
    for name, limit_mib in [
        ("layout_planner", 200),
        ("layout_planner", 900),
        ("stiff_newton", 150),
        ("mechanism_rates", 250),
    ]:
        with fresh_space(FOLDERS[name]) as space:
            command = load(space.work)["command"]
            assert space.ptxwatch("--mem", f"{limit_mib}M", *command).returncode == 137
            overshoots.append(100 * (space.ask("show")["peak_bytes"] / MIB / limit_mib - 1))
            seconds, result = timed(space.ptxwatch, "--time", "2s", *command)
            assert result.returncode == 124
            delays.append(1000 * (seconds - 2))
    report("worst overshoot of a memory limit, on four blowups", max(overshoots), at_most=10, unit="%")
    report("worst delay from a time limit to the launcher's exit", max(delays), at_most=100, unit="ms")
