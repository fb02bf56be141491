"""The Python toolchains that compile as they run, for real."""

import shutil
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.gpu
CACHES = "TORCH_EXTENSIONS_DIR TORCHINDUCTOR_CACHE_DIR PYTORCH_KERNEL_CACHE_PATH TRITON_CACHE_DIR CUPY_CACHE_DIR"


def prepare(space, program, module):
    pytest.importorskip(module)
    shutil.copy(Path(__file__).parent / f"jit/with_{program}.py", space.work)
    return sys.executable, f"with_{program}.py"


def caches(space, name):
    (space.work / name).mkdir()
    return dict.fromkeys([*CACHES.split(), "CUDA_CACHE_PATH"], str(space.work / name))


@pytest.mark.parametrize(
    ("program", "module", "compiler", "kernel"),
    [
        ("cupy", "cupy", "--nvrtc=", "twice"),
        ("cupy_nvcc", "cupy", "nvcc", "twice"),
        ("bindings", "cuda.bindings", "--nvjitlink=", "twice"),
        ("numba", "numba_cuda", "--nvjitlink=", "twice"),
        ("jiterator", "torch", "--nvrtc=", "twice"),
        ("torch", "torch", "nvcc", "twice"),
        ("inductor", "torch", "ptxas", "triton_poi"),
        ("triton", "triton", "/triton/", "twice"),
    ],
)
def test_a_toolchain_gives_the_same_and_its_compiles_are_jobs(space, program, module, compiler, kernel):
    command = prepare(space, program, module)
    alone = space.run(*command, env=caches(space, "alone"))
    watched = space.ptxwatch("exec", *command, env=caches(space, "watched"))
    assert (alone.stdout, watched.stdout, watched.returncode) == ("42.0\n", "42.0\n", 0), alone.stderr + watched.stderr
    jobs = [job for job in space.ask("history") if any(kernel in each["name"] for each in job["kernels"])]
    assert jobs and compiler in " ".join(jobs[0]["argv"][:2]), space.ask("history")
    assert space.ask("why", "--metric", "code", jobs[0]["id"])["verdict"] in ("healthy", "diffuse", "found")


@pytest.mark.parametrize(("program", "rounds", "loop"), [("cupy", 2000, 5), ("triton", 300, 13)])
def test_a_blowup_is_stopped_and_explained(space, program, rounds, loop):
    watched = space.ptxwatch("exec", "--cpu", "2", *prepare(space, program, program), rounds, env=caches(space, "own"))
    assert (watched.returncode, watched.stdout.split()[-1:]) == (0, ["21.0"]), watched.stderr
    assert "CPU time limit" in watched.stdout
    (job,) = [job for job in space.ask("history") if job["outcome"] == "cpu_limit"]
    cause = space.ask("why", "--budget", "90s", job["id"])["causes"][0]
    assert (cause["kind"], cause["places"][0]["last"]) == ("unroll", loop)
