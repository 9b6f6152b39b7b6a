"""A column as categories."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from riskgain.numerics.lazy import lazy

Codes = NDArray[np.signedinteger[Any]]

_CODINGS = ({"0": False, "1": True}, {"false": False, "true": True}, {"no": False, "yes": True})
_BOTH_CASES = re.compile(r"([a-zA-Z])(?!\1)(?i:\1)")


@dataclass(frozen=True, eq=False)
class Levels:
    """The categories that occur in a column, and which of them each row has."""

    codes: Codes  # -1 for missing; 8 bits wide for a 0/1 column
    counts: NDArray[np.intp]
    values: NDArray[Any]  # each level as stored: a boolean, a number or text
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    #: The labels, where they are not the values' own: "042" for 42.
    names: list[str] | None = None

    @lazy
    def labels(self) -> list[str]:
        """Each level as it is shown. Built on demand: cluster ids can number millions."""
        if self.names is not None:
            return self.names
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
        folded = [plain_label(label).casefold() for label in self.labels]
        codes = self._spelt_values()
        number = as_number(text)
        numbers = [] if number is None else [as_number(code) for code in codes]
        searches: list[tuple[object, list[Any]]] = [
            (text if isinstance(value, str) else None, self.labels),
            (text, codes),
            (number, numbers),
            (text, self.labels),
            (plain_label(text).casefold(), folded),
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
        names = self.names and [self.names[place] for place in order]
        return replace(
            self, codes=codes, counts=self.counts[order], values=self.values[order], names=names
        )

    def places(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """The level of each number, where the levels are numbers and all of these occur."""
        order = np.argsort(self.values, kind="stable")
        return order[np.searchsorted(self.values, values, sorter=order).clip(max=len(order) - 1)]

    def after(self, known: "Levels") -> "Levels":
        """These rows in the categories of another table, followed by any that it lacks."""
        places = self._counterparts(known)
        new = [level for level, place in enumerate(places) if place < 0]
        for count, level in enumerate(new):
            places[level] = len(known.counts) + count
        counts = np.zeros(len(known.counts) + len(new), dtype=np.intp)
        counts[places] = self.counts
        return Levels(
            np.array([*places, -1], dtype=np.intp)[self.codes],
            counts,
            np.concatenate([known.values, self.values[new]]) if new else known.values,
            names=[*known.labels, *(self.labels[level] for level in new)],
        )

    def _counterparts(self, known: "Levels") -> list[int]:
        """Each level's place among the known ones, or -1. The closest likeness is tried first."""
        keep_case = case_matters([*self.labels, *known.labels])

        def likenesses(levels: Levels) -> list[list[Any]]:
            return [
                levels.labels,
                [label_key(label, keep_case) for label in levels.labels],
                [as_number(code) for code in levels._spelt_values()],
                levels.yes_no() or [],
            ]

        tried = list(zip(likenesses(self), likenesses(known), strict=True))
        # Equal numbers prove nothing if both tables type their codes, or both name them.
        if (self.names and known.names) or (self.value_labels and known.value_labels):
            del tried[2]
        places = [-1] * len(self.labels)
        for own, theirs in tried:
            uses, taken = Counter(own) + Counter(theirs), set(places)
            free = {key: place for place, key in enumerate(theirs) if place not in taken}
            for level, key in enumerate(own):
                if places[level] < 0 and key is not None and uses[key] == 2:
                    places[level] = free.get(key, -1)
        return places

    def _spelt_values(self) -> list[str]:
        if self.values.dtype.kind == "f":
            return [str(value + 0).removesuffix(".0") for value in self.values]  # -0 + 0 is 0
        return list(map(str, self.values.tolist()))


def plain_label(label: str) -> str:
    """With single, ordinary spaces, and letters of ordinary width."""
    return " ".join(normalize("NFKC", label).split())


def label_key(label: str, keep_case: bool = False) -> str:
    """What the spellings of one category share. Short labels keep their case: Ce is not cE."""
    label = plain_label(label)
    folded = label.casefold()
    if folded in ("yes", "no", "true", "false"):
        return folded
    return label if keep_case or sum(map(str.isalpha, label)) < 3 else folded


def case_matters(labels: Iterable[str]) -> bool:
    """Whether some label has a letter in both cases side by side, as the genotype AaBb does."""
    return any(map(_BOTH_CASES.search, labels))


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
