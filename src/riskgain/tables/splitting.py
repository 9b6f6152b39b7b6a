"""Splitting text into cells, with Arrow's CSV parser. Lines end in a line feed."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from riskgain.errors import InputError, check_limit
from riskgain.tables.body import Body
from riskgain.tables.cells import option

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
_LARGEST_BLOCK = 1 << 28
_MOST_SHORT_BLANK_ROWS = 1 << 20  # a spreadsheet's height; each costs a call into Python


class TextRow(NamedTuple):
    """One row, which a quoted line break spreads over several lines."""

    cells: list[str]
    line: int
    last_line: int

    @property
    def is_filled(self) -> bool:
        return any(map(str.strip, self.cells))


def split_rows(text: str, separator: str) -> list[TextRow]:
    """The rows of a short text, which may differ in their number of cells."""
    texts: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: Any) -> str:
        texts[row.actual_columns][row.number] = row.text
        return "skip"

    single = _listed(_parse(_unpadded(text, separator), 1, separator, set_aside))
    found: dict[int, list[str]] = {}
    for width, alike in texts.items():
        cells = _listed(_parse("\n".join(alike.values()), width, separator))
        found.update(zip(alike, cells, strict=True))
    rows, line, others = [], 1, iter(single)
    for number in range(1, len(found) + len(single) + 1):
        row = found.get(number) or next(others)
        rows.append(TextRow(row, line, line + "".join(row).count("\n")))
        line = rows[-1].last_line + 1
    return rows


def split_body(
    text: str, first_line: int, width: int, separator: str, name: str
) -> tuple[Body, list[str]]:
    """Rows that must all have `width` cells or be blank, and notes on them."""
    text = _unpadded(text, separator)
    skipped: list[int] = []
    misfits = []

    def skip_if_blank(row: Any) -> str:
        if row.text.replace(separator, "").strip() or len(skipped) > _MOST_SHORT_BLANK_ROWS:
            misfits.append(row)
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    try:
        table = _parse_if_even(text, width, separator) or _parse(
            text, width, separator, skip_if_blank
        )
    except pa.ArrowInvalid:
        if not misfits:
            raise
        row = misfits[0]
        line = first_line + text.count("\n", 0, f"\n{text}\n".find(f"\n{row.text}\n"))
        if "\n" in row.text:
            check_quotes(row.text, separator, line, name)
        raise ragged(name, line, row.actual_columns, width) from None

    lines = first_line + np.delete(np.arange(len(table) + len(skipped)), skipped)
    notes = []
    if '"' in text and len(table) + len(skipped) <= text.count("\n"):
        breaks = np.zeros(len(table), dtype=np.intp)
        for cells in table.columns:
            breaks += pc.count_substring(cells, "\n").fill_null(0).to_numpy()
        lines += np.cumsum(breaks) - breaks
        spans = [(lines[row], lines[row] + breaks[row]) for row in np.flatnonzero(breaks)]
        texts = text.split("\n")
        for start, end in spans:
            spread = "\n".join(texts[start - first_line : end - first_line + 1])
            check_quotes(spread, separator, start, name)
        notes = [
            f"Quoted text runs over several lines in {len(spans):,} of the rows, "
            f"first in lines {start} to {end}."
            for start, end in spans[:1]
        ]
    return Body(table.columns, lines), notes


def check_quotes(row: str, separator: str, line: int, name: str) -> None:
    """Refuse a row that runs over several lines only because of a stray quotation mark."""
    mark = re.escape(separator)
    cell = rf'(?:{_QUOTED}[^\S\n{mark}]*+|(?!")[^{mark}\n]*+)'
    if not re.fullmatch(rf"{cell}(?:{mark}{cell})*+", _unpadded(row, separator)):
        raise InputError(
            f"Row {line} of {name} has a quotation mark that is never closed. Close or delete it."
        )


def ragged(name: str, line: int, cells: int, expected: int) -> InputError:
    """The error for a row whose cells cannot be matched to columns."""
    return InputError(
        f"Row {line} of {name} has {cells} {'cell' if cells == 1 else 'cells'} where the table has "
        f"{expected}. Correct or delete that row, and put any cell that holds the separator in "
        f"quotes. If the separator was misjudged, state it, as in {option('separator', ';')}."
    )


def _unpadded(text: str, separator: str) -> str:
    """Without the spaces that Arrow would take for cells, or that would hide a quotation mark."""
    if separator == " ":
        text = text.replace("\t", " ")
        if any(padding in f"\n{text}\n" for padding in ("  ", "\n ", " \n")):
            return re.sub(rf"(?m)(?<!\S)({_QUOTED})|^ +| +(?= |$)", r"\1", text)
    elif '"' in text and (f'{separator} "' in text or '  "' in text):
        return re.sub(rf"(?<![^{re.escape(separator)}\n]) *({_QUOTED})", r"\1", text)
    return text


def _parse_if_even(text: str, width: int, separator: str) -> Any:
    try:
        return _parse(text, width, separator)
    except pa.ArrowInvalid:
        return None


def _parse(
    text: str, width: int, separator: str, misfit: Callable[[Any], str] | None = None
) -> Any:
    check_limit("columns", width, "Keep only those that the study needs.")
    names = [str(position) for position in range(width)]
    # A block must hold a row, and each costs some time for every column.
    block = min(max(1 << 24, width << 14), _LARGEST_BLOCK)
    return csv.read_csv(
        pa.BufferReader(text.encode() or b"\n"),
        # With threads, Arrow does not tell the number of a row that does not fit.
        csv.ReadOptions(column_names=names, block_size=block, use_threads=misfit is None),
        csv.ParseOptions(
            delimiter=separator,
            newlines_in_values='"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=misfit,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _listed(table: Any) -> list[list[str]]:
    columns = [column.to_pylist() for column in table.columns]
    return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]
