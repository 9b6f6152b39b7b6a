"""What every validation scheme is. It knows no kind of model, only their `Training`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from riskgain.cohort.patients import Patients
from riskgain.inference.analysis import Analysis, Contrast, Model
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.measures.views import Nesting, Options
from riskgain.models.specification import Specification, Training
from riskgain.records import Comparison, Validation
from riskgain.validation.dataset import Dataset
from riskgain.validation.request import Wanted
from riskgain.validation.verdicts import verdict


class Scheme(ABC):
    """Which patients train and which judge, and what may be concluded from that."""

    #: The default number of resamples.
    resamples = 1000
    #: Nested models are trained on the judged patients, so that their own test applies.
    tests_nested = True
    #: It predicts by `predict_held_out`, which fills any gaps again without the outcome.
    holds_out = False
    #: The patients that the models are trained on, if not the judged ones.
    training: Dataset | None = None

    def train(
        self, specification: Specification, judged: Patients, start: Training | None
    ) -> Training:
        """The model that the study hands over."""
        return specification.train(judged, start)

    def can_train(self, specification: Specification) -> bool:
        """Whether the training patients have this model's columns."""
        return True

    def nesting(self, larger: Training, smaller: Training) -> Nesting | None:
        """The tests of what one model adds to another, where `tests_nested` allows any."""
        return larger.nesting(smaller)

    @abstractmethod
    def judge(
        self, trainings: Mapping[str, Training], judged: Patients, plan: Resampling
    ) -> list[dict[str, Model]]:
        """Every model's predictions for the judged patients; in several versions, if need be."""

    def infer(
        self, analyses: Sequence[Analysis], wanted: Wanted, plan: Resampling, level: float
    ) -> Inference:
        """The estimates and intervals, from an analysis of each version."""
        (analysis,) = analyses
        return Inference(analysis, wanted, plan, level)

    def own_findings(self) -> list[Finding]:
        """What its last `infer` found beside the inference, such as each site's estimates."""
        return []

    def take_pooled(self, findings: list[Finding], options: Options, level: float) -> None:  # noqa: B027
        """Take back its own findings, once they are pooled over imputed sets."""

    def untested(self, plan: Resampling) -> str | None:
        """Why differences with a model that was fitted here get no p-value, if they do not."""
        return None

    def verdict(self, inference: Inference, contrast: Contrast, chosen_cuts: bool) -> Comparison:
        return verdict(inference, contrast, chosen_cuts)

    @abstractmethod
    def describe(self, plan: Resampling) -> Validation:
        """The scheme in its own words, for the report."""

    def settings(self) -> dict[str, Any]:
        """What it settled, for the result's settings."""
        return {}

    def notes(self, plan: Resampling) -> Iterator[str]:
        """What else the reader should know of it."""
        yield from ()
