"""Jobs are stopped at their limits, and leave nothing behind."""

import os
import subprocess

import pytest
from cases import FOLDERS
from harness import BUILD, MIB, is_alive, python, wait_until

GROW = "import time\nhoard = []\nfor _ in range({mib}):\n hoard.append(b'x' * (1 << 20))\ntime.sleep({stay})"


def test_a_real_blowup_is_stopped_at_its_memory_limit(space):
    space.copy(FOLDERS["layout_planner"])
    stale = space.write("records.cubin", "stale")
    result = space.ptxwatch("--mem", "300M", "nvcc", "-arch=sm_90", "-cubin", "records.cu", "-MD", "-MF", "records.d")
    assert result.returncode == 137
    for words in ("records.cu", "memory limit of 300 MiB", "cicc for sm_90", "ptxwatch why 1"):
        assert words in result.stderr
    job = space.ask("show")
    assert (job["outcome"], job["stages"][-1]["tool"]) == ("memory_limit", "cicc")
    assert 300 * MIB < job["peak_bytes"] < 900 * MIB
    assert not stale.exists() and not (space.work / "records.d").exists()
    assert list(space.temp.iterdir()) == []


@pytest.mark.parametrize(("option", "outcome"), [("--time", "time_limit"), ("--cpu", "cpu_limit")])
def test_raw_ptxas_is_stopped_at_a_time_limit(space, option, outcome):
    space.copy(FOLDERS["hash_join_ptx"])
    result = space.ptxwatch(option, "500ms", "ptxas", "-arch=sm_90", "hash_join.ptx", "-o", "out.cubin")
    assert result.returncode == 124
    assert "in ptxas for sm_90" in result.stderr
    job = space.ask("show")
    assert job["outcome"] == outcome
    assert job["cpu_s" if option == "--cpu" else "wall_s"] >= 0.5
    assert [(stage["tool"], stage["arch"]) for stage in job["stages"]] == [("ptxas", "sm_90")]


def test_memory_is_that_of_the_whole_tree(space):
    grower = space.write("grow.py", GROW.format(mib=70, stay=60))
    script = f"for i in 1 2 3; do (setsid {python('')[0]} {grower} & echo $! >> pids); done; sleep 60"
    assert space.ptxwatch("--mem", "190M", "--time", "60", "--", "sh", "-c", script).returncode == 137
    assert not any(map(is_alive, (space.work / "pids").read_text().split()))


AT_THE_LAST_ID = """import os, time
last = int(open("/proc/sys/kernel/pid_max").read()) - 1
os.write(os.open("/proc/sys/kernel/ns_last_pid", os.O_WRONLY), b"%d" % (last - 1))
time.sleep(0.3)
for generation in range(2):
    if os.fork():
        os.wait()
        os._exit(0)
hoard = b"x" * (200 << 20)
time.sleep(3)
"""


def test_a_child_whose_id_has_wrapped_around_is_held_to_the_limit(space):
    own_ids = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if space.run(*own_ids, "test", "-w", "/proc/sys/kernel/ns_last_pid").returncode:
        pytest.skip("needs a PID namespace")
    script = '"$0" --mem 100M -- "$@"; status=$?; "$0" stop; exit $status'
    assert space.run(*own_ids, "sh", "-c", script, BUILD / "ptxwatch", *python(AT_THE_LAST_ID)).returncode == 137


def test_cpu_of_children_that_have_ended_counts(space):
    script = "while :; do sh -c 'i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done'; done"
    assert space.ptxwatch("--cpu", "500ms", "--time", "60", "--", "sh", "-c", script).returncode == 124
    assert space.ask("show")["outcome"] == "cpu_limit"


def test_sleeping_uses_no_cpu(space):
    assert space.ptxwatch("--cpu", "200ms", "--", "sleep", "0.5").returncode == 0


def test_pages_shared_after_a_fork_count_once(space):
    code = GROW.format(mib=120, stay=0) + "\nimport os\nos.fork()\nos.fork()\ntime.sleep(0.5)"
    assert space.ptxwatch("--mem", "250M", "--", *python(code)).returncode == 0


def test_page_cache_is_not_a_blowup(space):
    space.write("data", bytes(400 * MIB))
    code = "import mmap, time\nm = mmap.mmap(0, 0, prot=mmap.PROT_READ)\nm.find(b'x')\ntime.sleep(0.2)"
    with open(space.work / "data") as data:
        assert space.ptxwatch("--mem", "250M", "--", *python(code), stdin=data).returncode == 0
    (space.work / "data").unlink()


