"""The categories that a model knows, and finding them again in another table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
        own = [_Spelling(*pair) for pair in zip(self.labels, self.values, strict=True)]
        new = [_Spelling(*pair) for pair in zip(levels.labels, levels.values.tolist(), strict=True)]
        # Where both tables word their codes, equal numbers may mean different things: 042 and 0042.
        by_number = all(one.is_plain for one in own) or all(one.is_plain for one in new)
        keys: dict[object, list[int]] = {}
        for place, spelling in enumerate(own):
            for key in spelling.keys(by_number) if place not in places else ():
                keys.setdefault(key, []).append(place)
        for level, spelling in enumerate(new):
            found = {place for key in spelling.keys(by_number) for place in keys.get(key, [])}
            if places[level] < 0 and len(found) == 1:
                places[level] = found.pop()


class _Spelling(NamedTuple):
    label: str
    value: Stored

    @property
    def is_plain(self) -> bool:
        """Whether it is a number that is shown as itself."""
        return not isinstance(self.value, str) and self.label == str(self.value).removesuffix(".0")

    def keys(self, by_number: bool) -> set[object]:
        """What it may be called. Case tells short labels apart, as in Ce and cE."""
        keys: set[object] = {self.label.casefold() if len(self.label) >= 3 else self.label}
        if by_number:
            keys.add(as_number(self.value) if isinstance(self.value, str) else self.value)
        return keys - {None}


def levels_present(rows: Rows, column: str) -> list[int]:
    """The levels of a column that these rows have."""
    codes = rows.codes(column)
    return [int(level) for level in np.flatnonzero(np.bincount(codes[codes >= 0]))]
