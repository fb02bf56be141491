"""Which job a name stands for, which one is taken when there is no name, and what a link is called."""

import json

import pytest
from harness import HEAVY, TINY, TINY_PTX

MAKEFILE = """app: src/heavy.o main.o
\tptxwatch nvcc -arch=sm_90 -o $@ $^
%.o: %.cu
\tptxwatch nvcc -arch=sm_90 -c $< -o $@
"""


def ids(space, *filters, **options):
    return [job["id"] for job in space.ask("history", *filters, **options)]


def assemble(space, source, *flags, text=TINY_PTX, **options):
    space.write(source, text)
    return space.ptxwatch("ptxas", "-arch=sm_90", space.work / source, "-o", f"{source}.cubin", *flags, **options)


def compared(space, *operands, **options):
    answer = space.ask("diff", *operands, **options)
    return answer["old"]["id"], answer["new"]["id"]


def test_after_make_the_link_has_its_own_name_and_why_takes_the_source_that_spills(space):
    space.write("src/heavy.cu", HEAVY.format(n=100, threads=1024))
    space.write("main.cu", TINY + "int main() {}\n")
    space.write("Makefile", MAKEFILE)
    assert space.run("make", "-s").returncode == 0
    listed = [line.split()[-1] for line in space.ptxwatch("history").stdout.splitlines()[1:]]
    assert listed == ["app", "main.cu", "src/heavy.cu"]
    assert space.ptxwatch("show", "app").stdout.startswith("job 3: app\n")
    assert " app\n" in space.ptxwatch("builds", "last").stdout
    assert space.ptxwatch("diff", "1", "app").stdout.startswith("src/heavy.cu -> app\n")
    assert (ids(space, "app"), ids(space, "heavy.cu")) == ([3], [1])

    told = "ptxwatch: of the 3 jobs of build 1, this is about src/heavy.cu (job 1): it has the most spills\n"
    for command in ("profile", "why"):
        result = space.ptxwatch(command, "--budget", "1ms")
        assert (result.stderr, result.stdout.partition(":")[0]) == (told, "src/heavy.cu")
        assert space.ptxwatch(command, "--budget", "1ms", "last").stdout.startswith("app: ")
    answer = space.ask("why", "--budget", "1ms")
    assert (answer["job_id"], answer["chosen"]["job_id"]) == (1, 1)
    assert "chosen" not in space.ask("why", "--budget", "1ms", "heavy.cu")


def test_the_job_of_a_build_that_most_needs_explaining(space):
    def chosen(*options):
        answer = space.ask("why", "--budget", "1ms", *options)
        return answer["job_id"], answer.get("chosen", {}).get("reason")

    build = {"PTXWATCH_BUILD_ID": "nightly"}
    longer = TINY_PTX.replace("ret;", "bar.sync 0;\n" * 100 + "ret;")
    assemble(space, "longer.ptx", text=longer, env=build)
    assert chosen() == (1, None)
    assert assemble(space, "broken.ptx", text=TINY_PTX + "nonsense", env=build).returncode != 0
    assemble(space, "fine.ptx", env=build)
    space.ptxwatch("--", "false", env=build)
    assert chosen() == (2, "it failed")
    assert chosen("--metric", "code") == (1, "it has the most code")
    assemble(space, "broken.ptx", env=build)
    assert chosen()[1] == "it is the compile that took the most CPU time"
    assert chosen("last") == (5, None)
    assemble(space, "alone.ptx")
    assert chosen() == (6, None)


def test_the_end_of_a_path_names_the_nearest_files(space):
    for source in ("one/src/solver.ptx", "one/src/mysolver.ptx", "two/a/solver.ptx", "two/b c/solver.ptx"):
        assemble(space, source)
    one, two = space.work / "one", space.work / "two"
    assert ids(space, "solver.ptx", cwd=one) == [1]
    assert ids(space, "--source", "solver.ptx", cwd=two) == [4, 3]
    assert ids(space, "solver.ptx") == [4, 3, 1]
    assert ids(space, "b c/solver.ptx", cwd=one) == [4]
    assert ids(space, "./solver.ptx", cwd=one) == ids(space, "lib/solver.ptx") == ids(space, "%.ptx") == []
    assert space.ask("show", "solver.ptx", cwd=one)["id"] == 1
    for command in ("show", "why", "diff"):
        result = space.ptxwatch(command, "solver.ptx", cwd=two)
        assert result.returncode == 2
        assert "give more of its path: a/solver.ptx, b c/solver.ptx" in result.stderr
    space.write("one/solver.ptx", TINY_PTX)
    assert ids(space, "solver.ptx", cwd=one) == []


def test_diff_of_a_file_compares_its_last_two_compiles(space):
    assemble(space, "src/a.ptx")
    result = space.ptxwatch("diff", "a.ptx")
    assert (result.returncode, "job 1 is the only compile" in result.stderr) == (2, True)
    assemble(space, "src/a.ptx", "-O1")
    assemble(space, "other.ptx")
    assemble(space, "src/a.ptx", "-O2")
    assemble(space, "other.ptx")
    assert compared(space, "src/a.ptx") == compared(space, "a.ptx") == (2, 4)
    assert (compared(space, "a.ptx", "last"), compared(space, "1")) == ((4, 5), (1, 5))
    assert "no job has compiled" in space.ptxwatch("diff", "b.ptx").stderr


def test_diff_of_a_file_skips_a_job_that_only_preprocessed_it(space):
    space.write("tiny.cu", TINY)
    for mode in ("-ptx", "-E", "-ptx", "-M"):
        assert space.ptxwatch("nvcc", mode, "tiny.cu").returncode == 0
    assert compared(space, "tiny.cu") == (1, 3)


@pytest.mark.parametrize("name", ["solver.cu", 1.5])
def test_the_socket_wants_a_folder_with_the_end_of_a_path(space, name):
    with space.connect() as daemon:
        assert "absolute path, or a cwd" in json.dumps(daemon.call("show", job=name)["error"])
