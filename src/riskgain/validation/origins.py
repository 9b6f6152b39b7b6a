"""Where supplied risks came from, and so which of their tests are valid."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from riskgain.measures.calibration import is_own_fit
from riskgain.measures.views import View
from riskgain.models.specification import Training

FITTED_ON_THESE_ROWS = (
    "The risks were fitted on these rows, so the values are apparent (too good) and differences "
    "get no p-value. Pass the formulas as models= (--model) to have them corrected and tested."
)
_ASSUMED = (
    "This assumes that the models never saw these rows; say so with origin='held-out' "
    "(--origin), or else 'fitted-here'."
)


@dataclass(frozen=True)
class Origins:
    #: What the user said.
    stated: str | None
    #: The supplied models that were fitted on these rows, by the user's word or by their look.
    fitted_here: list[str]
    any_risks: bool

    def notes(self) -> Iterator[str]:
        if self.fitted_here and self.stated is None:
            names = ", ".join(map(repr, self.fitted_here))
            yield f"{names} fits these rows exactly. {FITTED_ON_THESE_ROWS}"
        elif self.fitted_here:
            yield FITTED_ON_THESE_ROWS
        elif self.stated is None and self.any_risks:
            yield _ASSUMED


def origins_of(trainings: Mapping[str, Training], stated: str | None) -> Origins:
    supplied = {name: own for name, own in trainings.items() if not own.specification.learns}
    risks = {name: own for name, own in supplied.items() if own.predictions.is_risk}
    if stated is not None:
        fitted_here = list(supplied) if stated == "fitted-here" else []
    else:
        views = {name: View(own.predictions, own.patients.masses) for name, own in risks.items()}
        fitted_here = [name for name, view in views.items() if is_own_fit(view)]
    return Origins(stated, fitted_here, bool(risks))
