"""Sweeps over sorted rows that belong to several ordered classes."""

import numpy as np

from riskgain.numerics.intrinsics import prefetch
from riskgain.numerics.jit import Array, inlined, kernel

# Rows are read in sorted order, far apart in memory, so they are fetched this many places early.
_AHEAD = 24


@inlined
def _run_end(starts: Array, low: int) -> int:
    high = low + 1
    while high < len(starts) and not starts[high]:
        high += 1
    return high


@inlined
def _fetch_ahead(place: Array, high: int, classes: Array, weight: Array) -> None:
    ahead = place[min(high + _AHEAD, len(place) - 1)]
    prefetch(classes, ahead)
    prefetch(weight, ahead)


@inlined
def _gather(tied: Array, place: Array, low: int, high: int, classes: Array, weight: Array) -> None:
    _fetch_ahead(place, high, classes, weight)
    for g in range(len(tied)):
        tied[g] = 0.0
    for i in range(low, high):
        tied[classes[place[i]]] += weight[place[i]]


@kernel
def ordered_chains(
    order: Array, first: Array, classes: Array, shares: Array, k: int, keep: bool
) -> tuple[Array, Array]:
    """The chance that one draw from each class is in order, with ties broken at random.

    `shares` sum to 1 within each class. With `keep`, also gives the chance of a chain through the
    first j classes before each run of ties of the last resample: (runs, k + 1).
    """
    chances = np.empty(max(len(order), len(shares)))
    before = np.empty((np.count_nonzero(first[-1]) if keep else 0, k + 1))
    tied = np.empty(k)
    for r in range(len(chances)):
        place, starts, share = order[r % len(order)], first[r % len(order)], shares[r % len(shares)]
        chain = np.zeros(k + 1)
        chain[0] = 1.0
        low = run = 0
        while low < len(place):
            high = _run_end(starts, low)
            if keep:
                for j in range(k + 1):
                    before[run, j] = chain[j]
            if high == low + 1:
                _fetch_ahead(place, high, classes, share)
                chain[classes[place[low]] + 1] += chain[classes[place[low]]] * share[place[low]]
            else:
                _gather(tied, place, low, high, classes, share)
                for j in range(k, 0, -1):
                    # The last j − i draws all come from this run, in order by 1/(j − i)!.
                    product = 1.0
                    for i in range(j - 1, -1, -1):
                        product *= tied[i] / (j - i)
                        chain[j] += chain[i] * product
            low, run = high, run + 1
        chances[r] = chain[k]
    return chances, before


@kernel
def chain_placements(
    place: Array, starts: Array, classes: Array, share: Array, below: Array, above: Array
) -> Array:
    """For each row, the chance of an ordered chain when it is its class's draw.

    `below` and `above` are the kept chances of `ordered_chains`, run upward and downward.
    """
    k = below.shape[1] - 1
    placements, tied, chance = np.empty(len(place)), np.empty(k), np.empty(k)
    low = run = 0
    while low < len(place):
        high, after = _run_end(starts, low), len(above) - 1 - run
        if high == low + 1:
            _fetch_ahead(place, high, classes, placements)
            g = classes[place[low]]
            placements[place[low]] = below[run, g] * above[after, k - 1 - g]
        else:
            _gather(tied, place, low, high, classes, share)
            for g in range(k):
                chance[g], left = 0.0, 1.0
                for i in range(g, -1, -1):
                    both = left
                    for j in range(g, k):
                        chance[g] += below[run, i] * both * above[after, k - 1 - j]
                        both *= tied[min(j + 1, k - 1)] / (j + 2 - i)
                    left *= tied[max(i - 1, 0)] / (g + 2 - i)
            for row in place[low:high]:
                placements[row] = chance[classes[row]]
        low, run = high, run + 1
    return placements


@kernel
def best_cuts(
    order: Array, first: Array, values: Array, classes: Array, gains: Array, k: int
) -> Array:
    """Ordered cuts that maximise the gain of the rows that fall in their own class: (block, k − 1).

    A cut lies midway between two values, or is infinite where a class is best left empty.
    """
    cuts = np.empty((max(len(order), len(gains)), k - 1))
    tied = np.empty(k)
    for r in range(len(cuts)):
        place, starts = order[r % len(order)], first[r % len(order)]
        value, gain = values[r % len(values)], gains[r % len(gains)]
        # The best gain so far with the current rows in each class, and the cuts that gave it.
        best, chosen = np.zeros(k), np.full((k, k - 1), -np.inf)
        low, previous = 0, -np.inf
        while low <= len(place):
            high, here = len(place) + 1, np.inf
            if low < len(place):
                high, here = _run_end(starts, low), value[place[low]]
                prefetch(value, place[min(high + _AHEAD, len(place) - 1)])
                _gather(tied, place, low, high, classes, gain)
            if low == len(place) or tied.sum() > 0:
                for g in range(1, k):
                    if best[g - 1] > best[g] + 1e-12:
                        best[g] = best[g - 1]
                        for j in range(g - 1):
                            chosen[g, j] = chosen[g - 1, j]
                        middle = previous / 2 + here / 2
                        chosen[g, g - 1] = middle if middle > previous else here
                for g in range(k):
                    best[g] += tied[g]
                previous = here
            low = high
        for j in range(k - 1):
            cuts[r, j] = chosen[k - 1, j]
    return cuts


@kernel
def top_chance(
    order: Array, first: Array, classes: Array, shares: Array, own: int, k: int, rule: Array
) -> Array:
    """The chance that the draw from class `own` is the highest of one from each class.

    Sharing ties equally is an integral over a random tie-break, done by the quadrature `rule`.
    """
    chances = np.zeros(max(len(order), len(shares)))
    tied = np.empty(k)
    for r in range(len(chances)):
        place, starts, share = order[r % len(order)], first[r % len(order)], shares[r % len(shares)]
        below = np.zeros(k)
        low = 0
        while low < len(place):
            high = _run_end(starts, low)
            _gather(tied, place, low, high, classes, share)
            for node in range(rule.shape[1] if tied[own] != 0 else 0):
                product = tied[own] * rule[1, node]
                for g in range(k):
                    product *= 1.0 if g == own else below[g] + rule[0, node] * tied[g]
                chances[r] += product
            for g in range(k):
                below[g] += tied[g]
            low = high
    return chances
