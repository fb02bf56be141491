"""`capture` and `--launch`: on a stand-in for the driver, which plays its kernels in host memory, and on a GPU."""

import json
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from harness import has_gpu, toolkit_folder

SOURCES = Path(__file__).parent / "captured"
COMPILE = ["nvcc", "-arch=sm_90", "-cubin", "played.cu", "-o", "played.cubin"]
POINTER_KERNELS = {"in_struct", "by_table", "to_end", "relink", "with_globals", "textured", "halve"}


def played_command(flag, output):
    return ["nvcc", "-arch=sm_90", "-cubin", flag, SOURCES / "played.cu", "-o", output]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    includes = [f"-I{toolkit_folder()}/{path}" for path in ("include", "extras/CUPTI/include")]
    subprocess.run(
        ["cc", "-shared", "-fPIC", *includes, SOURCES / "driver.c", "-o", folder / "libcuda.so.1"], check=True
    )
    for bias in (0, 1):
        subprocess.run(played_command(f"-DBIAS={bias}", f"{bias}.cubin"), check=True, cwd=folder)
    return folder


@pytest.fixture
def play(space, built):
    """Captures these scenes of program.py in a.launch."""
    space.env.update(LD_LIBRARY_PATH=str(built), PTXWATCH_CUPTI=str(built / "libcuda.so.1"))

    def capture(scenes, *options, **more):
        program = [sys.executable, SOURCES / "program.py", built / "0.cubin", *scenes.split()]
        return space.ptxwatch("capture", "-o", "a.launch", *options, "--", *program, **more)

    return capture


def verdicts(space, *argv):
    result = space.ptxwatch("run", "--json", "--launch", "a.launch", *argv)
    assert result.stdout, result.stderr
    answer = json.loads(result.stdout)
    return {launch["kernel"].partition("(")[0]: launch["verify"]["status"] for launch in answer["launches"]}


def captured_names(result):
    return [
        kernel["short_name"].partition("(")[0] for kernel in json.loads(result.stdout)["kernels"] if kernel["captured"]
    ]


def test_pointers_are_followed_and_moved_and_other_outputs_are_wrong(space, play, built):
    result = play("pointers fork", "--top", "20")
    assert (result.returncode, result.stdout) == (0, "played\n")
    assert "It holds the program's data" in " ".join(result.stderr.split())
    assert [(path.name, path.stat().st_mode & 0o777) for path in space.work.iterdir()] == [("a.launch", 0o600)]
    assert verdicts(space) == verdicts(space, built / "0.cubin") == dict.fromkeys(POINTER_KERNELS, "verified")
    assert verdicts(space, built / "1.cubin") == dict.fromkeys(POINTER_KERNELS, "wrong") | {"in_struct": "unverified"}
    assert space.ptxwatch("run", "--launch", "a.launch", built / "1.cubin").returncode == 1


def test_a_used_list_grows_with_each_process_and_graph(space, play, built):
    def capture(*scenes, file="used list.txt"):
        programs = (f"{sys.executable} {SOURCES / 'program.py'} {built / '0.cubin'} {scene}" for scene in scenes)
        return space.ptxwatch("capture", "--used", file, "--", "sh", "-c", "; ".join(programs))

    def listed():
        lines = (space.work / "used list.txt").read_text().splitlines()
        return [(line.partition("(")[0], *line.split("\t")[1:]) for line in lines if line[0] != "#"]

    assert capture("plain", "graph plain").returncode == 0
    assert listed() == [("plain", "6", "60.0"), ("relink", "1", "10.0")]
    assert [path.name for path in space.work.iterdir()] == ["used list.txt"]
    killed = capture("plain", "idle crash", "")
    assert "lists 3 kernels, 1 of them new" in " ".join(killed.stderr.split())
    assert listed() == [("halve", "1", "0.0"), ("plain", "9", "90.0"), ("relink", "1", "10.0")]

    space.write("notes.txt", "1. not a list\n")
    for file in ("notes.txt", "no folder/used.txt"):
        refused = capture("plain", file=file)
        assert (refused.returncode, refused.stdout) == (2, "")
    assert (space.work / "notes.txt").read_text() == "1. not a list\n"
    assert play("plain", "--used", "used.txt").returncode == 2


