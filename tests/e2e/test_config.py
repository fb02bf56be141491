"""What a config says either takes effect or is reported."""

import json
import os

import pytest
from harness import BUILD, TINY_PTX

GIB = 1 << 30
# Without these, root could read anything.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def rule_applies(space, pattern, source, warning=None):
    space.configure(f"[rule]\nmatch = {pattern}\nmem = 1G\n")
    space.write(source, TINY_PTX)
    result = space.ptxwatch("ptxas", "-arch=sm_90", source, "-o", "k.cubin")
    assert (result.returncode, result.stderr.count("\n")) == (0, 1 if warning else 0), (pattern, result.stderr)
    assert not warning or ("config:2:" in result.stderr and warning in result.stderr), result.stderr
    return space.ask("show")["limits"]["memory_bytes"] == GIB


def test_patterns_as_people_write_them(space):
    (space.work / "elsewhere").mkdir()
    (space.work / "linked").symlink_to("elsewhere")
    cases = {
        "kernels/k.ptx": [
            "kernels/",
            "kernels",
            "/kernels/*.ptx",
            ".//kernels/./k.ptx",
            "**/kernels/**/*.ptx",
            "kernels/**",
            "kernels/*.{cu,ptx}",
            "other/*.cu, kernels/*.ptx",
            "other, kernels",
            "*.cu *.ptx",
            "*.cu;*.ptx",
            '["a b/*.cu", "kernels/*.ptx"]',
            "*.ptx  # see docs/big.md",
            "*.ptx#big",
            "*.ptx, !other/",
            "[jk].ptx ; big",
            f"{space.work}/kernels/",
        ],
        "kernels/deep/er/k.ptx": ["kernels/**/k.ptx"],
        "k.sm90.ptx": ["k.*.ptx", "./k.sm90.ptx"],
        "C# port/k.ptx": ["C# port/*"],
        "bug #12/k.ptx": ['"bug #12/*"  # why'],
        "a,b (old)/k.ptx": ["a,b (old)/*.ptx"],
        "v1.x copy/k.ptx": ["v1.x copy/*.ptx"],
        "linked/k.ptx": ["linked/*.ptx", f"{space.work}/linked/*.ptx"],
    }
    assert [
        (p, source) for source, patterns in cases.items() for p in patterns if not rule_applies(space, p, source)
    ] == []
    others = [
        "kern",
        "kernels/*.cu",
        "my kernels/*.ptx",
        "kernels/**/deep/*.ptx",
        "*.{cu,cuh}",
        "/usr/kernels/",
        "*.ptx, !k.ptx",
    ]
    assert [pattern for pattern in others if rule_applies(space, pattern, "kernels/k.ptx")] == []


def doctor_on_config(space, *prefix, env=None):
    result = space.run(*prefix, BUILD / "ptxwatch", "doctor", "--json", env={**(env or {}), "NVCC_CCBIN": "/nowhere"})
    return [(check["state"], check["found"]) for check in json.loads(result.stdout) if check["check"] == "config"]


def test_what_is_no_shell_pattern_warns_and_applies_where_its_meaning_is_plain(space):
    space.env["TOP"] = str(space.work)
    cases = [
        (r"kernels\*.ptx", "write /", True),
        (r"other\*.ptx", "write /", False),
        (r".*\.ptx", "regular expression", True),
        (r"^kernels/[jk]\.ptx$", "regular expression", True),
        (r"\.ptx$", "regular expression", True),
        ("(s|l)/k.ptx", "regular expression", False),
        ("^(k.ptx", "matches nothing", False),
        ("$TOP/kernels/", "variables", True),
        ("${TOP}/other/", "variables", False),
        ("$(NOT_SET)/*", "isn't set", False),
        ("k.ptx, ../b.cu", "without ..", True),
        ("!a.cu", "exclude", False),
        ('"k.ptx', "quote", True),
        ('""', "write a pattern", False),
    ]
    assert [case for case in cases if rule_applies(space, case[0], "kernels/k.ptx", case[1]) != case[2]] == []
    assert [(state, "config:2:" in found) for state, found in doctor_on_config(space)] == [("broken", True)]


@pytest.mark.parametrize("pattern", ["../k.cu", '"~/k.cu"'])
def test_a_pattern_that_leaves_the_folder_is_refused(space, pattern):
    space.configure(f"[rule]\nmatch = {pattern}\nmem = 1G\n")
    result = space.ptxwatch("--", "true")
    assert (result.returncode, "config:2:" in result.stderr, "first folder" in result.stderr) == (125, True, True)


def test_a_line_may_be_as_long_as_real_flags(space):
    flags = [f"-DOPTION_{n}=a#{n}" for n in range(400)]
    space.configure(f"[rule]\nmatch = k.cu\ntime = 1s\nretry = {' '.join(flags)} '-DLAST=a ; b'  # {'x' * 500}\n")
    space.script("nvcc", '#!/bin/sh\ncase "$*" in *LAST*) printf "%s\\n" "$@" > flags;; *-c*) sleep 60;; esac\n')
    space.write("k.cu", "")
    assert space.ptxwatch("./nvcc", "-c", "k.cu").returncode == 0
    assert [word for word in (space.work / "flags").read_text().splitlines() if word.startswith("-D")] == [
        *flags,
        "-DLAST=a ; b",
    ]


@pytest.mark.parametrize("fault", ["closed", "closed folder", "dangling link"])
def test_a_config_that_cannot_be_read_is_reported_and_the_job_runs(space, fault):
    folder = space.work / "settings/ptxwatch"
    config = space.write("settings/ptxwatch/config", "[limits]\ntime = 1s\n")
    env = {"PTXWATCH_HOME": "", "XDG_CONFIG_HOME": str(folder.parent)}
    env.update(XDG_RUNTIME_DIR=str(space.home), XDG_STATE_HOME=str(space.home))
    if fault == "dangling link":
        config.unlink()
        config.symlink_to("unmounted/config")
    else:
        (config if fault == "closed" else folder).chmod(0)
    result = space.run(*AS_USER, BUILD / "ptxwatch", "--", "touch", "ran", env=env)
    checks = doctor_on_config(space, *AS_USER, env=env)
    pruned = space.run(*AS_USER, BUILD / "ptxwatch", "prune", env=env)
    space.ptxwatch("stop", env=env)
    folder.chmod(0o700)
    assert (result.returncode, result.stderr.count(f"warning: cannot read {config}")) == (0, 1)
    assert (space.work / "ran").exists()
    assert [(state, "cannot read" in found) for state, found in checks] == [("broken", True)]
    assert (pruned.returncode, "what to keep" in pruned.stderr) == (2, True)
