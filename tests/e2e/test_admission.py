"""Who runs when: the pool, the forecast, eviction, fairness, and rules for files."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest
from cases import FOLDERS
from harness import BUILD, MIB, TINY, TINY_PTX, WAIT_FOR_GO, wait_until

# A stand-in, since no real compiler holds its memory on command. A source reads "MIB [FILE TO WAIT FOR]".
STAND_IN = f"""#!{sys.executable}
import os, sys, time
source = sys.argv[2]
mib, *gate = open(source).read().split()
print(source + ": warning: first", file=sys.stderr, flush=True)
print(source + " on stdout", flush=True)
open("order", "a").write(source + " ")
open(source + ".o", "w").write("half")
held = []
for _ in range(int(mib) // 10):
    held.append(bytearray(b"x" * (10 << 20)))
    time.sleep(0.01)
open(source + ".full", "w")
while gate and not os.path.exists(gate[0]):
    time.sleep(0.01)
print(source + ": warning: last", file=sys.stderr)
open(source + ".o", "w").write("whole")
"""


def compile_(space, name, content, *flags, **options):
    if not (space.work / "bin/nvcc").exists():
        space.script("bin/nvcc", STAND_IN)
    space.write(name, content)
    options = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "stdin": subprocess.DEVNULL,
        "text": True,
        **options,
    }
    return space.start("bin/nvcc", "-c", name, "-o", f"{name}.o", *flags, **options)


def order(space):
    return (space.work / "order").read_text().split()


def test_on_overflow_the_youngest_runs_again_and_the_build_sees_only_a_slower_job(space):
    space.start_daemon("--jobs", "4", "--pool-mem", "700M")
    old = compile_(space, "old.cu", "400 go")
    wait_until((space.work / "old.cu").with_suffix(".cu.o").exists)
    young = compile_(space, "young.cu", "400 go")
    wait_until(lambda: space.ask("status")["requeued"] == 1 and space.counts() == (1, 1))
    assert not (space.work / "young.cu.o").exists()
    waiting = space.ask("status")["jobs"][1]
    assert (waiting["waits_for"], "the pool has" in space.ptxwatch("status").stdout) == ("pool", True)
    space.write("go", "")
    assert young.communicate() == ("young.cu on stdout\n", "young.cu: warning: first\nyoung.cu: warning: last\n")
    assert (old.wait(), young.wait(), (space.work / "young.cu.o").read_text()) == (0, 0, "whole")
    assert [(job["outcome"], job["attempts"]) for job in space.ask("history")] == [("ok", 2), ("ok", 1)]
    space.assert_nothing_left()


def test_a_submitted_job_is_requeued_too(space):
    space.start_daemon("--jobs", "4", "--pool-mem", "700M")
    space.script("bin/nvcc", STAND_IN)
    with space.connect() as daemon:
        for id, name in enumerate(["a.cu", "b.cu"]):
            space.write(name, "400 go")
            daemon.send("submit", id=id, argv=["bin/nvcc", "-c", name, "-o", f"{name}.o"], cwd=str(space.work))
        wait_until(lambda: space.ask("status")["requeued"] == 1)
        space.write("go", "")
        jobs = [daemon.receive()["result"] for _ in range(2)]
    assert [(job["outcome"], job["attempts"], job["stderr"].count("first")) for job in jobs] == [
        ("ok", 1, 1),
        ("ok", 2, 1),
    ]


def test_the_history_keeps_heavy_jobs_apart_and_lets_light_ones_by(space):
    space.start_daemon("--jobs", "4", "--pool-mem", "700M")
    for name, mib in [("a.cu", 400), ("b.cu", 400), ("light.cu", 20)]:
        assert compile_(space, name, str(mib)).wait() == 0
    space.ptxwatch("stop")
    space.start_daemon("--jobs", "4", "--pool-mem", "700M")
    heavy = [compile_(space, name, "400 go") for name in ("a.cu", "b.cu")]
    wait_until(lambda: space.counts() == (1, 1))
    assert 400 * MIB < space.ask("status")["jobs"][1]["expected_bytes"] < 480 * MIB
    assert compile_(space, "light.cu", "20").wait() == 0
    space.write("go", "")
    assert [job.wait() for job in heavy] == [0, 0]
    assert space.ask("status")["requeued"] == 0


def test_a_job_that_passes_the_pool_alone_fails(space):
    space.start_daemon("--pool-mem", "300M")
    job = compile_(space, "a.cu", "400")
    assert "memory limit of 300 MiB" in job.communicate()[1]
    assert job.returncode == 137


def test_only_a_compiler_is_ever_run_twice(space):
    space.start_daemon("--jobs", "4", "--pool-mem", "500M")
    code = "open('runs', 'a').write('x'); held = b'x' * (300 << 20); import time; time.sleep(0.5)"
    launchers = [space.start("--", sys.executable, "-c", code) for _ in range(3)]
    assert [launcher.wait() for launcher in launchers] == [0, 0, 0]
    assert (space.work / "runs").read_text() == "xxx"


def test_builds_take_turns(space):
    space.start_daemon("--jobs", "1")
    jobs = [space.start("--", *WAIT_FOR_GO)]
    wait_until(lambda: space.counts() == (1, 0))
    for name in ("a1", "a2", "a3", "b1", "b2"):
        jobs.append(compile_(space, f"{name}.cu", "10", env={"PTXWATCH_BUILD_ID": name[0]}))
        wait_until(lambda: space.counts() == (1, len(jobs) - 1))
    assert space.ask("status")["jobs"][1]["reason"] == "every slot is taken"
    space.write("go", "")
    assert [job.wait() for job in jobs] == [0] * 6
    assert order(space) == ["a1.cu", "b1.cu", "a2.cu", "b2.cu", "a3.cu"]


def test_threads_take_slots(space):
    space.start_daemon("--jobs", "2")
    first = compile_(space, "a.cu", "10 go")
    wait_until(lambda: space.counts() == (1, 0))
    wide = compile_(
        space, "b.cu", "10", "-t2", "-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90"
    )
    wait_until(lambda: space.counts() == (1, 1))
    assert space.ask("status")["jobs"][1]["reason"] == "needs 2 slots for its threads"
    space.write("go", "")
    assert (first.wait(), wide.wait()) == (0, 0)


def test_a_launcher_inside_a_compile_counts_once(space):
    space.start_daemon("--jobs", "1")
    space.write("tiny.cu", TINY)
    result = space.ptxwatch("--time", "60", BUILD / "ptxwatch", "nvcc", "-cubin", "tiny.cu")
    assert (result.returncode, result.stderr) == (0, "")
    assert [len(job["kernels"]) for job in space.ask("history")] == [1]


def test_a_waiting_job_can_be_cancelled_by_its_key(space):
    space.start_daemon("--jobs", "1")
    running = space.start("--", *WAIT_FOR_GO)
    wait_until(lambda: space.counts() == (1, 0))
    waiting = space.start("--", "touch", "never")
    wait_until(lambda: space.counts() == (1, 1))
    for job, launcher in zip(reversed(space.ask("status")["jobs"]), (waiting, running), strict=True):
        assert space.ask("cancel", job["key"]) == {"cancelled": 1}
        assert launcher.wait() == 125
    assert (space.outcomes(), (space.work / "never").exists()) == (["cancelled"] * 2, False)
    assert space.ptxwatch("cancel", "nothing").returncode == 2


def test_rules_set_limits_by_path_and_yield_to_the_environment(space):
    space.configure("[limits]\nmem = 2G\n[rule]\nmatch = gen/*.ptx\nmem = 1G\ntime = 1m\n")

    def limits_of(name, **env):
        space.write(name, TINY_PTX)
        assert space.ptxwatch("ptxas", "-arch=sm_90", name, env=env).returncode == 0
        limits = space.ask("show")["limits"]
        return limits["memory_bytes"] // MIB, limits["wall_s"]

    assert limits_of("gen/a.ptx") == (1024, 60)
    assert limits_of("regen/a.ptx") == (2048, None)
    assert limits_of("gen/a.ptx", PTXWATCH_MEM="3G") == (3072, 60)
    space.configure('[rule]\nmatch = "my gen/*.ptx"\nmem = 1G\n')
    assert limits_of("my gen/a.ptx") == (1024, None)


@pytest.mark.parametrize("through_socket", [False, True])
def test_a_rule_retries_with_cheaper_flags_and_says_so(space, through_socket):
    space.copy(FOLDERS["stiff_newton"])
    space.configure("[rule]\nmatch = *.cu\nmem = 200M\nretry = --no-such-flag\nretry = -Ofc=max -Xptxas -O0\n")
    argv = ["nvcc", "-arch=sm_90", "-cubin", "stiff_newton.cu"]
    if through_socket:
        with space.connect() as daemon:
            said = daemon.call("submit", argv=argv, cwd=str(space.work))["result"]["stderr"]
    else:
        said = space.ptxwatch(*argv).stderr
    assert "MAY BE MUCH SLOWER" in said
    (job,) = space.ask("history")
    assert (job["outcome"], job["retry_flags"], job["argv"]) == ("ok", "-Ofc=max -Xptxas -O0", argv)
    assert (space.work / "stiff_newton.cubin").exists()


def test_a_changed_config_is_read_on_a_signal_and_a_drain_lets_jobs_finish(space):
    space.start_daemon()
    space.configure("[daemon]\njobs = 7\n")
    space.daemon.send_signal(1)
    wait_until(lambda: space.ask("status")["slots"] == 7)
    launcher = space.start("--", *WAIT_FOR_GO, stderr=subprocess.PIPE)
    wait_until(lambda: space.counts() == (1, 0))
    space.daemon.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        space.daemon.wait(0.3)
    assert space.daemon.poll() is None
    space.write("go", "")
    assert (launcher.communicate()[1], launcher.returncode, space.daemon.wait(30)) == (b"", 0, 0)
    assert space.sql("SELECT outcome FROM jobs") == [("ok",)]


@pytest.mark.parametrize("behind_another", [False, True])
def test_jobs_that_are_joined_by_pipes_run_together(space, behind_another):
    space.start_daemon("--jobs", "1")
    other = space.start("--", *WAIT_FOR_GO)
    wait_until(lambda: space.counts() == (1, 0))
    if not behind_another:
        space.write("go", "")
        other.wait()
    pipeline = "ptxwatch -- seq 100000 | ptxwatch -- cat | ptxwatch -- wc -l"
    with subprocess.Popen(["sh", "-c", pipeline], stdout=subprocess.PIPE, **space.options({}, {})) as shell:
        wait_until(lambda: not behind_another or space.counts() == (1, 3))
        space.write("go", "")
        assert shell.communicate(timeout=60)[0] == b"100000\n"
    assert (other.wait(), space.outcomes()) == (0, ["ok"] * 4)


def test_the_pool_outlives_a_daemon_that_ends_in_mid_build(space):
    space.start_daemon("--jobs", "1", "--pool-mem", "300M")
    launchers = [space.start("--", *WAIT_FOR_GO) for _ in range(3)]
    wait_until(lambda: space.counts() == (1, 2))
    space.daemon.kill()
    space.daemon.wait()
    wait_until(lambda: space.counts() == (1, 1))
    assert space.ask("status")["pool_bytes"] == 300 * MIB
    space.write("go", "")
    assert [launcher.wait() for launcher in launchers] == [0, 0, 0]
    space.ptxwatch("stop")
    assert space.ask("status")["pool_bytes"] != 300 * MIB


@pytest.mark.parametrize(
    "pipeline",
    [
        "(AFTER; ptxwatch -- seq 100000) | cat | ptxwatch -- wc -l",
        "ptxwatch -- seq 100000 | cat | (AFTER; ptxwatch -- wc -l)",
        "mkfifo named; (AFTER; ptxwatch -- sh -c 'seq 100000 > named') & ptxwatch -- grep -c . named",
        "ptxwatch -- grep -c . <(AFTER; ptxwatch -- seq 100000)",
    ],
)
def test_a_job_that_waits_for_a_pipe_lends_its_slot_to_the_other_end(space, pipeline):
    space.start_daemon("--jobs", "1")
    script = pipeline.replace("AFTER", "until [ -e go ]; do sleep 0.05; done")
    with subprocess.Popen(["bash", "-c", script], stdout=subprocess.PIPE, **space.options({}, {})) as shell:
        wait_until(lambda: space.counts() == (1, 0))
        space.write("go", "")
        assert shell.communicate(timeout=60)[0] == b"100000\n"


def test_a_suspended_build_lends_its_slot_and_its_clock_stands_still(space):
    space.start_daemon("--jobs", "1")
    began = time.monotonic()
    suspended = space.start("--", *WAIT_FOR_GO, start_new_session=True)
    wait_until((space.work / "started").exists)
    os.killpg(suspended.pid, signal.SIGSTOP)
    try:
        assert space.ptxwatch("--", "sleep", "1.5", timeout=60).returncode == 0
        assert [job["paused"] for job in space.ask("status")["jobs"]] == ["suspended"]
    finally:
        space.write("go", "")
        os.killpg(suspended.pid, signal.SIGCONT)
    assert suspended.wait() == 0
    assert time.monotonic() - began - 1 > space.sql("SELECT wall_s FROM jobs WHERE argv LIKE '%started%'")[0][0]


def test_a_suspended_builds_waiting_jobs_do_not_start(space):
    space.start_daemon("--jobs", "1")
    first = space.start("--", *WAIT_FOR_GO)
    wait_until(lambda: space.counts() == (1, 0))
    waiting = [compile_(space, name, "10 end", start_new_session=True) for name in ("a.cu", "b.cu")]
    wait_until(lambda: space.counts() == (1, 2))
    try:
        for job in waiting:
            job.send_signal(signal.SIGSTOP)
            os.waitpid(job.pid, os.WUNTRACED)
        space.write("go", "")
        assert (first.wait(), space.ptxwatch("--", "true", timeout=60).returncode) == (0, 0)
        wait_until(lambda: [job["paused"] for job in space.ask("status")["jobs"]] == ["suspended"] * 2)
        assert not (space.work / "order").exists()
    finally:
        for job in waiting:
            job.send_signal(signal.SIGCONT)
    wait_until(lambda: space.counts() == (1, 1))
    space.write("end", "")
    assert [job.wait() for job in waiting] == [0, 0]


def test_a_long_wait_is_explained_and_when_the_daemon_freezes_compiles_take_turns_without_it(space):
    space.start_daemon("--jobs", "1")
    first = space.start("--", *WAIT_FOR_GO)
    wait_until(lambda: space.counts() == (1, 0))
    space.script("bin/nvcc", "#!/bin/sh\nmkdir alone && sleep 0.3 && rmdir alone\n")
    waiting = [compile_(space, f"{name}.cu", "") for name in "abc"]
    try:
        assert all("for its turn: every slot is taken" in job.stderr.readline() for job in waiting)
        assert space.counts() == (1, 3)
        space.daemon.send_signal(signal.SIGSTOP)
        assert all("the daemon doesn't answer" in job.stderr.readline() for job in waiting)
        assert [job.wait(60) for job in waiting] == [0, 0, 0]
    finally:
        space.daemon.send_signal(signal.SIGCONT)
        space.write("go", "")
    assert first.wait() == 0


def test_with_no_daemon_a_launcher_inside_a_compile_needs_no_slot(space):
    (space.home / "start.lock").mkdir(parents=True)
    space.write("tiny.ptx", TINY_PTX)
    launcher = [BUILD / "ptxwatch", "--mem", "1000G"]  # So large that there is one slot.
    result = space.run(*launcher, *launcher, *launcher, "ptxas", "-arch=sm_90", "tiny.ptx", timeout=60)
    assert (result.returncode, result.stderr.count("without the daemon")) == (0, 3)
