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
from riskgain.measures import catalogue
from riskgain.measures.views import Predictions, View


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


def test_a_difference_gets_twice_the_variance_of_its_out_of_fold_risks():
    # With so many rows the folds' fits are nearly the true models.
    data = simulate(20_000)
    options = {"measures": "brier", "bootstrap": 0}
    result = rg.compare(data, "y", models={"a": "x", "b": "m"}, folds=10, **options)
    risks = {name: expit(np.polyval(fit, data[name])) for name, fit in _logistic(data).items()}
    plain = rg.brier(data.y, risks["m"], reference=risks["x"])
    found = result.get("brier", "b", reference="a")
    assert found.se == approx(2**0.5 * plain.se, rel=0.01)
    assert found.upper - found.lower == approx(2 * 1.959964 * found.se)
    assert result.record.settings["repeats"] == 1


def _logistic(data):
    import statsmodels.api as sm

    return {
        name: sm.Logit(data.y, sm.add_constant(data[name])).fit(disp=0).params.to_numpy()[::-1]
        for name in ("x", "m")
    }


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
