"""Compiles and links inside a process, and the library that `exec` puts into every process for them."""

import json
import re
import shutil
import sys

import pytest
from harness import BUILD, HEAVY, ROOT, TINY, nvrtc_folder, toolkit_folder

PROGRAMS = ROOT / "tests/e2e/jit"
# The second line of the function, in generate.py, became the loop.
GENERATOR = "def mix(v):\n    for i in unrolled(range(ROUNDS)):\n        v = sin(v) + i\n"
MIX = """__device__ float mix(float v)
{
#line 2 "generate.py"
#pragma unroll
    for (int i = 0; i < ROUNDS; i++) v = sinf(v) + i;
    return v;
}
"""
KERNEL = '#include "mix.h"\n__global__ void stir(float *p) { *p = mix(*p); }\n'


@pytest.fixture
def libraries(space):
    folder = nvrtc_folder()
    space.env |= {"JIT_LIBRARIES": str(folder), "PYTHONPATH": str(PROGRAMS), "PYTHONDONTWRITEBYTECODE": "1"}
    return folder


def under_exec(space, code, *options):
    result = space.ptxwatch("exec", *options, "--", sys.executable, "-c", f"from calls import *\n{code}")
    assert result.returncode == 0, result.stderr
    return result


def stir(rounds):
    return f"compile_source({KERNEL!r}, '-arch=sm_90', '-DROUNDS={rounds}', headers={{'mix.h': {MIX!r}}})"


def build_c(space, name, source, *flags):
    result = space.run("gcc", "-o", name, space.write(f"{name}.c", f"#define _GNU_SOURCE\n{source}"), *flags)
    assert result.returncode == 0, result.stderr
    return space.work / name


def test_a_caller_sees_the_same_and_each_call_is_a_job(space, libraries):
    plain = space.run(sys.executable, PROGRAMS / "everything.py")
    assert (plain.returncode, plain.stderr) == (0, "")
    assert "using precompiled header" in plain.stdout
    space.start_daemon("--jobs", "1")  # An open link must not keep a compile from the only slot.
    watched = space.ptxwatch("exec", "--", sys.executable, PROGRAMS / "everything.py")
    assert (watched.returncode, watched.stdout) == (0, plain.stdout), watched.stderr
    jobs = [(job["source"].rpartition("/")[2], job["outcome"]) for job in space.ask("history")]
    assert jobs.count(("scale.cu", "ok")) == 6
    assert jobs.count(("caller", "ok")) == 2
    assert {("default_program", "error"), ("kernel.cu", "ok"), ("bad.ptx", "error")} <= set(jobs)
    first, linked = space.ask("show", 1), space.ask("show", "caller")
    assert [kernel["name"] for kernel in first["kernels"]] == ["void scale<1>(float*)"]
    assert linked["argv"][-1].endswith("/callee.ptx")
    assert "caller(float*)" in [kernel["name"] for kernel in linked["kernels"]]
    assert (first["stages"][0]["arch"], linked["stages"][0]["tool"]) == ("sm_90", "nvjitlink")
    assert space.ask("why", "--metric", "error", "bad.ptx")["metric"] == "error"
    space.assert_nothing_left()


def test_a_linked_caller_under_asan_in_folders_with_spaces(space, libraries):
    flags = f"-I{toolkit_folder()}/include", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lnvrtc", "-lnvJitLink"
    program = build_c(space, "linked", (PROGRAMS / "linked.c").read_text(), "-fsanitize=address", *flags)
    assert space.run("scripts/install", "install", BUILD, space.work / "my tools", "", cwd=ROOT).returncode == 0
    argv = "env", "ASAN_OPTIONS=detect_leaks=0", program
    watched = space.run(space.work / "my tools/bin/ptxwatch", "exec", "--", *argv)
    assert (watched.returncode, watched.stdout) == (0, space.run(*argv).stdout), watched.stderr
    assert [job["source"] for job in space.ask("history")] == [f"{space.work}/one.ptx", f"{space.work}/one.cu"]


