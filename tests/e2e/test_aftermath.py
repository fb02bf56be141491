"""What a job leaves when it ends: its own files and processes, and all of make's job tokens."""

import contextlib
import os
import select
import signal
import subprocess
import sys

import pytest
from cases import FOLDERS
from harness import BUILD, TINY, wait_until

AFTER_GO = "until [ -e go ]; do sleep 0.02; done"
# Stands in for `nvcc --jobserver`: it takes TOKENS tokens, and holds them until it is told to go on.
TOKEN_TAKER = f"""#!{sys.executable}
import os, re, time
auth = re.findall(r"--jobserver-auth=(\\S+)", os.environ["MAKEFLAGS"])[-1]
take, give = [os.open(auth[5:], os.O_RDWR)] * 2 if auth.startswith("fifo:") else map(int, auth.split(","))
tokens = b"".join(os.read(take, 1) for _ in range(int(os.environ["TOKENS"])))
hoard = b"x" * (int(os.environ.get("MIB", 0)) << 20)
open("holds", "w")
while not os.path.exists("go"): time.sleep(0.01)
os.write(give, tokens)
open("returned", "w")
while os.path.exists("stay"): time.sleep(0.01)
"""
TAKES_TOKENS = ["./nvcc", "--jobserver", "-t2", "-c", "a.cu"]


@pytest.mark.parametrize("operands", [[], ["a.cu", "-o", "a.o"]])
def test_a_script_keeps_its_temp_files_and_its_background_work(space, operands):
    space.script("job", f'#!/bin/sh\nls -A "$TMPDIR"; touch "$TMPDIR/result"\n({AFTER_GO}; touch late) >&- 2>&- &\n')
    result = space.ptxwatch("./job", *operands)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    space.write("go", "")
    wait_until((space.work / "late").exists)
    assert list(space.temp.iterdir()) == [space.temp / "result"]


def test_a_stopped_script_keeps_its_own_temp_files_and_loses_those_of_its_nvcc(space):
    space.copy(FOLDERS["layout_planner"])
    script = 'touch "$TMPDIR/result"; nvcc -arch=sm_90 -c records.cu'
    assert space.ptxwatch("--mem", "300M", "--", "sh", "-c", script).returncode == 137
    assert list(space.temp.iterdir()) == [space.temp / "result"]


def test_a_script_without_a_temp_folder_is_given_none(space):
    del space.env["TMPDIR"]
    assert space.ptxwatch("--", "sh", "-c", "echo ${TMPDIR-unset}").stdout == "unset\n"


def test_the_program_that_nvcc_runs_keeps_its_temp_files(space):
    space.write("a.cpp", '#include <stdlib.h>\nint main() { return system("touch $TMPDIR/result"); }\n')
    assert space.ptxwatch("nvcc", "--run", "a.cpp").returncode == 0
    assert list(space.temp.iterdir()) == [space.temp / "result"]


def test_a_server_that_a_compiler_starts_keeps_its_stderr_and_its_temp_folder(space):
    space.script("nvcc", f"#!/bin/sh\necho early >&2\n({AFTER_GO}; touch $TMPDIR/log && echo late >&2) &\n")
    with space.start("./nvcc", "-c", "a.cu", stderr=subprocess.PIPE) as launcher:
        assert launcher.wait() == 0
        space.write("go", "")
        assert launcher.stderr.read() == b"early\nlate\n"
    wait_until((space.temp / "log").exists)
    (space.temp / "log").unlink()
    space.assert_nothing_left()


def test_a_script_named_nvcc_keeps_its_temp_files_and_replaces_none(space):
    space.script("nvcc", '#!/bin/sh\necho "$2" >>"$TMPDIR/log"\n')
    for source in ("a.cu", "b.cu"):
        assert space.ptxwatch("./nvcc", "-c", source).returncode == 0
    assert [path.read_text() for path in sorted(space.temp.iterdir())] == ["a.cu\n", "b.cu\n"]
    assert (space.temp / "log").read_text() == "a.cu\n"


def test_a_job_from_the_socket_is_answered_while_its_background_work_goes_on(space):
    script = f'echo early; touch "$TMPDIR/result"; ({AFTER_GO}; echo late && touch late) &'
    with space.connect() as daemon:
        job = daemon.call("submit", argv=["sh", "-c", script], cwd=str(space.work), env=space.env)["result"]
    assert (job["outcome"], job["stdout"]) == ("ok", "early\n")
    space.write("go", "")
    wait_until((space.work / "late").exists)
    (space.temp / "result").unlink()
    space.assert_nothing_left()


