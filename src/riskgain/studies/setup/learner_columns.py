"""Which columns a learner gets. Those that tell how the rows were sampled must be named."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from riskgain.errors import InputError
from riskgain.formulas.patterns import matching
from riskgain.studies.setup.inputs import OUTCOME_ROLES, Data
from riskgain.tables.columns import Column

# What riskgain, pandas, Arrow, R and Stata call a column of row numbers, or one with no name.
_ROW_NAMES = re.compile(
    r"column 1|unnamed: \d+(\.\d+)?|(level_|__index_level_)\d_*|\.\.\.1|index|id|\.id|\.imp|_mi_\w+"
    r"|row[ ._]?(names?|n[or]|number|id)?|",
    re.IGNORECASE,
)
_FEWEST_ROWS, _FEWEST_REPEATED = 20, 101


def every_column(name: str, data: Data, reserved: Sequence[Any]) -> tuple[list[str], list[str]]:
    """The columns of a learner that came with none, and what to tell the user of them."""
    outcome = [data.roles[role] for role in data.roles if role in OUTCOME_ROLES]
    if not all(isinstance(given, str) for given in outcome):
        raise InputError(f"With the outcome as an array, give {name!r} as (learner, columns).")
    columns, numbering = _usable(data.table.names, data, reserved)
    if not columns:
        raise InputError(f"No column is left for {name!r}. Give it as (learner, columns).")
    return columns, _notes(name, numbering)


def listed_columns(
    name: str, listed: Any, data: Data, reserved: Sequence[Any]
) -> tuple[list[str], list[str]]:
    """The same from a list of names and patterns."""
    if not isinstance(listed, Iterable) or not (listed := list(map(str, listed))):
        raise InputError(f"Give {name!r} a list of columns, such as ['age', 'P*'], or a formula.")
    columns: list[str] = []
    numbering: list[str] = []
    for text in listed:
        try:
            columns.append(data.table.resolve(text))
        except InputError:
            if not (matches := matching(text, data.table.names)):
                raise
            usable, skipped = _usable(matches, data, reserved)
            if not usable:
                raise InputError(
                    f"{text!r} of {name!r} matches only the outcome, the design's columns or row "
                    "numbers. Name others."
                ) from None
            columns += usable
            numbering += skipped
    for leaked in set(columns) & set(data.outcome_names):
        raise InputError(
            f"The columns of {name!r} include {leaked!r}, the outcome itself. Leave it out."
        )
    unused = [column for column in dict.fromkeys(numbering) if column not in columns]
    return list(dict.fromkeys(columns)), _notes(name, unused)


def _usable(
    names: Sequence[str], data: Data, reserved: Sequence[Any]
) -> tuple[list[str], list[str]]:
    """Those of some columns that may be predictors, and those that number the rows."""
    # Subgroups and strata of censoring describe the patients, as sex does.
    roles = [own for role, own in data.roles.items() if not role.startswith(("by", "censoring"))]
    taken, arrays = set[str](), []
    for given in [*roles, *reserved]:
        if isinstance(given, str):
            with suppress(InputError):
                taken.add(data.table.resolve(given))
        elif len(given) == len(data.table):
            arrays.append(_values(Column("", given)))
    usable, numbering = [], []
    for name in (name for name in names if name not in taken):
        column = data.table.glance(name)
        if numbers_rows(column):
            numbering.append(name)
        # weights=df.w is the column w, by another road.
        elif not any(np.array_equal(_values(column), own, equal_nan=True) for own in arrays):
            usable.append(name)
    return usable, numbering


def _values(column: Column) -> Any:
    try:
        return column.numbers()
    except InputError:
        pass
    try:
        return column.identifiers().codes
    except InputError:
        return np.full(len(column), np.nan)


def numbers_rows(column: Column) -> bool:
    """Whether a column numbers or names the rows, and so tells only how they were sorted."""
    is_so_named = _ROW_NAMES.fullmatch(column.name.strip()) is not None
    try:
        values = column.numbers()
    except InputError:
        return is_so_named or _names_rows(column)
    if np.isnan(values).any() or (values % 1).any():
        return False
    if is_so_named:
        return True
    ids, counts = np.unique(values, return_counts=True)
    # Stacked imputations and repeated visits have each id equally often.
    if np.ptp(counts) or len(ids) < (_FEWEST_ROWS if counts[0] == 1 else _FEWEST_REPEATED):
        return False
    # Measurements that lay so close together would have ties.
    is_dense = ids[-1] - ids[0] < max(len(ids) ** 2 / 20, 2 * len(ids))
    steps = np.diff(values)
    return bool(is_dense or (steps >= 0).all() or (steps <= 0).all())


def _names_rows(column: Column) -> bool:
    try:
        levels = column.identifiers()
    except InputError:
        return False
    all_differ = len(levels.counts) == len(column) >= _FEWEST_ROWS
    # Free text differs too, and a pipeline may make use of it.
    return all_differ and not any(" " in label for label in levels.labels[:_FEWEST_ROWS])


def _notes(name: str, numbering: list[str]) -> list[str]:
    if not numbering:
        return []
    return [
        f"{name!r} was not given {', '.join(map(repr, numbering[:10]))}: row numbers and ids tell "
        "only how the table was sorted. To use such a column, list it by name."
    ]
