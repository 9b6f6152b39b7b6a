"""Where a spline's knots go."""

import numpy as np

from riskgain.numerics.jit import Array
from riskgain.numerics.splines import KNOT_SHARES

# An end value that this share of the rows have is a pile, such as the pack-years of non-smokers.
_PILE = 0.05


def place_knots(x: Array, count: int) -> Array:
    """Knots at Harrell's quantiles, or around the ties that would make those coincide.

    There are fewer than `count` only if the column has fewer distinct values.
    """
    shares = KNOT_SHARES[count]
    knots = np.unique(np.quantile(x, shares))
    if len(knots) == count:
        return knots
    values, counts = np.unique(x, return_counts=True)
    if len(values) <= count:
        return values
    # A pile at an end gets the next value as a knot, and the other knots divide the rest.
    low = values[1:2] if counts[0] >= _PILE * len(x) else values[:0]
    high = values[-2:-1] if counts[-1] >= _PILE * len(x) else values[:0]
    rest = x[(x > low.max(initial=-np.inf)) & (x < high.min(initial=np.inf))]
    if len(rest):
        left = count - len(low) - len(high)
        inner = np.linspace(shares[0] if left > 2 else 0.5, shares[-1], left)
        knots = np.unique(np.concatenate([low, np.quantile(rest, inner), high]))
    return knots if len(knots) == count else np.quantile(values, shares)
