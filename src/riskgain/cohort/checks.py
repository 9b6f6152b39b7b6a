"""Checks of columns and options that every study shares."""

import math
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral
from typing import Any

import numpy as np

from riskgain.errors import InputError, suggestion
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column


def risks_of(column: Column) -> Array:
    """A column of probabilities."""
    values = column.numbers()
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if lowest < 0 or highest > 1:
        percentages = 0 <= lowest <= highest <= 100
        remedy = "If they are percentages, divide them by 100; on" if percentages else "On"
        worst = np.nanargmax(values) if highest > 1 else np.nanargmin(values)
        raise InputError(
            f"Risks lie between 0 and 1, but {column.name!r} has {values[worst]:g} in "
            f"{column.row(int(worst))}. {remedy} any other scale, give "
            "the column as a score (scores=, --score)."
        )
    return values


def scores_of(column: Column) -> Array:
    """A column of numbers on any scale."""
    try:
        return column.numbers()
    except InputError:
        if not column.is_categorical():
            raise
    raise InputError(
        f"A score is a number, but {column.name!r} holds categories. Number them from best to "
        "worst (in pandas, with .cat.codes), or use the column in a formula."
    )


def not_negative(column: Column, what: str, remedy: str) -> Array:
    """A column of times or weights."""
    values = column.numbers()
    if np.fmin.reduce(values) < 0:
        first = int(np.argmax(values < 0))
        raise InputError(
            f"{what} cannot be negative, but {column.name!r} has {values[first]:g} in "
            f"{column.row(first)} ({np.count_nonzero(values < 0):,} in all). {remedy}"
        )
    return values


def number(option: str, value: Any) -> float:
    """One finite number. Text such as "5%" is 0.05."""
    try:
        text = value.strip() if isinstance(value, str) else ""
        parsed = float(Decimal(text[:-1]) / 100) if text.endswith("%") else float(value)
    except (TypeError, ValueError, ArithmeticError):
        parsed = math.nan
    if not math.isfinite(parsed) or isinstance(value, bool):
        raise InputError(f"{option} needs a finite number, but got {value!r}.")
    return parsed


def numbers(option: str, values: Any) -> list[float]:
    """One or more numbers: a list, a single one, or text with commas."""
    if isinstance(values, str):
        values = values.split(",")
    several = isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    if parsed := [number(option, value) for value in (values if several else [values])]:
        return parsed
    raise InputError(f"{option} is empty. Give at least one number.")


def proportion(option: str, value: Any) -> float:
    """A number strictly between 0 and 1."""
    parsed = number(option, value)
    if not 0 < parsed < 1:
        remedy = f" For {parsed:g}%, write {parsed / 100:g}." if 1 < parsed < 100 else ""
        raise InputError(f"{option} must lie strictly between 0 and 1, but got {parsed:g}.{remedy}")
    return parsed


def share(option: str, value: Any) -> float:
    """A proportion that may also be 0."""
    return 0.0 if number(option, value) == 0 else proportion(option, value)


def positive(option: str, value: Any) -> float:
    """A number above 0."""
    if (parsed := number(option, value)) <= 0:
        raise InputError(f"{option} must be above 0, but got {parsed:g}.")
    return parsed


def whole_number(option: str, value: Any, lowest: int = 0) -> int:
    """An integer of at least `lowest`."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or isinstance(value, bool) or not lowest <= value < 2**63:
        raise InputError(f"{option} must be a whole number, {lowest} or more, but got {value!r}.")
    return int(value)


def choice(option: str, value: Any, allowed: Iterable[str]) -> str:
    """One of a few words."""
    words = list(allowed)
    if not isinstance(value, str) or value not in words:
        raise InputError(f"{option} must be one of {', '.join(words)}, but got {value!r}.")
    return value


def flag(option: str, value: Any) -> bool:
    """True or false. Python would take "no" for true."""
    if value is not None and (not np.isscalar(value) or value not in (0, 1)):
        raise InputError(f"{option} must be True or False, but got {value!r}.")
    return bool(value)


def one_of(option: str, name: Any, known: Iterable[str]) -> str:
    """A name from those in this call."""
    names = list(known)
    if name not in names:
        raise InputError(f"{option}: there is no {name!r}. {suggestion(str(name), names)}")
    return str(name)


def prevalences(values: Any, groups: int) -> Array:
    """One share for each group, summing to 1."""
    shares = np.array([proportion("prevalence", share) for share in numbers("prevalence", values)])
    listed = ", ".join(f"{share:g}" for share in shares)
    if len(shares) != groups:
        raise InputError(
            f"prevalence has {len(shares)} values ({listed}) for {groups} groups. Give one for "
            "each group, in their order."
        )
    if abs(shares.sum() - 1) > 1e-6:
        raise InputError(f"The prevalences {listed} sum to {shares.sum():g}. They must sum to 1.")
    return shares / shares.sum()
