"""Supplied models, judged as they are."""

from collections.abc import Mapping

from riskgain.cohort.patients import Patients
from riskgain.inference.analysis import Model
from riskgain.inference.bootstrap import Resampling
from riskgain.models.specification import Training
from riskgain.records import Validation
from riskgain.validation.scheme import Scheme

_ASSUMED = "This assumes that the models were not built on these patients."
APPARENT = "All values are apparent: expect less in new patients."
FITTED_HERE = Validation(
    "fitted-here",
    APPARENT,
    [
        "The predictions came from models fitted to these patients, so all values are apparent "
        "and differences were not tested."
    ],
)


class AsGiven(Scheme):
    """`origin` is what the user said of the models, if anything."""

    def __init__(self, origin: str | None = None) -> None:
        self.origin = origin

    def judge(
        self, trainings: Mapping[str, Training], judged: Patients, plan: Resampling
    ) -> list[dict[str, Model]]:
        return [{name: Model(training.predictions) for name, training in trainings.items()}]

    def describe(self, plan: Resampling) -> Validation:
        if self.origin == "held-out":
            said = (
                "The predictions were stated to come from models that had not seen these patients."
            )
            return Validation("held-out", methods=[said])
        said = "Any model behind the predictions was assumed not to have seen these patients."
        return Validation("assumed held-out", _ASSUMED, [said])
