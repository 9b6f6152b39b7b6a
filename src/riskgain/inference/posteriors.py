"""Likelihood ratios and posterior probabilities, with delta-method intervals.

Each comes as (3, values, ...): the estimate, then the lower and the upper limit.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import softmax

from riskgain.inference.intervals import critical_value
from riskgain.models.densities import Evidence
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import expit


def from_sample(
    evidence: Evidence, sizes: Array, prevalence: Array | None, level: float
) -> tuple[Array, Array]:
    """The posteriors, at these prevalences or else the sample's, and the likelihood ratios."""
    critical = critical_value(level)
    local = evidence if prevalence is None else reweighted(evidence, sizes, prevalence)
    equal = reweighted(evidence, sizes, np.ones(len(sizes)))
    return posteriors(local, critical), likelihood_ratios(equal, critical)


def from_figures(frequencies: Sequence[float], prevalence: Array) -> tuple[Array, Array]:
    """The same from how common a finding is in each group, which gives no limits."""
    count = len(prevalence)
    with np.errstate(divide="ignore", invalid="ignore"):
        logs, unknown = np.log([frequencies]), np.full((1, count, count), np.nan)
        chances = posteriors(Evidence(logs + np.log(prevalence), unknown, logs), 0)
        return chances, likelihood_ratios(Evidence(logs, unknown, logs), 0)


def reweighted(evidence: Evidence, sizes: Array, prevalence: Array) -> Evidence:
    """The evidence in a population of known prevalences.

    The sample's group sizes then drop out, and so does their share of the variance (Prentice and
    Pyke 1979).
    """
    shift = np.log(prevalence / sizes)
    return Evidence(
        evidence.logs + shift, evidence.covariance - np.diag(1 / sizes), evidence.centres + shift
    )


def _limits(
    centre: Array, gradient: Array, evidence: Evidence, critical: float
) -> tuple[Array, Array]:
    variance = np.einsum("v...g,vgh,v...h->v...", gradient, evidence.covariance, gradient)
    half = critical * np.sqrt(np.where(variance > 1e-14, variance, np.nan))
    return centre - half, centre + half


def likelihood_ratios(densities: Evidence, critical: float) -> Array:
    """The second group of each pair against the first, from evidence under equal prevalences."""
    pairs = list(combinations(range(densities.logs.shape[1]), 2))
    contrast = np.array(
        [np.eye(densities.logs.shape[1])[j] - np.eye(densities.logs.shape[1])[i] for i, j in pairs]
    )
    gradient = np.broadcast_to(contrast, (len(densities.logs), *contrast.shape))
    first, second = np.transpose(pairs)
    with np.errstate(invalid="ignore", over="ignore"):
        logs = densities.logs[:, second] - densities.logs[:, first]
        lower, upper = _limits(densities.centres @ contrast.T, gradient, densities, critical)
        return np.exp([logs, np.minimum(lower, logs), np.maximum(upper, logs)])


def posteriors(evidence: Evidence, critical: float) -> Array:
    """Each group's probability, with limits found on the logit scale."""
    own = np.eye(evidence.logs.shape[1], dtype=bool)
    others = np.where(own, -np.inf, evidence.centres[:, None, :])
    logit = evidence.centres - np.logaddexp.reduce(others, axis=2)
    with np.errstate(invalid="ignore"):
        lower, upper = map(expit, _limits(logit, own - softmax(others, axis=2), evidence, critical))
    estimate = softmax(evidence.logs, axis=1)
    return np.array([estimate, np.minimum(lower, estimate), np.maximum(upper, estimate)])
