"""How often the default tests reject what is true.

python benchmarks/validity/levels.py [LETTERS] [--studies N]  # docs/validation/levels.csv
python benchmarks/validity/levels.py --quick                  # fails on a gross miss
"""

import argparse
import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from designs import chosen, publish

CLAIM = "a gain is claimed"
RIVALS = ("x + m", "x + twin"), ("x + z0 + z1", "x + z2 + z3")
# Sandwich tests are the nearest to their limit, so they get this many times the studies.
MORE = dict.fromkeys("fhj", 5)


def study(design, seed, bootstrap):
    """Which true hypotheses this study rejects."""
    random = np.random.default_rng([2, seed, *str(design).encode()])
    by = None if design.fitted else "half"
    result = design.analyse(design.sample(random), bootstrap=bootstrap, seed=seed, by=by)
    rows = [row for row in result.rows if row.subgroup is None and row.p_value is not None]
    rows = [row for row in rows if row.measure != "rc" and (row.reference or row.df)]
    if not design.fitted and design.kind != "groups":  # Calibration tests, of the true risks.
        real = replace(design, null=False)
        tests = real.analyse(real.sample(random), measures=["rc", "hosmer_lemeshow"], bootstrap=0)
        rows += [row for row in tests.rows if row.model == "new" and row.p_value is not None]
    found = [(re.sub("_(non)?events$", "", row.measure), row.p_value < 0.05) for row in rows]
    return [(seed, *pair) for pair in (*found, (CLAIM, result.verdict("new") == "gain"))]


def levels(design, count, bootstrap=0):
    """Each test's rate of rejection, and the number of studies that had it."""
    found = [line for seed in range(count) for line in study(design, seed, bootstrap)]
    tests = pd.DataFrame(found, columns=["seed", "test", "rejects"]).groupby("test")
    return pd.DataFrame({"level": 100 * tests.rejects.mean(), "studies": tests.seed.nunique()})


def run(design, count, bootstrap=0):
    rows = [
        (str(design), f"level (%): {test}", round(cell.level, 1), int(cell.studies), "<= 6.5")
        for test, cell in levels(replace(design, null=True), count, bootstrap).iterrows()
    ]
    publish("levels", rows)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("letters", nargs="?", default="BCDEGHabcdefghij", help=chosen.__doc__)
    parser.add_argument(
        "--studies", type=int, default=400, help="half as many, where they resample"
    )
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    if options.quick:
        claimed = max(levels(replace(d, null=True), 400).level[CLAIM] for d in chosen("Bb"))
        print(f"A gain is claimed in {claimed:.1f}% of null studies.")
        sys.exit(not claimed <= 8)
    for letter, design in zip(options.letters, chosen(options.letters), strict=True):
        run(design, options.studies * MORE.get(letter, 1))
        if letter == "a":
            for rivals in RIVALS:
                run(replace(design, rivals=rivals), options.studies // 2, bootstrap=None)


if __name__ == "__main__":
    main()
