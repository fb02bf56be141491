"""`check` measures every file that changed, however it was built, or fails and says why it can't."""

import json
import shutil
import struct

from harness import HEAVY, TINY, TINY_PTX, toolkit_folder

NOISY = ("--tolerance=time=90000%", "--tolerance=memory=900%")


def findings(space, *options):
    result = space.ptxwatch("check", "--json", "costs", *NOISY, *options)
    found = json.loads(result.stdout)["regressions"]
    assert result.returncode == (1 if found else 0)
    return found


def rules(space):
    return {(finding["file"], finding["rule"]) for finding in findings(space)}


def compile_to_cubin(space, name, *flags):
    assert space.ptxwatch("nvcc", "-arch=sm_90", "-cubin", name, *flags).returncode == 0


def forget_history(space):
    space.ptxwatch("stop")
    shutil.rmtree(space.home)


def as_format_1(space):
    lines = [json.loads(line) for line in (space.work / "costs").read_text().splitlines()[1:]]
    old = [{key: line[key] for key in line if key not in ("digest", "include_flags", "stack_bytes")} for line in lines]
    space.write("costs", "\n".join(map(json.dumps, [{"ptxwatch_baseline": 1}, *old])))


def test_an_array_that_moves_to_local_memory_counts_as_spilling(space):
    in_registers = HEAVY.format(n=40, threads=128)
    space.write("a.cu", in_registers)
    compile_to_cubin(space, "a.cu")
    space.ask("baseline", "-o", "costs")
    space.write("a.cu", in_registers.replace("#pragma unroll", "#pragma unroll 1"))
    compile_to_cubin(space, "a.cu")
    (finding,) = findings(space)
    assert (finding["rule"], finding["before"], finding["after"]) == ("spills", 0, 160)
    as_format_1(space)
    assert rules(space) == {("a.cu", "spills")}
    space.ask("baseline", "-o", "costs")
    assert rules(space) == set()
    as_format_1(space)
    assert rules(space) == set()

    function = (space.work / "a.cu").read_text().replace("__global__ void __launch_bounds__(128)", "__device__ void")
    space.write("b.cu", function + "__global__ void wave(float *p) { *p = sinf(*p); }\n")
    compile_to_cubin(space, "b.cu", "-rdc=true")
    assert [finding["kernel"] for finding in findings(space)] == ["heavy(float*, int)"]
    space.ask("baseline", "-o", "costs")
    assert rules(space) == set()


def test_what_a_cache_delivered_is_measured(space):
    def build(*names):
        for name in names:
            command = ["ccache", "nvcc", "-arch=sm_90", "-I.", "-c", f"src/{name}.cu", "-o", f"obj/{name}.cu.o"]
            assert space.run(*command).returncode == 0

    space.env.update(CCACHE_DIR=str(space.work / ".ccache"), CCACHE_PREFIX="ptxwatch")
    space.write("obj/keep", "")
    space.write("src/a.cu", '#include "size.h"\n' + HEAVY.format(n=0, threads=1024))
    space.write("size.h", "#define N 8\n")
    build("a")
    space.ask("baseline", "-o", "costs")
    accepted = (space.work / "costs").read_text()
    space.write("size.h", "#define N 100\n")
    space.write("src/new.cu", HEAVY.format(n=100, threads=1024))
    assert rules(space) == {("src/a.cu", "unmeasured")}
    build("a", "new")
    compiled = rules(space)
    assert {("src/a.cu", "spills"), ("src/new.cu", "spills")} <= compiled

    # The history's newest job is of other sources than the object is.
    space.write("size.h", "#define N 8\n")
    build("a")
    assert len(space.ask("history")) == 3
    assert rules(space) == {("src/new.cu", "spills")}

    forget_history(space)
    space.write("size.h", "#define N 100\n")
    build("a", "new")
    assert (rules(space), space.ask("history")) == (compiled, [])
    text = space.ptxwatch("check", "costs", "--explain").stdout
    assert "src/a.cu:5: heavy(float*, int) [sm_90]: a new spill" in text and "(in obj/a.cu.o)" in text

    (space.work / "obj/a.cu.o").unlink()
    assert rules(space) == {("src/a.cu", "unmeasured"), ("src/new.cu", "spills")}
    space.write("size.h", "#define N 8\r\n")
    assert rules(space) == {("src/new.cu", "spills")}
    build("a")
    (space.work / "src/new.cu").unlink()
    space.ask("baseline", "-o", "costs")
    assert (space.work / "costs").read_text().splitlines()[2] == accepted.splitlines()[2]


def test_under_a_baseline_without_digests_a_newer_file_counts_as_changed(space):
    for name in ("a.ptx", "b.ptx"):
        space.ptxwatch("ptxas", "-arch=sm_90", space.write(name, TINY_PTX), "-o", f"out-{name}.cubin")
    space.ask("baseline", "-o", "costs")
    as_format_1(space)
    forget_history(space)
    space.ptxwatch("ptxas", "-arch=sm_90", "a.ptx", "-o", "out-a.ptx.cubin")
    assert rules(space) == set()
    space.write("b.ptx", TINY_PTX + "\n")
    assert rules(space) == {("b.ptx", "unmeasured")}


def test_an_output_that_cannot_be_read_fails_once_its_source_changes(space):
    """A stand-in writes the entry that no toolkit has yet."""
    entry = struct.pack("<HHIQ48x", 0x4000, 0x101, 64, 0)
    space.write("future", struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry)
    command = [space.script("bin/nvcc", "#!/bin/sh\ncp future a.fatbin\n"), "-fatbin", space.write("a.cu", TINY)]
    space.ptxwatch(*command)
    space.ask("baseline", "-o", "costs")
    assert rules(space) == set()
    space.write("a.cu", TINY + "\n")
    space.ptxwatch(*command)
    space.ptxwatch("nvcc", "-c", "-Xcompiler", "-flto", space.write("b.cu", TINY))
    reasons = {finding["file"]: finding["message"] for finding in findings(space)}
    assert "unknown kind 0x4000" in reasons["a.cu"] and "-ffat-lto-objects" in reasons["b.cu"]
    assert "unknown kind 0x4000" in space.ptxwatch("show", "2").stdout


