"""The categories that a model knows, and finding them again in another table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.numerics.jit import Array
from riskgain.tables.levels import Levels, as_number

Stored = str | int | float


@dataclass(frozen=True)
class Categories:
    """Each row's place among the labels, the first of which is the reference."""

    codes: Array
    labels: list[str]


@dataclass(frozen=True)
class KnownCategories:
    """A column's categories as they are shown, and as the training table stored them."""

    labels: list[str]
    values: list[Stored]

    @classmethod
    def among(cls, levels: Levels, places: Sequence[int]) -> "KnownCategories":
        return cls([levels.labels[place] for place in places], levels.values[list(places)].tolist())

    def places_of(self, levels: Levels) -> Array:
        """Each level's place among these, or -1. A last -1 serves the code of a missing value."""
        by_label = {label: place for place, label in enumerate(self.labels)}
        places = [by_label.get(label, -1) for label in levels.labels]
        if -1 in places and len(set(places)) <= len(self.labels):
            self._match_loosely(levels, places)
        return np.array([*places, -1])

    def _match_loosely(self, levels: Levels, places: list[int]) -> None:
        """One table may hold 1 and 2 where the other has labels for them, or "1.0" and "2.0"."""
        keys: dict[object, list[int]] = {}
        for place, (label, value) in enumerate(zip(self.labels, self.values, strict=True)):
            if place not in places:
                for key in _spellings(label, value, levels.values.dtype != object):
                    keys.setdefault(key, []).append(place)
        were_numbers = not any(isinstance(value, str) for value in self.values)
        had_labels = any(
            label != value and as_number(label) != value
            for label, value in zip(self.labels, self.values, strict=True)
        )
        # Where both tables label their codes, the same code may mean different things.
        stored = levels.labels if had_labels and levels.value_labels else levels.values.tolist()
        for level, (label, value) in enumerate(zip(levels.labels, stored, strict=True)):
            if places[level] < 0:
                spellings = _spellings(label, value, were_numbers)
                found = {place for key in spellings for place in keys.get(key, [])}
                if len(found) == 1:
                    places[level] = found.pop()


def levels_present(rows: Rows, column: str) -> list[int]:
    """The levels of a column that these rows have."""
    codes = rows.codes(column)
    return [int(level) for level in np.flatnonzero(np.bincount(codes[codes >= 0]))]


def _spellings(label: str, value: Stored, as_numbers: bool) -> set[object]:
    """What else a category may be called. Case tells short labels apart, as in Ce and cE."""
    keys: set[object] = {value, label.casefold() if len(label) >= 3 else label}
    if as_numbers and isinstance(value, str) and (number := as_number(value)) is not None:
        keys.add(number)
    return keys
