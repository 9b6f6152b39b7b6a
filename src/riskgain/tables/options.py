"""The options that settle what a file leaves open."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgain.errors import InputError
from riskgain.tables.cells import TextStyle, option
from riskgain.tables.levels import as_number

_SEVERAL_NUMBERS = re.compile(r"-?[\d.]+(, ?-?[\d.]+)+")
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_APPLIES_TO = {
    "sheet": "workbooks",
    "separator": "text files",
    "encoding": "text, SPSS, Stata and SAS files",
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. Whatever is unset is worked out from the data."""

    sheet: str | int | None = None  # a name, or a position counted from 1
    decimal: str | None = None
    encoding: str | None = None
    separator: str | None = None
    missing: tuple[str, ...] = ()
    below_limit: str | None = None

    def __post_init__(self) -> None:
        if self.below_limit not in (None, "half", "limit"):
            raise InputError(
                f"{option('below_limit', self.below_limit)} must be 'half' or 'limit'."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{option('decimal', self.decimal)} must be '.' or ','.")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, TypeError, ValueError):
                raise InputError(
                    f"{option('encoding', self.encoding)} is not a known encoding. "
                    "Usual ones are 'utf-8', 'utf-16' and 'cp1252'."
                ) from None
        if self.separator is not None:
            mark = _SEPARATOR_WORDS.get(str(self.separator).lower(), str(self.separator))
            if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
                raise InputError(
                    f"{option('separator', self.separator)} must be one character, "
                    "such as ';', or the word 'tab' or 'space'."
                )
            object.__setattr__(self, "separator", mark)
        object.__setattr__(self, "missing", _as_codes(self.missing))

    def allow(self, names: tuple[str, ...], kind: str) -> None:
        """Refuse any option for another format than this one, which takes `names`."""
        for name, formats in _APPLIES_TO.items():
            if name not in names and (value := getattr(self, name)) is not None:
                raise InputError(
                    f"{option(name, value)} applies only to {formats}, and this is {kind}. "
                    "Leave it out."
                )

    def text_style(self, file_has_decimal_commas: bool = False) -> TextStyle:
        """The options that bear on single cells."""
        commas = file_has_decimal_commas and not self.decimal
        style = TextStyle(self.decimal, self.missing, self.below_limit, commas)
        for code in filter(_SEVERAL_NUMBERS.fullmatch, self.missing):
            if not (style.expects_commas and as_number(code.replace(",", ".")) is not None):
                raise InputError(
                    f"{option('missing', code)} looks like several codes. Give a list, or repeat "
                    "--missing for each; and write a number with no thousands separator."
                )
        return style


def _as_codes(given: Any) -> tuple[str, ...]:
    """Callers write `missing=999` and `missing="n.d."` as well as lists."""
    if given is None:
        return ()
    # An iterator would be spent before a second table is read.
    if isinstance(given, Mapping | Iterator):
        raise InputError(
            f"missing= applies to every column. Give a list of codes, not a {type(given).__name__}."
        )
    if isinstance(given, str) or not np.iterable(given):
        return (str(given),)
    return tuple(map(str, given))
