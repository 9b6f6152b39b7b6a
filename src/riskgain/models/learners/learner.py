"""Learners that are fitted here, by scikit-learn's or scikit-survival's protocol."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from riskgain.cohort.coding import COMPETING, EVENT
from riskgain.cohort.cohort import Cohort
from riskgain.cohort.patients import Patients, Rows
from riskgain.errors import InputError
from riskgain.formulas.formula import Formula
from riskgain.measures.views import Predictions
from riskgain.models.learners import estimators, survival
from riskgain.models.learners.classifiers import chances_of
from riskgain.models.learners.features import LearnerInputs
from riskgain.models.learners.running import CallGuard, cause_of
from riskgain.models.specification import Fit, Specification, Training

_MOST_NAMED = 20


def listing(columns: Sequence[str]) -> str:
    """A model's columns, for the reader."""
    rest = len(columns) - _MOST_NAMED
    return ", ".join(columns[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


class Learner(Specification):
    """The user's estimator, which is only ever fitted as a copy.

    It gets the coded columns of a formula; or else some columns as they are, gaps and all.
    """

    flexible = opaque = True

    def __init__(
        self,
        name: str,
        estimator: Any,
        inputs: Formula | list[str],
        seed: int,
        horizons: Sequence[float] = (),
        notes: Sequence[str] = (),
    ) -> None:
        estimators.refuse_frozen(name, estimator)
        used = inputs.text if isinstance(inputs, Formula) else listing(inputs)
        needed = inputs.columns if isinstance(inputs, Formula) else []
        super().__init__(name, f"{type(estimator).__name__} on {used}", needed)
        self.estimator, self.inputs, self.seed, self.horizons = estimator, inputs, seed, horizons
        #: The imputer codes the terms as this does.
        self.formula = inputs if isinstance(inputs, Formula) else None
        self.guard, self.notes = CallGuard.of(name, estimator), list(notes)
        if estimators.is_fitted(estimator):
            self.notes.append(
                f"{name!r} was already fitted, and was fitted afresh here. To judge it as it is, "
                "give it in risks=."
            )

    @property
    def predictors(self) -> list[str]:
        return self.inputs if isinstance(self.inputs, list) else self.columns

    def train(self, patients: Patients, start: Training | None = None) -> Training:
        self._refuse_outcome(patients.cohort)
        features = self._features(patients, patients)
        fit, notes = self._fit(patients, features), list(self.notes)
        if patients.cohort.kind == "survival":
            fit = self._settle(fit, patients, notes)
        return _LearnerTraining(self, patients, fit, notes)

    def train_within(self, patients: Patients, whole: "_LearnerTraining") -> Training:
        """Fit a copy to some patients, with the categories of the `whole` that they are from."""
        is_coded = isinstance(self.inputs, Formula)
        features = self._features(patients, whole.patients) if is_coded else whole.fit.features
        fit = replace(self._fit(patients, features), horizons=whole.fit.horizons)
        return _LearnerTraining(self, patients, self._with_competing(fit, patients), [])

    def _refuse_outcome(self, cohort: Cohort) -> None:
        classifies = hasattr(self.estimator, "predict_proba")
        if cohort.kind == "binary" and not classifies:
            raise InputError(
                f"The learner {self.name!r} has no predict_proba, which a binary outcome needs. "
                "Wrap a classifier in CalibratedClassifierCV; give a survival model rg.Survival."
            )
        if cohort.kind == "survival" and classifies:
            raise InputError(
                f"{self.name!r} is a classifier, which needs a binary outcome and would take "
                "censored patients for non-events. Use a survival learner, such as "
                "scikit-survival's, or supply its held-out risks."
            )

    def _features(self, patients: Patients, whole: Patients) -> LearnerInputs:
        if isinstance(self.inputs, list):
            for_booster = estimators.is_booster(self.estimator)
            return LearnerInputs.as_they_are(self.inputs, patients.rows, for_booster)
        coding = self.inputs.coding(patients.rows, categories_from=whole.rows)
        return LearnerInputs(coding, {}, estimators.holds_booster(self.estimator))

    def _fit(self, patients: Patients, features: LearnerInputs) -> "LearnerFit":
        timed = patients.cohort.kind == "survival"
        model = self._fitted_copy(patients, features, EVENT)
        return LearnerFit(self.guard, features, [model], () if timed else None)

    def _fitted_copy(self, patients: Patients, features: LearnerInputs, code: int) -> Any:
        cohort, rows = patients.cohort, patients.rows
        # A cohort is sorted by time, which would leave a search's last folds without events.
        order = np.arange(len(rows)) if rows.picked is None else np.argsort(rows.picked)
        frame = features.of(rows.subset(order))
        timed = cohort.kind == "survival"
        outcome = survival.outcome_for(cohort, code) if timed else cohort.failed.astype(int)
        with self.guard.calling("fit", frame):
            model = estimators.fresh_copy(self.estimator, self.seed, bool(features.categories))
            arguments = {}
            if cohort.weighted:
                argument = estimators.weight_argument(self.name, model, self.guard.routes_metadata)
                arguments[argument] = patients.masses.w[0][order]
            if cohort.clusters is not None and estimators.splits_by_group(model):
                arguments["groups"] = cohort.clusters[order]
            model.fit(frame, outcome[order], **arguments)
        return model

    def _settle(self, fit: "LearnerFit", patients: Patients, notes: list[str]) -> "LearnerFit":
        """Whether a survival model gives risks, which is then so in every fold."""
        competes = patients.cohort.competes_in_fits
        if self.horizons:
            frame = fit.features.of(patients.rows.subset(np.arange(1)))
            with self.guard.calling("predict", frame):
                lack = survival.why_no_curves(fit.models[0], frame)
            if lack is None:
                if competes:
                    notes.append(
                        f"{self.name!r} was fitted twice, to the event and to the competing "
                        "events, and its risk is the cumulative incidence that the two imply."
                    )
                return self._with_competing(replace(fit, horizons=self.horizons), patients)
            why = "" if isinstance(lack, AttributeError) else f" {cause_of(lack)}"
            notes.append(
                f"{self.name!r} gives a score and no survival curve, so it gets rank measures "
                f"only.{why}"
            )
        if competes:
            notes.append(
                f"{self.name!r} learned its score with competing events as censored. It is judged "
                "on how it ranks the event's own risk."
            )
        return fit

    def _with_competing(self, fit: "LearnerFit", patients: Patients) -> "LearnerFit":
        if not (fit.horizons and patients.cohort.competes_in_fits):
            return fit
        other = self._fitted_copy(patients, fit.features, COMPETING)
        return replace(fit, models=[*fit.models, other])


class _LearnerTraining(Training):
    specification: Learner
    fit: "LearnerFit"

    def __init__(self, learner: Learner, patients: Patients, fit: Fit, notes: list[str]) -> None:
        super().__init__(learner, patients, fit)
        self._notes = notes

    def retrain(self, patients: Patients) -> Training:
        return self.specification.train_within(patients, self)

    def notes(self) -> Iterator[str]:
        yield from self._notes


@dataclass(frozen=True)
class LearnerFit(Fit):
    guard: CallGuard
    features: LearnerInputs
    #: The event's, and under competing risks that of the other causes.
    models: list[Any]
    #: The times of a survival model's risks; empty if it gives a score, and None for a classifier.
    horizons: Sequence[float] | None

    def predict(self, rows: Rows) -> Predictions:
        frame, name, model = self.features.of(rows), self.guard.name, self.models[0]
        with self.guard.calling("predict", frame):
            if self.horizons is None:
                place = list(getattr(model, "classes_", [0, 1])).index(1)
                values = chances_of(name, model, frame, place)[None]
            elif self.horizons:
                values = survival.risks_of(self.models, frame, self.horizons)
            else:
                values = survival.scores_of(model, frame).reshape(1, len(rows))
        if not np.isfinite(values).all():
            raise InputError(f"The model {name!r} predicted NaN or infinity. Check its settings.")
        if self.horizons:
            return survival.at_horizons(dict(zip(self.horizons, values, strict=True)))
        return Predictions(values, is_risk=self.horizons is None)
