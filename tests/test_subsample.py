"""Resamples over a subsample stand for those of a large cohort."""

import numpy as np
import pytest
from cohorts import OUTCOMES, simulate, values
from pytest import approx

import riskgain as rg
from riskgain.inference import subsample
from riskgain.numerics.draws import poisson_counts, poisson_tables


@pytest.fixture
def both_ways(monkeypatch):
    """A comparison with the limits scaled down to a small cohort, and one resampled whole."""

    def run(data, outcome, **options):
        whole = rg.compare(data, outcome, **options)
        for name, value in {
            "LARGE_COHORT": 0,
            "_OF_AN_OUTCOME": 400,
            "_IN_A_SUBGROUP": 200,
        }.items():
            monkeypatch.setattr(subsample, name, value)
        monkeypatch.setattr(subsample, "_AT_THE_ENDS", 30)
        part = rg.compare(data, outcome, **options)
        assert any("weighted to stand for all" in note for note in part.notes)
        return part, whole

    return run


def test_a_unit_is_drawn_as_often_as_it_stands_for():
    counts = poisson_counts(0, 0, 4000, np.array([0, 3, 7], np.uint8), poisson_tables(8))
    assert counts.mean(axis=0) == approx([1, 8, 128], rel=0.04)
    assert counts.var(axis=0) == approx([1, 8, 128], rel=0.08)


@pytest.mark.parametrize(
    ("outcome", "options"),
    [
        ("binary", {"models": ["x", "x + noise", "x + m"]}),
        ("censored", {"models": ["x + strata(site)", "x + noise + strata(site)"]}),
        ("competing", {"risks": ["old", "new"], "weights": "w", "by": "site"}),
        ("binary", {"risks": ["old", "new"], "cluster": "family", "prevalence": 0.1}),
    ],
)
def test_standard_errors_are_the_whole_bootstraps(both_ways, outcome, options):
    measures = ["auc", "brier", "oe_ratio", "calibration_slope", "ev"]
    part, whole = both_ways(
        simulate(12_000), OUTCOMES[outcome], measures=measures, bootstrap=300, **options
    )
    assert values(part, "apparent") == approx(values(whole, "apparent"), nan_ok=True)
    errors = values(whole, "se")
    ratios = [se / errors[key] for key, se in values(part, "se").items() if errors[key] > 0]
    # The resamples' own chance moves a ratio by about 6%, and more for a gain near zero.
    assert np.median(ratios) == approx(1, abs=0.08)
    assert min(ratios) > 0.7 and max(ratios) < 1.4


def test_every_measure_and_curve_has_its_interval(both_ways):
    options = {"models": ["x", "x + m"], "measures": "all", "bootstrap": 20}
    part, whole = both_ways(simulate(6000), OUTCOMES["censored"], **options)
    assert [row.lower is None for row in part.rows] == [row.lower is None for row in whole.rows]
    assert part.curves("calibration").lower.notna().all()
