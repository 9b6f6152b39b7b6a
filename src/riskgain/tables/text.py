"""Numbers and categories out of text as people type it."""

import re
import string
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskgain.tables.cells import DATE_REMEDY, Cells, TextStyle, option

Mask = NDArray[np.bool_]

_MISSING = (
    *("", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "\\n", "."),
    *("#n/a", "#na", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?"),
    *(f".{letter}" for letter in string.ascii_lowercase),  # Stata and SAS
)
# Among words these can be categories, as "-" is beside "+".
_MISSING_AMONG_NUMBERS = ("-", "--", "–", "—", "?", "missing", "unknown")
_ANSWERS = ("yes", "no", "true", "false")
_NARROW = str.maketrans("０１２３４５６７８９．－％", "0123456789.-%")
_PIECE_ROWS = 1 << 16
_SPACES = " \u00a0\u2009\u202f"
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{4}|\d{4}([-/.])\d\d?\2\d|\d\d?/\d\d?/\d\d")


def _number_pattern(decimal: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_thousands_marks(decimal)}]\d{{3}})+)"
    return rf"^[-+]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+|[{_SPACES}]?%)?$"


def _thousands_marks(decimal: str) -> str:
    return ("," if decimal == "." else ".") + _SPACES + "'’"


@dataclass(frozen=True)
class Fault:
    """The first cell that keeps a column from being numbers."""

    index: int
    reason: str
    is_category: bool = False  # whether the column is better read as words


def read_numbers(cells: Cells, style: TextStyle) -> Cells | Fault:
    """The numbers or booleans that a column's text spells."""
    text = cells.text
    if cells.refusal and text.null_count < len(text):
        return Fault(_first(_mask(text.is_valid())), f"which is not a number. {cells.refusal}")
    if cells.values is None and (plain := _plain_numbers(text, style)) is not None:
        return Cells(plain)

    rows, words = _distinct(text)
    lower = pc.utf8_lower(words)
    blank = _among(lower, _missing_words(style) + _MISSING_AMONG_NUMBERS)
    truth = _among(lower, ("true",))
    if (blank | truth | _among(lower, ("false",))).all() and not blank.all():
        return Cells(truth[rows], blank[rows])

    stored = np.full(len(words), np.nan)
    if cells.values is not None:
        known = ~np.isnan(cells.values)
        stored[rows[known]] = cells.values[known]
    stored[blank] = np.nan
    values = _Spellings(words, rows, ~blank & np.isnan(stored), ~np.isnan(stored)).read(style)
    if isinstance(values, Fault):
        return values
    return Cells(np.where(np.isnan(stored), values, stored)[rows])


def read_categories(text: Any, style: TextStyle) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's category (-1 if missing), and the categories in alphabetical order."""
    rows, words = _distinct(text)
    lower = pc.utf8_lower(words)
    # Only answers are merged across letter case: the genotypes AA, Aa and aa are three.
    keys = pc.if_else(_among(lower, _ANSWERS), lower, words)
    rarity = -np.bincount(rows, minlength=len(words))
    table = pa.table({"lower": lower, "key": keys, "rarity": rarity, "word": words})
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()
    order = order[~_among(lower, _missing_words(style))[order]]
    keys = keys.take(order)
    starts = np.ones(len(order), dtype=bool)
    starts[1:] = _mask(pc.not_equal(keys[1:], keys[:-1]))
    codes = np.full(len(words), -1, dtype=np.intp)
    codes[order] = np.cumsum(starts) - 1
    return codes[rows], words.take(order[starts]).to_pylist()


def has_decimal_commas(sample: list[str]) -> bool:
    """Whether some of these cells can only have a decimal comma, and none a decimal point."""
    words = pc.utf8_trim_whitespace(pa.array(sample, pa.string()))
    point, comma = (_fits(words, decimal) for decimal in ".,")
    return bool((comma & ~point).any() and not (point & ~comma).any())


def _plain_numbers(text: Any, style: TextStyle) -> NDArray[np.float64] | None:
    """The quick way, for a column that a program wrote."""
    commas = style.decimal == "," or style.file_has_decimal_commas
    values = np.empty(len(text))

    def convert(start: int, length: int = _PIECE_ROWS) -> bool:
        piece = text[start : start + length]
        if commas:
            if pc.any(pc.match_substring(piece, ".")).as_py():
                return False
            piece = pc.replace_substring(piece, ",", ".")
        if (floats := _cast(piece)) is None:
            floats = _cast(pc.if_else(pc.equal(piece, "NA"), None, piece))
        if floats is None or np.isinf(floats).any():
            return False
        values[start : start + length] = floats
        return True

    # A failing cast is slow, so a few cells are tried first.
    if not convert(0, 100):
        return None
    if len(text) <= _PIECE_ROWS:
        return values if convert(0) else None
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return values if all(pool.map(convert, range(0, len(text), _PIECE_ROWS))) else None


