"""The score test of each of many markers, from one fit of the other terms."""

from collections.abc import Iterator, Sequence

import numpy as np

from riskgain.models.fitted import FittedModel
from riskgain.models.panel.likelihood import RowLikelihood
from riskgain.numerics.jit import Array
from riskgain.numerics.wide import Standardised

# Columns are tested this many at a time: the information of a batch costs its size squared.
_BATCH = 16
# With less than this share of its information left, a column repeats the other terms.
_REDUNDANT = 1e-9


def score_tests(
    free: FittedModel, likelihood: RowLikelihood, markers: Standardised, groups: Sequence[range]
) -> tuple[Array, Array]:
    """Each group of columns' statistic and degrees of freedom; robust where the fit's tests are."""
    _, (etas,) = free.family.parameters(free.fits, free.masses)
    eta, known = etas[0], len(likelihood.free)
    statistics, df = np.zeros(len(groups)), np.zeros(len(groups), int)
    for batch in _batches(groups):
        first, last = groups[batch[0]].start, groups[batch[-1]].stop
        columns = np.vstack([likelihood.free, markers.columns(range(first, last))])
        score, information = likelihood.derivatives(columns, eta)
        explained = np.linalg.pinv(information[:known, :known], 1e-12, hermitian=True)
        adjusting = np.hstack([-information[known:, :known] @ explained, np.eye(last - first)])
        score, variance = adjusting @ score, adjusting @ information @ adjusting.T
        if free.robust:
            terms = free.masses.by_unit(adjusting @ likelihood.score_residuals(columns, eta))
            variance = terms @ terms.T
        least = _REDUNDANT * information.diagonal().max()
        for place in batch:
            own = slice(groups[place].start - first, groups[place].stop - first)
            statistics[place], df[place] = _quadratic(score[own], variance[own, own], least)
    return statistics, df


def strongest(statistics: Array, df: Array, count: int) -> Array:
    """The places of the tests with the smallest p-values, the first of any equals."""
    usable = np.flatnonzero(df)
    statistics, df = statistics[usable], df[usable]
    order = np.argsort(-statistics, kind="stable")
    if len(set(df)) > 1:
        from scipy.special import chdtrc

        # P-values too small to tell apart stay in the order of their statistics.
        order = order[np.argsort(chdtrc(df, statistics)[order], kind="stable")]
    return usable[order[:count]]


def _batches(groups: Sequence[range]) -> Iterator[range]:
    start = 0
    for place, group in enumerate(groups):
        if group.stop - groups[start].start >= _BATCH or place == len(groups) - 1:
            yield range(start, place + 1)
            start = place + 1


def _quadratic(score: Array, variance: Array, least: float) -> tuple[float, int]:
    if len(score) == 1:
        return (score[0] ** 2 / variance[0, 0], 1) if variance[0, 0] > least else (0.0, 0)
    sizes, axes = np.linalg.eigh(variance)
    informed = sizes > least
    return float(((score @ axes)[informed] ** 2 / sizes[informed]).sum()), int(informed.sum())
