"""The lasso beside cv.glmnet: the time to cross-validate it, and how good the model is.

python benchmarks/panel.py [binary] [cox] [--rscript PATH]  # conda-forge's r-glmnet is the fastest
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cohort import HORIZON, expit

import riskgain as rg

ROWS, MARKERS, REAL = 20_000, 1000, 25
OUTCOMES = {"binary": "y", "cox": rg.Survival("time", "died", HORIZON)}


def study(n, count, seed):
    """Markers in groups of 20 that correlate at 0.4. A few act, from strongly to hardly."""
    random = np.random.default_rng(seed)
    shared = random.normal(size=(count // 20 + 1, n))
    markers = {
        f"prot_{j}": 0.4**0.5 * shared[j // 20] + 0.6**0.5 * random.normal(size=n)
        for j in range(count)
    }
    effects = np.linspace(0.3, 0.03, REAL) * np.resize([1, -1], REAL)
    x = random.normal(size=n)
    real = list(markers.values())[:: count // REAL]
    eta = -1.6 + 0.7 * x + effects @ real[:REAL]
    failure, loss = random.exponential(np.exp(-eta)), np.minimum(random.exponential(3, n), HORIZON)
    outcomes = {"y": 1 * (random.random(n) < expit(eta)), "died": 1 * (failure < loss)}
    return pd.DataFrame(outcomes | {"time": np.minimum(failure, loss), "x": x} | markers)


def by_riskgain(data, family):
    """The seconds for ten outer folds and all rows, every measure included; and the slopes."""
    start = time.perf_counter()
    result = rg.compare(data, OUTCOMES[family], models={"m": 'x + lasso("prot_*")'}, repeats=1)
    return time.perf_counter() - start, result.coefficients.set_index("term").coefficient


def by_glmnet(data, family, rscript):
    with tempfile.TemporaryDirectory() as folder:
        data.to_numpy(float).T.tofile(file := Path(folder, "data.bin"))
        command = [rscript, Path(__file__).with_name("panel.R"), family, file, str(len(data))]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    took, *slopes = map(float, printed.split())
    return took, pd.Series(slopes, data.columns[3:])


def in_new_patients(slopes, new, family):
    score = new[slopes.index].to_numpy() @ slopes.to_numpy()
    outcome = new.y if family == "binary" else rg.Survival(new.time, new.died, HORIZON * 0.99)
    return f"{rg.auc(outcome, score).estimate:.4f} ({np.count_nonzero(slopes) - 1} markers)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(OUTCOMES))
    parser.add_argument("--rscript", default="Rscript")
    options = parser.parse_args()
    data, new = study(ROWS, MARKERS, 1), study(ROWS, MARKERS, 2)
    print("| outcome | riskgain | cv.glmnet | ratio | AUC in new patients | cv.glmnet's |")
    print("|---|---|---|---|---|---|")
    for family in options.families:
        by_riskgain(study(2000, 100, 1), family)
        ours, theirs = by_riskgain(data, family), by_glmnet(data, family, options.rscript)
        quality = " | ".join(in_new_patients(own[1], new, family) for own in (ours, theirs))
        times = f"{ours[0]:.1f} s | {theirs[0]:.0f} s | {theirs[0] / ours[0]:.0f}×"
        print(f"| {family} | {times} | {quality} |", flush=True)


if __name__ == "__main__":
    main()
