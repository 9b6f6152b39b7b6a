"""A record's subgroups and sites, and its values pooled over sites."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from riskgain.records import Estimate
from riskgain.report.lookup import Line, Lookup


class Member(NamedTuple):
    """One subgroup or site: the label that its rows carry, and its value in its column."""

    label: str
    level: str
    n: int | None
    events: int | None
    risk: float | None = None


@dataclass(frozen=True)
class Division:
    """A column of subgroups or of sites."""

    column: str
    members: list[Member]


class OverSites(NamedTuple):
    """A pooled value, and the same with the range at a new site in place of its interval."""

    mean: Estimate
    new_site: Estimate
    sites: int
    tau: float
    i2: float


def subgroup_columns(lookup: Lookup) -> list[Division]:
    if lookup.tables("subgroups") or not lookup.subgroups:
        return _divisions(lookup, "by")
    # A result of the first format has one column, and only its rows to tell of it.
    first = {row.subgroup: row for row in reversed(lookup.record.rows)}
    members = [Member(each, each, first[each].n, first[each].events) for each in lookup.subgroups]
    return [Division(str(lookup.settings.get("by") or "Subgroup"), members)]


def site_column(lookup: Lookup) -> Division | None:
    return next(iter(_divisions(lookup, "site")), None)


def _divisions(lookup: Lookup, role: str) -> list[Division]:
    found: dict[str, list[Member]] = {}
    for entry in lookup.entries("subgroups"):
        if entry["role"] == role:
            values = (entry[name] for name in ("subgroup", "level", "n", "events", "risk"))
            found.setdefault(entry["column"], []).append(Member(*values))
    return [Division(column, members) for column, members in found.items()]


def over_sites(lookup: Lookup, line: Line, model: str, reference: str | None) -> OverSites | None:
    """The pooled value on a line, if there were sites enough."""
    wanted = {"measure": line.measure, "model": model, "reference": reference, "at": line.at}
    for entry in lookup.entries("sites"):
        same = all(entry[name] == value for name, value in wanted.items())
        if same and entry["horizon"] in (None, line.horizon) and entry["estimate"] is not None:
            mean, new_site = _estimate(entry, ""), _estimate(entry, "prediction_")
            return OverSites(mean, new_site, entry["sites"], entry["tau"], entry["i2"])
    return None


def _estimate(entry: dict[str, Any], prefix: str) -> Estimate:
    fields = {name: entry[name] for name in ("measure", "model", "reference", "at", "estimate")}
    return Estimate(**fields, lower=entry[f"{prefix}lower"], upper=entry[f"{prefix}upper"])


def heterogeneity_test(
    lookup: Lookup, line: Line, model: str, reference: str | None, column: str
) -> Estimate | None:
    """The test of whether a value differs between a column's subgroups."""
    line = line._replace(measure=f"heterogeneity_{line.measure}")
    return lookup.get(line._replace(group=column), model, reference) or lookup.get(
        line, model, reference
    )
