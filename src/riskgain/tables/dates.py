"""Dates out of text. A date that was stored as one arrives here written year first."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskgain.tables.cells import TextStyle
from riskgain.tables.words import Fault, Mask, distinct, first, is_missing, mask, matching, tidy

Numbers = NDArray[np.float64]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_MARK = r"[-/.] ?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_CLOCK = (
    r"(?:(?:[t:]|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|(?P<zone_hours>[-+]\d\d):?(?P<zone_minutes>\d\d)?)?)?"
)
_YEAR_FIRST = r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?"
#: Read day first, until the column shows otherwise.
_EITHER_ORDER = rf"(?P<day>\d\d?){_MARK}(?P<month>\d\d?){_MARK}{_YEAR}\.?"
_FORMS = (
    _YEAR_FIRST,
    _EITHER_ORDER,
    rf"{_DAY}[-/. ]*{_NAMED_MONTH}[-/, ]*{_YEAR}",
    rf"{_NAMED_MONTH}[-/ ]*{_DAY}[-/, ]+{_YEAR}",
    rf"(?P<year>\d{{4}})[-/ ]{_NAMED_MONTH}[-/ ]{_DAY}",
    r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
)
#: What is plainly meant as a date. Codes such as "1.2.10" are not.
DATE = (
    r"(?i)^(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{4}|\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?/\d\d?/\d\d|"
    + "|".join(_WEEKDAY + form for form in _FORMS[2:5])
    + ")"
)
_REWRITE = "Write the column's dates year first, as in 2020-01-31."
_NUMERIC_FIELDS = ("year", "day", "hour", "minute", "second", "zone_hours", "zone_minutes")


@dataclass(frozen=True)
class Dates:
    """Moments as seconds since 1970 on the local clock, with NaN for missing."""

    seconds: Numbers
    #: How far each clock is ahead of UTC, in seconds, if every date says so.
    offsets: Numbers | None = None
    remark: str | None = None


def read_dates(text: Any, style: TextStyle) -> Dates | Fault | None:
    """The dates that a column's text spells, or None if it has none."""
    rows, typed = distinct(text)
    words = pc.utf8_lower(tidy(typed))
    present = ~is_missing(words, style, among_numbers=True)
    words = pc.replace_substring_regex(pc.if_else(present, words, None), r"[\s\pZ]+", " ")
    forms, parts = _split(words)
    if (forms < 0).all():
        return None
    if (stray := present & (forms < 0)).any():
        return Fault(first(stray[rows]), f"which is not a date, as other cells are. {_REWRITE}")
    if fault := _settle_order(parts, forms, rows):
        return fault
    short = parts["year"] < 100
    parts["year"][short] += np.where(parts["year"][short] < 69, 2000, 1900)
    seconds = _seconds(parts)
    if (impossible := present & np.isnan(seconds)).any():
        return Fault(first(impossible[rows]), "and there is no such date. Correct it.")
    zoned = parts["zone"][present].all()
    hours = parts["zone_hours"]
    offsets = 3600 * hours + 60 * np.copysign(parts["zone_minutes"], hours)
    remark = "two-digit years were read as 1969 to 2068" if (short & present).any() else None
    return Dates(seconds[rows], offsets[rows] if zoned else None, remark)


def _split(words: Any) -> tuple[NDArray[np.intp], dict[str, Numbers]]:
    """Which form each word has (-1 for none), and its fields, with 0 for those it lacks."""
    forms = np.full(len(words), -1)
    parts = {name: np.zeros(len(words)) for name in (*_NUMERIC_FIELDS, "month", "zone")}
    for number, form in enumerate(_FORMS):
        pattern = f"^{_WEEKDAY}{form}{_CLOCK}$"
        places = np.flatnonzero(matching(words, pattern) & (forms < 0))
        fields = pc.extract_regex(words.take(places), pattern)
        forms[places] = number
        for name in _NUMERIC_FIELDS:
            parts[name][places] = _numbers(fields.field(name))
        month = fields.field("month")
        if _NAMED_MONTH in form:
            parts["month"][places] = pc.index_in(month, pa.array(_MONTHS)).to_numpy() + 1
        else:
            parts["month"][places] = _numbers(month)
        parts["zone"][places] = mask(pc.not_equal(fields.field("zone"), ""))
        for half, hours in (("am", 0), ("pm", 12)):
            stated = places[mask(pc.equal(fields.field("half"), half))]
            parts["hour"][stated] = parts["hour"][stated] % 12 + hours
    return forms, parts


def _numbers(field: Any) -> Numbers:
    return pc.if_else(pc.equal(field, ""), "0", field).cast(pa.float64()).to_numpy()


def _settle_order(
    parts: dict[str, Numbers], forms: NDArray[np.intp], rows: NDArray[np.intp]
) -> Fault | None:
    """Swap day and month if the column is month first; or say why its order is unknown."""
    day, month = parts["day"], parts["month"]
    either = forms == _FORMS.index(_EITHER_ORDER)
    day_first = either & (day > 12) & (month <= 12)
    month_first = either & (month > 12) & (day <= 12)
    if day_first.any() and month_first.any():
        rarer = min(day_first[rows], month_first[rows], key=np.count_nonzero)
        return Fault(
            first(rarer), f"but other cells have the day and month the other way round. {_REWRITE}"
        )
    unclear = either & (day != month) & (day <= 12) & (month <= 12)
    if not (day_first | month_first).any() and unclear.any():
        return Fault(
            first(unclear[rows]),
            f"which could be day first or month first, and no other cell tells which. {_REWRITE}",
        )
    if (swapped := _converted_wrongly(day, month, forms, unclear)).any():
        return Fault(
            first(swapped[rows]),
            "but every day past the 12th is text such as 13/01/2020. A spreadsheet does this when "
            "it swaps days and months. Import the dates again, stating their order.",
        )
    if month_first.any():
        day[either], month[either] = month[either], day[either]
    return None


def _converted_wrongly(
    day: Numbers, month: Numbers, forms: NDArray[np.intp], unclear: Mask
) -> Mask:
    """The dates that a spreadsheet of the other convention could read, having left the rest."""
    stored = forms == _FORMS.index(_YEAR_FIRST)
    left = forms == _FORMS.index(_EITHER_ORDER)
    suspect = stored & (day != month)
    if left.any() and not unclear.any() and (day[stored] <= 12).all() and suspect.sum() >= 5:
        return suspect
    return np.zeros_like(suspect)


def _seconds(parts: dict[str, Numbers]) -> Numbers:
    """NaN for a date that is not in the calendar."""
    months = (12 * (parts["year"] - 1970) + parts["month"] - 1).astype(np.int64)
    start, end = (m.astype("M8[M]").astype("M8[D]").astype(np.int64) for m in (months, months + 1))
    valid = (parts["month"] >= 1) & (parts["month"] <= 12)
    valid &= (parts["day"] >= 1) & (parts["day"] <= end - start)
    valid &= (parts["hour"] <= 24) & (parts["minute"] < 60) & (parts["second"] < 61)
    clock = 3600 * parts["hour"] + 60 * parts["minute"] + parts["second"]
    return np.where(valid, 86400 * (start + parts["day"] - 1) + clock, np.nan)
