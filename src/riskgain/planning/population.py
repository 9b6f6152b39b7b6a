"""The population that studies are simulated from (Cook and Paynter 2011).

logit risk = α + β_base·X + β_marker·M, where X is standard normal, and M is too or else is binary.
With censoring that is the risk by a horizon of 1, which each patient meets at a constant hazard.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import exprel, ndtr, ndtri

from riskgain.cohort.coding import EVENT, NO_EVENT
from riskgain.errors import InputError
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.numerics.sums import combine, expit

_NODES = np.linspace(-8, 8, 321)
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()
STEEPEST = 10.0  # log odds per SD


@dataclass(frozen=True)
class Population:
    """`correlation` is that of X with M, or with the normal that a binary M is cut from."""

    prevalence: float
    base: float
    marker: float
    correlation: float = 0.0
    marker_prevalence: float | None = None
    #: The share of patients who are lost before the horizon, all at one constant hazard.
    censored: float = 0.0

    @lazy
    def _grid(self) -> tuple[Array, Array]:
        """The linear predictor without α, and its probability, by node of X and of M."""
        x, rest = _NODES[:, None], np.sqrt(1 - self.correlation**2)
        if self.marker_prevalence is None:
            marker, chances = self.correlation * x + rest * _NODES[::4], 4 * _WEIGHTS[::4]
        else:
            present = ndtr((self.correlation * x + ndtri(self.marker_prevalence)) / rest)
            marker, chances = np.array([0.0, 1.0]), np.hstack([1 - present, present])
        return self.base * x + self.marker * marker, _WEIGHTS[:, None] * chances

    @lazy
    def intercept(self) -> float:
        from scipy.optimize import brentq

        eta, chances = self._grid
        return float(
            brentq(lambda alpha: (chances * expit(alpha + eta)).sum() - self.prevalence, -900, 900)
        )

    @lazy
    def loss_hazard(self) -> float:
        from scipy.optimize import brentq

        return float(brentq(lambda hazard: self._shares_ending(hazard)[1] - self.censored, 0, 1e9))

    @property
    def events_seen(self) -> float:
        """The share of patients whose event is observed."""
        return self._shares_ending(self.loss_hazard)[0] if self.censored else self.prevalence

    def _shares_ending(self, loss_hazard: float) -> tuple[float, float]:
        """The shares whose follow-up ends before the horizon with the event, and with a loss."""
        eta, chances = self._grid
        hazard = np.logaddexp(0, self.intercept + eta)
        time_at_risk = chances * exprel(-hazard - loss_hazard)
        return float((hazard * time_at_risk).sum()), float(loss_hazard * time_at_risk.sum())

    @property
    def base_auc(self) -> float:
        """The AUC of X alone."""
        eta, chances = self._grid
        events = (chances * expit(self.intercept + eta)).sum(axis=1)
        others = chances.sum(axis=1) - events
        return float(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))

    def with_base_auc(self, auc: float) -> "Population":
        """The population whose X has the effect that gives it this AUC."""
        from scipy.optimize import brentq

        def changed(base: float) -> Population:
            return replace(self, base=base)

        low, high = changed(-STEEPEST).base_auc, changed(STEEPEST).base_auc
        if not low < auc < high:
            raise InputError(
                f"auc_base={auc:g} is out of reach here: at most {high:.3f}. Lower it."
            )
        return changed(brentq(lambda base: changed(base).base_auc - auc, -STEEPEST, STEEPEST))

    def draw(self, n: int, seed: int, start: int, stop: int) -> tuple[Array, Array]:
        """Studies `start` to `stop`: their columns of ones, X and M, and their signed outcomes."""
        columns, eta, uniform = self._patients(n, seed, start, stop)
        return columns, 2.0 * (uniform < expit(eta)) - 1

    def draw_timed(self, n: int, seed: int, study: int) -> tuple[Array, Array, Array]:
        """The same study, followed to the horizon: its X and M, its times and its status codes."""
        columns, eta, uniform = (part[0] for part in self._patients(n, seed, study, study + 1))
        event = -np.log1p(-uniform) / np.logaddexp(0, eta)
        loss = np.random.default_rng([seed, study, 1]).exponential(size=n) / self.loss_hazard
        end = np.minimum(loss, 1)
        codes = np.where(event < end, EVENT, NO_EVENT).astype(np.int8)
        return columns[1:], np.minimum(event, end), codes

    def _patients(self, n: int, seed: int, start: int, stop: int) -> tuple[Array, Array, Array]:
        """Each study's columns, its log odds, and the uniform numbers that decide its outcomes."""
        columns, uniform = np.ones((stop - start, 3, n)), np.empty((stop - start, n))
        for row, study in enumerate(range(start, stop)):
            random = np.random.default_rng([seed, study])
            random.standard_normal(out=columns[row, 1:])
            random.random(out=uniform[row])
        if self.correlation:
            columns[:, 2] = (
                self.correlation * columns[:, 1] + np.sqrt(1 - self.correlation**2) * columns[:, 2]
            )
        if self.marker_prevalence is not None:
            columns[:, 2] = columns[:, 2] > -ndtri(self.marker_prevalence)
        truth = np.tile([self.intercept, self.base, self.marker], (stop - start, 1))
        return columns, combine(truth, columns), uniform
