"""100 sites on 500k rows, beside the default bootstrap of the same two models.

python benchmarks/sites.py [--rows N] [--n-jobs N]
"""

import argparse
import time

import numpy as np
from cohort import HORIZON, nested, patients

import riskgain as rg

OUTCOMES = {"Cox": rg.Survival("time", "died", HORIZON), "logistic": "y"}


def seconds(data, outcome, **options):
    """Of the wall clock, and of the processor."""
    wall, processor = time.perf_counter(), time.process_time()
    rg.compare(data, outcome, models=nested(10), **options)
    return time.perf_counter() - wall, time.process_time() - processor


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--n-jobs", type=int)
    options = parser.parse_args()
    data = patients(options.rows, 10).assign(site=np.arange(options.rows) % 100)
    print(
        "| models | 100 sites | default bootstrap | ratio | ratio of CPU |\n|---|---|---|---|---|"
    )
    for name, outcome in OUTCOMES.items():
        seconds(data[:5000], outcome, site="site", bootstrap=10)
        seconds(data[:5000], outcome, bootstrap=10)
        own, usual = (
            seconds(data, outcome, site=site, n_jobs=options.n_jobs) for site in ("site", None)
        )
        ratios = " | ".join(f"{a / b:.2f}" for a, b in zip(own, usual, strict=True))
        print(f"| {name} | {own[0]:.1f} s | {usual[0]:.1f} s | {ratios} |")


if __name__ == "__main__":
    main()
