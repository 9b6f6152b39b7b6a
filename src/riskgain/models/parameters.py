"""A regression's parameters, and the predictions that follow from them for any design."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from riskgain.measures.views import Predictions
from riskgain.numerics.categorical import multinomial_chances, ordinal_chances
from riskgain.numerics.cox import LARGEST_PREDICTOR
from riskgain.numerics.incidence import cumulative_incidence
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import combine, expit
from riskgain.records.record import RegressionKind


class Baseline(NamedTuple):
    """One cause's baseline hazard in one stratum: event times, and a block of its steps."""

    times: Array
    steps: Array

    def until(self, horizon: float) -> "Baseline":
        count = np.searchsorted(self.times, horizon, side="right")
        return Baseline(self.times[:count], self.steps[:, :count])


@dataclass(frozen=True)
class Parameters:
    """A block of one regression's parameters.

    There is one linear predictor; or one for each cause; or one for each group but the first.
    """

    kind: RegressionKind
    #: For each linear predictor, (block, columns). An offset is a last column with a slope of 1.
    slopes: list[Array]
    #: For each linear predictor, (block,). For ordered groups, one for each group but the first.
    intercepts: list[Array]
    #: The fits that separated the outcome: (block,).
    separated: Array
    #: For each cause, the baseline of each stratum.
    baselines: list[list[Baseline]] = field(default_factory=list)

    def linear_predictors(self, columns: Array) -> list[Array]:
        """Each linear predictor of (k, n) or (block, k, n) columns, as (block, n)."""
        block = columns if columns.ndim == 3 else columns[None]
        etas = [combine(slopes, block) for slopes in self.slopes]
        if self.kind != "ordinal":
            for eta, intercept in zip(etas, self.intercepts, strict=True):
                eta += intercept[:, None]
        return etas

    def predict(
        self, etas: list[Array], strata: Array | None, horizon: float | None
    ) -> Predictions:
        """The predictions that linear predictors give. `strata` are each row's baseline."""
        if self.kind == "logistic":
            return Predictions(self._limiting(expit(etas[0])))
        if self.kind == "ordinal":
            chances = ordinal_chances(np.stack(self.intercepts, axis=1), etas[0])
            return Predictions(etas[0], is_risk=False, probabilities=chances)
        if self.kind == "multinomial":
            chances = multinomial_chances(np.stack(etas, axis=1))
            expected = (np.arange(chances.shape[1])[:, None] * chances).sum(axis=1)
            return Predictions(expected, is_risk=False, probabilities=chances)
        if horizon is None:
            return Predictions(etas[0], is_risk=False)
        found = self._risks_by(etas, strata, horizon)
        found.at_horizon = partial(self._risks_by, etas, strata)
        return found

    def _risks_by(self, etas: list[Array], strata: Array | None, horizon: float) -> Predictions:
        etas = [eta.clip(-LARGEST_PREDICTOR, LARGEST_PREDICTOR) for eta in etas]
        baselines = [[baseline.until(horizon) for baseline in cause] for cause in self.baselines]
        if self.kind == "cause_specific":
            return Predictions(self._limiting(_incidence(etas, baselines, strata)))
        totals = np.stack([baseline.steps.sum(axis=1) for baseline in baselines[0]], axis=1)
        hazards = np.exp(etas[0], out=etas[0])
        hazards *= totals if strata is None else totals.take(strata, axis=1)
        risks = self._limiting(-np.expm1(-hazards))
        if self.kind == "cox" and strata is None:
            shape = partial(_hazard_shape, baselines[0][0])
            return Predictions(risks, hazard_shape=shape, hazards=hazards)
        return Predictions(risks)

    def _limiting(self, risks: Array) -> Array:
        """Under separation, risks on their way to 0 or 1 are given their limits."""
        for r in np.flatnonzero(self.separated):
            near = np.minimum(risks[r], 1 - risks[r]) < 1e-7
            risks[r] = np.where(near, np.rint(risks[r]), risks[r])
        return risks


def steps_of_causes(causes: Sequence[Baseline]) -> Array:
    """Two causes' steps at the times of either: (block, 2, times)."""
    times = np.union1d(*(cause.times for cause in causes))
    steps = np.zeros((len(causes[0].steps), 2, len(times)))
    for place, cause in enumerate(causes):
        steps[:, place, np.searchsorted(times, cause.times)] = cause.steps
    return steps


def _incidence(etas: list[Array], baselines: list[list[Baseline]], strata: Array | None) -> Array:
    """The cumulative incidence of the first of two causes."""
    both, risks = np.stack(etas, axis=1), np.empty_like(etas[0])
    for stratum, causes in enumerate(zip(*baselines, strict=True)):
        rows = slice(None) if strata is None else np.flatnonzero(strata == stratum)
        steps = steps_of_causes(causes)
        for r in range(len(both)):
            if (eta := both[r][:, rows]).size:
                risks[r, rows] = cumulative_incidence(np.ascontiguousarray(eta), steps[r])
    return risks


def _hazard_shape(baseline: Baseline, at: Array) -> Array:
    cumulative = np.cumsum(baseline.steps, axis=1)
    places = np.searchsorted(baseline.times, at, side="right")
    return np.where(places > 0, cumulative[:, places - 1], 0) / cumulative[:, -1:]
