"""A block of elastic-net fits on one matrix, such as the folds of a cross-validation.

Each maximises its mean log-likelihood less penalty·Σ[α|β| + (1 − α)β²/2] over the wide columns.
Only the columns whose score has passed the penalty are ever copied out of the wide matrix.
"""

from collections.abc import Callable

import numpy as np

from riskgain.numerics.curvature import Curvature
from riskgain.numerics.jit import Array
from riskgain.numerics.wide import Standardised

#: Takes a block of linear predictors; gives the log-likelihoods, and by row the first derivatives
#: and a bound on the negative second.
RowDerivatives = Callable[[Array], tuple[Array, Array, Array]]

# A matrix with more cells than this is worked in single precision, which is twice as fast.
_MOST_DOUBLES = 4_000_000
_ROUGH_STEPS, _EXACT_STEPS = 20, 2000
_FEWEST_ADMITTED = 50


class ElasticNet:
    """`free` are (k, n) standardised columns with no penalty. `totals` are the fits' weights."""

    #: The coefficients of the free and the admitted columns, and their scores: (block, columns).
    beta: Array
    _score: Array

    def __init__(
        self,
        free: Array,
        offset: Array | None,
        wide: Standardised,
        derivatives: RowDerivatives,
        totals: Array,
        alpha: float,
    ) -> None:
        self.wide, self.alpha, self._free, self._offset = wide, alpha, len(free), offset
        self._derivatives, self._totals = derivatives, totals
        most = len(free) + len(wide)
        # Rows that are never written cost no memory.
        self._room = np.empty((most, wide.size), "f8" if most * wide.size < _MOST_DOUBLES else "f4")
        self._room[: len(free)] = free
        self._precision = max(float(np.finfo(self._room.dtype).eps), 1e-12)
        self._curvature = Curvature(len(totals), len(free), most)
        self._admitted = np.zeros(0, np.intp)
        self._move_to(np.zeros((len(totals), len(free))))

    @property
    def coefficients(self) -> Array:
        """Those of the free columns, then of all the wide ones: (block, columns)."""
        found = np.zeros((len(self.beta), self._free + len(self.wide)))
        found[:, : self._free] = self.beta[:, : self._free]
        found[:, self._free + self._admitted] = self.beta[:, self._free :]
        return found

    @property
    def information(self) -> float:
        """The mean log-likelihood's curvature along a typical column."""
        return float(self._weights.sum(axis=1) @ (1 / self._totals) / len(self._totals))

    def start_from(self, coefficients: Array) -> None:
        """Put every fit at some `coefficients`, before any column has been admitted."""
        chosen = np.flatnonzero(coefficients[self._free :])
        self._admit(chosen)
        own = np.r_[coefficients[: self._free], coefficients[self._free + chosen]]
        self._move_to(np.tile(own, (len(self.beta), 1)))

    def scores(self) -> Array:
        """The mean log-likelihood's derivative by every wide column: (block, columns)."""
        return self.wide.products(self._residuals) / self._totals[:, None]

    def approach(self, penalty: float, tolerance: float) -> None:
        """Move near the solution, from that of a slightly larger penalty or, first, of none.

        A column whose score passes the penalty only on the way is left for the next one.
        """
        waiting = True
        while waiting:
            waiting = np.isfinite(penalty) and self._admit_passing(penalty)[1]
            self._climb(penalty, tolerance, _ROUGH_STEPS)

    def solve(self, penalty: float) -> bool:
        """Reach the solution, as nearly as rounding allows. Says whether that succeeded."""
        tolerance = max(10 * self._precision, 1e-9) * np.sqrt(self.information)
        while True:
            reached = self._climb(penalty, tolerance, _EXACT_STEPS)
            if not (reached and self._admit_passing(penalty)[0]):
                return reached

    @property
    def _columns(self) -> Array:
        return self._room[: self._free + len(self._admitted)]

    def _admit_passing(self, penalty: float) -> tuple[bool, bool]:
        """Whether any column was admitted, and whether others are waiting."""
        outside = self.wide.spreads > 0
        outside[self._admitted] = False
        passing, most = np.flatnonzero(outside), len(outside)
        if passing.size and penalty * self.alpha > 0:
            scores = np.abs(self.scores()).max(axis=0)
            passing = passing[scores[passing] > penalty * self.alpha]
            passing = passing[np.argsort(-scores[passing], kind="stable")]
            # Of many correlated columns that pass, a few will do the work of the rest.
            most = max(_FEWEST_ADMITTED, len(self._admitted))
        self._admit(passing[:most])
        return len(passing) > 0, len(passing) > most

    def _admit(self, places: Array) -> None:
        start = len(self._columns)
        self._admitted = np.r_[self._admitted, places]
        added = self._columns[start:]
        self.wide.write(places, added)
        self.beta = np.hstack([self.beta, np.zeros((len(self.beta), len(places)))])
        self._score = np.hstack([self._score, self._scores_of(added)])

    def _scores_of(self, columns: Array) -> Array:
        return (columns @ self._residuals.T).T / self._totals[:, None]

    def _move_to(self, beta: Array) -> None:
        self.beta, columns = beta, self._columns
        self.eta = (beta.astype(columns.dtype) @ columns).astype(float, copy=False)
        if self._offset is not None:
            self.eta += self._offset
        self.log_likelihood, residuals, self._weights = self._derivatives(self.eta)
        self._residuals = residuals.astype(columns.dtype, copy=False)
        self._score = np.ascontiguousarray(self._scores_of(columns))

    def _climb(self, penalty: float, tolerance: float, most_steps: int) -> bool:
        """Proximal quasi-Newton steps on the admitted columns, until they are all optimal."""
        l1, l2 = np.zeros((2, self.beta.shape[1]))
        if len(self._admitted):
            l1[self._free :], l2[self._free :] = penalty * self.alpha, penalty * (1 - self.alpha)

        def objective() -> Array:
            return self.log_likelihood / self._totals - abs(self.beta) @ l1 - self.beta**2 @ l2 / 2

        lengths = np.ones(len(self.beta))
        self._curvature.forget(len(l1))
        for _ in range(most_steps):
            beta, score, before = self.beta, np.ascontiguousarray(self._score), objective()
            slope = score - l2 * beta
            excess = np.where(beta == 0, abs(slope) - l1, abs(slope - l1 * np.sign(beta))).max(1)
            if (excess <= tolerance).all():
                return True
            self._curvature.follow(self._columns, (1 / self._totals / len(beta)) @ self._weights)
            steps, expected = np.zeros((2, *beta.shape))
            for r in np.flatnonzero(excess > tolerance / 2).tolist():
                found = self._curvature.step(r, beta[r], score[r], l1, l2, excess[r] / 50)
                steps[r], expected[r] = lengths[r] * found[0], lengths[r] * found[1]
            self._move_to(beta + steps)
            uphill = objective() >= before - self._precision
            if uphill.all():
                self._curvature.correct(steps, expected, score - self._score)
            else:
                # A step that went far past the top tells nothing of the curvature here.
                near = objective() >= before - 1
                self._curvature.correct(steps * near[:, None], expected, score - self._score)
                self._move_to(beta + steps * uphill[:, None])
            lengths = np.where(uphill, 1, lengths / 2)
        return False
