"""The report, the trace, and what dashboards read. They share one history."""

import contextlib
import json
import re
import sqlite3

import dashboards
import pytest
from harness import HEAVY, ROOT, TINY_PTX, Workspace

NAME = "<img src=x onerror=document.title=1> & 'a.cu"


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    with contextlib.closing(Workspace(tmp_path_factory.mktemp("history"))) as space:
        space.git("init", "-q")
        for n in (8, 100):
            source = HEAVY.format(n=n, threads=1024).replace("float v[N];", "float v[N]; // </pre><script>x</script>")
            source = source.replace("rounds)", "rounds) // api_key=hunter2")
            space.write(NAME, source)
            space.git("add", NAME)
            space.git("commit", "-qm", f"N is {n}")
            space.env["PTXWATCH_BUILD_ID"] = f"<i>{n}"
            assert space.ptxwatch("nvcc", "-arch=sm_90", "-cubin", NAME, "-o", "a.cubin").returncode == 0
        assert space.ask("why")["verdict"] == "found"
        # The cure of the spills is only a suggestion, whose patch the report leaves out.
        assert space.ask("why", "--metric", "code")["causes"][0]["fix"]["patch"]
        space.ask("tune", "--budget", "6s", "last")
        space.write("other.cu", source)
        assert space.ptxwatch("--mem", "30M", "nvcc", "-c", "other.cu").returncode == 137
        yield space


def test_the_report_in_a_browser(history):
    import browser

    assert history.ptxwatch("report", "-o", "report.html").returncode == 0
    with browser.open_page(history.work / "report.html") as page:
        text = page.execute_script("return document.body.innerText")
        assert all(
            part in text for part in (NAME, "heavy(float*, int)", "</pre><script>x</script>", "other.cu", "+++ ")
        )
        assert history.git("rev-parse", "HEAD")[:7] in page.page_source
        assert page.execute_script("return document.querySelectorAll('img, script, [src]').length") == 0
        assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
        charts = page.execute_script("return [...document.querySelectorAll('svg')].map(svg => svg.getBBox().width)")
        assert len(charts) >= 3
        assert min(charts) > 0
        assert page.get_log("browser") == []
        paper = "return getComputedStyle(document.body).backgroundColor"
        light = page.execute_script(paper)
        browser.restyle(page, 400, "dark")
        assert page.execute_script(paper) != light
        assert page.execute_script("return document.documentElement.scrollWidth") <= 400


def test_quoted_lines_and_patches_are_masked_in_what_is_shared(history):
    assert "api_key=hunter2" in history.ptxwatch("why", "2").stdout
    for command in ("report", "export"):
        history.ask(command, "-o", command)
        text = (history.work / command).read_text()
        assert "hunter2" not in text and "api_key=***" in text


def test_an_empty_history_has_a_report(space):
    assert "</html>" in space.ptxwatch("report", "-o", "-").stdout
    assert space.ptxwatch("report", "-o", "/no/such/folder.html").returncode == 2


def test_a_trace_has_stages_within_jobs(history):
    events = json.loads(history.ptxwatch("report", "--trace", "-", "--build", "<i>8").stdout)["traceEvents"]
    job, *stages = [event for event in events if event["ph"] == "X"]
    assert (job["name"], any(event["ph"] == "C" for event in events)) == (NAME, True)
    assert any("cicc" in stage["name"] for stage in stages)
    assert all(job["ts"] <= stage["ts"] <= stage["ts"] + stage["dur"] <= job["ts"] + job["dur"] for stage in stages)


def test_every_dashboard_query_answers_while_the_daemon_is_down(history):
    history.ptxwatch("stop")
    for name, sql in dashboards.queries(history.sql).items():
        rows = history.sql(sql)
        assert rows or "FROM runs" in sql, name
        assert all(row[0] is not None for row in rows), name


def test_no_sql_needs_more_than_sqlite_3_37():
    """Ubuntu 22.04 has that release. These came after it."""
    functions = "unixepoch|format|concat|concat_ws|string_agg|octet_length|timediff|unhex|jsonb\\w*|json_pretty|if"
    newer = re.compile(rf"->>| -> '|\b({functions})\(|\b(RIGHT|FULL)( OUTER)? JOIN|DISTINCT FROM")
    texts = [path.read_text() for path in (ROOT / "schema").rglob("*.*")]
    for path in (ROOT / "daemon/service").rglob("*.[ch]"):
        texts += re.findall(r'"(?:[^"\\\n]|\\.)*"', path.read_text())
    assert [found[0] for text in texts for found in newer.finditer(text)] == []