def test_a_tolerance_needs_a_type(space, play, built):
    play("plain pointers", "--kernel", "plain", "--kernel", "struct")
    rounded = built / "1.cubin"
    assert verdicts(space, rounded) == {"plain": "verified", "in_struct": "unverified"}
    assert verdicts(space, rounded, "--type", "f32") == {"plain": "verified", "in_struct": "verified"}
    assert verdicts(space, rounded, "--type", "arg0+16=f32", "--rtol", "0") == {"plain": "wrong", "in_struct": "wrong"}
    assert verdicts(space, rounded, "--type", "arg0=i32", "--kernel", "plain") == {"plain": "wrong"}


def test_a_later_launch_is_dumped_and_not_remembered(space, play, built):
    assert captured_names(play("plain", "--skip", "2", "--json")) == ["plain"]
    answer = space.ask("run", "--launch", "a.launch", "--dump", "out")
    assert (answer["median_us"], answer["program_us"], answer["block"]) == (10, 10, [64, 1, 1])
    assert [(output["name"], output["type"], output["written"]) for output in answer["outputs"]] == [
        ("arg0", "f32", 64)
    ]
    assert struct.unpack("2f", (space.work / "out/arg0.bin").read_bytes()[:8]) == (4, 8)
    assert space.ask("run", built / "0.cubin", "--kernel", "plain")["arguments_from"] == "derived"


def test_a_launch_that_other_code_cannot_take_is_named(space, play):
    play("plain idle", "--top", "2")
    space.write("other.cu", (SOURCES / "played.cu").read_text().replace("float factor", "double factor"))
    assert space.run("nvcc", "-arch=sm_90", "-cubin", "other.cu").returncode == 0
    result = space.ptxwatch("run", "--launch", "a.launch", "other.cubin")
    assert "left out: the launch was made for other parameters" in " ".join(result.stderr.split())


def test_format_1_still_replays(space, play):
    space.write("a.launch", (SOURCES / "format1.launch").read_bytes())
    assert verdicts(space) == dict.fromkeys(POINTER_KERNELS, "verified")


def test_the_costliest_are_kept_and_the_rest_leave_no_bytes(space, play):
    result = play("plain stretch", "--json")
    assert captured_names(result) == ["stretch<256>", "stretch<1>"]
    assert [(kernel["launches"], kernel["gpu_us"]) for kernel in json.loads(result.stdout)["kernels"]] == [
        (3, 3000),
        (1, 1000),
        (3, 30),
    ]
    assert (space.work / "a.launch").stat().st_size < 50_000
    assert verdicts(space, "--kernel", "stretch<1>") == {"void stretch<1>": "verified"}


def test_a_launch_that_changes_nothing_only_shows_what_is_wrong(space, play, built):
    play("idle")
    assert (verdicts(space), verdicts(space, built / "1.cubin")) == ({"halve": "unverified"}, {"halve": "wrong"})


def test_an_original_that_gives_other_outputs_proves_nothing(space, play, built):
    play("by_chance")
    assert verdicts(space) == verdicts(space, built / "1.cubin") == {"by_chance": "unverified"}


def test_a_cluster_size_that_was_set_on_the_function_is_replayed(space, play, built):
    play("cluster")
    assert (verdicts(space), verdicts(space, built / "1.cubin")) == ({"ranks": "verified"}, {"ranks": "wrong"})
    space.ask("run", "--launch", "a.launch", "--dump", "out")
    assert struct.unpack("5i", (space.work / "out/arg0.bin").read_bytes()[:20]) == (400, 401, 402, 403, 400)


@pytest.mark.parametrize("scenes", ["other_context", "recapture other_context"])
def test_a_launch_is_awaited_in_its_streams_context_unless_it_goes_into_a_graph(space, play, scenes):
    result = play(scenes)
    assert (result.returncode, result.stdout) == (0, "played\n")
    assert verdicts(space) == {"plain": "verified"}


def changed(space, flag):
    assert space.run(*played_command(flag, "new.cubin")).returncode == 0
    return "new.cubin"


def test_a_write_to_a_variable_that_the_launch_left_alone_is_wrong(space, play):
    play("plain")
    result = space.ptxwatch("run", "--launch", "a.launch", changed(space, "-DTROUBLE=strays"))
    assert (result.returncode, "it writes weight, which the captured launch didn't" in result.stdout) == (1, True)


