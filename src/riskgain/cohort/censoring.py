"""Whether the data support a horizon, and whether censoring depends on the predictions."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import chdtrc, ndtri

from riskgain.cohort.coding import EVENT, NO_EVENT
from riskgain.cohort.cohort import Cohort
from riskgain.numerics.cox import RiskSets
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import maximise
from riskgain.numerics.ranks import rank
from riskgain.numerics.stratified import PartialLikelihood
from riskgain.numerics.sums import combine

_SIGNIFICANCE = 0.01
_MOST_STRATA = 10
_FOLLOWED_PER_STRATUM = 10
_STEEPEST = 10  # log relative hazard


def unsupported_horizon(cohort: Cohort, strata_labels: list[str]) -> str | None:
    """Why the data say nothing of the horizon, in some stratum or at all; None if they do."""
    if cohort.time is None or cohort.horizon is None or not (cohort.codes == EVENT).any():
        return None
    horizon, last = cohort.horizon, cohort.time[-1]
    first = cohort.time[np.argmax(cohort.codes == EVENT)]
    if not first <= horizon <= last:
        return (
            f"The horizon {horizon:g} is {'past all follow-up' if horizon > last else 'too early'}"
            f": the first event is at {first:g} and the last follow-up at {last:g}. Choose a "
            "horizon between them, in the unit of the time column."
        )
    for stratum, label in enumerate(strata_labels):
        rows = np.flatnonzero(cohort.strata == stratum)
        if rows.size and cohort.lost[rows[-1]]:
            return (
                f"Nobody in the censoring stratum {label!r} is followed to the horizon "
                f"{horizon:g}: its last follow-up is at {cohort.time[rows[-1]]:g}. Merge it with "
                "another stratum, or choose an earlier horizon."
            )
    return None


def stratify_by_dependence(cohort: Cohort, midranks: list[Array]) -> tuple[Cohort, float | None]:
    """Test whether censoring depends on some ranks. If it does, give the cohort strata along them,
    and hazards of loss within those.

    Returns the cohort, and the p-value of the Cox score test.
    """
    if cohort.time is None or cohort.horizon is None or not (cohort.censored and midranks):
        return cohort, None
    p_value = _test(cohort, np.array([ranks / ranks.max() - 0.5 for ranks in midranks]))
    if p_value >= _SIGNIFICANCE:
        return cohort, p_value
    # Unlike ranks, normal scores set apart the extreme rows, which are lost the most.
    scores = ndtri(np.clip(np.array(midranks) / len(cohort), 1e-9, 1 - 1e-9))
    score, information = _score_and_information(cohort, scores)
    slopes = _pseudo_inverse(cohort, information)[0] @ score
    direction = combine(slopes[None], scores[None])[0]
    strata = _strata_along(cohort, direction)
    hazards = _hazards_along(cohort, direction, strata)
    return replace(cohort, strata=strata, loss_hazards=hazards), p_value


def _weights(cohort: Cohort) -> Array:
    return np.ones((1, len(cohort))) if cohort.weights is None else cohort.weights[None]


def _score_and_information(cohort: Cohort, columns: Array) -> tuple[Array, Array]:
    """Those of a Cox model of censoring, where the columns have no effect."""
    ones, zero = np.ones((1, len(cohort))), np.zeros((1, len(columns)))
    risk_sets = cohort.risk_sets(NO_EVENT)
    _, score, information = risk_sets.derivatives(
        columns, _weights(cohort), ones, zero, np.arange(1)
    )
    return score[0], information[0]


def _test(cohort: Cohort, columns: Array) -> float:
    score, variance = _score_and_information(cohort, columns)
    # Clusters are left aside: a few could never show dependence, and spare strata cost little.
    if cohort.weights is not None:
        zero = np.zeros(len(columns))
        shares = cohort.risk_sets(NO_EVENT).score_residuals(columns, cohort.weights, zero)
        variance = shares @ shares.T
    inverse, df = _pseudo_inverse(cohort, variance)
    return float(chdtrc(df, score @ inverse @ score)) if df else 1.0


def _strata_along(cohort: Cohort, direction: Array) -> Array | None:
    """As many quantile groups as leave enough rows followed to the horizon in each."""
    shares = rank(direction[None]).midranks()[0] / len(cohort)
    followed = ~cohort.within_horizon
    for count in range(_MOST_STRATA, 1, -1):
        strata = (shares * count).astype(np.uint16)
        used = np.bincount(strata, minlength=count) > 0
        enough = np.bincount(strata[followed], minlength=count) >= _FOLLOWED_PER_STRATUM
        if used.sum() > 1 and enough[used].all():
            return (np.cumsum(used) - 1).astype(np.uint16)[strata]
    return None


def _hazards_along(cohort: Cohort, direction: Array, strata: Array | None) -> Array | None:
    """Each row's relative hazard of loss, by a Cox model within the strata; None if it has none."""
    time, ones = cohort.time, np.ones((1, len(cohort)))
    assert time is not None

    def risk_sets(rows: Array | None) -> RiskSets:
        return (
            cohort.risk_sets(NO_EVENT) if rows is None else RiskSets(time[rows], cohort.lost[rows])
        )

    groups = None if strata is None else [np.flatnonzero(strata == s) for s in np.unique(strata)]
    if all(np.ptp(direction[rows]) < 1e-9 for rows in groups or [np.arange(len(cohort))]):
        return None
    likelihood = PartialLikelihood(direction[None], risk_sets, groups)
    derivatives = partial(likelihood.derivatives, _weights(cohort), ones)
    fit = maximise(derivatives, np.zeros((1, 1)), np.abs(direction).max(keepdims=True))
    if fit.diverged[0] or fit.unconverged[0] or fit.singular[0]:
        return None
    return np.exp(np.clip(fit.coefficients[0, 0] * direction, -_STEEPEST, _STEEPEST))


