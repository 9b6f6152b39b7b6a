"""Chained equations with predictive mean matching, for a block of chains at once.

Every filled value is one that some patient had, so an imputation is only the donor of each gap.
"""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.cohort.patients import Rows
from riskgain.errors import InputError
from riskgain.formulas.factors import Factor
from riskgain.formulas.formula import Coding, Formula
from riskgain.models.imputation.base_terms import BaseTerms
from riskgain.models.imputation.features import (
    Features,
    arithmetic_of,
)
from riskgain.models.imputation.gaps import Gap, Pool, Scale, runs_of
from riskgain.models.imputation.outcome import outcome_classes
from riskgain.models.imputation.regressions import Regressions
from riskgain.numerics.jit import Array
from riskgain.numerics.matching import match_donors

#: For each column with gaps, the place of each gap's donor: (block, gaps).
Donors = dict[str, Array]

#: Sweeps over the columns after the first, from no start; and from a set that is already imputed.
SWEEPS, WARM_SWEEPS = 5, 3
_RULE_SWEEPS = 2
#: An outcome gets a regression of its own with this many donors, and two more for each predictor.
_OWN_REGRESSION = 15
_REDRAWS = 200
# Chains times features times rows in a block.
_BLOCK = 2**20


class Imputer:
    """Fills the `gaps` of some rows from the terms of some formulas, and from any `cohort`'s
    outcome. It is prepared once, and learns again on any weights."""

    def __init__(
        self,
        formulas: Sequence[Formula],
        rows: Rows,
        gaps: Mapping[str, Array],
        cohort: Cohort | None,
    ) -> None:
        self.formulas, self.rows, self.runs = formulas, rows, runs_of(gaps)
        classes = None if cohort is None else outcome_classes(cohort)
        self.gaps = {
            name: Gap.of(name, rows, gaps[name], classes) for run in self.runs for name in run
        }
        start = self.rows_of(self._any_donors(1, np.random.default_rng(0)))
        codings = [_coding(formula, start) for formula in formulas]
        self.features = Features(codings, start, gaps, cohort)
        self.scales = {name: Scale.of(self.features, gap) for name, gap in self.gaps.items()}
        #: How many chains to run at once.
        self.block = max(1, _BLOCK // self.features.values.size)

    def rows_of(self, donors: Donors, places: Array | None = None) -> Rows:
        """The completed rows, or some of them, of each chain one after another."""
        filled = {name: self.gaps[name].filled(own) for name, own in donors.items()}
        block, rows = len(next(iter(filled.values()))), self.rows
        if places is not None:
            filled = {name: values[:, places] for name, values in filled.items()}
        if places is not None or block > 1:
            rows = rows.subset(np.tile(np.arange(len(rows)) if places is None else places, block))
        return rows.with_filled({name: values.ravel() for name, values in filled.items()})

    def draw(
        self, start: Donors | None, weights: Array, perturbed: Array, random: np.random.Generator
    ) -> Donors:
        """Proper imputations. Recipients are scored by regressions on a block of `perturbed`
        weights, which carries the uncertainty of those regressions into the values."""
        chains = _Chains(self, start or self._any_donors(len(perturbed), random), weights)
        for name, without in self._steps(WARM_SWEEPS if start else SWEEPS, cold=not start):
            chains.match(self.gaps[name], without, random, perturbed)
        return self._with_terms_defined(chains.donors, random)

    def redraw(self, start: Donors, weights: Array, random: np.random.Generator) -> Donors:
        """Learn again on a block of resamples' weights, and impute the rows that were drawn."""
        chains = _Chains(self, start, weights)
        for name, without in self._steps(WARM_SWEEPS, cold=False):
            chains.match(self.gaps[name], without, random, None)
        return self._with_terms_defined(chains.donors, random)

    def best_guesses(self, weights: Array) -> Donors:
        """The value nearest to each gap's expected one, learned from the rows that have weight."""
        start = {}
        for name, gap in self.gaps.items():
            donors = gap.observed[weights[gap.observed] > 0]
            if not len(donors):
                raise InputError(
                    f"{name!r} has values only in patients who are held out together, so the "
                    "others cannot teach how to fill it. Leave it out."
                )
            start[name] = np.full((1, len(gap.missing)), donors[0])
        chains = _Chains(self, start, weights[None])
        for name, without in self._steps(_RULE_SWEEPS, cold=True):
            chains.guess(self.gaps[name], without)
        return self._with_terms_defined(chains.donors, np.random.default_rng(0))

    def _steps(self, sweeps: int, cold: bool) -> Iterator[tuple[str, Collection[str]]]:
        """Each column to draw, with the columns that it is drawn without."""
        order = list(self.gaps)
        if cold or len(self.runs) == 1:
            yield from ((name, order[place:]) for place, name in enumerate(order))
        for _ in range(sweeps if len(self.runs) > 1 else 0):
            yield from ((name, run[place:]) for run in self.runs for place, name in enumerate(run))

    def _any_donors(self, block: int, random: np.random.Generator) -> Donors:
        return {
            name: random.choice(gap.observed, (block, len(gap.missing)))
            for name, gap in self.gaps.items()
        }

    def _with_terms_defined(self, donors: Donors, random: np.random.Generator) -> Donors:
        """Draw again wherever the values do not go together, as in log(a - b) with b over a."""
        terms = self.features.terms.values()
        joint = [term for term in terms if len(term.reads) > 1 and term.reads & self.gaps.keys()]
        for _ in range(_REDRAWS if joint else 0):
            rows = self.rows_of(donors)
            found = ((term, ~np.isfinite(arithmetic_of(term.factor, rows))) for term in joint)
            if (undefined := next((pair for pair in found if pair[1].any()), None)) is None:
                break
            for name in (name for name in self.gaps if name in undefined[0].reads):
                gap = self.gaps[name]
                again = undefined[1].reshape(-1, len(self.rows))[:, gap.missing]
                donors[name][again] = random.choice(gap.observed, np.count_nonzero(again))
        return donors


def _coding(formula: Formula, rows: Rows) -> Coding:
    """A formula's coding, less any term that these rows cannot code.

    Test data may have only one sex, and must still be imputed. In rows that a model is fitted on,
    the fit itself refuses such a term.
    """

    def can_code(factor: Factor) -> bool:
        try:
            factor.learn(rows, rows)
        except InputError:
            return False
        return True

    try:
        return formula.coding(rows)
    except InputError:
        usable = copy.copy(formula)
        usable.terms = [term for term in formula.terms if all(map(can_code, term))]
        return usable.coding(rows)


class _Chains:
    """A block of chains: each one's donors, and its features as those complete them."""

    def __init__(self, imputer: Imputer, donors: Donors, weights: Array) -> None:
        self.imputer, self.features, self.donors = imputer, imputer.features, donors
        self.weights = weights
        self.block = np.tile(self.features.values, (len(next(iter(donors.values()))), 1, 1))
        for gap in imputer.gaps.values():
            self._take_from_donors(gap)

    def match(
        self,
        gap: Gap,
        without: Collection[str],
        random: np.random.Generator,
        perturbed: Array | None,
    ) -> None:
        """Give each gap the value of a donor whose predicted values are like its own."""
        predictors, own = self.features.predictors(without), self.features.own(gap.name)
        targets = own[self.features.informative[own]]
        if not len(targets):
            return
        terms = BaseTerms(self.features, gap.name, without)
        for pool in gap.pools:
            apart = len(pool.donors) >= _OWN_REGRESSION + 2 * len(predictors)
            rows = pool.donors if apart else gap.observed
            if terms.needed:
                weights = self.weights if perturbed is None else perturbed
                found = terms.donors(self.block, rows, pool.recipients, weights, random)
                donors = self.donors[gap.name]
                donors[:, pool.slots] = np.where(found < 0, donors[:, pool.slots], found)
            else:
                slopes = self._score_slopes(gap, predictors, targets, rows, perturbed)
                self._match_pool(gap, pool, predictors, slopes, random)
        self._take_from_donors(gap)

    def guess(self, gap: Gap, without: Collection[str]) -> None:
        """Give each gap of one chain the likeliest category, or the value nearest the mean."""
        features, values = self.features, self.block[0]
        predictors, own = features.predictors(without), features.own(gap.name)
        coded = (
            t for t in features.terms.values() if t.reads == {gap.name} and t.factor.categories
        )
        categories = next(coded, None)
        targets = categories.places.astype(np.uint32) if categories else own[:1]
        if not len(targets):
            return
        donors = gap.observed[self.weights[0, gap.observed] > 0]
        fitted = Regressions.fitted(features, self.block, predictors, targets, donors, self.weights)
        (slopes,) = fitted.slopes
        expected = slopes[:, :1] + slopes[:, 1:] @ values[np.ix_(predictors, gap.missing)]
        given = values[np.ix_(targets, donors)]
        if categories:
            expected[~given.any(axis=1)] = -np.inf
            chosen = given.argmax(axis=1)[expected.argmax(axis=0)]
        else:
            distinct, first = np.unique(given[0], return_index=True)
            chosen = first[np.searchsorted((distinct[1:] + distinct[:-1]) / 2, expected[0])]
        self.donors[gap.name][0] = donors[chosen]
        self._take_from_donors(gap)

    def _score_slopes(
        self, gap: Gap, predictors: Array, targets: Array, rows: Array, perturbed: Array | None
    ) -> Array:
        """The slopes that score the donors, and those that score the recipients."""
        problem = self.features, self.block, predictors, targets, rows
        fitted = Regressions.fitted(*problem, self.weights)
        drawn, chance_share = fitted.slopes, len(predictors) / len(rows)
        if perturbed is not None:
            # Reweighting understates a regression's variance, as the sandwich does in few rows.
            error = Regressions.fitted(*problem, perturbed).slopes - fitted.slopes
            drawn = fitted.slopes + error / max(1 - chance_share, 0.25)
        slopes = np.array([fitted.slopes, drawn])
        on_scale = slopes[:, :, [np.argmax(targets == self.imputer.scales[gap.name].place)]]
        return np.concatenate([fitted.scores(chance_share) @ slopes, on_scale], axis=2)

    def _match_pool(
        self, gap: Gap, pool: Pool, predictors: Array, slopes: Array, random: np.random.Generator
    ) -> None:
        chosen = np.ascontiguousarray(self.donors[gap.name][:, pool.slots])
        chances = random.random(chosen.shape)
        rows, scale = (pool.donors, pool.recipients), self.imputer.scales[gap.name][1:]
        match_donors(self.block, predictors, slopes, *rows, self.weights, chances, scale, chosen)
        self.donors[gap.name][:, pool.slots] = chosen

    def _take_from_donors(self, gap: Gap) -> None:
        features, block, missing = self.features, self.block, gap.missing
        for place in features.own(gap.name):
            block[:, place, missing] = features.values[place].take(self.donors[gap.name])
        for term in features.joint_terms(gap.name):
            values = features.joint_values(term, self.imputer.rows_of(self.donors, missing))
            for place, column in zip(term.places, values, strict=True):
                block[:, place, missing] = column.reshape(len(block), -1)
        for place, parts in features.joint_products(gap.name):
            block[:, place, missing] = np.prod([block[:, part, missing] for part in parts], axis=0)
