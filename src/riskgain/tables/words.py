"""What the readers of numbers, categories and dates share: a column's distinct cells."""

import string
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskgain.tables.cells import TextStyle

Mask = NDArray[np.bool_]

_MISSING: tuple[str, ...] = (
    *("", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "\\n", "."),
    *("#n/a", "#na", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?"),
    *(f".{letter}" for letter in string.ascii_lowercase),  # Stata and SAS
)
# Among words these can be categories, as "-" is beside "+".
_MISSING_AMONG_NUMBERS = ("-", "--", "–", "—", "?", "missing", "unknown")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


@dataclass(frozen=True)
class Fault:
    """The first cell that keeps a column from being numbers, or dates."""

    index: int
    reason: str
    is_category: bool = False  # whether the column is better read as words


def distinct(text: Any) -> tuple[NDArray[np.intp], Any]:
    """Each row's place among the distinct cells, and those cells as they were typed."""
    encoded = pc.dictionary_encode(text.cast(pa.large_string()).fill_null(""))
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    return encoded.indices.to_numpy().astype(np.intp), encoded.dictionary


def tidy(words: Any) -> Any:
    """Without what the eye cannot see: padding, an accent's encoding, a character's width."""
    if (wide := ~mask(pc.string_is_ascii(words))).any():
        plain = _NARROW | _INVISIBLE
        tidied = [
            normalize("NFC", word).translate(plain) for word in words.filter(wide).to_pylist()
        ]
        words = pc.replace_with_mask(words, wide, pa.array(tidied, words.type))
    return pc.utf8_trim_whitespace(words)


def is_missing(words: Any, style: TextStyle, among_numbers: bool) -> Mask:
    """Which of these tidied cells stand for a missing value."""
    codes = _MISSING
    if style.missing:
        codes += tuple(pc.utf8_lower(tidy(pa.array(style.missing))).to_pylist())
    return among(words, codes + _MISSING_AMONG_NUMBERS if among_numbers else codes)


def among(words: Any, choices: tuple[str, ...]) -> Mask:
    """Which are one of some lower-case words, in any letter case."""
    return mask(pc.is_in(pc.utf8_lower(words), pa.array(choices, words.type)))


def matching(words: Any, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(words, pattern))


def mask(flags: Any) -> Mask:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def first(flags: Mask) -> int:
    return int(flags.argmax())