def test_a_limit_is_a_compile_error_and_the_program_lives_on(space, libraries):
    ptx = f"compile_source({KERNEL!r}, '-DROUNDS=100', headers={{'mix.h': {MIX!r}}})['PTX']"
    code = f"show({stir(300)})\nshow({stir(1)})"
    stopped, after = under_exec(space, code, "--cpu", "500ms").stdout.splitlines()
    assert re.search(r"'status': 6, .*CPU time limit of 0.50 s.*run: ptxwatch why 1\\n", stopped)
    assert after.startswith("{'status': 0")
    code = f"show(link([(PTX, 'big.ptx', {ptx})], '-arch=sm_90'))"
    space.configure("[rule]\nmatch = big.ptx\ncpu = 200ms\n")
    assert re.search(r"'status': \[0, 6, 6\], .*CPU time limit.*why 4", under_exec(space, code).stdout)
    assert "memory limit of 32 MiB" in under_exec(space, f"show({stir(300)})", "--mem", "32M").stdout
    assert space.outcomes() == ["memory_limit", "cpu_limit", "ok", "ok", "cpu_limit"]


def test_questions_after_the_program_has_ended(space, libraries):
    space.write("generate.py", GENERATOR)
    under_exec(space, stir(40))
    (space.work / "generate.py").unlink()
    answer = space.ask("why", "--metric", "code", "--repro", space.work / "repro")
    cause = answer["causes"][0]
    place = cause["places"][0]
    assert (cause["kind"], place["file"], place["first"]) == ("unroll", "mix.h", 4)
    assert (place["origin"]["file"], place["origin"]["first"]) == ("generate.py", 2)
    assert place["origin"]["lines"][0] == GENERATOR.splitlines()[1]
    assert cause["fix"]["after"]["code_bytes"] < cause["fix"]["before"]["code_bytes"] / 4
    assert space.run("repro/build.sh", "-o", space.work / "again.cubin").returncode == 0
    assert (space.work / "again.cubin").stat().st_size > cause["fix"]["before"]["code_bytes"]
    profile = space.ask("profile")
    assert profile["traced"]
    assert [(row["file"], row["line"]) for row in profile["rows"] if row["kind"] == "kernels"] == [("kernel.cu", 2)]


def test_check_and_diff_know_a_kernel_from_run_to_run(space, libraries):
    def run(n):
        source = HEAVY.format(n=n, threads=1024)
        code = f"import tempfile\ncompile_source({source!r}, '-arch=sm_90', name=tempfile.mktemp('.cu'))"
        under_exec(space, code)

    run(4)
    assert space.ptxwatch("baseline", "-o", "baseline.jsonl").returncode == 0
    run(4)
    assert space.ptxwatch("check", "baseline.jsonl").returncode == 0
    run(80)
    checked = space.ptxwatch("check", "baseline.jsonl")
    assert (checked.returncode, "heavy" in checked.stdout) == (1, True)
    assert "+#define N 80" in space.ptxwatch("diff", 2, 3).stdout


def test_a_failed_run_time_compile_fails_the_check_under_any_baseline(space, libraries):
    assert space.ptxwatch("nvcc", "-cubin", space.write("a.cu", TINY)).returncode == 0
    space.ask("baseline", "-o", "costs")
    under_exec(space, "compile_source('no code')")
    assert space.ptxwatch("check", "costs").returncode == 1
    space.write("costs", (space.work / "costs").read_text().replace(": 2}", ": 1}", 1))
    assert space.ptxwatch("check", "costs").returncode == 1
    assert space.sql("SELECT jobs FROM full_builds") == [(1,)]


