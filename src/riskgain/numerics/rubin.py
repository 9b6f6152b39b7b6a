"""The rules that combine estimates and tests from m imputed sets.

Each test gives k·F and the F's second degrees of freedom, so that it reads as a chi-square on k.
"""

import numpy as np

from riskgain.numerics.jit import Array


def rubin_df(
    within: Array | float, added: Array | float, m: int, complete: Array | float = np.inf
) -> Array:
    """Barnard and Rubin's degrees of freedom. `added` is the variance that the gaps add."""
    with np.errstate(all="ignore"):
        share = np.nan_to_num(np.divide(added, np.add(within, added)))
        observed = (1 - share) * complete * (1 - 2 / (np.asarray(complete) + 3))
        df = 1 / (share**2 / (m - 1) + np.where(np.isinf(complete), 0, 1 / observed))
    return np.where(share > 0, np.maximum(df, 1), complete)


def d4(mean_ratio: float, stacked_ratio: float, k: int, m: int) -> tuple[float, float]:
    """Chan and Meng's test, from the mean likelihood ratio and the stacked sets' over m."""
    t = k * (m - 1)
    r = max(0.0, (m + 1) * (mean_ratio - stacked_ratio) / t)
    return stacked_ratio / (1 + r), t * (1 + 1 / r) ** 2 if r > 1e-12 else np.inf


def d1(effect: Array, within: Array, between: Array, m: int) -> tuple[float, float]:
    """Li, Raghunathan and Rubin's Wald test of a mean effect."""
    k = len(effect)
    if np.linalg.matrix_rank(within) < k:
        return np.nan, np.inf
    r = (1 + 1 / m) * float(np.trace(np.linalg.solve(within, between))) / k
    statistic, t = float(effect @ np.linalg.solve(within, effect)) / (1 + r), k * (m - 1)
    if r <= 1e-12:
        return statistic, np.inf
    if t > 4:
        return statistic, 4 + (t - 4) * (1 + (1 - 2 / t) / r) ** 2
    return statistic, t * (1 + 1 / k) * (1 + 1 / r) ** 2 / 2


def d2(statistics: Array, k: float) -> tuple[float, float]:
    """Li, Meng, Raghunathan and Rubin's test, from nothing but each set's chi-square."""
    m = len(statistics)
    r = (1 + 1 / m) * float(np.sqrt(statistics).var(ddof=1))
    statistic = max(float(statistics.mean()) - k * r * (m + 1) / (m - 1), 0.0) / (1 + r)
    return statistic, k ** (-3 / m) * (m - 1) * (1 + 1 / r) ** 2 if r > 1e-12 else np.inf
