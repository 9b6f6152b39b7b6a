"""Fine and Gray's regression for a cumulative incidence, with Breslow's ties, in linear time.

A row with a competing event at T stays at risk at t > T with the weight G(t−)/G(T−), where G is
the censoring curve of its stratum. The sum over such rows is a running total, which shrinks at each
censored row. Rows come sorted by time, with events first and censored rows last at each.
"""

import numpy as np

from riskgain.numerics.cox import RiskSets
from riskgain.numerics.jit import Array, kernel
from riskgain.numerics.likelihoods import CHUNK, accumulate
from riskgain.numerics.sums import ratio


class IncidenceRiskSets(RiskSets):
    """Risk sets that keep the rows with a competing event. `curves` are the censoring strata."""

    def __init__(
        self, time: Array, failed: Array, competing: Array, lost: Array, curves: Array | None
    ) -> None:
        super().__init__(time, failed)
        self.competing, self.lost = competing, lost
        self.curves = np.zeros(len(time), np.uint16) if curves is None else curves
        self.curve_count = int(self.curves.max()) + 1

    def derivatives_at(
        self, columns: Array, eta: Array, weights: Array, counts: Array, resamples: Array
    ) -> tuple[Array, Array, Array]:
        block, k = len(eta), len(columns)
        value, score, information = np.empty(block), np.zeros((block, k)), np.zeros((block, k, k))
        relative = np.exp(eta)
        for r, resample in enumerate(resamples):
            weight = weights[resample % len(weights)]
            value[r] = _derivatives(
                columns,
                eta[r],
                relative[r] * weight,
                weight,
                self.events,
                self.slots,
                self._rows(weight),
                score[r],
                information[r],
            )
        return value, score, information

    def residuals_at(self, eta: Array, weights: Array, counts: Array) -> tuple[Array, Array, Array]:
        value, expected = np.empty(len(eta)), np.exp(eta) * weights
        for r, weight in enumerate(weights):
            rows, failed = self._rows(weight), self._failed(weight)
            at_risk = np.where(failed > 0, _at_risk(expected[r], rows), 1)
            value[r] = weight[self.events] @ eta[r, self.events] - failed @ np.log(at_risk)
            expected[r] *= _exposure(failed / at_risk, rows)
        residuals = -expected
        residuals[:, self.events] += weights[:, self.events]
        return value, residuals, expected

    def baseline_steps(self, relative: Array, weights: Array, counts: Array) -> Array:
        return np.array(
            [
                ratio(self._failed(weight), _at_risk(hazard * weight, self._rows(weight)), 0)
                for hazard, weight in zip(relative, weights, strict=True)
            ]
        )

    def score_residuals_at(self, columns: Array, eta: Array, weights: Array) -> Array:
        """The censoring curve is taken as known, which errs on the side of a larger variance."""
        hazard, rows = weights * np.exp(eta), self._rows(weights)
        at_risk = _at_risk(hazard, rows)
        steps = ratio(self._failed(weights), at_risk, 0)
        residuals = -hazard * _exposure(steps, rows) * columns
        for x, residual in zip(columns, residuals, strict=True):
            means = ratio(_at_risk(hazard * x, rows), at_risk, 0)
            residual += hazard * _exposure(steps * means, rows)
            residual[self.events] += weights[self.events] * (x[self.events] - means[self.slots])
        return residuals

    def _failed(self, weights: Array) -> Array:
        return np.bincount(self.slots, weights[self.events], len(self.starts)).astype(float)

    def _rows(self, weights: Array) -> "_Rows":
        kept = _censoring_factors(weights, self.lost, self.curves, self.curve_count)
        return self.starts, self.competing, kept, self.curves, self.curve_count


#: The first row at each event time; who has a competing event; the factor by which each row
#: lowers its censoring curve; each row's curve; and the number of curves.
_Rows = tuple[Array, Array, Array, Array, int]


@kernel
def _censoring_factors(weights: Array, lost: Array, curves: Array, count: int) -> Array:
    kept, later = np.ones(len(weights)), np.zeros(count)
    for i in range(len(weights) - 1, -1, -1):
        after = later[curves[i]]
        if lost[i] and weights[i] > 0:
            kept[i] = after / (after + weights[i])
        later[curves[i]] = after + weights[i]
    return kept


@kernel
def _at_risk(values: Array, rows: _Rows) -> Array:
    """The weighted sum of `values` over the risk set at each event time."""
    starts, competing, kept, curves, count = rows
    sums, carried = np.empty(len(starts)), np.zeros(count)
    total, stop = 0.0, len(values)
    for t in range(len(starts) - 1, -1, -1):
        for i in range(starts[t], stop):
            total += values[i]
        sums[t], stop = total, starts[t]
    total, start = 0.0, 0
    for t in range(len(starts)):
        for i in range(start, starts[t]):
            change = values[i] * competing[i] - carried[curves[i]] * (1 - kept[i])
            carried[curves[i]] += change
            total += change
        sums[t] += total
        start = starts[t]
    return sums


@kernel
def _exposure(steps: Array, rows: _Rows) -> Array:
    """For each row, the weighted sum of `steps` over the event times at which it is at risk."""
    starts, competing, kept, curves, count = rows
    n = len(kept)
    own, exposure = np.zeros(n), np.empty(n)
    for t in range(len(starts)):
        own[starts[t]] = steps[t]
    total = 0.0
    for i in range(n):
        total += own[i]
        exposure[i] = total
    # Each curve's weighted sum of the later steps, brought up to date when one of its rows comes.
    ahead, counted, later = np.zeros(count), np.zeros(count), 0.0
    for i in range(n - 1, -1, -1):
        curve = curves[i]
        ahead[curve] = (ahead[curve] + (later - counted[curve])) * kept[i]
        counted[curve] = later
        exposure[i] += ahead[curve] * competing[i]
        later += own[i]
    return exposure


@kernel
def _derivatives(
    columns: Array,
    eta: Array,
    hazard: Array,
    weight: Array,
    events: Array,
    slots: Array,
    rows: _Rows,
    score: Array,
    information: Array,
) -> float:
    """The log partial likelihood. It adds to the score and the information."""
    k, n = columns.shape
    at_risk = _at_risk(hazard, rows)
    times = len(at_risk)
    steps, curvature, value = np.zeros(times), np.zeros(times), 0.0
    for e in range(len(events)):
        row, t = events[e], slots[e]
        if weight[row] > 0:
            value += weight[row] * (eta[row] - np.log(at_risk[t]))
            steps[t] += weight[row] / at_risk[t]
            curvature[t] -= weight[row] / at_risk[t] / at_risk[t]
    expected, residual = _exposure(steps, rows), np.empty(n)
    for i in range(n):
        expected[i] *= hazard[i]
        residual[i] = -expected[i]
    for e in range(len(events)):
        residual[events[e]] += weight[events[e]]
    for start in range(0, n, CHUNK):
        chunk = slice(start, start + CHUNK)
        accumulate(columns, start, residual[chunk], expected[chunk], score, information)
    sums, unused = np.empty((k, times)), np.zeros(k)
    for j in range(k):
        for i in range(n):
            residual[i] = columns[j, i] * hazard[i]
        column_sums = _at_risk(residual, rows)
        for t in range(times):
            sums[j, t] = column_sums[t]
    for start in range(0, times, CHUNK):
        factor = curvature[start : start + CHUNK]
        accumulate(sums, start, factor, factor, unused, information)
    return value
