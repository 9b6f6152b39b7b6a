"""Two causes' baseline hazards in a few steps that give nearly the same cumulative incidence.

The steps at single events would tell each patient's relative hazard. A run of events is replaced by
two steps with the same totals, which also keep how much of one cause comes before the other.
"""

from itertools import pairwise

import numpy as np

from riskgain.numerics.bands import FEWEST
from riskgain.numerics.incidence import cumulative_incidence
from riskgain.numerics.jit import Array

# The error in a risk that is aimed for, and that for which even short runs are used.
_AIM, _LARGEST = 1e-4, 7e-4
_TRIED_ROWS = 2000
# New patients may lie this far beyond the old ones, on the scale of the log hazard.
_BEYOND = 0.5


def coarsened(steps: Array, eta: Array) -> Array:
    """Few (2, k) steps in place of (2, times), for rows with linear predictors like (2, n)."""
    times = steps.shape[1]
    if not (steps[0].any() and steps[1].any() and eta.size):
        return steps.sum(axis=1, keepdims=True)
    tried = _hardest_rows(eta)
    exact = cumulative_incidence(tried, steps)
    runs, shortest = 2, FEWEST
    while shortest > 1:
        coarse = _joined(steps, _boundaries(steps, runs, shortest))
        error = np.abs(cumulative_incidence(tried, coarse) - exact).max()
        finest = runs * shortest >= 2 * times
        if error < (_LARGEST if finest else _AIM):
            return coarse
        runs, shortest = (runs, shortest - 1) if finest else (2 * runs, shortest)
    return steps


def _hardest_rows(eta: Array) -> Array:
    some = eta[:, :: max(1, eta.shape[1] // _TRIED_ROWS)]
    ways = (eta[0], eta[1], eta[0] + eta[1], eta[0] - eta[1])
    ends = eta[:, [pick(way) for way in ways for pick in (np.argmin, np.argmax)]]
    return np.ascontiguousarray(np.hstack([some, ends, ends + _BEYOND]))


def _boundaries(steps: Array, runs: int, shortest: int) -> list[int]:
    """Runs grow with time, since the patients whose risk bends most have their events first."""
    times = steps.shape[1]
    progress = np.sqrt(np.cumsum(steps.sum(axis=0)))
    found = [0]
    for wanted in np.searchsorted(progress, np.linspace(0, progress[-1], runs + 1)[1:-1]):
        if found[-1] + shortest <= wanted <= times - shortest:
            found.append(int(wanted))
    return [*found, times]


def _joined(steps: Array, boundaries: list[int]) -> Array:
    halves = []
    for start, stop in pairwise(boundaries):
        own, other = steps[:, start:stop]
        totals = np.array([own.sum(), other.sum()])
        # The share of the other cause's hazard that has passed, on average, when the event comes.
        passed = own @ (np.cumsum(other) - other / 2) / totals.prod() if totals.all() else 0.5
        first = totals * np.clip([1 - passed, passed], 0, 1)
        halves += [first, totals - first]
    return np.stack(halves, axis=1)
