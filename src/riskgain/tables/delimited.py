"""CSV, TSV and space-separated text: the separator, the header and R's row names."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader
from itertools import islice

import pyarrow.compute as pc

from riskgain.errors import InputError
from riskgain.tables.decoding import read_utf8
from riskgain.tables.grid import Grid, is_blank, title_notes
from riskgain.tables.header import SEARCHED_ROWS, Header, find_header
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading
from riskgain.tables.splitting import Record, check_quotes, lines_of, ragged, records_of, split_body

# The rarer a mark is inside cells, the earlier it comes.
_SEPARATORS = "\t;|, "
_SAMPLED_LINES = SEARCHED_ROWS + 20


@dataclass(frozen=True)
class _Layout:
    """The top of a file as one separator splits it."""

    separator: str
    records: list[Record]
    found: Header

    @property
    def header(self) -> Record:
        return self.records[self.found.position]

    @property
    def below(self) -> list[Record]:
        return [record for record in self.records[self.found.position + 1 :] if record.is_filled]

    def merit(self) -> tuple[bool, bool, int]:
        width = len(self.header.cells)
        agreeing = [len(record.cells) - width in (0, 1) for record in self.below]
        is_table = width > 1 and 2 * sum(agreeing) > len(agreeing)
        return self.found.matches > 0, is_table, self.found.matches or width > 1


def read_delimited(
    stream: BufferedReader, name: str, named: Sequence[str], options: ReadOptions
) -> Source:
    """The table in a stream of text."""
    options.allow(("encoding", "separator"), "a text file")
    text = read_utf8(stream, name, options.encoding)
    lines = list(islice(lines_of(text), _SAMPLED_LINES))
    layout = _find_layout(lines, name, named, options.separator or _SEPARATORS)
    header = layout.header
    if header.last_line > header.line:
        check_quotes(lines[header.line - 1 : header.last_line], layout.separator, header.line, name)
    start = sum(len(line.encode()) for line in lines[: header.last_line])
    width = len((layout.below or [header])[0].cells)
    with reading(name, "a text table", "Check its quotation marks."):
        grid, notes = split_body(text, start, header, width, layout.separator, name)
    above = [record.cells for record in layout.records[: layout.found.position]]
    notes = title_notes(above, header.line) + notes

    names = header.cells
    if _has_row_names(grid, layout, lines):
        names = ["", *names]
        notes.append("The first column has no header, and was taken as R's row names.")
    width = len(grid.columns)
    unheaded = grid.columns[len(names) :]
    if any(map(str.strip, names[width:])) or not all(is_blank(c).all() for c in unheaded):
        first = layout.below[0].line if layout.below else int(grid.row_numbers[0])
        raise ragged(name, first, width, len(header.cells))
    return grid.to_source((names + [""] * width)[:width], notes)


def _find_layout(lines: list[str], name: str, named: Sequence[str], separators: str) -> _Layout:
    layouts = []
    for separator in separators:
        records: list[Record] = []
        # A cell too long for the csv module ends the sample; it is reported if it is in the table.
        with suppress(csv.Error):
            records.extend(records_of(lines, separator))
        if not records:
            continue
        found = find_header([record.cells for record in records[:SEARCHED_ROWS]], named)
        layouts.append(_Layout(separator, records, found))
        if found.matches > 1 and layouts[-1].merit()[1]:
            break
    if not (layouts := [layout for layout in layouts if layout.header.is_filled]):
        raise InputError(f"{name} is empty, or has no header in its first {SEARCHED_ROWS} lines.")
    return max(layouts, key=_Layout.merit)


def _has_row_names(grid: Grid, layout: _Layout, lines: list[str]) -> bool:
    """R's write.table starts each row with a distinct name, which has no cell in the header."""
    if len(grid.columns) != len(layout.header.cells) + 1 or is_blank(grid.columns[-1]).all():
        return False
    # An unquoted decimal comma also adds a cell to each row. R's names are quoted.
    if layout.separator == "," and not any(lines[r.line - 1][0] == '"' for r in layout.below):
        return False
    row_names = grid.columns[0].drop_null()
    return pc.count_distinct(row_names).as_py() == len(row_names)
