"""A result's models, applied to new patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from riskgain.cohort.patients import Patients, Rows
from riskgain.errors import InputError, suggestion
from riskgain.formulas.categories import levels_present
from riskgain.formulas.equation import gaps_in
from riskgain.formulas.saving import restored_categories
from riskgain.formulas.syntax import written_number
from riskgain.measures.views import Predictions
from riskgain.models.learners.fitted import FITTED
from riskgain.models.panel.candidates import filled
from riskgain.models.regression import RegressionFit
from riskgain.models.saving import restored_fits
from riskgain.models.specification import Fit, Specification
from riskgain.numerics.jit import Array
from riskgain.records import ModelInfo, Record
from riskgain.records.saved_fit import SavedFit
from riskgain.results.refusals import checking, refuse_without_models, why_unsaved
from riskgain.tables import InputTable, ReadOptions, open_table
from riskgain.tables.columns import Column
from riskgain.typing import Reading

if TYPE_CHECKING:
    import pandas as pd

# Rows are taken in batches, so that a design of any length fits in the processor's cache.
_BATCH_CELLS = 2**21
# A saved range ends at means of five, which the outermost patients themselves pass.
_MARGIN = 0.1
_MOST_NAMED = 10


@dataclass(frozen=True)
class LiveFit:
    """A fit that a result holds until it is saved, with the exact ranges of its columns."""

    fit: Fit
    columns: list[str]
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    #: The columns in which it can take no gap.
    needed: Sequence[str] = ()
    #: For a supplied model, the column that stands for its risk in formulas.
    known_as: str | None = None

    @classmethod
    def of(cls, fit: Fit, model: Specification, saved: SavedFit | None, on: Patients) -> "LiveFit":
        if saved is None:
            return cls(fit, model.predictors, needed=model.columns)
        values = ((name, on.rows.numbers(name)) for name in saved.ranges)
        return cls(fit, saved.columns, {n: (np.nanmin(x), np.nanmax(x)) for n, x in values})


def by_horizon(predictions: Predictions, horizons: Sequence[float]) -> list[Predictions]:
    """The predictions at each horizon, from those at the last."""
    return [*map(predictions.earlier, horizons[:-1]), predictions]


def columns_of(
    name: str, found: Sequence[Predictions], horizons: Sequence[float], groups: Sequence[str]
) -> dict[str, Array]:
    """A model's predictions as named columns: one, or one for each horizon or group."""
    if (chances := found[0].probabilities) is not None:
        return {f"{name}: {group}": own for group, own in zip(groups, chances[0], strict=True)}
    if len(found) == 1:
        return {name: found[0].values[0]}
    pairs = zip(horizons, found, strict=True)
    return {f"{name} at {written_number(horizon)}": own.values[0] for horizon, own in pairs}


def predict(
    record: Record,
    live: Mapping[str, LiveFit],
    data: Any,
    models: str | Sequence[str] | None,
    keep: str | Sequence[str],
    reading: Reading,
) -> "pd.DataFrame":
    """The predictions of a record's models for a table, after the columns to keep."""
    import pandas as pd

    for option in reading.keys() - Reading.__annotations__.keys():
        known = ["models", "keep", *Reading.__annotations__]
        raise InputError(f"predict has no option {option!r}. {suggestion(option, known)}")
    predictor = _Predictor(record, live, [models] if isinstance(models, str) else models)
    keep = [keep] if isinstance(keep, str) else list(() if keep is None else keep)
    # These say what the values mean, and so hold for any file of the same study.
    carried = {key: record.settings.get(key) for key in ("missing", "below_limit")}
    options: dict[str, Any] = {**carried, **reading}
    if isinstance(data, Mapping) and all(np.ndim(value) == 0 for value in data.values()):
        data = {name: [value] for name, value in data.items()}
    table = open_table(data, [*predictor.columns, *keep], ReadOptions(**options))
    risks = predictor.predict(table)
    kept = {table.resolve(name): _as_typed(table.column(name)) for name in keep}
    for name in kept.keys() & risks.keys():
        raise InputError(f"{name!r} is already a column of the risks. Leave it out of keep=.")
    frame = pd.DataFrame(kept | risks, index=table.index, copy=False)
    frame.attrs["notes"] = list(dict.fromkeys([*predictor.notes, *table.notes]))
    return frame


