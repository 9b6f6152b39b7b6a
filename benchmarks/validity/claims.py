"""How often is a gain claimed for a useless marker, and how often for a real one?"""

import argparse

import numpy as np
import pandas as pd
from designs import publish
from scipy.special import expit

import riskgain as rg

_TEST_ONLY = {"measures": ["wald_test", "auc", "brier"], "bootstrap": 0, "n_jobs": 1}


def competing(random, effect, n=2000, marker="normal", lost_by_marker=False):
    """The event's incidence depends on x and on `effect` times m. Other deaths come early where m
    is high, which leaves that incidence as it is."""
    x, m = random.normal(size=(2, n))
    column = {
        "normal": m,
        "skewed": np.exp(m),
        "rare": m > 2,
        "six rare": np.where(m > 1.5, random.integers(1, 7, n), 0).astype(str),
    }[marker]
    signal = m if marker in ("normal", "skewed") else 3 * (m > (2 if marker == "rare" else 1.5))
    power, chance = np.exp(0.5 * x + effect * signal), random.random(n)
    event = chance < 1 - 0.8**power
    with np.errstate(invalid="ignore"):
        onset = -np.log(1 - (1 - (1 - chance) ** (1 / power)) / 0.2)
    time = np.where(event, onset, random.exponential(np.exp(-m)))
    loss = random.exponential(3 * np.exp(-0.7 * m * lost_by_marker), n)
    status = np.where(loss < time, 0, np.where(event, 1, 2))
    data = {"x": x, "m": column, "time": np.minimum(time, loss), "status": status}
    outcome = rg.Survival("time", "status", 1, event=1)
    return rg.compare(data, outcome, models={"a": "x", "b": "x + m"}, **_TEST_ONLY)


def late_effect(random, effect, n=1000):
    x, m = random.normal(size=(2, n))
    time = random.exponential(30 * np.exp(-x - effect * m))
    time = np.where(time < 5, time, 5 + random.exponential(20 * np.exp(-x - m)))
    data = {"x": x, "m": m, "time": np.minimum(time, 40), "died": time < 40}
    options = _TEST_ONLY | {"measures": ["lr_test", "auc", "brier"]}
    return rg.compare(
        data, rg.Survival("time", "died", 5), models={"a": "x", "b": "x + m"}, **options
    )


def miscalibrated_score(random, effect, n=500):
    x, m = random.normal(size=(2, n))
    data = {"m": m, "a": expit(x), "y": random.random(n) < expit(-1 + x + effect * m)}
    options = _TEST_ONLY | {"measures": ["lr_test", "auc", "brier"]}
    return rg.compare(data, "y", risks="a", models={"b": "logit(a) + m"}, **options)


def uneven(random, effect, design, nested, n=500, rare=False):
    """Nested formulas; or two supplied models, which are equally good if there is no effect."""
    x, m, twin = random.normal(size=(3, n))
    sizes = {
        "470 of 500 rows in one cluster": np.r_[470, np.ones(30)],
        "half the rows in one cluster": np.r_[250, np.full(25, 10)],
        "40 clusters of lognormal size": random.lognormal(0, 1.2, 40),
        "8 clusters": np.ones(8),
    }.get(design)
    if sizes is None:
        role = {
            "ten rows weighted 100 times": np.where(np.arange(n) < 10, 100, 1),
            "lognormal weights, sigma 1.5": random.lognormal(0, 1.5, n),
            "lognormal weights, sigma 0.7": random.lognormal(0, 0.7, n),
        }[design]
        shared, options = 0, {"weights": "role"}
    else:
        role = np.searchsorted(np.cumsum(sizes) / sizes.sum(), (np.arange(n) + 0.5) / n)
        shared, options = 0.5 * random.normal(size=len(sizes))[role], {"cluster": "role"}
    m = 2.0 * (m > 1.75) if rare else m
    eta = -1 + x + shared + (effect * m if nested else (0.6 + effect) * m + (0.6 - effect) * twin)
    data = {"x": x, "m": m, "role": role, "y": random.random(n) < expit(eta)}
    if nested:
        return rg.compare(data, "y", models={"a": "x", "b": "x + m"}, **options, **_TEST_ONLY)
    data |= {"a": expit(-1 + x + 0.6 * twin), "b": expit(-1 + x + 0.6 * m)}
    options |= _TEST_ONLY | {"measures": ["auc", "brier"], "origin": "held-out"}
    return rg.compare(data, "y", risks=["a", "b"], **options)


def _designs():
    yield "competing risks; m predicts other deaths", competing, 0.25, 5, {}
    yield "competing risks; m also predicts censoring", competing, 0.25, 5, {"lost_by_marker": True}
    for marker in ("skewed", "rare", "six rare"):
        name = {"skewed": "a skewed marker", "rare": "a category of 2%"}.get(
            marker, "6 rare categories"
        )
        yield f"competing risks, 800 rows; {name}", competing, 0.4, 7, {"marker": marker, "n": 800}
    yield "m acts only after the horizon", late_effect, 0.3, 5, {}
    yield "noise added to a miscalibrated score", miscalibrated_score, 0.4, 5, {}
    weights = [
        "ten rows weighted 100 times",
        *(f"lognormal weights, sigma {s}" for s in (1.5, 0.7)),
    ]
    clusters = ["470 of 500 rows in one cluster", "half the rows in one cluster"]
    for design in [*weights, *clusters, "40 clusters of lognormal size", "8 clusters"]:
        yield f"{design}; nested formulas", uneven, 0.8, 7, {"design": design, "nested": True}
        yield f"{design}; supplied risks", uneven, 0.6, 7, {"design": design, "nested": False}
    for design in weights[1:]:
        options = {"design": design, "nested": True, "rare": True}
        yield f"{design}; a category of 4%", uneven, 1, 7, options


def rates(study, effect, studies, options):
    """The percentages of studies with any claim, with a test that rejects, and with no test."""
    found = []
    for seed in range(studies):
        result = study(np.random.default_rng([seed, effect > 0]), effect, **options)
        verdict = result.verdict("b")
        found.append([verdict in ("gain", "loss"), verdict == "information", verdict == "untested"])
    claimed, informative, withheld = 100 * np.mean(found, axis=0)
    return claimed, claimed + informative, withheld


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--quick", action="store_true", help="A few studies, and publish nothing.")
    parser.add_argument("--only", default="", help="The designs whose name holds this text.")
    options = parser.parse_args()
    count, rows = 4 if options.quick else options.studies, []
    for name, study, effect, limit, arguments in _designs():
        if options.only in name:
            claimed, rejected, withheld = rates(study, 0, count, arguments)
            power = rates(study, effect, count // 4, arguments)[0]
            rows += [
                (name, "claims for a useless marker, %", claimed, count, f"<= {limit}"),
                (name, "tests that reject for it, %", rejected, count, ""),
                (name, "verdicts withheld, %", withheld, count, ""),
                (name, "claims for a real marker, %", power, count // 4, ""),
            ]
            print(
                f"{name:60} {claimed:5.1f} {rejected:5.1f} {withheld:5.1f} {power:5.1f}", flush=True
            )
    if not options.quick:
        table = pd.DataFrame(rows, columns=["design", "quantity", "value", "studies", "target"])
        publish("claims", table.round(1).itertuples(index=False))


if __name__ == "__main__":
    main()
