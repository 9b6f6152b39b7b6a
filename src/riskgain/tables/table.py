"""A table's columns, by the names that a user calls them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from riskgain.errors import InputError, suggestion
from riskgain.tables.columns import Column, shared_index
from riskgain.tables.header import fold
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source

_MOST_NOTES = 20


class InputTable:
    """Named columns of one length. Each is read and checked only when it is asked for.

    With `like`, each column takes the type and categories of its namesake in that table.
    """

    def __init__(
        self,
        stored: Source,
        options: ReadOptions,
        path: Path | None = None,
        like: "InputTable | None" = None,
    ) -> None:
        self.path = path
        self.source = path.name if path else None
        self.names = _numbered_if_repeated(stored.names)
        self.index = stored.index
        self._stored, self._like = stored, like
        self._column_notes: dict[str, set[str]] = {}
        self._style = options.text_style(stored.has_decimal_commas)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for name, written in zip(self.names, stored.names, strict=True):
            for key in {fold(name), fold(written)}:
                self._spellings[key].append(name)

    def __len__(self) -> int:
        return self._stored.rows

    @property
    def notes(self) -> list[str]:
        """What the user should know of the file, and of the columns that were read so far."""
        earned = [note for notes in self._column_notes.values() for note in notes]
        notes = [*self._stored.notes, *sorted(earned)[:_MOST_NOTES]]
        if len(earned) > _MOST_NOTES:
            notes.append(f"Other columns have {len(earned) - _MOST_NOTES:,} more such notes.")
        return notes

    def resolve(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        name = str(name)
        if name in self._positions:
            return name
        where = self.source or "the data"
        matches = self._spellings.get(fold(name), [])
        if not matches:
            nearest = suggestion(name, self.names)
            raise InputError(f"There is no column {name!r} in {where}. {nearest}")
        if len(matches) > 1:
            raise InputError(
                f"The name {name!r} fits {len(matches)} columns of {where}. Pick one as "
                f"{' or '.join(map(repr, matches[:20]))} (left to right), or rename the others."
            )
        return matches[0]

    def column(self, name: str) -> Column:
        """The column that `name` stands for. Safe to call from several threads."""
        name = self.resolve(name)
        return self._read(name, self._column_notes.setdefault(name, set()))

    def glance(self, name: str) -> Column:
        """The same without leaving notes, for a column that the study may not use."""
        return self._read(self.resolve(name), None)

    def _read(self, name: str, notes: set[str] | None) -> Column:
        position = self._positions[name]
        if position in self._stored.faults:
            raise InputError(f"Column {name!r} {self._stored.faults[position]}")
        return Column(
            name,
            self._stored.fetch(position),
            row_labels=self._stored.row_labels,
            value_labels=self._stored.value_labels.get(name),
            nominal=name in self._stored.nominal,
            style=self._style,
            like=self._like._namesake(name, notes is not None) if self._like else None,
            notes=notes,
        )

    def align(self, name: str, values: Any) -> Column:
        """Values given beside the table, checked to line up with its rows."""
        if not isinstance(values, Column):
            labels, notes = self._stored.row_labels, self._column_notes.setdefault(name, set())
            values = Column(name, values, row_labels=labels, style=self._style, notes=notes)
        shared_index({"data": self, name: values})
        return values

    def frame(self, names: Sequence[str]) -> Any:
        """These columns as a pandas DataFrame, for an estimator that does its own encoding."""
        import pandas as pd

        columns = {name: self._for_estimator(name) for name in map(self.resolve, names)}
        return pd.DataFrame(columns, index=self.index)

    def _for_estimator(self, name: str) -> Any:
        """The user's own series, unless reading it changes a value or its type."""
        own = self._own_series(name)
        if self._like and (theirs := self._like._namesake(name)):
            trained = self._like._for_estimator(theirs.name)
            if trained.dtype.name == "category":
                return _categorical_like(trained.array, theirs, self.column(name))
            if own is not None and own.dtype != trained.dtype:
                own = None
        if own is None:
            return _cleaned(self.column(name))
        if own.dtype.kind in "OU" and own.dtype.name != "category":
            with suppress(InputError):  # free text and the like are the estimator's business
                if (column := self.column(name)).is_categorical():
                    return _cleaned(column)
        return own

    def _own_series(self, name: str) -> Any:
        style = self._style
        if self._stored.frame is None or style.missing or style.decimal or style.below_limit:
            return None
        return self._stored.fetch(self._positions[name])

    def _namesake(self, name: str, noting: bool = True) -> Column | None:
        try:
            return self.column(name) if noting else self.glance(name)
        except InputError:
            return None


def _cleaned(column: Column) -> Any:
    if not column.is_categorical():
        return column.numbers()
    levels = column.levels()
    if column.is_stored_as_categories():
        import pandas as pd

        return pd.Categorical.from_codes(levels.codes, levels.labels)
    return np.array([*levels.labels, np.nan], dtype=object)[levels.codes]


def _categorical_like(trained: Any, training: Column, column: Column) -> Any:
    """An estimator knows each category by its value and its place in the training table."""
    import pandas as pd

    known, levels = training.levels(), column.levels()
    rows = np.unique(known.codes, return_index=True)[1][-len(known.counts) :]
    new = levels.labels[len(known.counts) :]
    values = np.array([*trained[rows], *new, np.nan], dtype=object)[levels.codes]
    return pd.Categorical(values, [*trained.categories, *new], trained.ordered)


def _numbered_if_repeated(names: list[str]) -> list[str]:
    """Two columns called `age` become `age#1` and `age#2`."""
    uses = Counter(names)
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        numbered = name
        while uses[name] > 1 and numbered in uses:
            seen[name] += 1
            numbered = f"{name}#{seen[name]}"
        unique.append(numbered)
    return unique