class _Predictor:
    """Some of a record's models, ready for new data. `notes` gathers what the user must know."""

    def __init__(
        self, record: Record, live: Mapping[str, LiveFit], models: Sequence[str] | None
    ) -> None:
        self.record, self.live, self.notes = record, live, list[str]()
        self._outside: dict[str, str] = {}
        self.saved = {fit.name: fit for fit in record.fits}
        #: The supplied models whose risks others read as a column, by that column's name.
        self._computed = {own.known_as: own for own in live.values() if own.known_as}
        refuse_without_models(record, self.saved or live)
        usable = [model.name for model in record.models if model.name in {*self.saved, *live}]
        if models is not None and not len(models):
            raise InputError("models= is empty. Name a model, or leave it out to use them all.")
        for name in models or ():
            if name not in usable:
                raise InputError(f"{name!r} cannot predict: {why_unsaved(record, name)}.")
        self.names = usable if models is None else list(dict.fromkeys(models))
        #: Models that rest on a supplied column, which new patients often lack.
        self._optional: set[str] = set()
        if models is None:
            equations = {name for name, fit in self.saved.items() if fit.kind == "equation"}
            equations |= {name for name, own in live.items() if own.known_as}
            self._optional = {name for name, fit in self.saved.items() if fit.kind == "column"}
            self._optional |= {
                m.name for m in record.models if m.recalibrates not in {None, *equations}
            }
            if set(usable) <= self._optional:
                self._optional = set()
            self.notes += [
                f"{model.name!r} is left out: {why_unsaved(record, model.name)}."
                for model in record.models
                if model.name not in usable and _is_python_object(model)
            ]

    @property
    def columns(self) -> list[str]:
        """The columns that the models read."""
        return list(dict.fromkeys(name for model in self.names for name in self._reads(model)))

    def predict(self, table: InputTable) -> dict[str, Array]:
        """Each model's columns of predictions for the rows of a table."""

        @cache
        def column(name: str) -> Column:
            if name not in self._computed:
                return table.column(name)
            return table.align(name, self._computed[name].fit.predict(rows).values[0])

        rows = Rows(column, None, len(table), frame=table.frame)
        found: dict[str, Array] = {}
        for name in self.names:
            try:
                for needed in self._reads(name):
                    table.resolve(needed)
            except InputError as error:
                if name in self._optional:
                    continue
                raise InputError(f"{name!r} needs the column {needed!r}. {error}") from None
            found |= self._predict(name, rows)
        if self._outside:
            self.notes.append(
                "Some values lie outside the range of all, or nearly all, of the patients in the "
                f"fit: {_first_few(list(self._outside.values()))}. Their risks are less certain; "
                "if they are many, check the units."
            )
        return found

    def _reads(self, name: str) -> list[str]:
        columns = (self.saved.get(name) or self.live[name]).columns
        inputs = (self._computed[c].columns if c in self._computed else [c] for c in columns)
        return [column for own in inputs for column in own]

    def _predict_live(self, name: str, rows: Rows) -> dict[str, Array]:
        live, found = self.live[name], {}
        complete = np.flatnonzero(~gaps_in(rows, list(live.needed)))
        if not len(complete):
            raise InputError(f"No row has all the columns of {name!r}: {_first_few(live.columns)}.")
        predictions = live.fit.predict(rows.subset(complete))
        horizons = self.record.settings["horizons"] if predictions.at_horizon else []
        each = by_horizon(predictions, horizons)
        for label, values in columns_of(name, each, horizons, []).items():
            found[label] = np.full(len(rows), np.nan)
            found[label][complete] = values
        if lacking := np.count_nonzero(np.isnan(found[label])):
            self.notes.append(
                f"{name!r} gives no risk for {lacking:,} of the {len(rows):,} rows, which lack a "
                "value."
            )
        if not predictions.is_risk:
            self.notes.append(f"{name!r} gives a score, not a risk. Higher is worse.")
        return found

    def _predict(self, name: str, rows: Rows) -> dict[str, Array]:
        saved = self.saved.get(name)
        if saved is None:
            return self._predict_live(name, rows)
        rows = filled(rows, saved.fills)
        gaps = {column: gaps_in(rows, [column]) for column in saved.columns}
        lacking = np.logical_or.reduce([np.zeros(len(rows), bool), *gaps.values()])
        if lacking.any():
            counts = [f"{column!r} in {gap.sum():,}" for column, gap in gaps.items() if gap.any()]
            self.notes.append(
                f"{name!r} gives no risk for {lacking.sum():,} of the {len(rows):,} rows, which "
                f"lack a value: {_first_few(counts)}."
            )
        if rows.filled:
            counts = [f"{c!r} in {rows.column(c).missing().sum():,}" for c in rows.filled]
            self.notes.append(
                f"{name!r} fills gaps in its markers with the training rows' median or commonest "
                f"category: {_first_few(counts)}."
            )
        complete = np.flatnonzero(~lacking)
        _refuse_unseen(saved, rows)
        self._count_outside(saved, rows)
        with checking(name):
            fits, found = self._fits(saved), dict[str, Array]()
            width = 1 + (len(saved.design.products) if saved.design else 0)
            batch = max(_BATCH_CELLS // width, 1000)
            for start in range(0, max(len(complete), 1), batch):
                places = complete[start : start + batch]
                some = _predictions(fits, rows.subset(places))
                for label, values in columns_of(name, some, saved.horizons, saved.groups).items():
                    if label not in found:
                        found[label] = np.full(len(rows), np.nan)
                    found[label][places] = values
        return found

    def _fits(self, saved: SavedFit) -> list[Fit]:
        own = self.live.get(saved.name)
        if own and isinstance(own.fit, RegressionFit) and saved.kind == "cause_specific":
            # Its saved baseline is coarse.
            return [replace(own.fit, horizon=horizon) for horizon in saved.horizons]
        return restored_fits(saved)

    def _count_outside(self, saved: SavedFit, rows: Rows) -> None:
        exact = self.live[saved.name].ranges if saved.name in self.live else {}
        for name, (low, high) in saved.ranges.items():
            margin = _MARGIN * (high - low)
            lowest, highest = exact.get(name, (low - margin, high + margin))
            values = rows.numbers(name)
            if count := np.count_nonzero((values < lowest) | (values > highest)):
                self._outside[name] = f"{count:,} of {name!r} (about {low:.4g} to {high:.4g})"


def _first_few(parts: list[str]) -> str:
    rest = len(parts) - _MOST_NAMED
    return ", ".join(parts[:_MOST_NAMED]) + (f", and {rest:,} more columns" if rest > 0 else "")


def _as_typed(column: Column) -> Array:
    """An id such as 007 keeps its zeros, and plain numbers stay numbers."""
    levels = column.identifiers()
    if levels.names is None and not levels.value_labels and levels.codes.min() >= 0:
        return np.asarray(levels.values[levels.codes])
    return np.asarray(np.array([*levels.labels, None], object)[levels.codes])


def _predictions(fits: list[Fit], rows: Rows) -> list[Predictions]:
    regressions = [fit for fit in fits if isinstance(fit, RegressionFit)]
    if not regressions:
        return [fit.predict(rows) for fit in fits]
    matrix = regressions[0].coding.matrix(rows)
    return [fit.predict_design(matrix) for fit in regressions]


def _refuse_unseen(saved: SavedFit, rows: Rows) -> None:
    """A new spelling would pass for "no" in a condition such as sex == "F"."""
    for name, known in restored_categories(saved.compared).items():
        levels = rows.column(name).levels()
        places = known.places_of(levels)
        for level in levels_present(rows, name):
            if places[level] < 0:
                raise InputError(
                    f"Column {name!r} has the category {levels.labels[level]!r}, which "
                    f"{saved.name!r} never saw. {suggestion(levels.labels[level], known.labels)}"
                )


def _is_python_object(model: ModelInfo) -> bool:
    return model.kind == "estimator" or (model.kind == "risk" and model.source.startswith(FITTED))
