"""Weighted Cox regression with Efron's ties, for a block of resamples."""

import numpy as np

from riskgain.numerics.jit import Array
from riskgain.numerics.likelihoods import cox_derivatives, cox_residuals, efron_terms, risk_set_sums
from riskgain.numerics.sums import combine, ratio

#: A linear predictor is capped here, so that its exponential squares safely.
LARGEST_PREDICTOR = 300


class RiskSets:
    """Who fails and who is at risk at each failure time, for rows sorted by time."""

    def __init__(self, time: Array, failed: Array) -> None:
        events = np.flatnonzero(failed)
        new = np.diff(time[events], prepend=-np.inf) > 0
        self.times = time[events[new]]
        slots, starts = np.cumsum(new) - 1, np.searchsorted(time, self.times)
        self.events, self.slots, self.starts = (
            index.astype(np.uint32) for index in (events, slots, starts)
        )
        self._index = self.events, self.slots, self.starts

    def derivatives(
        self, columns: Array, weights: Array, counts: Array, beta: Array, resamples: Array
    ) -> tuple[Array, Array, Array]:
        """The log partial likelihood, score and information of (k, n) columns."""
        return self.derivatives_at(
            columns, linear_predictor(beta, columns), weights, counts, resamples
        )

    def derivatives_at(
        self, columns: Array, eta: Array, weights: Array, counts: Array, resamples: Array
    ) -> tuple[Array, Array, Array]:
        """The same, given a block of linear predictors."""
        hazards = np.exp(eta)
        hazards *= weights if len(weights) == 1 else weights[resamples]
        return cox_derivatives(columns, eta, hazards, weights, counts, resamples, *self._index)

    def residuals_at(self, eta: Array, weights: Array, counts: Array) -> tuple[Array, Array, Array]:
        """The log partial likelihood of a block, and each row's residual and expected events."""
        return cox_residuals(eta, np.exp(eta) * weights, weights, counts, self._index)

    def baseline_steps(self, relative: Array, weights: Array, counts: Array) -> Array:
        """The baseline hazard's step at each time, given each row's relative hazard."""
        return np.array(
            [
                efron_terms(hazard * weight, weight, count, *self._index)[0]
                for hazard, weight, count in zip(relative, weights, counts, strict=True)
            ]
        )

    def score_residuals(self, columns: Array, weights: Array, beta: Array) -> Array:
        """Each row's weighted share of the score: (k, n)."""
        return self.score_residuals_at(columns, linear_predictor(beta[None], columns)[0], weights)

    def score_residuals_at(self, columns: Array, eta: Array, weights: Array) -> Array:
        """The same, given the linear predictor."""
        hazard = weights * np.exp(eta)
        step, own, c0, c1, c2, _ = efron_terms(hazard, weights, np.ones_like(hazard), *self._index)
        failed = np.bincount(self.slots, weights[self.events])

        def so_far(steps: Array) -> Array:
            return np.cumsum(np.bincount(self.starts, steps, len(hazard)))

        residuals = -hazard * so_far(step) * columns
        for x, residual in zip(columns, residuals, strict=True):
            at_risk, failing = risk_set_sums(x, hazard, *self._index)
            residual += hazard * so_far(c0 * at_risk - c1 * failing)
            mean = ratio(step * at_risk - own * failing, failed)[self.slots]
            rows = self.events
            spared = x[rows] * own[self.slots] - (c1 * at_risk - c2 * failing)[self.slots]
            residual[rows] += weights[rows] * (x[rows] - mean) + hazard[rows] * spared
        return residuals


def typical_row(columns: Array) -> Array:
    """The medians of some of the rows. Linear predictors are measured from here: from the mean,
    one extreme value would push all the others past the cap."""
    some = np.sort(columns[:, :: max(1, columns.shape[1] // 15)], axis=1)
    return some[:, some.shape[1] // 2] if some.size else np.zeros(len(columns))


def linear_predictor(beta: Array, columns: Array) -> Array:
    """A block of capped linear predictors, measured from the typical row."""
    eta = combine(beta, columns[None])
    eta -= (beta * typical_row(columns)).sum(axis=1, keepdims=True)
    return eta.clip(-LARGEST_PREDICTOR, LARGEST_PREDICTOR, out=eta)