def test_a_fault_is_wrong_even_where_the_outputs_prove_nothing(space, play):
    play("by_chance")
    result = space.ptxwatch("run", "--launch", "a.launch", changed(space, "-DTROUBLE=faults"))
    assert (result.returncode, result.stderr.startswith("ptxwatch: wrong: ")) == (1, True), result.stderr


def test_outputs_that_vary_excuse_only_a_small_difference(space, play, built):
    play("racing")
    assert verdicts(space) == {"racing": "verified"}
    assert verdicts(space, built / "1.cubin") == {"racing": "unverified"}
    assert verdicts(space, changed(space, "-DBIAS=100")) == {"racing": "wrong"}


@pytest.mark.parametrize(
    ("scenes", "options", "env", "reason"),
    [
        ("graph", [], {}, "relink(Node*): it ran only inside CUDA graphs"),
        ("plain", ["--skip", "3"], {}, "launched 3 times"),
        ("plain", ["--max-size", "1M"], {}, "raise --max-size"),
        ("plain", ["--kernel", "other"], {}, "no kernel of that name"),
        ("", [], {}, "launched no kernel"),
        ("plain", [], {"HAS_OTHER_PROFILER": "1"}, "another profiler"),
        ("plain", [], {"CUDA_INJECTION64_PATH": "other.so"}, "another profiler"),
        ("plain", [], {"PTXWATCH_CUPTI": "missing.so"}, "CUPTI wasn't found"),
    ],
)
def test_what_is_not_captured_is_named(space, play, scenes, options, env, reason):
    result = play(scenes, *options, env=env)
    assert (result.returncode, result.stdout, list(space.work.iterdir())) == (1, "played\n", [])
    assert reason in " ".join(result.stderr.split())


def test_it_ends_as_the_program_did(space, play):
    assert play("plain crash").returncode == -signal.SIGTERM
    answer = space.ask("run", "--launch", "a.launch")
    assert (answer["verify"]["status"], answer["program_us"]) == ("verified", 10)
    assert space.ptxwatch("capture", "-o", "b.launch", "--", "sh", "-c", "exit 7").returncode == 7
    assert space.ptxwatch("capture", "-o", "b.launch", "--", "missing-program").returncode == 127
    assert space.ptxwatch("capture", "-o", "missing/b.launch", "--", "touch", "ran").returncode == 2
    assert [path.name for path in space.work.iterdir()] == ["a.launch"]


@pytest.mark.skipif(has_gpu(), reason="needs a machine without a GPU")
def test_without_a_gpu(space):
    result = space.ptxwatch("capture", "-o", "a.launch", "--", "true")
    assert (result.returncode, "no usable GPU" in result.stderr, list(space.work.iterdir())) == (3, True, [])


def test_bad_input_is_refused_before_the_gpu_is_looked_for(space, play):
    play("plain")
    del space.env["LD_LIBRARY_PATH"]
    whole = (space.work / "a.launch").read_bytes()
    space.write("cut", whole[:-9])
    space.write("flipped", whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:])
    space.write("newer", whole[:16] + b"\2" + whole[17:])
    space.write("other.cu", "__global__ void plain(float *out, const float *in, double factor) {}\n")
    assert space.ptxwatch("nvcc", "-arch=sm_90", "-cubin", "other.cu").returncode == 0
    for argv, words in [
        (["run", "--launch", "cut"], "truncated or damaged"),
        (["why", "--verify", "--launch", "flipped"], "truncated or damaged"),
        (["tune", "--launch", "newer", "last"], "has format 2"),
        (["run", "--launch", "other.cu"], "this is no launch"),
        (["run", "--launch", "a.launch", "--grid", "2"], "leave out --grid"),
        (["run", "--launch", "a.launch", "--type", "arg2=f32"], "no launch has a pointer or variable arg2"),
        (["run", "--launch", "a.launch", "--kernel", "other"], "no kernel named other"),
        (["run", "--launch", "a.launch", "other.cubin"], "made for other parameters"),
        (["why", "--verify", "--launch", "a.launch", "other.cu"], "made for other parameters"),
    ]:
        result = space.ptxwatch(*argv)
        assert (result.returncode, words in " ".join(result.stderr.split())) == (2, True), (argv, result.stderr)


