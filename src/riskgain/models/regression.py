"""A formula, fitted by maximum likelihood."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskgain.cohort.coding import EVENT
from riskgain.cohort.cohort import Cohort, Masses
from riskgain.cohort.patients import Patients, Rows
from riskgain.formulas.categories import Categories
from riskgain.formulas.formula import Coding, Formula, Matrix
from riskgain.measures.views import Nesting, Predictions
from riskgain.models.extremes import extreme_value_notes
from riskgain.models.fitted import FittedModel
from riskgain.models.nesting import nested_tests
from riskgain.models.omission import Omissions
from riskgain.models.parameters import Parameters
from riskgain.models.pooled import PooledModel
from riskgain.models.pooled_nesting import pooled_tests
from riskgain.models.redesign import BlockFit, with_design
from riskgain.models.site_adjustment import nested_tests_within
from riskgain.models.specification import Coefficient, Fit, Refit, Specification, Training
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.records import ModelInfo
from riskgain.tables.columns import Column

_EVENTS_PER_PARAMETER = 10
_MOST_NAMED = 5


class Regression(Specification):
    """Logistic, Cox, Fine–Gray, ordinal or multinomial, as the outcome calls for."""

    def __init__(self, name: str, formula: Formula, recalibrates: str | None = None) -> None:
        super().__init__(name, formula.text, formula.columns)
        self.formula, self.recalibrates = formula, recalibrates

    def gaps(self, column: Callable[[str], Column]) -> dict[str, Array]:
        return self.formula.gaps(column)

    def train(self, patients: Patients, start: Training | None = None) -> "RegressionTraining":
        coding, matrix = self.formula.learn(patients.rows)
        smaller = start.model if isinstance(start, RegressionTraining) else None
        model = FittedModel(self.name, matrix, patients.masses, smaller)
        if patients.imputed and patients.imputed.vary_in(self.columns):
            model = PooledModel(model, coding, patients.imputed)
        return RegressionTraining(self, patients, coding, model)


@dataclass(frozen=True)
class RegressionFit(Fit):
    """`parameters` apply to the design's columns, then any offset, each less its `centre`."""

    coding: Coding
    centre: Array
    parameters: Parameters
    horizon: float | None

    def predict(self, rows: Rows) -> Predictions:
        return self.predict_design(self.coding.matrix(rows))

    def predict_design(self, matrix: Matrix) -> Predictions:
        strata = None if matrix.strata is None else matrix.strata.codes
        return self.parameters.predict(self.linear_predictors(matrix), strata, self.horizon)

    def linear_predictors(self, matrix: Matrix) -> list[Array]:
        columns = matrix.columns
        if matrix.offset is not None:
            columns = np.vstack([columns, matrix.offset])
        return self.parameters.linear_predictors(columns - self.centre[:, None])


