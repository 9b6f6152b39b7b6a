"""Risks and scores from models with scikit-survival's protocol."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.measures.views import Predictions
from riskgain.models.learners.estimators import last_step
from riskgain.numerics.jit import Array

# Each row's curve has a value at every training time, so few are held at once.
_BATCH = 256
_TINY = np.finfo(float).tiny


def outcome_for(cohort: Cohort, code: int) -> Array:
    """One cause as a structured array of event and time, followed as far as regressions are."""
    assert cohort.time is not None
    outcome = np.empty(len(cohort), [("event", bool), ("time", float)])
    outcome["event"] = cohort.ends_in_fits(code)
    outcome["time"] = np.minimum(cohort.time, cohort.fit_until)
    return outcome


def why_no_curves(model: Any, features: Any) -> Exception | None:
    """A model may have the method and refuse it, as when it was fitted without a baseline."""
    try:
        curves_of(model, _some(features, 0, 1))
    except (AttributeError, NotImplementedError, ValueError) as error:
        return error
    return None


def curves_of(model: Any, features: Any) -> Sequence[Any]:
    """Each row's chance of staying free of the event, as a step function with the times `x`."""
    model, features = last_step(model, features)
    return list(model.predict_survival_function(features))


def scores_of(model: Any, features: Any) -> Array:
    """What it predicts, such that higher is worse."""
    model, features = last_step(model, features)
    scores = np.asarray(model.predict(features), float)
    # scikit-survival's regressions on time say here that they predict how long a patient lasts.
    return scores if getattr(model, "_predict_risk_score", True) else -scores


def risks_of(models: Sequence[Any], features: Any, horizons: Sequence[float]) -> Array:
    """The risks as (horizons, rows), from the event's model and any of the competing events."""
    risks = np.empty((len(horizons), len(features)))
    for start in range(0, len(features), _BATCH):
        causes = [curves_of(model, _some(features, start, _BATCH)) for model in models]
        times = np.array(horizons, float)
        if len(causes) > 1:
            times = np.unique(np.concatenate([times, *(f.x for own in causes for f in own)]))
            times = times[times <= max(horizons)]
        free = [np.array([_value(curve, times) for curve in own]) for own in causes]
        reached = 1 - free[0] if len(free) == 1 else _incidence(*free)
        risks[:, start : start + _BATCH] = reached[:, np.searchsorted(times, horizons)].T
    return np.clip(risks, 0, 1)


def _some(features: Any, start: int, count: int) -> Any:
    return getattr(features, "iloc", features)[start : start + count]


def _value(curve: Any, times: Array) -> Array:
    """Nobody has failed before its first time, and nobody fails after its last."""
    first, last = curve.x[0], curve.x[-1]
    return np.where(times < first, 1.0, curve(np.clip(times, first, last)))


def _incidence(event: Array, competing: Array) -> Array:
    """The event's cumulative incidence, from each cause's own curve: (rows, times)."""
    own, other = (-np.log(np.maximum(free, _TINY)) for free in (event, competing))
    failing = -np.diff(np.exp(-own - other), prepend=1)
    step, total = np.diff(own, prepend=0), np.diff(own + other, prepend=0)
    share = np.divide(step, total, out=np.zeros_like(step), where=total > 0)
    return np.cumsum(failing * share, axis=1)


def at_horizons(risks: Mapping[float, Array]) -> Predictions:
    """The predictions at the last of some horizons, which know those at the others."""
    return Predictions(risks[max(risks)][None], at_horizon=partial(_at, dict(risks)))


def _at(risks: Mapping[float, Array], horizon: float) -> Predictions:
    return Predictions(risks[horizon][None])
