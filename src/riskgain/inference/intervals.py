"""From influence values or resamples to standard errors, intervals and p-values."""

import math

import numpy as np
from scipy.special import chdtrc, expit, fdtrc, logit, ndtr, ndtri, stdtr, stdtrit

from riskgain.cohort.cohort import Masses
from riskgain.measures.views import Nesting
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import binned_sums, class_squares


def critical_value(level: float, df: float = np.inf) -> float:
    tail = (1 + level) / 2
    return float(ndtri(tail) if np.isinf(df) else stdtrit(df, tail))


def two_sided(z: Array, df: float = np.inf) -> Array:
    return 2 * (ndtr(-np.abs(z)) if np.isinf(df) else stdtr(df, -np.abs(z)))


def chi_square_p(statistic: Array, df: Array, units_df: float = np.inf) -> Array:
    """The p-value of a chi-square; or, if its variance came from clusters, of Hotelling's T²."""
    with np.errstate(all="ignore"):
        if np.isinf(units_df):
            p = chdtrc(df, statistic)
        else:
            p = fdtrc(df, units_df - df + 1, statistic * (units_df - df + 1) / (units_df * df))
    return np.where(df >= 1, p, np.nan)


def f_test_p(statistic: Array, df: Array, denominator: float) -> Array:
    """The p-value of a statistic that is `df` times an F."""
    if np.isinf(denominator):
        return chi_square_p(statistic, df)
    return np.asarray(fdtrc(df, denominator, statistic / df))


def nested_p(nesting: Nesting, by_ratio: bool) -> float:
    """The p-value of the likelihood-ratio test of nested models, or else of their Wald test."""
    if by_ratio:
        statistic, df = np.array([nesting.likelihood_ratio, nesting.df], float)
        return float(f_test_p(statistic, df, nesting.ratio_denominator))
    statistic, df = np.array([nesting.wald, nesting.wald_df or nesting.df], float)
    if np.isinf(nesting.units_df):
        return float(f_test_p(statistic, df, nesting.wald_denominator))
    return float(chi_square_p(statistic, df, nesting.units_df))


def log_p_value(p_value: float, statistic: float, df: int) -> float:
    """The log of a chi-square's p-value, also where that is too small to hold."""
    if p_value > 1e-300:
        return math.log(p_value)
    return -statistic / 2 + (df / 2 - 1) * math.log(statistic / 2) - math.lgamma(df / 2)


def variance(masses: Masses, influence: Array, unbiased: bool) -> Array:
    """The variance from a block of influence values. `unbiased` uses n − 1 within each class."""
    cohort, terms = masses.cohort, masses.by_unit(influence)
    if cohort.clusters is not None or not unbiased:
        return np.einsum("bn,bn->b", terms, terms)
    if cohort.labels:
        sizes = cohort.class_sizes
        squares = binned_sums(masses.classes, np.square(terms), len(sizes))[0]
        return squares @ (sizes / np.maximum(sizes - 1, 1))
    events, nonevents, neither, *counts = class_squares(terms, masses.signed)
    factors = [count / np.maximum(count - 1, 1) for count in counts]
    return events * factors[0] + nonevents * factors[1] + neither


def variance_df(terms: Array) -> float:
    """Satterthwaite's degrees of freedom for the sum of some independent terms' squares.

    They are about as many as the terms if those are normal, and fewer if a few terms stand out.
    """
    squares = np.square(terms)
    excess = np.square(squares / squares.sum()).sum() - 1 / len(terms)
    return float(2 / excess) if excess > 0 else np.inf


def on_logit_scale(estimate: Array, se: Array, critical: Array | float) -> tuple[Array, Array]:
    """An interval that is symmetric in log odds; at 0 or 1, where there are none, a plain one."""
    inside = (estimate > 0) & (estimate < 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        centre, half = logit(estimate), critical * se / (estimate * (1 - estimate))
        lower = np.where(inside, expit(centre - half), estimate - critical * se)
        return lower, np.where(inside, expit(centre + half), estimate + critical * se)


def wilson(estimate: Array, se: Array, critical: Array | float) -> tuple[Array, Array]:
    """Wilson's interval for a proportion, at the sample size that its variance implies."""
    shrink = critical**2 * se**2 / (estimate * (1 - estimate))
    centre = (estimate + shrink / 2) / (1 + shrink)
    half = np.sqrt((critical * se) ** 2 + shrink**2 / 4) / (1 + shrink)
    return centre - half, centre + half


def moments(deviations: Array) -> tuple[Array, Array, Array]:
    """The number, mean and standard deviation of each column's values that are not NaN."""
    count = np.isfinite(deviations).sum(axis=0)
    mean = np.nansum(deviations, axis=0) / count
    spread = np.nansum(np.square(deviations - mean), axis=0) / np.maximum(count - 1, 0)
    return count, mean, np.sqrt(spread)


def percentiles(deviations: Array, critical: float) -> tuple[Array, Array]:
    """The tails of each column that lie `critical` standard errors out, were it normal."""
    ordered, count = np.sort(deviations, axis=0), np.isfinite(deviations).sum(axis=0)
    last = np.maximum(count - 1, 0)
    places = np.clip(ndtr(np.array([[-critical], [critical]])) * (count + 1) - 1, 0, last)
    below = np.floor(places).astype(int)
    low = np.take_along_axis(ordered, below, axis=0)
    high = np.take_along_axis(ordered, np.minimum(below + 1, last), axis=0)
    lower, upper = low + (places - below) * (high - low)
    return lower, upper


def equal_means_test(estimates: Array, covariance: Array) -> tuple[float, int]:
    """The Wald chi-square, and its degrees of freedom, that some estimates share one value."""
    contrast = np.diff(np.eye(len(estimates)), axis=0)
    gaps, spread = contrast @ estimates, contrast @ covariance @ contrast.T
    statistic = gaps @ np.linalg.pinv(spread, hermitian=True) @ gaps
    return float(statistic), int(np.linalg.matrix_rank(spread, hermitian=True))


def step_adjusted(p_values: Array, false_discovery: bool) -> Array:
    """Benjamini and Hochberg's q-values, or else Holm's adjusted p-values."""
    order, count = np.argsort(p_values), len(p_values)
    adjusted = np.empty(count)
    if false_discovery:
        scaled = p_values[order] * count / np.arange(1, count + 1)
        adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    else:
        adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(count, 0, -1))
    return np.minimum(adjusted, 1)
