"""A column as categories."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.signedinteger[Any]]

_CODINGS = ({"0": False, "1": True}, {"false": False, "true": True}, {"no": False, "yes": True})


@dataclass(frozen=True, eq=False)
class Levels:
    """The categories that occur in a column, and which of them each row has."""

    codes: Codes  # -1 for missing; 8 bits wide for a 0/1 column
    counts: NDArray[np.intp]
    values: NDArray[Any]  # each level as stored: a boolean, a number or text
    value_labels: Mapping[Any, str] = field(default_factory=dict)

    @cached_property
    def labels(self) -> list[str]:
        """Each level as it is shown. Built on demand: cluster ids can number millions."""
        if not self.value_labels:
            return self._spelt_values()
        pairs = list(zip(self.values.tolist(), self._spelt_values(), strict=True))
        labels = [self.value_labels.get(value, code).strip() or code for value, code in pairs]
        uses = Counter(labels)
        return [
            label if uses[label] == 1 else f"{label} ({code})"
            for label, (_, code) in zip(labels, pairs, strict=True)
        ]

    def find(self, value: object) -> int | None:
        """The level that a user means by `value`, which is its label or its code."""
        text = str(value).strip()
        folded = [label.casefold() for label in self.labels]
        codes = self._spelt_values()
        number = as_number(text)
        numbers = [] if number is None else [as_number(code) for code in codes]
        searches: list[tuple[object, list[Any]]] = [
            (text if isinstance(value, str) else None, self.labels),
            (text, codes),
            (number, numbers),
            (text, self.labels),
            (text.casefold(), folded),
        ]
        return next((known.index(key) for key, known in searches if known.count(key) == 1), None)

    def yes_no(self) -> list[bool] | None:
        """Whether each level means yes, if the coding leaves no doubt."""
        if len(self.values) > 2:
            return None
        by_code = _answers(self._spelt_values())
        if by_code is None:
            return _answers(self.labels)
        for label, answer in zip(self.labels, by_code, strict=True):
            if _answers([label]) == [not answer]:
                return None
        return by_code

    def ordered_by(self, rank: NDArray[np.integer[Any]]) -> "Levels":
        """The same levels, in the order of their rows' ranks."""
        lowest = np.full(len(self.values) + 1, np.iinfo(np.intp).max)
        np.minimum.at(lowest, self.codes, rank.astype(np.intp))
        order = np.argsort(lowest[:-1])
        codes = np.append(np.argsort(order), -1)[self.codes]
        return replace(self, codes=codes, counts=self.counts[order], values=self.values[order])

    def _spelt_values(self) -> list[str]:
        if self.values.dtype.kind == "f":
            return [str(value + 0).removesuffix(".0") for value in self.values]  # -0 + 0 is 0
        return list(map(str, self.values.tolist()))


def numeric_levels(values: NDArray[Any], blank: NDArray[np.bool_] | None) -> Levels:
    """The levels of booleans or numbers, in ascending order."""
    if blank is None and (binary := _binary_levels(values)):
        return binary
    if values.dtype.kind == "f":
        blank = np.isnan(values) if blank is None else blank | np.isnan(values)
    if blank is not None and blank.any():
        present = numeric_levels(values[~blank], None)
        codes = np.full(len(values), -1, dtype=np.intp)
        codes[~blank] = present.codes
        return replace(present, codes=codes)
    if quick := _binary_levels(values) or _counted_levels(values):
        return quick
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return Levels(codes, counts, distinct)


def as_number(text: str) -> int | float | None:
    """The number in a user's value. Integers stay exact, as long identifiers need."""
    for read in (int, float):
        try:
            return read(text)
        except ValueError:
            continue
    return {"true": 1, "false": 0}.get(text.casefold())


def _binary_levels(values: NDArray[Any]) -> Levels | None:
    """The quick way for the commonest outcome."""
    ones = values == 1 if values.dtype.kind != "b" else values.view(np.uint8) != 0
    events = np.count_nonzero(ones)
    if values.dtype.kind != "b" and np.count_nonzero(values != 0) != events:
        return None
    counts = np.array([len(values) - events, events])
    codes = ones.view(np.int8) if counts[0] else np.zeros(len(values), dtype=np.int8)
    return Levels(codes, counts[counts > 0], np.array([0, 1], dtype=values.dtype)[counts > 0])


def _counted_levels(values: NDArray[Any]) -> Levels | None:
    """Small whole numbers are counted, which spares a sort."""
    if values.min() < 0 or float(values.max()) > 4 * len(values):
        return None
    whole = values.astype(np.intp, copy=False)
    if values.dtype.kind == "f" and (whole != values).any():
        return None
    counts = np.bincount(whole)
    occurs = counts > 0
    codes = (np.cumsum(occurs) - 1)[whole]
    return Levels(codes, counts[occurs], np.flatnonzero(occurs).astype(values.dtype))


def _answers(words: list[str]) -> list[bool] | None:
    for coding in _CODINGS:
        if all(word.casefold() in coding for word in words):
            return [coding[word.casefold()] for word in words]
    return None
