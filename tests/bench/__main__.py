"""usage: python3 -m bench [PART [CASE...]], where PART is launcher, limits, why, lines or a part of the GPU's."""

import sys

from harness import has_gpu

from . import gallery, gpu, launcher, lines, why
from .measure import MISSED

ON_CPU = {"launcher": launcher.overhead, "limits": launcher.limits, "why": why.all_cases, "lines": lines.first_cases}
ON_GPU = {"timing": gpu.timing, "verify": gpu.verify, "tune": gpu.tune, "gallery": gallery.figures}
PARTS = ON_CPU | ON_GPU

for name in sys.argv[1:2] or PARTS:
    print(f"\n== {name}", flush=True)
    if name in ON_GPU and not has_gpu():
        print("skipped: needs a GPU")
    else:
        PARTS[name](*sys.argv[2:])
print(f"\n{len(MISSED)} targets missed", *MISSED, sep="\n  ")
sys.exit(1 if MISSED else 0)