def _cast(text: Any) -> NDArray[np.float64] | None:
    try:
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


class _Spellings:
    """The distinct cells of a column, which are read together as they share a decimal mark."""

    def __init__(self, words: Any, rows: NDArray[np.intp], unread: Mask, stored: Mask) -> None:
        self.words = pc.replace_substring_regex(words, "[−–]", "-")
        self.rows = rows
        self.unread = unread
        self.stored = stored
        self.fits = {decimal: _fits(self.words, decimal) & unread for decimal in ".,"}

    def read(self, style: TextStyle) -> NDArray[np.float64] | Fault:
        if (stray := self.unread & ~self.fits["."] & ~self.fits[","]).any():
            return self._stray_text(stray)
        decimal = self._decimal_mark(style)
        if isinstance(decimal, Fault):
            return decimal
        if (other := self.unread & ~self.fits[decimal]).any():
            return self._fault(
                other,
                f"but the column is read with the decimal mark {decimal!r}. "
                "Use one decimal mark throughout.",
            )
        words = pc.if_else(self.unread, self.words, None)
        words = pc.replace_substring_regex(words, f"[{_thousands_marks(decimal)}]", "")
        words = pc.replace_substring(words, decimal, ".")
        # An exponent, unlike a division, gives the very float that 0.12 gives.
        digits = pc.replace_substring(words, "%", "e-2")
        values = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
        percent = _mask(pc.ends_with(words, "%"))
        if percent.any() and (bare := ~percent & (np.abs(values) > 1)).any():
            return self._fault(
                bare, "among percentages. Write every cell with a percent sign, or none."
            )
        return values

    def _decimal_mark(self, style: TextStyle) -> str | Fault:
        if style.decimal:
            return style.decimal
        points = np.count_nonzero((self.fits["."] & ~self.fits[","])[self.rows])
        commas = np.count_nonzero((self.fits[","] & ~self.fits["."])[self.rows])
        if points or commas:
            return "," if commas > points else "."
        usual, other = ",." if style.file_has_decimal_commas else ".,"
        if (unclear := self.unread & _mask(pc.match_substring(self.words, other))).any():
            return self._fault(
                unclear,
                f"where {other!r} could mark decimals or thousands. State the decimal mark with "
                f"{option('decimal', ',')} or {option('decimal', '.')}.",
            )
        return usual

    def _stray_text(self, stray: Mask) -> Fault:
        index = _first(stray[self.rows])
        word = self.words[self.rows[index]].as_py()
        if _DATE.match(word):
            return Fault(index, f"which is not a number. {DATE_REMEDY}")
        numeric = self.stored | (self.unread & ~stray)
        # Most values of an assay can lie below its limit, and it is still a measurement.
        limits = _mask(pc.match_substring_regex(self.words, r"^[<>≤≥]=?\s*[\d.,]+$"))
        words = stray & ~limits if numeric.any() else stray
        mostly_words = (
            words.sum() >= numeric.sum() and words[self.rows].sum() > numeric[self.rows].sum()
        )
        remedy = f"Replace it with a number, or read it as missing with {option('missing', word)}."
        return Fault(index, f"which is not a number. {remedy}", is_category=bool(mostly_words))

    def _fault(self, culprits: Mask, reason: str) -> Fault:
        return Fault(_first(culprits[self.rows]), reason)


def _distinct(text: Any) -> tuple[NDArray[np.intp], Any]:
    """Each row's place among the distinct cells, and those cells without their padding."""
    encoded = pc.dictionary_encode(text.cast(pa.large_string()).fill_null(""))
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    words = pc.utf8_trim_whitespace(encoded.dictionary)
    # An accent can be stored in two ways that look alike, and a digit typed in two widths.
    if (wide := ~_mask(pc.string_is_ascii(words))).any():
        tidied = [normalize("NFC", w).translate(_NARROW) for w in words.filter(wide).to_pylist()]
        words = pc.replace_with_mask(words, wide, pa.array(tidied, words.type))
    return encoded.indices.to_numpy().astype(np.intp), words


def _missing_words(style: TextStyle) -> tuple[str, ...]:
    return _MISSING + tuple(code.strip().lower() for code in style.missing)


def _fits(words: Any, decimal: str) -> Mask:
    return _mask(pc.match_substring_regex(words, _number_pattern(decimal)))


def _among(words: Any, choices: tuple[str, ...]) -> Mask:
    return _mask(pc.is_in(words, pa.array(choices, words.type)))


def _mask(flags: Any) -> Mask:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def _first(flags: Mask) -> int:
    return int(flags.argmax())
