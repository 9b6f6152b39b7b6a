"""One regression from several imputed sets: the mean of their coefficients, by Rubin's rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from riskgain.cohort.imputed import ImputedSets
from riskgain.formulas.design import Coding, Matrix
from riskgain.measures.views import Predictions
from riskgain.models.fitted import FittedModel
from riskgain.models.parameters import Baseline, Parameters
from riskgain.models.redesign import fitted_on, stacked_parameters
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.numerics.newton import Solution
from riskgain.numerics.rubin import rubin_df


class SetFit(NamedTuple):
    """What is kept of the fit to one set. All are in the basis of the first."""

    fits: list[Solution]
    slopes: Array
    covariance: Array
    parameters: Parameters

    @classmethod
    def of(cls, model: FittedModel) -> "SetFit":
        slopes = np.concatenate([beta for _, beta, _ in model.slopes()])
        return cls(model.fits, slopes, model.covariance, model.in_basis)


class PooledModel(FittedModel):
    """Its design, and whatever else concerns single rows, are those of the `first` set's fit."""

    def __init__(self, first: FittedModel, coding: Coding, sets: ImputedSets) -> None:
        self.first, self.coding, self.sets = first, coding, sets
        self.name, self.matrix, self.masses = first.name, first.matrix, first.masses
        self.lenient, self.family = first.lenient, first.family
        others = sets.spread(_fit_set, (first, coding, sets), range(1, sets.count))
        self.each: list[SetFit] = [SetFit.of(first), *others]
        self.fits = [_mean(own) for own in zip(*(one.fits for one in self.each), strict=True)]
        self.within = np.mean([one.covariance for one in self.each], axis=0)
        slopes = np.array([one.slopes for one in self.each])
        deviations = slopes - slopes.mean(axis=0)
        self.between = deviations.T @ deviations / (sets.count - 1)
        total = self.within + (1 + 1 / sets.count) * self.between
        vars(self).update(basis=first.basis, covariance=total)

    @lazy
    def in_basis(self) -> Parameters:
        block = stacked_parameters([one.parameters for one in self.each])
        slopes = [own.mean(axis=0, keepdims=True) for own in block.slopes]
        intercepts = [own.mean(keepdims=True) for own in block.intercepts]
        baselines = [[_mean_baseline(own) for own in strata] for strata in block.baselines]
        separated = np.array([block.separated.any()])
        return Parameters(block.kind, slopes, intercepts, separated, baselines)

    @lazy
    def predictions(self) -> Predictions:
        basis, parameters = self.family.basis, self.in_basis
        etas = parameters.linear_predictors(basis.columns[0, 1:])
        return parameters.predict(etas, basis.strata, self.masses.cohort.horizon)

    def design_of(self, number: int) -> Matrix:
        return self.coding.matrix(self.sets.rows(number))

    def _standard_error(self, row: Array, block: slice) -> tuple[float, float]:
        se, complete_df = self.first._standard_error(row, block)
        plain, within, between = (
            row @ covariance[block, block] @ row
            for covariance in (self.first.covariance, self.within, self.between)
        )
        if plain > 0:
            # Where few units carry a sandwich, the first set says by how much it falls short.
            within *= se**2 / plain
        added = (1 + 1 / self.sets.count) * between
        df = rubin_df(within, added, self.sets.count, complete_df)
        return float(np.sqrt(max(within + added, 0))), float(df)


def _fit_set(shared: tuple[FittedModel, Coding, ImputedSets], number: int) -> SetFit:
    first, coding, sets = shared
    return SetFit.of(fitted_on(first, coding.matrix(sets.rows(number))))


def _mean_baseline(baselines: Baseline) -> Baseline:
    """The mean of the log cumulative hazards. Like that of the slopes, it needs no origin."""
    with np.errstate(divide="ignore"):
        logs = np.log(np.cumsum(baselines.steps, axis=1)).mean(axis=0, keepdims=True)
    return Baseline(baselines.times, np.diff(np.exp(logs), prepend=0))


def _mean(fits: Sequence[Solution]) -> Solution:
    """The mean fit. A term that separates the outcome in any set has no finite coefficient."""
    return replace(
        next((fit for fit in fits if fit.diverged[0]), fits[0]),
        coefficients=np.mean([fit.coefficients for fit in fits], axis=0),
        log_likelihood=np.mean([fit.log_likelihood for fit in fits], axis=0),
    )
