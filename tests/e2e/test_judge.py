"""The judge is held to running the programs: it never calls two the same when their outputs differ."""

import json
import os
import random
import re

import pytest
import traps
from harness import BUILD

SEED = int(os.environ.get("JUDGE_SEED", "1"))


def judge(space, changes):
    result = space.run(BUILD / "judge", input="".join(json.dumps(change) + "\n" for change in changes))
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def replacing(path, old, new=""):
    return {"edits": [{"file": str(path), "offset": path.read_text().index(old), "length": len(old), "text": new}]}


def build_line(folder, sources):
    """Without a kernel a file goes straight to the host compiler, which is ten times as quick."""
    is_cuda = "__global__" in (folder / "a.cu").read_text()
    compiles = [
        f"nvcc -std=c++17 -O2 -w {'-arch=sm_90' if is_cuda and name != 'main' else '-x c++'} -c {name}.cu"
        for name in sources
    ]
    link = f"{'nvcc -arch=sm_90' if is_cuda else 'g++'} {' '.join(name + '.o' for name in sources)} -o program"
    return f"(cd {folder} && {' && '.join([*compiles, link])})"


def build_all(space, folders):
    lines = "\n".join(build_line(folder, ["a", "b", "main"]) for folder in folders)
    result = space.ptxwatch("exec", "--", "sh", "-ec", lines)
    assert result.returncode == 0, result.stderr


def write_programs(space, programs):
    for number, program in enumerate(programs):
        for name, text in program.files.items():
            space.write(f"p{number}/{name}", text)
    folders = [space.work / f"p{number}" for number in range(len(programs))]
    build_all(space, folders)
    return folders


def output_after(space, folder, judged):
    sources = ["a", "b", "main"]
    if judged["patch"]:
        space.apply(judged["patch"], judged["patch_dir"])
    for unit in judged.get("units", []):
        space.write(unit["file"], unit["text"])
        sources = ["a_unity", "main"]
    built = space.run("sh", "-ec", build_line(folder, sources))
    return space.run(folder / "program").stdout if built.returncode == 0 else built.stderr


@pytest.mark.parametrize(
    ("generate", "known_traps"), [(traps.dropping, traps.INCLUDE_TRAPS), (traps.merging, traps.MERGE_TRAPS)]
)
def test_a_trap_is_refused_and_a_program_without_one_is_proven(space, generate, known_traps):
    chance = random.Random(SEED)
    programs = [generate(chance, trap, False) for trap in [*known_traps, *[None] * 4]]
    programs += [generate(chance, trap, True) for trap in (chance.choice(list(known_traps)), None)]
    folders = write_programs(space, programs)
    changes = [
        {"merge": [str(folder / "a.cu"), str(folder / "b.cu")]}
        if program.change == "merge"
        else replacing(folder / "a.cu", traps.DROPPED)
        for program, folder in zip(programs, folders, strict=True)
    ]
    for program, folder, judged in zip(programs, folders, judge(space, changes), strict=True):
        before, after = space.run(folder / "program").stdout, output_after(space, folder, judged)
        assert re.fullmatch(r"[\d\s]+", after), after
        is_harmless = program.trap is None
        assert (judged["same_code"], after == before) == (is_harmless, is_harmless), (program, judged)
        assert judged["proof"]["links"] == (1 if is_harmless else None)


def test_a_random_edit_that_is_proven_leaves_the_output_alone(space):
    chance = random.Random(SEED)
    programs = [traps.dropping(chance, chance.choice(list(traps.INCLUDE_TRAPS)), False) for _ in range(16)]
    folders = write_programs(space, programs)
    changes = []
    for folder in folders:
        path = folder / chance.choice(["a.cu", "extra.h"])
        number = chance.choice(list(re.finditer(r"\b\d+\b", path.read_text())))
        edit = {"file": str(path), "offset": number.start(), "length": len(number[0]), "text": str(int(number[0]) + 1)}
        changes.append({"edits": [edit]})
    verdicts = set()
    for program, folder, judged in zip(programs, folders, judge(space, changes), strict=True):
        is_same = space.run(folder / "program").stdout == output_after(space, folder, judged)
        assert is_same or not judged["same_code"], (program, judged)
        verdicts.add((judged["same_code"], is_same))
    assert {(True, True), (False, False)} <= verdicts


REGISTRY = "#include <string>\ninline std::string names;\n"
INITIALISERS = {
    'static const std::string name = "a";': True,
    'inline const std::string name = "a";': True,
    "#include <memory>\nstatic const auto shared = std::make_shared<int>(1);": True,
    REGISTRY + 'static bool added = (names += "a", true);': False,
    REGISTRY + 'inline bool added = (names += "a", true);': False,
    "inline int count; __attribute__((constructor)) static void add() { count++; }": False,
    'inline std::string &all() { static std::string s; return s; } namespace { auto &s = all() += "a"; }': False,
    '#include <cstdlib>\nstatic int done = setenv("A", "1", 1);': False,
}


