"""Harrell's bootstrap: every model is fitted again in each resample, to see how it flatters."""

from collections.abc import Iterator, Mapping

from riskgain.cohort.patients import Patients
from riskgain.inference.analysis import Model
from riskgain.inference.bootstrap import Resampling
from riskgain.measures import sources
from riskgain.models.specification import Training
from riskgain.records import Validation
from riskgain.validation.scheme import Scheme
from riskgain.validation.schemes.as_given import APPARENT

_CORRECTED = "These values estimate what to expect in new patients (corrected for optimism)."
_UNCORRECTED = (
    "With bootstrap=0 the fitted models' values are apparent (too good), with no intervals."
)
_CHOSEN_BEFOREHAND = (
    "The correction for optimism assumes that the predictors were chosen beforehand, not by "
    "looking at these patients' outcomes. To choose them here, use lasso() or best()."
)


class OptimismBootstrap(Scheme):
    resamples = 500

    def judge(
        self, trainings: Mapping[str, Training], judged: Patients, plan: Resampling
    ) -> list[dict[str, Model]]:
        return [{name: _refittable(training) for name, training in trainings.items()}]

    def untested(self, plan: Resampling) -> str | None:
        return None if plan.count else _UNCORRECTED

    def describe(self, plan: Resampling) -> Validation:
        if not plan.count:
            said = "Models were fitted and evaluated on the same patients, without correction."
            return Validation("apparent", APPARENT, [said])
        said = (
            "Estimates were corrected for optimism by Harrell's bootstrap, with every model fitted "
            "again in each resample."
        )
        return Validation("corrected", _CORRECTED, [said], [sources.HARRELL])

    def notes(self, plan: Resampling) -> Iterator[str]:
        if plan.count:
            yield _CHOSEN_BEFOREHAND


def _refittable(training: Training) -> Model:
    if not training.specification.learns:
        return Model(training.predictions)
    return Model(training.predictions, training.refitter(), fitted_here=True)
