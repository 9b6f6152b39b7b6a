"""Resampling counts that depend only on the seed and the resample's index."""

import numpy as np
from scipy.special import pdtr

from riskgain.numerics.jit import Array, inlined, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_TABLE_BITS = 13


@inlined
def _mix(z: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def resample_counts(seed: int, start: int, stop: int, n: int) -> Array:
    """How often each of `n` units is drawn in resamples `start` to `stop`."""
    counts = np.empty((stop - start, n))
    tally, drawn = np.empty(n, np.uint8), np.empty(1024, np.uint32)
    for r in range(stop - start):
        state = _mix(_mix(np.uint64(seed) + _GOLDEN) + np.uint64(start + r) * _GOLDEN)
        for i in range(n):
            tally[i] = 0
        for done in range(0, n, len(drawn)):
            size = min(len(drawn), n - done)
            for i in range(size):
                # 38 random bits times at most 26 bits of n.
                bits = _mix(state + np.uint64(done + i) * _GOLDEN) >> np.uint64(26)
                drawn[i] = bits * np.uint64(n) >> np.uint64(38)
            for i in range(size):
                tally[drawn[i]] += 1
        for i in range(n):
            counts[r, i] = tally[i]
    return counts


def poisson_tables(count: int) -> Array:
    """Evenly spaced quantiles of Poisson's distribution, for each mean 1, 2, 4, ..."""
    shares = (np.arange(2**_TABLE_BITS) + 0.5) / 2**_TABLE_BITS
    means = 2.0 ** np.arange(count)
    below = [pdtr(np.arange(2 * mean + 20), mean) for mean in means]
    return np.array([np.searchsorted(chances, shares) for chances in below], np.uint16)


@kernel
def poisson_counts(seed: int, start: int, stop: int, doublings: Array, tables: Array) -> Array:
    """How often each unit is drawn in resamples `start` to `stop`, when it stands for 2 to the
    power of its `doublings`."""
    counts = np.empty((stop - start, len(doublings)))
    for r in range(stop - start):
        state = _mix(_mix(np.uint64(seed) + _GOLDEN) + np.uint64(start + r) * _GOLDEN)
        for i in range(len(doublings)):
            bits = _mix(state + np.uint64(i) * _GOLDEN) >> np.uint64(64 - _TABLE_BITS)
            counts[r, i] = tables[doublings[i], bits]
    return counts
