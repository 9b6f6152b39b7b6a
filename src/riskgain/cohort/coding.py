"""Reading an outcome's codes. Nothing is guessed: an unusual coding must be stated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgain.errors import InputError, check_limit
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column, Levels

MISSING, NO_EVENT, EVENT, COMPETING = -1, 0, 1, 2


@dataclass(frozen=True)
class Coded:
    """Each row's status or group, and how each label was read."""

    codes: Array
    reading: dict[str, str]


def code_binary(column: Column, event: Any) -> Coded:
    """Events and non-events."""
    levels = column.levels()
    if len(levels.labels) > 2:
        raise InputError(
            f"The outcome {column.name!r} has more than two values: {_listing(levels)}. Recode it "
            "to two and name the event with event= (--event), declare a code as missing with "
            "missing= (--missing), or give prognostic groups with rg.Groups (--order)."
        )
    is_event = _events(column, levels, event)
    return _recode(levels, is_event.astype(np.int8), ("no event", "event"))


def code_status(column: Column, event: Any, censored: Any) -> Coded:
    """Censored rows, events and competing events."""
    levels = column.levels()
    if len(levels.labels) > 20:
        raise InputError(
            f"The status {column.name!r} has {len(levels.labels):,} values: {_listing(levels)}. "
            "Are the time and the status swapped?"
        )
    is_event = _events(column, levels, event)
    status = np.where(is_event, EVENT, COMPETING).astype(np.int8)
    if censored is not None:
        # A cohort with competing events and complete follow-up has no row of the usual code.
        absent = levels.find(censored) is None and str(censored) == "0"
        place = None if absent else _find(column, levels, censored, "censored")
    elif len(levels.labels) <= 2:
        place = next(iter(np.flatnonzero(~is_event).tolist()), None)
    elif (place := levels.find(0)) is None:
        raise InputError(
            f"The status {column.name!r} has the values {_listing(levels)}, and none is 0. Say "
            "which means censored with censored= (--censored); the others are competing events."
        )
    if place is not None:
        if is_event[place]:
            raise InputError(
                f"{levels.labels[place]!r} in {column.name!r} cannot mean both the event and "
                "censored. Set event= and censored= (--event, --censored) to different values."
            )
        status[place] = NO_EVENT
    return _recode(levels, status, ("censored", "event", "competing event"))


def code_groups(column: Column, order: Sequence[Any] | None) -> tuple[Coded, list[str]]:
    """Each row's place in the order, and the groups' labels."""
    levels = column.levels()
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


def _events(column: Column, levels: Levels, event: Any) -> Array:
    if not levels.labels:
        raise InputError(f"The outcome {column.name!r} is missing in every row. Check the column.")
    if event is not None:
        return np.arange(len(levels.labels)) == _find(column, levels, event, "event")
    if (meanings := levels.yes_no()) is None:
        raise InputError(
            f"The outcome {column.name!r} has the values {_listing(levels)}. Say which is the "
            "event with event= in rg.Binary or rg.Survival (--event)."
        )
    return np.array(meanings, bool)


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
        f"{levels.labels[i]!r} ({levels.counts[i]:,} row{'s' * (int(levels.counts[i]) != 1)})"
        for i in shown[:8]
    ]
    return ", ".join(parts) + ", ..." * (len(shown) > 8)