def test_datasette_serves_each_canned_query_and_no_command_line(history):
    from_datasette = (
        "import asyncio, json, sys; from datasette.app import Datasette;"
        "app = Datasette([sys.argv[1]], metadata=json.load(open(sys.argv[2])));"
        "pages = [asyncio.run(app.client.get(url)) for url in sys.argv[3:]];"
        "print(json.dumps([(page.status_code, page.text) for page in pages]))"
    )
    metadata = dashboards.FOLDER / "datasette.json"
    served = json.loads(metadata.read_text())["databases"]["history"]
    names = {*served["queries"], *served["tables"]}
    others = {name for (name,) in history.sql("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")} - names
    urls = {name: f"/history/{name}.json?_shape=array" for name in names | others}
    urls |= {"sql": "/history.json?sql=SELECT+argv+FROM+jobs", "where": "/history/daily.json?_where=1", "index": "/"}
    command = [ROOT / "build/tools/bin/python", "-c", from_datasette, history.home / "history.db", metadata]
    result = history.run(*command, *urls.values())
    assert result.returncode == 0, result.stderr
    pages = dict(zip(urls, json.loads(result.stdout), strict=True))
    assert {name for name, (status, _) in pages.items() if status == 200} == names | {"index"}
    assert all(json.loads(pages[name][1]) for name in names - {"kernel_times"})
    assert all(f"history/{name}" in pages["index"][1] for name in names)
    assert "-cubin" not in result.stdout and "hunter2" not in result.stdout


def test_prometheus_reads_the_metrics(history):
    from prometheus_client.parser import text_string_to_metric_families

    families = {
        family.name: family.samples for family in text_string_to_metric_families(history.ptxwatch("metrics").stdout)
    }
    assert {sample.labels["outcome"]: sample.value for sample in families["ptxwatch_jobs"]} == {
        "ok": 2,
        "memory_limit": 1,
    }
    assert [(sample.labels["file"], sample.value) for sample in families["ptxwatch_file_registers"]] == [(NAME, 64)]
    assert families["ptxwatch_running_jobs"][0].value == 0


def test_a_full_build_is_of_one_project_and_host_and_leaves_out_what_is_no_part_of_it(space, tmp_path):
    def assemble(source, *flags, where=space, **variables):
        where.write(source, TINY_PTX)
        env = {f"PTXWATCH_{name.upper()}": value for name, value in variables.items()}
        result = where.ptxwatch("ptxas", "-arch=sm_90", source, "-o", f"{source}.cubin", *flags, env=env)
        assert result.returncode == 0, result.stderr

    def counted():
        return space.sql("SELECT job_id FROM full_build_jobs WHERE project = 'solver' AND host = 'desk' ORDER BY 1")

    with contextlib.closing(Workspace(tmp_path / "runner")) as runner:
        for where, host in ((space, "desk"), (runner, "runner")):
            where.git("init", "-q")
            where.git("remote", "add", "origin", "https://example.invalid/solver.git")
            where.env["PTXWATCH_HOST"] = host
            assemble("a.ptx", where=where, build_id="first")
            assemble("b.ptx", where=where, build_id="first")
        runner.ask("export", "-o", space.work / "runner.jsonl")
    assemble("a.ptx", "-O1")
    assemble("scratch.ptx")
    assemble(tmp_path / "jit/kernel.ptx", build_id="first")
    assemble("tmp12345678.ptx", build_id="first")
    space.ask("import", "runner.jsonl")
    assert counted() == [(1,), (2,)]
    assemble("b.ptx", "-O2", build_id="second")
    newest = space.ask("show")["id"]
    assert counted() == [(1,), (newest,)]

    ((total,),) = space.sql("SELECT sum(cpu_s) FROM jobs WHERE id IN (1, ?)", newest)
    shipped = dashboards.queries(space.sql)
    assert space.sql(shipped["Grafana: CPU time of a full build of $project"]) == [(pytest.approx(total),)]
    for name in ("example", "Datasette"):
        assert {row[-1] for row in space.sql(shipped[f"{name}: The files that cost most to compile today"])} == {
            1,
            newest,
        }
    page = space.ptxwatch("report", "-o", "-").stdout
    assert "solver <small>on desk</small>" in page and "<b>2</b>compiles" in page
    assert page.count("not in the total") == 2
    page = space.ptxwatch("report", "-o", "-", "--host", "runner").stdout
    assert "solver <small>on runner</small>" in page and "scratch.ptx" not in page
    refused = space.ptxwatch("report", "-o", "-", "--project", "solvre")
    assert (refused.returncode, "solver on desk" in refused.stderr) == (2, True)


def test_a_reader_in_a_transaction_blocks_no_job(space):
    space.ptxwatch("--", "true")
    with contextlib.closing(sqlite3.connect(f"file:{space.home}/history.db?mode=ro", uri=True)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM jobs").fetchall() == [(1,)]
        assert space.ptxwatch("--", "true").stderr == ""
        assert space.sql("SELECT count(*) FROM jobs") == [(2,)]
