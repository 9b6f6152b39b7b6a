"""Ranges and curves that rest on at least five rows, so that no single row can be read back."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import count

import numpy as np

from riskgain.numerics.jit import Array

#: The fewest rows that a stored mean, range or step of a curve may rest on.
FEWEST = 5
# Finer bands than this would not show in any figure.
_FINEST = 4000


def inner_range(values: Array) -> tuple[float, float]:
    """The mean of the lowest five values, and of the highest five. NaN with fewer than five."""
    known = values[~np.isnan(values)]
    if len(known) < FEWEST:
        return np.nan, np.nan
    ends = np.partition(known, [FEWEST - 1, len(known) - FEWEST])
    return float(ends[:FEWEST].mean()), float(ends[-FEWEST:].mean())


def curve_points(values: Array, most: int = 100) -> Array:
    """Where a smooth curve over these values may be stored: at up to `most` points, spread evenly
    over all but their extremes, each the mean of at least five values of its own."""
    ordered = np.sort(values[~np.isnan(values)])
    if len(ordered) < FEWEST:
        return np.empty(0)
    bands, tail = Bands(ordered), len(ordered) // 100
    bands.split(bands.under(np.linspace(ordered[tail], ordered[-1 - tail], most - 1)))
    return bands.means(ordered)


def roundest_between(low: float, high: float) -> float:
    """A number with as few digits as possible strictly between two others."""
    middle = (low + high) / 2
    if not low < middle < high:
        return high
    rounded = (round(middle, digits) for digits in count(-int(np.log10(high - low)) - 2))
    return next(value for value in rounded if low < value < high) + 0.0


class Bands:
    """Sorted values, split into runs of at least five that keep ties together.

    A boundary is the number of rows under it. Curves that take all their steps from one set of
    boundaries cannot be subtracted from each other to isolate a row.
    """

    def __init__(self, ordered: Array, fewest: int = FEWEST) -> None:
        self.ordered, self.fewest = ordered, max(fewest, FEWEST)
        self.boundaries = [0, len(ordered)]

    def under(self, thresholds: Array) -> Array:
        """The number of values under each threshold."""
        return np.searchsorted(self.ordered, thresholds)

    def allows(self, boundary: int) -> bool:
        """Whether this boundary exists, or would leave enough rows on either side."""
        place = bisect_left(self.boundaries, boundary)
        above = self.boundaries[place]
        if above == boundary:
            return True
        return min(above - boundary, boundary - self.boundaries[place - 1]) >= self.fewest

    def split(self, boundaries: Iterable[int]) -> None:
        """Add in turn each boundary that is allowed."""
        for boundary in map(int, boundaries):
            place = bisect_left(self.boundaries, boundary)
            if self.boundaries[place] != boundary and self.allows(boundary):
                self.boundaries.insert(place, boundary)

    def split_finely(self) -> None:
        """Split whatever is still large enough, into at most some thousands of bands."""
        sampled = self.ordered[:: max(1, len(self.ordered) // _FINEST)]
        # A long run of ties gets a boundary at its end too.
        tied = np.unique(sampled[1:][sampled[1:] == sampled[:-1]])
        ends = np.searchsorted(self.ordered, tied, side="right")
        # As `split` would, in one pass, since the candidates rise.
        waiting, kept = self.boundaries[:0:-1], [0]
        for candidate in np.union1d(self.under(sampled), ends).tolist():
            while len(waiting) > 1 and waiting[-1] <= candidate:
                kept.append(waiting.pop())
            if kept[-1] + self.fewest <= candidate <= waiting[-1] - self.fewest:
                kept.append(candidate)
        self.boundaries = kept + waiting[::-1]

    def nearest(self, wanted: Array) -> Array:
        """The boundary nearest to each of those wanted."""
        held = np.array(self.boundaries)
        above = np.searchsorted(held, wanted).clip(1, len(held) - 1)
        below_is_nearer = wanted - held[above - 1] < held[above] - wanted
        return held[above - below_is_nearer]

    def coarsened(self, wanted: Array, fewest: int = FEWEST) -> "Bands":
        """Wider bands, from the boundaries nearest to those wanted."""
        wider = Bands(self.ordered, fewest)
        wider.split(self.nearest(wanted))
        return wider

    def thresholds_near(self, wanted: Array) -> Array:
        """The wanted thresholds, with any that falls inside a band moved to its nearer end."""
        under = self.under(wanted)
        nearest = self.nearest(under)
        exact = under == nearest
        moved = set(nearest.tolist()) - set(under[exact].tolist()) - {0, len(self.ordered)}
        gaps = [self.ordered[boundary - 1 : boundary + 1].tolist() for boundary in moved]
        return np.sort(np.r_[wanted[exact], [roundest_between(*gap) for gap in gaps]])

    def sums(self, ordered: Array) -> Array:
        """Each band's sum of some values, whose last axis is in the bands' order."""
        return np.add.reduceat(ordered, self.boundaries[:-1], axis=-1)

    def means(self, ordered: Array, weights: Array | None = None) -> Array:
        if weights is None:
            return self.sums(ordered) / np.diff(self.boundaries)
        return self.sums(ordered * weights) / self.sums(weights)

    def places(self) -> Array:
        """The band of each row, in the rows' sorted order."""
        return np.repeat(np.arange(len(self.boundaries) - 1), np.diff(self.boundaries))
