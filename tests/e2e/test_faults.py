"""The system fails around ptxwatch. Each test checks the build's result, the history, and that nothing is left."""

import contextlib
import os
import random
import re
import resource
import shutil
import signal
import socket
import sqlite3
import struct
import subprocess
import threading
import time

import pytest
from harness import BUILD, HEAVY, TINY_PTX, WAIT_FOR_GO, is_daemon, python, toolkit_folder, wait_until

# Slow enough to be hit in the middle, with a temp file and a child to leave behind.
SLOW_PTXAS = f'#!/bin/sh\nmktemp >/dev/null\nsleep 0.02 &\nsleep 0.02\nexec {shutil.which("ptxas")} "$@"\n'


def inject(space, **faults):
    space.env.update(LD_PRELOAD=str(BUILD / "tests/faults.so"), **{name: str(value) for name, value in faults.items()})
    space.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"


def set_number(path, number):
    with open(os.open(path, os.O_RDWR | os.O_CREAT), "wb") as file:
        file.write(struct.pack("l", number))


def assemble(space, output="out.cubin", warnings=0, **options):
    space.write("tiny.ptx", TINY_PTX)
    (space.work / output).unlink(missing_ok=True)
    result = space.ptxwatch("ptxas", "-arch=sm_90", "tiny.ptx", "-o", output, **options)
    assert (result.returncode, (space.work / output).exists()) == (0, True), result.stderr
    assert warnings is None or len(result.stderr.splitlines()) == warnings, result.stderr
    return result.stderr


def assert_sound(space, outcomes):
    assert space.outcomes() == outcomes
    assert space.sql("PRAGMA integrity_check") == [("ok",)]
    space.assert_nothing_left()


def kill_one(space, is_victim):
    victims = [pid for pid, argv in space.processes().items() if is_victim(argv)]
    for pid in victims[:1]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return bool(victims)


def test_kills_at_random_moments(space):
    chance = random.Random(7)
    space.script("bin/ptxas", SLOW_PTXAS)
    space.write("tiny.ptx", TINY_PTX)
    space.write("heavy.cu", HEAVY.format(n=100, threads=1024))
    victims = {
        "daemon": is_daemon,
        "keeper": lambda argv: "--keeper" in argv,
        "search": lambda argv: "--errand" in argv,
    }
    statuses = {}
    for round_ in range(200):
        victim = chance.choice(["daemon", "keeper", "client"] * 3 + ["search"])
        if victim == "daemon":  # It is the last that can clear away a job whose launcher and keeper are dead.
            space.assert_nothing_left()
        launcher = space.start("bin/ptxas", "-arch=sm_90", "tiny.ptx", "-o", f"{round_}.cubin", stderr=subprocess.PIPE)
        if victim == "search":
            why = space.start("why", "--", "nvcc", "-arch=sm_90", "-cubin", "heavy.cu", stderr=subprocess.DEVNULL)
            wait_until(lambda: any(map(victims["search"], space.processes().values())))
        time.sleep(chance.uniform(0, 0.4 if victim == "search" else 0.08))
        launcher.kill() if victim == "client" else kill_one(space, victims[victim])
        said = launcher.communicate()[1]
        statuses[f"{round_}.cubin"] = launcher.returncode
        if victim == "search":
            assert why.wait() == 2
        if victim in ("daemon", "search"):
            assert (launcher.returncode, said.count(b"\n") <= 1) == (0, True), said
        assert launcher.returncode in (0, 125, -signal.SIGKILL), said
        assert launcher.returncode != 0 or (space.work / f"{round_}.cubin").exists()
    space.assert_nothing_left()
    jobs = space.ask("history", "--limit", "1000")
    outcomes = {job["argv"][-1]: job["outcome"] for job in jobs}
    assert len(outcomes) == len(jobs)
    allowed = {0: {"ok"}, 125: {"lost", "ok", None}, -signal.SIGKILL: {"cancelled", "ok", None}}
    assert [name for name, status in statuses.items() if outcomes.get(name) not in allowed[status]] == []
    assert {"ok", "lost", "cancelled"} == set(outcomes.values())
    assert space.sql("PRAGMA integrity_check") == [("ok",)]
    assert space.sql("SELECT sum(jobs) FROM daily") == [(len(jobs),)]
    # LeakSanitizer says only this when its process is killed in the middle of the check. Any finding stays.
    for report in space.reports.iterdir():
        if re.fullmatch(r"(==\d+==Unable to get registers from thread \d+\.\n)*", report.read_text()):
            report.unlink()


