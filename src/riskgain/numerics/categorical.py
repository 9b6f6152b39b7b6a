"""The proportional-odds and multinomial likelihoods. Columns are (k, n), the first of them ones."""

import numpy as np

from riskgain.numerics.jit import Array
from riskgain.numerics.sums import combine, expit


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

    def derivatives(self, beta: Array, weights: Array) -> tuple[Array, Array, Array]:
        """The log-likelihood, each row's score, and the information."""
        high = np.where(self.classes == 0, np.inf, beta @ self.own)
        low = np.where(self.classes == self.count - 1, -np.inf, beta @ self.next)
        up, not_up, down, not_down = expit(high), expit(-high), expit(low), expit(-low)
        chance = np.where(weights > 0, up * not_down - down * not_up, 1)
        first, second = up * not_up / chance, down * not_down / chance
        scores = self.own * first - self.next * second
        weighted = scores * weights
        information = weighted @ scores.T
        information -= (self.own * (weights * first * (not_up - up))) @ self.own.T
        information += (self.next * (weights * second * (not_down - down))) @ self.next.T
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

    def derivatives(self, beta: Array, weights: Array) -> tuple[Array, Array, Array]:
        """The log-likelihood, each row's score, and the information."""
        x, others = self.columns, self.count - 1
        chances = multinomial_chances(combine(beta.reshape(others, -1), x[None])[None])[0]
        residuals = weights * ((self.classes == np.arange(1, self.count)[:, None]) - chances[1:])
        information = np.empty((others, len(x), others, len(x)))
        for g in range(others):
            for h in range(g + 1):
                weight = weights * chances[g + 1] * ((g == h) - chances[h + 1])
                information[g, :, h] = information[h, :, g] = (x * weight) @ x.T
        own = np.where(weights > 0, chances[self.classes, np.arange(len(weights))], 1)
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
    value, score, information = (
        np.empty(len(beta)),
        np.empty_like(beta),
        np.empty((len(beta), size, size)),
    )
    with np.errstate(all="ignore"):
        for r, resample in enumerate(resamples):
            value[r], scores, information[r] = model.derivatives(beta[r], weights[resample])
            score[r] = scores.sum(axis=1)
    return value, score, information
