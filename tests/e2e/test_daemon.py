"""Starting, queueing, stopping, and the socket."""

import json
import os
import signal
import socket
import sqlite3
import time

import pytest
from harness import BUILD, MIB, TINY, WAIT_FOR_GO, is_alive, wait_until


def test_many_launchers_at_once_share_one_daemon(space):
    launchers = [space.start("--", "true") for _ in range(64)]
    assert [launcher.wait() for launcher in launchers] == [0] * 64
    assert [job["id"] for job in space.ask("history", "--limit", "100")] == list(range(64, 0, -1))
    assert len(space.ask("history")) == 50
    assert (space.home / "daemon.log").read_text() == ""
    second = space.run(BUILD / "ptxwatchd")
    assert (second.returncode, "already serves" in second.stderr) == (1, True)


def test_jobs_wait_for_a_slot_and_waiting_counts_against_no_limit(space):
    space.start_daemon("--jobs", "1")
    first = space.start("--", *WAIT_FOR_GO)
    wait_until((space.work / "started").exists)
    second, third = space.start("--", "true"), space.start("--", "touch", "never")
    wait_until(lambda: space.counts() == (1, 2))
    third.terminate()
    wait_until(lambda: space.counts() == (1, 1) and space.ask("status")["jobs"][1]["for_s"] > 0.6)
    freed = time.monotonic()
    space.write("go", "")
    assert (first.wait(), second.wait(), third.wait()) == (0, 0, -signal.SIGTERM)
    since_freed = time.monotonic() - freed
    assert [job["wall_s"] < since_freed for job in space.ask("history") if job["argv"] == ["true"]] == [True]
    assert sorted(job["outcome"] for job in space.ask("history")) == ["cancelled", "ok", "ok"]
    assert not (space.work / "never").exists()


def test_the_pool_holds_all_limits_together(space):
    space.start_daemon("--jobs", "4", "--pool-mem", "1G")
    launchers = [space.start("--mem", "400M", "--", *WAIT_FOR_GO) for _ in range(3)]
    wait_until(lambda: space.counts() == (2, 1))
    space.write("go", "")
    assert [launcher.wait() for launcher in launchers] == [0, 0, 0]
    space.ptxwatch("--mem", "8G", "--", "true")
    assert space.ask("show")["limits"]["memory_bytes"] == 1024 * MIB


def test_a_launcher_inside_a_job_does_not_wait_for_its_own_slot(space):
    space.start_daemon("--jobs", "1")
    assert space.ptxwatch("--time", "30", BUILD / "ptxwatch", "--", "true").returncode == 0


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_a_job_outlives_the_daemon_and_its_record_arrives(space, how):
    launcher = space.start("--", *WAIT_FOR_GO)
    wait_until((space.work / "started").exists)
    pid = space.ask("status")["pid"]
    if how == "stop":
        assert space.ptxwatch("stop").returncode == 0
        assert not is_alive(pid)
    else:
        os.kill(pid, signal.SIGKILL)
    space.write("go", "")
    assert launcher.wait() == 0
    assert [job["outcome"] for job in space.ask("history")] == ["ok"]


def test_the_daemon_ends_when_its_home_is_deleted(space):
    pid = space.ask("status")["pid"]
    assert space.run("rm", "-rf", space.home).returncode == 0
    wait_until(lambda: not is_alive(pid))


def test_a_home_may_be_deeper_than_a_socket_path(space):
    space.env["PTXWATCH_HOME"] = str(space.work / ("long " * 40))
    assert space.ptxwatch("--", "true").stderr == ""
    assert space.ask("show")["outcome"] == "ok"


def test_a_history_from_a_newer_release_is_refused_and_builds_go_on(space):
    space.home.mkdir()
    database = sqlite3.connect(space.home / "history.db")
    database.execute("PRAGMA user_version = 999")
    database.close()
    before = (space.home / "history.db").read_bytes()
    assert space.ptxwatch("--", "true").returncode == 0
    assert "upgrade ptxwatch" in space.ptxwatch("history").stderr
    assert (space.home / "history.db").read_bytes() == before


def test_submit_compiles_and_answers_with_the_job(space):
    space.write("tiny.cu", TINY)
    argv, env = ["nvcc", "-cubin", "-Xptxas", "-v", "tiny.cu"], {"PATH": os.environ["PATH"]}
    with space.connect() as daemon:
        job = daemon.call("submit", argv=argv, cwd=str(space.work), env=env, limits={"wall_s": 60})["result"]
    assert (job.pop("stdout"), "registers" in job.pop("stderr")) == ("", True)
    assert job == space.ask("show")
    assert job["kernels"][0]["name"] == "tiny(float*)"


def test_submit_enforces_limits_and_reports_a_missing_compiler(space):
    with space.connect() as daemon:
        slow = daemon.call("submit", argv=["sleep", "60"], cwd="/", limits={"wall_s": 0.1})["result"]
        missing = daemon.call("submit", argv=["no-such-compiler"], cwd="/")["result"]
    assert (slow["outcome"], "time limit" in slow["stderr"]) == ("time_limit", True)
    assert (missing["exit_code"], "no-such-compiler" in missing["stderr"]) == (127, True)


def test_a_half_closed_client_gets_its_answer(space):
    with space.connect() as daemon:
        daemon.send("submit", argv=["sh", "-c", "sleep 0.2; echo done"], cwd="/")
        daemon.socket.shutdown(socket.SHUT_WR)
        assert daemon.receive()["result"]["stdout"] == "done\n"
        assert daemon.lines.read() == b""


