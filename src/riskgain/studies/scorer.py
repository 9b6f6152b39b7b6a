"""`scorer`: any measure of one model, for scikit-learn's searches and cross-validation."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.outcomes import Binary, Outcome, Survival
from riskgain.cohort.selection import Design
from riskgain.errors import InputError, suggestion
from riskgain.measures import catalogue
from riskgain.measures.declare import HORIZON, RISKS, TIMES, Measure
from riskgain.models.learners import survival
from riskgain.models.learners.classifiers import chances_of, event_class
from riskgain.numerics.jit import Array
from riskgain.studies import functions
from riskgain.tables.columns import Column
from riskgain.typing import Code

_OPTIONS = ("at", "prevalence", "specificity", "sensitivity", "standardize", "recalibrate")


def scorer(
    measure: str,
    *,
    at: float | None = None,
    horizon: float | None = None,
    event: Code | None = None,
    prevalence: float | None = None,
    specificity: float | tuple[float, float] | None = None,
    sensitivity: tuple[float, float] | None = None,
    standardize: bool | None = None,
    recalibrate: bool | None = None,
) -> "Scorer":
    """A measure as a `scoring=` for scikit-learn. Higher is better, so a loss is negated.

    Args:
        measure: The id of a measure of one model, such as "net_benefit" or "brier".
        at: The threshold, for a measure that has one.
        horizon: For a survival model, the time of its risks. Its `y` is scikit-survival's
            structured array of event and time.
        event: The event's value in `y`, unless that is 0/1, true/false or yes/no.
        prevalence: For a case-control study, the population's risk.
        specificity: As in `detection_rate` and `pauc`.
        sensitivity: As in `pauc`.
        standardize: As in `pauc`.
        recalibrate: As in the measures of predictiveness.

    Returns:
        What scikit-learn calls with an estimator, `X`, `y` and any `sample_weight`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.naive_bayes import GaussianNB
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> benefit = rg.scorer("net_benefit", at=0.2)
    >>> scores = cross_val_score(GaussianNB(), pima[["glu", "bmi"]], pima["type"], scoring=benefit)
    >>> print(f"{scores.mean():.2f}")
    0.20
    """
    options = {name: own for name, own in locals().items() if name in _OPTIONS and own is not None}
    declared = _declared(measure)
    for option in options.keys() - inspect.signature(getattr(functions, measure)).parameters.keys():
        raise InputError(f"{option}= does not apply to a scorer of {measure}. Leave it out.")
    if horizon is not None:
        horizon = checks.number("horizon", horizon)
    timed = horizon is not None or TIMES in declared.needs
    if timed and event is not None:
        raise InputError("event= is for a classifier. A survival model's y says who had the event.")
    found = Scorer(measure, horizon, event, options)
    # A search turns a scorer's errors into NaN, so the options are tried here.
    status = np.arange(40) % 3 > 0
    time = np.linspace(0.05, 2, 40) * (horizon or 1)
    trial = Survival(time, status, horizon, censoring="marginal") if timed else Binary(status)
    found.value(trial, np.linspace(0.9, 0.1, 40), None)
    return found


def _declared(measure: str) -> Measure:
    suitable = {
        name: own
        for name, own in catalogue(False).items()
        if own.kind == "estimate" and own.better and not own.pair and name in functions.__all__
    }
    if measure not in suitable:
        raise InputError(
            f"A scorer needs a measure of one model with a better direction, and {measure!r} is "
            f"not one. {suggestion(str(measure), suitable)}"
        )
    return suitable[measure]


@dataclass(frozen=True, eq=False)
class Scorer:
    """What `scorer` returns."""

    measure: str
    horizon: float | None
    event: Code | None
    options: dict[str, Any]

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        is_timed = len(getattr(getattr(y, "dtype", None), "names", None) or ()) == 2
        outcome, values = (self._timed if is_timed else self._binary)(estimator, X, y)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        return self.value(outcome, values, weights)

    def value(self, outcome: Outcome, values: Array, weights: Array | None) -> float:
        """The measure, with the sign that makes higher better."""
        function = getattr(functions, self.measure)
        unresampled = {"bootstrap": 0} if self._declared.interval != "none" else {}
        estimate = function(
            outcome, values, weights=weights, **unresampled, **self.options
        ).estimate
        if estimate is None:
            return np.nan
        return float(estimate if self._declared.better == "higher" else -estimate)

    @property
    def _declared(self) -> Measure:
        return catalogue(False)[self.measure]

    def _binary(self, estimator: Any, X: Any, y: Any) -> tuple[Outcome, Array]:
        if self.horizon is not None:
            raise InputError(
                "horizon= needs y as a structured array of event and time. For a classifier, "
                "leave it out."
            )
        outcome, name = Binary(np.ravel(y), self.event), type(estimator).__name__
        design = Design(outcome, {"outcome": Column("y", outcome.x)}, None)
        place = event_class(name, estimator.classes_, design)
        if hasattr(estimator, "predict_proba"):
            return outcome, chances_of(name, estimator, X, place)
        if RISKS in self._declared.needs:
            raise InputError(f"{self.measure} needs risks, and {name} has no predict_proba.")
        return outcome, (1 if place else -1) * estimator.decision_function(X)

    def _timed(self, estimator: Any, X: Any, y: Any) -> tuple[Outcome, Array]:
        status, time = (y[field] for field in y.dtype.names)
        # Every candidate must be judged with the same censoring weights.
        outcome = Survival(time, status, self.horizon, censoring="marginal")
        needs = self._declared.needs
        if self.horizon is None and (HORIZON in needs or RISKS in needs):
            raise InputError(f"{self.measure} of a survival model needs horizon= in rg.scorer.")
        if self.horizon is not None and (
            RISKS in needs or survival.why_no_curves(estimator, X) is None
        ):
            return outcome, survival.risks_of([estimator], X, [self.horizon])[0]
        return outcome, survival.scores_of(estimator, X)

    def get_metadata_routing(self) -> Any:
        """Asks scikit-learn for the weights, where it routes metadata."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """And where it does not, a search with several scorers asks each of them this."""
        return True
