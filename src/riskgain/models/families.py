"""The regression for each outcome type, behind one set of operations."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from riskgain.cohort.coding import COMPETING, EVENT
from riskgain.cohort.cohort import Cohort, Masses
from riskgain.cohort.matching import matched_sets
from riskgain.cohort.risk_sets import incidence_risk_sets, risk_sets, with_censoring_strata
from riskgain.errors import InputError
from riskgain.measures.views import Predictions
from riskgain.models.basis import Basis
from riskgain.models.parameters import Baseline, Parameters
from riskgain.numerics import categorical
from riskgain.numerics.cox import LARGEST_PREDICTOR, RiskSets, typical_row
from riskgain.numerics.jit import Array
from riskgain.numerics.likelihoods import logistic_derivatives
from riskgain.numerics.logistic import null_intercept
from riskgain.numerics.matched import conditional_derivatives
from riskgain.numerics.newton import Derivatives, Solution, maximise
from riskgain.numerics.stratified import PartialLikelihood
from riskgain.numerics.sums import combine, expit
from riskgain.records.record import RegressionKind


class Slopes(NamedTuple):
    """Where one outcome's coefficients of the design's columns lie in a solution."""

    outcome: str | None
    place: slice


class Likelihood(ABC):
    """One likelihood to maximise. A family has one, or one for each cause.

    An offset is the basis's last column. Its coefficient is `fixed`, and is in no solution.
    """

    slopes: list[Slopes]
    #: The largest size of each free coefficient's column.
    reach: Array
    fixed: Array

    @abstractmethod
    def null(self, masses: Masses) -> Array:
        """The free coefficients with no slope, for each resample."""

    @abstractmethod
    def _derivatives(self, masses: Masses) -> Derivatives:
        """The derivatives by all coefficients, the fixed one too."""

    @abstractmethod
    def _score_residuals(self, masses: Masses, beta: Array) -> Array: ...

    def with_fixed(self, beta: Array) -> Array:
        if not len(self.fixed):
            return beta
        return np.hstack([beta, np.broadcast_to(self.fixed, (len(beta), 1))])

    def derivatives(
        self, masses: Masses, beta: Array, resamples: Array
    ) -> tuple[Array, Array, Array]:
        """The log-likelihood, score and information of some of a block's resamples."""
        value, score, information = self._derivatives(masses)(self.with_fixed(beta), resamples)
        free = beta.shape[1]
        return value, score[:, :free], information[:, :free, :free]

    def maximum(
        self, masses: Masses, start: Array | None, tolerance: float, tilt: Array | None = None
    ) -> Solution:
        """The maximum for each resample; of the log-likelihood less `tilt`·β, if that is given."""

        def derivatives(beta: Array, resamples: Array) -> tuple[Array, Array, Array]:
            value, score, information = self.derivatives(masses, beta, resamples)
            if tilt is None:
                return value, score, information
            return value - beta @ tilt, score - tilt, information

        null = self.null(masses)
        first = null if start is None else np.broadcast_to(start, null.shape)
        return maximise(derivatives, first, self.reach, tolerance, neutral=null.mean(axis=0))

    def score_residuals(self, masses: Masses, beta: Array) -> Array:
        """Each row's weighted share of the score, on the sample itself: (coefficients, n)."""
        return self._score_residuals(masses, self.with_fixed(beta[None])[0])[: len(beta)]


class Family(ABC):
    """A regression of a cohort's outcome on a basis."""

    kind: RegressionKind

    def __init__(self, basis: Basis) -> None:
        self.basis = basis

    @property
    def likelihoods(self) -> Sequence[Likelihood]:
        """Most are their own. Stored, that cycle would keep each design until a collection."""
        assert isinstance(self, Likelihood)
        return [self]

    @abstractmethod
    def parameters(self, fits: list[Solution], masses: Masses) -> tuple[Parameters, list[Array]]:
        """The parameters for the basis's columns, and the linear predictors of its rows."""

    def fit(
        self,
        masses: Masses,
        starts: Sequence[Array | None],
        tolerance: float,
        tilts: Sequence[Array | None] | None = None,
    ) -> list[Solution]:
        """Each likelihood's maximum, for each resample."""
        parts = zip(self.likelihoods, starts, tilts or [None] * len(starts), strict=True)
        fits = [part.maximum(masses, start, tolerance, tilt) for part, start, tilt in parts]
        for fit in fits:
            # A slope that is only rounding error must not rank anyone.
            fit.coefficients[np.abs(fit.coefficients) < 1e-13] = 0
        return fits

    def predict(self, fits: list[Solution], masses: Masses) -> Predictions:
        parameters, etas = self.parameters(fits, masses)
        return parameters.predict(etas, self.basis.strata, masses.cohort.horizon)

    def _with_predictors(
        self, slopes: list[Array], intercepts: list[Array], fit: Solution
    ) -> tuple[Parameters, list[Array]]:
        contiguous = [np.ascontiguousarray(part) for part in slopes]
        parameters = Parameters(self.kind, contiguous, intercepts, fit.diverged)
        return parameters, parameters.linear_predictors(self.basis.columns[0, 1:])


