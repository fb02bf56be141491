"""Each kind of advice on a build: it is given, applied, and the program still links and runs."""

import shlex
from pathlib import Path

from projects import FLAGS, advice_of, build, heavy_header, kernel, lines_of, plain_files

MIXER = """#pragma once
template <int N> __global__ void mix(float *p)
{
    float v[N];
#pragma unroll
    for (int i = 0; i < N; i++) v[i] = p[i * 1024 + threadIdx.x];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
#pragma unroll
        for (int i = 0; i < N; i++) v[i] = v[i] * __sinf(v[(i + 7) % N]) + v[(i + round) % N] / (v[i] + round);
    }
#pragma unroll
    for (int i = 0; i < N; i++) p[i * 1024 + threadIdx.x] = v[i];
}
"""


def mixers(widths, rounds):
    launch = '#include "mixer.cuh"\nvoid launch{0}(float *p) {{ mix<{1}><<<1, 32>>>(p); }}\n'
    files = {f"user{index}.cu": launch.format(index, width) for index, width in enumerate(widths)}
    return {"mixer.cuh": MIXER.replace("ROUNDS", str(rounds)), **files}


def advise(space):
    answer = space.ask("why", "--build", "last", "--budget", "30m")
    assert answer["complete"] and sum(advice["saves_cpu_s"] for advice in answer["advice"]) < answer["cpu_s"]
    return answer


def apply(space, advice):
    """Gives the flags to add, by source."""
    fix = advice["fix"]
    if fix["patch"]:
        space.apply(fix["patch"].encode(), fix["patch_dir"])
    return {Path(source).name: shlex.join(fix["flags"]) for source in fix.get("sources", [])}


def assert_links(space, declarations="", calls=""):
    space.write("main.cpp", f"{declarations}\nint main(int count, char **) {{ if (count > 1) {{ {calls} }} }}\n")
    result = space.run("nvcc", "-arch=sm_90", "main.cpp", *space.work.glob("*.o"), "-o", "program")
    assert result.returncode == 0, result.stderr
    assert space.run("./program").returncode == 0


def test_files_opt_out_of_a_declaration_that_needs_a_heavy_header(space):
    helper = 'inline bool has_digit(const char *text) { return std::regex_search(text, std::regex("[0-9]")); }\n'
    files = {name: text.replace("\n", "\r\n") for name, text in heavy_header(3, helper).items()}
    build(space, {name.replace("part0", "part 0"): text for name, text in files.items()})
    advice = advice_of(advise(space), "include")
    assert lines_of(advice) == [("common.h", 2)] and "match.cu" not in advice["fix"]["patch"]
    apply(space, advice)
    assert (space.work / "part 0.cu").read_bytes().startswith(b"#define COMMON_LEAN\r\n")
    build(space)
    assert_links(space, "int size();", "size();")


def test_small_files_are_merged_but_for_those_that_clash(space):
    files = plain_files(3)
    files["part0.cu"] += "#define SCALE 2\nstatic int helper(int) { return SCALE; }\n"
    files["part1.cu"] += "#define SCALE 3\n"
    files["state.h"] = "#pragma once\nstatic int calls;\n"
    files["part2.cu"] += '#include "state.h"\n'
    files["sharer.cu"] = '#include "state.h"\nstatic int count() { return calls; }\n' + kernel("sharer")
    files["rival.cu"] = "static int helper(float) { return 1; }\n" + kernel("rival")
    build(space, files)
    fix = advice_of(advise(space), "merge")["fix"]
    unit = fix["units"][0]
    assert [Path(source).name for source in unit["sources"]] == ["part0.cu", "part1.cu", "part2.cu"]
    assert unit["append"] == '#undef SCALE\n#include "part1.cu"\n#include "part2.cu"'
    assert fix["same_code"] and fix["patch"] is None


def test_only_a_file_without_device_code_is_compiled_as_cpp(space):
    files = {
        "alloc.cu": "float *allocate() { float *p = nullptr; cudaMalloc(&p, 4); return p; }\n",
        "table.cu": "__device__ int table[4];\n",
        "weights.h": "__constant__ float weights[4];\n",
        "upload.cu": '#include "weights.h"\nvoid upload(float *p) { cudaMemcpyToSymbol(weights, p, 16); }\n',
    }
    build(space, files)
    extra = apply(space, advice_of(advise(space), "host_only"))
    assert list(extra) == ["alloc.cu"]
    build(space, extra=extra)
    assert_links(space, "float *allocate();", "allocate();")


def test_a_repeated_kernel_is_compiled_once(space):
    build(space, mixers([24, 24, 24], rounds=16))
    advice = advice_of(advise(space), "repeated_kernel")
    assert lines_of(advice) == [("mixer.cuh", 2)] and advice["measured"]
    build(space, extra=apply(space, advice))
    assert space.sql("SELECT count(*) FROM kernels JOIN jobs ON id = job_id WHERE build = 2") == [(1,)]
    assert_links(space, "void launch0(float *);", "launch0(nullptr);")


def test_programs_of_their_own_each_keep_their_kernel(space):
    files = mixers([24, 24], rounds=16)
    build(space, {name: text + "int main() {}\n" * name.endswith(".cu") for name, text in files.items()})
    assert "repeated_kernel" not in [advice["kind"] for advice in advise(space)["advice"]]


def test_a_file_that_a_patch_cannot_be_tried_on_keeps_its_headers(space):
    for name, text in heavy_header(3).items():
        space.write(name, text)
    space.write("broken.cu", '#include "inc/common.h"\nstd::regex pattern = unknown;\n')
    space.ptxwatch("exec", "--", "sh", "-c", f"for file in *.cu; do nvcc {FLAGS} -c $file; done")
    patch = advice_of(advise(space), "include")["fix"]["patch"]
    assert "+#ifndef COMMON_LEAN\n #include <regex>" in patch and "broken.cu" not in patch


def test_a_cause_in_a_header_is_counted_once_for_all_its_files(space):
    build(space, mixers([22, 23, 24], rounds=32))
    (advice,) = [advice for advice in advise(space)["advice"] if advice["kind"] == "unroll"]
    assert {name for name, _ in lines_of(advice)} == {"mixer.cuh"} and (advice["tried"], advice["compiles"]) == (3, 3)
    apply(space, advice)
    build(space)
    (before,), (after,) = space.sql("SELECT sum(code_bytes) FROM jobs GROUP BY build ORDER BY build")
    assert after < before / 4


def test_a_debugging_flag_has_a_price_and_the_longest_file_is_named(space):
    build(space, {**mixers([24], rounds=16), **plain_files(1)}, f"{FLAGS} -G -gencode=arch=compute_80,code=sm_80")
    answer = advise(space)
    told = " ".join([*answer["notes"], *(advice["explanation"] for advice in answer["advice"])])
    assert "-G" in told and "sm_80" in told
    assert answer["critical_path"]["count"] == 2