def test_an_initialiser_may_go_only_if_no_other_file_could_notice(space):
    paths = [space.write(f"a{i}.cpp", f"#include <string>\n{text}\n") for i, text in enumerate(INITIALISERS)]
    assert space.ptxwatch("exec", "--", "sh", "-ec", "for f in *.cpp; do nvcc -std=c++17 -c $f; done").returncode == 0
    judged = judge(space, [replacing(path, text) for path, text in zip(paths, INITIALISERS, strict=True)])
    assert [each["same_code"] for each in judged] == list(INITIALISERS.values())


def test_iostream_stays_where_another_initialiser_may_need_it(space):
    texts = ["int f() { return 1; }", "int announce(); static int announced = announce();"]
    paths = [space.write(f"a{i}.cpp", f"#include <iostream>\n{text}\n") for i, text in enumerate(texts)]
    assert space.ptxwatch("exec", "--", "sh", "-ec", "for f in *.cpp; do nvcc -c $f; done").returncode == 0
    has_initialiser = "__ioinit" in space.run("nm", "a0.o").stdout  # From GCC 13 on, the library has it.
    judged = judge(space, [replacing(path, "#include <iostream>\n") for path in paths])
    assert [each["same_code"] for each in judged] == [True, not has_initialiser]


def test_files_that_share_the_standard_librarys_templates_merge(space):
    text = (
        "#include <stdexcept>\n#include <vector>\nint {}() {{ throw std::range_error(std::vector<char>{}.data()); }}\n"
    )
    paths = [space.write(f"{name}.cu", text.format(name, made)) for name, made in (("a", "{0}"), ("b", "(2)"))]
    assert space.ptxwatch("exec", "--", "sh", "-ec", "for f in *.cu; do nvcc -x c++ -c $f; done").returncode == 0
    assert judge(space, [{"merge": list(map(str, paths))}])[0]["same_code"]


def test_members_of_a_library_merge_only_if_each_program_takes_them_together(space):
    space.write("main.cpp", "int a(), b(); int main() { return a() + b(); }\n")
    paths = {name: str(space.write(f"{name}.cu", f"int {name}() {{ return 0; }}\n")) for name in "abc"}
    script = "for f in *.cu; do nvcc -x c++ -c $f; done; ar rcs libx.a ?.o; g++ main.cpp -L. -lx -o program"
    assert space.ptxwatch("exec", "--", "sh", "-ec", script).returncode == 0
    together, apart = judge(space, [{"merge": [paths[name] for name in pair]} for pair in ("ab", "ac")])
    assert (together["same_code"], together["proof"]["links"], apart["same_code"]) == (True, 2, False)
    assert "program then takes c.o from a library too" in apart["check_first"]


DEVICE = """#include <cassert>
#define SPARE 1
__constant__ float weights[2] = {0.25f, 0.5f};
__device__ int launches = 3;
static __device__ __noinline__ float weigh(float x) { return x * weights[1] + 7.0f; }
template <int N> __global__ void __launch_bounds__(128) scale(float *p) { assert(p); *p = weigh(*p) + N + launches++; }
static __global__ void never(float *p) { *p = 11.0f; }
void launch(float *p, int n)
{
    if (n == 1) scale<1><<<1, 1>>>(p);
    if (false) scale<2><<<1, 1>>>(p);
}
"""


def test_device_code_counts_as_far_as_it_can_be_launched(space):
    path = space.write("a.cu", DEVICE)
    assert space.ptxwatch("exec", "--", "nvcc", "-std=c++17", "-arch=sm_90", "-c", "a.cu").returncode == 0
    harmless = [("#define SPARE 1\n", ""), ("if (false)", "if constexpr (false)"), ("11.0f", "12.0f")]
    harmful = [("0.5f", "0.75f"), ("= 3", "= 4"), ("7.0f", "8.0f"), ("(128)", "(64)"), ("assert(p);", "")]
    judged = judge(space, [replacing(path, old, new) for old, new in harmless + harmful])
    assert [each["same_code"] for each in judged] == [True] * len(harmless) + [False] * len(harmful)
    assert judged[-1]["proof"]["changed_kernels"] == ["scale<1>"] and "scale<1>" in judged[-1]["check_first"]


def test_a_hint_may_change_kernels_and_nothing_else(space):
    path = space.write("a.cu", DEVICE)
    assert space.ptxwatch("exec", "--", "nvcc", "-std=c++17", "-arch=sm_90", "-c", "a.cu").returncode == 0
    changes = [
        replacing(path, "__noinline__", "__forceinline__"),
        {"flags": ["-maxrregcount=32"], "sources": [str(path)]},
        replacing(path, "n == 1", "n == 2"),
        {"flags": ["--use_fast_math"], "sources": [str(path)]},
    ]
    judged = judge(space, [{**change, "is_hint": True} for change in changes])
    assert [each["proof"]["level"] for each in judged] == ["hint", "hint", "unproven", "unproven"]
    assert "scale<1>" in judged[0]["proof"]["changed_kernels"] and judged[2]["proof"]["changed_host"] == ["launch"]
