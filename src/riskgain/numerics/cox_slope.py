"""Cox and Fine–Gray regression on one column, for a block of resamples.

One column's third derivative costs little, and with it most resamples need a single pass.
"""

from typing import NamedTuple

import numpy as np

from riskgain.numerics.jit import Array, inlined, kernel

_ITERATIONS = 60
# In standard deviations of the column: the longest step, and a slope that means separation.
_LONGEST_STEP, _ENDLESS = 2.0, 50.0


class FollowUp(NamedTuple):
    """Rows sorted by time, with events first and censored rows last at each."""

    #: The rows that fail, the index of each one's time, and the first row at risk at each time.
    events: Array
    slots: Array
    starts: Array
    #: For Fine and Gray's model: who has a competing event, who is censored, and each row's
    #: censoring curve. For Cox's, all three are empty.
    competing: Array
    lost: Array
    curves: Array


def fit_slope(
    x: Array, weights: Array, counts: Array, follow_up: FollowUp, start: float, tolerance: float
) -> Array:
    """The slope for each resample, or NaN if it has no finite one. `x` has a mean of 0.

    `tolerance` bounds the squared error, in standard errors.
    """
    block = max(len(x), len(weights))
    spread = np.broadcast_to(np.sqrt(np.einsum("bn,bn->b", x, x) / x.shape[1]), block)
    beta, active = np.full(block, start), np.arange(block)
    below, above = np.full(block, -np.inf), np.full(block, np.inf)
    for iteration in range(_ITERATIONS):
        if iteration == 0:
            eta = start * x
        else:
            eta = beta[active, None] * (x if len(x) == 1 else x[active])
        relative = np.exp(eta.clip(-300, 300, out=eta), out=eta)
        score, information, skew = _derivatives(x, relative, weights, counts, active, *follow_up)
        now, scale = beta[active], spread[active]
        below[active] = np.where(score > 0, now, below[active])
        above[active] = np.where(score < 0, now, above[active])
        newton = score / information
        # Halley's step, unless it is far from Newton's.
        step = newton / np.clip(1 + newton * skew / (2 * information), 0.5, 2)
        step = np.clip(step, -_LONGEST_STEP / scale, _LONGEST_STEP / scale)
        size = np.abs(step) * np.maximum(scale, np.abs(skew / information))
        done = (size < 1e-5) | (step**2 * information * size**4 < tolerance) & (size < 0.3)
        overshot = ~done & ((now + step <= below[active]) | (now + step >= above[active]))
        beta[active] = np.where(overshot, (below[active] + above[active]) / 2, now + step)
        failed = ~(information > 1e-10 * scale**2) | ~(np.abs(beta[active]) * scale < _ENDLESS)
        beta[active[failed]] = np.nan
        active = active[~(done | failed)]
        if not len(active):
            break
    beta[active] = np.nan
    return beta


@inlined
def _add_moments(sums: Array, place: int, mass: float, x: float) -> None:
    for power in range(4):
        sums[place, power] += mass
        mass *= x


@kernel
def _derivatives(
    columns: Array,
    relatives: Array,
    weights: Array,
    counts: Array,
    resamples: Array,
    events: Array,
    slots: Array,
    starts: Array,
    competing: Array,
    lost: Array,
    curves: Array,
) -> Array:
    """The score, the information and the information's derivative: (3, resamples)."""
    found, times = np.zeros((3, len(resamples))), len(starts)
    at_risk = np.empty((times, 4))
    for r in range(len(resamples)):
        x, relative = columns[resamples[r] % len(columns)], relatives[r % len(relatives)]
        weight, count = weights[resamples[r] % len(weights)], counts[resamples[r] % len(counts)]
        s0 = s1 = s2 = s3 = 0.0
        stop = len(x)
        for t in range(times - 1, -1, -1):
            for row in range(starts[t], stop):
                i = np.uint64(row)
                mass = weight[i] * relative[i]
                s0, s1 = s0 + mass, s1 + mass * x[i]
                s2, s3 = s2 + mass * x[i] * x[i], s3 + mass * x[i] * x[i] * x[i]
            at_risk[t, 0], at_risk[t, 1], at_risk[t, 2], at_risk[t, 3] = s0, s1, s2, s3
            stop = starts[t]
        if len(competing):
            _keep_competing(at_risk, x, relative, weight, starts, competing, lost, curves)
        score = information = skew = 0.0
        e = 0
        for t in range(times):
            f0 = f1 = f2 = f3 = failed = drawn = 0.0
            while e < len(events) and slots[e] == t:
                i = events[e]
                mass = weight[i] * relative[i]
                f0, f1 = f0 + mass, f1 + mass * x[i]
                f2, f3 = f2 + mass * x[i] * x[i], f3 + mass * x[i] * x[i] * x[i]
                failed, drawn, score = (
                    failed + weight[i],
                    drawn + count[i],
                    score + weight[i] * x[i],
                )
                e += 1
            # Efron's ties for Cox's model, and Breslow's for Fine and Gray's.
            ties = min(int(drawn), 1) if len(competing) else int(drawn)
            for k in range(ties):
                share, mass = k / ties, failed / ties
                inverse = 1 / (at_risk[t, 0] - share * f0)
                m1 = (at_risk[t, 1] - share * f1) * inverse
                m2 = (at_risk[t, 2] - share * f2) * inverse
                m3 = (at_risk[t, 3] - share * f3) * inverse
                score -= mass * m1
                information += mass * (m2 - m1 * m1)
                skew += mass * (m3 - 3 * m1 * m2 + 2 * m1 * m1 * m1)
        found[0, r], found[1, r], found[2, r] = score, information, skew
    return found


@kernel
def _keep_competing(
    at_risk: Array,
    x: Array,
    relative: Array,
    weight: Array,
    starts: Array,
    competing: Array,
    lost: Array,
    curves: Array,
) -> None:
    """Add the rows with an earlier competing event, whose weights shrink as others are censored."""
    count = 0
    for i in range(len(x)):
        count = max(count, curves[i] + 1)
    left, carried, total = np.zeros(count), np.zeros((count, 4)), np.zeros((1, 4))
    for i in range(len(x)):
        left[curves[i]] += weight[i]
    start = 0
    for t in range(len(starts)):
        for i in range(start, starts[t]):
            curve = curves[i]
            if competing[i]:
                _add_moments(carried, curve, weight[i] * relative[i], x[i])
                _add_moments(total, 0, weight[i] * relative[i], x[i])
            elif lost[i] and weight[i] > 0:
                share = weight[i] / max(left[curve], weight[i])
                for power in range(4):
                    total[0, power] -= share * carried[curve, power]
                    carried[curve, power] *= 1 - share
            left[curve] -= weight[i]
        for power in range(4):
            at_risk[t, power] += total[0, power]
        start = starts[t]
