"""What every kind of model is: a specification, its training on some patients, and the fit.

A model knows nothing of how it is validated. A new kind subclasses `Specification` and `Fit`, and
then works under every scheme.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.cohort.patients import Patients, Rows
from riskgain.errors import InputError
from riskgain.measures.views import Nesting, Predictions
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.records import ModelInfo
from riskgain.tables.columns import Column


class Fit(ABC):
    """What a model has learned. It holds none of the training rows."""

    @abstractmethod
    def predict(self, rows: Rows) -> Predictions:
        """The predictions for any rows, as a block of one."""


class Specification(ABC):
    """A model before it has seen any patients."""

    #: It is fitted to the patients. Otherwise it was supplied, and is taken as it is.
    learns = True
    #: A supplied model gives risks, and not scores on a scale of their own.
    is_risk = True
    #: It can fit noise too closely for the bootstrap to correct, so it is judged on held-out rows.
    flexible = False
    #: Nothing is known of how it learns. It may memorise its rows, or be partly random.
    opaque = False
    #: The supplied model that it was added to recalibrate, if any.
    recalibrates: str | None = None

    def __init__(self, name: str, source: str, columns: list[str]) -> None:
        self.name = name
        #: The column, the formula or the learner's class, for the reader.
        self.source = source
        #: The columns in which it needs a value in every row.
        self.columns = columns

    @property
    def predictors(self) -> list[str]:
        """Every column that it predicts from, with those that may have gaps."""
        return self.columns

    def gaps(self, column: Callable[[str], Column]) -> dict[str, Array]:
        """Where each of its columns is missing."""
        return {name: column(name).missing() for name in self.columns}

    @abstractmethod
    def train(self, patients: Patients, start: "Training | None" = None) -> "Training":
        """Fit the model. `start` is another model on the same patients, which may speed it up."""


@dataclass(frozen=True)
class Refit:
    """A block of refits: predictions for all the sample's rows, and what went wrong in each."""

    predictions: Predictions
    failed: Array
    separated: Array
    singular: Array
    #: Those for the sample's own imputation, where the resamples have theirs.
    on_sample: Predictions | None = None


class Coefficient(NamedTuple):
    """One coefficient on the user's scale. It has no value if its predictor separates, and no
    standard error if it was chosen or shrunk."""

    term: str
    outcome: str | None
    value: float | None
    se: float | None
    #: The weighted standard deviation of its column.
    spread: float
    #: The degrees of freedom of its t statistic; NaN if it can have no interval.
    df: float


class Training:
    """A specification fitted to some patients, which it keeps for as long as the study runs.

    The methods here suit any model. A subclass replaces those that it can do faster, or knows more
    about.
    """

    #: Its linear predictor has a part whose coefficient is fixed.
    has_offset = False
    #: The markers that it chose, if it is a panel; and those of each fold, once it has had any.
    chosen: Sequence[str] = ()
    chosen_in_folds: Sequence[Sequence[str]] = ()

    def __init__(self, specification: Specification, patients: Patients, fit: Fit) -> None:
        self.specification, self.patients, self.fit = specification, patients, fit

    @property
    def info(self) -> ModelInfo:
        return ModelInfo(self.specification.name, "estimator", self.specification.source)

    @lazy
    def predictions(self) -> Predictions:
        """The predictions for the patients that it was trained on."""
        return self.fit.predict(self.patients.rows)

    def retrain(self, patients: Patients) -> "Training":
        """Learn everything again from other patients, such as those outside a fold."""
        return self.specification.train(patients)

    def in_set(self, patients: Patients) -> "Training":
        """The model for its own patients, as another imputed set completes them."""
        return self.specification.train(patients)

    def refit_imputed(self, masses: Masses, fitted: Rows, judged: Rows, sample: Rows) -> Refit:
        """Fit again to each resample's `fitted` rows, and predict its `judged` and `sample` ones.

        Each of the three holds every patient for each resample, one resample after another.
        """
        size, cohort, found = len(self.patients), self.patients.cohort, []
        failed = np.zeros(len(masses.counts), bool)
        for r, counts in enumerate(masses.counts):
            own, drawn = (
                np.arange(r * size, (r + 1) * size),
                np.repeat(range(size), counts.astype(int)),
            )
            try:
                fit = self.retrain(Patients(cohort, fitted.subset(own)).subset(drawn)).fit
            except InputError:
                fit, failed[r] = self.fit, True
            found.append([fit.predict(rows.subset(own)) for rows in (judged, sample)])
        on_resample, on_sample = (
            Predictions.stacked(list(own)) for own in zip(*found, strict=True)
        )
        return Refit(on_resample, failed, np.zeros_like(failed), np.zeros_like(failed), on_sample)

    def refitter(self) -> Callable[[Masses], Refit]:
        """What fits it again to each of a block of resamples. It is sent to the workers."""
        return self._refit_each

    def _refit_each(self, masses: Masses) -> Refit:
        found, failed = [], np.zeros(len(masses.counts), bool)
        for r, counts in enumerate(masses.counts):
            drawn = self.patients.subset(np.repeat(np.arange(len(counts)), counts.astype(int)))
            try:
                found.append(self.retrain(drawn).fit.predict(self.patients.rows))
            except InputError:
                found.append(self.predictions)
                failed[r] = True
        return Refit(Predictions.stacked(found), failed, *np.zeros((2, len(failed)), bool))

    def contains(self, other: "Training") -> bool:
        """Whether the other model is a special case of this one."""
        return False

    def nesting(self, smaller: "Training") -> Nesting | None:
        """The tests of what this model adds to one that it contains, where there are any."""
        return None

    def nesting_within(self, smaller: "Training", sites: Array) -> Nesting | None:
        """The same, adjusted for each patient's site."""
        return None

    def predict_omitted(self, places: Array) -> Predictions | None:
        """Some patients' predictions from the others, if there is a quicker way than `retrain`."""
        return None

    def coefficients(self) -> list[Coefficient]:
        return []

    def covariance(self) -> Array | None:
        """That of the slopes of all the design's columns, outcome after outcome, if it has one."""
        return None

    def notes(self) -> Iterator[str]:
        """What a reader should know of this fit."""
        yield from ()

    @property
    def rare_terms(self) -> list[str]:
        """The terms that so few rows inform that a resample may lack them all."""
        return []
