"""Compiles, probes and runs on a real Slurm."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

import cases
import cluster as clusters
import pytest
from harness import HEAVY, TINY, has_gpu, wait_until

ON_SLURM = ["--compile-on", "slurm"]
# A compiler that says which Slurm job it is in, and waits.
PATIENT = '#!/bin/sh\necho "$SLURM_JOB_ID $SLURMD_NODENAME" >> runs\nuntil [ -e go ]; do sleep 0.05; done\necho done\n'


@pytest.fixture(scope="module")
def slurm():
    with clusters.running() as running:
        yield running


@pytest.fixture
def cluster(slurm, space):
    space.env.update(slurm.env)
    yield slurm
    slurm.wait_until_idle()


def start_patient(space, *options):
    space.script("nvcc", PATIENT)
    launcher = space.start(
        *ON_SLURM, *options, "./nvcc", "-c", "a.cu", stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    return launcher, *wait_until(lambda: runs(space))[0]


def runs(space):
    path = space.work / "runs"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def submitted(cluster):
    return len(cluster.jobs("all"))


def test_a_compile_has_the_same_result_and_figures_as_at_home(space, cluster):
    space.write("a.cu", HEAVY.format(n=100, threads=1024) + "#warning said\n")
    results = []
    for where in ("local", "slurm"):
        result = space.ptxwatch("--compile-on", where, "nvcc", "-arch=sm_90", "-cubin", "a.cu")
        results.append(
            (result.returncode, result.stderr, (space.work / "a.cubin").read_bytes(), space.ask("show")["kernels"])
        )
    assert results[0] == results[1]
    away, home = space.ask("history")
    assert (bool(away["node"]), home["node"]) == (True, None)
    assert {"cicc", "ptxas"} <= {stage["tool"] for stage in away["stages"]}


def test_the_keeper_on_the_node_stops_a_blowup(space, cluster):
    space.copy(cases.FOLDERS["stiff_newton"])
    space.configure("[slurm]\ncompile-on = slurm\npartition = cpu\n")
    result = space.ptxwatch("--mem", "200M", *cases.load(space.work)["command"])
    assert (result.returncode, "memory limit of 200 MiB, in " in result.stderr) == (137, True)
    space.write("a.cu", TINY)
    with space.connect() as daemon:
        job = daemon.call("submit", argv=["nvcc", "-c", "a.cu"], cwd=str(space.work))["result"]
    assert (job["outcome"], bool(job["node"])) == ("ok", True)


def test_a_search_and_a_sweep_each_use_one_allocation(space, cluster):
    space.copy(cases.FOLDERS["hex_forces"])
    case, before = cases.load(space.work), submitted(cluster)
    answer = space.ask("why", "--probe-on", "slurm", "--slots", "4", "--slot-mem", "2G", "--", *case["command"])
    assert cases.is_right(case, answer, space.work)
    assert (answer["probes"] > 1, submitted(cluster) - before) == (True, 1)
    sweep = space.ask("tune", "--probe-on", "slurm", "--slots", "2", "--slot-mem", "2G", "--", *case["command"])
    assert (len(sweep["variants"]) > 2, submitted(cluster) - before) == (True, 2)


def test_a_run_goes_to_a_gpu_node(space, cluster):
    space.write("a.cu", TINY)
    space.run("nvcc", "-arch=sm_90", "-cubin", "a.cu")
    result = space.ptxwatch("run", "a.cubin", "--run-on", "slurm", "--gpu-partition", "gpu")
    assert result.returncode == (0 if has_gpu() else 3), result.stderr
    described = cluster.call("scontrol", "show", "job", max(cluster.jobs("all"), key=int))
    assert all(words in described for words in ("Partition=gpu", " NodeList=node2", "gres:gpu:1"))


def test_a_folder_that_is_not_shared_is_named(space, cluster):
    with tempfile.TemporaryDirectory(dir="/mnt") as folder:
        space.write(f"{folder}/a.cu", TINY)
        result = space.ptxwatch(*ON_SLURM, "--partition", "gpu", "nvcc", "-c", "a.cu", cwd=folder)
    assert (result.returncode, f"can't see {folder}" in result.stderr) == (0, True)


def test_a_refusal_fails_a_search_but_no_build(space, cluster):
    space.write("a.cu", TINY)
    result = space.ptxwatch(*ON_SLURM, "--partition", "none", "nvcc", "-c", "a.cu")
    assert (result.returncode, "nvalid partition" in result.stderr, space.outcomes()) == (0, True, ["ok"])
    result = space.ptxwatch("why", "--probe-on", "slurm", "--partition", "none", "--", "nvcc", "-c", "a.cu")
    assert (result.returncode, "nvalid partition" in result.stderr) == (2, True)


@pytest.mark.parametrize("how", ["preempted", "node down"])
def test_a_job_that_is_taken_away_runs_again(space, cluster, how):
    launcher, _, node = start_patient(space)
    if how == "preempted":
        cluster.call("srun", "--partition=urgent", "--exclusive", f"--nodelist={node}", "true")
    else:
        cluster.call("scontrol", "update", f"nodename={node}", "state=down", "reason=test")
    wait_until(lambda: len(runs(space)) == 2, 120)
    cluster.call("scontrol", "update", f"nodename={node}", "state=resume")
    space.write("go", "")
    assert (launcher.communicate(), launcher.returncode, space.outcomes()) == (("done\n", ""), 0, ["ok"])


def test_slurms_time_limit(space, cluster):
    launcher, job, _ = start_patient(space)
    cluster.call("scontrol", "update", f"job={job}", "endtime=now+2")
    assert (launcher.wait(180), space.outcomes(), len(runs(space))) == (124, ["time_limit"], 1)


def test_slurms_memory_limit(space, cluster):
    space.script("nvcc", "#!/usr/bin/python3\nimport time\nx = b'x' * (400 << 20)\ntime.sleep(60)\n")
    result = space.ptxwatch(*ON_SLURM, "--srun-options=--mem=100M", "./nvcc", "-c", "a.cu")
    assert (result.returncode, space.outcomes()) == (137, ["memory_limit"]), result.stderr


def test_scancel_cancels(space, cluster):
    launcher, job, _ = start_patient(space)
    cluster.call("scancel", job)
    assert (launcher.wait(60), space.outcomes(), len(runs(space))) == (125, ["cancelled"], 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("waiting", [False, True])
def test_the_end_of_a_launcher_leaves_no_job(space, cluster, number, waiting):
    space.script("nvcc", PATIENT)
    options = ["--srun-options=--begin=now+600"] if waiting else []
    launcher = space.start(*ON_SLURM, *options, "./nvcc", "-c", "a.cu")
    wait_until(lambda: cluster.jobs("PD") if waiting else runs(space))
    launcher.send_signal(number)
    launcher.wait()
    wait_until(lambda: not cluster.jobs() and space.outcomes() == ["cancelled"])
    space.assert_nothing_left()


@pytest.mark.parametrize("victim", ["client", "daemon", "search"])
@pytest.mark.parametrize("waiting", [False, True])
def test_the_death_of_a_search_leaves_no_job(space, cluster, victim, waiting):
    space.copy(cases.FOLDERS["hash_join_ptx"])
    options = ["--srun-options=--begin=now+600"] if waiting else []
    why = space.start("why", "--probe-on", "slurm", "--slots", "2", *options, "--", *cases.load(space.work)["command"])
    wait_until(
        lambda: cluster.jobs("PD") if waiting else any("ptxas" in argv[:1] for argv in space.processes().values())
    )
    (search,) = [pid for pid, argv in space.processes().items() if "--errand" in argv]
    os.kill({"client": why.pid, "daemon": space.ask("status")["pid"], "search": search}[victim], signal.SIGKILL)
    why.wait()
    wait_until(lambda: not cluster.jobs())
    space.assert_nothing_left()


def test_a_node_has_time_to_tidy_up_when_the_owner_of_its_job_is_killed(space, cluster):
    launcher, _, _ = start_patient(space)
    (folder,) = space.temp.glob("ptxwatch-job-*")
    for number in range(20000):
        (folder / str(number)).touch()
    os.kill(int(Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text()), signal.SIGKILL)
    launcher.communicate()
    wait_until(lambda: not cluster.jobs())
    space.assert_nothing_left()


def test_a_waiting_job_does_not_poll_the_controller(space, cluster):
    launcher, _, _ = start_patient(space)
    cluster.call("sdiag", "--reset")
    with pytest.raises(subprocess.TimeoutExpired):
        launcher.wait(5)
    assert "REQUEST_JOB_" not in cluster.call("sdiag")
    space.write("go", "")
    assert launcher.wait() == 0


def test_with_the_controller_down_the_build_goes_on_here(space, cluster):
    cluster.stop("controller")
    try:
        space.write("a.cu", TINY)
        result = space.ptxwatch(*ON_SLURM, "nvcc", "-c", "a.cu")
    finally:
        cluster.start_controller()
    assert (result.returncode, "controller" in result.stderr, space.outcomes()) == (0, True, ["ok"])
