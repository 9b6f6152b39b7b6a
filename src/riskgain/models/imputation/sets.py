"""The sample's own imputed sets, and the imputations of its resamples and folds."""

from collections.abc import Sequence

import numpy as np

from riskgain.cohort.cohort import Cohort, Masses
from riskgain.cohort.imputed import ImputedSets, Spread
from riskgain.cohort.patients import Patients, Rows
from riskgain.errors import InputError
from riskgain.formulas.formula import Formula
from riskgain.models.imputation.imputer import Donors, Imputer
from riskgain.models.imputation.outcome import outcome_classes
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy

#: A column needs this many values, beyond one for each term that it is imputed from.
FEWEST_VALUES = 10
_FEWEST_WITH_AN_OUTCOME = 5
_REMEDY = "Leave it out, or analyse the complete rows with incomplete='drop' (--incomplete drop)."


class ChainedSets(ImputedSets):
    """Sets that are imputed here. Only the donors are kept."""

    def __init__(
        self,
        formulas: Sequence[Formula],
        observed: Patients,
        gaps: dict[str, Array],
        count: int,
        seed: Sequence[int],
        spread: Spread,
    ) -> None:
        super().__init__(count, gaps, spread)
        self.cohort, self.seed = observed.cohort, seed
        for name, missing in gaps.items():
            _refuse_too_few(name, len(observed) - len(missing), len(observed), 0)
            _refuse_unmeasured_outcome(name, missing, self.cohort)
        self.imputer = Imputer(formulas, observed.rows, gaps, self.cohort)
        for name, missing in gaps.items():
            terms = len(self.imputer.features.predictors([name]))
            _refuse_too_few(name, len(observed) - len(missing), len(observed), terms)
        self.donors: Donors = {}
        self.donors = self._draw(0)
        later = range(self.imputer.block, count, self.imputer.block)
        self.donors = _joined([self.donors, *spread(ChainedSets._draw, self, later)])

    def _draw(self, start: int) -> Donors:
        """Impute a block of sets. The Bayesian bootstrap, of any clusters, makes them proper.

        Later blocks start from the first, which has already left its random start behind.
        """
        cohort, random = self.cohort, np.random.default_rng([*self.seed, 0, start])
        size = min(self.imputer.block, self.count - start)
        perturbed = random.standard_exponential((size, cohort.units))
        if cohort.clusters is not None:
            perturbed = perturbed.take(cohort.clusters, axis=1)
        weights = self._weights(np.ones((1, len(cohort))))
        warm = self._donors_of(np.arange(size)) if start else None
        return self.imputer.draw(warm, weights, perturbed * weights, random)

    def rows(self, number: int) -> Rows:
        return self.block_of(np.array([number]))

    def block_of(self, numbers: Array) -> Rows:
        """The rows of some sets, one after another."""
        return self.imputer.rows_of(self._donors_of(numbers))

    def resampled(self, masses: Masses, starts: Array, key: Sequence[int]) -> Rows:
        """The rows as each resample's own imputer fills them, starting from one of the sets."""
        random, size = np.random.default_rng([*self.seed, 1, *key]), self.imputer.block
        weights = self._weights(masses.counts)
        parts = [
            self.imputer.redraw(
                self._donors_of(starts[i : i + size]), weights[i : i + size], random
            )
            for i in range(0, len(starts), size)
        ]
        return self.imputer.rows_of(_joined(parts))

    def by_rule(self, weights: Array) -> Rows:
        """The rows with their gaps filled without the outcome, by a rule that is learned from the
        patients who have weight."""
        return self._blind.rows_of(self._blind.best_guesses(weights))

    @lazy
    def _blind(self) -> Imputer:
        return Imputer(self.imputer.formulas, self.imputer.rows, self.gaps, None)

    def _donors_of(self, numbers: Array) -> Donors:
        return {name: donors[numbers] for name, donors in self.donors.items()}

    def _weights(self, counts: Array) -> Array:
        # Weights for the prevalence depend on the outcome alone, on which the imputer conditions.
        return counts if self.cohort.weights is None else counts * self.cohort.weights


def _joined(blocks: Sequence[Donors]) -> Donors:
    return {name: np.vstack([block[name] for block in blocks]) for name in blocks[0]}


def _refuse_too_few(name: str, values: int, rows: int, terms: int) -> None:
    if values < FEWEST_VALUES + terms:
        source = f" from {terms:,} other terms" if terms else ""
        raise InputError(
            f"{name!r} has a value in only {values:,} of {rows:,} rows: too few to learn how to "
            f"impute it{source}, which takes {FEWEST_VALUES + terms:,}. {_REMEDY}"
        )


def _refuse_unmeasured_outcome(name: str, missing: Array, cohort: Cohort) -> None:
    classes = outcome_classes(cohort)
    outcomes = {f"in the group {label!r}": classes == g for g, label in enumerate(cohort.labels)}
    outcomes = outcomes or {"with the event": cohort.failed, "without the event": ~cohort.failed}
    for outcome, rows in outcomes.items():
        size = np.count_nonzero(rows)
        values = size - np.count_nonzero(rows[missing])
        if values < min(_FEWEST_WITH_AN_OUTCOME, size / 2):
            raise InputError(
                f"{name!r} has a value in only {values} of the {size:,} rows {outcome}: too few "
                f"to learn how it goes with the outcome. {_REMEDY}"
            )
