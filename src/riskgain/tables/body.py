"""From the cells under a header, of a text file or a sheet, to a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskgain.tables.numerals import has_decimal_commas
from riskgain.tables.source import Source

_SAMPLED_CELLS = 4_000
_TOTAL = re.compile(r"(?i)\s*(grand )?(total|sum|mean|average)s?:?\s*")
_FEWEST_ROWS_OVER_A_TOTAL = 10


@dataclass(frozen=True)
class Body:
    """The cells under a header. Columns are Arrow strings or NumPy objects."""

    columns: list[Any]
    row_numbers: NDArray[np.intp]

    def to_source(
        self, header: Sequence[str], notes: list[str], faults: Mapping[int, str] | None = None
    ) -> Source:
        """The table without its blank rows and margins. `faults` are by the header's positions."""
        blank = self._blank_rows()
        columns, row_numbers = self.columns, self.row_numbers
        if len(blank):
            kept = np.delete(np.arange(len(row_numbers)), blank)
            columns, row_numbers = [column.take(kept) for column in columns], row_numbers[kept]
            if len(kept) and (inside := np.count_nonzero(blank < kept[-1])):
                first = self.row_numbers[blank[0]]
                notes = [*notes, f"Blank rows were skipped: {inside:,}, from row {first}."]
        if len(row_numbers) > _FEWEST_ROWS_OVER_A_TOTAL and _ends_with_total(columns):
            notes = [*notes, f"Row {row_numbers[-1]} is labelled as a total, and was skipped."]
            columns, row_numbers = [column[:-1] for column in columns], row_numbers[:-1]
        used = [
            i for i, name in enumerate(header) if name.strip() or not is_blank(columns[i]).all()
        ]
        columns = [columns[i] for i in used]
        return Source(
            names=[header[i].strip() or f"column {i + 1}" for i in used],
            faults={place: faults[i] for place, i in enumerate(used) if faults and i in faults},
            rows=len(row_numbers),
            fetch=columns.__getitem__,
            row_labels=row_numbers,
            notes=notes,
            has_decimal_commas=has_decimal_commas(_sample_of_text(columns)),
        )

    def _blank_rows(self) -> NDArray[np.intp]:
        rows = np.flatnonzero(is_blank(self.columns[0]))
        for column in self.columns[1:]:
            if len(rows):
                rows = rows[is_blank(column.take(rows))]
        return rows


def is_blank(column: Any) -> NDArray[np.bool_]:
    """Which cells are empty or hold only spaces."""
    if isinstance(column, np.ndarray):
        return np.array([type(cell) is str and not cell.strip() for cell in column], dtype=bool)
    return pc.utf8_is_space(column).fill_null(True).to_numpy(zero_copy_only=False)


def title_notes(rows_above: Sequence[Sequence[str]], header_row: int) -> list[str]:
    """A note if anything stands above the header."""
    if any(cell.strip() for row in rows_above for cell in row):
        return [f"The header is in row {header_row}; the rows above it were skipped."]
    return []


def _ends_with_total(columns: list[Any]) -> bool:
    """Whether the last row starts with such a word. As a category, it would occur again."""
    column = next(column for column in columns if not is_blank(column[-1:]).all())
    label = _listed(column[-1:])[0]
    if not (isinstance(label, str) and _TOTAL.fullmatch(label)):
        return False
    return not any(
        isinstance(cell, str) and _TOTAL.fullmatch(cell) for cell in _listed(column[:-1])
    )


def _sample_of_text(columns: list[Any]) -> list[str]:
    depth = max(20, _SAMPLED_CELLS // max(len(columns), 1))
    columns = columns[:_SAMPLED_CELLS]
    return [cell for column in columns for cell in _listed(column[:depth]) if type(cell) is str]


def _listed(column: Any) -> list[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else column.to_pylist()
