"""Each row's follow-up time: as given, or from a start to an exit."""

from collections.abc import Sequence

import numpy as np

from riskgain.cohort import checks
from riskgain.errors import InputError
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column

_DAY = 86_400
_DAYS_IN = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_UNITS = "unit= (--unit): days, weeks, months or years. It is the horizon's unit too"
# Far above what subtraction leaves behind, and far below what a clock can tell apart.
_ROUNDING = 1e-10
# No age or calendar year is this large, and any day count since 1960 or 1900 is.
_SERIAL_DAY = 5_000


def follow_up(
    time: Column, start: Column | None, unit: str | None, landmarks: Sequence[float]
) -> Array:
    """The times, with NaN for missing. Those equal but for rounding are made equal.

    `landmarks` are the times that rows will be compared with, such as the horizons.
    """
    if unit is not None:
        checks.choice("unit", unit, _DAYS_IN)
    if start is not None:
        times = _between(start, time, unit)
    elif (seconds := time.durations()) is not None:
        if unit is None:
            raise InputError(f"{time.name!r} holds durations. Give {_UNITS}.")
        times = seconds / _DAY / _DAYS_IN[unit]
    else:
        times = time.numbers()
    if (negative := times < 0).any():
        first = int(negative.argmax())
        where = f"in {time.row(first)} ({np.count_nonzero(negative):,} in all)"
        if start is None:
            raise InputError(
                f"A time cannot be negative, but {time.name!r} has {times[first]:g} {where}. Count "
                "time from the moment of prediction."
            )
        raise InputError(
            f"Follow-up ends before it starts {where}: {time.name!r} has {time.cell(first)}, and "
            f"{start.name!r} has {start.cell(first)}. Correct those rows, or check that start= "
            "(--start) and the time are not swapped."
        )
    return _tied(times, landmarks)


def _between(start: Column, end: Column, unit: str | None) -> Array:
    first, last = start.dates(), end.dates()
    if first is None and last is None:
        return _between_numbers(start, end, unit)
    if first is None or last is None:
        dated, other = (end, start) if first is None else (start, end)
        if other.missing().all():
            raise InputError(f"{other.name!r} is missing in every row. Check the column.")
        place = int(other.missing().argmin())
        raise InputError(
            f"{dated.name!r} holds dates, but {other.name!r} has {other.cell(place)} in "
            f"{other.row(place)}. With start= (--start), both are dates, written as in 2020-01-31, "
            "or both are numbers. If the time is already the length of follow-up, leave start= out."
        )
    if unit is None:
        raise InputError(f"{start.name!r} and {end.name!r} hold dates. Give {_UNITS}.")
    seconds = last.seconds - first.seconds
    # An exit with no time of day does not precede a start on that same day.
    seconds[(last.seconds % _DAY == 0) & (seconds > -_DAY) & (seconds < 0)] = 0
    timed = (first.seconds % _DAY > 0).any() or (last.seconds % _DAY > 0).any()
    if timed and first.offsets is not None and last.offsets is not None:
        seconds -= last.offsets - first.offsets
    return seconds / _DAY / _DAYS_IN[unit]


def _between_numbers(start: Column, end: Column, unit: str | None) -> Array:
    first, last = start.numbers(), end.numbers()
    if unit not in (None, "days") and np.fmin.reduce(first) > _SERIAL_DAY:
        raise InputError(
            f"{start.name!r} has numbers such as {np.nanmin(first):g}, which look like dates that "
            f"lost their format, and numbers are not converted to {unit}. Format both columns as "
            "dates, or give unit='days' (--unit days) and the horizon in days."
        )
    return np.where(np.abs(last - first) <= 1e-14 * np.abs(first), 0, last - first)


def _tied(times: Array, landmarks: Sequence[float]) -> Array:
    """64.4 - 59.4 is a little over 5, and an event then must count at a horizon of 5."""
    marks = [mark for mark in landmarks if np.isfinite(mark)]
    ordered = np.sort(np.append(times, marks))
    gaps = np.diff(ordered)
    close = gaps <= _ROUNDING * ordered[1:]
    if not (rounded := np.flatnonzero(close & (gaps > 0))).size:
        return times
    # Few values change, so only those are looked up: each goes to the first of its run.
    firsts = np.flatnonzero(np.append(True, ~close))
    changed = np.unique(ordered[np.r_[rounded, rounded + 1]])
    targets = ordered[
        firsts[np.searchsorted(firsts, np.searchsorted(ordered, changed), "right") - 1]
    ]
    for mark in marks:
        targets[np.isin(targets, targets[changed == mark])] = mark
    rows = np.flatnonzero(_among(times, changed))
    tied = times.copy()
    tied[rows] = targets[np.searchsorted(changed, times[rows])]
    return tied


def _among(values: Array, few: Array) -> Array:
    """Where values are among a few others. A table of their last bits rules out nearly all."""
    table = np.zeros(2**16, bool)
    table[few.view(np.uint64).astype(np.uint16)] = True
    found = table[values.view(np.uint64).astype(np.uint16)]
    found[found] = np.isin(values[found], few)
    return found