def test_a_reader_that_stalls_does_not_stall_the_limit(space):
    compiler = space.script("nvcc", "#!/bin/sh\ntrap '' TERM INT\n: > started\nexec yes >&2\n")
    with space.start("--time", "300ms", compiler, stderr=subprocess.PIPE) as launcher:
        wait_until(lambda: launcher.poll() is not None or (space.work / "started").exists())
        wait_until(lambda: all(argv[0].startswith(str(BUILD)) for argv in space.processes().values() if argv))
        assert b"time limit" in launcher.communicate()[1]


def test_only_a_compilers_output_is_removed(space):
    precious = space.write("precious", "data")
    space.script("tool", "#!/bin/sh\nsleep 60\n")
    assert space.ptxwatch("--time", "100ms", "./tool", "-o", "precious").returncode == 124
    assert precious.exists()


def test_the_default_is_most_of_the_memory_and_no_time_limit(space):
    space.ptxwatch("--", "true")
    limits = space.ask("show")["limits"]
    assert 0 < limits["memory_bytes"] <= 0.8 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert (limits["wall_s"], limits["cpu_s"]) == (None, None)


def test_a_stopped_job_removes_no_link_and_no_file_that_it_did_not_write(space):
    space.script("nvcc", "#!/bin/sh\nsleep 9\n")
    (space.work / "link").symlink_to(space.write("kept", ""))
    assert space.ptxwatch("--time", "50ms", "./nvcc", "-c", "a.cu", "-o", "link").returncode == 124
    assert space.ptxwatch("--time", "50ms", "--", "sh", "-c", "sleep 9", "sh", "a.cu", "-o", "kept").returncode == 124
    assert (space.work / "link").exists()


def test_a_make_that_is_stopped_at_a_limit_deletes_its_half_written_target(space):
    space.write("Makefile", "table.h:\n\techo half > $@; sleep 60\n")
    result = space.ptxwatch("--time", "2s", "--", "make", "-s")
    assert (result.returncode, (space.work / "table.h").exists()) == (124, False)


def test_a_compiler_that_is_stopped_alone_still_meets_its_time_limit(space):
    assert space.ptxwatch("--time", "1s", "--", "sh", "-c", "kill -STOP $$").returncode == 124


@pytest.mark.parametrize(
    "flags",
    [
        ["--keep", "-MD", "--fdevice-time-trace", "trace"],
        ["--save-temps", "--keep-dir", "o ut", "-MMD"],
        ["-objtemp", "--fdevice-time-trace=-"],
    ],
)
def test_a_stopped_compile_leaves_no_side_output(space, flags):
    space.copy(FOLDERS["layout_planner"])
    (space.work / "o ut").mkdir()
    space.write("records.sm_80.cubin", "another compile's")
    before = set(space.work.rglob("*"))
    result = space.ptxwatch("--mem", "300M", "nvcc", "-arch=sm_90", "-c", "records.cu", "-o", "o ut/r.o", *flags)
    assert result.returncode == 137
    assert set(space.work.rglob("*")) == before
    assert list(space.temp.iterdir()) == []


def test_a_stopped_compile_leaves_nothing_of_the_host_compilers(space):
    space.write("a.cu", "int f() { return 1; }\n")
    space.script("g++", '#!/bin/sh\ng++ "$@" || exit\ncase " $* " in *" -c "*) touch "$DONE"; sleep 60;; esac\n')
    (space.work / "out").mkdir()
    space.write("out/other.su", "another compile's")
    before, done = set(space.work.rglob("*")), space.work.parent / "done"
    flags = ["-Xcompiler", "-MD,-MF,deps.txt,-fstack-usage,--coverage,-save-temps", r"-Xcompiler=-Wa\,-al=a.lst"]
    env = {"DONE": str(done), "NVCC_APPEND_FLAGS": "-Xcompiler -fdump-tree-original"}
    launcher = space.start("nvcc", "-ccbin", "./g++", "-c", "a.cu", "-o", "out/a.o", *flags, env=env)
    wait_until(done.exists, 120)
    assert len(set(space.work.rglob("*")) - before) == 8
    launcher.terminate()
    launcher.wait()
    assert set(space.work.rglob("*")) == before
