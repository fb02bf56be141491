"""A patch of `why` keeps the program's results, and fits the file as it was saved."""

import contextlib
import json
import os
import shutil
import signal
import sqlite3
import subprocess

from harness import HEAVY, wait_until
from samples import NVCC

BLUR = """struct Grid {{ float v[256]; }};
__device__ __noinline__ float blur(Grid in, Grid &out)
{{
    float sum = 0;
#pragma unroll 1
    for (int i = 1; i < 255; ++i)
        {store} = sum + in.v[i - 1] + in.v[i + 1];
    return sum;
}}
__global__ void smooth(Grid *grids, float *sums)
{{
    Grid &g = grids[threadIdx.x];
    sums[threadIdx.x] = blur(g, g);
}}
"""


def first_cause(space, *argv):
    return space.ask("why", "--metric", "spills", *argv)["causes"][0]


def test_a_copy_becomes_a_reference_only_where_the_original_stays_as_it_is(space):
    space.write("reads.cu", BLUR.format(store="sum"))
    assert "blur(const Grid &in," in first_cause(space, "--", *NVCC, "reads.cu")["fix"]["patch"]
    space.write("writes.cu", BLUR.format(store="out.v[i]"))
    cause = first_cause(space, "--", *NVCC, "writes.cu")
    assert (cause["kind"], cause["places"][0]["first"], cause["fix"]) == ("by_value", 2, None)
    assert "Check that nothing writes to it" in cause["explanation"]


def store_as_older_release(space, answer):
    answer = {key: value for key, value in answer.items() if key != "fix_rules"}
    space.ptxwatch("stop")
    with contextlib.closing(sqlite3.connect(space.home / "history.db")) as database, database:
        database.execute("UPDATE searches SET answer = ?", [json.dumps(answer)])


def test_an_older_answer_with_an_unchecked_patch_is_searched_again(space):
    space.write("reads.cu", BLUR.format(store="sum"))
    space.ptxwatch(*NVCC, "reads.cu")
    answer = space.ask("why", "--metric", "spills")
    answer["causes"][0]["fix"]["patch"] = "unchecked"
    store_as_older_release(space, answer)
    assert "const Grid &in" in first_cause(space)["fix"]["patch"]

    store_as_older_release(space, answer)
    shutil.rmtree(space.home / "snapshots")
    (space.work / "reads.cu").unlink()
    cause = first_cause(space)
    assert (cause["kind"], cause["fix"]) == ("by_value", None)
    assert "withheld" in cause["explanation"]
    for command in ("report", "export"):
        space.ask(command, "-o", command)
        text = (space.work / command).read_text()
        assert "withheld" in text and "unchecked" not in text

    answer["causes"][0]["kind"] = "unroll"
    store_as_older_release(space, answer)
    assert first_cause(space)["fix"]["patch"] == "unchecked"


def test_lines_that_end_in_a_lone_cr(space):
    space.write("mac.h", b'// Includes the kernel.\r#include "heavy.cuh"\r')
    space.write("mac.cu", b'// A comment.\r#pragma once\r#include "mac.h"\r')
    space.write("heavy.cuh", HEAVY.format(n=100, threads=1024).replace("\n", "\r").encode())
    cause = first_cause(space, "--", *NVCC, "mac.cu")
    assert cause["kind"] == "launch_bounds"
    assert "__launch_bounds__" in HEAVY.splitlines()[cause["places"][0]["first"] - 1]
    before = (space.work / "heavy.cuh").read_bytes()
    space.apply(cause["fix"]["patch"].encode())
    after = (space.work / "heavy.cuh").read_bytes()
    assert after != before
    assert (after.count(b"\r"), after.count(b"\n")) == (before.count(b"\r"), 0)


def test_a_constant_array_behind_a_macro_is_constant_memory(space):
    space.write(
        "table.cu",
        "#define TABLE __constant__\nTABLE float table[20000];\n"
        "__global__ void k(float *p) { *p = table[threadIdx.x]; }\n",
    )
    cause = space.ask("why", "--", *NVCC, "table.cu")["causes"][0]
    assert (cause["kind"], cause["places"][0]["first"]) == ("constant_memory", 2)


def test_a_crashed_search_leaves_its_signal_and_question_in_the_log(space):
    space.script("bin/nvcc", "#!/bin/sh\nexec sleep 60\n")
    space.write("a.cu", "")
    command = ["bin/nvcc", "-DTOKEN=hunter2", "-cubin", "a.cu"]
    why = space.start("why", "--metric", "time", "--", *command, stderr=subprocess.PIPE)

    def searches():
        return [pid for pid, argv in space.processes().items() if "--errand" in argv]

    wait_until(searches)
    os.kill(min(searches()), signal.SIGKILL)
    assert b"signal 9" in why.communicate()[1]
    log = (space.home / "daemon.log").read_text()
    assert all(part in log for part in ("`why`", "signal 9", '"metric":"time"', "a.cu"))
    assert "hunter2" not in log
