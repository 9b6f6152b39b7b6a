"""Models that come ready made, and are taken as they are."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.patients import Patients, Rows
from riskgain.formulas.categories import KnownCategories
from riskgain.formulas.equation import Equation
from riskgain.formulas.formula import Formula
from riskgain.formulas.tokens import quoted_name
from riskgain.measures.views import Predictions
from riskgain.models.specification import Fit, Specification, Training
from riskgain.numerics.jit import Array
from riskgain.records import ModelInfo
from riskgain.tables.columns import Column


class Supplied(Specification, Fit):
    """A model with nothing left to learn, so that it is its own fit."""

    learns = False
    #: What a reader should know of it.
    notes: Sequence[str] = ()

    @abstractmethod
    def as_formula(self, template: str) -> Formula:
        """A formula such as "logit({})" of its risk, so that it can be recalibrated."""

    def train(self, patients: Patients, start: Training | None = None) -> Training:
        return _AsItIs(self, patients, self)


class _AsItIs(Training):
    specification: Supplied

    @property
    def info(self) -> ModelInfo:
        model = self.specification
        return ModelInfo(model.name, "risk" if model.is_risk else "score", model.source)

    def notes(self) -> Iterator[str]:
        yield from self.specification.notes


class SuppliedColumn(Supplied):
    """A column of risks or scores. It is never imputed."""

    def __init__(self, name: str, source: str, column: str, is_risk: bool) -> None:
        super().__init__(name, source, [column])
        self.is_risk = is_risk

    def as_formula(self, template: str) -> Formula:
        (column,) = self.columns
        return Formula(template.format(quoted_name(column)), [], str, [])

    def gaps(self, column: Callable[[str], Column]) -> dict[str, Array]:
        own = column(self.columns[0])
        values = checks.risks_of(own) if self.is_risk else checks.scores_of(own)
        return {self.columns[0]: np.isnan(values)}

    def predict(self, rows: Rows) -> Predictions:
        return Predictions(rows.numbers(self.columns[0])[None], self.is_risk)


class SuppliedEquation(Supplied):
    """An equation for the risk. `known` has the categories of the study that it was saved from."""

    def __init__(
        self, name: str, equation: Equation, known: Mapping[str, KnownCategories] | None = None
    ) -> None:
        super().__init__(name, equation.text, equation.columns)
        self.equation, self.known = equation, known

    def as_formula(self, template: str) -> Formula:
        # A constant risk has only its level to refit.
        text = template.format(quoted_name(self.name)) if self.columns else "1"
        return Formula(text, [], str, [], supplied={self.name: self.equation.tree})

    def gaps(self, column: Callable[[str], Column]) -> dict[str, Array]:
        return self.equation.gaps(column)

    def predict(self, rows: Rows) -> Predictions:
        return Predictions(self.equation.risks(rows, self.known)[None])
