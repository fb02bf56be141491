"""Other CUDA releases, from conda-forge. Needs micromamba."""

import re
import subprocess

import cases
import pytest
from harness import HEAVY, ROOT, toolkit_folder

RELEASES = ["12.0", "12.9", "13.2"]


@pytest.fixture(params=RELEASES)
def release(request, space):
    prefix = ROOT / "build/toolkits" / request.param
    if not prefix.exists():
        wanted = [f"{name}={request.param}" for name in ("cuda-nvcc", "cuda-version")]
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *wanted], check=True)
    space.env["PATH"] = f"{prefix}/bin:{space.env['PATH']}"
    space.env["NVCC_PREPEND_FLAGS"] = "-ccbin=/usr/bin/g++"
    return request.param


@pytest.mark.parametrize("flags", [["-cubin"], ["-c"], ["-dc"], ["-c", "-Xfatbin=-compress-all"]])
def test_stages_and_kernel_figures(space, release, flags):
    space.write(
        "a.cu",
        HEAVY.format(n=100, threads=1024).replace(
            "float v[N];", "float v[N]; __shared__ volatile float s[64]; s[rounds] = 1;"
        ),
    )
    result = space.ptxwatch("nvcc", "-arch=sm_90", "-Xptxas", "-v", *flags, "a.cu")
    assert result.returncode == 0, result.stderr
    job = space.ask("show")
    (kernel,) = job["kernels"]
    said = [
        int(re.search(pattern, result.stderr)[1])
        for pattern in (r"(\d+) registers", r"(\d+) bytes stack", r"(\d+) bytes smem")
    ]
    assert [kernel["registers"], kernel["stack_bytes"], kernel["shared_bytes"]] == said
    assert kernel["spill_count"] is None if release == "12.0" else kernel["spill_count"] > 0
    assert job["toolkit"].startswith(release)
    assert {("cicc", "sm_90"), ("ptxas", "sm_90")} <= {(stage["tool"], stage["arch"]) for stage in job["stages"]}


@pytest.mark.parametrize("name", ["hex_forces", "stiff_newton", "sponge_rng"])
def test_why(space, release, name):
    space.copy(cases.FOLDERS[name])
    case = cases.load(space.work)
    answer = space.ask("why", "--", *case["command"])
    assert cases.places_are_right(case, [cause["places"] for cause in answer["causes"]], space.work), answer


def test_check_sees_a_first_spill(space, release):
    for n, question, status in (
        (8, ["baseline", "-o"], 0),
        (100, ["check", "--tolerance=code=9999%", "--tolerance=occupancy=99%"], 1),
    ):
        space.write("a.cu", HEAVY.format(n=n, threads=1024))
        space.ptxwatch("nvcc", "-arch=sm_90", "-cubin", "a.cu")
        result = space.ptxwatch(*question, "costs")
        assert result.returncode == status
    assert "spill" in result.stdout


def test_the_trigger_is_a_toolkit_that_changed_behind_a_script(space, release):
    space.script("bin/nvcc", '#!/bin/sh\nexec "$REAL/nvcc" "$@"\n')
    is_release = "__CUDACC_VER_MAJOR__ == {} && __CUDACC_VER_MINOR__ == {}".format(*release.split("."))
    space.write("a.cu", f"#define N ({is_release} ? 100 : 8)\n" + HEAVY.format(n=0, threads=1024))
    for folder in (toolkit_folder(), ROOT / "build/toolkits" / release):
        space.env["REAL"] = f"{folder}/bin"
        assert space.ptxwatch("bin/nvcc", "-arch=sm_90", "-cubin", "a.cu").returncode == 0
    new, old = (job["toolkit"] for job in space.ask("history"))
    trigger = space.ask("why", "--metric", "spills")["trigger"]
    assert new.startswith(release) and trigger["kind"] == "toolkit"
    assert f"the toolkit changed from {old} to {new}" in trigger["explanation"]
