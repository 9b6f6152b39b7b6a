"""A small square table of counts, typed or in a file, with or without its labels and totals."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riskgain.errors import InputError, check_limit
from riskgain.tables.cells import as_text
from riskgain.tables.opening import is_workbook, open_file
from riskgain.tables.source import reading

_TYPED = re.compile(r"[-+\d\s.,;/\[\]]*")
_COUNT = re.compile(r"[-+−]?\d+(\.\d*)?([eE]\+?\d\d?)?")
_THOUSANDS = re.compile(r"\d{1,3}([,\s]\d{3})+")
_TOTAL = re.compile(r"(?i)(row |column |grand )?(total|sum|all)s?")
_LARGEST_FILE = 1_000_000


def read_counts(name: str, given: Any) -> tuple[NDArray[np.int64], Path | None]:
    """The counts, and the file that they came from if there was one."""
    path = None
    if isinstance(given, str) and _TYPED.fullmatch(given):
        rows = [re.findall(r"[^\s,\[\]]+", line) for line in re.split(r"[;/\n\]]", given)]
    elif isinstance(given, str | os.PathLike):
        path = Path(given)
        rows = _without_labels(_cells_of(path))
    else:
        with reading(name, "a table of counts", "Give a list of rows."):
            cells = given.to_numpy() if hasattr(given, "to_numpy") else given
            rows = [[as_text(cell) for cell in np.asarray(row, object)] for row in cells]
    rows = [row for row in rows if row]
    check_limit("cuts", len(rows) - 1, "A table has one row for each risk category.")
    if len(rows) < 2 or any(len(row) != len(rows) for row in rows):
        lengths = ", ".join(str(len(row)) for row in rows[:8]) or "no"
        raise InputError(
            f"The {name} table must be square, with a row for each old category and a column for "
            f"each new one, but its {len(rows)} rows have {lengths} counts. Type it as "
            "'10,2; 3,40', without thousands marks."
        )
    counts = np.array(
        [[_count(name, cell, i, j) for j, cell in enumerate(row)] for i, row in enumerate(rows)]
    )
    inner = counts[:-1, :-1]
    if (
        len(inner) > 1
        and inner.any()
        and (counts[-1, :-1] == inner.sum(axis=0)).all()
        and (counts[:-1, -1] == inner.sum(axis=1)).all()
    ):
        raise InputError(
            f"The last row and column of the {name} table are its totals. Leave them out."
        )
    return counts, path


def _count(name: str, cell: str, row: int, column: int) -> int:
    digits = re.sub(r"[,\s]", "", cell) if _THOUSANDS.fullmatch(cell) else cell
    value = float(digits.replace("−", "-")) if _COUNT.fullmatch(digits) else np.nan
    if not (value >= 0 and value.is_integer()) or re.fullmatch(r"[1-9]\d{0,2}\.000", cell):
        raise InputError(
            f"The {name} table has {cell!r} in row {row + 1}, column {column + 1}. Each cell must "
            "be a whole number of patients, 0 or more."
        )
    check_limit("rows", int(value), "Check the counts.")
    return int(value)


def _cells_of(path: Path) -> list[list[str]]:
    with open_file(path) as stream, reading(path.name, "a table of counts"):
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError("it is too large. For patients' rows, use compare")
        if is_workbook(stream, path.name):
            from riskgain.tables.workbook import Workbook

            book = Workbook(stream, path.name)
            sheets = [book.cells(title).to_python() for title in book.visible]
            if len(filled := [sheet for sheet in sheets if sheet]) != 1:
                raise ValueError(f"it has {len(filled)} sheets with content, and needs one")
            return [[as_text(cell).strip() for cell in row] for row in filled[0]]
        from riskgain.tables.decoding import read_text
        from riskgain.tables.splitting import split_rows

        text, _ = read_text(stream, path.name, None)
        last = next((line for line in text.split("\n")[::-1] if re.search(r"\d\W+\d", line)), "")
        mark = next((mark for mark in "\t;," if mark in last), " ")
        return [[cell.strip() for cell in row.cells] for row in split_rows(text, mark)]


def _without_labels(cells: list[list[str]]) -> list[list[str]]:
    """Drop titles, the header, the column of labels, and totals that are labelled as such."""

    def is_count(cell: str) -> bool:
        return bool(_COUNT.fullmatch(cell) or _THOUSANDS.fullmatch(cell))

    rows = [row[: max(i for i, cell in enumerate(row) if cell) + 1] for row in cells if any(row)]
    while rows and not any(row[0] for row in rows):
        rows = [row[1:] for row in rows]
    header: list[str] = []
    while rows and (not rows[0][0] or not any(map(is_count, rows[0][1:]))):
        header = rows.pop(0)
    if rows and _TOTAL.fullmatch(rows[-1][0]):
        rows = rows[:-1]
    if header and _TOTAL.fullmatch(header[-1]):
        rows = [row[:-1] for row in rows]
    numbered = bool(header) and all(len(row) == len(rows) + 1 for row in rows)
    return (
        [row[1:] for row in rows] if numbered or not any(is_count(row[0]) for row in rows) else rows
    )
