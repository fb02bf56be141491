"""Makes the README's pictures from a real history: the gallery, built at four commits."""

import contextlib
import html
import shutil
import tempfile
from pathlib import Path

import browser
from harness import ROOT, Workspace

KERNELS = ["hex_forces", "round_mixer", "sliding_median", "stiff_newton", "coating_stack"]
MAKEFILE = "all: {}\n%.cubin: %.cu\n\tnvcc -arch=sm_90 -cubin $< -o $@\n"
TERMINAL = """<!doctype html><meta charset="utf-8"><body style="margin:0;background:#16191f">
<pre style="margin:0;padding:18px 22px;color:#d8dee9;font:13px/1.45 'DejaVu Sans Mono',monospace">{}</pre>"""
COLOURS = {"$ ": "#88c0d0", "    +": "#a3be8c", "    -": "#e5838b", "ptxwatch: ": "#ebcb8b", "stiff_newton.cu:": "#fff"}


def build_history(space):
    for name in KERNELS:
        space.copy(ROOT / "kernels" / name)
        space.apply((space.work / "fix.patch").read_text())
    space.write("Makefile", MAKEFILE.format(" ".join(f"{path.stem}.cubin" for path in sorted(space.work.glob("*.cu")))))
    space.git("init", "-q")
    for regressed in (None, "hex_forces", "round_mixer", "stiff_newton"):
        if regressed:
            shutil.copytree(ROOT / "kernels" / regressed, space.work, dirs_exist_ok=True)
        space.git("add", "*.cu")
        space.git("commit", "-qm", f"Change {regressed}")
        space.ptxwatch("exec", "--name", "nightly-" + space.git("rev-parse", "--short", "HEAD"), "make", "-Bj")
    for question in (["why", "hex_forces.cu"], ["tune", "round_mixer.cu"]):
        space.ask(*question)


def transcript(space):
    lines = []
    for command in ("ptxwatch --mem 200M nvcc -arch=sm_90 -cubin stiff_newton.cu", "ptxwatch why"):
        lines += [f"$ {command}", *space.run("sh", "-c", f"{command} 2>&1").stdout.splitlines(), ""]
    colours = [
        next((colour for start, colour in COLOURS.items() if line.startswith(start)), "inherit") for line in lines
    ]
    return "\n".join(
        f'<span style="color:{c}">{html.escape(line)}</span>' for c, line in zip(colours, lines[:-1], strict=False)
    )


def photograph(path, name, width, last_part):
    with browser.open_page(path, width) as page:
        bottom = page.execute_script(
            "return document.querySelector(arguments[0]).getBoundingClientRect().bottom", last_part
        )
        browser.restyle(page, width, "light", round(bottom))
        page.save_screenshot(str(ROOT / "docs" / name))


with tempfile.TemporaryDirectory() as top, contextlib.closing(Workspace(Path(top))) as space:
    build_history(space)
    photograph(space.write("why.html", TERMINAL.format(transcript(space))), "why.png", 880, "pre")
    space.ask("report", "--build", "last", "-o", ROOT / "build/report.html")
    photograph(ROOT / "build/report.html", "report.png", 1100, "#trends")
