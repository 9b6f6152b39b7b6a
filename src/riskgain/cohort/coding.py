"""Reading an outcome's codes. Nothing is guessed: an unusual coding must be stated."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgain.errors import InputError, check_limit
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column, Levels

MISSING, NO_EVENT, EVENT, COMPETING = -1, 0, 1, 2

# In a column so named, 1 tends to mean that there was no event.
_CENSORING_FLAG = r"cnsr|censor|censur|zensiert|(?<![a-z])cens(?![a-z])"
_SURVIVAL_FLAG = rf"{_CENSORING_FLAG}|alive|survived|event.?free"


@dataclass(frozen=True)
class Coded:
    """Each row's status or group, and how each label was read."""

    codes: Array
    reading: dict[str, str]


def code_binary(column: Column, event: Any) -> Coded:
    """Events and non-events."""
    levels = column.outcome_levels()
    if len(levels.labels) > 2:
        raise InputError(
            f"The outcome {column.name!r} has more than two values: {_listing(levels)}. Recode it "
            "to two and name the event with event= (--event), declare a code as missing with "
            "missing= (--missing), or give prognostic groups with rg.Groups (--order)."
        )
    is_event = _events(column, levels, event, _CENSORING_FLAG)
    return _recode(levels, is_event.astype(np.int8), ("no event", "event"))


def code_status(column: Column, event: Any, censored: Any) -> Coded:
    """Censored rows, events and competing events."""
    levels = column.outcome_levels()
    if len(levels.labels) > 20:
        raise InputError(
            f"The status {column.name!r} has {len(levels.labels):,} values: {_listing(levels)}. "
            "Are the time and the status swapped?"
        )
    is_censored = None if censored is None else _censored(column, levels, censored)
    if event is None and is_censored is not None and is_censored.any() and sum(~is_censored) == 1:
        is_event = ~is_censored
    else:
        is_event = _events(column, levels, event, _SURVIVAL_FLAG if censored is None else None)
    if is_censored is None:
        is_censored = ~is_event if len(levels.labels) <= 2 else _usual_censored(column, levels)
    if (both := is_event & is_censored).any():
        raise InputError(
            f"{levels.labels[both.argmax()]!r} in {column.name!r} cannot mean both the event and "
            "censored. Set event= and censored= (--event, --censored) to different values."
        )
    status = np.select([is_event, is_censored], [EVENT, NO_EVENT], COMPETING).astype(np.int8)
    return _recode(levels, status, ("censored", "event", "competing event"))


def code_groups(column: Column, order: Sequence[Any] | None) -> tuple[Coded, list[str]]:
    """Each row's place in the order, and the groups' labels."""
    levels = column.outcome_levels()
    if order is None or isinstance(order, str) or len(order) < 2:
        raise InputError(
            f"List the groups of {column.name!r} from best to worst with order=[...] (--order). "
            f"Its values are {_listing(levels)}."
        )
    check_limit("groups", len(order), "Merge some.")
    places = np.full(len(levels.labels), MISSING, np.int8)
    for place, label in enumerate(order):
        if (level := levels.find(label)) is None:
            raise InputError(
                f"The group {str(label)!r} is empty: {column.name!r} has {_listing(levels)}. "
                "Correct its spelling, or take it out of the order."
            )
        if places[level] != MISSING:
            raise InputError(f"The order lists {str(label)!r} twice. List each group once.")
        places[level] = place
    if (unplaced := np.flatnonzero(places == MISSING)).size:
        raise InputError(
            f"{column.name!r} has {_listing(levels, unplaced)}, which the order leaves out. "
            "List every group in order= (--order)."
        )
    coded = _recode(levels, places, [f"group {place + 1}" for place in range(len(order))])
    return coded, [levels.labels[level] for level in np.argsort(places)]


def _events(column: Column, levels: Levels, event: Any, reversed_if: str | None) -> Array:
    """Which levels are the event. A name that fits `reversed_if` puts 0/1 in doubt."""
    if not levels.labels:
        raise InputError(f"The outcome {column.name!r} is missing in every row. Check the column.")
    if event is not None:
        return np.arange(len(levels.labels)) == _find(column, levels, event, "event")
    if (meanings := levels.yes_no()) is None:
        raise InputError(
            f"The outcome {column.name!r} has the values {_listing(levels)}. Say which is the "
            "event with event= in rg.Binary or rg.Survival (--event)."
        )
    ones = [label for label, is_one in zip(levels.labels, meanings, strict=True) if is_one]
    if reversed_if and re.search(reversed_if, " ".join([column.own_name, *ones]).lower()):
        raise InputError(
            f"{column.own_name!r} looks like a flag for censoring, in which 1 or yes means no "
            f"event. It has {_listing(levels)}. Say which is the event with event= in rg.Binary "
            "or rg.Survival (--event)."
        )
    return np.array(meanings, bool)


def _censored(column: Column, levels: Levels, given: Any) -> Array:
    """Which levels are among the user's codes for censored: one, a list, or text with commas."""
    codes: list[Any] = []
    for code in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        is_list = isinstance(code, str) and levels.find(code) is None
        codes += code.split(",") if is_list else [code]
    places = [levels.find(code) for code in codes]
    is_censored = np.array([place in places for place in range(len(levels.labels))], bool)
    # A code that does not occur may be misspelt, which matters if it leaves a competing event.
    # But a cohort with complete follow-up has no row of the usual code.
    if sum(~is_censored) > 1 or not is_censored.any():
        for code in codes:
            if str(code).strip() != "0":
                _find(column, levels, code, "censored")
    return is_censored


def _usual_censored(column: Column, levels: Levels) -> Array:
    if (place := levels.find(0)) is None:
        raise InputError(
            f"The status {column.name!r} has the values {_listing(levels)}, and none is 0. Say "
            "which means censored with censored= (--censored); the others are competing events."
        )
    return np.arange(len(levels.labels)) == place


def _find(column: Column, levels: Levels, value: Any, option: str) -> int:
    if (place := levels.find(value)) is None:
        raise InputError(
            f"{option}={value!r} does not occur in {column.name!r}, which has {_listing(levels)}. "
            f"Give one of those as {option}= (--{option})."
        )
    return place


def _recode(levels: Levels, codes: Array, meanings: Sequence[str]) -> Coded:
    reading = {label: meanings[code] for label, code in zip(levels.labels, codes, strict=True)}
    if np.array_equal(codes, np.arange(len(codes))):
        return Coded(levels.codes.astype(np.int8, copy=False), reading)
    return Coded(np.append(codes, np.int8(MISSING))[levels.codes], reading)


def _listing(levels: Levels, places: Array | None = None) -> str:
    shown = range(len(levels.labels)) if places is None else places
    parts = [
        f"{levels.labels[i]!r} ({count:,} {'row' if count == 1 else 'rows'})"
        for i, count in ((i, levels.counts[i]) for i in shown[:8])
    ]
    return ", ".join(parts if len(shown) <= 8 else [*parts, "..."])