class RegressionTraining(Training):
    """Its resamples are blocks of weights on one design, and start from the sample's fit."""

    specification: Regression

    def __init__(
        self,
        specification: Regression,
        patients: Patients,
        coding: Coding | None,
        model: FittedModel,
    ) -> None:
        self.specification, self.patients = specification, patients
        self._coding, self.model = coding, model
        self.has_offset = model.matrix.offset is not None

    @lazy
    def fit(self) -> RegressionFit:  # type: ignore[override]
        model = self.model
        coding = self._coding or self.specification.formula.coding(self.patients.rows)
        return RegressionFit(coding, model.centre, model.parameters, self.patients.cohort.horizon)

    @property
    def info(self) -> ModelInfo:
        own, model = self.specification, self.model
        return ModelInfo(
            own.name,
            model.family.kind,
            own.source,
            model.slope_count,
            recalibrates=own.recalibrates,
        )

    @lazy
    def predictions(self) -> Predictions:
        return self.model.predictions

    def retrain(self, patients: Patients) -> "RegressionTraining":
        """Knots are learned again. A category that these patients lack gets no effect."""
        own = self.specification
        coding, matrix = own.formula.learn(patients.rows, categories_from=self.patients.rows)
        model = FittedModel(own.name, matrix, patients.masses, lenient=True)
        return RegressionTraining(own, patients, coding, model)

    def extended(self, name: str, added: Formula, patients: Patients) -> "RegressionTraining":
        """This model and some more terms, on the same patients, without coding its own again."""
        own, more = self.model.matrix, added.learn(patients.rows)[1]
        columns, names = np.vstack([own.columns, more.columns]), own.names + more.names
        matrix = replace(own, columns=columns, names=names)
        model = FittedModel(name, matrix, self.model.masses, self.model)
        formula = self.specification.formula.with_members([added])
        larger = RegressionTraining(Regression(name, formula), patients, None, model)
        new = [column for column in added.columns if column not in self.specification.columns]
        larger._extremes = [*self._extremes, *extreme_value_notes(patients.rows, new)]
        return larger

    def in_set(self, patients: Patients) -> "RegressionTraining":
        return _InAnotherSet(self, patients)

    def refit_imputed(self, masses: Masses, fitted: Rows, judged: Rows, sample: Rows) -> Refit:
        design = self.fit.coding.matrix
        fit = BlockFit(self.model, design(fitted), masses)
        on_resample, on_sample = fit.predict(design(judged)), fit.predict(design(sample))
        return Refit(on_resample, fit.failed, fit.separated, fit.singular, on_sample)

    def refitter(self) -> Callable[[Masses], Refit]:
        return self.model.refit

    def contains(self, other: Training) -> bool:
        return (
            isinstance(other, RegressionTraining)
            and self.model.basis.expressing(other.model.basis) is not None
        )

    def nesting(self, smaller: Training) -> Nesting | None:
        if not isinstance(smaller, RegressionTraining):
            return None
        if isinstance(self.model, PooledModel):
            return pooled_tests(self.model, smaller.model)
        return nested_tests(self.model, smaller.model)

    def nesting_within(self, smaller: Training, sites: Array) -> Nesting | None:
        if not isinstance(smaller, RegressionTraining):
            return None
        return nested_tests_within(self.model, smaller.model, sites)

    def predict_omitted(self, places: Array) -> Predictions | None:
        return None if self.patients.imputed else self._omissions.predict(places)

    @lazy
    def _omissions(self) -> Omissions:
        return Omissions(self.model, self.fit.coding)

    def coefficients(self) -> list[Coefficient]:
        return self.model.coefficients()

    def covariance(self) -> Array:
        change = np.kron(np.eye(len(self.model.slopes())), self.model.family.basis.to_original)
        return np.asarray(change @ self.model.covariance @ change.T)

    @property
    def rare_terms(self) -> list[str]:
        return self.model.family.basis.rare

    @lazy
    def _extremes(self) -> list[str]:
        return list(extreme_value_notes(self.patients.rows, self.specification.columns))

    def notes(self) -> Iterator[str]:
        name, model, cohort = self.specification.name, self.model, self.patients.cohort
        yield from self._extremes
        basis = model.family.basis
        if dropped := ", ".join(repr(basis.names[place]) for place in basis.dropped):
            yield f"In {name!r}, {dropped} was left out: these rows cannot tell it from the rest."
        yield from _separation_notes(name, model.separating)
        if model.matrix.strata is not None and cohort.horizon is not None:
            yield from _eventless_strata_notes(name, model.matrix.strata, cohort)
        timed, count = cohort.time is not None, model.slope_count
        events = np.count_nonzero(cohort.ends_in_fits(EVENT)) if timed else cohort.class_sizes.min()
        if events < _EVENTS_PER_PARAMETER * count:
            what = "events" if timed else "patients with the rarest outcome"
            parameters = "1 parameter" if count == 1 else f"{count} parameters"
            yield (
                f"{name!r} has {parameters} for {events:,} {what}: too few to fit it reliably "
                f"(under {_EVENTS_PER_PARAMETER} each)."
            )


class _InAnotherSet(RegressionTraining):
    """The pooled model is the same in every set. Only refits need the set's own design."""

    def __init__(self, pooled: RegressionTraining, patients: Patients) -> None:
        self.specification, self.patients, self._pooled = pooled.specification, patients, pooled
        self.has_offset, vars(self)["fit"] = pooled.has_offset, pooled.fit

    @lazy
    def model(self) -> FittedModel:
        first = self._pooled.model
        return with_design(first, self.fit.coding.matrix(self.patients.rows), first.fits)

    @lazy
    def predictions(self) -> Predictions:
        return self.fit.predict(self.patients.rows)

    def refitter(self) -> Callable[[Masses], Refit]:
        return self._refit

    def _refit(self, masses: Masses) -> Refit:
        return self.model.refit(masses)


def some_of(names: Sequence[str]) -> str:
    """The first few names, quoted, and the number of the others."""
    shown, rest = ", ".join(map(repr, names[:_MOST_NAMED])), len(names) - _MOST_NAMED
    return f"{shown} and {rest:,} more" if rest > 0 else shown


def _eventless_strata_notes(name: str, strata: Categories, cohort: Cohort) -> Iterator[str]:
    sizes, events = np.bincount(strata.codes), np.bincount(strata.codes, cohort.failed)
    if len(eventless := np.flatnonzero((sizes > 0) & (events == 0))):
        yield (
            f"In {name!r}, no event by {cohort.horizon:g} was seen in "
            f"{'the stratum' if len(eventless) == 1 else 'the strata'} "
            f"{some_of([strata.labels[place] for place in eventless])}, so everyone there gets a "
            "risk of 0. Join small levels of strata() to others."
        )


def _separation_notes(name: str, separating: list[Coefficient]) -> Iterator[str]:
    for outcome in dict.fromkeys(coefficient.outcome for coefficient in separating):
        terms = ", ".join(repr(own.term) for own in separating if own.outcome == outcome)
        if outcome is None:
            what, whose = "the outcome", ""
        else:
            what = f"the {outcome}" if outcome in ("event", "competing events") else outcome
            whose = f" for {what}"
        yield (
            f"In {name!r}, {terms} separates {what}: it has no finite coefficient{whose}, and the "
            "limiting risks are used."
        )
