"""Inverse censoring weights where rows are lost at hazards that differ by known factors.

Rows come sorted by time, with the lost ones last at each time. In a stratum, each run of lost rows
is one step of a cumulative hazard Λ, and a row of relative hazard r stands for e^(rΛ) − 1 lost
rows. That is scaled so that the stratum's rows stand for exactly as many as were lost. With equal
hazards, these are the inverse Kaplan-Meier weights.
"""

import numpy as np

from riskgain.numerics.jit import Array, kernel

_LARGEST_EXPONENT = 30.0


@kernel
def _stands_for(
    weight: Array, lost: Array, stratum: Array, size: int, relative: Array, out: Array
) -> Array:
    """Put e^(rΛ) − 1 in `out`, and return each stratum's scale."""
    n = len(lost)
    remaining = np.zeros(size)
    for i in range(n - 1, -1, -1):
        remaining[stratum[i]] += weight[i] * relative[i]
        out[i] = remaining[stratum[i]]
    run, run_hazard, hazard = np.zeros(size), np.zeros(size), np.zeros(size)
    replaced, standing_in = np.zeros(size), np.zeros(size)
    for i in range(n):
        s, at_risk = stratum[i], out[i]
        if lost[i]:
            run[s] += weight[i]
            run_hazard[s] += weight[i] * relative[i]
            out[i] = 0.0
            continue
        if run[s] > 0 and at_risk > 0:
            hazard[s] += run[s] / run_hazard[s] * np.log1p(run_hazard[s] / at_risk)
            replaced[s] += run[s]
            run[s] = run_hazard[s] = 0.0
        out[i] = np.exp(min(relative[i] * hazard[s], _LARGEST_EXPONENT)) - 1
        standing_in[s] += weight[i] * out[i]
    for s in range(size):
        replaced[s] = replaced[s] / standing_in[s] if standing_in[s] > 0 else 0.0
    return replaced


@kernel
def inverse_survival(
    weights: Array, lost: Array, stratum: Array, size: int, relative: Array
) -> Array:
    """One over each row's chance of not yet being lost, for a block of weights; 1 if it is lost."""
    inverse = np.empty(weights.shape)
    for r in range(len(weights)):
        out = inverse[r]
        scale = _stands_for(weights[r], lost, stratum, size, relative, out)
        for i in range(len(lost)):
            out[i] = 1 + scale[stratum[i]] * out[i]
    return inverse


@kernel
def survival_influence(
    effect: Array, weight: Array, lost: Array, stratum: Array, size: int, relative: Array
) -> Array:
    """Each row's influence through the weights, given the derivative of a statistic with respect
    to the log of each row's inverse survival."""
    n = len(lost)
    excess, by_inverse = np.empty(n), np.empty(n)
    scale = _stands_for(weight, lost, stratum, size, relative, excess)
    # A lost row is worth the mean effect of those that stand for it.
    worth, standing_in = np.zeros(size), np.zeros(size)
    run, run_hazard = np.zeros(size), np.zeros(size)
    before, before_hazard = np.zeros(n), np.zeros(n)
    for i in range(n):
        s = stratum[i]
        by_inverse[i] = effect[i] / (1 + scale[s] * excess[i])
        worth[s] += by_inverse[i] * excess[i]
        standing_in[s] += weight[i] * excess[i]
        if lost[i]:
            run[s] += weight[i]
            run_hazard[s] += weight[i] * relative[i]
        else:
            before[i], before_hazard[i] = run[s], run_hazard[s]
            run[s] = run_hazard[s] = 0.0
    for s in range(size):
        worth[s] = worth[s] / standing_in[s] if standing_in[s] > 0 else 0.0

    # Backwards: `stake` is the derivative by a step of Λ, which the step's three sums share out.
    influence, by_at_risk = np.empty(n), np.zeros(n)
    stake, at_risk = np.zeros(size), np.zeros(size)
    by_run, by_run_hazard = np.zeros(size), np.zeros(size)
    for i in range(n - 1, -1, -1):
        s = stratum[i]
        at_risk[s] += weight[i] * relative[i]
        if lost[i]:
            influence[i] = by_run[s] + by_run_hazard[s] * relative[i]
            continue
        influence[i] = -worth[s] * scale[s] * excess[i]
        by_excess = scale[s] * (by_inverse[i] - worth[s] * weight[i])
        stake[s] += by_excess * (1 + excess[i]) * relative[i]
        if before[i] > 0 and at_risk[s] > 0:
            leaving, everyone = before_hazard[i], at_risk[s] + before_hazard[i]
            per_row = np.log1p(leaving / at_risk[s]) / leaving
            by_run[s] = worth[s] + stake[s] * per_row
            by_run_hazard[s] = stake[s] * before[i] / leaving * (1 / everyone - per_row)
            by_at_risk[i] = -stake[s] * before[i] / (at_risk[s] * everyone)
    earlier = np.zeros(size)
    for i in range(n):
        earlier[stratum[i]] += by_at_risk[i]
        influence[i] = weight[i] * (influence[i] + earlier[stratum[i]] * relative[i])
    return influence
