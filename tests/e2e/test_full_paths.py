"""`exec` watches a compiler however the build names it, once, and leaves the build as it would be alone."""

import re
import shutil

import pytest
from harness import BUILD, TINY, TINY_PTX, python, toolkit_folder


def succeed(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def programs(space):
    return [job["argv"][0] for job in reversed(space.ask("history"))]


def test_a_full_path_is_one_job_with_a_launcher_or_without(space):
    nvcc = f"{toolkit_folder()}/bin/nvcc"
    space.write("a b.cu", TINY)
    space.write(
        "Makefile", f"all:\n\t{nvcc} --version\n\t-{nvcc} -v as_cmake_asks\n\t$(LAUNCHER) {nvcc} -cubin 'a b.cu'\n"
    )
    succeed(space.ptxwatch("exec", "make"))
    succeed(space.ptxwatch("exec", "ptxwatch", "exec", "make", "LAUNCHER=ptxwatch"))
    assert programs(space) == [nvcc, nvcc]
    assert space.ptxwatch("exec", "--mem", "20M", nvcc, "-cubin", "a b.cu").returncode == 137


@pytest.mark.parametrize("first_line", ["#!/bin/sh", "#!/bin/bash -e", "#!/usr/bin/env bash"])
def test_a_script_in_the_compilers_place_is_one_job_with_its_arguments(space, first_line):
    space.write("k.ptx", TINY_PTX)
    wrapper = space.script("own/ptxas", f'{first_line}\nexec {toolkit_folder()}/bin/ptxas "$@"\n')
    assert "release" in succeed(space.ptxwatch("exec", wrapper, "--version")).stdout
    succeed(space.ptxwatch("exec", "sh", "-c", "own/ptxas -arch=sm_90 k.ptx"))
    assert [job["argv"] for job in space.ask("history")] == [["own/ptxas", "-arch=sm_90", "k.ptx"]]


def test_ccache_keeps_its_keys_and_only_a_miss_is_a_job(space):
    space.write("a.cu", TINY)
    command = ["ccache", "nvcc", "-c", "a.cu", "-o", "a.o"]
    env = {"CCACHE_DIR": str(space.work / "cache")}
    succeed(space.ptxwatch("exec", *command, env=env))
    succeed(space.run(*command, env=env))
    succeed(space.ptxwatch("exec", *command, env=env))
    assert "cache_miss\t1\n" in space.run("ccache", "--print-stats", env=env).stdout
    assert space.outcomes() == ["ok"]


def test_a_build_finds_the_toolkit_where_it_is(space):
    script = 'command -v nvcc ptxas; echo "$CUDA_HOME $CUDACXX"'
    env = {"CUDACXX": shutil.which("nvcc")}
    assert space.ptxwatch("exec", "sh", "-c", script, env=env).stdout == space.run("sh", "-c", script, env=env).stdout


def test_python_chooses_its_own_compilers(space):
    space.write("k.ptx", TINY_PTX)
    ptxas = space.work / "ptxas-blackwell"
    ptxas.symlink_to(toolkit_folder() / "bin/ptxas")
    code = (
        "import os, subprocess\n"
        "print([name for name in os.environ if name.startswith(('TRITON_', 'PYTORCH_', 'NVCC', 'FLASHINFER_'))])\n"
        f"subprocess.run([{str(ptxas)!r}, '-arch=sm_90', 'k.ptx'], check=True)"
    )
    env = {"PYTORCH_NVCC": "ccache nvcc"}
    assert space.ptxwatch("exec", *python(code), env=env).stdout == succeed(space.run(*python(code), env=env)).stdout
    assert programs(space) == [str(ptxas)]


def test_the_compiler_runs_when_the_launcher_is_gone(space):
    space.write("k.ptx", TINY_PTX)
    succeed(space.ptxwatch("exec", "env", "PTXWATCH_LAUNCHER=/gone", "ptxas", "-arch=sm_90", "k.ptx", "-o", "k.o"))
    assert (space.work / "k.o").exists()


def test_without_the_library_exec_and_doctor_say_so(space):
    space.write("k.ptx", TINY_PTX)
    for name in ("ptxwatch", "ptxwatchd"):
        shutil.copy(BUILD / name, space.work)
    result = succeed(space.run("./ptxwatch", "exec", "sh", "-c", 'ptxas -arch=sm_90 k.ptx && echo "$PATH"'))
    assert (result.stdout, space.outcomes()) == (space.env["PATH"] + "\n", [])
    assert result.stderr.count("\n") == 1 and "libptxwatch-preload.so is missing" in result.stderr
    examined = space.run("./ptxwatch", "doctor")
    assert (examined.returncode, "libptxwatch-preload.so is missing" in examined.stdout) == (1, True)


def test_a_build_folder_that_remembers_a_shim_of_an_earlier_release_keeps_working(space):
    space.write("k.ptx", TINY_PTX)
    real = toolkit_folder() / "bin/ptxas"
    shim = space.script(f"{space.home}/shims{real}/bin/ptxas", f'#!/bin/sh\nexec {BUILD}/ptxwatch -- {real} "$@"\n')
    succeed(space.ptxwatch("exec", shim, "-arch=sm_90", "k.ptx"))
    succeed(space.run(shim, "-arch=sm_90", "k.ptx"))
    assert programs(space) == [str(real)] * 2


def test_the_library_needs_nothing_newer_than_glibc_2_17(space):
    """Or the loader of an older container would end every program of the build."""
    headers = succeed(space.run("objdump", "-p", BUILD / "libptxwatch-preload.so")).stdout
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", headers)) <= 17
    assert "GLIBC_ABI" not in headers and re.search(r"NEEDED +libdl.so.2", headers)
    # Before 2.30, the loader insists that a symbol with a version is in the library that had it at link time.
    wanted = space.run("nm", "-D", "--undefined-only", BUILD / "libptxwatch-preload.so").stdout
    assert re.findall(r" (dl[a-z]+)@", wanted) == []


def test_under_an_older_glibc_a_compiler_is_a_job_only_if_the_launcher_starts_there(space):
    space.write("k.ptx", TINY_PTX)
    space.write("old.c", 'const char *gnu_get_libc_version(void) { return "2.17"; }\n')
    succeed(space.run("gcc", "-shared", "-fPIC", "old.c", "-o", "old.so"))
    too_new = space.script("too-new", "#!/bin/sh\necho version not found >&2; exit 1\n")
    script = 'LD_PRELOAD="$LD_PRELOAD:./old.so" ptxas -arch=sm_90 k.ptx 2>&1'
    assert succeed(space.ptxwatch("exec", "sh", "-c", f"PTXWATCH_LAUNCHER={too_new} {script}")).stdout == ""
    assert space.outcomes() == []
    assert succeed(space.ptxwatch("exec", "sh", "-c", script)).stdout == ""
    assert space.outcomes() == ["ok"]
