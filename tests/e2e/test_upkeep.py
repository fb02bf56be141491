"""The daemon's files are deleted, moved or replaced while it runs."""

import contextlib
import json
import os
import shutil
import signal
import sqlite3

import pytest
from harness import WAIT_FOR_GO, is_alive, wait_until


def record(space, name):
    result = space.ptxwatch("--", "true", name)
    assert (result.returncode, result.stderr) == (0, "")


def names(space):
    return [job["argv"][-1] for job in reversed(space.ask("history"))]


def count_jobs(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return database.execute("SELECT count(*) FROM job_records").fetchone()[0]


def doctor_on_files(space):
    checks = json.loads(space.ptxwatch("doctor", "--json", env={"PATH": "/nowhere"}).stdout)
    return [(check["state"], check["found"]) for check in checks if check["check"] == "files"]


@pytest.mark.parametrize("replaced", [False, True])
def test_the_socket_is_made_again(space, replaced):
    launcher = space.start("--", *WAIT_FOR_GO, "long")
    wait_until((space.work / "started").exists)
    pid, socket = space.ask("status")["pid"], space.home / "socket"
    space.write("other", "").rename(socket) if replaced else socket.unlink()
    record(space, "next")
    space.write("go", "")
    assert (launcher.wait(), sorted(names(space)), space.ask("status")["pid"]) == (0, ["long", "next"], pid)
    assert socket.stat().st_mode & 0o777 == 0o600
    assert [(state, "socket" in found) for state, found in doctor_on_files(space)] == [("note", True)]


def test_stop_finds_a_daemon_whose_socket_is_gone(space):
    pid = space.ask("status")["pid"]
    (space.home / "socket").unlink()
    assert space.ask("stop") == {"stopped": True}
    assert not is_alive(pid)


def test_a_daemon_whose_lock_is_replaced_makes_way(space):
    record(space, "before")
    pid = space.ask("status")["pid"]
    (space.home / "daemon.lock").rename(space.work / "lock")
    wait_until(lambda: not is_alive(pid))
    record(space, "after")
    assert names(space) == ["before", "after"]


@pytest.mark.parametrize(
    "pattern, kept",
    [("history.db", []), ("history.db*", []), ("history.db-wal", ["before"]), ("history.db-*", ["before"])],
)
def test_records_arrive_after_files_of_the_history_are_deleted(space, pattern, kept):
    record(space, "before")
    for path in space.home.glob(pattern):
        path.unlink()
    record(space, "after")
    assert names(space) == [*kept, "after"]
    assert [(state, "history" in found) for state, found in doctor_on_files(space)] == [("note", True)]
    os.kill(space.ask("status")["pid"], signal.SIGKILL)
    assert count_jobs(space.home / "history.db") == len(kept) + 1


def test_a_history_that_is_moved_away_takes_its_newest_records_along(space):
    record(space, "before")
    (space.home / "history.db").rename(space.work / "old.db")
    record(space, "after")
    assert (names(space), count_jobs(space.work / "old.db")) == (["after"], 1)


@pytest.mark.parametrize("restore", [os.rename, shutil.copyfile])
def test_a_backup_is_restored_under_the_daemon(space, restore):
    record(space, "saved")
    space.sql("VACUUM INTO ?", str(space.work / "backup.db"))
    record(space, "dropped")
    if restore is shutil.copyfile:
        wait_until(lambda: (space.home / "history.db-wal").stat().st_size == 0)
    restore(space.work / "backup.db", space.home / "history.db")
    record(space, "after")
    assert (names(space), count_jobs(space.home / "history.db")) == (["saved", "after"], 2)


def test_the_state_folder_is_moved_apart_from_the_socket(space):
    space.env.update(PTXWATCH_HOME="", XDG_RUNTIME_DIR=str(space.home), XDG_CONFIG_HOME=str(space.home))
    space.env.update(XDG_STATE_HOME=str(space.work / "state"))
    record(space, "before")
    (space.work / "state/ptxwatch").rename(space.work / "old")
    assert space.ptxwatch("--", "true", "after").returncode == 0
    assert (names(space), count_jobs(space.work / "old/history.db")) == (["after"], 1)


def test_the_log_may_be_rotated(space):
    pid, log = space.ask("status")["pid"], space.home / "daemon.log"
    log.rename(space.home / "daemon.log.1")
    wait_until(log.exists)
    os.kill(pid, signal.SIGHUP)
    wait_until(lambda: "reloaded" in log.read_text())


def test_doctor_names_a_file_that_stands_in_a_folders_place(space):
    space.ask("status")
    assert doctor_on_files(space) == []
    (space.home / "spool").write_text("")
    assert doctor_on_files(space) == [("broken", f"{space.home}/spool: not a folder")]
