"""How often `why` is right, and its wall time over that of the blown compile, with a cold cache."""

from statistics import median

import cases

from .measure import fresh_space, report, timed

# The cases that the search was designed against. The others were written without sight of it.
FIRST_CASES = [
    *("beam_tracker", "film_grade", "hash_join_ptx", "hex_forces", "layout_planner"),
    *("many_kernels", "mechanism_rates", "sponge_rng", "stiff_newton", "tile_solver"),
]


def compile_seconds(space, case):
    return None if case.get("endless") else timed(space.run, *case["command"])[0]


def all_cases(*names):
    right, ratios, endless = {}, [], []
    for name in names or sorted(cases.FOLDERS):
        with fresh_space(cases.FOLDERS[name]) as space:
            case = cases.load(space.work)
            if "causes" not in case:
                continue
            blown = compile_seconds(space, case)
            # On a fast machine the mildest of these would pass as healthy.
            metric = ["--metric", "time"] if blown and case["symptom"] == "time" else []
            seconds, answer = timed(space.ask, "why", *metric, "--", *case["command"])
            right[name] = cases.is_right(case, answer, space.work)
        (ratios if blown else endless).append(seconds / (blown or 1))
        cost = f"x{seconds / blown:.1f}" if blown else "endless"
        print(f"  {name:<20} {'right' if right[name] else 'WRONG'} {seconds:6.1f} s {cost:>8}", flush=True)
    for title, is_first, target in (("first", True, 100), ("later", False, 90)):
        group = [ok for name, ok in right.items() if (name in FIRST_CASES) == is_first]
        if group:
            report(f"right on the {len(group)} {title} cases", 100 * sum(group) / len(group), at_least=target, unit="%")
    if ratios:
        report("why over one blown compile, median", median(ratios), at_most=3, unit="x")
        report("why over one blown compile, worst", max(ratios), at_most=8, unit="x")
    if endless:
        report("slowest answer on a compile that doesn't end", max(endless), at_most=120, unit="s")
