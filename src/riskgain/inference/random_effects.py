"""Random-effects pooling of estimates from several sites."""

from typing import NamedTuple

import numpy as np

from riskgain.inference import intervals
from riskgain.numerics.jit import Array

#: With fewer, the range at a new site has no degrees of freedom.
FEWEST_SITES = 3


class Pooled(NamedTuple):
    """The mean over sites with its interval, and the range to expect at a new one."""

    estimate: float
    lower: float
    upper: float
    prediction_lower: float
    prediction_upper: float
    se: float
    p_value: float
    #: The standard deviation between sites, and its share of the variance.
    tau: float
    i2: float


def pool(estimates: Array, variances: Array, level: float) -> Pooled:
    """By REML, with the larger of the ordinary and Hartung and Knapp's variance."""
    count, between = len(estimates), between_variance(estimates, variances)
    weights = 1 / (variances + between)
    mean = weights @ estimates / weights.sum()
    scatter = weights @ np.square(estimates - mean) / (count - 1)
    variance = max(scatter, 1) / weights.sum()
    half = intervals.critical_value(level, count - 1) * np.sqrt(variance)
    reach = intervals.critical_value(level, count - 2) * np.sqrt(between + variance)
    precisions = 1 / variances
    typical = (count - 1) / (precisions.sum() - precisions @ precisions / precisions.sum())
    return Pooled(
        *(mean, mean - half, mean + half, mean - reach, mean + reach),
        se=np.sqrt(variance),
        p_value=float(intervals.two_sided(mean / np.sqrt(variance), count - 1)),
        tau=np.sqrt(between),
        i2=between / (between + typical),
    )


def between_variance(estimates: Array, variances: Array) -> float:
    """The REML estimate. Its likelihood may have two peaks, so a grid closes in on the higher."""
    widest = 2 * np.ptp(estimates) + 1e-300
    grid = np.r_[0, widest * np.geomspace(1e-6, 1, 100)]
    for _ in range(7):
        totals = variances + np.square(grid)[:, None]
        precision = (1 / totals).sum(axis=1)
        means = (estimates / totals).sum(axis=1) / precision
        misfit = np.square(estimates - means[:, None]) / totals + np.log(totals)
        best = int((misfit.sum(axis=1) + np.log(precision)).argmin())
        if grid[best] == 0:
            return 0.0
        tau = grid[best]
        grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 21)
    return float(tau**2)
