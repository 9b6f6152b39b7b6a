"""A partial likelihood with a baseline hazard for each stratum: the sum of the strata's own."""

from collections.abc import Callable

import numpy as np

from riskgain.numerics.cox import RiskSets, linear_predictor
from riskgain.numerics.jit import Array


class PartialLikelihood:
    """For (k, n) columns. `risk_sets_of` gives those of some rows, or of all for None."""

    def __init__(
        self,
        columns: Array,
        risk_sets_of: Callable[[Array | None], RiskSets],
        strata: list[Array] | None = None,
    ) -> None:
        self.columns = columns
        self.rows: list[Array | None] = [None] if strata is None else [*strata]
        self.risk_sets = [risk_sets_of(rows) for rows in self.rows]
        self._columns = [_part(columns, rows) for rows in self.rows]

    def derivatives(
        self, weights: Array, counts: Array, beta: Array, resamples: Array
    ) -> tuple[Array, Array, Array]:
        """The log partial likelihood, score and information of some of a block's resamples."""
        block, k = beta.shape
        totals = np.zeros(block), np.zeros((block, k)), np.zeros((block, k, k))
        for rows, risk_sets, columns in zip(self.rows, self.risk_sets, self._columns, strict=True):
            if len(risk_sets.events):
                own = _part(weights, rows), _part(counts, rows)
                parts = risk_sets.derivatives(columns, *own, beta, resamples)
                for total, part in zip(totals, parts, strict=True):
                    total += part
        return totals

    def score_residuals(self, weights: Array, beta: Array) -> Array:
        """Each row's weighted share of the score: (k, n)."""
        residuals, eta = np.zeros_like(self.columns), linear_predictor(beta[None], self.columns)[0]
        for rows, risk_sets, columns in zip(self.rows, self.risk_sets, self._columns, strict=True):
            if len(risk_sets.events):
                own = risk_sets.score_residuals_at(columns, _part(eta, rows), _part(weights, rows))
                residuals[:, slice(None) if rows is None else rows] = own
        return residuals

    def baselines(
        self, relative: Array, weights: Array, counts: Array
    ) -> list[tuple[Array, Array]]:
        """Each stratum's event times, and a block of the baseline hazard's steps at them.

        A stratum with no rows, as in a fold, gets the largest one's. Its risks would else be 0.
        """
        found = [
            (
                risk_sets.times,
                risk_sets.baseline_steps(*(_part(x, rows) for x in (relative, weights, counts)))
                if len(risk_sets.events)
                else np.zeros((len(relative), 0)),
            )
            for rows, risk_sets in zip(self.rows, self.risk_sets, strict=True)
        ]
        sizes = [columns.shape[1] for columns in self._columns]
        largest = found[int(np.argmax(sizes))]
        return [own if size else largest for own, size in zip(found, sizes, strict=True)]


def _part(values: Array, rows: Array | None) -> Array:
    return values if rows is None else values.take(rows, axis=-1)
