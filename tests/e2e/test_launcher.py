"""The launcher behaves as the command does."""

import os
import pty
import shutil
import signal
import subprocess

import pytest
from harness import BUILD, TINY, is_alive, python, wait_until

SLEEPER = "sleep 60 & echo $$ $! > pids.tmp; mv pids.tmp pids; wait"


def started_pids(space):
    wait_until((space.work / "pids").exists)
    return (space.work / "pids").read_text().split()


def test_same_device_code_and_messages_as_nvcc(space):
    space.write("a b.cu", "__global__ void k(float *p) { int unused; *p = 1; }\n")
    command = ["nvcc", "-arch=sm_90", "-cubin", "a b.cu", "-o"]
    plain, watched = space.run(*command, "plain.cubin"), space.ptxwatch(*command, "watched.cubin")
    assert "unused" in plain.stderr
    assert (watched.returncode, watched.stdout, watched.stderr) == (0, plain.stdout, plain.stderr)
    assert (space.work / "plain.cubin").read_bytes() == (space.work / "watched.cubin").read_bytes()


def test_a_compile_error_passes_through_and_is_recorded(space):
    space.write("bad.cu", "__global__ void k() { nonsense(); }\n")
    plain, watched = space.run("nvcc", "-cubin", "bad.cu"), space.ptxwatch("nvcc", "-cubin", "bad.cu")
    assert (watched.returncode, watched.stderr) == (plain.returncode, plain.stderr)
    job = space.ask("show")
    assert (job["outcome"], job["exit_code"], job["kernels"]) == ("error", plain.returncode, [])
    assert "nonsense" in job["diagnostics"]


def test_folder_environment_umask_stdin_and_descriptors_are_the_callers(space):
    space.ask("status")
    reader, writer = os.pipe()
    script = f'pwd; echo "$MARK"; umask; cat; echo token > /dev/fd/{writer}; echo aside >&2; exit 7'
    result = space.ptxwatch("--", "sh", "-c", script, env={"MARK": "m"}, input="in\n", umask=0o27, pass_fds=[writer])
    os.close(writer)
    assert (result.returncode, result.stdout, result.stderr) == (7, f"{space.work}\nm\n0027\nin\n", "aside\n")
    with open(reader) as jobserver:
        assert jobserver.read() == "token\n"


def test_signals_and_descriptors_look_the_same_to_the_job(space):
    script = "grep -E 'SigBlk|SigIgn' /proc/self/status; ls /proc/self/fd"
    assert space.ptxwatch("--", "sh", "-c", script).stdout == space.run("sh", "-c", script).stdout


def test_arguments_are_bytes(space):
    result = subprocess.run(
        [BUILD / "ptxwatch", "--", "printf", "%s", b"caf\xe9"], capture_output=True, env=space.env, check=True
    )
    assert result.stdout == b"caf\xe9"
    assert space.ask("show")["outcome"] == "ok"


