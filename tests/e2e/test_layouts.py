"""`why` wherever a project keeps its files, and however it names them."""

import os
import re

import pytest
from samples import HEADER, MAIN, NVCC

BODY = MAIN.partition("\n")[2]


def explain(space, *words, **options):
    assert space.ptxwatch(*NVCC, *words, **options).returncode == 0
    answer = space.ask("why", "--metric", "code")
    assert answer["verdict"] == "found"
    (cause,) = answer["causes"]
    (place,) = cause["places"]
    return cause, (os.path.basename(place["file"]), place["first"], place["last"])


@pytest.mark.parametrize(
    ("lines", "flags", "env"),
    [
        ("#include <wave.cuh>", ["-Ilink"], {}),
        ("#include <wave.cuh>", ["-isystem", "inc"], {}),
        ("#include <wave.cuh>", ["-Xcompiler", "-Wall,-Iinc"], {}),
        ("#include <wave.cuh>", [], {"CPATH": "/nowhere:inc"}),
        ("#include <wave.cuh>", [], {"NVCC_PREPEND_FLAGS": "-I inc"}),
        ('#include "link/top.cuh"', [], {}),
        ('#include "{work}/inc/top.cuh"', [], {}),
        ('#define WAVE "link/wave.cuh"\n#include WAVE', [], {}),
        ("#include WAVE", ["-Iinc", "-DWAVE=<wave.cuh>"], {}),
        ('#include "inc/wave.cuh"\n#include <alias.cuh>', ["-Iempty"], {}),
        ('#include "../inc/wave.cuh"', ["-Iempty"], {}),
        ("#include <cstring>", ["-Iinc", "-include", "wave.cuh", "-include", "cstdint"], {}),
        ("#include <wave.cuh>\nint n = N;", ["-Iinc"], {"NVCC_APPEND_FLAGS": "-DN=1"}),
    ],
)
def test_every_route_to_a_header(space, lines, flags, env):
    header = space.write("inc/wave.cuh", HEADER)
    space.write("inc/top.cuh", '#include "wave.cuh"\n')
    (space.work / "link").symlink_to("inc")
    (space.work / "empty").mkdir()
    (space.work / "empty/alias.cuh").symlink_to(header)
    for name in ["string.h"] + ["wave.cuh"] * ("<wave.cuh>" in lines):
        space.write(name, "#error the real compile doesn't read this\n")
    space.write("main.cu", f"{lines.format(work=space.work)}\n{BODY}")
    cause, place = explain(space, *flags, "main.cu", env=env)
    assert place == ("wave.cuh", 5, 6)
    space.ask("why", "--metric", "code", "--repro", "bug")
    space.apply(cause["fix"]["patch"])
    space.ptxwatch(*NVCC, *flags, "main.cu", env=env)
    assert "+#pragma unroll" in space.ask("diff", "1", "2")["sources"][0]["patch"]
    header.unlink()
    assert space.run("bug/build.sh").returncode == 0


@pytest.mark.parametrize(("home", "folder"), [("hé", "src"), ("home", os.fsdecode(b"caf\xe9")), ("home", "café")])
def test_folders_whose_names_are_not_ascii(space, home, folder):
    space.env["PTXWATCH_HOME"] = str(space.work / home)
    space.write(f"{folder}/wave.cuh", HEADER)
    space.write(f"{folder}/main.cu", MAIN)
    assert explain(space, "main.cu", cwd=space.work / folder, errors="replace")[1] == ("wave.cuh", 5, 6)


@pytest.mark.parametrize("directive", ['#line 100 "wave.tmpl"', "# line 40", '# 7 "wave.tmpl"'])
def test_a_generated_file_is_explained_by_its_own_lines(space, directive):
    space.write("wave.cuh", f"{directive}\n{HEADER}")
    space.write("main.cu", MAIN)
    assert explain(space, "main.cu")[1] == ("wave.cuh", 6, 7)


def test_the_printed_command_patches_a_linked_source_from_a_build_folder(space):
    real = space.write("my src/main.cu", HEADER.replace("#pragma once", "") + BODY)
    build = space.work / "build"
    build.mkdir()
    (build / "main.cu").symlink_to(real)
    space.ptxwatch(*NVCC, "main.cu", cwd=build)
    said = space.ptxwatch("why", "--metric", "code", cwd=build).stdout
    assert space.run("sh", "-c", re.search("To apply the fix: (.*)", said)[1], cwd=build).returncode == 0
    assert re.search(r"#pragma unroll \d", real.read_text())


def test_the_host_compiler_writes_nothing_among_the_users_files(space):
    space.write("wave.cuh", HEADER)
    space.write("main.cu", MAIN)
    flags = ["-Xcompiler", "-MD,-MF,main.d", "-Xcompiler=-save-temps=cwd"]
    assert space.ask("why", "--metric", "code", "--", "nvcc", "-c", *flags, "main.cu")["verdict"] == "found"
    assert sorted(path.name for path in space.work.iterdir()) == ["main.cu", "wave.cuh"]


def test_a_compile_to_ptx_is_not_called_healthy_for_its_machine_code(space):
    space.write("wave.cuh", HEADER)
    space.write("main.cu", MAIN)
    answer = space.ask("why", "--metric", "code", "--", "nvcc", "-ptx", "main.cu")
    assert (answer["verdict"], "no machine code" in answer["summary"]) == ("inconclusive", True)


def test_a_header_that_the_snapshot_misses_is_read_live_or_else_owned_up_to(space):
    header = space.write("my src/steps.h", "constexpr int STEPS = 200;\n")
    pieced = "#define QUOTE(name) #name\n#include QUOTE(steps.h)\n"
    space.write("my src/main.cu", pieced + HEADER.split("\n", 2)[2] + BODY)
    space.ptxwatch(*NVCC, "my src/main.cu")
    header.rename(space.work / "away")
    answer = space.ask("why", "--metric", "code")
    assert (answer["verdict"], "steps.h" in answer["summary"]) == ("inconclusive", True)
    (space.work / "away").rename(header)
    assert space.ask("why", "--metric", "code")["verdict"] == "found"


def test_the_figures_of_a_fix_count_a_device_function_that_was_compiled_apart(space):
    space.write("main.cu", HEADER.replace("#pragma once", "").replace("inline", "__noinline__"))
    space.ptxwatch("nvcc", "-arch=sm_90", "-dc", "main.cu")
    fix = space.ask("why", "--metric", "code")["causes"][0]["fix"]
    assert 0 < fix["after"]["code_bytes"] < fix["before"]["code_bytes"] / 2
