import contextlib
import tempfile
import time
from pathlib import Path

from harness import Workspace

MISSED = []


def report(name, value, at_most=None, at_least=None, unit=""):
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    target = f"at most {at_most}" if at_least is None else f"at least {at_least}"
    print(f"{name:<66} {value:8.2f} {unit:<4} {'ok' if met else 'MISSED':<7}({target})", flush=True)
    if not met:
        MISSED.append(name)


@contextlib.contextmanager
def fresh_space(folder=None):
    with tempfile.TemporaryDirectory() as top, contextlib.closing(Workspace(Path(top))) as space:
        if folder:
            space.copy(folder)
        yield space


def timed(action, *argv, **options):
    start = time.perf_counter()
    result = action(*argv, **options)
    return time.perf_counter() - start, result
