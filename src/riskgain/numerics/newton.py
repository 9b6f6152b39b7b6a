"""Newton's method for a block of concave log-likelihoods at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from riskgain.numerics.jit import Array

#: Takes coefficients and the resamples they belong to; gives log-likelihood, score, information.
Derivatives = Callable[[Array, Array], tuple[Array, Array, Array]]

# Bounds on the squared error, in standard errors, that the last step may leave. With none, steps
# go on until the likelihood is flat.
EXACT = 0.0
FOR_RESAMPLES = 1e-3
_FLAT = 1e-10
_ITERATIONS = 100


@dataclass(frozen=True)
class Solution:
    """The maximum of each likelihood."""

    coefficients: Array
    log_likelihood: Array
    information: Array
    #: The likelihood has no maximum and rises along `direction`: the data are separated.
    diverged: Array
    direction: Array
    #: The iterations ran out while the likelihood was still rising.
    unconverged: Array
    #: The rows at hand say nothing of some direction, as when a category is absent.
    singular: Array

    @property
    def warm_start(self) -> Array | None:
        """Where a refit may start: at the first resample's coefficients, if they are finite."""
        return None if self.diverged[0] else self.coefficients[0]


def maximise(
    derivatives: Derivatives,
    start: Array,
    reach: Array,
    tolerance: float = EXACT,
    neutral: Array | float = 0.0,
) -> Solution:
    """Climb from `start`, halving any step that goes downhill.

    `reach` is the largest size of each coefficient's column. A step that gains nothing, yet moves
    some row's predictor far, shows separation. Directions that the data do not inform are set to
    their value in `neutral`, so that nothing of a warm start leaks into them.
    """
    block, size = start.shape
    beta, step = start.copy(), np.zeros((block, size))
    best, information = np.full(block, -np.inf), np.zeros((block, size, size))
    diverged, singular, unconverged = np.zeros((3, block), bool)
    active, last_gain = np.arange(block), np.full(block, np.inf)
    for iteration in range(_ITERATIONS):
        value, score, curvature = derivatives(beta[active], active)
        sound = np.isfinite(value + score.sum(axis=1) + curvature.sum(axis=(1, 2)))
        uphill = sound & (value >= best[active] - 1e-11 * (1 + np.abs(best[active])))
        back, ahead = active[~uphill], active[uphill]
        step[back] /= 2
        beta[back] -= step[back]

        sizes, axes = np.linalg.eigh(curvature[uphill])
        informed = sizes > 1e-13 * sizes.max(axis=1, keepdims=True, initial=1e-200)
        along = np.einsum("bij,bi->bj", axes, score[uphill])
        moves = along / np.where(informed, sizes, np.inf)
        gain = (moves * along).sum(axis=1)
        if iteration == 0 and not informed.all():
            singular[ahead] = ~informed.all(axis=1)
            stale = np.einsum("bij,bi->bj", axes, beta[ahead] - neutral) * ~informed
            beta[ahead] -= np.einsum("bij,bj->bi", axes, stale)
        step[ahead] = np.einsum("bij,bj->bi", axes, moves)
        beta[ahead] += step[ahead]
        best[ahead], information[ahead] = value[uphill], curvature[uphill]

        moved = np.abs(step[ahead]) @ reach
        far = moved > 0.5
        # Far out, the information along a separating direction drowns in rounding error.
        flat = gain < np.maximum(_FLAT, 1e-11 * np.abs(value[uphill]))
        # The information changes by at most the share `moved` along the step.
        near = flat | (gain * (moved / 2) ** 2 < tolerance)
        # Separation loses gain at a steady rate. A sudden fall is convergence, with an outlier.
        done = np.where(far, flat & (gain > 0.01 * last_gain[ahead]), near)
        last_gain[ahead] = gain
        diverged[ahead] = done & far
        best[ahead[done]] += gain[done] / 2
        active = np.concatenate([back[np.isfinite(best[back])], ahead[~done]])
        if not len(active):
            break
    # Coefficients this large that still climb have met the limits of floating point.
    diverged[active] = np.abs(beta[active]) @ reach > 100
    step[active] = beta[active]
    unconverged[active] = ~diverged[active]
    unconverged |= ~np.isfinite(best)
    return Solution(beta, best, information, diverged, step, unconverged, singular)
