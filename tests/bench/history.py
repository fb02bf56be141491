"""A history of a million jobs, and `check` on a noisy machine."""

import contextlib
import shutil
import sqlite3
import subprocess
from pathlib import Path
from statistics import median

import cases
import dashboards
from harness import HEAVY, TINY, python

from .launcher import paired_medians
from .measure import fresh_space, report, timed

QUESTIONS = [
    *(
        "history",
        "history 77.cu",
        "history --kernel 4711>",
        "history --kernel solver",
        "history --outcome memory_limit",
    ),
    *("history --outcome lost", "history --build 100", "history --since 30d --until 29d", "history --sort memory"),
    *(
        "history --sort cpu --since 7d",
        "history --sort spills 77.cu",
        "show",
        "show 5000",
        "show 77.cu",
        "builds",
        "metrics",
    ),
]


def median_ms(action, *argv):
    return 1000 * median(timed(action, *argv)[0] for _ in range(5))


def million(jobs=1000000):
    with fresh_space() as space:
        space.write("a.cu", "".join(TINY.replace("tiny", f"tiny{index}") for index in range(8)))
        space.ptxwatch("nvcc", "-arch=sm_90", "-c", "a.cu")
        plain, watched = paired_medians(space, [shutil.which("true")])
        space.ptxwatch("stop")
        with contextlib.closing(sqlite3.connect(space.home / "history.db")) as database:
            database.executescript("PRAGMA foreign_keys = ON; DELETE FROM job_records WHERE id > 1;")
            database.executescript("PRAGMA foreign_keys = OFF; DELETE FROM commands WHERE id > 1;")
            database.executescript(
                (Path(__file__).parent / "million.sql").read_text().format(jobs=jobs, work=space.work)
            )
        size = (space.home / "history.db").stat().st_size
        report("a job with its stages and 8 kernels", size / int(jobs) / 1024, at_most=4, unit="KiB")
        report("the daemon's start", 1000 * timed(space.ask, "status")[0], at_most=1000, unit="ms")
        for question in QUESTIONS:
            report(question, median_ms(space.ask, *question.split()), at_most=100, unit="ms")
        slowest = max((median_ms(space.sql, sql), name) for name, sql in dashboards.queries(space.sql).items())
        report(f"slowest dashboard query ({slowest[1][:38]})", slowest[0], at_most=100, unit="ms")
        report("report", median_ms(space.ask, "report", "-o", "report.html"), at_most=2000, unit="ms")
        plain_now, watched_now = paired_medians(space, [shutil.which("true")])
        report(
            "launcher overhead, over an empty history's",
            (watched_now / plain_now) / (watched / plain),
            at_most=1.15,
            unit="x",
        )


def false_alarms():
    """Every other rebuild shares the machine with four programs that churn the caches."""
    with fresh_space(cases.FOLDERS["round_mixer"]) as space:
        space.write("heavy.cu", HEAVY.format(n=100, threads=1024))
        alarms = 0
        for round_ in range(21):
            noise = [subprocess.Popen(python("while True: bytes(64 << 20).count(1)")) for _ in range(4 * (round_ % 2))]
            space.ptxwatch("nvcc", "-arch=sm_90", "-c", "heavy.cu")
            space.ptxwatch(*cases.load(space.work)["command"])
            for process in noise:
                process.kill()
                process.wait()
            alarms += space.ptxwatch(*(["check", "costs"] if round_ else ["baseline", "-o", "costs"])).returncode != 0
    report("false alarms of `check` in 20 unchanged rebuilds", alarms, at_most=0)
