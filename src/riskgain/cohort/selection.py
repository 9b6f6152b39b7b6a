"""From the user's columns to a cohort: which rows are used, and in what order."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from riskgain.cohort import checks, matching
from riskgain.cohort.censoring import unsupported_horizon
from riskgain.cohort.coding import NO_EVENT, Coded, code_binary, code_groups, code_status
from riskgain.cohort.cohort import Cohort, time_order
from riskgain.cohort.follow_up import follow_up
from riskgain.cohort.groupings import sites_of, subgroups_of
from riskgain.cohort.outcomes import Binary, Groups, Outcome, Survival
from riskgain.errors import InputError, check_limit
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.numerics.ranks import dense_ranks
from riskgain.tables.columns import Column, Levels

NO_PREVALENCE_WITH_TIMES = (
    "For a case-cohort or nested case-control study, give the sampling weights as weights=."
)


@dataclass(frozen=True)
class Selection:
    """The cohort, and where its rows lie in the user's table (None: all of them, in order)."""

    cohort: Cohort
    rows: Array | None
    #: How many rows each column cost.
    missing: dict[str, int]
    #: The rows of each subgroup, as places in the cohort.
    subgroups: dict[str, Array]
    #: The same for each site.
    sites: dict[str, Array] = field(default_factory=dict)

    def of(self, values: Array) -> Array:
        """The cohort's part of a whole column."""
        return values if self.rows is None else values.take(self.rows, axis=-1)


def merged_gaps(first: Mapping[str, Array], second: Mapping[str, Array]) -> dict[str, Array]:
    """Where values are missing, by name. An array may share its name with a column."""
    return {
        **first,
        **second,
        **{name: first[name] | second[name] for name in first.keys() & second.keys()},
    }


def design_inputs(outcome: Outcome, **others: Any) -> dict[str, Any]:
    """What the user gave for each role that describes the rows."""
    if isinstance(outcome, Survival):
        roles = {"status": outcome.status, "time": outcome.time}
        others |= {"start": outcome.start, "censoring": outcome.strata}
    else:
        roles = {"outcome": outcome.x}
    return roles | {role: value for role, value in others.items() if value is not None}


class Design:
    """The outcome, weights, clusters, subgroups and site of every row, before any is left out."""

    def __init__(self, outcome: Outcome, columns: Mapping[str, Column], prevalence: Any) -> None:
        self.outcome, self.columns = outcome, columns
        main = columns["status" if isinstance(outcome, Survival) else "outcome"]
        self.name, self.size = main.name, len(main)
        self.coded, self.labels = _code(outcome, main)
        self.gaps = {main.name: self.coded.codes < 0}
        self.weights = self._numbers("weights", "A weight", "Give sampling weights.")
        if self.weights is not None:
            self.gaps[columns["weights"].name] |= self.weights == 0
        self.clusters = self._levels("cluster") or self._levels("matched")
        #: With sampling weights, matched sets stand for their cohort, and are only clusters.
        self.matched = "matched" in columns and "weights" not in columns
        self.strata = self._levels("censoring")
        if self.strata:
            check_limit("censoring strata", len(self.strata.labels), "Group the column's values.")
        # A row needs a site, but one with no subgroup still counts among all rows.
        self.by, self.site = subgroups_of(columns), sites_of(columns)
        self._levels("site")
        self.horizons = _horizons(outcome)
        self.fit_until = _fit_until(outcome, self.horizons)
        self.time = self._follow_up(outcome) if isinstance(outcome, Survival) else None
        self.fine_gray = _fine_gray(outcome, self.coded)
        self.prevalence = _prevalence(outcome, prevalence, len(self.labels))

    @property
    def automatic_censoring(self) -> bool:
        given = self.outcome.censoring if isinstance(self.outcome, Survival) else None
        return isinstance(given, str) and given == "auto"

    @property
    def fit_until_setting(self) -> float | str:
        return self.fit_until if np.isfinite(self.fit_until) else "end"

    def select(self, gaps: Mapping[str, Array]) -> Selection:
        """Keep the rows that lack nothing, given where each of the predictors is missing."""
        lacking = {name: gap for name, gap in merged_gaps(gaps, self.gaps).items() if gap.any()}
        missing = {name: int(np.count_nonzero(gap)) for name, gap in lacking.items()}
        rows = self._order
        if lacking:
            complete = ~np.logical_or.reduce(list(lacking.values()))
            rows = np.flatnonzero(complete) if rows is None else rows[complete[rows]]
            if not rows.size:
                costs = ", ".join(f"{name!r} in {count:,}" for name, count in missing.items())
                raise InputError(
                    f"None of the {self.size:,} rows is complete. Values are missing from {costs}. "
                    "Leave out the emptiest column."
                )
        cohort = self._cohort(slice(None) if rows is None else rows)
        self._check(cohort)
        subgroups = {label: at for each in self.by for label, at in each.places(rows).items()}
        sites = self.site.places(rows) if self.site else {}
        return Selection(cohort, rows, missing, subgroups, sites)

    def within(self, rows: Array, no_outcome: Array) -> "Design":
        """The design as if the table had only these rows, and some of them lacked the outcome."""
        part, inside = copy.copy(self), np.zeros(self.size, bool)
        inside[rows], part.size = True, len(rows)
        gaps = merged_gaps(self.gaps, {self.name: no_outcome})
        part.gaps = {name: gap & inside for name, gap in gaps.items()}
        order = np.arange(self.size) if self._order is None else self._order
        vars(part)["_order"] = order[inside[order]]
        return part

    @lazy
    def _order(self) -> Array | None:
        return None if self.time is None else time_order(self.time, self.coded.codes)

    def _cohort(self, rows: Array | slice) -> Cohort:
        weights = None if self.weights is None else self.weights[rows]
        if weights is not None:
            weights = weights / weights.max()
            weights = None if weights.min() == 1 else weights / weights.mean()
        return Cohort(
            codes=self.coded.codes[rows],
            weights=weights,
            clusters=dense_ranks(self.clusters.codes[rows]) if self.clusters else None,
            matched=self.matched,
            prevalence=self.prevalence,
            time=None if self.time is None else self.time[rows],
            horizon=self.horizons[-1] if self.horizons else None,
            strata=self.strata.codes[rows].astype(np.uint16) if self.strata else None,
            labels=tuple(self.labels),
            unordered=isinstance(self.outcome, Groups) and self.outcome.unordered,
            fit_until=self.fit_until,
            fine_gray=self.fine_gray,
            automatic_censoring=self.automatic_censoring,
        )

    def _check(self, cohort: Cohort) -> None:
        for horizon in self.horizons:
            at = replace(cohort, horizon=horizon)
            if reason := unsupported_horizon(at, self.strata.labels if self.strata else []):
                raise InputError(reason)
        if empty := cohort.empty_class():
            raise InputError(
                f"There are no {empty} among the {len(cohort):,} complete rows of {self.name!r}, "
                "so there is nothing to predict. Check its coding, and which rows have missing "
                "values."
            )
        if self.matched:
            matching.check_matched(cohort, self.columns["matched"].name)
        elif self.prevalence is not None and "cluster" in self.columns and not self.labels:
            matching.refuse_prevalence_of_matched(cohort, self.columns["cluster"].name)

    def _follow_up(self, outcome: Survival) -> Array:
        end, start = self.columns["time"], self.columns.get("start")
        times = follow_up(end, start, outcome.unit, [*self.horizons, self.fit_until or np.inf])
        lacking = np.isnan(times)
        if start is not None:
            self.gaps[start.name] = start.missing()
            lacking &= end.missing()
        self.gaps[end.name] = lacking
        censored = self.coded.codes == NO_EVENT
        if np.count_nonzero(censored) >= 5 and lacking[censored].all() and not lacking.all():
            raise InputError(
                f"{end.name!r} is missing in every censored row, so only events would be left. "
                "Fill in when each of these patients was last followed."
            )
        return times

    def _numbers(self, role: str, what: str, remedy: str) -> Array | None:
        if role not in self.columns:
            return None
        values = checks.not_negative(self.columns[role], what, remedy)
        self.gaps[self.columns[role].name] = np.isnan(values)
        return values

    def _levels(self, role: str) -> Levels | None:
        if role not in self.columns:
            return None
        column = self.columns[role]
        levels = column.identifiers() if role in ("cluster", "matched") else column.levels()
        self.gaps.setdefault(self.columns[role].name, levels.codes < 0)
        return levels


