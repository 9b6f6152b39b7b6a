"""A regression fitted again where its design's values differ, as they do between imputations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.formulas.categories import Categories
from riskgain.formulas.design import Matrix
from riskgain.measures.views import Predictions
from riskgain.models.families import Family, Likelihood, family_for
from riskgain.models.fitted import FittedModel
from riskgain.models.parameters import Baseline, Parameters
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import EXACT, FOR_RESAMPLES, Solution, maximise


def family_on(model: FittedModel, matrix: Matrix) -> Family:
    """The model's family for other values of its columns. Its coefficients mean the same."""
    return family_for(model.masses.cohort, model.family.basis.carried_to(matrix))


def with_design(model: FittedModel, matrix: Matrix, fits: list[Solution]) -> FittedModel:
    """The model on other values of its columns, with some fits for refits to start from."""
    other = FittedModel.__new__(FittedModel)
    other.name, other.masses, other.lenient = model.name, model.masses, True
    other.matrix, other.family, other.fits = matrix, family_on(model, matrix), fits
    return other


def fitted_on(model: FittedModel, matrix: Matrix) -> FittedModel:
    """The model fitted to other values of its columns, from its own fit."""
    other = with_design(model, matrix, [])
    other.fits = other.family.fit(model.masses, [fit.warm_start for fit in model.fits], EXACT)
    return other


class BlockFit:
    """A model fitted to each of a block of resamples, each with a design of its own.

    `matrix` has the resamples' rows one after another, as do those that it predicts for.
    """

    def __init__(self, model: FittedModel, matrix: Matrix, masses: Masses) -> None:
        self.model, self.size = model, len(masses.cohort)
        families = [family_on(model, own) for own in self._each(matrix)]
        each = [
            Masses(masses.cohort, masses.counts[r : r + 1], masses.w[r : r + 1])
            for r in range(len(families))
        ]
        fits = [
            self._fit([family.likelihoods[part] for family in families], each, masses, start)
            for part, start in enumerate(fit.warm_start for fit in model.fits)
        ]
        self.failed = np.any([fit.unconverged for fit in fits], axis=0)
        self.separated = np.any([fit.diverged for fit in fits], axis=0)
        self.singular = np.any([fit.singular for fit in fits], axis=0)
        for fit, own in zip(fits, model.fits, strict=True):
            fit.coefficients[self.failed] = own.coefficients[0]
        self.parameters = stacked_parameters(
            [
                family.parameters([_one_of(fit, r) for fit in fits], each[r])[0]
                for r, family in enumerate(families)
            ]
        )

    def predict(self, matrix: Matrix) -> Predictions:
        """Each resample's predictions for its own part of some rows."""
        parameters, horizon = self.parameters, self.model.masses.cohort.horizon
        columns = self.model.family.basis.carried_to(matrix).columns[0, 1:]
        columns = columns.reshape(len(columns), len(self.failed), self.size)
        etas = parameters.linear_predictors(np.ascontiguousarray(columns.transpose(1, 0, 2)))
        strata = None if matrix.strata is None else matrix.strata.codes.reshape(-1, self.size)
        if strata is None or (strata == strata[0]).all():
            found = parameters.predict(etas, None if strata is None else strata[0], horizon)
        else:
            found = Predictions.stacked(
                [
                    _one_fit(parameters, r).predict([eta[r : r + 1] for eta in etas], own, horizon)
                    for r, own in enumerate(strata)
                ]
            )
        broken = ~np.isfinite(found.values.sum(axis=1))
        found.values[broken] = 0.5
        self.failed |= broken
        return found

    def _each(self, matrix: Matrix) -> list[Matrix]:
        starts = range(0, matrix.columns.shape[1], self.size)
        return [_part(matrix, slice(start, start + self.size)) for start in starts]

    @staticmethod
    def _fit(
        parts: Sequence[Likelihood], each: Sequence[Masses], masses: Masses, start: Array | None
    ) -> Solution:
        only = np.arange(1)

        def derivatives(beta: Array, resamples: Array) -> tuple[Array, Array, Array]:
            found = [
                parts[r].derivatives(each[r], beta[i : i + 1], only)
                for i, r in enumerate(resamples)
            ]
            value, score, information = map(np.concatenate, zip(*found, strict=True))
            return value, score, information

        null = parts[0].null(masses)
        first = null if start is None else np.broadcast_to(start, null.shape)
        return maximise(derivatives, first, parts[0].reach, FOR_RESAMPLES, null.mean(axis=0))


def stacked_parameters(parts: Sequence[Parameters]) -> Parameters:
    """One block from several fits of the same model."""

    def joined(field: str) -> list[Array]:
        each = zip(*(getattr(part, field) for part in parts), strict=True)
        return [np.concatenate(own) for own in each]

    baselines = [
        [_stacked_baselines(stratum) for stratum in zip(*cause, strict=True)]
        for cause in zip(*(part.baselines for part in parts), strict=True)
    ]
    separated = np.concatenate([part.separated for part in parts])
    return Parameters(parts[0].kind, joined("slopes"), joined("intercepts"), separated, baselines)


def _stacked_baselines(parts: Sequence[Baseline]) -> Baseline:
    times = parts[0].times
    if all(part.times is times for part in parts):
        return Baseline(times, np.concatenate([part.steps for part in parts]))
    # Where the strata are imputed, each fit has its own events in a stratum.
    times = np.unique(np.concatenate([part.times for part in parts]))
    steps = np.zeros((len(parts), len(times)))
    for own, part in zip(steps, parts, strict=True):
        own[np.searchsorted(times, part.times)] = part.steps[0]
    return Baseline(times, steps)


def _part(matrix: Matrix, rows: slice) -> Matrix:
    strata = matrix.strata and Categories(matrix.strata.codes[rows], matrix.strata.labels)
    offset = None if matrix.offset is None else matrix.offset[rows]
    return replace(matrix, columns=matrix.columns[:, rows], offset=offset, strata=strata)


def _one_of(fit: Solution, r: int) -> Solution:
    return Solution(*(values[r : r + 1] for values in vars(fit).values()))


def _one_fit(parameters: Parameters, r: int) -> Parameters:
    own = slice(r, r + 1)
    return Parameters(
        parameters.kind,
        [slopes[own] for slopes in parameters.slopes],
        [intercepts[own] for intercepts in parameters.intercepts],
        parameters.separated[own],
        [[Baseline(b.times, b.steps[own]) for b in cause] for cause in parameters.baselines],
    )
