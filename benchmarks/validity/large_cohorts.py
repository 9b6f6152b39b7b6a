"""Do resamples over a subsample give the standard errors of the whole cohort's bootstrap?"""

import argparse
from unittest import mock

import numpy as np
import pandas as pd
from designs import publish
from scipy.special import expit

import riskgain as rg
from riskgain.inference import subsample


def patients(n, seed=0):
    random = np.random.default_rng(seed)
    x, m, noise = random.normal(size=(3, n))
    rare = random.random(n) < 0.001
    eta = -2 + x + 0.4 * m + rare
    failure, other, loss = (random.exponential(mean, n) for mean in (np.exp(-eta), 5, 3))
    return {
        "x": x,
        "m": m,
        "noise": noise,
        "rare": rare,
        "y": random.random(n) < expit(eta),
        "time": np.minimum.reduce([failure, other, loss]),
        "status": np.argmin([loss, failure, other], axis=0),
        "died": np.argmin([loss, failure, other], axis=0) == 1,
        "old": expit(-1.9 + x),
        "new": expit(eta),
        "weight": random.lognormal(0, 0.6, n),
        "family": random.integers(0, n // 2, n),
        "region": random.choice(["large", "small"], n, p=[0.98, 0.02]),
    }


MODELS = {"base": "x + rare", "useless": "x + rare + noise", "real": "x + rare + m"}
DESIGNS = {
    "binary, fitted": ("y", {"models": MODELS}),
    "censored, fitted": (rg.Survival("time", "died", 1), {"models": MODELS}),
    "competing, supplied, weights and subgroups": (
        rg.Survival("time", "status", 1, event=1),
        {"risks": ["old", "new"], "weights": "weight", "by": "region"},
    ),
    "binary, supplied, clusters": ("y", {"risks": ["old", "new"], "cluster": "family"}),
}


def ratios(n, outcome, options, resamples):
    """Each resampled row's standard error over the whole bootstrap's, and the shift of its
    estimate in those standard errors."""
    data, tables = patients(n), []
    for large in (0, n + 1):
        with mock.patch.object(subsample, "LARGE_COHORT", large):
            result = rg.compare(data, outcome, bootstrap=resamples, n_jobs=1, **options)
        assert any("weighted to stand" in note for note in result.notes) == (large == 0)
        tables.append(result.table)
    part, whole = tables
    kept = whole.method.str.contains("bootstrap", na=False) & (whole.se > 0)
    shift = (part.estimate - whole.estimate) / whole.se
    return whole[["measure", "model", "reference", "at", "subgroup"]].assign(
        ratio=part.se / whole.se, shift=shift
    )[kept]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=120_000)
    parser.add_argument("--resamples", type=int, default=600)
    parser.add_argument("--only", default="")
    options, rows = parser.parse_args(), []
    for name, (outcome, arguments) in DESIGNS.items():
        if options.only not in name:
            continue
        found = ratios(options.rows, outcome, arguments, options.resamples)
        with pd.option_context("display.width", 200):
            print(name, found[(found.ratio - 1).abs() > 0.1], sep="\n", flush=True)
        groups = {"all values": found, "a useless marker's gains": found.dropna(subset="reference")}
        groups["a useless marker's gains"] = groups["a useless marker's gains"].query(
            "model == 'useless'"
        )
        design = f"{name}, {options.rows:,} rows"
        for what, own in groups.items():
            if len(own):
                near = 100 * ((own.ratio - 1).abs() <= 0.1).mean()
                ratio, shift = own.ratio.median(), own["shift"].abs().max()
                rows += [
                    (design, f"median ratio of SEs, {what}", round(ratio, 3), 1, "0.9 to 1.1"),
                    (design, f"SEs within 10%, % of {what}", round(near), 1, ""),
                    (design, f"largest shift in SEs, {what}", round(shift, 2), 1, ""),
                ]
    print(*rows, sep="\n")
    publish("large_cohorts", rows)


if __name__ == "__main__":
    main()