def test_the_kernels_that_a_link_makes_are_held_to_the_baseline(space):
    def build(n):
        space.write("a.cu", HEAVY.format(n=n, threads=1024) + "void go() { heavy<<<1, 1>>>(0, 0); }\n")
        assert space.ptxwatch("nvcc", "-arch=sm_90", "-dlto", "-dc", "a.cu").returncode == 0
        link = [toolkit_folder() / "bin/nvlink", "-arch=sm_90", "-dlto", f"-nvvmpath={space.work}", "a.o"]
        assert space.ptxwatch(*link, runtime, "-o", "linked.cubin").returncode == 0

    runtime = next(toolkit_folder().glob("**/libcudadevrt.a"))
    # nvlink looks for libnvvm in a lib64, which a toolkit from Python's wheels lacks.
    (space.work / "lib64").symlink_to(next(toolkit_folder().glob("**/libnvvm.so*")).parent)
    build(8)
    space.ask("baseline", "-o", "costs")
    assert rules(space) == set()
    build(100)
    assert ("linked.cubin", "spills") in rules(space)
    space.ask("baseline", "-o", "costs")
    assert rules(space) == set()


def test_a_merge_is_held_to_the_sum_of_its_parts(space):
    def part(name, n):
        return "#undef N\n" + HEAVY.format(n=n, threads=1024).replace("heavy(", f"{name}(")

    for name in "ab":
        space.write(f"{name}.cu", part(name, 200))
        compile_to_cubin(space, f"{name}.cu")
    total = sum(job["code_bytes"] for job in space.ask("history"))
    space.ask("baseline", "-o", "costs", "--max-code", f"{total}B")

    space.write("unity.cu", '#include "a.cu"\n#include "b.cu"\n')
    compile_to_cubin(space, "unity.cu")
    assert rules(space) == set()
    forget_history(space)
    compile_to_cubin(space, "unity.cu")
    assert rules(space) == set()
    assert space.ptxwatch("baseline").stdout.count('"file"') == 1

    (space.work / "unity.cu").unlink()
    space.write("a.cu", part("a", 200) + '#include "b.cu"\n')
    compile_to_cubin(space, "a.cu")
    assert rules(space) == set()

    (space.work / "b.cu").unlink()
    space.write("a.cu", part("a", 200) + part("b", 210))
    compile_to_cubin(space, "a.cu")
    (worse,) = [finding for finding in findings(space) if finding["rule"] == "spills"]
    assert worse["template"] == "b" and 0 < worse["before"] < worse["after"]


def test_a_kernel_that_moves_to_another_file_is_held_to_its_own_figures(space):
    def build(name, text):
        compile_to_cubin(space, space.write(name, text))

    spilling = HEAVY.format(n=100, threads=1024)
    build("a.cu", spilling + TINY)
    space.ask("baseline", "-o", "costs")
    build("a.cu", TINY)
    build("b.cu", spilling)
    assert rules(space) == set()
    build("b.cu", HEAVY.format(n=120, threads=1024))
    (worse,) = [finding for finding in findings(space) if finding["rule"] == "spills"]
    assert worse["file"] == "b.cu" and 0 < worse["before"] < worse["after"]

    # A copy is new debt.
    build("b.cu", spilling)
    build("c.cu", spilling)
    assert rules(space) == {("c.cu", "spills")}


def test_a_compile_without_machine_code_measures_no_change(space):
    compile_to_cubin(space, space.write("a.cu", TINY))
    space.ask("baseline", "-o", "costs")
    space.ptxwatch("nvcc", "-ptx", "a.cu")
    assert rules(space) == set()
    space.ptxwatch("nvcc", "-ptx", space.write("a.cu", TINY + "\n"))
    assert rules(space) == {("a.cu", "unmeasured")}
    compile_to_cubin(space, "a.cu")
    assert rules(space) == set()


def test_a_hit_in_a_build_folder_outside_the_sources_is_measured(space):
    def build():
        shutil.rmtree(space.work / "out", ignore_errors=True)
        space.write("out/CMakeCache.txt", f"# cache\nCMAKE_HOME_DIRECTORY:INTERNAL={sources}\n")
        for source in sources.glob("*.cu"):
            command = ["ccache", "nvcc", "-arch=sm_90", "-c", source, "-o", f"{source.name}.o"]
            assert space.run(*command, cwd=space.work / "out").returncode == 0

    def check():
        result = space.ptxwatch("check", "--json", "costs", *NOISY, cwd=sources)
        assert result.returncode == 1, result.stderr
        return {(finding["file"], finding["rule"]) for finding in json.loads(result.stdout)["regressions"]}

    sources = space.work / "project"
    space.env.update(CCACHE_DIR=str(space.work / ".ccache"), CCACHE_PREFIX="ptxwatch")
    space.write("project/a.cu", TINY)
    build()
    space.ask("baseline", "-o", "costs", cwd=sources)
    space.write("project/new.cu", HEAVY.format(n=100, threads=1024))
    build()
    forget_history(space)
    space.write("project/a.cu", TINY + "int edited;\n")
    assert check() == {("a.cu", "unmeasured")}
    build()
    assert (len(space.ask("history")), check()) == (1, {("new.cu", "spills")})