def test_output_is_streamed_and_kept_in_order(space):
    compiler = space.script("nvcc", "#!/bin/sh\necho 1; echo 2 >&2; echo 3; read go; echo 4 >&2\n")
    with space.start(compiler, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as job:
        assert [job.stdout.readline() for _ in range(3)] == [b"1\n", b"2\n", b"3\n"]
        assert job.communicate(b"\n")[0] == b"4\n"


def test_a_compiler_on_a_terminal_sees_one(space):
    compiler = space.script("nvcc", "#!/bin/sh\ntest -t 2 && echo terminal >&2\n")
    ours, theirs = pty.openpty()
    assert space.start(compiler, stderr=theirs).wait() == 0
    assert os.read(ours, 100) == b"terminal\r\n"
    os.close(ours)
    os.close(theirs)


def test_death_by_a_signal_is_passed_on(space):
    assert space.ptxwatch("--", "sh", "-c", "kill -SEGV $$").returncode == -signal.SIGSEGV
    job = space.ask("show")
    assert (job["outcome"], job["exit_code"]) == ("crashed", 139)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
@pytest.mark.parametrize("name", ["nvcc", "script"])
def test_ending_the_launcher_cancels_the_job(space, number, kill, name):
    litter = 'touch "$TMPDIR/litter"\n' if name == "nvcc" else ""
    launcher = space.start(space.script(name, f"#!/bin/sh\n{litter}{SLEEPER}\n"), start_new_session=True)
    pids = started_pids(space)
    kill(launcher.pid, number)
    assert launcher.wait() == -number
    (job,) = wait_until(lambda: space.ask("history"))
    assert job["outcome"] == "cancelled"
    assert not any(map(is_alive, pids))
    assert list(space.temp.iterdir()) == []


@pytest.mark.parametrize(
    ("argv", "status", "words"),
    [
        (["--", "no-such-compiler"], 127, "cannot run no-such-compiler"),
        (["./plain.txt"], 126, "Permission denied"),
        (["--memory", "1G", "nvcc"], 125, "unknown option '--memory'"),
        (["--mem", "512", "nvcc"], 125, "ambiguous"),
        (["--mem", "1,5G", "nvcc"], 125, "comma"),
        (["--time", "soon", "nvcc"], 125, "--time: 'soon' is not a duration"),
        (["--cpu"], 125, "--cpu needs a value"),
        (["--mem", "1G"], 125, "no command"),
        (["histroy"], 2, "unknown command 'histroy'"),
        (["history", "--limit", "0"], 2, "--limit"),
        (["show", "--verbose"], 2, "unknown option"),
        (["show", "99"], 2, "there is no job 99"),
        (["show", "1", "2"], 2, "unexpected '2'"),
    ],
)
def test_bad_input_is_named(space, argv, status, words):
    space.write("plain.txt", "")
    result = space.ptxwatch(*argv)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr


def test_an_option_beats_the_environment_which_beats_the_config(space):
    space.home.mkdir()
    (space.home / "config").write_bytes(b"\xef\xbb\xbf# r\xe9glages\r\n[limits]\r\n\tmem = 1G\r\n\ttime = 1m ; ok\r\n")

    def limits(*options, **env):
        assert space.ptxwatch(*options, "--", "true", env=env).returncode == 0
        return space.ask("show")["limits"]

    assert limits() == {"memory_bytes": 1 << 30, "wall_s": 60, "cpu_s": None}
    assert limits(PTXWATCH_MEM="2 gb", PTXWATCH_CPU="5") == {"memory_bytes": 2 << 30, "wall_s": 60, "cpu_s": 5}
    assert limits("--mem=3GiB", PTXWATCH_MEM="2G")["memory_bytes"] == 3 << 30


def test_a_mistake_in_the_config_is_shown_with_its_line(space):
    space.home.mkdir()
    (space.home / "config").write_text("[limits]\n\nmem = 4096\n")
    result = space.ptxwatch("--", "true")
    assert result.returncode == 125
    assert f"{space.home}/config:3: '4096' is ambiguous" in result.stderr


def test_xdg_folders_are_used_without_a_home(space):
    folders = {f"XDG_{name}": str(space.work / name) for name in ("RUNTIME_DIR", "STATE_HOME", "CONFIG_HOME")}
    space.env.update(folders, PTXWATCH_HOME="")
    space.write("CONFIG_HOME/ptxwatch/config", "time = 7s\n")
    space.ptxwatch("--", "true")
    assert space.ask("show")["limits"]["wall_s"] == 7
    assert (space.work / "RUNTIME_DIR/ptxwatch/socket").is_socket()
    assert (space.work / "STATE_HOME/ptxwatch").stat().st_mode & 0o777 == 0o700


def test_the_job_runs_under_its_limits_when_no_daemon_can_start(space):
    env = {"PTXWATCH_HOME": str(space.write("file", "") / "home")}
    result = space.ptxwatch("--time", "200ms", "--", *python("import time; time.sleep(60)"), env=env)
    assert result.returncode == 124
    assert result.stderr.count("warning") == 1


def test_a_client_without_its_daemon_binary_still_compiles(space):
    space.write("tiny.cu", TINY)
    result = space.run(shutil.copy(BUILD / "ptxwatch", space.work), "nvcc", "-cubin", "tiny.cu")
    assert result.returncode == 0
    assert "without limits" in result.stderr
    assert (space.work / "tiny.cubin").exists()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_config_has_any_line_ends(space, line_end):
    space.configure("\ufeff# limits\n[limits]\n\tmem = 1G\n".replace("\n", line_end))
    space.ptxwatch("--", "true")
    assert space.ask("show")["limits"]["memory_bytes"] == 1 << 30
    space.configure("# limits\n\nmem = 1\n".replace("\n", line_end))
    assert "config:3:" in space.ptxwatch("--", "true").stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_a_signal_reaches_the_command_once_and_it_may_clean_up(space, number, kill):
    script = f"""import signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, [{number:d}])
open("started", "w")
signal.sigwait([{number:d}])
again = signal.sigtimedwait([{number:d}], 0.3)
open("cleaned", "w").write("twice" if again else "once")
"""
    launcher = space.start("--", *python(script), start_new_session=True)
    wait_until((space.work / "started").exists)
    kill(launcher.pid, number)
    assert launcher.wait() == -number
    assert (space.work / "cleaned").read_text() == "once"


@pytest.mark.parametrize("inner", ["", "ptxwatch --"])
def test_an_interrupted_make_deletes_its_half_written_target(space, inner):
    space.write("Makefile", f"table.h:\n\t{inner} sh -c 'echo half > $@; sleep 60'\n")
    launcher = space.start("--", "sh", "-c", "make -s; true")
    wait_until((space.work / "table.h").exists)
    launcher.terminate()
    assert launcher.wait() == -signal.SIGTERM
    assert not (space.work / "table.h").exists()
    space.assert_nothing_left()