def family_for(cohort: Cohort, basis: Basis) -> Family:
    """The regression that suits the outcome."""
    if cohort.kind == "survival":
        return _Hazards(cohort, basis)
    if basis.strata is not None:
        raise InputError(
            "strata() gives a Cox model a baseline hazard for each level, and this outcome has no "
            "times. Use the column as an ordinary term."
        )
    if cohort.matched:
        return _Conditional(cohort, basis)
    return _Logistic(basis) if cohort.kind == "binary" else _Categorical(cohort, basis)


class _Logistic(Family, Likelihood):
    kind = "logistic"

    def __init__(self, basis: Basis) -> None:
        super().__init__(basis)
        self.slopes = [Slopes(None, slice(1, None))]
        self.reach, self.fixed = basis.reach, np.ones(int(basis.has_offset))

    def null(self, masses: Masses) -> Array:
        null = np.zeros((len(masses.signed), len(self.reach)))
        null[:, 0] = null_intercept(masses.signed)
        return null

    def _derivatives(self, masses: Masses) -> Derivatives:
        return partial(logistic_derivatives, self.basis.columns, masses.signed)

    def _score_residuals(self, masses: Masses, beta: Array) -> Array:
        risks = expit(combine(beta[None], self.basis.columns))
        return self.basis.columns[0] * masses.w * (masses.cohort.failed - risks)

    def parameters(self, fits: list[Solution], masses: Masses) -> tuple[Parameters, list[Array]]:
        beta = self.with_fixed(fits[0].coefficients)
        return self._with_predictors([beta[:, 1:]], [beta[:, 0]], fits[0])


class _Conditional(Family, Likelihood):
    """Logistic regression within matched sets. It has no intercept, and so gives only a score."""

    kind = "conditional_logistic"

    def __init__(self, cohort: Cohort, basis: Basis) -> None:
        super().__init__(basis)
        self.slopes = [Slopes(None, slice(None))]
        self.reach, self.fixed = basis.reach[1:], np.ones(int(basis.has_offset))
        self.sets = matched_sets(cohort)
        self.x = np.ascontiguousarray(basis.columns[0, 1:].take(self.sets.order, axis=1).T)

    def null(self, masses: Masses) -> Array:
        return np.zeros((len(masses.w), len(self.reach)))

    def _derivatives(self, masses: Masses) -> Derivatives:
        sets, weights = self.sets, masses.w.take(self.sets.first_rows, axis=1)
        return partial(conditional_derivatives, self.x, sets.bounds, sets.cases, weights)

    def _score_residuals(self, masses: Masses, beta: Array) -> Array:
        """Each set's share is held by its first row."""
        sets, residuals = self.sets, np.zeros((len(beta), len(masses.cohort)))
        for place, row in enumerate(sets.first_rows):
            start, stop = sets.bounds[place : place + 2]
            one = self.x[start:stop], np.array([0, stop - start]), sets.cases[place : place + 1]
            found = conditional_derivatives(*one, np.ones((1, 1)), beta[None], np.arange(1))
            residuals[:, row] = found[1][0]
        return residuals

    def parameters(self, fits: list[Solution], masses: Masses) -> tuple[Parameters, list[Array]]:
        beta = self.with_fixed(fits[0].coefficients)
        return self._with_predictors([beta], [np.zeros(len(beta))], fits[0])


class _Cause(Likelihood):
    def __init__(self, basis: Basis, partial: PartialLikelihood, name: str | None, offset: float):
        self.partial, self.slopes = partial, [Slopes(name, slice(None))]
        self.reach, self.fixed = basis.reach[1:], np.full(int(basis.has_offset), offset)

    def null(self, masses: Masses) -> Array:
        return np.zeros((len(masses.w), len(self.reach)))

    def _derivatives(self, masses: Masses) -> Derivatives:
        return partial(self.partial.derivatives, masses.w, masses.counts)

    def _score_residuals(self, masses: Masses, beta: Array) -> Array:
        return self.partial.score_residuals(masses.w[0], beta)


