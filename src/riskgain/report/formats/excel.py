"""Manuscript tables as an Excel workbook, with every estimate unrounded on the last sheet."""

import io
from typing import Any

import xlsxwriter

from riskgain.records import Record
from riskgain.report.blocks import Section, TextTable
from riskgain.report.formats.csv import full_table
from riskgain.report.formats.layout import text_only
from riskgain.report.text import plain_spaces, visible

_OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
_SHEET_ROWS = 1_048_575
_WIDEST = 60


def render(record: Record) -> bytes:
    """A sheet of the answer and methods, a sheet for each table, and one of all rows."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, _OPTIONS) as book:
        words = book.add_worksheet("Summary")
        words.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
        bold = book.add_format({"bold": True})
        for row, item in enumerate(text_only(record)):
            if isinstance(item, Section):
                _write(words, row, 0, item.title, bold)
            elif isinstance(item, TextTable):
                _write(words, row, 0, item.heading)
                _add_table(book, item)
            else:
                _write(words, row, 0, item.text)
        _add_all_rows(book, record)
    return stream.getvalue()


def _write(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    # write() would take {=1+1} for an array formula, whatever the options.
    sheet.write_string(row, column, plain_spaces(text), style)


def _add_table(book: Any, grid: TextTable) -> None:
    sheet = book.add_worksheet(f"Table {grid.number}")
    _write(sheet, 0, 0, grid.heading, book.add_format({"bold": True}))
    for index, cells in enumerate(zip(grid.header, *grid.rows, strict=True)):
        align = {"align": "left" if index < grid.labels else "right"}
        heading = book.add_format({**align, "bold": True, "top": 1, "bottom": 1})
        sheet.set_column(
            index, index, min(_WIDEST, max(map(len, cells))) + 3, book.add_format(align)
        )
        for row, cell in enumerate(cells, 1):
            _write(sheet, row, index, cell, heading if row == 1 else None)
    for row, note in enumerate(grid.notes, len(grid.rows) + 3):
        _write(sheet, row, 0, note)


def _add_all_rows(book: Any, record: Record) -> None:
    header, rows = full_table(record)
    for start in range(0, len(rows), _SHEET_ROWS):
        sheet = book.add_worksheet(f"All rows from {start + 1}" if start else "All rows")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 14)
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        for number, cells in enumerate(rows[start : start + _SHEET_ROWS], 1):
            for index, cell in enumerate(cells):
                if isinstance(cell, str):
                    sheet.write_string(number, index, visible(cell))
                elif cell is not None:
                    sheet.write(number, index, cell)