class Jobserver:
    """Plays make: by descriptors as up to its release 4.3, or by a named pipe."""

    def __init__(self, space, style, tokens):
        path = space.work / "tokens"
        os.mkfifo(path)
        self.fds = [os.open(path, os.O_RDWR), os.open(path, os.O_RDWR)]
        auth = f"fifo:{path}" if style == "fifo" else "{},{}".format(*self.fds)
        space.env["MAKEFLAGS"] = f"s -j9 --jobserver-auth={auth} -- A=b"
        os.write(self.fds[1], tokens)

    def take_all(self):
        return bytes(sorted(os.read(self.fds[0], 99))) if select.select(self.fds[:1], [], [], 0)[0] else b""

    def close(self):
        for fd in self.fds:
            os.close(fd)


@pytest.mark.parametrize("style", ["pipe", "fifo"])
@pytest.mark.parametrize("ending", ["limit", "signal", "itself"])
def test_make_gets_the_same_tokens_back(space, style, ending):
    space.script("nvcc", TOKEN_TAKER)
    env = {"TOKENS": "3", "MIB": "200" if ending == "limit" else "0"}
    with contextlib.closing(Jobserver(space, style, b"abcd")) as make:
        launcher = space.start("--mem", "100M", *TAKES_TOKENS, env=env, pass_fds=make.fds)
        if ending != "limit":
            wait_until((space.work / "holds").exists)
            launcher.terminate() if ending == "signal" else space.write("go", "")
        assert launcher.wait() == {"limit": 137, "signal": -signal.SIGTERM, "itself": 0}[ending]
        assert make.take_all() == b"abcd"


def test_tokens_pass_both_ways_while_the_compile_runs(space):
    space.script("nvcc", TOKEN_TAKER)
    stay = space.write("stay", "")
    space.write("go", "")
    with contextlib.closing(Jobserver(space, "pipe", b"")) as make:
        launcher = space.start(*TAKES_TOKENS, env={"TOKENS": "1"}, pass_fds=make.fds)
        wait_until(lambda: space.counts() == (1, 0))
        assert not (space.work / "holds").exists()
        os.write(make.fds[1], b"a")
        wait_until((space.work / "returned").exists)
        os.set_blocking(make.fds[0], False)

        def take():
            with contextlib.suppress(BlockingIOError):
                return os.read(make.fds[0], 9)

        assert wait_until(take) == b"a"
        stay.unlink()
        assert (launcher.wait(), make.take_all()) == (0, b"")


def test_an_evicted_compile_holds_no_token_while_it_waits(space):
    space.script("nvcc", TOKEN_TAKER)
    space.write("old/a.cu", "")
    space.start_daemon("--jobs", "8", "--pool-mem", "700M")
    with contextlib.closing(Jobserver(space, "fifo", b"ab")) as make:
        old = space.start("../nvcc", "-c", "a.cu", env={"TOKENS": "0", "MIB": "300"}, cwd=space.work / "old")
        wait_until((space.work / "old/holds").exists)
        young = space.start(*TAKES_TOKENS, env={"TOKENS": "2", "MIB": "500"})
        wait_until(lambda: space.ask("status")["requeued"] == 1 and space.counts() == (1, 1))
        assert make.take_all() == b"ab"
        os.write(make.fds[1], b"ab")
        space.write("old/go", "")
        space.write("go", "")
        assert (old.wait(), young.wait(), make.take_all()) == (0, 0, b"ab")
    assert space.ask("show")["attempts"] == 2


def test_nvcc_itself_compiles_with_lent_tokens(space):
    space.write("tiny.cu", TINY)
    targets = " ".join(f"-gencode arch=compute_{arch},code=sm_{arch}" for arch in (80, 90))
    space.write("Makefile", f"all:\n\t+{BUILD}/ptxwatch nvcc --jobserver -t2 {targets} -fatbin tiny.cu\n")
    result = space.run("make", "-s", "-j3")
    assert (result.returncode, result.stderr) == (0, "")
    assert sorted(kernel["arch"] for kernel in space.ask("show")["kernels"]) == ["sm_80", "sm_90"]