class _Hazards(Family):
    """Cox regression; under competing risks, one for each cause, or else Fine and Gray's."""

    def __init__(self, cohort: Cohort, basis: Basis) -> None:
        super().__init__(basis)
        columns = basis.columns[0, 1:]

        def cause(
            sets: Callable[[Array | None], RiskSets], name: str | None, offset: float = 1
        ) -> _Cause:
            return _Cause(basis, PartialLikelihood(columns, sets, basis.strata_rows), name, offset)

        if not cohort.competes_in_fits:
            self.kind, self.causes = "cox", [cause(partial(risk_sets, cohort, EVENT), None)]
        elif cohort.fine_gray:
            cohort = with_censoring_strata(cohort, columns)
            self.kind = "fine_gray"
            self.causes = [cause(partial(incidence_risk_sets, cohort), None)]
        else:
            # An offset is a model of the event, and says nothing of the other causes.
            self.kind = "cause_specific"
            self.causes = [
                cause(partial(risk_sets, cohort, EVENT), "event"),
                cause(partial(risk_sets, cohort, COMPETING), "competing events", offset=0),
            ]
        self._typical = typical_row(columns)

    @property
    def likelihoods(self) -> Sequence[Likelihood]:
        return self.causes

    def parameters(self, fits: list[Solution], masses: Masses) -> tuple[Parameters, list[Array]]:
        pairs = zip(self.causes, fits, strict=True)
        slopes = [np.ascontiguousarray(cause.with_fixed(fit.coefficients)) for cause, fit in pairs]
        intercepts = [-(beta * self._typical).sum(axis=1) for beta in slopes]
        separated = np.logical_or.reduce([fit.diverged for fit in fits])
        parameters = Parameters(self.kind, slopes, intercepts, separated)
        etas = parameters.linear_predictors(self.basis.columns[0, 1:])
        for cause, eta in zip(self.causes, etas, strict=True):
            relative = eta.clip(-LARGEST_PREDICTOR, LARGEST_PREDICTOR)
            found = cause.partial.baselines(np.exp(relative, out=relative), masses.w, masses.counts)
            parameters.baselines.append([Baseline(*baseline) for baseline in found])
        return parameters, etas


class _Categorical(Family, Likelihood):
    """Proportional odds, or multinomial if the groups have no order."""

    def __init__(self, cohort: Cohort, basis: Basis) -> None:
        super().__init__(basis)
        groups, k = len(cohort.labels), basis.rank
        self.fixed = np.ones(int(basis.has_offset))
        self.model: categorical.Ordinal | categorical.Multinomial
        if not cohort.unordered:
            self.kind = "ordinal"
            self.model = categorical.Ordinal(basis.columns[0], cohort.codes, groups)
            self.reach = np.r_[np.ones(groups - 1), basis.reach[1:]]
            self.slopes = [Slopes(None, slice(groups - 1, None))]
            return
        if basis.has_offset:
            raise InputError(
                "offset() needs one linear predictor, and unordered groups have one each. Use the "
                "column as an ordinary term."
            )
        self.kind = "multinomial"
        self.model = categorical.Multinomial(basis.columns[0], cohort.codes, groups)
        self.reach = np.tile(basis.reach, groups - 1)
        self.slopes = [
            Slopes(f"{label} vs {cohort.labels[0]}", slice(g * (k + 1) + 1, (g + 1) * (k + 1)))
            for g, label in enumerate(cohort.labels[1:])
        ]

    def null(self, masses: Masses) -> Array:
        null = self.model.null(masses.w.mean(axis=0))[: len(self.reach)]
        return np.tile(null, (len(masses.w), 1))

    def _derivatives(self, masses: Masses) -> Derivatives:
        return partial(categorical.block_derivatives, self.model, masses.w)

    def _score_residuals(self, masses: Masses, beta: Array) -> Array:
        return self.model.derivatives(beta, masses.w[0])[1]

    def parameters(self, fits: list[Solution], masses: Masses) -> tuple[Parameters, list[Array]]:
        beta = self.with_fixed(fits[0].coefficients)
        slopes = [beta[:, place] for _, place in self.slopes]
        if self.kind == "ordinal":
            intercepts = list(beta[:, : self.model.count - 1].T)
        else:
            intercepts = [beta[:, place.start - 1] for _, place in self.slopes]
        return self._with_predictors(slopes, intercepts, fits[0])
