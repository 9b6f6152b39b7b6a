"""Sites, subgroups, matched sets and impact: do intervals cover, and are false claims rare?

python benchmarks/validity/sites.py [PART ...] [--studies N] [--quick]
"""

import argparse
import itertools
import sys

import numpy as np
import pandas as pd
from designs import publish
from scipy.special import expit, logit

import riskgain as rg

MODELS = {"old": "x", "new": "x + m"}
PARTS = ["5", "20", "small", "claims", "subgroups", "designs"]
QUIET = {"bootstrap": 0, "n_jobs": 1}
#: A site's intercept and its effects of x and m are independent normals.
MEANS = np.array([-1.3, 1.0, 0.6])
SPREADS = {"somewhat": np.array([0.3, 0.2, 0.12]), "much": np.array([0.5, 0.3, 0.3])}
GRID = np.linspace(-5, 5, 81)
DENSITY = np.exp(-(GRID**2) / 2) / np.exp(-(GRID**2) / 2).sum()


def nodes(count):
    points, weights = np.polynomial.hermite_e.hermegauss(count)
    return points, weights / weights.sum()


def site_population(spreads):
    """Sites' parameters with their shares, by quadrature."""
    points, weights = nodes(3)
    places = np.array(list(itertools.product(range(3), repeat=3)))
    return MEANS + spreads * points[places], weights[places].prod(axis=1)


def true_values(sites, beta):
    """The AUC and O/E that a logistic model of (1, x, m) has at each of some sites."""
    size = np.hypot(*beta[1:])
    along = sites[:, 1:] @ beta[1:] / size
    across = np.sqrt(np.maximum(np.square(sites[:, 1:]).sum(axis=1) - along**2, 0))
    points, weights = nodes(12)
    eta = (sites[:, :1] + along[:, None] * GRID)[:, :, None] + across[:, None, None] * points
    events = expit(eta) @ weights * DENSITY
    others = DENSITY - events
    pairs = (events * (others.cumsum(axis=1) - others / 2)).sum(axis=1)
    auc = pairs / (events.sum(axis=1) * others.sum(axis=1))
    return auc, events.sum(axis=1) / (expit(beta[0] + size * GRID) @ DENSITY)


def targets(sites, old, new):
    """Each pooled quantity at each site, on the scale of its pooling."""
    (auc, ratio), (before, _) = true_values(sites, new), true_values(sites, old)
    return {"AUC": logit(auc), "AUC gain": auc - before, "O/E": np.log(ratio)}


def draw_sites(random, count, spreads):
    sites = random.normal(MEANS, spreads, (count, 3))
    site = np.repeat(
        np.arange(count), random.integers(*((200, 800) if count <= 20 else (10, 50)), count)
    )
    x, m = random.normal(size=(2, len(site)))
    eta = sites[site, 0] + sites[site, 1] * x + sites[site, 2] * m
    return pd.DataFrame({"site": site, "x": x, "m": m, "y": random.logistic(size=len(x)) < eta})


def coefficients(result, name):
    fit = next(fit for fit in result.record.fits if fit.name == name)
    return np.r_[fit.intercepts, fit.slopes[0], 0][:3]


def pooling(random, count, spreads, fitted):
    """The truth is what the model that is handed over achieves in the population of sites."""
    data, options = (
        draw_sites(random, count, spreads),
        {"site": "site", "measures": ["auc", "oe_ratio"]},
    )
    if fitted:
        result = rg.compare(data, "y", models=MODELS, **options, **QUIET)
        old, new = (coefficients(result, name) for name in MODELS)
    else:
        old, new = np.array([-1.2, 0.9, 0]), MEANS
        risks = {
            "old": expit(old[0] + old[1] * data.x),
            "new": expit(new[0] + data[["x", "m"]] @ new[1:]),
        }
        result = rg.compare(data, "y", risks=risks, origin="held-out", **options, **QUIET)
    rows = {(row["measure"], row["model"], row["reference"]): row for row in pooled_rows(result)}
    found = {
        "AUC": (rows["auc", "new", None], logit),
        "AUC gain": (rows["auc", "new", "old"], float),
        "O/E": (rows["oe_ratio", "new", None], np.log),
    }
    population, shares = site_population(spreads)
    means, unseen = (
        targets(population, old, new),
        targets(random.normal(MEANS, spreads, (20, 3)), old, new),
    )
    for name, (row, scale) in found.items():
        covers = scale(row["lower"]) <= means[name] @ shares <= scale(row["upper"])
        yield f"coverage of the pooled interval (%): {name}", covers, "93 to 98"
        low, high = scale(row["prediction_lower"]), scale(row["prediction_upper"])
        inside = np.mean((low <= unseen[name]) & (unseen[name] <= high))
        yield f"new sites within the prediction interval (%): {name}", inside, ""


def pooled_rows(result):
    return next(table for table in result.record.tables if table.kind == "sites").dicts()


