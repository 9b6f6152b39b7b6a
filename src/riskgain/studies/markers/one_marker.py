"""One marker of a screen: the base and the base with the marker, on the marker's complete rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.cohort.patients import Rows
from riskgain.cohort.selection import Design, Selection
from riskgain.errors import InputError
from riskgain.formulas.formula import Formula, Matrix
from riskgain.inference.analysis import Contrast, Model
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.measures import catalogue
from riskgain.measures.declare import CUTS
from riskgain.measures.views import Options
from riskgain.models.basis import Basis
from riskgain.models.fitted import FittedModel
from riskgain.numerics.jit import Array
from riskgain.records import Estimate
from riskgain.results import coefficients, rows
from riskgain.results.notes import fit_notes
from riskgain.tables.columns import Column
from riskgain.validation import request
from riskgain.validation.panels import prepare

BASE = "base"
_GAINS = ("auc", "brier", "ev")
IMPORTANCE = ("ev", "dn1", "ds1", "dn2", "ds2", "tjur", "stg")


@dataclass(frozen=True)
class Marker:
    """A column to append to the base's design; or else a formula that includes the base."""

    name: str
    source: str
    formula: Formula
    appended: bool


@dataclass(frozen=True)
class _Base:
    selection: Selection
    matrix: Matrix
    fit: FittedModel


class Screen:
    """What every marker shares. Without a base, `formula` is the intercept alone."""

    def __init__(
        self,
        design: Design,
        formula: Formula,
        columns: Mapping[str, Column],
        ids: list[str],
        cuts: Any,
        options: Options,
        plan: Resampling,
        level: float,
    ) -> None:
        self.design, self.formula, self.columns = design, formula, columns
        self.cuts, self.options, self.level = cuts, options, level
        self.plan = replace(plan, n_jobs=1, progress=False)
        self.has_base = bool(formula.columns)
        self.gaps = formula.gaps(columns.__getitem__)
        self.complete = self._fit_base(self.gaps)
        self.test = "wald_test" if self.complete.fit.robust else "lr_test"
        self.asked = [name for name in ids if name != "standard"]
        self.ids = [self.test, *_GAINS, *IMPORTANCE, *["idi"] * self.has_base, *self.asked]
        known = catalogue(False)
        self.with_cuts = any(
            name == "all" or CUTS in known[name].needs
            for name in self.asked
            if name == "all" or name in known
        )

    def _fit_base(self, gaps: Mapping[str, Array]) -> _Base:
        selection = self.design.select(gaps)
        _, matrix = self.formula.learn(
            Rows(self.columns.__getitem__, selection.rows, len(selection.cohort))
        )
        return _Base(selection, matrix, FittedModel(BASE, Basis(matrix), Masses(selection.cohort)))

    def evaluate(self, marker: Marker, columns: Mapping[str, Column]) -> list[Estimate]:
        """The marker's rows; or, if it cannot be used, one row that says why."""
        usable, size = len(self.complete.selection.cohort), None
        try:
            column = {**self.columns, **columns}.__getitem__
            gaps = marker.formula.gaps(column)
            size = usable - np.count_nonzero(
                self.complete.selection.of(np.logical_or.reduce(list(gaps.values())))
            )
            base = self.complete if size == usable else self._fit_base(self.gaps | gaps)
            _, matrix = marker.formula.learn(Rows(column, base.selection.rows, int(size)))
            if marker.appended:
                matrix = Matrix(
                    np.vstack([base.matrix.columns, matrix.columns]),
                    base.matrix.names + matrix.names,
                )
            fit = FittedModel(marker.name, Basis(matrix), base.fit.masses, base.fit)
            nesting = fit.nesting(base.fit)
            if nesting is None or not nesting.df:
                raise InputError("It adds no term to the base.")
        except InputError as error:
            reference, n = BASE if self.has_base else None, None if size is None else int(size)
            return [Estimate(self.test, marker.name, reference, n=n, note=error.impersonal)]
        found = list(self._rows(base, fit, Contrast(marker.name, BASE, nesting)))
        notes = list(fit_notes(fit))
        if size < usable / 2:
            notes.insert(0, f"It is missing in {1 - size / usable:.0%} of the rows.")
        test = next(row for row in found if row.measure == self.test)
        found.remove(test)
        test = replace(test, note=" ".join(filter(None, [test.note, *notes])) or None)
        return [*self._ratios(fit, base, test), test, *found]

    def _rows(self, base: _Base, fit: FittedModel, contrast: Contrast) -> Iterator[Estimate]:
        models = {
            model.name: Model(model.predictions, model.refit, True) for model in (base.fit, fit)
        }
        analysis = prepare(
            self.design,
            base.selection,
            models,
            [contrast],
            self.cuts,
            self.options,
            with_cuts=self.with_cuts,
        ).analysis
        chosen = request.choose(analysis, self.ids)
        compared = {*_GAINS, *self.asked} if self.has_base else set()
        wanted = [
            (measure, model, reference)
            for measure, model, reference in chosen
            if model != BASE or (reference is None and {measure.id, "all"} & compared)
        ]
        for slot, finding in Inference(analysis, wanted, self.plan, self.level).findings.items():
            if slot.model != BASE:
                for row in rows.estimates(finding):
                    if self.has_base or row.reference is None or slot.measure.family == "tests":
                        yield row if self.has_base else replace(row, reference=None)

    def _ratios(self, fit: FittedModel, base: _Base, test: Estimate) -> Iterator[Estimate]:
        cohort = base.selection.cohort
        measure = coefficients.ratio_kind(cohort).replace(" ", "_")
        added = [
            c for c in fit.coefficients()[: len(fit.basis.names)] if c.term not in base.matrix.names
        ]
        for term, _, value, se, spread, df in added:
            named = len(added) > 1 or term != fit.name
            row = Estimate(
                measure,
                fit.name,
                horizon=test.horizon,
                group=term if named else None,
                n=test.n,
                events=test.events,
                method="Wald",
                note=coefficients.NO_INTERVAL if np.isnan(df) else None,
            )
            if value is None or se is None:
                yield replace(row, note="It separates the outcome, so it has no finite ratio.")
                continue
            for suffix, unit in (
                ("", 1.0),
                ("_per_sd", spread),
            )[: 1 + (len(added) == 1)]:
                ratio, lower, upper, _ = coefficients.exponentiated(
                    value * unit, se * unit, self.level, df
                )
                yield replace(
                    row,
                    measure=measure + suffix,
                    estimate=ratio,
                    apparent=ratio,
                    lower=lower,
                    upper=upper,
                )
