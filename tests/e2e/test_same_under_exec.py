"""A program observes the same under `exec` as alone. Each of observers/ prints what it sees."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, TINY_PTX, is_alive, nvrtc_folder, python, toolkit_folder, wait_until

OBSERVERS = ROOT / "tests/e2e/observers"
NEXT, OPENED = "RTLD_NEXT", 'dlopen("libnvrtc.so", RTLD_NOW)'


@pytest.fixture(autouse=True)
def libraries(space):
    space.env |= {"JIT_LIBRARIES": str(nvrtc_folder()), "PYTHONPATH": str(ROOT / "tests/e2e/jit")}
    space.env |= {"PYTHONDONTWRITEBYTECODE": "1", "MALLOC_PERTURB_": "65"}  # Freed memory then reads as "AAA".


def gcc(space, source, output, *flags):
    folders = f"-I{toolkit_folder()}/include", f"-L{nvrtc_folder()}", f"-Wl,-rpath,{nvrtc_folder()}:{space.work}"
    result = space.run("gcc", source, "-o", output, *folders, "-L.", *flags)
    assert result.returncode == 0, result.stderr


def script(name):
    return lambda _: [sys.executable, OBSERVERS / name]


def as_other_user(_):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    return ["sh", OBSERVERS / "other_user.sh"]


def addresses(space):
    gcc(space, OBSERVERS / "addresses.c", "addresses", "-lnvrtc")
    return ["./addresses", nvrtc_folder() / "libnvJitLink.so"]


def wrapped(call, handle, place="linked"):
    """The wrapper is linked, or comes first or last in LD_PRELOAD."""

    def prepare(space):
        flags = "-shared", "-fPIC", f"-DWRAPPED={call}", f"-DFROM={handle}"
        gcc(space, OBSERVERS / "wrapper.c", "libnvrtc_wrapper.so", *flags)
        linked = ["-lnvrtc_wrapper"] if place == "linked" else []
        gcc(space, ROOT / "tests/e2e/jit/linked.c", "program", *linked, "-lnvrtc", "-lnvJitLink")
        space.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"  # Our own programs get the wrapper too.
        preload = {"first": "./libnvrtc_wrapper.so $LD_PRELOAD", "last": "$LD_PRELOAD ./libnvrtc_wrapper.so"}
        return ["sh", "-c", f'LD_PRELOAD="{preload.get(place, "$LD_PRELOAD")}" ./program']

    return prepare


# How to run it, something that it prints alone, and how many of its compiles and links are jobs.
CASES = {
    "surroundings": (script("surroundings.py"), "next descriptors", 1),
    "lifetimes": (script("lifetimes.py"), "in 'caller.cubin'", 9),
    "descriptors": (script("descriptors.py"), "0o100600", 2),
    "deep stack": (script("deep_stack.py"), "0\n", 1),
    "supervisor": (script("supervisor.py"), "a child ended with 1792", 4),
    "other user": (as_other_user, "65534", 0),
    "addresses": (addresses, "libnvJitLink.so nvJitLinkComplete", 0),
    "wrapped create": (wrapped("nvrtcCreateProgram", NEXT), "gave 0", 1),
    "wrapped compile": (wrapped("nvrtcCompileProgram", NEXT, "last"), "gave 0", 1),
    "wrapped output": (wrapped("nvrtcGetPTX", NEXT), "gave 0", 1),
    "wrapped by handle": (wrapped("nvrtcCreateProgram", OPENED), "gave 0", 1),
    "wrapped before us": (wrapped("nvrtcCompileProgram", NEXT, "first"), "gave 0", 2),
}


@pytest.mark.parametrize("case", CASES)
def test_a_program_observes_the_same_under_exec_as_alone(space, case):
    prepare, sign, jobs = CASES[case]
    space.write("tiny.ptx", TINY_PTX)
    command = prepare(space)
    alone, watched = space.run(*command), space.ptxwatch("exec", "--", *command)
    assert (alone.returncode, alone.stderr, sign in alone.stdout) == (0, "", True), alone.stdout
    assert (watched.returncode, watched.stdout.splitlines()) == (0, alone.stdout.splitlines()), watched.stderr
    assert watched.stderr.startswith("ptxwatch: ") and "warning" not in watched.stderr
    wait_until(lambda: len(space.outcomes()) >= jobs)  # A job that the program cancels is recorded after it goes on.
    assert len(space.outcomes()) == jobs
    space.assert_nothing_left()


def test_a_links_input_is_in_its_snapshot_though_the_program_has_deleted_it(space):
    space.write("gone.ptx", TINY_PTX)
    code = """from calls import *
