"""Repeated cross-validation: its folds, its ranking within them, and its intervals."""

import numpy as np
import pandas as pd
import pytest
from cohorts import OUTCOMES, simulate
from pytest import approx
from scipy.special import expit
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

import riskgain as rg
from riskgain.cohort.cohort import Cohort, Masses, time_order
from riskgain.inference.analysis import Model
from riskgain.measures import catalogue
from riskgain.measures.views import Predictions, View
from riskgain.validation.instability import instability


def view_of(data, timed, weights=None):
    weights = data.w.to_numpy() if weights is None else weights
    if timed:
        cohort = Cohort(data.died.to_numpy(np.int8), weights, time=data.time.to_numpy(), horizon=1)
    else:
        cohort = Cohort(data.y.to_numpy(np.int8), weights)
    folds = (data.family % 4).to_numpy(np.uint16)
    return View(Predictions(data.new.to_numpy()[None].copy(), folds=folds), Masses(cohort))


@pytest.fixture
def data():
    data = simulate(80, tied=True)
    return data.iloc[time_order(data.time.to_numpy(), data.died.to_numpy())]


@pytest.mark.parametrize("measure", ["auc", "c_harrell"])
def test_only_pairs_from_the_same_fold_count(data, measure):
    fold, risk, w, time = (x.to_numpy() for x in (data.family % 4, data.new, data.w, data.time))
    if measure == "auc":
        comparable = np.outer(data.y == 1, data.y == 0)
    else:
        failed = (data.died == 1).to_numpy() & (time <= 1)
        comparable = failed[:, None] & (
            (time[:, None] < time) | ((time[:, None] == time) & ~failed)
        )
    pairs = comparable * (fold[:, None] == fold) * np.outer(w, w)
    expected = (pairs * (1 + np.sign(risk[:, None] - risk)) / 2).sum() / pairs.sum()
    found = catalogue(False)[measure].values(view_of(data, measure == "c_harrell"))
    assert found[0, 0] == approx(expected)


@pytest.mark.parametrize(("name", "timed"), [("auc", False), ("auc", True), ("c_uno", True)])
def test_influence_within_folds_is_the_effect_of_nudging_a_weight(data, name, timed):
    measure, view = catalogue(False)[name], view_of(data, timed)
    nudged = [data.w.to_numpy() * (1 + 1e-6 * row) for row in np.eye(len(data))]
    changes = [measure.values(view_of(data, timed, w))[0, 0] for w in nudged]
    expected = (np.array(changes) - measure.values(view)[0, 0]) / 1e-6
    assert measure.influence(view, 0)[0] == approx(expected, abs=1e-6)


def test_a_null_model_across_sites_of_differing_risk_ranks_as_chance():
    random, site = np.random.default_rng(0), np.arange(1200) % 12
    data = {"site": site, "x": random.normal(size=1200)}
    data["y"] = random.random(1200) < expit(np.linspace(-2.5, 0.5, 12))[site]
    models = {"null": (DummyClassifier(), ["x"])}
    result = rg.compare(data, "y", models=models, cluster="site", bootstrap=0)
    assert result.get("auc").estimate == approx(0.5)
    assert not any("reversed" in note for note in result.notes)


def test_a_third_model_leaves_a_nested_pair_its_test():
    formulas = {"a": "x", "b": "x + m"}
    alone = rg.compare(simulate(1500), "y", models=formulas, bootstrap=0)
    models = formulas | {"bayes": (GaussianNB(), ["x", "m"])}
    mixed = rg.compare(simulate(1500), "y", models=models, bootstrap=0)
    assert mixed.get("lr_test").p_value == alone.get("lr_test").p_value
    assert mixed.verdict("b") == mixed.verdict("bayes") == "gain"
    assert mixed.get("auc", "b", reference="a").p_value is None
    assert mixed.get("auc", "bayes", reference="a").p_value < 0.05


def stretch(result, data, model, reference):
    """The variance of a difference in Brier score, over that of its out-of-fold risks."""
    plain = rg.brier(data.y, result.risks[model], reference=result.risks[reference])
    return (result.get("brier", model, reference=reference).se / plain.se) ** 2


def test_training_adds_no_variance_to_a_steady_difference():
    data = simulate(20_000)
    models, options = {"a": "x", "b": "m"}, {"measures": "brier", "bootstrap": 0}
    result = rg.compare(data, "y", models=models, folds=10, **options)
    found = result.get("brier", "b", reference="a")
    assert stretch(result, data, "b", "a") == approx(1, abs=0.01)
    assert found.upper - found.lower == approx(2 * 1.959964 * found.se)
    assert result.record.settings["repeats"] == 1


@pytest.mark.parametrize("repeats", [1, 3])
def test_training_doubles_the_variance_of_a_difference_that_is_all_noise(repeats):
    noise = np.random.default_rng(77).normal(size=(30, 2000))
    data = simulate(2000).assign(**{f"n{j}": column for j, column in enumerate(noise)})
    models = {"a": "x", "b": "x + " + " + ".join(f"n{j}" for j in range(30))}
    result = rg.compare(data, "y", models=models, repeats=repeats, measures="brier", bootstrap=0)
    assert 1.7 < stretch(result, data, "b", "a") < 2.3


