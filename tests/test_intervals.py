"""The scale of the AUC's interval, and the degrees of freedom of a variance from clusters."""

import numpy as np
from pytest import approx
from scipy.special import expit, logit, stdtr, stdtrit

import riskgain as rg
from riskgain.inference.intervals import variance_df


def test_an_auc_has_an_interval_on_the_logit_scale_and_a_difference_a_plain_one():
    result = rg.compare(rg.example("pima"), "diabetes", risks=["clinic", "glucose"], bootstrap=0)
    own, gain = result.get("auc", "clinic"), result.get("auc", "glucose", reference="clinic")
    half = 1.959964 * own.se / (own.estimate * (1 - own.estimate))
    assert [own.lower, own.upper] == approx(expit(logit(own.estimate) + np.array([-half, half])))
    assert gain.upper - gain.estimate == approx(1.959964 * gain.se)


def test_a_variance_has_fewer_degrees_of_freedom_when_few_terms_stand_out():
    random = np.random.default_rng(0)
    assert variance_df(random.normal(size=100_000)) == approx(100_000, rel=0.03)
    assert variance_df(random.laplace(size=100_000)) == approx(40_000, rel=0.1)


def test_a_difference_carried_by_few_clusters_gets_their_degrees_of_freedom():
    random, site = np.random.default_rng(0), np.arange(1000) // 20
    old = random.uniform(0.2, 0.6, 1000)
    new = old + np.where(site < 4, 0.2, 0.001) * random.normal(size=1000).clip(-0.9, 0.9)
    y = random.random(1000) < new
    data = {"y": y, "old": old, "new": new, "site": site}
    result = rg.compare(data, "y", risks=["old", "new"], cluster="site", bootstrap=0)
    gain = result.get("brier", "new", reference="old")
    change = (y - new) ** 2 - (y - old) ** 2
    df = variance_df(np.bincount(site, change - change.mean()))
    assert df < 9
    assert gain.upper - gain.estimate == approx(stdtrit(df, 0.975) * gain.se)
    assert gain.p_value == approx(2 * stdtr(df, -abs(gain.estimate / gain.se)))
