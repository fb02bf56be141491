"""What Slurm is asked for. A stand-in for srun notes its options and refuses, so the compile runs here."""

import pytest
from harness import TINY_PTX

TWO = "-gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_100,code=sm_100"
# A limit of 1000 MiB, a tenth more, and room for the keeper.
WANTED_MIB = 1164


def request(space, flags="", options="--qos=short", **env):
    srun = space.script("bin/srun", f'#!/bin/sh\nprintf "%s\\n" "$@" > {space.work}/asked\nexit 1\n')
    space.write("k.ptx", TINY_PTX)
    ours = ["--compile-on", "slurm", "--mem", "1000M", "--srun-options", options]
    env["PATH"] = f"{srun.parent}:{space.env['PATH']}"
    result = space.ptxwatch(*ours, "nvcc", "-fatbin", *flags.split(), "k.ptx", env=env)
    assert result.returncode == 0, result.stderr
    return dict(word.partition("=")[::2] for word in (space.work / "asked").read_text().splitlines())


@pytest.mark.parametrize(
    ("flags", "env", "cores"),
    [
        (TWO, {}, 1),
        (f"{TWO} -t8", {}, 2),
        (f"{TWO} -t2 --split-compile=4", {}, 8),
        ("-arch=sm_90 -Xptxas=-O3,--split-compile=3", {}, 3),
        (TWO, {"NVCC_APPEND_FLAGS": "-t2"}, 2),
        ("--threads 2", {"NVCC_PREPEND_FLAGS": TWO}, 2),
    ],
)
def test_cores_and_memory_cover_the_compile(space, flags, env, cores):
    asked = request(space, flags, **env)
    assert int(asked["--cpus-per-task"]) == cores
    assert 0 <= int(asked["--mem-per-cpu"].removesuffix("M")) * cores - WANTED_MIB < cores


@pytest.mark.parametrize(
    ("options", "each"),
    [
        ("--mem-bind=local", "582M"),
        ("--comment=--mem", "582M"),
        ("-c 1", "1164M"),
        ("--cpus-per-task=4", "291M"),
        ("--mem 2G", None),
        ("--mem-per-gpu=2G", None),
    ],
)
def test_memory_is_left_to_srun_options_only_if_they_ask_for_it(space, options, each):
    assert request(space, f"{TWO} -t2", options).get("--mem-per-cpu") == each