def _code(outcome: Outcome, column: Column) -> tuple[Coded, list[str]]:
    if isinstance(outcome, Binary):
        return code_binary(column, outcome.event), []
    if isinstance(outcome, Survival):
        return code_status(column, outcome.event, outcome.censored), []
    return code_groups(column, outcome.order)


def _horizons(outcome: Outcome) -> list[float]:
    if not isinstance(outcome, Survival):
        return []
    if outcome.horizon is None:
        if outcome.strata is not None:
            raise InputError("censoring= strata apply at a horizon. Give horizon=, or drop them.")
        return []
    horizons = sorted(set(checks.numbers("horizon", outcome.horizon)))
    check_limit("horizons", len(horizons))
    return horizons


def _fit_until(outcome: Outcome, horizons: list[float]) -> float:
    if not isinstance(outcome, Survival):
        return np.inf
    if outcome.fit_until is None:
        return horizons[-1] if horizons else np.inf
    if isinstance(outcome.fit_until, str) and outcome.fit_until == "end":
        return np.inf
    until = checks.number("fit_until, if not 'end',", outcome.fit_until)
    if not horizons:
        raise InputError("fit_until= is a time after the horizon. Give horizon=, or leave it out.")
    if until < horizons[-1]:
        raise InputError(
            f"fit_until={until:g} is before the horizon {horizons[-1]:g}, so the fit would say "
            "nothing of the risk there. Give a later time, or 'end'."
        )
    return until


def _fine_gray(outcome: Outcome, coded: Coded) -> bool:
    if not isinstance(outcome, Survival) or outcome.competing is None:
        return False
    family = checks.choice("competing", outcome.competing, ("cause-specific", "fine-gray"))
    if "competing event" not in coded.reading.values():
        raise InputError(
            f"competing={family!r} applies to competing events, and the status has none. Leave "
            "it out, or check event= and censored= (--event, --censored)."
        )
    return family == "fine-gray"


def _prevalence(outcome: Outcome, prevalence: Any, groups: int) -> Array | None:
    if prevalence is None:
        return None
    if isinstance(outcome, Survival):
        raise InputError(
            f"prevalence= cannot go with a time-to-event outcome. {NO_PREVALENCE_WITH_TIMES}"
        )
    if groups:
        return checks.prevalences(prevalence, groups)
    risk = checks.proportion("prevalence", prevalence)
    return np.array([1 - risk, risk])
