"""The proportional-odds and multinomial likelihoods. Columns are (k, n), the first of them ones."""

import numpy as np

from riskgain.numerics.jit import Array
from riskgain.numerics.sums import combine, expit

_ALL = slice(None)
# Rows are taken this many at a time, so that the work on them stays in the cache.
_CHUNK = 8192


class Ordinal:
    """logit P(class ≥ g) = α_g + xβ. The coefficients are the α, then β."""

    def __init__(self, columns: Array, classes: Array, count: int) -> None:
        self.columns, self.classes, self.count = columns, classes, count
        thresholds = np.arange(1, count)[:, None]
        # The columns of each row's logit of "its class or worse", and of "worse than its class".
        self.own = np.vstack([classes == thresholds, columns[1:]])
        self.next = np.vstack([classes + 1 == thresholds, columns[1:]])

    def null(self, weights: Array) -> Array:
        below = np.cumsum(np.bincount(self.classes, weights, self.count) + 1e-3)
        return np.r_[np.log(below[-1] / below[:-1] - 1), np.zeros(len(self.columns) - 1)]

    def derivatives(
        self, beta: Array, weights: Array, rows: slice = _ALL
    ) -> tuple[Array, Array, Array]:
        """The log-likelihood, each row's score, and the information, of some of the rows."""
        own, above = self.own[:, rows], self.next[:, rows]
        classes, weights = self.classes[rows], weights[rows]
        high = np.where(classes == 0, np.inf, beta @ own)
        low = np.where(classes == self.count - 1, -np.inf, beta @ above)
        up, not_up, down, not_down = expit(high), expit(-high), expit(low), expit(-low)
        chance = np.where(weights > 0, up * not_down - down * not_up, 1)
        first, second = up * not_up / chance, down * not_down / chance
        scores = own * first - above * second
        weighted = scores * weights
        information = weighted @ scores.T
        information -= (own * (weights * first * (not_up - up))) @ own.T
        information += (above * (weights * second * (not_down - down))) @ above.T
        return weights @ np.log(chance), weighted, information


def ordinal_chances(intercepts: Array, eta: Array) -> Array:
    """Each class's chance, from blocks of α and of the linear predictor: (block, classes, n)."""
    ends = np.full((len(eta), 1), np.inf)
    at_least = expit(np.hstack([ends, intercepts, -ends])[:, :, None] + eta[:, None])
    return np.maximum(-np.diff(at_least, axis=1), 0)


class Multinomial:
    """log P(class g)/P(class 0) = xβ_g. The coefficients are each β_g in turn."""

    def __init__(self, columns: Array, classes: Array, count: int) -> None:
        self.columns, self.classes, self.count = columns, classes, count

    def null(self, weights: Array) -> Array:
        sizes = np.bincount(self.classes, weights, self.count) + 1e-3
        beta = np.zeros((self.count - 1, len(self.columns)))
        beta[:, 0] = np.log(sizes[1:] / sizes[0])
        return beta.ravel()

    def derivatives(
        self, beta: Array, weights: Array, rows: slice = _ALL
    ) -> tuple[Array, Array, Array]:
        """The log-likelihood, each row's score, and the information, of some of the rows."""
        x, others = np.ascontiguousarray(self.columns[:, rows]), self.count - 1
        classes, weights = self.classes[rows], weights[rows]
        chances = multinomial_chances(combine(beta.reshape(others, -1), x[None])[None])[0]
        residuals = weights * ((classes == np.arange(1, self.count)[:, None]) - chances[1:])
        information = np.empty((others, len(x), others, len(x)))
        for g in range(others):
            for h in range(g + 1):
                weight = weights * chances[g + 1] * ((g == h) - chances[h + 1])
                information[g, :, h] = information[h, :, g] = (x * weight) @ x.T
        own = np.where(weights > 0, chances[classes, np.arange(len(weights))], 1)
        scores = (residuals[:, None] * x).reshape(len(beta), -1)
        return weights @ np.log(own), scores, information.reshape(len(beta), -1)


def multinomial_chances(etas: Array) -> Array:
    """Each class's chance, from the (block, classes - 1, n) log odds against the first."""
    etas = np.pad(etas, ((0, 0), (1, 0), (0, 0)))
    chances = np.exp(etas - etas.max(axis=1, keepdims=True))
    return chances / chances.sum(axis=1, keepdims=True)


def block_derivatives(
    model: Ordinal | Multinomial, weights: Array, beta: Array, resamples: Array
) -> tuple[Array, Array, Array]:
    """The log-likelihood, score and information of each resample."""
    size = beta.shape[1]
    value, score = np.zeros(len(beta)), np.zeros_like(beta)
    information = np.zeros((len(beta), size, size))
    with np.errstate(all="ignore"):
        for r, resample in enumerate(resamples):
            for start in range(0, weights.shape[1], _CHUNK):
                part = model.derivatives(beta[r], weights[resample], slice(start, start + _CHUNK))
                value[r] += part[0]
                score[r] += part[1].sum(axis=1)
                information[r] += part[2]
    return value, score, information
