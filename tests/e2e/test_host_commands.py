"""`exec` notes the commands of the host's compilers, archivers and linkers."""

import json
import os
import random
import shutil
from pathlib import Path

from harness import TINY_PTX

JOB = "ptxas -arch=sm_90 tiny.ptx -o tiny.cubin"


def build(space, script, *options):
    space.write("tiny.ptx", TINY_PTX)
    space.write("main.c", "int main(void) { return 0; }\n")
    return space.ptxwatch("exec", *options, "--", "sh", "-ec", script, env={"CCACHE_DIR": str(space.work / "cache")})


def noted(space):
    rows = space.sql("SELECT argv FROM host_commands ORDER BY started_at, id")
    return [[Path(argv[0]).name, *argv[1:]] for argv in (json.loads(text) for (text,) in rows)]


def test_what_the_build_itself_compiles_and_links_is_noted_also_when_it_fails(space):
    space.write("sub dir/part.c", "int part(void) { return 1; }\n")
    space.script("tools/x86_64-acme-g++-12.1", '#!/bin/sh\nexec gcc -O1 "$@"\n')
    script = """
        gcc --version; gcc -E main.c; cc -MM main.c; gcc -v; gcc -print-file-name=libc.a; ld --version
        (cd 'sub dir' && cc -MD -c part.c)
        ccache gcc -c main.c; ccache gcc -c main.c
        tools/x86_64-acme-g++-12.1 -c main.c -o other.o
        gcc-ar rcs libpart.a 'sub dir/part.o'; ar t libpart.a
        ld -E -shared other.o -o other.so
        gcc main.o -Xlinker -E -L. -lpart -o app
        nvcc main.o libpart.a -o cuda_app
        exit 3"""
    assert build(space, script).returncode == 3
    assert noted(space) == [
        ["cc", "-MD", "-c", "part.c"],
        ["gcc", "-c", "main.c"],
        ["gcc", "-c", "main.c"],
        ["x86_64-acme-g++-12.1", "-c", "main.c", "-o", "other.o"],
        ["gcc-ar", "rcs", "libpart.a", "sub dir/part.o"],
        ["ld", "-E", "-shared", "other.o", "-o", "other.so"],
        ["gcc", "main.o", "-Xlinker", "-E", "-L.", "-lpart", "-o", "app"],
    ]
    first = space.sql("SELECT cwd, json_extract(argv, '$[0]') FROM host_commands ORDER BY id")[0]
    assert first == (str(space.work / "sub dir"), shutil.which("cc"))
    assert [job["argv"][1:] for job in space.ask("history")] == [["main.o", "libpart.a", "-o", "cuda_app"]]
    assert space.sql("SELECT count(*) FROM builds b JOIN host_commands c ON key = build_key AND b.host = c.host") == [
        (7,)
    ]


def test_response_files_are_read_as_the_compiler_reads_them_before_they_are_deleted(space):
    chance = random.Random(7)
    pieces = ["a", "b", "\\ ", "\\\\", "\\'", '\\"', "' x\"'", '"y\t\'"', "''", "é"]
    words = ["-DM=" + "".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(200)]
    space.write("inner.rsp", "".join(word + chance.choice([" ", "\r\n", "\t "]) for word in words))
    space.write("outer.rsp", "-c @inner.rsp main.c")
    space.script("cc1-words", "#!/bin/sh\nprintf '%s\\0' \"$@\" > words\n")
    assert build(space, "gcc -S -wrapper ./cc1-words @outer.rsp; rm *.rsp").returncode == 0
    read_by_gcc = [word for word in (space.work / "words").read_text().split("\0") if word.startswith("M=")]
    assert len(read_by_gcc) == len(words)
    assert noted(space) == [["gcc", "-S", "-wrapper", "./cc1-words", "-c", *("-D" + w for w in read_by_gcc), "main.c"]]


def test_a_command_is_not_harmed_by_a_pipe_a_loop_or_a_limit_on_files(space):
    space.script("cc", '#!/bin/sh\n[ "$1" != @pipe ] || cat pipe\n')
    space.write("loop", "@loop @loop")
    os.mkfifo(space.work / "pipe")
    result = build(space, "echo words > pipe & ./cc @pipe; ./cc @loop; ulimit -f 0; ./cc main.c")
    assert (result.returncode, result.stdout) == (0, "words\n")
    assert noted(space)[0] == ["cc", "@pipe"]


def test_more_commands_than_one_message_holds(space):
    space.script("cc", "#!/bin/sh\n")
    space.write("objects", " ".join(f"{'long/' * 40}{i}.o" for i in range(2000)))
    assert "warning" not in build(space, "for i in $(seq 30); do ./cc $i.c @objects; done").stderr
    assert [(argv[1], len(argv)) for argv in noted(space)] == [(f"{i}.c", 2002) for i in range(1, 31)]


def test_they_wait_for_the_builds_first_job_are_never_exported_and_go_with_the_build(space):
    build(space, "cc -DAPI_KEY=hunter2hunter2 -c main.c; cc main.o", "--name", "nightly")
    assert space.ask("builds") == []
    build(space, f"{JOB}; cc main.o", "--name", "nightly")
    assert noted(space) == [["cc", "-DAPI_KEY=hunter2hunter2", "-c", "main.c"], ["cc", "main.o"]]
    assert "main." not in space.ptxwatch("export").stdout + space.ptxwatch("builds", "1", "--json").stdout
    build(space, "cc -c main.c")
    space.ask("prune")
    assert len(noted(space)) == 3
    space.configure("[history]\nmax-age = 1ms\n")
    space.ask("prune")
    assert (space.ask("builds"), noted(space)) == ([], [])