@pytest.mark.parametrize("warm", [True, False])
def test_the_nth_call_fails(space, warm):
    countdown = space.work / "countdown"
    set_number(countdown, 0)
    inject(space, FAULT_COUNTDOWN=countdown)
    unrecorded = 0
    for n in range(1, 1000):
        space.ptxwatch("status" if warm else "stop")
        set_number(countdown, n)
        said = assemble(space, f"{n}.cubin", warnings=None)
        (left,) = struct.unpack("l", countdown.read_bytes())
        set_number(countdown, 0)
        assert said.count("\n") <= 1, (n, said)
        unrecorded += "without limits" in said
        assert space.outcomes() == ["ok"] * (n - unrecorded), (n, said)
        if left > 0:
            break
    assert (n > 15, unrecorded) == (True, 2)
    assert_sound(space, ["ok"] * (n - unrecorded))


def test_a_job_of_a_killed_daemon_and_keeper_reads_lost(space):
    launcher = space.start("--", *WAIT_FOR_GO)
    wait_until(lambda: (space.work / "started").exists() and space.sql("SELECT id FROM job_records"))
    assert kill_one(space, is_daemon)
    assert kill_one(space, lambda argv: "--keeper" in argv)
    assert launcher.wait() == 125
    assert_sound(space, ["lost"])


def test_limits_hold_after_the_daemon_dies(space):
    code = "import os, time\nopen('started', 'w')\nwhile not os.path.exists('go'): time.sleep(0.01)\n"
    launcher = space.start("--mem", "100M", "--", *python(code + "x = b'x' * (400 << 20); time.sleep(30)"))
    wait_until((space.work / "started").exists)
    assert kill_one(space, is_daemon)
    space.write("go", "")
    assert launcher.wait() == 137
    assert_sound(space, ["memory_limit"])


def test_a_frozen_daemon_holds_no_job_for_long(space):
    pid = space.ask("status")["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assemble(space, warnings=1)
    finally:
        os.kill(pid, signal.SIGCONT)
    wait_until(lambda: space.outcomes() == ["ok"])


def test_a_full_disk(space):
    assemble(space)
    space.ptxwatch("stop")
    healthy = dict(space.env)
    inject(space, FAULT_FULL=space.home)
    assert "No space left" in assemble(space, warnings=1)
    space.ptxwatch("stop")
    space.env = healthy
    assemble(space)
    assert_sound(space, ["ok", "ok"])


def test_a_locked_database(space):
    assemble(space)
    with contextlib.closing(sqlite3.connect(space.home / "history.db")) as locker:
        locker.execute("BEGIN EXCLUSIVE")
        assert "later" in assemble(space, warnings=1)
    assert_sound(space, ["ok", "ok"])


@pytest.mark.parametrize("offset", [0, 4096])
def test_a_corrupt_database_is_set_aside(space, offset):
    assemble(space)
    space.ptxwatch("stop")
    database = space.home / "history.db"
    damaged = database.read_bytes()[:offset].ljust(database.stat().st_size, b"\xa5")
    database.write_bytes(damaged)
    assemble(space)
    assert [path.read_bytes() for path in space.home.glob("history.db.corrupt-*Z")] == [damaged]
    assert_sound(space, ["ok"])


def test_a_backup_is_copied_over_the_history_just_as_the_daemon_settles_it(space):
    inject(space, FAULT_STALL=1)
    assemble(space, "saved.cubin")
    space.sql("VACUUM INTO ?", str(space.work / "backup.db"))
    assemble(space, "dropped.cubin")
    wait_until(lambda: (space.home / "history.db-wal").stat().st_size == 0)
    shutil.copyfile(space.work / "backup.db", space.home / "history.db")
    assemble(space, "after.cubin")
    assert [job["argv"][-1] for job in space.ask("history")] == ["after.cubin", "saved.cubin"]
    assert_sound(space, ["ok", "ok"])


def test_a_home_on_nfs_does_without_shared_memory(space):
    inject(space, FAULT_NFS=1)
    assemble(space)
    assert not (space.home / "history.db-shm").exists()
    assert_sound(space, ["ok"])


def test_a_stale_socket(space):
    space.home.mkdir()
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(space.home / "socket"))
    assemble(space)
    assert_sound(space, ["ok"])


