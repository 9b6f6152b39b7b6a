"""What users wait for: whole jobs, each in a fresh process, with its peak memory."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from beside_peers import seconds
from cohort import nested, patients, proteins, with_gaps

# The peak is read inside the job: a child's own count starts from its parent's size.
WATCHED = """
import atexit, re, runpy, sys
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
atexit.register(lambda: print(peak(), file=sys.stderr))
"""


def run(arguments, folder, environment=None):
    """The seconds and peak gigabytes of one `riskgain` command; or, with none, of the import."""
    action = "runpy.run_module('riskgain', run_name='__main__')" if arguments else "import riskgain"
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", WATCHED + action, *arguments],
        cwd=folder,
        env=os.environ | (environment or {}),
        capture_output=True,
        text=True,
        check=True,
    )
    return time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e9


def formulas(predictors):
    return [
        word
        for name, text in nested(predictors).items()
        for word in ("--model", f"{name} = {text}")
    ]


def published(scale):
    events, nonevents = (
        f"{a * scale},{b * scale}; {b * scale},{a * scale}" for a, b in ((8, 2), (30, 10))
    )
    return ["from-table", "--events", events, "--nonevents", nonevents]


def report(only=""):
    censored = ["--outcome", "died", "--time", "time", "--horizon", "1"]
    competing = ["--outcome", "cause", "--event", "1", "--time", "first", "--horizon", "1"]
    screen = ["--base", nested(5)["old"], "--marker", "prot_*"]
    panel = ["--model", f"base = {nested(5)['old']}"]
    panel += ["--model", f"panel = {nested(5)['old']} + lasso('prot_*')"]
    jobs = [
        ("`import riskgain`", [], 0.3, None),
        ("`riskgain --help`", ["--help"], 0.3, None),
        ("`riskgain demo`, the first time", ["demo"], 10, None),
        ("`riskgain demo`", ["demo"], 2.9, None),
        (
            "Two risks, 500k rows, censored, 1,000 resamples",
            ["compare", "long.parquet", *censored, "--risk", "old", "--risk", "new"],
            6,
            1,
        ),
        (
            "Two Cox models of 10 columns, 500k rows, 500 refits",
            ["compare", "long.parquet", *censored, *formulas(10)],
            20,
            1.5,
        ),
        (
            "The same with competing risks",
            ["compare", "long.parquet", *competing, *formulas(10)],
            35,
            1.5,
        ),
        (
            "The two Cox models, with gaps in four columns",
            ["compare", "gaps.parquet", *censored, *formulas(10)],
            90,
            2,
        ),
        (
            "Cox screen of 3,000 markers, 50k rows, leaders included",
            ["markers", "wide.parquet", *censored, *screen],
            45,
            1,
        ),
        (
            "A lasso panel from those 3,000 markers, Cox, cross-validated",
            ["compare", "wide.parquet", *censored, *panel],
            120,
            2.5,
        ),
        ("`from-table`, 100 patients", published(1), None, None),
        ("`from-table`, 5 million patients", published(50_000), None, None),
    ]
    print("| job | time | peak memory | goal |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        long = patients(500_000, 10)
        long.to_parquet(Path(folder, "long.parquet"))
        with_gaps(long, ["x1", "x4", "x7", "x9"]).to_parquet(Path(folder, "gaps.parquet"))
        wide = patients(50_000).join(pd.DataFrame(proteins(50_000, 3000)))
        # Thirty of them measure the predictor that the base lacks.
        for j in range(0, 3000, 100):
            wide[f"prot_{j}"] += 0.3 * wide.x4
        wide.to_parquet(Path(folder, "wide.parquet"), use_dictionary=False)
        del long, wide
        for name, arguments, goal, memory in jobs:
            if not re.search(only, name):
                continue
            cold = {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))} if "first" in name else None
            if not (memory or cold):
                run(arguments, folder)
            took, peak = run(arguments, folder, cold)
            limit = "" if goal is None else f"{goal} s, {memory} GB" if memory else f"{goal} s"
            if took > (goal or took) or peak > (memory or peak):
                limit += ", **missed**"
            print(f"| {name} | {seconds(took)} | {peak:.2f} GB | {limit} |", flush=True)
