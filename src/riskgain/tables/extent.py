"""How much memory a workbook would take, found before it is loaded.

A sheet is loaded as one rectangle, and a failed allocation there ends the whole process.
"""

import re
import zipfile
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree

from riskgain.errors import LIMITS, InputError
from riskgain.tables.cells import option
from riskgain.tables.decoding import check_unpacked

_DECLARED_END = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)><[^/]')
_CHUNK_BYTES = 1 << 22
_EMPTY_FOR_EACH_FILLED = 10


def check_size(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse a workbook that unpacks out of all proportion."""
    parts = archive.infolist()
    check_unpacked(name, sum(p.file_size for p in parts), sum(p.compress_size for p in parts))


def check_extent(archive: zipfile.ZipFile, title: str, name: str) -> None:
    """Refuse a sheet of an .xlsx file that a stray cell makes vast."""
    if (part := _part_of(archive, title)) is None:
        return
    limit = LIMITS["empty cells in a sheet"]
    with archive.open(part) as stream:
        declared = _DECLARED_END.search(stream.read(4096))
    if declared and column_number(declared[1].decode()) * int(declared[2]) <= limit:
        return
    # The declared end also counts cells that are only formatted, which cost nothing.
    with archive.open(part) as stream:
        column, row, filled = _filled_extent(stream)
    if column_number(column) * row - filled > max(limit, _EMPTY_FOR_EACH_FILLED * filled):
        raise InputError(
            f"The sheet {title!r} of {name} reaches {column}{row}, with more than the limit of "
            f"{limit:,} empty cells. Delete the stray cells in column {column} or row {row}, or "
            f"choose another sheet, as in {option('sheet', 'Data')}."
        )


def column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _part_of(archive: zipfile.ZipFile, title: str) -> str | None:
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {book, links} <= set(archive.namelist()):
        return None
    targets = {
        x.get("Id"): x.get("Target", "") for x in ElementTree.fromstring(archive.read(links))
    }
    for sheet in ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet"):
        if sheet.get("name") == title:
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            return str(PurePosixPath("/xl", targets[link]))[1:]
    return None


def _filled_extent(stream: IO[bytes]) -> tuple[str, int, int]:
    """The last column and row with a value, and the number of values."""
    columns, row, filled, rest = {b"A"}, 0, 0, b""
    while chunk := stream.read(_CHUNK_BYTES):
        whole, _, rest = (rest + chunk).rpartition(b"row>")
        cells = _FILLED_CELL.findall(whole)
        columns.update(letters for letters, _ in cells)
        row = max(row, max((int(number) for _, number in cells), default=0))
        filled += len(cells)
    return max((letters.decode() for letters in columns), key=column_number), row, filled
