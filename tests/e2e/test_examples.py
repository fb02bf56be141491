"""The example clients and the workflow of docs/examples."""

import json
import os
import re
import signal
import subprocess
import textwrap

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


@pytest.mark.parametrize("has_commented", [False, True])
def test_the_workflow_edits_only_its_own_comment(space, has_commented):
    """A stand-in for gh filters the comments of a file, and prints any other request."""
    workflow = (ROOT / "docs/examples/compile-costs.yml").read_text()
    step = textwrap.dedent(re.search(r"name: Comment\n.*?run: \|\n(.*?)\n +env:", workflow, re.DOTALL)[1])
    space.script("bin/gh", '#!/bin/sh\nif [ "$4" = --jq ]; then jq -r "$5" comments.json; else echo "$@"; fi\n')
    space.write("comment.md", "No regression.\n")
    mark, bot = "<!-- ptxwatch compile costs -->\n", {"login": "github-actions[bot]"}
    comments = [{"id": 1, "user": bot, "body": mark}] if has_commented else []
    comments += [{"id": 2, "user": bot, "body": "Coverage"}, {"id": 3, "user": {"login": "someone"}, "body": mark}]
    space.write("comments.json", json.dumps(comments))
    env = {"PATH": f"{space.work}/bin:{space.env['PATH']}", "GITHUB_REPOSITORY": "team/solver", "NUMBER": "7"}
    request = (
        "--method PATCH repos/team/solver/issues/comments/1" if has_commented else "repos/team/solver/issues/7/comments"
    )
    assert space.run("bash", "-ec", step, env=env).stdout == f"api --silent {request} --field body=@marked.md\n"
    assert (space.work / "marked.md").read_text() == mark + "No regression.\n"
