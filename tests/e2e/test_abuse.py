"""Children, clients and other users that misbehave."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, MIB, SANITIZED, TINY, WAIT_FOR_GO, is_listening, resident_mib, wait_until

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as another user")


def assert_small_and_serving(space, most_mib):
    assert space.ptxwatch("--", "true").stderr == ""
    assert SANITIZED or resident_mib(space.ask("status")["pid"]) < most_mib


@pytest.mark.parametrize(("rest", "status"), [("kill -KILL $$", -9), ("sleep 100", 124)])
def test_children_that_detach_and_ignore_signals(space, rest, status):
    script = "trap '' TERM INT HUP; (setsid env -u TMPDIR sh -c 'while :; do sleep 100 & sleep 0.01; done' &)"
    program = space.script("tool" if status == 124 else "nvcc", f"#!/bin/sh\n{script}\n{rest}\n")
    assert space.ptxwatch("--time", "1s" if status == 124 else "1m", program).returncode == status
    space.assert_nothing_left()


def test_gigabytes_of_output(space):
    space.script("nvcc", "#!/bin/sh\nyes a-long-line-of-warnings | head -c 1G >&2\nexit 1\n")
    counted = space.run("sh", "-c", "ptxwatch ./nvcc -c a.cu 2>&1 | wc -c")
    assert int(counted.stdout) == 1024 * MIB
    with space.connect() as daemon:
        job = daemon.call("submit", argv=["./nvcc", "-c", "a.cu"], cwd=str(space.work))["result"]
    assert (job["outcome"], MIB < len(job["stderr"]) < 3 * MIB) == ("error", True)
    assert_small_and_serving(space, 40)
    assert (space.home / "history.db").stat().st_size < MIB


def test_clients_that_stall_or_never_read(space):
    with contextlib.ExitStack() as stack:
        for _ in range(40):
            with contextlib.suppress(OSError):
                stack.enter_context(space.connect()).socket.sendall(b'{"jsonrpc": "' + b"x" * (7 * MIB))
        deaf = stack.enter_context(space.connect())
        deaf.socket.settimeout(2)
        with pytest.raises(OSError):
            for _ in range(100000):
                deaf.socket.sendall(b'{"jsonrpc":"2.0","id":1,"method":"status"}\n' * 100)
        assert_small_and_serving(space, 200)


def test_deep_nesting_and_a_full_queue_are_refused(space):
    space.start_daemon("--jobs", "1")
    launcher = space.start("--", *WAIT_FOR_GO)
    wait_until(lambda: space.counts() == (1, 0))
    with space.connect() as daemon:
        daemon.socket.sendall(b"[" * 100000 + b"\n")
        assert daemon.receive()["error"]["code"] == -32700
        for id in range(10001):
            daemon.send("submit", id=id, argv=["true"], cwd="/")
        refusal = daemon.receive()
        assert (refusal["id"], refusal["error"]["code"], space.counts()) == (10000, -32003, (1, 10000))
    wait_until(lambda: space.counts() == (1, 0), 120)
    space.write("go", "")
    assert launcher.wait() == 0


def test_no_secret_is_kept(space):
    space.env.update(API_TOKEN="hunter2-token", NVCC_APPEND_FLAGS="-DKEPT")
    space.write("a.cu", TINY)
    space.ptxwatch("--", "sh", "-c", "env >&2; exit 1")
    with space.connect() as daemon:
        daemon.call("submit", argv=["sh", "-c", "env; env >&2; exit 1"], cwd="/", env=space.env)
    space.ptxwatch("nvcc", "-cubin", "a.cu")
    space.ask("why", "--metric", "code", "--repro", "repro")
    space.ask("report", "-o", "report.html", "--trace", "trace.json")
    space.ask("export", "-o", "all.jsonl")
    kept = b"".join(path.read_bytes() for top in (space.home, space.work) for path in top.rglob("*") if path.is_file())
    assert b"-DKEPT" in kept
    assert b"hunter2" not in kept


@pytest.fixture
def public():
    """A folder that another user can reach, with a copy of the programs."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o1777)
        for name in ("ptxwatch", "ptxwatchd"):
            shutil.copy(BUILD / name, folder)
        yield Path(folder)


@needs_root
def test_another_user_can_neither_connect_nor_read(space, public):
    home = public / "home"
    space.env["PTXWATCH_HOME"] = str(home)
    space.ptxwatch("--", "true")
    as_nobody = {"user": NOBODY, "cwd": "/"}
    home.chmod(0o755)
    assert "Permission denied" in space.run("cat", home / "history.db", **as_nobody).stderr
    (home / "socket").chmod(0o666)
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "history"}) + "\n"
    assert space.run("socat", "-", f"UNIX-CONNECT:{home}/socket", input=request, **as_nobody).stdout == ""
    assert "argv" in space.run("socat", "-t9", "-", f"UNIX-CONNECT:{home}/socket", input=request).stdout
    space.ptxwatch("stop")


@needs_root
def test_a_planted_socket_hears_nothing(space, public):
    home = public / "home"
    space.env["PTXWATCH_HOME"] = str(home)
    planter = f"mkdir {home} && exec socat -u UNIX-LISTEN:{home}/socket,fork -"
    with subprocess.Popen(["sh", "-c", planter], user=NOBODY, stdout=subprocess.PIPE) as listener:
        wait_until(lambda: is_listening(home / "socket"))
        result = space.ptxwatch("--", "echo", "built")
        listener.terminate()
        assert listener.stdout.read() == b""
    assert (result.returncode, result.stdout, "another user" in result.stderr) == (0, "built\n", True)
    assert [path.name for path in home.iterdir() if path.name != "socket"] == []


def test_a_read_only_database(space, public):
    env = {"PTXWATCH_HOME": str(public / "home"), "TMPDIR": str(public)}
    options = {"env": env, "cwd": public, **({"user": NOBODY} if os.geteuid() == 0 else {})}

    def run(*words):
        return space.run(public / "ptxwatch", *words, **options)

    run("--", "true")
    run("stop")
    (public / "home/history.db").chmod(0o400)
    result = run("--", "true")
    assert (result.returncode, result.stderr.count("\n")) == (0, 1)
    assert run("doctor").returncode == 1
    run("stop")
    for path in (public / "home").glob("history.db*"):
        path.chmod(0o600)
    assert len(json.loads(run("history", "--json").stdout)) == 2
    run("stop")
