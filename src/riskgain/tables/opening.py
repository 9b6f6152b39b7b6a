"""Choosing the reader for what a user gave. Each is imported only when it is used."""

import os
import sys
from collections.abc import Sequence
from io import BufferedReader
from pathlib import Path
from typing import Any

from riskgain.errors import InputError, suggestion
from riskgain.tables.columns import check_rows
from riskgain.tables.memory import read_memory
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading
from riskgain.tables.table import Table

_UNSET = ReadOptions()
_STANDARD_INPUT = "Standard input"
# Content outranks the suffix: many an exported ".xls" is tab-separated text.
_SIGNATURES = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    b"HEADER RECORD*******LIB": "xpt",
}
_SUFFIXES = ("parquet", "sav", "dta", "sas7bdat", "xpt")


def open_table(data: Any, named: Sequence[str], options: ReadOptions = _UNSET) -> Table:
    """A table from a data frame, a dict of arrays, a path, or "-" for standard input.

    `named` are columns that the user asked for. They tell the header from the titles above it,
    and one sheet from another.
    """
    named = [str(name) for name in named]
    path = None
    if not isinstance(data, str | os.PathLike):
        name, source = "The table", read_memory(data, options)
    elif os.fspath(data) == "-":
        name, source = _STANDARD_INPUT, _read_standard_input(named, options)
    else:
        path = Path(os.path.expanduser(data))  # noqa: PTH111 (Path's own raises on "~$book.xlsx")
        with open_file(path) as stream:
            name, source = path.name, _read(stream, path, named, options)
    check_rows(name, source.rows)
    return Table(source, options, path)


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
        file_format = format_of(stream.peek(32), path)
    if file_format == "text":
        from riskgain.tables.delimited import read_delimited

        return read_delimited(stream, name, named, options)
    if path is None or not path.is_file():
        raise InputError("Only text can be piped in. Name this file by its path.")
    if file_format == "workbook":
        from riskgain.tables.workbook import read_workbook

        return read_workbook(stream, name, named, options)
    if file_format == "parquet":
        from riskgain.tables.parquet import read_parquet

        return read_parquet(path, options)
    from riskgain.tables.statistical import read_statistical

    return read_statistical(path, file_format, options)


def format_of(start: bytes, path: Path | None) -> str:
    for signature, file_format in _SIGNATURES.items():
        if start.startswith(signature):
            return file_format
    suffix = path.suffix.lower().removeprefix(".") if path else ""
    return suffix if suffix in _SUFFIXES else "text"
