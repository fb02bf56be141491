"""What each release stored must open, whole, in this one. A folder of released/ never changes."""

import contextlib
import html
import json
import shutil
import sqlite3
from pathlib import Path

import pytest
from harness import HEAVY

RELEASED = Path(__file__).parent / "released"


def without_own_keys(jobs):
    return [{key: value for key, value in job.items() if key not in ("imported", "snapshot")} for job in jobs]


def holds(new, old):
    """Later releases may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def jobs_of(release):
    return [json.loads(line) for line in (release / "jobs.jsonl").read_text().splitlines()]


def restore(space, release):
    shutil.copytree(release / "home", space.home)
    with contextlib.closing(sqlite3.connect(space.home / "history.db")) as database:
        database.executescript((release / "history.sql").read_text())


@pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def test_a_history_keeps_its_jobs_and_every_row(space, release):
    restore(space, release)
    queries = space.sql(
        "SELECT 'SELECT ' || group_concat(c.name) || ' FROM ' || t.name"
        " FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY t.name"
    )
    stored = {query: set(space.sql(query)) for (query,) in queries}
    assert holds(space.ask("history"), jobs_of(release))
    assert {query: set(space.sql(query)) for (query,) in queries} == stored


def test_the_stored_answers_of_a_history_are_shown(space):
    restore(space, RELEASED / "3")
    assert space.ptxwatch("report", "-o", "report.html").returncode == 0
    page = html.unescape((space.work / "report.html").read_text())
    ((summary, advised),) = space.sql("SELECT summary, json_extract(fix, '$.patch') FROM advice")
    ((kind, patch),) = space.sql("SELECT kind, json_extract(fix, '$.patch') FROM causes")
    assert summary in page and "-#include <regex>" in advised
    assert kind == "launch_bounds" and "+__global__ void heavy" in patch
    assert space.ask("profile", "4")["rows"]


def test_a_history_with_its_snapshots_and_config(space):
    restore(space, RELEASED / "1")
    assert space.outcomes() == ["ok", "ok"]
    assert space.sql("SELECT job_id FROM full_build_jobs") == [(2,)]
    assert space.sql("SELECT DISTINCT short_name, template FROM kernels") == [("heavy(float*, int)", "heavy")]
    assert space.ask("why", "2")["causes"][0]["kind"] == "launch_bounds"
    assert "+#define N 100" in space.ask("diff", "1", "2")["sources"][0]["patch"]
    assert space.ptxwatch("--", "true").stderr == ""
    assert holds(space.ask("show"), {"id": 3, "limits": {"wall_s": 1200}})


def test_a_record_that_waits_in_the_spool(space):
    shutil.copytree(RELEASED / "3/spool", space.home / "spool")
    (spooled,) = [json.loads(path.read_text()) for path in (space.home / "spool").iterdir()]
    for key in ("is_compile", "repeatable", "away", "auto_why", "pipelines", "cores", "temp_folder"):
        del spooled[key]  # They are for the queue, and the history never kept them.
    assert holds(space.ask("show"), {**spooled, "build": 1})
    assert (space.ask("builds")[0]["name"], list((space.home / "spool").iterdir())) == ("nightly", [])


def test_an_export_and_a_baseline(space):
    release = RELEASED / "1"
    space.ask("import", release / "export.jsonl")
    assert holds(space.ask("history"), without_own_keys(jobs_of(release)))
    space.write("heavy.cu", HEAVY.format(n=150, threads=1024))
    space.ptxwatch("nvcc", "-arch=sm_90", "-cubin", "heavy.cu")
    for baseline in sorted(RELEASED.glob("*/baseline.jsonl")):
        assert "more spills" in space.ptxwatch("check", baseline).stdout
    shutil.copy(RELEASED / "3/baseline.jsonl", space.work)
    text = space.ask("baseline", "-o", "baseline.jsonl")["text"]
    assert json.loads(text.splitlines()[0]) == {"ptxwatch_baseline": 2, "max_cpu_s": 3600}
