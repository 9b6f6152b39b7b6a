"""Excel and OpenDocument workbooks."""

import warnings
from collections.abc import Sequence
from io import BufferedReader
from typing import Any, NamedTuple

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum

from riskgain.errors import InputError, suggestion
from riskgain.tables.cells import as_text, option
from riskgain.tables.grid import Grid, title_notes
from riskgain.tables.header import SEARCHED_ROWS, Header, find_header, fold
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading


class _Sheet(NamedTuple):
    title: str
    cells: Any
    top: list[list[str]]
    header: Header


def read_workbook(
    stream: BufferedReader, name: str, named: Sequence[str], options: ReadOptions
) -> Source:
    """The table on the chosen sheet, or else on the one sheet with the named columns."""
    options.allow(("sheet",), "a workbook")
    with reading(name, "a workbook", "Save it again as .xlsx or .csv, without a password."):
        workbook = CalamineWorkbook.from_filelike(stream)
        titles = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        wanted = titles if options.sheet is None else [_chosen(options.sheet, titles, name)]
        sheets = [sheet for title in wanted if (sheet := _open_sheet(workbook, title, named))]
        sheet = _only_match(sheets, name if options.sheet is None else f"That sheet of {name}")
        header_row = sheet.header.position + 1
        rows = sheet.cells.to_python(skip_empty_area=False)[header_row:]
    header = sheet.top[header_row - 1]
    notes = [f"The sheet {sheet.title!r} was read."] * (len(titles) > 1)
    notes += title_notes(sheet.top[: header_row - 1], header_row)
    cells = np.array(rows, dtype=object).reshape(len(rows), len(header))
    return Grid(list(cells.T), np.arange(len(rows)) + header_row + 1).to_source(header, notes)


def _chosen(sheet: str | int, titles: list[str], name: str) -> str:
    if isinstance(sheet, str):
        for title in titles:
            if fold(title) == fold(sheet):
                return title
    by_position = {str(position): title for position, title in enumerate(titles, start=1)}
    if str(sheet) in by_position:
        return by_position[str(sheet)]
    raise InputError(
        f"{option('sheet', sheet)} is not a sheet of {name}: give a name, or a position from 1 to "
        f"{len(titles)}. {suggestion(str(sheet), titles)}"
    )


def cells_of(workbook: CalamineWorkbook, title: str) -> Any:
    """One sheet's cells."""
    # Newer readers warn of a default for merged cells, an option that older ones lack.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return workbook.get_sheet_by_name(title)


def _open_sheet(workbook: CalamineWorkbook, title: str, named: Sequence[str]) -> _Sheet | None:
    cells = cells_of(workbook, title)
    rows = cells.to_python(skip_empty_area=False, nrows=SEARCHED_ROWS)
    top = [[as_text(cell) for cell in row] for row in rows]
    return _Sheet(title, cells, top, find_header(top, named)) if top else None


def _only_match(sheets: list[_Sheet], name: str) -> _Sheet:
    if not sheets:
        raise InputError(f"{name} is empty.")
    most = max(sheet.header.matches for sheet in sheets)
    best = [sheet for sheet in sheets if sheet.header.matches == most]
    if len(best) > 1:
        raise InputError(
            f"{'Several' if most else 'None'} of the sheets of {name} hold the named columns: "
            f"{', '.join(repr(sheet.title) for sheet in best)}. "
            f"Choose one, as in {option('sheet', best[0].title)}."
        )
    return best[0]
