import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

import riskgain as rg

GROUPS = rg.Groups("group", ["good", "fair", "poor"])
MEANS, SDS = np.array([0, 1, 2]), np.array([1, 1.2, 1.4])


def normal_groups(n, seed=0):
    random = np.random.default_rng(seed)
    group = random.choice(3, n, p=[0.3, 0.3, 0.4])
    return {"group": np.array(GROUPS.order)[group], "x": random.normal(MEANS[group], SDS[group])}


def true_posterior(x, prevalence):
    joint = norm.pdf(x, MEANS, SDS) * (prevalence or [0.3, 0.3, 0.4])
    return joint / joint.sum()


@pytest.mark.parametrize("prevalence", [None, [0.7, 0.2, 0.1]])
def test_posteriors_approach_the_truth(prevalence):
    result = rg.prognosis(
        normal_groups(100_000), GROUPS, "x", values=[-1, 1, 3], prevalence=prevalence
    )
    for x in (-1, 1, 3):
        found = [result.get("posterior", at=x, group=group).estimate for group in GROUPS.order]
        assert found == approx(true_posterior(x, prevalence), abs=0.015)
    ratio = result.get("likelihood_ratio", at=1, group="poor vs good")
    assert ratio.estimate == approx(norm.pdf(1, 2, 1.4) / norm.pdf(1), rel=0.04)


@pytest.mark.parametrize("prevalence", [None, [0.7, 0.2, 0.1]])
def test_intervals_cover(prevalence):
    truth, covered = true_posterior(1, prevalence)[2], 0
    for seed in range(200):
        result = rg.prognosis(
            normal_groups(500, seed), GROUPS, "x", values=1, prevalence=prevalence
        )
        row = result.get("posterior", group="poor")
        covered += row.lower < truth < row.upper
    assert 180 <= covered <= 198


def test_two_groups_and_a_discrete_marker_give_the_textbook_ratio():
    data = {
        "ill": np.repeat([1, 1, 0, 0], [80, 20, 30, 270]),
        "test": np.repeat(["+", "neg", "+", "neg"], [80, 20, 30, 270]),
    }
    result = rg.prognosis(data, "ill", "test", values="+", prevalence=0.05)
    ratio, se = result.get("likelihood_ratio"), np.sqrt(1 / 80 - 1 / 100 + 1 / 30 - 1 / 300)
    assert (ratio.estimate, ratio.upper) == approx((8, 8 * np.exp(1.959964 * se)))
    odds = 8 * 0.05 / 0.95
    assert result.get("posterior", group=1).estimate == approx(odds / (1 + odds))


@pytest.mark.parametrize(
    "figures", [{"frequencies": [0.1, 0.2, 0.4]}, {"likelihood_ratios": [2, 4]}]
)
def test_published_figures(figures):
    table = rg.prognosis(prevalence=[0.5, 0.3, 0.2], **figures).table
    assert list(table.estimate) == approx([5 / 19, 6 / 19, 8 / 19, 2, 4, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": 50}, "observed range"),
        ({"prevalence": [0.5, 0.3, 0.3]}, "sum to 1.1"),
        ({"frequencies": [1, 2, 3]}, "without data"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.prognosis(normal_groups(200), GROUPS, "x", **options)


def test_values_may_be_any_iterable():
    data = normal_groups(300)
    data["sign"] = np.where(data["x"] > 1, "high", "low")
    for marker, given, listed in [("sign", {"low"}, ["low"]), ("x", iter([0, 1]), [0, 1])]:
        found, expected = (rg.prognosis(data, GROUPS, marker, values=v) for v in (given, listed))
        assert found.rows == expected.rows and found.record.settings["values"] == listed


def test_chances_of_groups_in_no_order_ask_for_the_order():
    with pytest.raises(rg.InputError, match="order="):
        rg.pdi(rg.Groups([0, 1, 2]), np.eye(3))
