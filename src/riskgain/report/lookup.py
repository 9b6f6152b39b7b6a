"""Finding things in a record, for every table and figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from riskgain.records import Comparison, Curve, Estimate, ModelInfo, Record, Table
from riskgain.records.parts import Part, total_of
from riskgain.report import numbers
from riskgain.report.text import NO_BREAK_SPACE

NOT_CLINICAL = "not clinical thresholds"
DISCOVERY_RATE = 0.05


class Line(NamedTuple):
    """One line of a table: a measure at its cut, horizon and group."""

    measure: str
    at: float | None = None
    horizon: float | None = None
    group: str | None = None

    @classmethod
    def of(cls, row: Estimate) -> "Line":
        """The line that a row belongs on."""
        return cls(row.measure, row.at, row.horizon, row.group)


class Lookup:
    """A record, indexed. A screen of markers has too many rows to search for each cell."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.settings = record.settings
        self._rows: dict[tuple[str | None, ...], dict[Line, Estimate]] = defaultdict(dict)
        self._by_measure: dict[str, list[Estimate]] = defaultdict(list)
        for row in record.rows:
            self._rows[row.model, row.reference, row.subgroup][Line.of(row)] = row
            self._by_measure[row.measure].append(row)

    def get(
        self,
        line: Line,
        model: str | None,
        reference: str | None = None,
        subgroup: str | None = None,
    ) -> Estimate | None:
        """The row for a line, if there is one."""
        return self._rows.get((model, reference, subgroup), {}).get(line)

    def rows_of(self, model: str | None, reference: str | None = None) -> list[Estimate]:
        """A model's own rows, or those against a reference, outside the subgroups."""
        return list(self._rows.get((model, reference, None), {}).values())

    def first(self, measure: str, model: str, reference: str | None = None) -> Estimate | None:
        """The first such row of a measure, at the last horizon."""
        rows = [row for row in self.rows_of(model, reference) if row.measure == measure]
        return max(rows, key=lambda row: row.horizon or 0, default=None)

    def rows(self, measure: str) -> list[Estimate]:
        """Every row of a measure."""
        return self._by_measure.get(measure, [])

    def lines(self, measure: str) -> list[Line]:
        """The lines that a measure takes."""
        return list(dict.fromkeys(Line.of(row) for row in self.rows(measure)))

    def main_line(self, measure: str) -> Line:
        """Where only one line fits: the middle cut, at the last horizon."""
        lines = [line for line in self.lines(measure) if line.group is None] or [Line(measure)]
        lines = [line for line in lines if line.horizon == lines[-1].horizon]
        return lines[-1] if lines[0].at is None else lines[(len(lines) - 1) // 2]

    def present(self, measures: Iterable[str]) -> list[str]:
        """Those of the measures that have rows."""
        return [measure for measure in dict.fromkeys(measures) if self.rows(measure)]

    def curves(self, kind: str, model: str | None = None) -> list[Curve]:
        """The curves of a kind, of one model or of all."""
        return [
            curve
            for curve in self.record.curves
            if curve.kind == kind and model in (None, curve.model) and curve.subgroup is None
        ]

    def within(self, subgroup: str) -> "Lookup":
        """One subgroup's rows and curves, as if they were the whole study's."""
        record = self.record
        rows = [replace(row, subgroup=None) for row in record.rows if row.subgroup == subgroup]
        curves = [replace(own, subgroup=None) for own in record.curves if own.subgroup == subgroup]
        return Lookup(replace(record, rows=rows, curves=curves, tables=[]))

    def tables(self, kind: str) -> list[Table]:
        """The tables of a kind that have rows."""
        return [table for table in self.record.tables if table.kind == kind and table.rows]

    def entries(self, kind: str) -> list[dict[str, Any]]:
        """The rows of all tables of a kind, each with its table's model. Absent cells are None."""
        return [
            defaultdict(lambda: None, {"model": table.model} | entry)
            for table in self.tables(kind)
            for entry in table.dicts()
        ]

    @cached_property
    def measures(self) -> list[str]:
        """The measures that have rows, in the order of a report."""
        return self.present([*self.record.measures, *self._by_measure])

    @cached_property
    def models(self) -> list[str]:
        """The models, or the markers with the most useful first."""
        in_rows = [row.model for row in self.record.rows if row.model is not None]
        declared = [model.name for model in self.record.models]
        if self.record.study == "markers":
            references = {row.reference for row in self.record.rows}
            return [name for name in dict.fromkeys(in_rows) if name not in references]
        return list(dict.fromkeys([*declared, *in_rows]))

    @cached_property
    def scores(self) -> set[str]:
        """The models whose predictions are on a scale of their own, and are not risks."""
        grouped = self.record.sample is not None and self.record.sample.outcome == "groups"
        scores = {model.name for model in self.record.models if model.kind == "score"}
        return set(self.models) if grouped else scores

    @cached_property
    def pairs(self) -> list[Comparison]:
        """The comparisons. A study that gives no verdict still has its pair."""
        if self.record.comparisons or self.record.study != "from_table":
            return self.record.comparisons
        return [Comparison("new", "old", "untested")]

    def info(self, name: str) -> ModelInfo | None:
        """Where a model's predictions came from."""
        return self._infos.get(name)

    @cached_property
    def _infos(self) -> dict[str, ModelInfo]:
        return {model.name: model for model in self.record.models}

    @cached_property
    def recalibrations(self) -> list[Comparison]:
        """Each recalibration against its supplied model, where it is a step to a fitted model."""
        uses = Counter(name for pair in self.pairs for name in (pair.model, pair.reference))
        return [
            pair
            for pair in self.pairs
            if uses[pair.model] > 1
            and (info := self.info(pair.model))
            and info.recalibrates == pair.reference
        ]

    @cached_property
    def main_pairs(self) -> list[Comparison]:
        """The comparisons that answer the question: not the steps that a recalibration adds."""
        supplied = {step.model: step.reference for step in self.recalibrations}
        both_steps: set[tuple[str | None, str | None]] = {
            (pair.model, supplied.get(pair.reference)) for pair in self.pairs
        }
        both_steps |= {(supplied.get(pair.model), pair.reference) for pair in self.pairs}
        return [
            pair
            for pair in self.pairs
            if pair not in self.recalibrations and (pair.model, pair.reference) not in both_steps
        ]

    @cached_property
    def policies(self) -> dict[tuple[float | None, float | None], dict[str, float]]:
        """The net benefit of treating everyone and of treating no one, by cut and horizon."""
        return {
            (entry["at"], entry["horizon"]): {
                policy: entry[policy] for policy in ("treat_all", "treat_none")
            }
            for entry in self.entries("policies")
            if entry["treat_all"] is not None
        }

    @cached_property
    def base(self) -> str | None:
        """What markers are added to, if anything."""
        return next((row.reference for row in self.record.rows if row.reference), None)

    @property
    def marker_measure(self) -> str:
        """The measure that shows a marker's worth."""
        return "auc" if self.base else "ev"

    def marker_test(self, marker: str) -> Estimate | None:
        """The test of whether a marker adds anything."""
        tests = (self.first(test, marker, self.base) for test in ("lr_test", "wald_test"))
        return next(filter(None, tests), None)

    @cached_property
    def subgroups(self) -> list[str]:
        """The labels of the subgroups, without those of any sites."""
        sites = {own["subgroup"] for own in self.entries("subgroups") if own["role"] == "site"}
        labels = dict.fromkeys(row.subgroup for row in self.record.rows)
        return [label for label in labels if label is not None and label not in sites]

    @cached_property
    def ranking(self) -> str:
        """The study's measure of ranking that a reader is likeliest to know."""
        known = ("vus", "pdi", "auc", "c_harrell", "c_uno")
        return next((name for name in known if self.main_line(name) in self.lines(name)), "auc")

    @property
    def slope(self) -> str:
        """The calibration slope that a reader is likeliest to know."""
        cox = "calibration_slope_cox"
        return cox if self.rows(cox) else "calibration_slope"

    @cached_property
    def cuts(self) -> list[float]:
        """The risk cuts."""
        cuts = self.settings.get("cuts")
        return [cut for cut in cuts if isinstance(cut, float)] if isinstance(cuts, list) else []

    @cached_property
    def several_horizons(self) -> bool:
        """Whether a line must name its horizon."""
        return len({row.horizon for row in self.record.rows} - {None}) > 1

    @cached_property
    def is_corrected(self) -> bool:
        """Whether any estimate was corrected for optimism."""
        return any(map(numbers.is_corrected, self.record.rows))

    @property
    def is_first_release(self) -> bool:
        """Whether version 0.1.0 made the result. Some of its methods were different."""
        return self.record.versions.get("riskgain") == "0.1.0"

    @property
    def interval(self) -> str:
        """`95% CI`, at the study's level."""
        return f"{numbers.threshold(self.settings.get('level') or 0.95)}{NO_BREAK_SPACE}CI"

    @property
    def cuts_caveat(self) -> str:
        """What must be said wherever cuts are shown that the user did not choose."""
        origin = self.settings.get("cuts_from")
        if origin in (None, "user"):
            return ""
        return f"The cuts are {'defaults' if origin == 'default' else origin}, {NOT_CLINICAL}."

    def named(self, name: str | None) -> str:
        """A column, marker or model in the user's own words, if `labels=` gave any."""
        labels = self.settings.get("labels") or {}
        return str(labels.get(name, name or ""))

    @property
    def unit(self) -> str | None:
        """The unit of follow-up: days, weeks, months or years."""
        outcome = self.settings.get("outcome")
        return outcome.get("unit") if isinstance(outcome, dict) else None

    def time(self, value: float | None) -> str:
        """A horizon: `10 years`, `90 days`, or without a unit, `time 3,652.5`."""
        return numbers.duration(value, self.unit)

    def family(self, measure: str) -> str:
        """The family of a measure, which decides its place in a report."""
        info = self.record.measures.get(measure)
        return info.family if info else ""

    def is_test(self, measure: str) -> bool:
        """Whether a measure has a statistic in place of an estimate."""
        info = self.record.measures.get(measure)
        return info is not None and info.kind == "test"

    def is_part(self, measure: str) -> bool:
        """Whether a measure is the events or non-events part of another."""
        total = total_of(measure)
        return total != measure and bool(self.rows(total))

    def has_parts(self, measure: str) -> bool:
        """Whether a measure is the total of two parts."""
        return bool(self.rows(Part.EVENTS.of(measure)))

    def label(self, measure: str) -> str:
        """A measure's name for readers."""
        info = self.record.measures.get(measure)
        return info.label if info else measure

    def line_label(self, line: Line) -> str:
        """`Net benefit at 10%`, and the like."""
        label = self.label(line.measure)
        if line.at is not None:
            label += f" at {numbers.threshold(line.at)}"
        if line.horizon is not None and self.several_horizons:
            label += f" at {self.time(line.horizon)}"
        return label if line.group is None else f"{label}, {line.group}"
