"""What is made to be shared holds no secret, and is about one project."""

import contextlib
import sqlite3

import pytest
from harness import HEAVY, TINY_PTX, Workspace


def checkout(space, name, origin):
    folder = space.write(f"{name}/{name}.ptx", TINY_PTX).parent
    space.git("init", "-q", cwd=folder)
    space.git("remote", "add", "origin", origin, cwd=folder)
    return folder


def assemble(space, folder):
    assert space.ptxwatch("ptxas", "-arch=sm_90", f"{folder.name}.ptx", cwd=folder).returncode == 0
    return space.ask("show")["project"]


def report(space, folder, *options):
    result = space.ptxwatch("report", "-o", "-", *options, cwd=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_project_is_its_origins_whole_address(space, tmp_path):
    origins = {
        "https": ("https://me:hunter2@Example.invalid:8443/team/solver.git/", "solver"),
        "ssh": ("git@example.invalid:team/solver", "solver"),
        "clone": (space.work / "ssh", "solver"),
        "owner": ("ssh://git@example.invalid/rival/solver.git", "example.invalid/rival/solver"),
        "server": ("https://other.invalid/team/solver.git", "other.invalid/team/solver"),
        "bare": ("/srv/git/solver.git", "file:/srv/git/solver"),
    }
    for name, (origin, project) in origins.items():
        assert assemble(space, checkout(space, name, origin)) == project
    assert [job["id"] for job in space.ask("history", "owner.ptx", cwd=space.work / "owner")] == [4]
    for page in (report(space, space.work / "owner"), report(space, "/", "--project", "example.invalid/rival/solver")):
        assert [name for name in origins if f"{name}.ptx" in page] == ["owner"]
    assert "owner.ptx" in space.ptxwatch("report", "--trace", "-", cwd=space.work / "owner").stdout
    assert "https.ptx" in report(space, "/", "--project", "example.invalid/team/solver")
    refused = space.ptxwatch("report", "-o", "-", cwd=checkout(space, "unbuilt", "https://example.invalid/unbuilt"))
    assert (refused.returncode, "--project" in refused.stderr) == (2, True)

    space.ask("export", "-o", "all.jsonl")
    assert "hunter2" not in (space.work / "all.jsonl").read_text()
    with contextlib.closing(Workspace(tmp_path / "team")) as team:
        assert assemble(team, checkout(team, "rival", origins["owner"][0])) == "solver"
        team.ask("import", space.work / "all.jsonl")
        assert team.sql("SELECT DISTINCT project FROM jobs WHERE file IN ('owner.ptx', 'rival.ptx')") == [("solver",)]
        assert team.sql("SELECT count(DISTINCT project) FROM jobs") == [(4,)]


@pytest.mark.parametrize("is_stored_by_last_word", [False, True])
def test_a_report_quotes_only_its_own_project(space, is_stored_by_last_word):
    folders = {name: checkout(space, name, f"https://example.invalid/{name}/solver.git") for name in ("mine", "yours")}
    for name, folder in folders.items():
        for source in ("job", "command"):
            space.write(f"{name}/{source}.cu", f"__global__ void k(float *x) {{ *x = {name}_in_{source}; }}\n")
        space.ptxwatch("nvcc", "-cubin", "job.cu", cwd=folder)
        space.ask("why", cwd=folder)
        space.ask("why", "--", "nvcc", "-cubin", "command.cu", cwd=folder)
    if is_stored_by_last_word:
        space.ptxwatch("stop")
        with contextlib.closing(sqlite3.connect(space.home / "history.db")) as database:
            database.executescript("DELETE FROM repositories; UPDATE commands SET project_name = 'solver'")
    for name, folder in folders.items():
        page = report(space, folder)
        assert [other for other in folders if f"{other}_in_" in page] == [name]
        assert f"{name}_in_job" in page and f"{name}_in_command" in page


def test_a_build_that_goes_through_two_projects_shows_only_one(space):
    mine, yours = (checkout(space, name, f"https://example.invalid/{name}") for name in ("mine", "yours"))
    space.write("mine/vendored/library.ptx", TINY_PTX)
    space.git("init", "-q", cwd=mine / "vendored")
    space.git("remote", "add", "origin", "https://example.invalid/vendored", cwd=mine / "vendored")
    space.env["PTXWATCH_BUILD_ID"] = "nightly"
    for folder in (mine, yours):
        assemble(space, folder)
    for source in (space.write("generated.ptx", TINY_PTX), "mine/vendored/library.ptx"):
        assert space.ptxwatch("ptxas", "-arch=sm_90", space.work / source, cwd=mine).returncode == 0
    for options in ([], ["--build", "nightly", "--project", "mine"]):
        trace = space.ptxwatch("report", "--trace", "-", *options, cwd=mine).stdout
        for shown in (report(space, mine, *options), trace):
            assert "yours" not in shown and all(f"{name}.ptx" in shown for name in ("mine", "generated", "library"))
    assert space.ask("builds", "nightly")["jobs"] == 4


def test_a_reproducer_holds_no_secret_and_still_compiles(space):
    secrets = ["from-flag-4f9a", "from_variable", "from options", "in-the-source", "0xDEADBEEF42"]
    lines = 'const char *flag = API_KEY, *again = "from-flag-4f9a", *password = "in-the-source";\n'
    lines += "SORT_KEY licence_key = 0xDEADBEEF42;\n#define N KEY\n"
    space.write("a.cu", lines + HEAVY.format(n=0, threads=1024).replace("rounds)", "rounds) // password=in-the-source"))
    space.write("options", '"-DDB_PASSWORD=from options"')
    flags = ['-DAPI_KEY="from-flag-4f9a"', "-DKEY=100", "-DSORT_KEY=long", "--options-file", "options"]
    space.env["NVCC_APPEND_FLAGS"] = "-O3 -DAUTH_TOKEN=from_variable"
    assert space.ptxwatch("nvcc", "-arch=sm_90", "-cubin", *flags, "a.cu").returncode == 0
    spills = space.ask("show")["spill_count"]
    space.ask("why", "--metric", "spills", "--repro", "bug")
    shared = "".join(path.read_text() for path in (space.work / "bug").rglob("*") if path.is_file())
    assert [secret for secret in secrets if secret in shared] == []
    assert space.ptxwatch("exec", "--", "bug/build.sh").returncode == 0
    assert space.ask("show")["spill_count"] == spills > 0
    space.apply((space.work / "bug/fix.patch").read_text(), space.work / "bug/src")
