"""Matched sets: the exact conditional likelihood, and pairs of a case and its own controls.

`order` lists the rows set after set, with each set's `cases` first; `bounds` are the sets' edges.
"""

import numpy as np

from riskgain.numerics.jit import Array, kernel


@kernel
def _subsets(
    x: Array, eta: Array, size: int, log_total: Array, mean: Array, spread: Array, gap: Array
) -> None:
    """Weigh every subset of `size` rows by exp(Σ eta). Leaves, at place `size`, the log of the
    weights' total, and the mean and covariance of Σ x.

    Rows are added one at a time. The subsets of j rows are then a mixture of those without the new
    row and those with it, so nothing overflows and no variance is a difference.
    """
    n, k = x.shape
    for j in range(size + 1):
        log_total[j] = -np.inf if j else 0.0
        for a in range(k):
            mean[j, a] = 0.0
            for b in range(k):
                spread[j, a, b] = 0.0
    for i in range(n):
        for j in range(min(i + 1, size), max(size - (n - i), 0), -1):
            joined = log_total[j - 1] + eta[i]
            odds = np.exp(-abs(log_total[j] - joined))
            share = (1.0 if joined > log_total[j] else odds) / (1 + odds)
            log_total[j] = max(log_total[j], joined) + np.log1p(odds)
            for a in range(k):
                gap[a] = mean[j - 1, a] + x[i, a] - mean[j, a]
                mean[j, a] += share * gap[a]
            for a in range(k):
                for b in range(k):
                    spread[j, a, b] += share * (
                        spread[j - 1, a, b] - spread[j, a, b] + (1 - share) * gap[a] * gap[b]
                    )


@kernel
def conditional_derivatives(
    x: Array, bounds: Array, cases: Array, weights: Array, beta: Array, resamples: Array
) -> tuple[Array, Array, Array]:
    """For (rows, k) columns in the sets' order, and a block of the sets' weights."""
    block, k, most = len(resamples), x.shape[1], cases.max() + 1
    value, score, information = np.zeros(block), np.zeros((block, k)), np.zeros((block, k, k))
    log_total, mean, spread = np.empty(most), np.empty((most, k)), np.empty((most, k, k))
    eta, gap = np.empty(len(x)), np.empty(k)
    for r in range(block):
        for s in range(len(cases)):
            weight = weights[resamples[r] % len(weights), s]
            if weight == 0:
                continue
            start, stop, size = bounds[s], bounds[s + 1], cases[s]
            for i in range(start, stop):
                eta[i] = 0.0
                for a in range(k):
                    eta[i] += beta[r, a] * x[i, a]
            _subsets(x[start:stop], eta[start:stop], size, log_total, mean, spread, gap)
            value[r] -= weight * log_total[size]
            for i in range(start, start + size):
                value[r] += weight * eta[i]
                for a in range(k):
                    score[r, a] += weight * x[i, a]
            for a in range(k):
                score[r, a] -= weight * mean[size, a]
                for b in range(k):
                    information[r, a, b] += weight * spread[size, a, b]
    return value, score, information


@kernel
def net_pairs(values: Array, order: Array, bounds: Array, cases: Array) -> Array:
    """In each set, the pairs whose case has the higher value, less those whose control has."""
    net = np.zeros((len(values), len(cases)))
    for r in range(len(values)):
        for s in range(len(cases)):
            for i in range(bounds[s], bounds[s] + cases[s]):
                for j in range(bounds[s] + cases[s], bounds[s + 1]):
                    net[r, s] += np.sign(values[r, order[i]] - values[r, order[j]])
    return net
