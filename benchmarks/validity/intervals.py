"""Coverage, width and bias of the default intervals, against known truth.

python benchmarks/validity/intervals.py [LETTERS] [--studies N]  # docs/validation/intervals.csv
python benchmarks/validity/intervals.py --quick                  # fails on a gross miss
"""

import argparse
import sys
from functools import cache, lru_cache

import numpy as np
import pandas as pd
from designs import DESIGNS, chosen, publish

# Several, so that one's sampling error does not pass for bias.
POPULATIONS = 8
KEY = ["measure", "model", "reference", "at", "group"]
# Each design's studies, unless the command line says: most for those that are hardest to cover.
STUDIES = dict.fromkeys("ABCDEFGHIJ", 250) | dict.fromkeys("abcdefghij", 200)
STUDIES |= {"C": 150, "E": 600, "F": 800, "H": 400, "I": 500, "J": 800}
STUDIES |= {"c": 150, "e": 500, "f": 500, "h": 500, "j": 400}
# Closed forms need no resamples, so supplied models get this many studies for them.
WITHOUT_RESAMPLES = dict.fromkeys("ABDFGIJ", 500) | dict.fromkeys("CEH", 1000)
# A measure with fewer studies than this counts only towards its design's mean.
FEWEST = 150


def key(row):
    return tuple(getattr(row, name) or 0 for name in KEY)


def estimates(result):
    return {key(row): row.estimate for row in result.rows if row.estimate is not None}


@lru_cache(maxsize=POPULATIONS)
def population(design, number):
    """Patients followed to the horizon, with fifty times as many events as a study has."""
    random = np.random.default_rng(number)
    size = round(design.n / 2 / design.risk) if design.kind == "case-control" else design.n
    return design.patients(max(50_000, 50 * size), random, censor=False).assign(w=1.0)


@cache
def supplied_truth(design):
    def of(censor):
        data = design.patients(1_000_000, np.random.default_rng(0), censor=censor)
        return estimates(design.analyse(data, as_sampled=False, bootstrap=0))

    truth = of(censor=False)
    if design.timed:  # Harrell's C is defined by the pairs that censoring leaves.
        truth |= {name: value for name, value in of(censor=True).items() if "c_harrell" in name}
    return truth


def truth_for(design, data, result, seed):
    """What the models of this study achieve in the population."""
    if design.fitted:
        people, as_sampled = population(design, seed % POPULATIONS), design.kind != "clustered"
        truth = estimates(design.analyse(data, as_sampled, test_data=people, bootstrap=0))
        apart = ("c_harrell", "youden", "efficiency")
        return {name: value for name, value in truth.items() if name[0] not in apart}
    if design.kind == "groups":
        return supplied_truth(design) | cuts_truth(result, population(design, seed % POPULATIONS))
    return supplied_truth(design)


def cuts_truth(result, people):
    """The truth of the cut points that were chosen."""
    truth, groups = {}, people.y.to_numpy()
    for (model, name), cuts in result.tables("group_cuts").groupby(["model", "criterion"]):
        used = cuts[cuts.fcc > 0]
        places = np.digitize(people[model], used["from"][1:].astype(float))
        right = groups == used.group.astype(int).to_numpy()[places]
        youden = ((np.bincount(groups, right) / np.bincount(groups)).sum() - 1) / 2
        truth[name, model, 0, 0, 0] = youden if name == "youden" else right.mean()
    for name in ("youden", "efficiency"):
        truth[name, "new", "old", 0, 0] = truth[name, "new", 0, 0, 0] - truth[name, "old", 0, 0, 0]
    return truth


def study(design, seed, bootstrap=None):
    """Each interval against its truth, and whether the study claims the gain."""
    data = design.sample(np.random.default_rng([1, seed, *str(design).encode()]))
    result = design.analyse(data, seed=seed, bootstrap=bootstrap)
    truths, found = truth_for(design, data, result, seed), []
    for row in result.rows:
        truth = truths.get(key(row))
        if None not in (truth, row.lower, row.upper) and not row.measure.endswith("events"):
            covered = row.lower <= truth <= row.upper
            found.append((*key(row), covered, row.estimate - truth, row.upper - row.lower))
    return found, result.record.comparisons[0].verdict == "gain"


def summarise(studies, resampled):
    """By measure, pooling both models and all cuts. Bias is in SDs of the error, and width is over
    that of an interval of 1.96 such SDs each way."""
    lines = [line for found, _ in studies for line in found]
    cells = pd.DataFrame(lines, columns=[*KEY, "covered", "error", "width"]).groupby(
        KEY, sort=False
    )
    spread = cells.error.std()
    each = pd.DataFrame(
        {
            "coverage": 100 * cells.covered.mean(),
            "width": cells.width.mean() / (3.92 * spread),
            "bias": cells.error.mean() / spread,
            "studies": cells.size(),
        }
    ).reset_index()
    each = each[each.studies > resampled / 2]
    return each.groupby(each.measure + np.where(each.reference == 0, "", " difference"))[
        ["coverage", "width", "bias", "studies"]
    ].mean()


def rows_of(design, count, closed):
    studies = [study(design, seed) for seed in range(count)]
    power = 100 * np.mean([claimed for _, claimed in studies])
    studies += [study(design, seed, bootstrap=0) for seed in range(count, closed)]
    cells = summarise(studies, count)
    mean = cells.mean().to_frame("mean of all measures").T.assign(studies=count)
    # The aim holds from 100 events up.
    aim = "" if design.n < 500 else ">= 92"
    for measure, cell in pd.concat([mean, cells[cells.studies >= 0.9 * FEWEST]]).iterrows():
        size = round(cell.studies)
        yield str(design), f"coverage (%): {measure}", round(cell.coverage, 1), size, aim
        yield str(design), f"relative width: {measure}", round(cell.width, 2), size, ""
        yield str(design), f"bias (SDs): {measure}", round(cell.bias, 2) + 0.0, size, ""
    yield str(design), "power (%): a gain is claimed", round(power, 1), count, ""


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("letters", nargs="?", default="".join(STUDIES), help=chosen.__doc__)
    parser.add_argument("--studies", type=int)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    if options.quick:
        covered = summarise([study(DESIGNS["D"], seed) for seed in range(60)], 60).coverage.mean()
        print(f"Mean coverage {covered:.1f}%.")
        sys.exit(not 92 <= covered <= 98)
    for letter, design in zip(options.letters, chosen(options.letters), strict=True):
        count = options.studies or STUDIES[letter]
        publish("intervals", list(rows_of(design, count, WITHOUT_RESAMPLES.get(letter, 0))))


if __name__ == "__main__":
    main()
