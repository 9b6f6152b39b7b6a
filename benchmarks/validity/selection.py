"""Whether cross-validation judges chosen markers and learners honestly.

python benchmarks/validity/selection.py [NAME...] [--studies N]  # docs/validation/selection.csv
python benchmarks/validity/selection.py --quick                  # fails on a gross miss

Each study gives one procedure three sets of markers beside x: noise, a set with three real markers,
and a second set that is just as good. The truth is what the models that were fitted on all the
study's rows achieve in new patients.
"""

import argparse
import sys
import warnings
from functools import cache

import numpy as np
import pandas as pd
from designs import publish
from scipy.special import expit

import riskgain as rg

ROWS, MARKERS, EFFECTS = 800, 50, (0.55, 0.45, 0.35)
#: A forest gets only a set's first markers, which include the real ones, to keep it quick.
FOR_FOREST = 11
#: From a pattern of markers to what `models=` takes.
PROCEDURES = {
    "lasso": lambda pattern: f'x + lasso("{pattern}")',
    "best": lambda pattern: f'x + best(3, "{pattern}")',
    "forest": lambda pattern: (forest(), ["x", *(f"{pattern[0]}{j}" for j in range(FOR_FOREST))]),
}
#: Each model is compared with the one before it.
SETS = {"noise": "z*", "base": None, "real": "a*", "twin": "b*"}
PAIRS = {"noise": ("base", "noise"), "real": ("real", "base"), "rivals": ("twin", "real")}
TIMED = rg.Survival("time", "status", 1, event=1)
OUTCOMES = {"binary": "y", "censored": TIMED, "competing": TIMED}
CUT, MEASURES = 0.25, ["auc", "brier", "net_benefit"]
#: The number of studies of each procedure under each outcome.
STUDIES = {
    "lasso": {"binary": 400, "censored": 250},
    "best": {"binary": 600, "censored": 300, "competing": 250},
    "forest": {"binary": 500},
}


def forest():
    """25 trees, each on a random part of the rows and choosing among a third of the columns."""
    from lightgbm import LGBMClassifier

    trees = {"n_estimators": 25, "num_leaves": 16, "min_child_samples": 10, "max_bin": 31}
    draws = {"subsample": 0.63, "subsample_freq": 1, "feature_fraction_bynode": 0.33}
    return LGBMClassifier(boosting_type="rf", force_col_wise=True, verbose=-1, **trees, **draws)


def patients(n, kind, random):
    """Within a set, markers correlate at 0.3 in groups of five. About a quarter have the event."""
    columns = {"x": random.normal(size=n)}
    eta = -1.5 + 0.8 * columns["x"]
    for letter in "zab":
        shared = np.repeat(random.normal(size=(MARKERS // 5, n)), 5, axis=0)
        markers = 0.3**0.5 * shared + 0.7**0.5 * random.normal(size=(MARKERS, n))
        columns |= {f"{letter}{j}": marker for j, marker in enumerate(markers)}
        if letter != "z":
            eta = eta + EFFECTS @ markers[::5][: len(EFFECTS)]
    if kind == "binary":
        risk = expit(eta)
        return pd.DataFrame(columns | {"y": 1 * (random.random(n) < risk)}), risk
    hazard, other = np.exp(eta - 0.3), 0.3 if kind == "competing" else 1e-12
    times = random.exponential(1 / np.array(np.broadcast_arrays(1 / 3, hazard, other)))
    outcome = {"time": times.min(axis=0), "status": times.argmin(axis=0)}
    return pd.DataFrame(columns | outcome), hazard / (hazard + other) * -np.expm1(-hazard - other)


@cache
def population(kind):
    return patients(20_000, kind, np.random.default_rng(0))


def achieved(predicted, risk):
    """The measures, with each patient counted as an event by their true risk."""
    ranks = np.unique(predicted, return_inverse=True)[1]
    events, others = np.bincount(ranks, risk), np.bincount(ranks, 1 - risk)
    auc = events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum())
    brier = np.mean(risk * (1 - predicted) ** 2 + (1 - risk) * predicted**2)
    benefit = np.mean((predicted >= CUT) * (risk - CUT) / (1 - CUT))
    return dict(zip(MEASURES, (auc, brier, benefit), strict=True))


def study(procedure, kind, seed):
    """Each quantity, as 0 or 1 for this study."""
    data, _ = patients(ROWS, kind, np.random.default_rng([5, seed, *kind.encode()]))
    models = {name: PROCEDURES[procedure](own) if own else "x" for name, own in SETS.items()}
    options = {"against": "previous", "cuts": CUT, "bootstrap": 0, "seed": seed, "n_jobs": 1}
    result = rg.compare(data, OUTCOMES[kind], models=models, measures=MEASURES, **options)
    new, risk = population(kind)
    truth = {name: achieved(own.to_numpy(), risk) for name, own in result.predict(new).items()}
    verdicts = {name: result.verdict(*pair) for name, pair in PAIRS.items()}
    found = {
        "noise: a gain is claimed (%)": verdicts["noise"] == "loss",
        # The rivals are alike, so a claim for either is half a claim for a given one.
        "rivals: a gain is claimed (%)": (verdicts["rivals"] in ("gain", "loss")) / 2,
        "real: power (%)": verdicts["real"] == "gain",
    }
    for name, (model, reference) in PAIRS.items():
        for measure in MEASURES:
            row = result.get(measure, model, reference=reference)
            # Where no fold chose a marker, the difference is zero and has no interval.
            lower, upper = (0, 0) if row.lower is None else (row.lower, row.upper)
            gain = truth[model][measure] - truth[reference][measure]
            found[f"{name}: coverage (%): {measure}"] = lower - 1e-9 <= gain <= upper + 1e-9
    return found


def rates(procedure, kind, count):
    return 100 * pd.DataFrame([study(procedure, kind, seed) for seed in range(count)]).mean()


def target(quantity):
    if "claimed" in quantity:
        return "<= 5" if quantity.startswith("noise") else "<= 4"
    if "net_benefit" in quantity:
        return ">= 92"
    return "93 to 98" if "coverage" in quantity else ""


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("procedures", nargs="*", default=list(PROCEDURES))
    parser.add_argument("--outcome", choices=list(OUTCOMES), action="append")
    parser.add_argument("--studies", type=int)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    # So many new patients always pass the range of a study's own.
    warnings.simplefilter("ignore", rg.PredictionWarning)
    if options.quick:
        found = rates("best", "binary", 30)
        print(found.round(1).to_string())
        sys.exit(not found["noise: a gain is claimed (%)"] <= 10 < found["real: power (%)"])
    for procedure in options.procedures:
        for kind, usual in STUDIES[procedure].items():
            if kind not in (options.outcome or OUTCOMES):
                continue
            studies = options.studies or usual
            count = FOR_FOREST if procedure == "forest" else MARKERS
            design = f"{procedure} of {count} markers, {kind}, {ROWS:,} rows"
            found = rates(procedure, kind, studies).round(1)
            rows = [(design, q, value, studies, target(q)) for q, value in found.items()]
            publish("selection", rows)


if __name__ == "__main__":
    main()
