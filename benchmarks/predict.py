"""Predicting for a million patients, against only reading their file. Prints Markdown."""

import argparse
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from cohort import HORIZON, patients

import riskgain as rg

FORMULA = "rcs(x0) + rcs(x1) + sex * x2 + site + " + " + ".join(f"x{j}" for j in range(3, 8))
OUTCOMES = {
    "Logistic": "y",
    "Cox": rg.Survival("time", "died", HORIZON),
    "Cause-specific": rg.Survival("first", "cause", HORIZON, event=1),
}


def with_categories(n, seed):
    random = np.random.default_rng(seed)
    sites = random.choice([f"hospital {j}" for j in range(8)], n)
    return patients(n, 8, seed=seed).assign(sex=random.choice(["F", "M"], n), site=sites)


def best(work, clock):
    times = []
    for _ in range(2):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def report(rows, clock):
    new = with_categories(rows, 2)[[*(f"x{j}" for j in range(8)), "sex", "site"]].round(3)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "new.csv"
        new.to_csv(file, index=False)
        reading = best(partial(pd.read_csv, file), clock)
        print(f"`pandas.read_csv` of {rows:,} rows and 10 columns takes {reading:.2f} s.\n")
        print("| model | from memory | from the file | ratio to reading |\n|---|---|---|---|")
        for name, outcome in OUTCOMES.items():
            fitted = rg.compare(with_categories(5000, 1), outcome, models=FORMULA, bootstrap=0)
            result = rg.load(fitted.save(Path(folder) / "result.json")[0])
            memory, whole = (best(partial(result.predict, data), clock) for data in (new, file))
            print(f"| {name} | {memory:.2f} s | {whole:.2f} s | {whole / reading:.1f}× |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--cpu", action="store_true", help="count processor time, not wall time")
    options = parser.parse_args()
    warnings.simplefilter("ignore", rg.PredictionWarning)
    report(options.rows, time.process_time if options.cpu else time.perf_counter)