def hazards_of_loss(cohort: Cohort) -> Array:
    """Each row's cumulative hazard of being lost by the horizon, by Breslow's baselines."""
    relative, w = cohort.loss_hazards, _weights(cohort)[0]
    assert relative is not None
    strata = np.zeros(len(cohort), np.uint16) if cohort.strata is None else cohort.strata
    baselines = np.zeros(int(strata.max()) + 1)
    for stratum in range(len(baselines)):
        latest_first = np.flatnonzero(strata == stratum)[::-1]
        at_risk = np.cumsum(w[latest_first] * relative[latest_first])
        baselines[stratum] = (w[latest_first] / at_risk) @ cohort.lost[latest_first]
    return relative * baselines[strata]


def describe_censoring(cohort: Cohort, p_value: float | None, given: str | None) -> str | None:
    """A sentence on how censoring was allowed for. `given` names the user's strata."""
    if cohort.time is None or cohort.horizon is None:
        return None
    if not cohort.censored:
        return "Nobody was censored before the horizon."
    opening = "Censoring was allowed for by inverse Kaplan–Meier weights"
    if given:
        return f"{opening}, within each level of {given}."
    if p_value is None:
        return f"{opening}, from one curve for all patients."
    test = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    if cohort.loss_hazards is not None:
        opening = "Censoring was allowed for by inverse weights from a Cox model of censoring"
    if cohort.strata is not None:
        count = int(cohort.strata.max()) + 1
        return f"{opening}, within {count} strata, as it depends on the predictions ({test})."
    if p_value < _SIGNIFICANCE:
        return (
            f"{opening}, with one baseline. It depends on the predictions ({test}), but too few "
            "patients reach the horizon for strata: an earlier horizon would be less biased."
        )
    return f"{opening}, from one curve (dependence on the predictions: {test})."


def _pseudo_inverse(cohort: Cohort, matrix: Array) -> tuple[Array, int]:
    sizes, axes = np.linalg.eigh(matrix)
    kept = sizes > 1e-9 * _weights(cohort)[0, cohort.lost].sum()
    return (axes[:, kept] / sizes[kept]) @ axes[:, kept].T, int(kept.sum())
