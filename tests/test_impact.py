"""Who is tested, who is treated, and what that prevents."""

import numpy as np
import pytest
from cohorts import OUTCOMES, simulate
from pytest import approx

import riskgain as rg

POLICY = {"cuts": 0.3, "test_if": (0.1, 0.3), "risk_reduction": 0.25, "n_jobs": 1}
AT_CUTS = ("extra_treated", "events_prevented", "number_needed_to_screen")


def run(data, outcome="y", **options):
    return rg.compare(
        data, outcome, **({"risks": ["old", "new"], "bootstrap": 0} | POLICY | options)
    )


def test_a_policy_by_hand():
    data = simulate(tied=True)
    result, w = run(data, weights="w", test_if=(0.2, 0.5)), data.w / data.w.sum()
    tested = (data.old >= 0.2) & (data.old < 0.5)
    move = 1 * (data.new.where(tested, data.old) >= 0.3) - (data.old >= 0.3)
    assert result.get("tested").estimate == approx(w @ tested)
    assert result.get("extra_treated").estimate == approx(w @ move)
    assert result.get("events_prevented").estimate == approx(0.25 * w @ (move * data.y))
    assert result.get("flagged", "new").estimate == approx(w @ (data.new >= 0.3))
    assert run(data, test_if=None).get("tested").estimate == approx(1)


@pytest.mark.parametrize("kind", ["binary", "competing"])
def test_the_errors_are_those_of_the_bootstrap(kind):
    data = simulate(1500)
    result = run(data, OUTCOMES[kind])
    outcome = data.y
    if kind == "competing":
        outcome = rg.Survival(data.time, data.status, 1.0, event=1, censoring="marginal")
    options = {"reference": data.old, "at": 0.3, "test_if": (0.1, 0.3), "risk_reduction": 0.25}
    for name in AT_CUTS[1:]:
        resampled = getattr(rg, name)(outcome, data.new, bootstrap=1000, n_jobs=1, **options)
        row = result.get(name)
        assert resampled.estimate == approx(row.estimate)
        assert resampled.upper - resampled.lower == approx(row.upper - row.lower, rel=0.15)
        assert row.lower < row.estimate < row.upper and row.p_value is None


def test_the_number_needed_may_be_unbounded_or_absent():
    data = simulate()
    unsure = run(data.assign(new=data.old ** np.exp(0.1 * data.noise - 0.02)), test_if=None)
    prevented, needed = (unsure.get(name) for name in AT_CUTS[1:])
    assert prevented.lower < 0 < prevented.upper
    assert needed.upper is None and needed.lower == approx(1 / prevented.upper)
    harmful = run(data, test_if=(0.3, 1))
    assert harmful.get("number_needed_to_screen").estimate is None
    assert "no benefit shows" in " ".join(repr(harmful).split())


@pytest.mark.parametrize("scheme", [{"bootstrap": 40}, {"folds": 3}])
def test_it_is_corrected_and_stays_the_ratio_of_its_terms(scheme):
    models = {"old": "x", "new": "x + m + noise"}
    result = run(simulate(), risks=None, models=models, measures=AT_CUTS[2], **scheme)
    tested, _, prevented, needed = map(result.get, ("tested", *AT_CUTS))
    assert needed.estimate == approx(tested.estimate / prevented.estimate)
    assert needed.lower < needed.estimate < needed.upper and needed.p_value is None
    assert "folds" in scheme or prevented.estimate != prevented.apparent


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_if": (0.3, 0.1)}, "lower end first"),
        ({"test_if": (5, 10)}, "from 0 to 1"),
        ({"risk_reduction": 25}, "write 0.25"),
        ({"risks": "new"}, "needs two models"),
        ({"measures": "auc"}, "a measure of impact"),
        ({"risk_reduction": None, "measures": "events_prevented"}, "needs risk_reduction="),
    ],
)
def test_a_policy_that_cannot_apply_is_refused(options, message):
    with pytest.raises(rg.InputError, match=message):
        run(simulate(), **options)


def test_weighted_counts_say_what_they_sum_to(tmp_path):
    text = run(simulate(), weights="w").save(tmp_path / "a.md")[0].read_text("utf-8")
    assert "sum to the 400 patients analysed" in text
