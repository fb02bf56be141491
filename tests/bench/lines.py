"""The baseline for `why`: delete halves, then quarters and so on, until the compile is cheap, as people do by hand."""

import time
from statistics import median

import cases

from .measure import fresh_space
from .why import FIRST_CASES, compile_seconds

PATIENCE = 8  # blown compiles
ENDLESS_S = 15


def is_cheap(space, case, blown_s):
    """Costly attempts are stopped early, as probes are."""
    limit = ["--mem", "600M"] if case["symptom"] == "memory" else ["--cpu", f"{max(2.0, blown_s / 2):.1f}"]
    if space.ptxwatch(*limit, *case["command"]).returncode != 0:
        return False
    return case["symptom"] != "spills" or not any(kernel["spill_count"] for kernel in space.ask("show")["kernels"])


def bisect(space, case, blown_s):
    """The smallest run of the main file's lines found whose deletion cures the compile."""
    name = next(word for word in case["command"] if word.endswith((".cu", ".ptx")))
    lines = (space.work / name).read_text().splitlines(keepends=True)
    deadline = time.monotonic() + PATIENCE * max(blown_s, 2)
    low, high, size, found = 0, len(lines), len(lines), None
    while size > 1 and time.monotonic() < deadline:
        size = (size + 1) // 2
        for start in reversed(range(low, high, size)):
            end = min(start + size, high)
            space.write(name, "".join(lines[:start] + lines[end:]))
            if time.monotonic() < deadline and is_cheap(space, case, blown_s):
                low, high, found = start, end, {"file": name, "first": start + 1, "last": end}
                break
    return found


def first_cases():
    right, ratios = [], []
    for name in FIRST_CASES:
        with fresh_space(cases.FOLDERS[name]) as space:
            case = cases.load(space.work)
            blown_s = compile_seconds(space, case) or ENDLESS_S
            start = time.monotonic()
            place = bisect(space, case, blown_s)
            ratio = (time.monotonic() - start) / blown_s
            right.append(cases.places_are_right(case, [[place]], space.work) if place else not case["causes"])
        ratios += [] if case.get("endless") else [ratio]
        blamed = f"lines {place['first']}-{place['last']}" if place else "nothing"
        print(f"  {name:<20} {'right' if right[-1] else 'wrong'}  x{ratio:.1f}  {blamed}", flush=True)
    print(
        f"deleting lines: right on {sum(right)} of {len(right)}; median x{median(ratios):.1f}, worst x{max(ratios):.1f}"
    )
