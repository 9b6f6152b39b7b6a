"""The detection rate and average precision."""

import numpy as np
import pytest
from cohorts import simulate
from pytest import approx
from sklearn.metrics import average_precision_score, roc_curve

import riskgain as rg


@pytest.mark.parametrize("tied", [False, True])
def test_both_match_their_definitions(tied):
    data = simulate(tied=tied)
    options = {"weights": data.w, "bootstrap": 0}
    expected = average_precision_score(data.y, data.new, sample_weight=data.w)
    assert rg.average_precision(data.y, data.new, **options).estimate == approx(expected)
    false, true, _ = roc_curve(data.y, data.new, sample_weight=data.w)
    for specificity in (0.5, 0.9, 0.99):
        found = rg.detection_rate(data.y, data.new, specificity=specificity, **options)
        assert found.estimate == approx(np.interp(1 - specificity, false, true))


def test_a_specificity_on_a_step_takes_its_top():
    y = [0] * 9 + [1, 1, 0, 1]
    assert rg.detection_rate(y, range(13), bootstrap=0).estimate == 1
    assert rg.detection_rate(y, [0] * 13, bootstrap=0).estimate == approx(0.1)
    with pytest.raises(rg.InputError, match="specificity"):
        rg.detection_rate(y, range(13), specificity=90)
