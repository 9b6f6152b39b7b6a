"""Excel and OpenDocument workbooks."""

import warnings
import zipfile
from collections.abc import Sequence
from io import BufferedReader
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from riskgain.errors import InputError, suggestion
from riskgain.tables.body import Body, title_notes
from riskgain.tables.cells import as_text, option
from riskgain.tables.extent import check_extent, check_size
from riskgain.tables.header import SEARCHED_ROWS, Header, find_header, fold
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading


class Workbook:
    """An open workbook, whose sheets are checked against the limits as they are loaded."""

    def __init__(self, stream: BufferedReader, name: str) -> None:
        self._name = name
        self._archive = zipfile.ZipFile(stream) if stream.peek(2)[:2] == b"PK" else None
        if self._archive:
            check_size(self._archive, name)
        stream.seek(0)
        self._book = CalamineWorkbook.from_filelike(stream)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        self.hidden = [s.name for s in sheets if s.name not in self.visible]

    def cells(self, title: str) -> Any:
        """One sheet's cells."""
        if self._archive:
            check_extent(self._archive, title, self._name)
        # Newer readers warn of a default for merged cells, an option that older ones lack.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return self._book.get_sheet_by_name(title)


class _Sheet(NamedTuple):
    title: str
    cells: Any
    top: list[list[str]]
    header: Header


def read_workbook(
    stream: BufferedReader, name: str, named: Sequence[str], options: ReadOptions
) -> Source:
    """The table on the chosen sheet, or else on the one visible sheet with the named columns."""
    options.allow(("sheet",), "a workbook")
    with reading(name, "a workbook", "Save it again as .xlsx or .csv, without a password."):
        book = Workbook(stream, name)
        wanted = book.visible if options.sheet is None else [_chosen(options.sheet, book, name)]
        sheets = [sheet for title in wanted if (sheet := _open_sheet(book, title, named))]
        if options.sheet is None and book.hidden and not any(any(s.header.matches) for s in sheets):
            raise InputError(
                f"No visible sheet of {name} holds the named columns. A hidden sheet is read only "
                f"by its name, as in {option('sheet', book.hidden[0])}."
            )
        sheet = _only_match(sheets, name if options.sheet is None else f"That sheet of {name}")
        header_row = sheet.header.position + 1
        rows = sheet.cells.to_python(skip_empty_area=False)[header_row:]
    header = sheet.top[header_row - 1]
    notes = []
    if len(book.visible) + len(book.hidden) > 1:
        notes.append(f"The sheet {sheet.title!r} was read.")
    notes += title_notes(sheet.top[: header_row - 1], header_row)
    cells = np.array(rows, dtype=object).reshape(len(rows), len(header))
    body = Body(list(cells.T), np.arange(len(rows)) + header_row + 1)
    return body.to_source(header, notes, _merged_cells(sheet.cells, cells, header_row))


def _chosen(sheet: str | int, book: Workbook, name: str) -> str:
    titles = book.visible + book.hidden
    if isinstance(sheet, str):
        if sheet in titles:
            return sheet
        for title in titles:
            if fold(title) == fold(sheet):
                return title
    by_position = {str(position): title for position, title in enumerate(book.visible, start=1)}
    if str(sheet) in by_position:
        return by_position[str(sheet)]
    raise InputError(
        f"{option('sheet', sheet)} is not a sheet of {name}: give a name, or a position from 1 to "
        f"{len(book.visible)}. {suggestion(str(sheet), titles)}"
    )


def _open_sheet(book: Workbook, title: str, named: Sequence[str]) -> _Sheet | None:
    cells = book.cells(title)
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
            f"{'Several' if any(most) else 'None'} of the sheets of {name} hold the named columns: "
            f"{', '.join(repr(sheet.title) for sheet in best)}. "
            f"Choose one, as in {option('sheet', best[0].title)}."
        )
    return best[0]


def _merged_cells(sheet: Any, body: NDArray[Any], header_row: int) -> dict[int, str]:
    """The columns in which a merged cell's value would be read as missing in all rows but one."""
    try:
        ranges = sheet.merged_cell_ranges or []
    except CalamineError:  # OpenDocument
        return {}
    faults: dict[int, str] = {}
    for (top, left), (bottom, right) in sorted(ranges, reverse=True):
        anchor = body[top - header_row : top - header_row + 1, left : left + 1]
        if header_row <= top < bottom and anchor.size and anchor.item() != "":
            fault = (
                f"has merged cells, first in rows {top + 1} to {bottom + 1}, and only the top one "
                "holds the value. Unmerge them, and fill the value down."
            )
            faults |= dict.fromkeys(range(left, right + 1), fault)
    return faults
