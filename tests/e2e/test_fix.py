"""`fix` on small projects: the commits that it makes, and what it leaves when something goes wrong."""

import json
import signal
import subprocess
import time

import pytest
from harness import wait_until
from projects import kernel

LICENCE = "/* Licensed to all. */\n"
# The three share a header with no guard, and two have a helper of one name.
SOURCES = {
    "src/shared.h": LICENCE + "struct Step { int size = 5; };\n",
    "src/a.cu": '#include "shared.h"\nstatic int helper() { return 1; }\nint a() { return helper(); }\n' + kernel("ka"),
    "src/b.cu": '#include "shared.h"\nstatic int helper() { return 2; }\nint b() { return helper(); }\n' + kernel("kb"),
    "src/c.cu": '#include "shared.h"\n#include "only_c.h"\nint c() { return Step().size + MORE; }\n' + kernel("kc"),
    "src/only_c.h": "#define MORE 10\n",
    "main.cpp": '#include <cstdio>\nint a(), b(), c();\nint main() { printf("%d %d %d\\n", a(), b(), c()); }\n',
    ".gitignore": "build\n",
}
MAKEFILE = """FLAGS = -arch=sm_90
OBJECTS = $(patsubst src/%.cu,build/%.o,$(wildcard src/*.cu))

# The program.
build/program: main.cpp $(OBJECTS)
\tnvcc $(FLAGS) $^ -o $@
build/%.o: src/%.cu src/shared.h
\t@mkdir -p build
\tnvcc $(FLAGS) -c $< -o $@
build/c.o: src/only_c.h
clean:
\trm -f build/*.o
"""
CMAKE = """cmake_minimum_required(VERSION 3.18)
project(small CXX CUDA)
file(GLOB parts src/*.cu)
add_library(parts STATIC ${parts})
add_executable(program main.cpp)
target_link_libraries(program parts)
"""


def check_in(space, files):
    for name, text in files.items():
        space.write(name, text)
    space.git("init", "-q", "-b", "work")
    space.git("add", ".")
    space.git("commit", "-qm", "Start")


def fix(space, *argv):
    result = space.ptxwatch("fix", "--json", *argv)
    assert result.returncode == 0, result.stderr
    assert "to return: git checkout work" in result.stderr and space.git("status", "--porcelain") == ""
    return json.loads(result.stdout)


def output_after(space, build, name, old, new):
    time.sleep(0.02)  # so that the edit is newer than the objects
    space.write(name, (space.work / name).read_text().replace(old, new))
    assert space.run(*build).returncode == 0
    return space.run("build/program").stdout


@pytest.mark.parametrize("system", ["make", "cmake"])
def test_files_are_merged_in_the_build_and_an_edit_still_rebuilds_them(space, system):
    check_in(space, {**SOURCES, **({"Makefile": MAKEFILE} if system == "make" else {"CMakeLists.txt": CMAKE})})
    build = ["make"] if system == "make" else ["cmake", "--build", "build"]
    if system == "cmake":
        assert space.run("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_CUDA_ARCHITECTURES=90").returncode == 0
    result = fix(space, "--test", 'test "$(build/program)" = "1 2 15"', "--", *build)
    (commit,) = result["commits"]
    assert (commit["kind"], commit["proof"]["level"], result["left"]) == ("merge", "same_program", [])
    assert (space.git("branch", "--show-current"), space.git("rev-parse", "HEAD")) == ("ptxwatch/fix", commit["commit"])
    message = " ".join(space.git("log", "-1", "--format=%B").split())
    assert all(part in message for part in ("Compile 3 files as one", "of CPU time", "same program", "passed its test"))
    assert (space.work / "src/shared.h").read_text().startswith(LICENCE + "#pragma once\n")
    assert space.git("diff", "--name-only", "work", "--", "src").split() == [
        "src/b.cu",
        "src/shared.h",
        "src/unity/a.cu",
    ]
    assert output_after(space, build, "src/b.cu", "2", "3") == "1 3 15\n"
    assert output_after(space, build, "src/only_c.h", "10", "20") == "1 3 25\n"
    assert space.run(*build, *["--target"] * (system == "cmake"), "clean").returncode == 0
    assert not list(space.work.glob("build/**/unity/*.o"))


def test_a_file_without_device_code_gets_its_options_in_the_makefile(space):
    files = {"src/a.cu": "int a() { return cudaSuccess; }\n", "src/shared.h": "", ".gitignore": "build\n"}
    check_in(
        space,
        {
            **files,
            "main.cpp": "int a(); int main() { return a(); }\n",
            "Makefile": MAKEFILE.replace("\n", "\r\n").replace("$@\r", "$@").replace("build\r", "build"),
        },
    )
    result = space.ptxwatch("fix", "--branch", "quicker", "--test", "build/program", "--", "make")
    assert result.returncode == 0 and "| Compile a.cu as C++ |" in result.stdout, result
    assert (space.work / "Makefile").read_bytes().endswith(b"build/a.o: FLAGS += -x c++ -include cuda_runtime.h\r\n")


def test_a_change_that_fails_the_test_is_backed_out(space):
    check_in(space, {**SOURCES, "Makefile": MAKEFILE})
    result = fix(space, "--test", "test ! -e src/unity/a.cu || { echo no unity here; false; }", "--", "make")
    (left,) = result["left"]
    assert (result["commits"], left["kind"]) == ([], "merge") and "no unity here" in left["reason"]
    assert space.git("diff", "work") == "" and space.run("build/program").stdout == "1 2 15\n"
    assert space.run("make", "-q").returncode == 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_after_an_interruption_one_command_leads_back(space, how):
    check_in(space, {**SOURCES, "Makefile": MAKEFILE})
    space.write("notes.txt", "mine")
    test = "test ! -e src/unity || { touch build/testing; sleep 600; }"
    process = space.start("fix", "--test", test, "--", "make", stderr=subprocess.PIPE, start_new_session=True)
    wait_until((space.work / "build/testing").exists, 300)
    space.run("kill", f"-{how.value}", "--", f"-{process.pid}")
    way_back = process.communicate()[1].decode().partition("to return at any time: ")[2].splitlines()[0]
    assert process.returncode == (130 if how == signal.SIGINT else -9)
    assert space.run("sh", "-c", way_back).returncode == 0
    assert (space.git("branch", "--show-current"), space.git("status", "--porcelain")) == ("work", "?? notes.txt")


def test_nothing_is_changed_when_it_cannot_begin(space):
    def refusal(*argv):
        result = space.ptxwatch("fix", *argv)
        assert result.stdout == ""
        return result.returncode, result.stderr

    assert "git checkout" in refusal("--", "make")[1]
    check_in(space, {"a.cu": kernel("k")})
    compile_it = ["--", "nvcc", "-cubin", "a.cu"]
    for argv, status, words in [
        ([], 2, "name the build's command"),
        (["--branch", "work", *compile_it], 2, "the branch work exists"),
        (["--", "true"], 2, "clean it first"),
        (["--", "sh", "-c", "echo broken; false"], 1, "the build fails, and ends with:\nbroken"),
        (["--test", "false", *compile_it], 1, "the test fails"),
    ]:
        code, message = refusal(*argv)
        assert code == status and words in message, message
    space.write("a.cu", "")
    assert refusal(*compile_it) == (2, "ptxwatch: a.cu has uncommitted changes; commit or stash them first\n")
    assert space.git("branch") == "* work"
