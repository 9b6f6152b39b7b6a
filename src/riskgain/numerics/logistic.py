"""Weighted logistic regression of signed masses, for a block of resamples."""

from functools import partial

import numpy as np

from riskgain.numerics.jit import Array
from riskgain.numerics.likelihoods import logistic_derivatives
from riskgain.numerics.newton import EXACT, Solution, maximise
from riskgain.numerics.sums import class_totals


def fit_logistic(
    columns: Array,
    signed: Array,
    reach: Array,
    start: Array | None = None,
    tolerance: float = EXACT,
) -> Solution:
    """Fit (1 or block, k, n) columns whose first is ones, from `start` or else the null model."""
    block = max(len(columns), len(signed))
    null = np.zeros((block, columns.shape[1]))
    null[:, 0] = null_intercept(signed)
    first = null if start is None else np.broadcast_to(start, null.shape)
    derivatives = partial(logistic_derivatives, columns, signed)
    return maximise(derivatives, first, reach, tolerance, neutral=null.mean(axis=0))


def null_intercept(signed: Array) -> Array:
    """The log odds of the event in each resample."""
    events, nonevents = np.maximum(class_totals(signed), 1e-3)
    return np.log(events / nonevents)


def fit_intercept(columns: Array, signed: Array, start: Array, tolerance: float) -> Solution:
    """Fit the intercept alone, with the second of two columns as an offset."""

    def derivatives(intercept: Array, resamples: Array) -> tuple[Array, Array, Array]:
        beta = np.hstack([intercept, np.ones_like(intercept)])
        value, score, information = logistic_derivatives(columns, signed, beta, resamples)
        return value, score[:, :1], information[:, :1, :1]

    first = np.broadcast_to(start, (max(len(columns), len(signed)), 1))
    return maximise(derivatives, first, np.ones(1), tolerance)


def reach_of(columns: Array) -> Array:
    """The largest size of each of (block, k, n) columns."""
    return np.maximum(columns.max(axis=(0, 2)), -columns.min(axis=(0, 2)))
