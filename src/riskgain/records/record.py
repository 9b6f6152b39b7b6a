"""Everything a study found: enough to draw its report again without the data."""

from dataclasses import dataclass, field
from typing import Any, Literal

from riskgain.records.estimate import Estimate
from riskgain.records.saved_fit import SavedFit

Cell = str | float | int | bool | None
Study = Literal["compare", "markers", "power", "prognosis", "from_table", "sample_size"]
Verdict = Literal[
    "gain", "loss", "information", "mixed", "unclear", "same_ranking", "identical", "untested"
]


@dataclass(frozen=True)
class Sample:
    """Who was analysed and who was left out. Counts are rows, never weighted."""

    outcome: Literal["binary", "survival", "groups"]
    name: str
    rows_read: int
    rows_used: int
    #: Rows that lack each column. A row may lack several.
    missing: dict[str, int] = field(default_factory=dict)
    #: How each outcome code was read, such as {"1": "event", "2": "competing event"}.
    coding: dict[str, str] = field(default_factory=dict)
    #: With a horizon, the events, competing events and censored rows are those before it.
    events: int | None = None
    competing: int | None = None
    censored: int | None = None
    followed: int | None = None
    #: The last horizon, if there are several.
    horizon: float | None = None
    #: The overall risk, allowing for weights and censoring.
    risk: float | None = None
    #: A sentence on how censoring was allowed for.
    censoring: str | None = None
    clusters: int | None = None
    #: Rows in each outcome group, from best to worst.
    groups: dict[str, int] = field(default_factory=dict)
    subgroups: dict[str, int] = field(default_factory=dict)


RegressionKind = Literal[
    "logistic",
    "conditional_logistic",
    "cox",
    "cause_specific",
    "fine_gray",
    "ordinal",
    "multinomial",
]


@dataclass(frozen=True)
class ModelInfo:
    """Where one model's predictions came from."""

    name: str
    kind: Literal["risk", "score", RegressionKind, "estimator"]
    #: The column, the formula, or the estimator's class.
    source: str
    parameters: int | None = None
    #: The supplied model of which this one is the recalibration.
    recalibrates: str | None = None
    #: The table's columns that it predicts from.
    columns: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    """The answer for one pair of models.

    `basis` names the measures that the verdict rests on: the likelihood-ratio or Wald test for
    nested models, else the differences that are significant after Holm's adjustment (`better` and
    `worse`, as measure ids). `unclear` is no evidence either way. `information` is a significant
    test of nested models whose differences show no gain. `same_ranking` models can differ
    in calibration alone. `untested` pairs have no valid p-value, for the reason in `why`.
    """

    model: str
    reference: str
    verdict: Verdict
    nested: bool = False
    basis: list[str] = field(default_factory=list)
    better: list[str] = field(default_factory=list)
    worse: list[str] = field(default_factory=list)
    why: str | None = None


@dataclass(frozen=True)
class Validation:
    """How the models were validated, in the scheme's own words."""

    id: str
    #: One plain sentence on how far the values will hold in new patients, or empty.
    standing: str = ""
    #: Whole sentences for the methods paragraph.
    methods: list[str] = field(default_factory=list)
    #: Full citations.
    sources: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class MeasureInfo:
    """A measure's declaration, as far as a reader needs it."""

    label: str
    meaning: str
    #: discrimination, overall, calibration, utility, reclassification, predictiveness, tests,
    #: association, groups or prognosis.
    family: str
    kind: Literal["estimate", "test", "description"]
    better: Literal["higher", "lower"] | None = None
    #: Full citations.
    sources: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Table:
    """A table other than the rows of estimates. docs/results.md lists each kind's columns."""

    kind: str
    columns: list[str]
    rows: list[list[Cell]]
    model: str | None = None
    reference: str | None = None

    def dicts(self) -> list[dict[str, Any]]:
        """The rows, each by column name."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class Curve:
    """Points to draw, on a bounded grid. docs/results.md lists each kind's series and marks."""

    kind: str
    series: dict[str, list[float | None]]
    marks: dict[str, float | None] = field(default_factory=dict)
    model: str | None = None
    reference: str | None = None
    group: str | None = None
    #: The name of the marker on the horizontal axis, where there is one.
    axis: str | None = None
    subgroup: str | None = None


@dataclass(frozen=True)
class Record:
    """A study's whole result."""

    study: Study
    rows: list[Estimate]
    settings: dict[str, Any]
    versions: dict[str, str]
    sample: Sample | None = None
    models: list[ModelInfo] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    #: Every measure in the rows or tables, in the order of a report.
    measures: dict[str, MeasureInfo] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    #: What the reader must know, as whole sentences, the most important first.
    notes: list[str] = field(default_factory=list)
    validation: Validation | None = None
    #: With test data, the patients that the models were fitted on; `sample` is those judged.
    training: Sample | None = None
    #: The models that can predict for new patients.
    fits: list[SavedFit] = field(default_factory=list)

    @property
    def main_table(self) -> Table | None:
        """The table that stands in for the rows of a study that has no patients."""
        return next((table for table in self.tables if table.kind in ("power", "criteria")), None)

    def select(self, **wanted: Any) -> list[Estimate]:
        """The rows whose fields have the given values."""
        return [
            row
            for row in self.rows
            if all(getattr(row, name) == value for name, value in wanted.items())
        ]
