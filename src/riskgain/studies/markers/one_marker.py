"""One marker of a screen: the base and the base with the marker, on the marker's complete rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from riskgain.cohort.patients import Patients, Rows
from riskgain.cohort.selection import Design
from riskgain.errors import InputError
from riskgain.formulas.formula import Formula
from riskgain.measures import catalogue
from riskgain.measures.declare import CUTS
from riskgain.models.regression import Regression, RegressionTraining
from riskgain.numerics.jit import Array
from riskgain.records import Estimate
from riskgain.results.markers import BASE, marker_rows, ratios, with_note
from riskgain.results.rows import estimates
from riskgain.studies.markers.listing import Marker
from riskgain.tables.columns import Column
from riskgain.validation.dataset import Dataset
from riskgain.validation.evaluation import Question, evaluate
from riskgain.validation.request import Wanted
from riskgain.validation.schemes.optimism import OptimismBootstrap

_GAINS = ("auc", "brier", "ev")
IMPORTANCE = ("ev", "dn1", "ds1", "dn2", "ds2", "tjur", "stg")


@dataclass(frozen=True)
class _Base:
    dataset: Dataset
    training: RegressionTraining


class Screen:
    """What every marker shares. Without a base, `formula` is the intercept alone.

    `question` holds the user's options, and no pair of models.
    """

    def __init__(
        self, design: Design, formula: Formula, columns: Mapping[str, Column], question: Question
    ) -> None:
        self.design, self.formula, self.columns = design, formula, columns
        self.has_base = bool(formula.columns)
        self.gaps = formula.gaps(columns.__getitem__)
        self.complete = self._fit_base(self.gaps)
        cohort = self.complete.dataset.patients.cohort
        by_ratio = not (self.complete.training.model.robust or cohort.competes_in_fits)
        self.test = "lr_test" if by_ratio else "wald_test"
        self.asked = [name for name in question.measures if name != "standard"]
        #: The measures of a marker's performance.
        self.ids = [*_GAINS, *IMPORTANCE, *self.asked]
        if self.has_base:
            self.ids.append("idi")
        at_cuts = {name for name, measure in catalogue(False).items() if CUTS in measure.needs}
        self.question = replace(
            question,
            with_cuts=not {"all", *at_cuts}.isdisjoint(self.asked),
            with_curves=False,
            narrow=self._without_the_base_alone,
        )

    def _fit_base(self, gaps: Mapping[str, Array]) -> _Base:
        selection = self.design.select(gaps)
        rows = Rows(self.columns.__getitem__, selection.rows, len(selection.cohort))
        dataset = Dataset(self.design, selection, Patients(selection.cohort, rows))
        return _Base(dataset, Regression(BASE, self.formula).train(dataset.patients))

    def evaluate(
        self, marker: Marker, columns: Mapping[str, Column], resampled: bool
    ) -> list[Estimate]:
        """The marker's rows; or, if it cannot be used, one row that says why."""
        complete = self.complete.dataset
        usable, size = len(complete.patients), None
        try:
            column = {**self.columns, **columns}.__getitem__
            gaps = marker.formula.gaps(column)
            lacking = complete.selection.of(np.logical_or.reduce(list(gaps.values())))
            size = usable - int(np.count_nonzero(lacking))
            base = self.complete if size == usable else self._fit_base(self.gaps | gaps)
            training = self._train(marker, base, column)
            found = self._judge(training, base, resampled)
        except InputError as error:
            return [self.failure(marker, error, size)]
        notes = list(training.notes())
        if size < usable / 2:
            notes.insert(0, f"It is missing in {1 - size / usable:.0%} of the rows.")
        test = next(row for row in found if row.measure == self.test)
        found.remove(test)
        level = self.question.level
        return [*ratios(training, base.training, test, level), with_note(test, *notes), *found]

    def reports(self, row: Estimate) -> bool:
        """Whether a screen has this row of a comparison. Not every measure gets a difference."""
        return row.reference is None or row.measure not in IMPORTANCE or self._compares(row.measure)

    def failure(self, marker: Marker, error: InputError, size: int | None = None) -> Estimate:
        reference = BASE if self.has_base else None
        return Estimate(self.test, marker.name, reference, n=size, note=error.impersonal)

    def _train(
        self, marker: Marker, base: _Base, column: Callable[[str], Column]
    ) -> RegressionTraining:
        patients = base.dataset.patients.reading(column)
        if marker.appended:
            training = base.training.extended(marker.name, marker.formula, patients)
        else:
            training = Regression(marker.name, marker.formula).train(patients, base.training)
        added = training.model.slope_count > base.training.model.slope_count
        if not (added and (marker.appended or training.contains(base.training))):
            raise InputError("It adds no term to the base.")
        return training

    def _judge(self, training: RegressionTraining, base: _Base, resampled: bool) -> list[Estimate]:
        name, ids, count = training.specification.name, self.ids, self.question.plan.count
        if count and not resampled:
            # Until it is known to lead, a marker gets only what the screen's figure shows.
            ids, count = ["auc" if self.has_base else "ev", *self.asked], 0
        plan = replace(self.question.plan, count=count, n_jobs=1, progress=False)
        question = replace(
            self.question, pairs=[(name, BASE)], measures=[self.test, *ids], plan=plan
        )
        trained = {BASE: base.training, name: training}
        models = [own.specification for own in trained.values()]
        evaluation = evaluate(models, OptimismBootstrap(), base.dataset, question, trained)
        findings = (
            own for slot, own in evaluation.inference.findings.items() if slot.model != BASE
        )
        return marker_rows((row for own in findings for row in estimates(own)), self.has_base)

    def _without_the_base_alone(self, chosen: Wanted) -> Wanted:
        """The base's own values are needed only where a gain over it is reported."""
        return [
            (measure, model, reference)
            for measure, model, reference in chosen
            if model != BASE or (reference is None and self._compares(measure.id))
        ]

    def _compares(self, measure: str) -> bool:
        return self.has_base and not {measure, "all"}.isdisjoint([*_GAINS, *self.asked])
