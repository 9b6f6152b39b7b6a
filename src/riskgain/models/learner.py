"""Any classifier with scikit-learn's `fit` and `predict_proba`."""

import copy
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgain.cohort.patients import Patients, Rows
from riskgain.errors import InputError
from riskgain.formulas.formula import Coding, Formula
from riskgain.measures.views import Predictions
from riskgain.models.specification import Fit, Specification, Training


def is_estimator(candidate: Any) -> bool:
    return hasattr(candidate, "fit") and hasattr(candidate, "predict_proba")


class Learner(Specification):
    """The user's estimator, which is only ever fitted as a copy.

    It gets the coded columns of a formula; or else some columns as they are, gaps and all.
    """

    flexible = True

    def __init__(self, name: str, estimator: Any, inputs: Formula | list[str], seed: int) -> None:
        used = inputs.text if isinstance(inputs, Formula) else ", ".join(inputs)
        needed = inputs.columns if isinstance(inputs, Formula) else []
        super().__init__(name, f"{type(estimator).__name__} on {used}", needed)
        self.estimator, self.inputs, self.seed = estimator, inputs, seed

    @property
    def predictors(self) -> list[str]:
        return self.inputs if isinstance(self.inputs, list) else self.columns

    def train(self, patients: Patients, start: Training | None = None) -> Training:
        return self.train_within(patients, patients)

    def train_within(self, patients: Patients, whole: Patients) -> Training:
        """Fit a copy to some patients, with the categories of the `whole` that they are from."""
        cohort, model = patients.cohort, self._fresh()
        if cohort.kind != "binary":
            raise InputError(
                "Estimators need a binary outcome. Use formulas, or supply held-out risks."
            )
        inputs: Coding | list[str]
        if isinstance(self.inputs, Formula):
            inputs = self.inputs.coding(patients.rows, categories_from=whole.rows)
        else:
            inputs = self.inputs
        fit = LearnerFit(self.name, model, inputs)
        arguments = {self._weight_argument(model): patients.masses.w[0]} if cohort.weighted else {}
        features = fit.features(patients.rows)
        with _failures_named(self.name, features):
            model.fit(features, cohort.failed.astype(int), **arguments)
        return _LearnerTraining(self, patients, fit)

    def _fresh(self) -> Any:
        clone = getattr(self.estimator, "__sklearn_clone__", None)
        model = clone() if clone else copy.deepcopy(self.estimator)
        if hasattr(model, "get_params") and hasattr(model, "set_params"):
            unseeded = [
                name
                for name, value in model.get_params().items()
                if name.endswith("random_state") and value is None
            ]
            model.set_params(**dict.fromkeys(unseeded, self.seed % 2**32))
        return model

    def _weight_argument(self, model: Any) -> str:
        prefix = ""
        while hasattr(model, "steps"):
            step, model = model.steps[-1]
            prefix += f"{step}__"
        parameters = inspect.signature(model.fit).parameters
        open_ended = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
        if "sample_weight" not in parameters and not open_ended:
            raise InputError(
                f"The estimator {self.name!r} takes no sample_weight, so weights= and prevalence= "
                "cannot apply to it. Use one that does, or supply its held-out risks."
            )
        return prefix + "sample_weight"


class _LearnerTraining(Training):
    specification: Learner

    def retrain(self, patients: Patients) -> Training:
        return self.specification.train_within(patients, self.patients)


@dataclass(frozen=True)
class LearnerFit(Fit):
    name: str
    model: Any
    inputs: Coding | list[str]

    def features(self, rows: Rows) -> Any:
        """What the estimator is given, as a DataFrame."""
        if isinstance(self.inputs, list):
            assert rows.frame is not None
            frame = rows.frame(self.inputs)
            return frame if rows.picked is None else frame.iloc[rows.picked]
        import pandas as pd

        matrix = self.inputs.matrix(rows)
        return pd.DataFrame(matrix.columns.T, columns=matrix.names)

    def predict(self, rows: Rows) -> Predictions:
        features = self.features(rows)
        with _failures_named(self.name, features):
            chances = np.asarray(self.model.predict_proba(features), float)
        if chances.shape != (len(rows), 2) or not ((chances >= 0) & (chances <= 1)).all():
            raise InputError(f"predict_proba of {self.name!r} must give two chances for each row.")
        classes = list(getattr(self.model, "classes_", [0, 1]))
        return Predictions(chances[None, :, classes.index(1)].copy())


@contextmanager
def _failures_named(name: str, features: Any) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(
            f"The estimator {name!r} failed on the columns "
            f"{', '.join(map(repr, features.columns[:20]))}: {str(error).splitlines()[0]} "
            "Give it as (estimator, [columns]), or as (estimator, 'a formula') to have "
            "categories coded."
        ) from error
