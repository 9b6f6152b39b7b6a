"""Measures of pairs and tuples of patients, against counting them all."""

import math
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import riskgain as rg

randoms = st.integers(0, 10**6).map(np.random.default_rng)


def tied_follow_up(random, n=45):
    time, status = random.integers(1, 9, n), random.integers(0, 3, n)
    time[:3], status[:3] = [1, 9, 2], [1, 0, 2]
    return time, status, random.integers(5, size=n), random.integers(5, size=n)


@given(randoms, st.sampled_from([None, 5, 6.5]))
def test_concordance(random, horizon):
    time, status, x, _ = tied_follow_up(random)
    w, end = random.uniform(0.5, 2, len(x)), horizon or np.inf

    def uncensored_before(t):
        lost = [w @ ((time == u) & (status == 0)) for u in range(t)]
        return math.prod(1 - d / (d + w @ (time > u)) for u, d in enumerate(lost))

    sums = np.zeros((2, 2))
    for i, j in product(np.flatnonzero((status == 1) & (time <= end)), range(len(x))):
        if time[j] > time[i] or (time[j] == time[i] and status[j] != 1) or status[j] == 2:
            inverse = 1 / uncensored_before(time[i]) / uncensored_before(min(time[i], time[j]))
            sums += w[i] * w[j] * np.outer([1, inverse], [(1 + np.sign(x[i] - x[j])) / 2, 1])
    outcome = rg.Survival(time, status, horizon, event=1)
    found = [f(outcome, x, weights=w).estimate for f in (rg.c_harrell, rg.c_uno)]
    assert found == approx(sums[:, 0] / sums[:, 1])


@given(randoms, st.sampled_from([1, 2]), st.booleans(), st.booleans())
def test_rcorrp_cens(random, method, outx, tied):
    time, status, x1, x2 = tied_follow_up(random)
    if not tied:
        x1, x2 = random.permutation(len(time)), random.permutation(len(time))
    event = status > 0
    d1, d2, dt = (v - v[:, None] for v in (x1, x2, time))
    kept = ~np.eye(len(x1), dtype=bool) & ~(outx & (d1 == 0) & (d2 == 0))
    first = kept & event[:, None] & ((dt > 0) | ((dt == 0) & ~event))
    wins = d1 > d2 if method == 1 else (d1 > 0) & (d2 <= 0)
    losses = d1 < d2 if method == 1 else (d1 < 0) & (d2 >= 0)
    score, countable = first * (1 * wins - losses), first | first.T
    dxy = score.sum() / first.sum()
    # Tenths, whose differences are equal only up to rounding.
    found = rg.rcorrp_cens(x1 / 10, x2 / 10, time, event, method=method, outx=outx)
    assert found["Dxy"] == approx(dxy)
    assert found.sd == approx(
        np.linalg.norm((score + score.T - dxy * countable).sum(axis=1)) / first.sum()
    )
    assert found.x1_more_concordant == approx(wins[first].mean())
    assert found["Relevant Pairs"] == countable.sum()
    assert found["Uncertain"] == (kept & ~countable & ~np.outer(event, event)).sum()
    assert found["Dxy X2"] == approx(np.sign(d2)[first].mean())
    if not outx:
        measure = rg.paired_concordance if method == 1 else rg.paired_concordance_strict
        ours = measure(rg.Survival(time, event), -x1, reference=-x2)
        assert (ours.estimate, ours.se) == approx((dxy, found.sd))


def tied_groups(random, k):
    group = np.r_[np.repeat(np.arange(k), 2), random.integers(k, size=10)]
    members = [np.flatnonzero(group == g) for g in range(k)]
    return (
        group,
        members,
        random.integers(4, size=len(group)) + group * random.integers(2, size=len(group)),
    )


@given(randoms, st.integers(2, 4))
def test_vus_and_its_standard_error(random, k):
    group, members, x = tied_groups(random, k)
    ordered = np.reshape(
        [
            (np.diff(x[list(rows)]) >= 0).all()
            / math.prod(map(math.factorial, np.bincount(x[list(rows)])))
            for rows in product(*members)
        ],
        [len(rows) for rows in members],
    )
    placements = [
        np.moveaxis(ordered, g, 0).reshape(len(members[g]), -1).mean(axis=1) for g in range(k)
    ]
    found = rg.vus(rg.Groups(group, range(k)), x)
    assert found.estimate == approx(ordered.mean())
    assert (found.se or 0) ** 2 == approx(sum(p.var(ddof=1) / len(p) for p in placements))


@given(randoms, st.integers(3, 4))
def test_best_cuts(random, k):
    group, members, x = tied_groups(random, k)
    shares = random.dirichlet(np.full(k, 5))
    correct = np.array(
        [
            [(np.digitize(x[rows], cuts) == g).mean() for g, rows in enumerate(members)]
            for cuts in combinations_with_replacement(range(x.max() + 2), k - 1)
        ]
    )
    data, outcome = {"g": group, "x": x}, rg.Groups("g", range(k))
    result = rg.compare(data, outcome, scores=["x"], prevalence=shares, bootstrap=0)
    assert result.get("youden").apparent == approx((correct.sum(axis=1).max() - 1) / (k - 1))
    assert result.get("efficiency").apparent == approx((correct @ shares).max())
    table = result.tables("group_cuts").query("criterion == 'efficiency'")
    assert table.fcc @ shares == approx((correct @ shares).max())
    given_cuts = rg.youden(rg.Groups(group, range(k)), x, cuts=[0] * (k - 1), bootstrap=0)
    assert given_cuts.estimate == approx(0)


@given(randoms, st.integers(3, 4))
def test_pdi(random, k):
    group, members, _ = tied_groups(random, k)
    chances = random.dirichlet(np.ones(k), 4)[random.integers(4, size=len(group))]
    tops = [chances[list(rows)] == chances[list(rows)].max(axis=0) for rows in product(*members)]
    slow = np.mean([np.diag(top) / top.sum(axis=0) for top in tops])
    outcome = rg.Groups(group, range(k))
    assert rg.pdi(outcome, chances, bootstrap=0).estimate == approx(slow)
    squared = np.square(chances - np.eye(k)[group]).sum(axis=1).mean()
    assert rg.brier(outcome, chances, bootstrap=0).estimate == approx(squared)


@pytest.mark.parametrize("axis", ["specificity", "sensitivity"])
def test_partial_auc(axis):
    from sklearn.metrics import roc_curve

    random = np.random.default_rng(0)
    y = random.integers(2, size=80)
    x = random.integers(6, size=80) + y
    false, true, _ = roc_curve(y, x)
    grid = np.linspace(0.6, 0.95, 200_001)
    heights = (
        np.interp(1 - grid, false, true)
        if axis == "specificity"
        else 1 - np.interp(grid, true, false)
    )
    found = rg.pauc(y, x, bootstrap=0, **{axis: (0.6, 0.95)})
    assert found.estimate == approx(heights.mean() * 0.35, abs=1e-5)
    useless = rg.pauc(y, np.zeros(80), bootstrap=0, standardize=True, **{axis: (0.6, 0.95)})
    assert useless.estimate == approx(0.5)
