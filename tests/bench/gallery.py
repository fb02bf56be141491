"""The figures of kernels/README.md."""

import cases
from harness import MIB

from .measure import fresh_space


def measure(space, case, title, *flags):
    space.ptxwatch(*case["command"], *flags)
    job, run = space.ask("show"), space.ask("run", "last", *cases.launch_options(case))
    kernel = next(kernel for kernel in job["kernels"] if kernel["symbol"] == run["symbol"])
    cost = f"{job['cpu_s']:.1f} s | {job['peak_bytes'] / MIB:.0f} MiB | {kernel['registers']} | {kernel['spill_count']}"
    print(f"| {title} | {cost} | {kernel['code_bytes'] / 1024:.0f} KiB | {run['median_us']:.1f} µs |", flush=True)


def figures():
    for folder in sorted(path.parent for path in cases.ROOT.glob("kernels/*/case.json")):
        with fresh_space(folder) as space:
            case = cases.load(folder)
            for flag in case.get("sweep", []):
                measure(space, case, f"`{flag}`", flag)
            measure(space, case, f"{folder.name}, as written")
            if (folder / "fix.patch").exists():
                space.apply((folder / "fix.patch").read_text())
            measure(space, case, f"{folder.name}, fixed", *case.get("fix_flags", []))