def test_links_of_lto_ir_go_by_their_kernels(space, libraries):
    code = f"""for name in "one", "two":
    ir = compile_source({TINY!r}.replace("tiny", name), "-arch=sm_90", "-dlto")["LTOIR"]
    link([(LTOIR, "<generated>", ir)], "-arch=sm_90", "-lto")"""
    under_exec(space, code)
    assert [space.ask("show", job)["flags"].split()[0] for job in (2, 4)] == ["--entry=one", "--entry=two"]
    assert [source["change"] for source in space.ask("diff", 2, 4)["sources"]] == ["changed"]


def test_a_stopped_program_is_sent_to_exec_and_not_to_why(space):
    stopped = space.ptxwatch("--time", "100ms", "--", "sleep", "60")
    assert (stopped.returncode, "ptxwatch exec" in stopped.stderr, "why" in stopped.stderr) == (124, True, False)


def test_the_summary_names_an_nvrtc_that_is_part_of_a_program(space, libraries):
    """No toolkit is sure to have the static library, but a copy under another name is as far out of reach."""
    (space.work / "libnvrtc.so").symlink_to(shutil.copy(libraries / "libnvrtc.so", space.work / "engine.so"))
    builtins = next(libraries.glob("libnvrtc-builtins.so.*"))
    code = f"import calls\nctypes.CDLL('{builtins}')\ncalls.library = lambda _: ctypes.CDLL('./engine.so')\n"
    result = under_exec(space, f"{code}show({stir(1)})")
    (space.work / "engine.so").unlink()
    assert result.stdout.startswith("{'status': 0")
    assert result.stderr.startswith(f"ptxwatch: {space.work}/engine.so has NVRTC linked statically")


LOOKUPS = """#include <dlfcn.h>
#include <stdio.h>
int main(void) {
    void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_NOW)};
    for (int i = 0; i < 3; i++) {
        void *found = dlsym(handles[i], i ? "nvrtcCreateProgram" : "__nvJitLinkCreate_13_0");
        printf("%d %d ", found != NULL, dlerror() != NULL);
    }
    int (*own)(void) = dlsym(dlopen("./plugin", RTLD_NOW), "finds_its_own");
    return printf("%d\\n", own()) < 0 || puts("end") < 0;
}
"""
PLUGIN = '#include <dlfcn.h>\nint finds_its_own(void) { return dlsym(RTLD_DEFAULT, "finds_its_own") != 0; }\n'
INTERPOSER = """#include <dlfcn.h>
int puts(const char *s) { int (*next)(const char *) = dlsym(RTLD_NEXT, "puts"); next("before"); return next(s); }
"""


def test_lookups_and_the_users_own_preload_work_as_without(space):
    build_c(space, "plugin", PLUGIN, "-shared", "-fPIC")
    interposer = build_c(space, "interposer", INTERPOSER, "-shared", "-fPIC")
    linked = build_c(space, "linked", LOOKUPS, "-Wl,--no-as-needed", interposer)
    expected = "0 1 0 1 0 1 1\nbefore\nend\n"
    assert space.ptxwatch("exec", "--", linked).stdout == expected
    env = {"LD_PRELOAD": str(interposer), "ASAN_OPTIONS": f"{space.env['ASAN_OPTIONS']}:verify_asan_link_order=0"}
    assert space.ptxwatch("exec", "--", build_c(space, "plain", LOOKUPS), env=env).stdout == expected


def test_programs_that_cannot_load_the_library_run_in_silence(space):
    static = build_c(space, "static", "int main(void) { return 0; }", "-static")
    narrow = shutil.which("/lib32/libc.so.6")  # It is a program too.
    script = f"{static} && {narrow or ':'} >/dev/null && make -sf makefile"
    space.write("makefile", "export LD_PRELOAD := $(LD_PRELOAD)\nall:\n\tgrep -q ptxwatch-preload /proc/self/maps\n")
    result = space.ptxwatch("exec", "--json", "--", "sh", "-c", script)
    assert (result.returncode, json.loads(result.stdout), result.stderr) == (0, None, "")