def inputs():
    yield PTX, "gone.ptx", None
    os.remove("gone.ptx")
link(inputs(), "-arch=sm_90")"""
    assert space.ptxwatch("exec", *python(code)).returncode == 0
    space.ask("why", "--metric", "code", "--repro", "repro")
    assert [path.read_text() for path in (space.work / "repro").rglob("gone.ptx")] == [TINY_PTX]


def test_a_program_inherits_ignored_and_blocked_signals(space):
    setup = "signal(SIGCHLD, SIG_IGN); signal(SIGHUP, SIG_IGN); pthread_sigmask(SIG_BLOCK, [SIGUSR1])"
    starter = python(f"import os, sys\nfrom signal import *\n{setup}\nos.execvp(sys.argv[1], sys.argv[1:])")
    command = "grep", "^Sig[BI]", "/proc/self/status"
    alone = space.run(*starter, *command).stdout
    assert (space.run(*starter, BUILD / "ptxwatch", "exec", *command).stdout, "0200\n" in alone) == (alone, True)


LISTENER = """import os, signal
heard = signal.valid_signals() - {signal.SIGTSTP}
signal.pthread_sigmask(signal.SIG_BLOCK, heard)
print(os.getpid(), flush=True)
while (number := signal.sigwait(heard)) != signal.SIGTERM:
    print(int(number), flush=True)
"""


@pytest.fixture
def listener(space):
    """`exec` in a process group of its own, and the id of its program, which prints each signal that it gets."""
    with space.start("exec", *python(LISTENER), stdout=subprocess.PIPE, text=True, preexec_fn=os.setpgrp) as process:
        yield process, int(process.stdout.readline())
        process.kill()


def test_a_signal_reaches_the_program_once_whether_sent_to_exec_or_to_its_group(listener):
    process, _ = listener
    last = signal.SIGRTMAX - 1
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGUSR1, signal.SIGALRM, signal.SIGRTMIN):
        for send in (os.killpg, os.kill):
            send(process.pid, number)
            assert int(process.stdout.readline()) == number
            process.send_signal(last)  # Any copy of the signal would be passed on before this.
            assert int(process.stdout.readline()) == last
    process.terminate()
    assert (process.wait(), process.stdout.read()) == (0, "")


def test_exec_stops_continues_and_dies_with_its_program(listener):
    process, program = listener
    for send, number in ((os.kill, signal.SIGTSTP), (os.killpg, signal.SIGTSTP), (os.killpg, signal.SIGSTOP)):
        send(process.pid, number)
        assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == number
        for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            if number == signal.SIGSTOP or int(pid) == program:
                wait_until(lambda pid=pid: "(stopped)" in Path(f"/proc/{pid}/status").read_text())
        process.send_signal(signal.SIGCONT)
        assert int(process.stdout.readline()) == signal.SIGCONT
    process.kill()
    wait_until(lambda: not is_alive(program))


def test_a_pipe_ends_when_the_program_closes_it(space):
    with space.start(
        "exec", "sh", "-c", "exec >&-; read line", stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.read() == b""
        process.stdin.write(b"go on\n")
    assert process.returncode == 0


def test_a_compile_inside_a_process_shows_its_stages(space):
    """NVRTC forbids asking for them in its callback."""
    source = "__global__ void k(float *p) {\n#pragma unroll\nfor (int i = 0; i < 60; i++) *p = sinf(*p) + i; }"
    code = f"from calls import *\ncompile_source({source!r}, '-arch=sm_90')"
    assert space.ptxwatch("exec", *python(code)).returncode == 0
    assert [stage["tool"] for stage in space.ask("show")["stages"]][-2:] == ["nvrtc", "ptxas"]
