"""From a stream of bytes, packed or not, to text."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import PurePath
from typing import Any

import numpy as np
from charset_normalizer import from_bytes

from riskgain.errors import LIMITS, InputError, check_limit
from riskgain.tables.cells import option
from riskgain.tables.formats import format_of
from riskgain.tables.header import SEARCHED_ROWS
from riskgain.tables.source import reading

_CHUNK_BYTES = 1 << 22
_UNPACKERS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_ALWAYS_UNPACKED_BYTES = 200_000_000
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def read_text(stream: io.BufferedReader, name: str, encoding: str | None) -> tuple[str, list[str]]:
    """The text of a stream, with "\\n" for every line end, and a note if it was not UTF-8."""
    with reading(name, "text"):
        content = _read_unpacked(stream, name)
    remedy = f"If it is text, state its encoding, as in {option('encoding', 'cp1250')}."
    with reading(name, "text", remedy):
        text, notes = (content.decode(encoding), []) if encoding else _decode(content)
        if "\0" in text:
            raise ValueError("it is not a text table, nor in another format that riskgain reads")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    return newlines.decode(text.removeprefix("\ufeff"), final=True), notes


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    """Refuse an archive that swells far more than any real table does."""
    ratio = LIMITS["unpacked bytes for each packed byte"]
    if unpacked > max(_ALWAYS_UNPACKED_BYTES, ratio * packed):
        raise InputError(
            f"{name} unpacks to over {_ALWAYS_UNPACKED_BYTES // 10**6} MB, and past the limit of "
            f"{ratio} times its size. If it is a real table, save it as plain CSV or Parquet."
        )


def _decode(content: bytearray) -> tuple[str, list[str]]:
    # A table is no prose, so the library is given too little of it to judge its style: the first
    # of these encodings in which all of it is valid wins.
    match = from_bytes(
        content,
        cp_isolation=list(_ENCODINGS),
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise ValueError("it is not in UTF-8, UTF-16 or Windows-1252")
    if match.encoding == "utf_8":
        return str(match), []
    note = f"The file is not UTF-8, and was read as {_ENCODINGS[match.encoding]}."
    return str(match), [note]


def _read_unpacked(stream: io.BufferedReader, name: str) -> bytearray:
    packing = format_of(stream.peek(), name)
    if packing != "zip" and packing not in _UNPACKERS:
        return _read_within_limits(stream, name)
    packed = _read_within_limits(stream, name)
    if packing == "zip":
        archive = zipfile.ZipFile(io.BytesIO(packed))
        unpacked: Any = archive.open(_only_table(archive, name))
    else:
        unpacked = _UNPACKERS[packing](io.BytesIO(packed))
    if format_of(unpacked.peek(512), name, by_suffix=False) != "text":
        raise InputError(f"{name} is an archive of something other than text. Unpack it first.")
    return _read_within_limits(unpacked, name, len(packed))


def _only_table(archive: zipfile.ZipFile, name: str) -> str:
    files = [
        member
        for member in archive.namelist()
        if not member.endswith("/") and not PurePath(member).name.startswith(".")
    ]
    tables = [file for file in files if file.lower().endswith((".csv", ".tsv"))] or files
    if len(tables) != 1:
        listed = ", ".join(map(repr, tables[:5])) or "none"
        raise InputError(f"{name} must hold one table, and has {listed}. Unpack it, and name one.")
    return tables[0]


def _read_within_limits(stream: Any, name: str, packed: int | None = None) -> bytearray:
    """A pipe or an archive does not tell its length, so reading stops as soon as it is too long."""
    content = bytearray()
    lines = unbroken = 0
    while chunk := stream.read(_CHUNK_BYTES):
        content += chunk
        feeds = np.frombuffer(chunk, np.uint8) == ord("\n")
        ends = int(np.count_nonzero(feeds)) or chunk.count(b"\r")
        lines, unbroken = lines + ends, 0 if ends else unbroken + len(chunk)
        check_limit("bytes in a line", unbroken, f"Reading stopped there: is {name} a table?")
        check_limit("bytes of text", len(content), "Save the table as Parquet.")
        if lines > LIMITS["rows"] + SEARCHED_ROWS:
            check_limit("rows", lines, "Reading stopped there. Use a sample of the rows.")
        if packed is not None:
            check_unpacked(name, len(content), packed)
    return content