def test_a_daemon_with_no_descriptors_left(space):
    pid = space.ask("status")["pid"]
    limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (8, limits[1]))
    assemble(space, warnings=1)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)
    assert_sound(space, ["ok"])


@pytest.mark.parametrize("most", range(6, 16))
def test_a_launcher_with_few_descriptors(space, most):
    space.ask("status")
    # Never through a wrapper: a shell can't even open its script with fewer than 11.
    space.env["PATH"] = f"{toolkit_folder()}/bin:{space.env['PATH']}"
    assemble(space, warnings=None, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (most, most)))
    space.assert_nothing_left()


@pytest.mark.parametrize("seconds", [-86400, 86400])
def test_a_clock_that_jumps(space, seconds):
    set_number(space.work / "clock", 0)
    inject(space, FAULT_CLOCK=space.work / "clock")
    launcher = space.start("--time", "100", "--", *WAIT_FOR_GO)
    wait_until((space.work / "started").exists)
    set_number(space.work / "clock", seconds)
    assemble(space)
    space.write("go", "")
    assert launcher.wait() == 0
    assert all(0 < job["wall_s"] < 100 for job in space.ask("history"))
    assert space.ask("show")["argv"][0] == "ptxas"
    assert_sound(space, ["ok", "ok"])


def test_a_daemon_of_another_release(space):
    def refuse(listener):
        with listener.accept()[0] as client:
            client.makefile().readline()
            client.sendall(b'{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"of another release"}}\n')

    space.home.mkdir()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(space.home / "socket"))
        listener.listen()
        threading.Thread(target=refuse, args=[listener]).start()
        assert "another release" in assemble(space, warnings=1)
    assert_sound(space, ["ok"])
    with space.connect() as daemon:
        assert "another release" in daemon.call("keeper.admit", protocol=99)["error"]["message"]


def test_a_probe_is_cleared_away_when_its_search_and_its_keeper_both_die(space):
    space.script("ptxas", "#!/bin/sh\nsleep 60 &\ntouch $TMPDIR/started\nwait\n")
    space.write("tiny.ptx", TINY_PTX)
    why = space.start("why", "--", "./ptxas", "-arch=sm_90", "tiny.ptx", stderr=subprocess.DEVNULL)
    wait_until(lambda: list(space.temp.glob("*/started")))
    victims = [pid for pid, argv in space.processes().items() if {"--errand", "--keeper"} & set(argv)]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in victims:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
    assert why.wait() == 2
    space.assert_nothing_left()


def test_a_job_is_cleared_away_when_its_folder_is_gone_too(space):
    folder = space.work / "build"
    folder.mkdir()
    launcher = space.start("--", "sh", "-c", "sleep 60 & touch ../started; wait", cwd=folder)
    wait_until((space.work / "started").exists)
    folder.rmdir()
    launcher.send_signal(signal.SIGSTOP)
    assert kill_one(space, lambda argv: "--keeper" in argv)
    launcher.kill()
    launcher.wait()
    space.assert_nothing_left()
    assert space.outcomes() == ["lost"]
