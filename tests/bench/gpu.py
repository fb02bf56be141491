"""The GPU's targets: timing against another harness, fixes verified, `tune` against a full sweep, and `capture`."""

from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from statistics import median

import cases
from harness import ROOT

from .measure import fresh_space, report, timed
from .why import FIRST_CASES


def timing():
    errors, spreads, walls = [], [], []
    with fresh_space() as space:
        space.run("nvcc", "-arch=native", Path(__file__).parent / "events.cu", "-o", "events")
        for blocks, rounds in [(1024, 2500), (1024, 10000), (4096, 40000), (1, 100000)]:
            buffer = f"f32:{blocks * 128}"
            launch = ["--kernel", "work", "--grid", blocks, "--arg", buffer, "--arg", buffer, "--arg", f"i32={rounds}"]
            runs = [timed(space.ask, "run", "./events", *launch) for _ in range(3)]
            ours = [result["median_us"] for _, result in runs]
            theirs = median(float(space.run("./events", blocks, rounds).stdout) for _ in range(3))
            print(f"  {median(ours):9.2f} us against {theirs:9.2f} us on {runs[0][1]['device']}", flush=True)
            errors.append(100 * abs(median(ours) / theirs - 1))
            spreads.append(100 * (max(ours) / min(ours) - 1))
            walls.append(median(seconds for seconds, _ in runs))
    report("worst difference from the event harness", max(errors), at_most=2, unit="%")
    report("worst difference between repeats", max(spreads), at_most=2, unit="%")
    report("wall time of `run` on a short kernel", walls[0], at_most=1, unit="s")


def verify():
    """One daemon serves all cases, so that their runs take the GPU in turn."""

    def verify_case(name):
        case = cases.load(cases.FOLDERS[name])
        question = ["--verify", *cases.launch_options(case), "--", *case["command"]]
        cause = space.ask("why", *question, cwd=cases.FOLDERS[name])["causes"][0]
        fix = cause["fix"] or cause["suggestion"]
        check = fix["verify"] if fix else {"status": "no fix", "reason": "no mechanical edit cures it"}
        price = f"x{check['time_ratio']:.2f} kernel time, " if check.get("time_ratio") else ""
        print(f"  {name:<18} {check['status']}: {price}{check['reason']}", flush=True)
        return check["status"]

    names = [name for name in FIRST_CASES if "launch" in cases.load(cases.FOLDERS[name])]
    with fresh_space() as space, ThreadPoolExecutor(max(1, cpu_count() // 4)) as pool:
        statuses = [status for status in pool.map(verify_case, names) if status != "no fix"]
    report(
        f"of {len(statuses)} fixes, verified", 100 * statuses.count("verified") / len(statuses), at_least=100, unit="%"
    )


def tune(*names):
    for name in names or ("round_mixer",):
        with fresh_space(cases.FOLDERS[name]) as space:
            case = cases.load(space.work)
            question = ["--budget", "30m", *cases.launch_options(case), "--", *case["command"]]
            guided = space.ask("tune", *question)
            everything = space.ask("tune", "--exhaustive", *question, timeout=1800)
        best = guided["variants"][guided["best"]]
        fastest = min(variant["median_us"] for variant in everything["variants"] if not variant["rejected"])
        print(f"  {name}: {best['label']}: {best['median_us']:.2f} us; best of all {fastest:.2f} us")
        report(f"{name}: above the exhaustive best", 100 * (best["median_us"] / fastest - 1), at_most=3, unit="%")
        share = 100 * guided["compiles"] / everything["compiles"]
        report(f"{name}: {guided['compiles']} of its {everything['compiles']} compiles", share, at_most=33.3, unit="%")


def capture():
    def take(scene, *options):
        result = space.ptxwatch("capture", *options, "-o", "a.launch", "--", "./kernels", scene)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def replay():
        answer = space.ask("run", "--launch", "a.launch")
        assert answer["verify"]["status"] == "verified", answer["verify"]
        return answer["launches"]

    with fresh_space() as space:
        space.run("nvcc", "-arch=native", ROOT / "tests/e2e/captured/kernels.cu", "-o", "kernels")
        take("instantiations", "--kernel", "busy", "--skip", "4")
        launches = replay()
        capture_s = timed(take, "gibibyte", "--kernel", "plain")[0] - timed(space.run, "./kernels", "gibibyte")[0]
        replay_s, large = timed(replay)
        added_us = median(float(take("many")) - float(space.run("./kernels", "many").stdout) for _ in range(3))
    errors = [100 * abs(launch["median_us"] / launch["program_us"] - 1) for launch in launches + large]
    report("worst difference of a replay from the program's launch", max(errors), at_most=3, unit="%")
    report("added to a launch that isn't captured", added_us, at_most=2, unit="us")
    report("capturing a launch on 1 GiB", capture_s, at_most=5, unit="s")
    report("loading, checking and timing it", replay_s, at_most=5, unit="s")
