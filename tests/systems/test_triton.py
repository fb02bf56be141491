"""Triton's releases and Inductor's workers, from PyPI. Needs no GPU, and about 10 GB."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

RELEASES = ["3.0.0", "3.1.0", "3.2.0", "3.3.1", "3.4.0", "3.5.1", "3.6.0", "3.7.0", "3.8.0", "3.9.0"]
PROGRAMS = Path(__file__).parent / "triton_programs"


def python_with(package, release):
    prefix = ROOT / "build/pythons" / f"{package}-{release}"
    if not prefix.exists():
        subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        subprocess.run([prefix / "bin/pip", "install", "-q", f"{package}=={release}", "setuptools"], check=True)
    return prefix / "bin/python"


def run_alone_and_watched(space, *command):
    """The cubins and the keys of Triton's cache are the same."""
    space.copy(PROGRAMS)
    space.env["PYTHONPATH"] = str(space.work)
    alone = space.run(*command, env={"TRITON_CACHE_DIR": str(space.work / "alone")})
    watched = space.ptxwatch("exec", *command, env={"TRITON_CACHE_DIR": str(space.work / "watched")})
    assert (alone.returncode, watched.returncode) == (0, 0), alone.stderr + watched.stderr
    assert watched.stdout == alone.stdout
    assert sorted(os.listdir(space.work / "watched")) == sorted(os.listdir(space.work / "alone"))
    jobs = space.ask("history")
    assert {(job["source"], job["flags"].split()[0]) for job in jobs} == {(f"{space.work}/kernels.py", "--entry=relax")}
    return jobs


def line_of(text):
    return next(i for i, line in enumerate((PROGRAMS / "kernels.py").read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize("release", RELEASES)
def test_each_ptxas_of_a_release_is_watched_and_explained(space, release):
    capabilities = ["80", "90"] + (["100"] if release >= "3.3" else [])
    jobs = run_alone_and_watched(space, python_with("triton", release), "kernels.py", "16", *capabilities)
    assert len(jobs) == len(capabilities)
    assert all("/triton/backends/nvidia/bin/ptxas" in job["argv"][0] for job in jobs)
    cause = space.ask("why", "--metric", "code")["causes"][0]
    assert (cause["kind"], [place["first"] for place in cause["places"]]) == ("unroll", [line_of("static_range")])
    rows = {row["line"]: row for row in space.ask("profile")["rows"]}
    assert [link["line"] for link in rows[line_of("div_rn")]["chain"]] == [line_of("= damp"), line_of("static_range")]


def test_a_blowup_is_an_error_in_python_that_names_the_limit(space):
    space.copy(PROGRAMS)
    command = [python_with("triton", RELEASES[-1]), "kernels.py", "400", "90"]
    stopped = space.ptxwatch("exec", "--cpu", "3", *command, env={"TRITON_CACHE_DIR": str(space.work / "cache")})
    assert (stopped.returncode, "stopped kernels.py:relax at its CPU time limit" in stopped.stderr) == (1, True)
    assert space.ask("why")["causes"][0]["places"][0]["first"] == line_of("static_range")


def test_inductors_workers_keep_the_ptxas_that_pytorch_brings(space):
    jobs = run_alone_and_watched(space, python_with("torch", "2.11.0"), "workers.py")
    assert [job["argv"][0].rpartition("site-packages/")[2] for job in jobs] == ["torch/bin/ptxas"] * 2
