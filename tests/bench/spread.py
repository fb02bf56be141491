"""Searches with more slots: replayed from their traces, and on a real Slurm."""

import itertools
import math
import os
import re
import shutil
from statistics import geometric_mean, median

import cases
import cluster

from .measure import fresh_space, report
from .why import FIRST_CASES

ENDS = re.compile(r"ends #(\d+) at ([\d.]+) s after ([\d.]+) s, ([\d.]+) s of CPU")
STEPS = re.compile(r"(asks for|waits for|drops) #(\d+)")


def traced_search(name, *options, env=None):
    with fresh_space(cases.FOLDERS[name]) as space:
        space.env.update(PTXWATCH_TRACE="1", **(env or {}))
        case = cases.load(space.work)
        answer = space.ask("why", *options, "--", *case["command"])
        return answer, cases.is_right(case, answer, space.work), (space.home / "daemon.log").read_text()


def replay(log, slots):
    """The search's seconds with a core for each probe. One that never ended holds its core until it is dropped."""
    costs = {number: float(cpu_s) for number, _, _, cpu_s in ENDS.findall(log)}
    now, waiting, ends = 0, [], {}
    for step, number in STEPS.findall(log):
        if step == "asks for":
            waiting.append(number)
        elif step == "drops":
            waiting = [other for other in waiting if other != number]
            ends[number] = min(ends.get(number, now), now)
        while step == "waits for":
            while waiting and sum(end > now for end in ends.values()) < slots:
                started = waiting.pop(0)
                ends[started] = now + costs.get(started, math.inf)
            if number not in waiting and ends.get(number, now) <= now:
                break
            now = min(end for end in ends.values() if end > now)
    return now


def slots(*names):
    seconds = {2: [], 16: [], 64: []}
    for name in names or FIRST_CASES:
        line = f"  {name:<18}"
        for count, column in seconds.items():
            _, is_right, log = traced_search(name, "--slots", count)
            column.append(replay(log, count))
            line += f" {count} slots: {column[-1]:5.1f} s, {log.count('asks for'):3} probes"
            line += ";" if is_right else " WRONG;"
        print(line, flush=True)
    for count in (16, 64):
        gain = geometric_mean(few / many for few, many in zip(seconds[2], seconds[count], strict=True))
        report(f"speed-up from 2 slots to {count}", gain, at_least=1, unit="x")


def gaps(log):
    """With one slot: from the end of a probe to the end of the next, less the compile itself."""
    ends = [(int(number), float(at), float(wall)) for number, at, wall, _ in ENDS.findall(log)]
    return [new[1] - old[1] - new[2] for old, new in itertools.pairwise(ends) if new[0] == old[0] + 1]


def slurm(*names):
    if os.geteuid() != 0 or not shutil.which("slurmctld"):
        print("skipped: needs root, and the packages that `make test-slurm` installs")
        return

    def places(answer):
        return answer["verdict"], [
            (place["file"], place["first"], place["last"])
            for cause in answer["causes"][:1]
            for place in cause["places"]
        ]

    with cluster.running() as running:
        away = ["--probe-on", "slurm", "--slot-mem", "4G"]
        same = []
        for name in names or FIRST_CASES:
            here, there = (traced_search(name, "--slots", 2, *options, env=running.env) for options in ([], away))
            same.append(places(here[0]) == places(there[0]))
            print(f"  {name:<18} {'same' if same[-1] else 'DIFFERENT'}, {'right' if there[1] else 'WRONG'}", flush=True)
        report("cases with the same cause as a local search", 100 * sum(same) / len(same), at_least=100, unit="%")
        here, there = (
            gaps(traced_search("sponge_rng", "--slots", 1, *options, env=running.env)[2]) for options in ([], away)
        )
        report("added to a probe inside an allocation", 1000 * (median(there) - median(here)), at_most=300, unit="ms")