@pytest.mark.parametrize("half_close_first", [False, True])
def test_hanging_up_cancels(space, half_close_first):
    with space.connect() as daemon:
        daemon.send("submit", argv=WAIT_FOR_GO, cwd=str(space.work))
        if half_close_first:
            daemon.socket.shutdown(socket.SHUT_WR)
        wait_until((space.work / "started").exists)
    assert wait_until(lambda: space.ask("history"))[0]["outcome"] == "cancelled"


def test_cancel_names_a_request(space):
    space.start_daemon("--jobs", "1")
    with space.connect() as daemon:
        daemon.send("submit", id="running", argv=WAIT_FOR_GO, cwd=str(space.work))
        daemon.send("submit", id="queued", argv=["true"], cwd="/")
        daemon.socket.sendall(b'{"jsonrpc":"2.0","method":"cancel","params":{"id":"queued"}}\n')
        first = daemon.receive()
        space.write("go", "")
        second = daemon.receive()
    assert (first["id"], first["result"]["outcome"]) == ("queued", "cancelled")
    assert (second["id"], second["result"]["outcome"]) == ("running", "ok")


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


BAD_MESSAGES = [
    (b"{not json", -32700, "not JSON"),
    (b"\xff\xfe\x00", -32700, "not JSON"),
    (b"[" * 100000, -32700, "depth"),
    (b'"' + b"x" * (9 * MIB) + b'"', -32600, "at most 8.0 MiB"),
    (b"42", -32600, "a request is an object"),
    (b"[]", -32600, "a request is an object"),
    (request("explode"), -32601, "unknown method"),
    (request("submit", cwd="/"), -32602, "argv"),
    (request("submit", argv=["true", 1], cwd="/"), -32602, "argv"),
    (request("submit", argv=["true"], cwd="relative"), -32602, "cwd"),
    (request("submit", argv=["true"], cwd="/no/such/folder"), -32602, "not a folder"),
    (request("submit", argv=["true"], cwd="/", env={"A": 1}), -32602, "env"),
    (request("submit", argv=["true"], cwd="/", limits={"wall_s": -1}), -32602, "wall_s"),
    (request("submit", argv=["true"], cwd="/", limits={"memory": 1}), -32602, "unknown limit"),
    (request("submit", argv=["true"], cwd="/", limit={}), -32602, "unknown parameter"),
    (request("cancel", job=12), -32602, "unknown parameter"),
    (request("cancel", key=12), -32602, "key must be a string"),
    (request("builds", limit=1.5), -32602, "limit must be a whole number"),
    (request("prune", options="max-age=1d"), -32602, "options must be an object"),
    (request("why", repro="bug"), -32602, "repro must be an absolute path"),
    (request("diff", builds="yes"), -32602, "builds must be true or false"),
    (request("show", job=[1]), -32602, "job must be"),
    (request("keeper.record"), -32602, "own use"),
]


def test_bad_messages_get_errors_and_everything_carries_on(space):
    launcher = space.start("--", *WAIT_FOR_GO)
    with space.connect() as daemon:
        for message, code, words in BAD_MESSAGES:
            daemon.socket.sendall(message + b"\n")
            error = daemon.receive()["error"]
            assert (error["code"], words in error["message"]) == (code, True), error
        daemon.socket.sendall(b"[" + request("status") + b"," + request("explode") + b"]\r\n")
        assert [("result" in answer) for answer in daemon.receive()] == [True, False]
    space.write("go", "")
    assert launcher.wait() == 0


def test_an_answer_has_its_requests_id_digit_for_digit(space):
    ids = ["1798327385.123456", "0.1", "-1E+2", "9223372036854775807", "18446744073709551616", "7", '"1.5"']
    with space.connect() as daemon:
        for id in ids:
            for form in ('{"jsonrpc":"2.0","id" : %s,"method":"status"}', '[{"method":"\\"id\\":1.5","id":%s}]'):
                daemon.socket.sendall((form % id).encode() + b"\n")
                assert f'"id":{id},'.encode() in daemon.lines.readline()
        daemon.send("submit", id=2**70, argv=WAIT_FOR_GO, cwd=str(space.work))
        daemon.socket.sendall(b'{"jsonrpc":"2.0","method":"cancel","params":{"id":%d}}\n' % 2**70)
        answer = daemon.receive()
    assert (answer["id"], answer["result"]["outcome"]) == (2**70, "cancelled")


@pytest.mark.parametrize("shown", [20, 6])
def test_cancel_takes_the_key_that_top_shows(space, shown):
    launcher = space.start("--", *WAIT_FOR_GO)
    wait_until((space.work / "started").exists)
    key = space.ptxwatch("top").stdout.splitlines()[-1].split()[0]
    assert space.ask("cancel", key[-shown:]) == {"cancelled": 1}
    assert launcher.wait() == 125


def test_help_takes_a_commands_name(space):
    assert space.ptxwatch("help", "why").stdout == space.ptxwatch("why", "--help").stdout
    assert space.ptxwatch("help").stdout == space.ptxwatch("--help").stdout
    unknown = space.ptxwatch("help", "wyh")
    assert (unknown.returncode, "unknown command 'wyh'" in unknown.stderr) == (2, True)
