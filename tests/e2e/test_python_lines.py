"""Triton's compiles, with the real ptxas and PTX that is laid out as Triton's. tests/systems has Triton itself."""

import itertools
import json

import pytest

MODEL = """import triton.language as tl
from helpers import damp


@triton.jit
def relax(p, STEPS: tl.constexpr):
    x = tl.load(p + tl.arange(0, 128))
    for i in tl.static_range(
        STEPS
    ):
        x = damp(x) + tl.sum(x)
    tl.store(p, x)
"""
HELPERS = "@triton.jit\ndef damp(x):\n    return tl.div_rn(1.5, x)\n"
NAMES = (f"tmp{number:08}.ptx" for number in itertools.count())


def generate(space, steps, kernel="relax", model="model.py", last="st.global.f32 [%rd1], %f{steps};"):
    body = "".join(
        f".loc 1 11 12\n.loc 2 3 11 // helpers.py:3:11 @[ {model}:11:12 ]\ndiv.rn.f32 %g{i}, 0f3FC00000, %f{i};\n"
        f".loc 3 9 1 // standard.py:9:1 @[ {model}:11:22 ]\nadd.f32 %f{i + 1}, %g{i}, %f{i};\n"
        for i in range(steps)
    )
    path = space.temp / next(NAMES)
    path.write_text(
        f".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry {kernel}(.param .u64 p)\n.reqntid 128\n{{\n"
        f".reg .f32 %f<{steps + 1}>, %g<{steps + 1}>;\n.reg .b64 %rd<2>;\n.loc 1 6 0\nld.param.u64 %rd1, [p];\n"
        f".loc 1 7 8\nld.global.f32 %f0, [%rd1];\n{body}.loc 1 12 4\n{last.format(steps=steps)}\nret;\n}}\n"
        f'.file 1 "{space.work}/{model}"\n.file 2 "{space.work}/helpers.py"\n'
        '.file 3 "/site-packages/triton/language/standard.py"\n'
    )
    return path


def assemble(space, *paths, limits=()):
    script = "for ptx; do ptxas -lineinfo --gpu-name=sm_90 $ptx -o $ptx.o || exit; rm $ptx; done"
    return space.ptxwatch("exec", *limits, "sh", "-c", script, "sh", *paths)


@pytest.fixture(autouse=True)
def python_files(space):
    space.write("model.py", MODEL)
    space.write("helpers.py", HELPERS)


def test_jobs_go_by_python_file_and_kernel_from_run_to_run(space):
    summary = assemble(space, generate(space, 40), generate(space, 2), generate(space, 2, "other")).stderr
    assert "model.py:relax" in summary
    assert {(job["source"], job["flags"].split()[0]) for job in space.ask("history")} == {
        (f"{space.work}/model.py", f"--entry={kernel}") for kernel in ("relax", "other")
    }
    assert space.ask("baseline", "-o", "accepted")["compiles"] == 2
    assemble(space, generate(space, 2), generate(space, 40))  # The configurations come in another order.
    assert space.ptxwatch("check", "accepted").returncode == 0
    space.write("helpers.py", HELPERS + "# more\n")
    assemble(space, generate(space, 200), generate(space, 2))
    checked = space.ptxwatch("check", "accepted")
    assert (checked.returncode, "model.py" in checked.stdout, "relax" in checked.stdout) == (1, True, True)
    assert [source["file"] for source in space.ask("diff", 1, "last")["sources"]] == [f"{space.work}/helpers.py"]


def test_a_file_that_is_named_by_its_hash_goes_by_its_kernel(space):
    for name in ("c" * 52 + ".py", "d" * 52 + ".py"):
        space.write(name, MODEL)
        assemble(space, generate(space, 2, model=name))
    assert space.sql("SELECT file FROM latest_jobs") == [("generated/relax",)]
    assert space.ask("baseline", "-o", "accepted")["compiles"] == 1


def test_ptx_that_the_user_keeps_has_its_own_name(space):
    generate(space, 2).rename(space.work / "kept.ptx")
    assert space.ptxwatch("ptxas", "-arch=sm_90", "kept.ptx").returncode == 0
    assert space.ask("show")["source"] == f"{space.work}/kept.ptx"


def test_a_rule_for_the_python_file_stops_its_kernel_and_says_so(space):
    space.home.mkdir(exist_ok=True)
    (space.home / "config").write_text("[rule]\nmatch = model.py\nmem = 1M\n")
    stopped = assemble(space, generate(space, 400))
    assert (stopped.returncode, "stopped model.py:relax at its memory limit" in stopped.stderr) == (137, True)


def test_why_and_profile_answer_in_the_python_as_it_was(space):
    assemble(space, generate(space, 160))
    space.write("model.py", "")
    answer = space.ask("why", "--metric", "code", "model.py")
    (cause,) = answer["causes"]
    (place,) = cause["places"]
    assert (answer["source"], answer["kernel"], cause["kind"]) == (f"{space.work}/model.py", "relax", "unroll")
    assert (place["file"], place["first"], place["last"], place["lines"][1]) == ("model.py", 8, 10, "        STEPS")
    assert "160 of div.rn.f32" in cause["explanation"]
    assert (cause["chain"][0]["file"], cause["chain"][0]["line"]) == ("helpers.py", 3)
    row = next(row for row in space.ask("profile")["rows"] if row["kind"] == "kernels")
    assert (row["file"], row["line"], row["name"]) == ("helpers.py", 3, "return tl.div_rn(1.5, x)")
    assert [(link["file"], link["line"]) for link in row["chain"]] == [("model.py", 11), ("model.py", 8)]


def test_an_error_in_the_ptx_is_traced_to_its_python_line(space):
    assert assemble(space, generate(space, 2, last="st.global.f33 [%rd1], %f2;")).returncode == 255
    (place,) = space.ask("why")["causes"][0]["places"]
    assert (place["origin"]["file"], place["origin"]["first"]) == ("model.py", 12), json.dumps(place)
    assert "tl.store(p, x)" in space.ptxwatch("why").stdout
