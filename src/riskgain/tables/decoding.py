"""From a stream of bytes to UTF-8 text, held in an array so that it is quick to scan."""

import codecs
import gzip
import mmap
from io import BufferedReader

import numpy as np
from numpy.typing import NDArray

from riskgain.errors import LIMITS, InputError, check_limit
from riskgain.tables.cells import option
from riskgain.tables.header import SEARCHED_ROWS
from riskgain.tables.source import reading

Text = NDArray[np.uint8]

_LINE_FEED = ord("\n")
# In order of trust: text that is valid UTF-8 is hardly ever anything else.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CHUNK_BYTES = 1 << 22
_CACHED_BYTES = 1 << 18


def read_utf8(stream: BufferedReader, name: str, encoding: str | None) -> Text:
    """The text of a plain or gzipped stream."""
    with reading(name, "text"):
        text = _read_within_limit(stream)
    # As signed bytes, one pass shows that there is neither a NUL nor anything beyond ASCII.
    if not encoding and text.view(np.int8).min(initial=1) > 0:
        return text
    remedy = f"If it is text, state its encoding, as in {option('encoding', 'cp1250')}."
    if encoding or text.max(initial=0) > 127:
        with reading(name, "text", remedy):
            text = np.frombuffer(_to_utf8(text.tobytes(), encoding), dtype=np.uint8)
    if text.min(initial=1) == 0:
        raise InputError(
            f"{name} is not a text table, nor an Excel, Parquet, SPSS, Stata or SAS file. {remedy}"
        )
    return text


def count_line_feeds(text: Text) -> int:
    """In pieces that fit the processor's cache."""
    starts = range(0, len(text), _CACHED_BYTES)
    return sum(int(np.count_nonzero(text[i : i + _CACHED_BYTES] == _LINE_FEED)) for i in starts)


def _to_utf8(raw: bytes, encoding: str | None) -> bytes:
    from charset_normalizer import from_bytes

    if encoding is None:
        # A table is mostly punctuation, which the usual threshold takes for a wrong decoding.
        matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=10)
        possible = [name for match in matches for name in match.could_be_from_charset]
        if not possible:
            raise ValueError("it is not in UTF-8, UTF-16 or Windows-1252")
        encoding = min(possible, key=_ENCODINGS.index)
        if encoding == "utf_8":
            return raw.removeprefix(codecs.BOM_UTF8)
    return raw.decode(encoding).removeprefix("\ufeff").encode()


def _read_within_limit(stream: BufferedReader) -> Text:
    """Text does not tell its length, so reading stops as soon as it is too long."""
    is_packed = stream.peek(2)[:2] == b"\x1f\x8b"
    if not is_packed and (mapped := _mapped(stream)) is not None:
        # Counting is a whole pass, so it is left to the reader unless the top suggests many rows.
        top = mapped[:_CACHED_BYTES]
        if count_line_feeds(top) * len(mapped) > len(top) * LIMITS["rows"] / 10:
            _check_lines(count_line_feeds(mapped))
        return mapped
    unpacked = gzip.GzipFile(fileobj=stream) if is_packed else stream
    content = bytearray()
    lines = 0
    while chunk := unpacked.read(_CHUNK_BYTES):
        content += chunk
        lines += chunk.count(_LINE_FEED)
        _check_lines(lines)
    return np.frombuffer(content, dtype=np.uint8)


def _mapped(stream: BufferedReader) -> Text | None:
    """A file without a copy in memory. Pipes and empty files cannot be mapped."""
    try:
        mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return None
    return np.frombuffer(mapped, dtype=np.uint8)[stream.tell() :]


def _check_lines(lines: int) -> None:
    if lines > LIMITS["rows"] + SEARCHED_ROWS:
        check_limit("rows", lines, "Reading stopped there. Use a sample of the rows.")
