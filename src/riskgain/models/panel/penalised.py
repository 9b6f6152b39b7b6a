"""The lasso and ridge: choosing the penalty by inner cross-validation, and the fit at it."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.cohort.folds import assign_folds, most_folds
from riskgain.errors import InputError
from riskgain.models.panel.likelihood import RowLikelihood
from riskgain.numerics.elastic_net import ElasticNet
from riskgain.numerics.jit import Array
from riskgain.numerics.wide import Standardised

_INNER_FOLDS = 5
_MOST_PENALTIES = 100
# Each penalty is this share of the last. Near ridge, the fit changes more slowly.
_STEP, _LONG_STEP = 0.9, 0.7
# The inner fits stop within this share of a standard error of their solution.
_ROUGHLY = 0.1
# The path ends once it is so many penalties past the best, and so much log-likelihood below it.
_TURNED = ((3, 4.0), (6, 2.0), (15, 0.0))
_NEGLIGIBLE = 0.01
# Or once a step adds only this share to what the markers explain in the training rows.
_EXHAUSTED = 1e-5
# While a step gains far more than noise could cost, only one penalty in this many is tried.
_STRIDE = 3


@dataclass(frozen=True)
class Shrunk:
    """The markers' coefficients, per standard deviation. With no penalty, none was chosen."""

    slopes: Array
    penalty: float | None
    converged: bool = True


class Penalised:
    """A panel's markers beside the free terms, on one model's patients."""

    def __init__(self, likelihood: RowLikelihood, markers: Standardised, alpha: float) -> None:
        self.likelihood, self.markers, self.alpha = likelihood, markers, alpha
        self.masses = likelihood.masses

    def at(self, penalty: float) -> Shrunk:
        """The fit at a given penalty, which is approached from above."""
        net = self._net(self.masses.counts)
        net.approach(np.inf, self._tolerance(net))
        for larger in self._penalties(net, _LONG_STEP):
            if larger > penalty > 0:
                net.approach(larger, self._tolerance(net))
        return self._solved(net, penalty)

    def tuned(self, seed: int) -> Shrunk:
        """The fit at the penalty with the least deviance in held-out inner folds."""
        cohort = self.masses.cohort
        count = _inner_folds(cohort)
        folds = assign_folds(cohort, count, [seed, count, len(cohort)])
        penalty, start = self._best(self._net((folds != np.arange(count)[:, None]).astype(float)))
        if penalty is None:
            return Shrunk(np.zeros(len(self.markers)), None)
        net = self._net(self.masses.counts)
        net.start_from(start)
        net.approach(penalty, self._tolerance(net))
        return self._solved(net, penalty)

    def _best(self, net: ElasticNet) -> tuple[float | None, Array]:
        """The best penalty, or None if the markers are better left out; and a start for its fit."""
        whole = self.likelihood.among(np.ones_like(net.eta))
        per_row = self.masses.w.sum() / (self.masses.w**2).sum()

        def held_out() -> float:
            # What its rows add to the training rows' likelihood: for a Cox model too, which has
            # no separate term for each row (Verweij and van Houwelingen 1993).
            return float((whole(net.eta)[0] - net.log_likelihood).sum() * per_row)

        net.approach(np.inf, self._tolerance(net) / 10)
        best, highest, start, since = None, held_out(), net.coefficients.mean(axis=0), 0
        null, explained = net.log_likelihood.sum(), 0.0
        steep, skipped, stride = 2 + len(self.markers) / 10, 0, 1
        for penalty in self._penalties(net, _STEP if self.alpha >= 0.1 else _LONG_STEP):
            if (skipped := (skipped + 1) % stride) > 0:
                continue
            net.approach(penalty, self._tolerance(net))
            value, since = held_out(), since + 1
            stride = _STRIDE if value - highest > steep * stride else 1
            if value > highest + _NEGLIGIBLE:
                best, highest, start, since = penalty, value, net.coefficients.mean(axis=0), 0
            if any(since >= steps and value <= highest + _NEGLIGIBLE - by for steps, by in _TURNED):
                break
            before, explained = explained, net.log_likelihood.sum() - null
            if 0 < explained - before < _EXHAUSTED * explained:
                break
        return best, start

    def _penalties(self, net: ElasticNet, step: float) -> list[float]:
        """Falling penalties, from where the markers begin to matter."""
        # Ridge never reaches zero. From here, all its markers make a tenth of a parameter.
        first = 10 * len(self.markers) * net.information
        if self.alpha > 0:
            first = min(first, np.abs(net.scores().mean(axis=0)).max() / self.alpha)
        penalties = first * step ** np.arange(1, _MOST_PENALTIES + 1)
        return [float(own) for own in penalties if own > 1e-5 * net.information]

    def _net(self, counts: Array) -> ElasticNet:
        basis = self.likelihood.basis
        # A Cox model has no use for the column of ones, but it centres the others in the steps.
        free, totals = basis.columns[0, : 1 + basis.rank], counts @ self.masses.w[0]
        derivatives = self.likelihood.among(counts)
        return ElasticNet(free, basis.offset, self.markers, derivatives, totals, self.alpha)

    def _tolerance(self, net: ElasticNet) -> float:
        return _ROUGHLY * float(np.sqrt(net.information / self.markers.size))

    def _solved(self, net: ElasticNet, penalty: float) -> Shrunk:
        converged = net.solve(penalty)
        slopes = net.coefficients[0, -len(self.markers) :]
        return Shrunk(np.where(np.abs(slopes) < 1e-12, 0, slopes), penalty, converged)


def _inner_folds(cohort: Cohort) -> int:
    # The fewest events or clusters that make three outer folds leave two for the inner ones.
    for wanted in (_INNER_FOLDS, 2):
        with suppress(InputError):
            return most_folds(cohort, wanted)
    raise InputError(
        "A penalty cannot be chosen on training rows that have an outcome in only one row or "
        "cluster. Give penalty= in the formula."
    )
