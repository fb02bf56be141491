"""The daemon under many jobs and clients."""

import contextlib
import os
from statistics import median

from harness import BUILD, WAIT_FOR_GO, Connection, resident_mib, wait_until

from .launcher import spawn_and_wait
from .measure import fresh_space, report, timed


def submit_many(daemon, count):
    for _ in range(count):
        daemon.send("submit", argv=["true"], cwd="/")
    assert all(daemon.receive()["result"]["outcome"] == "ok" for _ in range(count))


def scale():
    with fresh_space() as space, contextlib.ExitStack() as stack:
        space.start_daemon("--jobs", "1")
        launcher = space.start("--", *WAIT_FOR_GO)
        wait_until(lambda: space.counts() == (1, 0))
        clients = [stack.enter_context(contextlib.closing(Connection(space.home / "socket"))) for _ in range(256)]
        for index in range(1000):
            clients[index % 256].send("submit", argv=["true", str(index)], cwd="/")
        wait_until(lambda: space.counts() == (1, 1000))
        argv = ["/bin/sh", "-c", f"exec {BUILD}/ptxwatch status > /dev/null"]
        seconds = median(timed(spawn_and_wait, argv, space.env)[0] for _ in range(50))
        report("`status` with 1000 jobs queued and 256 clients", 1000 * seconds, at_most=20, unit="ms")
        launcher.terminate()
        launcher.wait()
    with fresh_space() as space, space.connect() as daemon:
        report("trivial jobs through the socket", 3000 / timed(submit_many, daemon, 3000)[0], at_least=300, unit="/s")
        seconds = timed(space.run, "sh", "-c", "seq 3000 | xargs -P8 -n1 ptxwatch -- true")[0]
        report("trivial jobs through launchers", 3000 / seconds, at_least=300, unit="/s")


def soak():
    """Half of the jobs come through the socket and half through launchers, with queries between."""
    samples = []
    with fresh_space() as space, space.connect() as daemon:
        pid = space.ask("status")["pid"]
        for round_ in range(1, 101):
            submit_many(daemon, 500)
            assert space.run("sh", "-c", f"seq -f {round_}.%g 500 | xargs -P4 -n1 ptxwatch -- true").returncode == 0
            space.ask("history")
            wait_until(lambda: not space.ask("status")["searching"])
            samples.append((resident_mib(pid), len(os.listdir(f"/proc/{pid}/fd"))))
            if round_ % 10 == 0:
                print(f"  {1000 * round_:6} jobs: {samples[-1][0]:.1f} MiB, {samples[-1][1]} descriptors", flush=True)
        assert space.sql("SELECT count(*) FROM jobs WHERE outcome = 'ok'") == [(100000,)]
    early, late = ([median(column) for column in zip(*part, strict=True)] for part in (samples[10:20], samples[-10:]))
    report("memory after 100,000 jobs over that after 20,000", late[0] / early[0], at_most=1.1, unit="x")
    report("descriptors gained", late[1] - early[1], at_most=0)
