"""One marker of a screen: the base and the base with the marker, on the marker's complete rows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from riskgain.cohort.patients import Patients, Rows
from riskgain.cohort.selection import Design
from riskgain.errors import InputError
from riskgain.formulas.formula import Formula
from riskgain.inference.bootstrap import Resampling
from riskgain.measures import catalogue
from riskgain.measures.declare import CUTS
from riskgain.measures.views import Options
from riskgain.models.regression import Regression, RegressionTraining
from riskgain.models.specification import Training
from riskgain.numerics.jit import Array
from riskgain.records import Estimate
from riskgain.results import coefficients, rows
from riskgain.tables.columns import Column
from riskgain.validation.dataset import Dataset
from riskgain.validation.evaluation import Evaluation, Question, evaluate
from riskgain.validation.request import Wanted
from riskgain.validation.schemes.optimism import OptimismBootstrap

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
    dataset: Dataset
    training: RegressionTraining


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
        cohort = self.complete.dataset.patients.cohort
        by_ratio = not (self.complete.training.model.robust or cohort.competes_in_fits)
        self.test = "lr_test" if by_ratio else "wald_test"
        self.asked = [name for name in ids if name != "standard"]
        self.ids = [self.test, *_GAINS, *IMPORTANCE, *self.asked]
        if self.has_base:
            self.ids.append("idi")
        known = catalogue(False)
        self.with_cuts = any(
            name == "all" or CUTS in known[name].needs
            for name in self.asked
            if name == "all" or name in known
        )

    def _fit_base(self, gaps: Mapping[str, Array]) -> _Base:
        selection = self.design.select(gaps)
        rows = Rows(self.columns.__getitem__, selection.rows, len(selection.cohort))
        dataset = Dataset(self.design, selection, Patients(selection.cohort, rows))
        return _Base(dataset, Regression(BASE, self.formula).train(dataset.patients))

    def evaluate(self, marker: Marker, columns: Mapping[str, Column]) -> list[Estimate]:
        """The marker's rows; or, if it cannot be used, one row that says why."""
        complete = self.complete.dataset
        usable, size = len(complete.patients), None
        try:
            column = {**self.columns, **columns}.__getitem__
            gaps = marker.formula.gaps(column)
            lacking = complete.selection.of(np.logical_or.reduce(list(gaps.values())))
            size = usable - int(np.count_nonzero(lacking))
            base = self.complete if size == usable else self._fit_base(self.gaps | gaps)
            evaluation = self._evaluation(marker, base, column)
        except InputError as error:
            reference = BASE if self.has_base else None
            return [Estimate(self.test, marker.name, reference, n=size, note=error.impersonal)]
        found, training = list(self._rows(evaluation)), evaluation.trainings[marker.name]
        notes = list(training.notes())
        if size < usable / 2:
            notes.insert(0, f"It is missing in {1 - size / usable:.0%} of the rows.")
        test = next(row for row in found if row.measure == self.test)
        found.remove(test)
        test = replace(test, note=" ".join(filter(None, [test.note, *notes])) or None)
        return [*self._ratios(training, base, test), test, *found]

    def _evaluation(
        self, marker: Marker, base: _Base, column: Callable[[str], Column]
    ) -> Evaluation:
        patients = base.dataset.patients.reading(column)
        if marker.appended:
            training = base.training.extended(marker.name, marker.formula, patients)
        else:
            training = Regression(marker.name, marker.formula).train(patients, base.training)
        added = training.model.slope_count > base.training.model.slope_count
        if not (added and training.contains(base.training)):
            raise InputError("It adds no term to the base.")
        question = Question(
            [(marker.name, BASE)],
            self.ids,
            self.plan,
            self.level,
            self.cuts,
            self.options,
            with_cuts=self.with_cuts,
            with_curves=False,
            narrow=self._without_the_base_alone,
        )
        trained = {BASE: base.training, marker.name: training}
        models = [own.specification for own in trained.values()]
        return evaluate(models, OptimismBootstrap(), base.dataset, question, trained)

    def _without_the_base_alone(self, chosen: Wanted) -> Wanted:
        """The base's own values are needed only where a gain over it is reported."""
        compared = {*_GAINS, *self.asked} if self.has_base else set()
        return [
            (measure, model, reference)
            for measure, model, reference in chosen
            if model != BASE or (reference is None and {measure.id, "all"} & compared)
        ]

    def _rows(self, evaluation: Evaluation) -> Iterator[Estimate]:
        for slot, finding in evaluation.inference.findings.items():
            if slot.model != BASE:
                for row in rows.estimates(finding):
                    if self.has_base or row.reference is None or slot.measure.family == "tests":
                        yield row if self.has_base else replace(row, reference=None)

    def _ratios(self, training: Training, base: _Base, test: Estimate) -> Iterator[Estimate]:
        name, every = training.specification.name, training.coefficients()
        measure = "hazard_ratio" if training.patients.cohort.kind == "survival" else "odds_ratio"
        known = base.training.model.matrix.names
        added = [c for c in every if c.outcome == every[0].outcome and c.term not in known]
        for term, _, value, se, spread, df in added:
            named = len(added) > 1 or term != name
            row = Estimate(
                measure,
                name,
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
            units = {"": 1.0, "_per_sd": spread} if len(added) == 1 else {"": 1.0}
            for suffix, unit in units.items():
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