def test_one_pass_of_a_learner_is_taken_to_be_all_noise():
    data, models = simulate(), {"a": "x", "b": (GaussianNB(), ["x", "m"])}
    result = rg.compare(data, "y", models=models, repeats=1, measures="brier", bootstrap=0)
    assert stretch(result, data, "b", "a") == approx(2)


@pytest.mark.parametrize(
    ("by_fold", "opaque", "covariance"), [(False, True, 0.5), (True, True, 1), (False, False, 1)]
)
def test_only_a_learners_scatter_counts_by_half(by_fold, opaque, covariance):
    random, versions = np.random.default_rng(0), []
    steady = random.normal(size=2000)
    for _ in range(3):
        folds = random.permutation(2000).astype(np.uint16) % 10
        size = random.choice([0, 2**0.5], 10)[folds] if by_fold else 1
        gap = steady + size * random.normal(size=2000)
        versions.append([Model(Predictions(own[None], folds=folds)) for own in (gap, 0 * gap)])
    found = instability(versions, np.ones(2000), opaque)
    assert found.share == approx(0.5, abs=0.1)
    assert found.covariance == covariance


def test_a_scores_scale_in_each_fold_is_no_instability():
    random, versions = np.random.default_rng(0), []
    new, old = random.normal(size=(2, 2000))
    for _ in range(3):
        folds = random.permutation(2000).astype(np.uint16) % 10
        scores = new * random.uniform(1, 9, 10)[folds] + folds, old
        versions.append([Model(Predictions(own[None], False, folds=folds)) for own in scores])
    assert instability(versions, np.ones(2000), True).share < 0.02


def test_few_events_get_fewer_folds_and_are_told():
    data = simulate()
    data = pd.concat([data[data.y == 0], data[data.y == 1][:6]])
    result = rg.compare(data, "y", models={"bayes": (GaussianNB(), ["x"])}, bootstrap=0)
    assert result.record.settings["folds"] == 6
    assert any("6 folds, not 10" in note for note in result.notes)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_formulas_can_be_cross_validated_for_every_outcome(outcome):
    options = {"models": ["x", "x + m + site"], "folds": 5, "repeats": 2, "bootstrap": 20}
    result = rg.compare(simulate(), OUTCOMES[outcome], **options)
    assert result.verdict("x + m + site") == "gain"
    assert result.rows == rg.compare(simulate(), OUTCOMES[outcome], n_jobs=1, **options).rows


def test_a_repeat_without_an_interval_is_allowed_for_or_explained():
    options = {"models": ["x", "x + noise"], "folds": 5, "cuts": [0.05, 0.5], "bootstrap": 0}
    for seed in range(3):
        result = rg.compare(
            simulate(150, seed), "y", measures=["sensitivity", "nri", "auc"], **options
        )
        for row in result.rows:
            assert (row.lower is not None) == bool(row.se)
            assert row.lower is not None or row.note
            assert row.estimate == 0 or "do not differ" not in (row.note or "")


def test_models_that_agree_only_in_the_first_repeat_are_not_identical():
    models = {"old": "x", "new": "x + lasso(noise, penalty=0.05)"}
    options = {"models": models, "folds": 4, "measures": ["auc", "brier"], "bootstrap": 0}
    data, verdicts = simulate(200, 1), set()
    for seed in (3, 10):
        result = rg.compare(data, "y", seed=seed, **options)
        differ = result.get("brier", "new", reference="old").estimate != 0
        assert (result.verdict("new") == "identical") != differ
        verdicts.add(result.verdict("new"))
    assert verdicts == {"identical", "unclear"}


def test_one_pass_over_stacked_sets_doubles_the_variance_in_each():
    data = simulate(300)
    nudged = data.assign(m=data.m + 1e-6 * (data.index == 0))
    options = {"models": ["x", "x + m"], "folds": 5, "repeats": 1, "measures": "auc"}
    errors = [
        rg.compare(
            pd.concat([own.assign(imp=number + 1) for number, own in enumerate(sets)]),
            "y",
            imputed="imp",
            **options,
        )
        .get("auc", "x + m", reference="x")
        .se
        for sets in ([data, nudged], [data, nudged, data, nudged])
    ]
    assert errors[0] == approx(errors[1])


def test_clusters_that_stand_out_cost_degrees_of_freedom_under_cross_validation_too():
    data = simulate().assign(ward=np.arange(400) % 25)
    data["new"] = data.new.where(data.ward < 2, data.old)
    data["marker"] = data.m * (data.ward < 2)
    options = {"cluster": "ward", "measures": "brier", "bootstrap": 0}
    supplied = {"risks": ["old", "new"], "origin": "held-out", **options}
    plain = rg.compare(data, "y", **supplied).get("brier", "new", reference="old")
    result = rg.compare(data, "y", models=["x"], folds=5, **supplied)
    assert result.get("brier", "new", reference="old").p_value == approx(plain.p_value)
    result = rg.compare(data, "y", models=["x", "x + marker"], folds=5, **options)
    fitted = result.get("brier", "x + marker", reference="x")
    assert (fitted.upper - fitted.estimate) / fitted.se > 2.2
