"""What a config says either takes effect or is refused."""

import os

import pytest
from harness import BUILD, TINY_PTX

GIB = 1 << 30
# Without these, root could read anything.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def rule_applies(space, pattern, source):
    space.configure(f"[rule]\nmatch = {pattern}\nmem = 1G\n")
    space.write(source, TINY_PTX)
    result = space.ptxwatch("ptxas", "-arch=sm_90", source, "-o", "k.cubin")
    assert (result.returncode, result.stderr) == (0, ""), pattern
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
    others = ["kern", "kernels/*.cu", "my kernels/*.ptx", "kernels/**/deep/*.ptx", "*.{cu,cuh}", "/usr/kernels/"]
    assert [pattern for pattern in others if rule_applies(space, pattern, "kernels/k.ptx")] == []


@pytest.mark.parametrize(
    "pattern, advice",
    [
        (r"kernels\*.ptx", "write /"),
        (r".*\.ptx", "regular expression"),
        ("(a|b).cu", "regular expression"),
        ("$HOME/k.cu", "first folder"),
        ("a.cu, ../b.cu", "first folder"),
        ("!a.cu", "exclude"),
        ('"a.cu', "quote"),
        ('""', "write a pattern"),
    ],
)
def test_a_pattern_that_could_never_match_is_refused(space, pattern, advice):
    space.configure(f"[rule]\nmatch = {pattern}\nmem = 1G\n")
    result = space.ptxwatch("--", "true")
    assert (result.returncode, "config:2:" in result.stderr, advice in result.stderr) == (125, True, True)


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
def test_a_config_that_cannot_be_read_stops_the_job(space, fault):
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
    folder.chmod(0o700)
    assert (result.returncode, f"cannot read {config}" in result.stderr) == (125, True)
    assert not (space.work / "ran").exists()
