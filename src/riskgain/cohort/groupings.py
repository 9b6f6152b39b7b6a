"""Columns that divide the patients: subgroups and sites."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgain.errors import LIMITS, InputError, check_limit
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column, Levels

SITE = "site"


@dataclass(frozen=True)
class Grouping:
    """One column's levels, each with the label that its rows carry in a result."""

    column: str
    levels: Levels
    labels: list[str]

    def places(self, rows: Array | None) -> dict[str, Array]:
        """The rising places of each label among some of the table's rows, if it has any there."""
        codes = self.levels.codes if rows is None else self.levels.codes[rows]
        shifted = (codes + 1).astype(np.uint16)
        sizes = np.bincount(shifted, minlength=len(self.labels) + 1)
        _, *parts = np.split(np.argsort(shifted, kind="stable"), np.cumsum(sizes)[:-1])
        return {label: part for label, part in zip(self.labels, parts, strict=True) if part.size}


def subgroup_roles(by: Any) -> dict[str, Any]:
    """Each column of subgroups under a role of its own: "by", "by 2" and so on.

    A list of texts that all differ names columns. Any other list holds each row's subgroup.
    """
    if not (isinstance(by, list | tuple) and all(isinstance(name, str) for name in by)):
        return {"by": by}
    if len(set(by)) < len(by) or len(by) > LIMITS["subgroups"]:
        return {"by": by}
    return {f"by {place}" if place > 1 else "by": name for place, name in enumerate(by, 1)}


def by_setting(by: Any) -> str | list[str] | None:
    """What a result's settings say of `by`."""
    names = [given for given in subgroup_roles(by).values() if given is not None]
    if len(names) == 1:
        return names[0] if isinstance(names[0], str) else "(array)"
    return names or None


def subgroups_of(columns: Mapping[str, Column]) -> list[Grouping]:
    """The columns of subgroups. Beside another such column, or sites, a label is column=level."""
    own = [column for role, column in columns.items() if role.partition(" ")[0] == "by"]
    qualified = len(own) > 1 or SITE in columns
    found = [_grouping("by", "subgroups", column, qualified) for column in own]
    check_limit("subgroups", sum(len(each.labels) for each in found), "Use fewer columns.")
    names = [column.name for column in own] + [c.name for r, c in columns.items() if r == SITE]
    for name in {name for name in names if names.count(name) > 1}:
        raise InputError(f"{name!r} is given twice in by= and site=. Give it once.")
    return found


def sites_of(columns: Mapping[str, Column]) -> Grouping | None:
    return _grouping(SITE, "sites", columns[SITE], False) if SITE in columns else None


def _grouping(option: str, what: str, column: Column, qualified: bool) -> Grouping:
    levels, size = column.levels(), len(column)
    check_limit(what, len(levels.labels), f"Group the values of {column.name!r}.")
    if not levels.labels:
        raise InputError(f"{option}={column.name!r} is empty in every row. Leave it out.")
    if len(levels.labels) > min(max(10, size / 5), size - 1):
        raise InputError(
            f"{option}={column.name!r} has {len(levels.labels)} values in {size} rows, like an "
            "identifier. Group its values, or give it as cluster=."
        )
    labels = [f"{column.name}={level}" if qualified else level for level in levels.labels]
    return Grouping(column.name, levels, labels)
