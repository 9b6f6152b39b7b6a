"""Numbers out of text as people type it."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskgain.tables.cells import DATE_REMEDY, Cells, TextStyle, option
from riskgain.tables.dates import DATE
from riskgain.tables.words import Fault, Mask, among, distinct, first, is_missing, matching, tidy

_SPACES = " \u00a0\u2009\u202f"
_BELOW, _ABOVE = r"^(<=?|≤)\s*", r"^(>=?|≥)\s*"
_FIGURES = r"[\d.,]*\d\s?%?$"
_QUANTITY = r"^([$€£¥]?)\s*[-+]?[\d.,]*\d[\s\pZ]*(/?[\pL°$€£¥‰×].*)?$"
# A few doses, such as "10 mg" and "20 mg", are the arms of a trial.
_MOST_CATEGORIES_WITH_A_UNIT = 5


def read_numbers(cells: Cells, style: TextStyle) -> Cells | Fault:
    """The numbers or booleans that a column's text spells."""
    text = cells.text
    only_text = cells.values is None and not cells.refusal
    if only_text and (plain := _plain_numbers(text, style)) is not None:
        return Cells(plain, style.coded_missing(plain) if style.missing else None)

    rows, typed = distinct(text)
    words = tidy(typed)
    blank = is_missing(words, style, among_numbers=True)
    if cells.refusal and not blank.all():
        return Fault(first(~blank[rows]), f"which is not a number. {cells.refusal}")
    truth = among(words, ("true",))
    if (blank | truth | among(words, ("false",))).all() and not blank.all():
        return Cells(truth[rows], (blank | style.coded_missing(truth))[rows])

    stored = np.full(len(words), np.nan)
    if cells.values is not None:
        known = ~np.isnan(cells.values)
        stored[rows[known]] = cells.values[known]
    stored[blank] = np.nan
    spellings = _Spellings(words, rows, ~blank & np.isnan(stored), stored, style)
    values = spellings.read()
    if isinstance(values, Fault):
        return values
    # ">99" is a measurement, even where 99 is a code for missing.
    coded = style.coded_missing(values) & ~(spellings.below | spellings.above)
    return Cells(values[rows], coded[rows], remark=spellings.remark())


def has_decimal_commas(sample: list[str]) -> bool:
    """Whether some of these cells can only have a decimal comma, and none a decimal point."""
    words = pc.utf8_trim_whitespace(pa.array(sample, pa.large_string()))
    point, comma = (matching(words, _number_pattern(decimal)) for decimal in ".,")
    return bool((comma & ~point).any() and not (point & ~comma).any())


def _number_pattern(decimal: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_thousands_marks(decimal)}]\d{{3}})+)"
    return rf"^[-+]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+|[{_SPACES}]?%)?$"


def _thousands_marks(decimal: str) -> str:
    return ("," if decimal == "." else ".") + _SPACES + "'’"


def _plain_numbers(text: Any, style: TextStyle) -> NDArray[np.float64] | None:
    """The quick way, for a column that a program wrote."""
    if style.expects_commas:
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    if pc.any(gaps := pc.equal(text, "NA")).as_py():
        text = pc.if_else(gaps, None, text)
    try:
        text[:100].cast(pa.float64())  # a failing cast is slow, so a few cells are tried first
        values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else np.require(values, requirements="W")


