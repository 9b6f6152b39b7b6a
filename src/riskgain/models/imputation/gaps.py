"""One column's gaps: who lacks it, who can give it, and in which order columns are filled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.models.imputation.features import Features
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy

#: An outcome's patients take their values from each other if this many of them have one.
_DONORS_APART = 15
_PILE = 0.05


@dataclass(frozen=True)
class Pool:
    """Patients with the same outcome who lack a value, and those who may give it."""

    #: The recipients' places among the column's gaps.
    slots: Array
    recipients: Array
    donors: Array


@dataclass(frozen=True, eq=False)
class Gap:
    """A column with gaps. Places are among the patients."""

    name: str
    #: Its numbers, or its categories' codes, with anything in the gaps.
    values: Array
    missing: Array
    observed: Array
    #: Each patient's outcome, or None if the imputer may not know it.
    classes: Array | None

    @classmethod
    def of(cls, name: str, rows: Rows, missing: Array, classes: Array | None) -> "Gap":
        values = rows.codes(name) if rows.column(name).is_categorical() else rows.numbers(name)
        observed = np.delete(np.arange(len(rows), dtype=np.uint32), missing)
        return cls(name, values, missing.astype(np.uint32), observed, classes)

    @lazy
    def pools(self) -> list[Pool]:
        """Outcomes are imputed apart, or a curve or an interaction would be washed out."""
        classes = np.zeros(len(self.values), int) if self.classes is None else self.classes
        pools = []
        for code in np.unique(classes[self.missing]):
            slots = np.flatnonzero(classes[self.missing] == code)
            donors = self.observed[classes[self.observed] == code]
            if len(donors) < _DONORS_APART:
                donors = self.observed
            pools.append(Pool(slots, self.missing[slots], donors))
        return pools

    def filled(self, donors: Array) -> Array:
        """The whole column for each of a block of donors: (block, n)."""
        values = np.tile(self.values, (len(donors), 1))
        values[:, self.missing] = self.values[donors]
        return values


class Scale(NamedTuple):
    """The feature on which a recipient takes a donor's residual, and not the value itself.

    Where donors are sparse, the nearest may be far off, and by different amounts among events and
    non-events. Their plain values would then tie a useless marker to the outcome.
    """

    place: int
    values: Array
    #: The distinct observed values, none for categories; and a patient who has each.
    grid: Array
    holders: Array
    #: The patients whose value is a pile, such as a limit of detection, and is given as it is.
    fixed: Array

    @classmethod
    def of(cls, features: Features, gap: Gap) -> "Scale":
        own, fixed = features.own(gap.name), np.zeros(len(gap.values), bool)
        for place in own[features.informative[own]]:
            values = features.values[place]
            grid, first, each, counts = np.unique(
                values[gap.observed], return_index=True, return_inverse=True, return_counts=True
            )
            if len(grid) > 2:
                fixed[gap.observed] = counts[each] > max(_PILE * len(gap.observed), 4)
                return cls(int(place), values, grid, gap.observed[first], fixed)
        return cls(-1, np.empty(0), np.empty(0), gap.observed[:0], fixed)


def runs_of(gaps: Mapping[str, Array]) -> list[list[str]]:
    """The columns from the fullest to the emptiest, in runs: whoever lacks one column of a run
    lacks the later ones too.

    A run is drawn jointly, each column without those after it. So markers that are missing
    together need no iteration, however strongly they are correlated.
    """
    runs: list[list[str]] = []
    for name in sorted(gaps, key=lambda name: len(gaps[name])):
        follows = (run for run in runs if np.isin(gaps[run[-1]], gaps[name]).all())
        if run := next(follows, None):
            run.append(name)
        else:
            runs.append([name])
    return runs
