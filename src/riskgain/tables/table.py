"""A table's columns, by the names that a user calls them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from riskgain.errors import InputError, suggestion
from riskgain.tables.columns import Column, shared_index
from riskgain.tables.header import fold
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source


class Table:
    """Named columns of one length. Each is read and checked only when it is asked for."""

    def __init__(self, stored: Source, options: ReadOptions, path: Path | None = None) -> None:
        self.path = path
        self.source = path.name if path else None
        self.names = _numbered_if_repeated(stored.names)
        self.notes = list(stored.notes)
        self.index = stored.index
        self._stored = stored
        self._style = options.text_style(stored.has_decimal_commas)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for name, written in zip(self.names, stored.names, strict=True):
            for key in {fold(name), fold(written)}:
                self._spellings[key].append(name)

    def __len__(self) -> int:
        return self._stored.rows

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
        return Column(
            name,
            self._stored.fetch(self._positions[name]),
            row_labels=self._stored.row_labels,
            value_labels=self._stored.value_labels.get(name),
            style=self._style,
        )

    def align(self, name: str, values: Any) -> Column:
        """Values given beside the table, checked to line up with its rows."""
        if not isinstance(values, Column):
            values = Column(name, values, row_labels=self._stored.row_labels, style=self._style)
        shared_index({"data": self, name: values})
        return values

    def frame(self, names: Sequence[str]) -> Any:
        """These columns as a pandas DataFrame, for an estimator that does its own encoding."""
        import pandas as pd

        names = [self.resolve(name) for name in names]
        if self._stored.frame is not None and not (self._style.missing or self._style.decimal):
            return self._stored.frame.iloc[:, [self._positions[name] for name in names]]
        return pd.DataFrame({name: _cleaned(self.column(name)) for name in names}, index=self.index)


def _cleaned(column: Column) -> Any:
    if not column.is_categorical():
        return column.numbers()
    levels = column.levels()
    return np.array([*levels.labels, np.nan], dtype=object)[levels.codes]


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
