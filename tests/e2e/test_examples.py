"""The example clients of docs/examples."""

import json
import os
import signal
import subprocess

import pytest
from harness import ROOT, TINY, WAIT_FOR_GO


@pytest.mark.parametrize("name", ["client.sh", "client.py"])
def test_a_client_submits_follows_cancels_and_queries(space, name):
    client = ROOT / "docs/examples" / name

    def start(*words):
        return subprocess.Popen(
            [client, *words], stdout=subprocess.PIPE, start_new_session=True, **space.options({}, {})
        )

    events = start("events")
    try:
        assert json.loads(events.stdout.readline())["type"] == "following"
        waiting = start("submit", *WAIT_FOR_GO)
        queued, started = (json.loads(events.stdout.readline()) for _ in range(2))
        assert (queued["type"], started["type"]) == ("queued", "started")
        assert json.loads(space.run(client, "cancel", started["key"]).stdout) == {"cancelled": 1}
        assert json.loads(waiting.communicate()[0])["outcome"] == "cancelled"
        assert json.loads(events.stdout.readline())["outcome"] == "cancelled"
    finally:
        os.killpg(events.pid, signal.SIGTERM)
        events.wait()
    space.write("a b.cu", TINY)
    job = json.loads(space.run(client, "submit", "nvcc", "-cubin", "a b.cu").stdout)
    assert (job["outcome"], job["kernels"][0]["name"]) == ("ok", "tiny(float*)")
    assert json.loads(space.run(client, "history").stdout)[0]["id"] == job["id"]