class _Spellings:
    """The distinct cells of a column, which are read together as they share a decimal mark.

    `stored` has the numbers that were not text, and NaN for the other cells.
    """

    def __init__(
        self,
        words: Any,
        rows: NDArray[np.intp],
        unread: Mask,
        stored: NDArray[np.float64],
        style: TextStyle,
    ) -> None:
        self.words = pc.replace_substring_regex(words, "[−–]", "-")
        self.rows, self.unread, self.stored, self.style = rows, unread, stored, style
        self.counts = np.bincount(rows, minlength=len(words))
        self.below = matching(words, _BELOW + _FIGURES) & unread
        self.above = matching(words, _ABOVE + _FIGURES) & unread
        # Bounds with no number beside them, such as "<60" and ">=60", are categories.
        if (
            style.below_limit
            and (~np.isnan(stored) | (unread & matching(words, "^" + _FIGURES))).any()
        ):
            limits = pc.replace_substring_regex(self.words, f"{_BELOW}|{_ABOVE}", "")
            self.words = pc.if_else(self.below | self.above, limits, self.words)
        self.fits = {mark: matching(self.words, _number_pattern(mark)) & unread for mark in ".,"}

    def read(self) -> NDArray[np.float64] | Fault:
        if (stray := self.unread & ~self.fits["."] & ~self.fits[","]).any():
            return self._stray_text(stray)
        decimal = self._decimal_mark()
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
        values = np.where(self.unread, values, self.stored)
        percent = matching(words, "%$")
        bare = ~percent & (np.abs(values) > 1) & ~self.style.coded_missing(values)
        if percent.any() and bare.any():
            return self._fault(
                bare, "among percentages. Write every cell with a percent sign, or none."
            )
        return np.where(self.below, values / 2, values) if self._halves else values

    def remark(self) -> str | None:
        """What became of the values beyond an assay's limits."""
        parts = []
        if below := self.counts[self.below].sum():
            share = "half the limit" if self._halves else "the limit"
            parts.append(f"values below a limit ({below:,}) were set to {share}")
        if above := self.counts[self.above].sum():
            parts.append(f"values above a limit ({above:,}) were set to the limit")
        return ", and ".join(parts) or None

    @property
    def _halves(self) -> bool:
        return self.style.below_limit == "half"

    def _decimal_mark(self) -> str | Fault:
        if self.style.decimal:
            return self.style.decimal
        points = self.counts[self.fits["."] & ~self.fits[","]].sum()
        commas = self.counts[self.fits[","] & ~self.fits["."]].sum()
        if points or commas:
            return "," if commas > points else "."
        usual, other = ",." if self.style.file_has_decimal_commas else ".,"
        if (unclear := self.unread & matching(self.words, f"[{other}]")).any():
            return self._fault(
                unclear,
                f"where {other!r} could mark decimals or thousands. State the decimal mark with "
                f"{option('decimal', ',')} or {option('decimal', '.')}.",
            )
        return usual

    def _stray_text(self, stray: Mask) -> Fault:
        numeric = ~np.isnan(self.stored) | (self.unread & ~stray)
        # Most values of an assay can lie below its limit, and it is still a measurement.
        unstated = matching(self.words, r"(?i)^(<\s*l+o?[dq]|b[lq][lq]|bdl)$")
        words = stray & ~(self.below | self.above | unstated) if numeric.any() else stray
        if not words.any():
            if (stray & unstated).any():
                remedy = f"Write the limit, as in '<0.5', and give {option('below_limit', 'half')}."
                return self._fault(stray & unstated, f"which does not state its limit. {remedy}")
            return self._fault(
                stray,
                "which lies beyond an assay's limit. Say what a value below a limit counts as, "
                f"with {option('below_limit', 'half')} or {option('below_limit', 'limit')}. "
                "With either, a value above a limit counts as the limit.",
            )
        index = first(words[self.rows])
        if matching(self.words, DATE)[self.rows[index]]:
            return Fault(index, f"which is not a number. {DATE_REMEDY}")
        if (quantities := self._quantities(words, numeric)).any():
            return self._fault(
                quantities,
                "which is a number with a unit. Delete the unit from the cells, or write C(...) "
                "in a formula if these are categories.",
            )
        word = self.words[self.rows[index]].as_py()[:80]
        mostly_words = (
            words.sum() >= numeric.sum() and self.counts[words].sum() > self.counts[numeric].sum()
        )
        remedy = (
            f"Replace it with a number, or read it as missing with {option('missing', word)}. If "
            "these are codes of categories, write C(...) in a formula."
        )
        if index == 0 and self.counts[words].sum() == 1:
            remedy += " If that is a row of units, delete it."
        return Fault(index, f"which is not a number. {remedy}", is_category=bool(mostly_words))

    def _quantities(self, words: Mask, numeric: Mask) -> Mask:
        """The cells such as "65 years", if they make the column a measurement."""
        found = matching(self.words, _QUANTITY) & words
        units = pc.replace_substring_regex(self.words.filter(found), _QUANTITY, r"\1 \2")
        uses = pc.value_counts(units).field("counts").to_numpy()
        many = uses.max(initial=0) > _MOST_CATEGORIES_WITH_A_UNIT
        most = self.counts[found | numeric].sum() > self.counts[words & ~found].sum()
        return found if many and most else np.zeros_like(found)

    def _fault(self, culprits: Mask, reason: str) -> Fault:
        return Fault(first(culprits[self.rows]), reason)
