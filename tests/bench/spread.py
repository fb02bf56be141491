"""Searches with more slots: on this machine, and on a real Slurm."""

import itertools
import os
import re
import shutil
from statistics import geometric_mean, median

import cases
import cluster

from .measure import fresh_space, report, timed
from .why import FIRST_CASES

ENDS = re.compile(r"probe (\d+) ends at ([\d.]+) s after ([\d.]+) s")


def traced_search(name, *options, env=None):
    with fresh_space(cases.FOLDERS[name]) as space:
        space.env.update(PTXWATCH_TRACE="1", **(env or {}))
        case = cases.load(space.work)
        answer = space.ask("why", *options, "--", *case["command"])
        return answer, cases.is_right(case, answer, space.work), (space.home / "daemon.log").read_text()


def slots(*names):
    if len(os.sched_getaffinity(0)) < 16:
        print("skipped: needs 16 cores")
        return
    gains = []
    for name in names or FIRST_CASES:
        few, many = (timed(traced_search, name, "--slots", count)[0] for count in (2, 16))
        gains.append(few / many)
        print(f"  {name:<18} 2 slots: {few:5.1f} s, 16 slots: {many:5.1f} s", flush=True)
    report("speed-up from 2 slots to 16", geometric_mean(gains), at_least=1, unit="x")


def gaps(log):
    """With one slot: from the end of a probe to the end of the next, less the compile itself."""
    ends = [(int(number), float(at), float(wall)) for number, at, wall in ENDS.findall(log)]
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
