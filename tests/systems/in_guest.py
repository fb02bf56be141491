"""Runs as root in the guest of guest.py, with the package installed. Alice has the user units; Bob the template."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import MIB, WAIT_FOR_GO, wait_until

ALICE = {"user": 1001, "group": 1001, "cwd": "/home/alice"}
ALICE["env"] = {
    "HOME": "/home/alice",
    "XDG_RUNTIME_DIR": "/run/user/1001",
    "PATH": os.environ["PATH"],
    "PTXWATCH_AUTO_WHY": "0",
}
BOB = {"user": 1002, "group": 1002, "cwd": "/home/bob", "env": {"HOME": "/home/bob", "PATH": os.environ["PATH"]}}
HOG = ["python3", "-c", "x = b'x' * (900 << 20)"]
UNIT = Path("/sys/fs/cgroup/user.slice/user-1001.slice/user@1001.service/app.slice/ptxwatch.service")


def run(*argv, who=ALICE):
    return subprocess.run(argv, capture_output=True, text=True, timeout=300, check=False, **who)


def ask(*argv, who=ALICE):
    return json.loads(run("ptxwatch", *argv, "--json", who=who).stdout)


def in_session(*argv):
    """As from a login shell, whose cgroup lies outside the user's manager."""
    return run("systemd-run", "--quiet", "--wait", "--pipe", "--uid=alice", "-pPAMName=login", *argv, who={})


def start_waiting_job():
    for name in ("go", "started"):
        Path("/home/alice", name).unlink(missing_ok=True)
    launcher = subprocess.Popen(["ptxwatch", "--mem", "200M", "--", *WAIT_FOR_GO], stderr=subprocess.PIPE, **ALICE)
    wait_until(Path("/home/alice/started").exists, 100)
    return launcher


def finish(launcher):
    Path("/home/alice/go").touch()
    said = launcher.communicate()[1]
    assert launcher.returncode == 0, said
    return said


@pytest.fixture(scope="module", autouse=True)
def units():
    assert run("loginctl", "enable-linger", "alice", who={}).returncode == 0
    assert run("systemctl", "start", "user@1001.service", who={}).returncode == 0
    assert run("systemctl", "--user", "enable", "--now", "ptxwatch.socket").returncode == 0


def test_the_units_verify():
    assert run("systemd-analyze", "--user", "verify", "--man=no", "ptxwatch.service", "ptxwatch.socket").stderr == ""
    assert (
        run("systemd-analyze", "verify", "--man=no", "ptxwatchd@1002.service", "ptxwatchd@1002.socket", who={}).stderr
        == ""
    )


def test_the_socket_starts_a_daemon_with_a_subtree():
    status = ask("status")
    assert status["enforcement"] == "cgroup", status
    assert run("systemctl", "--user", "show", "-PMainPID", "ptxwatch").stdout == f"{status['pid']}\n"
    wait_until(lambda: "limits by cgroup" in run("journalctl", "-t", "ptxwatchd", who={}).stdout)


def test_a_job_has_a_group_of_its_own_until_it_ends():
    launcher = start_waiting_job()
    (group,) = UNIT.glob("job-*")
    assert [(group / name).read_text() for name in ("memory.max", "memory.swap.max")] == [f"{200 * MIB}\n", "0\n"]
    assert (group / "cgroup.procs").read_text()
    assert (finish(launcher), list(UNIT.glob("job-*"))) == (b"", [])


def test_the_kernel_stops_a_hog_from_a_session_and_from_a_user_service():
    words = ["ptxwatch", "--mem", "100M", "--", *HOG]
    for result in (in_session(*words), run("systemd-run", "--user", "--quiet", "--wait", "--pipe", *words)):
        assert (result.returncode, "memory limit of 100 MiB" in result.stderr) == (137, True), result.stderr
    for job in ask("history", "--limit", "2"):
        assert (job["outcome"], job["enforcement"]) == ("memory_limit", "cgroup")
        assert 90 * MIB < job["peak_bytes"] < 110 * MIB


def test_a_real_blowup_reads_as_under_sampling():
    result = run("ptxwatch", "--mem", "60M", "ptxas", "-arch=sm_90", "/tests/hash_join.ptx", "-o", "out.cubin")
    assert result.returncode == 137
    assert "stopped hash_join.ptx at its memory limit of 60" in result.stderr
    assert "in ptxas for sm_90" in result.stderr
    assert ask("show")["enforcement"] == "cgroup"


def test_page_cache_is_no_blowup():
    script = "head -c 300M /dev/zero > big && cat big > /dev/null && rm big"
    assert run("ptxwatch", "--mem", "64M", "--", "sh", "-c", script).returncode == 0
    job = ask("show")
    assert (job["enforcement"], job["peak_bytes"] < 32 * MIB) == ("cgroup", True)


def test_a_kill_by_someone_else_is_no_memory_limit():
    run("ptxwatch", "--mem", "64M", "--", "sh", "-c", "kill -9 $$")
    assert ask("show")["outcome"] == "crashed"


def test_a_time_limit_empties_the_group():
    assert run("ptxwatch", "--time", "2s", "--", "sh", "-c", "(setsid sleep 500 &); sleep 500").returncode == 124
    assert list(UNIT.glob("job-*")) == []


def test_reload():
    Path("/home/alice/.config/ptxwatch").mkdir(parents=True, exist_ok=True)
    Path("/home/alice/.config/ptxwatch/config").write_text("[daemon]\njobs = 5\n")
    assert run("systemctl", "--user", "reload", "ptxwatch").returncode == 0
    wait_until(lambda: ask("status")["slots"] == 5)


def test_a_stop_drains():
    launcher = start_waiting_job()
    assert run("systemctl", "--user", "stop", "--no-block", "ptxwatch.service").returncode == 0
    wait_until(lambda: run("systemctl", "--user", "is-active", "ptxwatch").stdout == "deactivating\n")
    assert finish(launcher) == b""
    assert ask("show")["outcome"] == "ok"


def test_a_job_outlives_a_crash_and_the_next_daemon_has_cgroups_too():
    launcher = start_waiting_job()
    pid = ask("status")["pid"]
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: run("systemctl", "--user", "show", "-PMainPID", "ptxwatch").stdout not in (f"{pid}\n", "0\n"))
    assert ask("status")["enforcement"] == "cgroup"
    assert finish(launcher).count(b"warning") == 1
    assert ask("show")["outcome"] == "ok"


def test_the_template_gives_a_user_a_daemon_of_their_own():
    assert run("systemctl", "enable", "--now", "ptxwatchd@1002.socket", who={}).returncode == 0
    status = ask("status", who=BOB)
    assert (status["enforcement"], status["socket"]) == ("cgroup", "/run/ptxwatch/1002/socket")
    assert run("ptxwatch", "--mem", "100M", "--", *HOG, who=BOB).returncode == 137
    assert [(job["outcome"], job["enforcement"]) for job in ask("history", who=BOB)] == [("memory_limit", "cgroup")]
    assert run("ptxwatch", "stop", who=BOB).returncode == 0
    assert ask("status", who=BOB)["pid"] != status["pid"]
    assert run("ls", "/run/ptxwatch/1002").returncode != 0


def test_a_daemon_in_someone_elses_group_samples():
    who = {"env": {"PTXWATCH_HOME": "/root/own", "PATH": os.environ["PATH"]}}
    status = ask("status", who=who)
    assert (status["enforcement"], "delegated" in status["enforcement_reason"]) == ("sampling", True)
