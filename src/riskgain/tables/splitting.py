"""Splitting text into cells: with Arrow if each line is one full row, else line by line."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from riskgain.errors import InputError
from riskgain.tables.cells import option
from riskgain.tables.decoding import Text, count_line_feeds
from riskgain.tables.grid import Grid

_SAMPLED_BYTES = 1 << 16


class Record(NamedTuple):
    """One row, which a quoted line break spreads over several lines."""

    cells: list[str]
    line: int
    last_line: int

    @property
    def is_filled(self) -> bool:
        return any(map(str.strip, self.cells))


def lines_of(text: Text) -> Iterator[str]:
    """The lines of UTF-8 text, with whatever ends they have."""
    return io.TextIOWrapper(pa.BufferReader(text.data), encoding="utf-8", newline="")


def records_of(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[Record]:
    """The rows in `lines`. A run of spaces is one separator."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    for cells in reader:
        last_line = first_line + reader.line_num - 1
        yield Record(cells, line, last_line)
        line = last_line + 1


def split_body(
    text: Text, start: int, header: Record, width: int, separator: str, name: str
) -> tuple[Grid, list[str]]:
    """The cells from byte `start` on, and notes on them. `width` is that of the first row."""
    first_line = header.last_line + 1
    if (table := _split_regular(text, start, width, separator)) is not None:
        return Grid(table.columns, np.arange(first_line, first_line + len(table))), []

    lines = list(lines_of(text[start:]))
    records = list(records_of(lines, separator, first_line))
    spread = [record for record in records if record.last_line > record.line]
    for record in spread:
        own_lines = lines[record.line - first_line : record.last_line - first_line + 1]
        check_quotes(own_lines, separator, record.line, name)
    width = _common_width([record for record in records if record.is_filled], header, name)
    blank = [""] * width
    rows = [record.cells if len(record.cells) == width else blank for record in records]
    columns = [pa.array([row[i] or None for row in rows], pa.large_string()) for i in range(width)]
    notes = [
        f"Quoted text runs over several lines in {len(spread):,} of the rows, "
        f"first in lines {record.line} to {record.last_line}."
        for record in spread[:1]
    ]
    return Grid(columns, np.array([record.line for record in records], dtype=np.intp)), notes


def check_quotes(lines: list[str], separator: str, line: int, name: str) -> None:
    """Refuse a row that runs over several lines only because of a stray quotation mark."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(
            f"Row {line} of {name} has a quotation mark that is never closed. Close or delete it."
        ) from None


def ragged(name: str, line: int, cells: int, expected: int) -> InputError:
    """The error for a row whose cells cannot be matched to columns."""
    return InputError(
        f"Row {line} of {name} has {cells} {'cell' if cells == 1 else 'cells'} where the table has "
        f"{expected}. Correct or delete that row, and put any cell that holds the separator in "
        f"quotes. If the separator was misjudged, state it, as in {option('separator', ';')}."
    )


def _split_regular(text: Text, start: int, width: int, separator: str) -> pa.Table | None:
    end = len(text) - len(tail := text[-_SAMPLED_BYTES:].tobytes()) + len(tail.rstrip(b" \r\n"))
    body = text[start:end]
    # Arrow takes a quotation mark after padding for part of the cell.
    padded = f"{separator} ".encode() in body[:_SAMPLED_BYTES].tobytes()
    if width == 0 or (padded and ord('"') in body):
        return None
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body.data),
            arrow_csv.ReadOptions(column_names=names, block_size=max(1 << 19, width << 14)),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if separator == " " and any(column.null_count for column in table.columns):
        return None
    # An unclosed quotation mark swallows lines without an error.
    return table if len(table) == count_line_feeds(body) + 1 else None


def _common_width(records: list[Record], header: Record, name: str) -> int:
    widths = Counter(len(record.cells) for record in records)
    if len(widths) == 1:
        return next(iter(widths))
    width = len(header.cells)
    if widths and width not in widths:
        width = widths.most_common(1)[0][0]
    for record in records:
        if len(record.cells) != width:
            raise ragged(name, record.line, len(record.cells), width)
    return width
