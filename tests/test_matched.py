"""Matched case-control sets."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import minimize
from scipy.special import logsumexp

import riskgain as rg

MODELS = {"base": "x", "more": "x + m"}


def study(sets=60, most_cases=3, seed=0):
    random, parts = np.random.default_rng(seed), []
    for label in range(sets):
        y = np.repeat([1, 0], [random.integers(1, most_cases + 1), random.integers(1, 4)])
        age = random.normal()
        x, m = random.normal([[3 * age], [0]], 1, (2, len(y))) + np.outer([0.5, 0.8], y)
        parts.append(pd.DataFrame({"set": f"s{label}", "y": y, "x": x, "m": m, "age": age}))
    return pd.concat(parts).sample(frac=1, random_state=0, ignore_index=True)


def run(data, **options):
    options = {"models": MODELS, "matched": "set", "bootstrap": 0, "n_jobs": 1} | options
    return rg.compare(data, "y", **options)


def by_enumeration(data, columns):
    """The conditional likelihood's maximum, from every way to choose each set's cases."""
    sums = []
    for _, own in data.groupby("set"):
        x = own[columns].to_numpy()
        subsets = combinations(range(len(own)), own.y.sum())
        sums.append(np.array([x[list(s)].sum(axis=0) for s in subsets]) - x[own.y == 1].sum(axis=0))
    fit = minimize(lambda b: sum(logsumexp(s @ b) for s in sums), np.zeros(len(columns)), tol=1e-9)
    shares = [np.exp(s @ fit.x - logsumexp(s @ fit.x)) for s in sums]
    information = sum(np.cov(s.T, aweights=p, ddof=0) for s, p in zip(sums, shares, strict=True))
    return fit.x, -fit.fun, np.sqrt(np.diag(np.linalg.inv(np.atleast_2d(information))))


def test_the_fit_is_the_exact_conditional_one():
    data = study()
    result = run(data)
    beta, high, errors = by_enumeration(data, ["x", "m"])
    table = result.coefficients.query("model == 'more'")
    assert list(table.coefficient) == approx(beta, abs=1e-5)
    assert list(table.se) == approx(errors, rel=1e-4)
    assert result.get("lr_test").statistic == approx(2 * (high - by_enumeration(data, ["x"])[1]))
    assert {row.measure for row in result.rows} == {"auc", "lr_test"}
    assert result.record.sample.risk is None and not result.record.fits


def test_a_large_set_does_not_overflow():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"set": np.arange(1800) % 3, "x": random.normal(size=1800)})
    data["y"] = random.logistic(size=1800) < 3 * data.x
    found = run(data, models={"a": "x"}).coefficients.coefficient[0]
    plain = run(data, models={"a": "x + C(set)"}, matched=None).coefficients.coefficient[0]
    assert found == approx(plain, rel=0.01)


def test_the_auc_counts_pairs_within_sets_and_its_error_is_the_jackknifes():
    data = study(150)
    pairs = data[data.y == 1].merge(data[data.y == 0], on="set")
    wins = (pairs.x_x > pairs.x_y).groupby(pairs.set).agg(["sum", "size"])
    found = run(data, models=None, scores="x").get("auc")
    assert found.estimate == approx(wins["sum"].sum() / len(pairs))
    without = (wins["sum"].sum() - wins["sum"]) / (len(pairs) - wins["size"])
    assert found.se == approx(np.sqrt(149 * without.var(ddof=0)), rel=0.02)
    resampled = run(data, models={"a": "x"}, bootstrap=400).get("auc")
    assert (resampled.apparent, resampled.se) == approx((found.estimate, found.se), rel=0.1)


def test_a_gain_is_corrected_and_reported(tmp_path):
    result = run(study(120), bootstrap=50)
    assert result.verdict("more") == "gain"
    assert "AUC within sets" in repr(result)
    assert "conditional logistic" in result.save(tmp_path / "a.md")[0].read_text("utf-8")
    with pytest.raises(rg.InputError, match="no intercept"):
        result.equation("more")


def test_with_weights_the_sets_are_clusters():
    data = study().assign(w=lambda d: np.where(d.y, 1, 20))
    assert run(data, weights="w").rows == run(data, weights="w", matched=None, cluster="set").rows


def test_a_prevalence_is_refused_for_clusters_that_are_matched_sets():
    options = {"matched": None, "cluster": "set", "prevalence": 0.1}
    with pytest.raises(rg.InputError, match="they are matched sets"):
        run(study(most_cases=1), **options)
    shuffled = study(most_cases=1).assign(set=lambda d: np.sort(d.set))
    assert run(shuffled, **options).get("auc", "more").estimate > 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": {"a": "x + age"}}, "'age' adds nothing within the matched sets"),
        ({"cuts": 0.2}, "matched= cannot go with cuts="),
        ({"prevalence": 0.2}, "matched= cannot go with prevalence="),
        ({"measures": "brier"}, "distorted by matching"),
        ({"matched": "y"}, "both a case and a control"),
        ({"models": {"a": "lasso(x, m)"}}, "plain formulas"),
    ],
)
def test_what_matching_rules_out_is_refused(options, message):
    with pytest.raises(rg.InputError, match=message):
        run(study(), **options)
