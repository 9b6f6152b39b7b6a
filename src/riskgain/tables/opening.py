"""Choosing the reader for what a user gave. Each is imported only when it is used."""

import os
import sys
import zipfile
from collections.abc import Sequence
from io import BufferedReader
from pathlib import Path
from typing import Any

from riskgain.errors import InputError, suggestion
from riskgain.tables.columns import check_rows
from riskgain.tables.formats import format_of
from riskgain.tables.memory import read_memory
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading
from riskgain.tables.table import InputTable

_UNSET = ReadOptions()
_STANDARD_INPUT = "Standard input"


def open_table(
    data: Any, named: Sequence[str], options: ReadOptions = _UNSET, like: InputTable | None = None
) -> InputTable:
    """A table from a data frame, a dict of arrays, a path, or "-" for standard input.

    `named` are the columns, formulas and patterns that the user asked for. They tell the header
    from the titles above it, and one sheet from another. `like` is the table that models were
    trained on, whose types and categories this one takes.
    """
    named = [str(name) for name in named]
    path = None
    if not isinstance(data, str | os.PathLike):
        name, source = "The table", read_memory(data, options)
    elif os.fspath(data) == "-":
        name, source = _STANDARD_INPUT, _read_standard_input(named, options)
    else:
        path = Path(os.path.expanduser(data))  # noqa: PTH111 (Path's own raises on "~$book.xlsx")
        name, source = path.name, _read_path(path, named, options)
    check_rows(name, source.rows)
    return InputTable(source, options, path, like)


def _read_path(path: Path, named: Sequence[str], options: ReadOptions) -> Source:
    if os.path.isdir(path):  # noqa: PTH112 (Path's own raises on a name that is too long)
        from riskgain.tables.columnar import read_columnar

        return read_columnar(path, "folder", options)
    with open_file(path) as stream:
        return _read(stream, path, named, options)


def _read_standard_input(named: Sequence[str], options: ReadOptions) -> Source:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    stream: Any = sys.stdin.buffer
    buffered = BufferedReader(stream)  # for peek(), which a stand-in for stdin can lack
    try:
        return _read(buffered, None, named, options)
    finally:
        buffered.detach()


def open_file(path: Path) -> BufferedReader:
    with reading(str(path), "a file", "Check the path and its permissions."):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        if not path.exists():
            beside = [other.name for other in path.parent.glob("*.*")]
            nearest = suggestion(path.name, sorted(beside))
            hint = nearest if nearest.endswith("?") else "Check the path."
            raise InputError(f"There is no file {path}. {hint}")
        return path.open("rb")


def _read(
    stream: BufferedReader, path: Path | None, named: Sequence[str], options: ReadOptions
) -> Source:
    name = path.name if path else _STANDARD_INPUT
    with reading(name, "a file"):
        file_format = format_of(stream.peek(), name)
        if is_workbook(stream, name):
            file_format = "workbook"
    if file_format in ("text", "zip", "gzip", "bzip2", "xz"):
        from riskgain.tables.delimited import read_delimited

        return read_delimited(stream, name, named, options)
    if path is None or not path.is_file():
        raise InputError("Only text can be piped in. Name this file by its path.")
    if file_format == "workbook":
        from riskgain.tables.workbook import read_workbook

        return read_workbook(stream, name, named, options)
    if file_format in ("parquet", "feather"):
        from riskgain.tables.columnar import read_columnar

        return read_columnar(path, file_format, options)
    from riskgain.tables.statistical import read_statistical

    return read_statistical(path, file_format, options)


def is_workbook(stream: BufferedReader, name: str) -> bool:
    """A newer workbook is a zip archive, and so is a packed text file."""
    file_format = format_of(stream.peek(), name)
    if file_format != "zip" or not stream.seekable():
        return file_format in ("xls", "zip")
    members = zipfile.ZipFile(stream).namelist()
    stream.seek(0)
    return "[Content_Types].xml" in members or "content.xml" in members