def test_a_fix_is_priced_on_all_instantiations_and_a_fast_one_is_preferred(space, play):
    play("stretch")
    space.write("played.cu", (SOURCES / "played.cu").read_text())
    question = ["--metric", "code", "--verify", "--launch", "a.launch", "--", *COMPILE]
    fix = space.ask("why", *question, env={"SMALL_CODE_IS_SLOW": "1500"})["causes"][0]["fix"]
    assert (fix["verify"]["status"], fix["verify"]["time_ratio"], "unroll 16" in fix["patch"]) == ("verified", 1, True)
    fix = space.ask("why", *question, env={"SMALL_CODE_IS_SLOW": "16000"})["causes"][0]["fix"]
    assert fix["verify"]["summary"].endswith("; kernels +75.0% (worst: stretch<256>, +100.0%); same outputs")
    assert fix["verify"]["best_of_slower"] > 1


@pytest.mark.gpu
@pytest.mark.parametrize("runtime", ["static", "shared"])
def test_a_real_program(space, runtime):
    source = SOURCES / "kernels.cu"
    command = ["nvcc", "-arch=native", source, f"-cudart={runtime}", f"-Xlinker=-rpath={toolkit_folder()}/lib64"]
    assert space.run(*command, "-o", "program").returncode == 0
    assert space.run("nvcc", "-arch=native", "-cubin", "-DWRONG", source, "-o", "wrong.cubin").returncode == 0
    scenes = ["pointers", "globals", "memories", "textures", "tensor_map", "instantiations", "unrepeatable"]
    result = space.ptxwatch("capture", "--json", "--top", "99", "-o", "a.launch", "--", "./program", *scenes)
    missing = {
        kernel["name"].partition("(")[0] for kernel in json.loads(result.stdout)["kernels"] if not kernel["captured"]
    }
    assert (result.returncode, missing) == (0, {"in_graph", "surfaced"})
    own, wrong = verdicts(space), verdicts(space, "wrong.cubin")
    assert (own.pop("racing"), wrong.pop("racing")) == ("unverified", "unverified")
    assert (set(own.values()), set(wrong.values())) == ({"verified"}, {"wrong"})


@pytest.mark.gpu
def test_a_used_list_of_a_real_program_has_the_kernels_of_its_graphs(space):
    assert space.run("nvcc", "-arch=native", SOURCES / "kernels.cu", "-o", "program").returncode == 0
    both = "./program pointers; ./program unrepeatable"
    assert space.ptxwatch("capture", "--used", "used.txt", "--", "sh", "-c", both).returncode == 0
    rows = [line.split("\t") for line in (space.work / "used.txt").read_text().splitlines()[1:]]
    assert {"in_graph", "by_table"} <= {name.partition("(")[0] for name, _, gpu_us in rows if float(gpu_us) > 0}


@pytest.fixture(scope="module")
def launch_forms(tmp_path_factory):
    program = tmp_path_factory.mktemp("forms") / "program"
    subprocess.run(["nvcc", "-arch=native", SOURCES / "launch_forms.cu", "-lcuda", "-o", program], check=True)
    return program


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("form", "cluster_blocks"),
    [
        ("cluster_on_function", 4),
        ("cluster_on_kernel", 4),
        ("cluster_by_runtime", 16),
        ("cluster_in_source", 2),
        ("cluster_by_block_size", 2),
        ("carveout_in_launch", 1),
        ("other_context", 1),
        ("no_context", 1),
        ("green_context", 1),
        ("after_graph", 1),
    ],
)
def test_each_form_of_launch_replays_with_the_programs_outputs(space, launch_forms, form, cluster_blocks):
    expected = [100 * cluster_blocks + block % cluster_blocks for block in range(16)]
    result = space.ptxwatch("capture", "-o", "a.launch", "--", launch_forms, form)
    assert (result.returncode, [int(word) for word in result.stdout.split()]) == (0, expected), result.stderr
    answer = space.ask("run", "--launch", "a.launch", "--dump", "out")
    assert answer["verify"]["status"] == "verified", answer["verify"]
    assert list(struct.unpack("16i", (space.work / "out/arg0.bin").read_bytes()[:64])) == expected
