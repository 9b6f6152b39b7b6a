"""Copies of a row across folds, and training rows among the test data."""

import numpy as np
import pandas as pd
import pytest
from cohorts import OUTCOMES, read, simulate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from sksurv.tree import SurvivalTree

import riskgain as rg

DATA = simulate()
QUICK = {"bootstrap": 0, "measures": "auc", "n_jobs": 1}
NEAREST = KNeighborsClassifier(1)


def has_copies(result):
    return any("are copies" in note for note in result.notes)


def coarse(seed, n=600, strength=1):
    """Few values, in columns that depend on each other."""
    random = np.random.default_rng(seed)
    age, sex, stage = random.integers([[40], [0], [0]], [[80], [2], [4]], (3, n))
    y = strength * ((age - 65) / 10 + stage - 1.5) + random.logistic(size=n) > 0
    return pd.DataFrame({"age": age, "square": age**2, "sex": sex, "stage": stage, "y": y})


@pytest.mark.parametrize("columns", [["noise"], ["noise", "w", "site"]])
@pytest.mark.parametrize("cluster", [None, "visit"])
def test_copies_stay_in_one_fold(columns, cluster):
    events = DATA[DATA.y == 1]
    data = pd.concat([DATA, events.sample(500, replace=True, random_state=0)], ignore_index=True)
    data = data[[*columns, "y"]].assign(visit=data.index)
    models = {"tree": (DecisionTreeClassifier(), " + ".join(columns))}
    result = rg.compare(data, "y", models=models, cluster=cluster, repeats=1, **QUICK)
    found = result.get("auc")
    assert has_copies(result) and found.lower < 0.5 < found.upper
    assert result.record.sample.clusters == 400


def test_copies_of_timed_rows():
    data = pd.concat([DATA, *[DATA[DATA.died == 1]] * 4])
    models = {"tree": (SurvivalTree(), ["noise", "w"])}
    result = rg.compare(data, OUTCOMES["censored"], models=models, folds=3, repeats=1, **QUICK)
    assert has_copies(result) and result.get("auc").estimate < 0.6


def test_coarse_events_five_times_are_copies_too():
    data = coarse(0, strength=0)
    data = pd.concat([data, *[data[data.y]] * 4])
    result = rg.compare(data, "y", models={"tree": DecisionTreeClassifier()}, repeats=1, **QUICK)
    assert result.record.sample.clusters == 600 and result.get("auc").estimate < 0.56


@pytest.mark.parametrize("strength", [0, 1, 1000])
@pytest.mark.parametrize("formula", ["stage", "age + square", "age + square + sex + stage"])
def test_chance_repeats_are_neither_copies_nor_training_rows(strength, formula):
    for seed in range(3):
        first, second = (coarse(seed + k, 100 * 3**seed, strength) for k in (0, 10))
        result = rg.compare(first, "y", models=[formula], folds=2, repeats=1, **QUICK)
        assert not has_copies(result)
        result = rg.compare(first, "y", models=[formula], test_data=second, **QUICK)
        assert result.record.validation.id == "external"


def test_halves_of_real_data_are_external():
    data = read("pima")
    result = rg.compare(data[:150], "type", models=["age + bmi"], test_data=data[150:], **QUICK)
    assert result.record.validation.id == "external"


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (DATA.sample(frac=1, random_state=0), "are the rows that the models were fitted on"),
        (DATA[::2], "are the rows that the models were fitted on"),
        (pd.concat([DATA[:60], simulate(seed=1)]), "60 of the 460 test rows"),
        (DATA[::2].astype({"x": "float32", "noise": "float32"}), "are the rows"),
    ],
)
@pytest.mark.parametrize("model", [(NEAREST, ["noise", "x"]), "site"])
def test_training_rows_in_the_test_data_are_recognised(test, message, model):
    result = rg.compare(DATA, "y", models={"a": "1", "b": model}, test_data=test, **QUICK)
    assert result.record.validation.id == "fitted-here" and result.verdict("b") == "untested"
    assert any(message in note for note in result.notes)
    assert "other patients" not in str(result)


def test_shared_clusters_are_recognised():
    test, options = simulate(seed=1), {"models": ["x", "x + m"], "cluster": "family", **QUICK}
    result = rg.compare(DATA, "y", test_data=test, **options)
    assert result.record.validation.id == "fitted-here"
    assert any("values of 'family'" in note for note in result.notes)
    apart = rg.compare(DATA, "y", test_data=test.assign(family=test.family + 1000), **options)
    assert apart.record.validation.id == "external"


def test_copies_stay_together_among_the_complete_rows():
    data = DATA[["noise", "w", "y"]].assign(w=DATA.w.where(DATA.index >= 40))
    data = pd.concat([data, *[data[data.y == 1]] * 4], ignore_index=True)
    models = {"tree": (DecisionTreeClassifier(), "noise + w")}
    result = rg.compare(data, "y", models=models, repeats=1, **QUICK)
    assert result.tables("complete_rows").estimate[0] < 0.6


def test_copies_stay_together_in_picking_the_best_marker():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 40))).add_prefix("P")
    data = noise.assign(y=DATA.y[:200])
    data = pd.concat([data, *[data[data.y == 1]] * 4], ignore_index=True)
    screen = rg.markers(data, "y", "P*", bootstrap=0, leaders=2, n_jobs=1)
    compared = rg.compare(data, "y", models={"none": "1", "best": "best(1, 'P*')"}, **QUICK)
    gain = compared.get("auc", model="best", reference="none")
    found = screen.tables("best_marker").set_index("measure").loc["auc"]
    assert has_copies(screen)
    assert [found.difference, found.se] == pytest.approx([gain.estimate, gain.se])
