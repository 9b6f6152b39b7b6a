"""Patients as a model sees them: their outcomes, and their predictors in the same order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from riskgain.cohort.cohort import Cohort, Masses
from riskgain.cohort.imputed import ImputedSets
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.tables.columns import Column


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a table's columns. Nothing is copied until a column is asked for."""

    column: Callable[[str], Column]
    #: The rows' places in the table, or None for all of them in order.
    picked: Array | None
    size: int
    #: Numbers, or categories' codes, that stand in for a column in these rows: its imputation.
    filled: Mapping[str, Array] = field(default_factory=dict)
    #: Gives some of the table's columns as a DataFrame, for a learner that does its own coding.
    frame: Callable[[Sequence[str]], Any] | None = None

    def __len__(self) -> int:
        return self.size

    def take(self, values: Array) -> Array:
        """These rows' part of a whole column."""
        return values if self.picked is None else values[self.picked]

    def numbers(self, name: str) -> Array:
        """A numeric column, with NaN where it is missing."""
        return self.filled[name] if name in self.filled else self.take(self.column(name).numbers())

    def codes(self, name: str) -> Array:
        """Each row's place among the column's `levels()`, or -1 where it is missing."""
        if name not in self.filled:
            return self.take(self.column(name).levels().codes)
        values, column = self.filled[name], self.column(name)
        if column.is_categorical():
            return values
        # A numeric column that a formula takes as categories, as in C(stage). Rows that were
        # observed keep their own, since "042" and "0042" are one number.
        own = self.take(column.levels().codes)
        return np.where(own < 0, column.levels().places(values), own)

    def subset(self, places: Array) -> "Rows":
        """The rows at some places among these."""
        picked = places if self.picked is None else self.picked[places]
        filled = {name: values[places] for name, values in self.filled.items()}
        return replace(self, picked=picked, size=len(places), filled=filled)

    def with_filled(self, filled: Mapping[str, Array]) -> "Rows":
        return replace(self, filled={**self.filled, **filled})

    def name(self, column: str, place: int) -> str:
        """One of these rows, as the user would find it."""
        return self.column(column).row(place if self.picked is None else int(self.picked[place]))


@dataclass(frozen=True, eq=False)
class Patients:
    """A cohort with its rows of the table."""

    cohort: Cohort
    rows: Rows
    #: If predictors had gaps, the sets that complete them. `rows` are then the first set's.
    imputed: ImputedSets | None = None

    def __len__(self) -> int:
        return len(self.cohort)

    @lazy
    def masses(self) -> Masses:
        return Masses(self.cohort)

    def subset(self, places: Array) -> "Patients":
        """The patients at some rising places among these, such as those outside a fold."""
        return Patients(self.cohort.take(places), self.rows.subset(places))

    def reading(self, column: Callable[[str], Column]) -> "Patients":
        """The same patients, with their predictors from elsewhere."""
        return self.with_rows(replace(self.rows, column=column))

    def with_rows(self, rows: Rows) -> "Patients":
        """The same patients, with other values of their predictors."""
        patients = Patients(self.cohort, rows)
        vars(patients)["masses"] = self.masses
        return patients

    def measured(self, columns: Sequence[str]) -> Rows:
        """The rows in which none of some columns was imputed. An imputed value is a copy of some
        patient's, so only these count towards the five that a range or a point must rest on."""
        if self.imputed is None or not self.imputed.vary_in(columns):
            return self.rows
        return self.rows.subset(np.flatnonzero(~self.imputed.lacking(columns, len(self))))

    def without(self, places: Array) -> "Patients":
        kept = np.ones(len(self), bool)
        kept[places] = False
        return self.subset(np.flatnonzero(kept))