def marker_of_site(random, effect):
    """The marker is higher where the risk is, with or without an effect within the sites."""
    level = np.repeat(random.normal(-1.3, 0.6, 3), 400)
    x, own = random.normal(size=(2, len(level)))
    y = random.logistic(size=len(x)) < level + x + effect * own
    data = {"site": np.arange(len(x)) // 400, "x": x, "m": own + level, "y": y}
    measures = ["auc", "brier", "lr_test"]
    result = rg.compare(data, "y", models=MODELS, site="site", measures=measures, **QUIET)
    yield "claims of a gain (%)", result.verdict("new") == "gain", "" if effect else "<= 6.5"


def cohort(random, n):
    x, m = random.normal(size=(2, n))
    new = expit(-1.5 + x + 0.6 * m)
    return {"x": x, "m": m, "old": expit(-1.42 + 0.93 * x), "new": new, "y": random.random(n) < new}


def subgroups(random, factor):
    """Three columns. In a tenth of the patients, the risks are too low by a factor."""
    data = cohort(random, 1500)
    shares = {"sex": [0.5, 0.5], "region": [0.25] * 4, "ancestry": [0.1, 0.2, 0.7]}
    data |= {name: random.choice(len(p), 1500, p=p) for name, p in shares.items()}
    for name in MODELS:
        data[name] = np.where(data["ancestry"] == 0, data[name] / factor, data[name])
    measures = ["auc", "brier", "oe_ratio", "calibration_slope"]
    result = rg.compare(
        data, "y", risks=list(MODELS), by=list(shares), measures=measures, bootstrap=100, n_jobs=1
    )
    found = result.tables("subgroup_looks").query("stands_out")
    if factor == 1:
        yield "answers that name a subgroup (%)", len(found) > 0, "<= 6.5"
    else:
        named = ((found.subgroup == "ancestry=0") & (found.measure == "oe_ratio")).any()
        yield "answers that name the subgroup (%)", named, ""


def matched(random, effect):
    """150 sets of a case and two controls, whose x and m both follow the matching factor."""
    x, m = random.normal(size=(2, 150, 3)) + random.normal(size=(150, 1))
    case = (x + effect * m + random.gumbel(size=x.shape)).argmax(axis=1)
    y = case[:, None] == np.arange(3)
    data = {"set": np.arange(450) // 3, "x": x.ravel(), "m": m.ravel(), "y": y.ravel()}
    result = rg.compare(data, "y", models=MODELS, matched="set", **QUIET)
    if effect:
        row = result.coefficients.iloc[-1]
        yield "coverage (%): odds ratio", row.lower <= np.exp(effect) <= row.upper, "93 to 98"
    else:
        yield "level (%): lr_test", result.get("lr_test").p_value < 0.05, "<= 6.5"


def true_impact():
    x, m = np.meshgrid(*[np.linspace(-5, 5, 1201)] * 2)
    share = np.exp(-(x**2 + m**2) / 2)
    old, new = expit(-1.42 + 0.93 * x), expit(-1.5 + x + 0.6 * m)
    tested = (old >= 0.1) & (old < 0.3)
    move = tested * (1.0 * (new >= 0.3) - (old >= 0.3))
    tested, treated, found = (np.average(v, weights=share) for v in (tested, move, move * new))
    return {
        "extra_treated": treated,
        "events_prevented": 0.25 * found,
        "number_needed_to_screen": tested / (0.25 * found),
    }


def impact(random, truth):
    policy = {"cuts": 0.3, "test_if": (0.1, 0.3), "risk_reduction": 0.25, "measures": list(truth)}
    result = rg.compare(cohort(random, 2000), "y", risks=list(MODELS), **policy, **QUIET)
    for name, value in truth.items():
        row = result.get(name)
        covers = row.lower is not None and row.lower <= value <= (row.upper or np.inf)
        yield f"coverage (%): {name}", covers, "93 to 98"


def designs_of(part):
    """Each design's name, its study, and its share of the number of studies."""
    if part in ("5", "20"):
        count, share = int(part), 1 if part == "5" else 0.5
        for how, spreads in SPREADS.items():
            yield f"{count} sites that differ {how}, fitted", (pooling, count, spreads, True), share
        supplied = pooling, count, SPREADS["somewhat"], False
        yield f"{count} sites that differ somewhat, supplied", supplied, share
    elif part == "small":
        yield "60 sites of 10 to 50 rows, fitted", (pooling, 60, SPREADS["somewhat"], True), 0.2
    elif part == "claims":
        yield "3 sites, a marker of the site alone", (marker_of_site, 0), 0.5
        yield "3 sites, a marker with an odds ratio of 1.65", (marker_of_site, 0.5), 0.2
    elif part == "subgroups":
        yield "9 subgroups that do not differ", (subgroups, 1), 0.2
        yield "9 subgroups, one with an O/E of 2.4", (subgroups, 2.4), 0.05
    else:
        yield "150 matched sets, a useless marker", (matched, 0), 1
        yield "150 matched sets, a real marker", (matched, 0.5), 1
        yield "two-stage testing, 2,000 rows", (impact, true_impact()), 1


def rates(study, count):
    function, *arguments = study
    lines = [x for seed in range(count) for x in function(np.random.default_rng(seed), *arguments)]
    table = pd.DataFrame(lines, columns=["quantity", "value", "target"]).astype({"value": float})
    return 100 * table.groupby(["quantity", "target"], sort=False).value.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    if options.quick:
        found = rates((pooling, 5, SPREADS["somewhat"], False), 200)
        print(found.round(1).to_string())
        sys.exit(not found.min() >= 88)
    for part in options.parts:
        for design, study, share in designs_of(part):
            count = round(share * options.studies)
            found = rates(study, count).round(1).items()
            publish("sites", [(design, name, value, count, goal) for (name, goal), value in found])


if __name__ == "__main__":
    main()
