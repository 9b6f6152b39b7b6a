"""Thousands of columns, stored once in single precision and standardised for any of their rows."""

import math
from collections.abc import Sequence

import numpy as np

from riskgain.numerics.jit import Array, kernel

_TILE = 8192
# Further from zero than this many spreads, single precision would blur a column's differences.
_FAR = 100


class Store:
    """Room for (count, size) values, with NaN in the gaps. A value is `shift + unit * stored`."""

    def __init__(self, count: int, size: int) -> None:
        self.values = np.empty((count, size), np.float32)
        self.shifts, self.units = np.zeros(count), np.ones(count)
        self.gaps = np.zeros(count, np.intp)

    def put(self, place: int, column: Array) -> None:
        gaps = np.isnan(column)
        self.gaps[place] = np.count_nonzero(gaps)
        known = column[~gaps] if self.gaps[place] else column
        if known.size:
            some = np.sort(known[:: max(1, len(known) // 100)])
            low, middle, high = some[[len(some) // 10, len(some) // 2, -1 - len(some) // 10]]
            if abs(middle) > _FAR * (high - low):
                self.shifts[place] = middle
            largest = max(known.max() - self.shifts[place], self.shifts[place] - known.min())
            # A power of two rounds nothing, so one row cannot alter another's stored value.
            self.units[place] = np.ldexp(0.5, np.frexp(largest)[1])
        self.values[place] = (column - self.shifts[place]) / self.units[place]

    def first(self, count: int) -> "Store":
        """Those that were put, where there was room for more."""
        store = Store(0, 0)
        vars(store).update({name: array[:count] for name, array in vars(self).items()})
        return store


class _Part:
    """One store's columns in some of its rows."""

    def __init__(self, store: Store, rows: Array, weights: Array) -> None:
        self.store, self.rows = store, rows
        self.medians = np.zeros(len(store.values), np.float32)
        for place in np.flatnonzero(store.gaps):
            ordered = np.sort(store.values[place].take(rows))
            if known := np.searchsorted(ordered, np.float32(np.nan)):
                self.medians[place] = (ordered[(known - 1) // 2] + ordered[known // 2]) / 2
        shares = np.zeros(store.values.shape[1])
        shares[rows] = weights / weights.sum()
        self.means, self.spreads = _moments(store.values, self.medians, shares)
        self.spreads[self.spreads <= 1e-9 * np.abs(self.means)] = 0
        self.scales = np.divide(1, self.spreads, np.zeros_like(self.means), where=self.spreads > 0)

    def products(self, vectors: Array) -> Array:
        count = len(vectors)
        placed = np.zeros((5 * math.ceil(count / 5), self.store.values.shape[1]), np.float32)
        for target, vector in zip(placed, vectors, strict=False):
            target[self.rows] = vector
        means = self.means.astype(np.float32)
        found = _products(self.store.values, self.medians, means, placed)[:count]
        return (found + np.outer(vectors.sum(axis=1), means - self.means)) * self.scales

    def write(self, place: int, target: Array) -> None:
        target[:] = self.store.values[place].take(self.rows)
        if self.store.gaps[place]:
            target[np.isnan(target)] = self.medians[place]
        target -= target.dtype.type(self.means[place])
        target *= target.dtype.type(self.scales[place])


class Standardised:
    """The columns of some stores, each with the distinct rows to take from it.

    Gaps hold those rows' median. A column then has mean 0 and variance 1 under the weights, or is
    all zeros if it is constant. No other row of a store has any part in this, and none is copied.
    """

    def __init__(self, stores: Sequence[tuple[Store, Array]], weights: Array) -> None:
        self._parts = [_Part(store, rows, weights) for store, rows in stores]
        self._homes = [(part, place) for part in self._parts for place in range(len(part.means))]
        self.size = len(weights)
        #: On the scale of the values that were stored.
        self.means = np.concatenate([p.store.shifts + p.store.units * p.means for p in self._parts])
        self.spreads = np.concatenate([p.store.units * p.spreads for p in self._parts])

    def __len__(self) -> int:
        return len(self._homes)

    def products(self, vectors: Array) -> Array:
        """Each of a block of vectors times each column, in one pass: (block, columns)."""
        return np.hstack([part.products(vectors) for part in self._parts])

    def write(self, places: Sequence[int] | Array, target: Array) -> None:
        """Put some of the columns in the rows of `target`."""
        for place, row in zip(places, target, strict=True):
            part, own = self._homes[place]
            part.write(own, row)

    def columns(self, places: Sequence[int] | Array) -> Array:
        found = np.empty((len(places), self.size))
        self.write(places, found)
        return found

    def combined(self, coefficients: Array) -> Array:
        """The sum of the columns times their coefficients."""
        total = np.zeros(self.size)
        for place in np.flatnonzero(coefficients).tolist():
            total += coefficients[place] * self.columns([place])[0]
        return total


@kernel
def _moments(values: Array, medians: Array, shares: Array) -> tuple[Array, Array]:
    means, spreads = np.empty(len(values)), np.empty(len(values))
    for j in range(len(values)):
        column, median = values[j], medians[j]
        mean = variance = 0.0
        for i in range(len(column)):
            mean += shares[i] * (median if np.isnan(column[i]) else column[i])
        for i in range(len(column)):
            distance = (median if np.isnan(column[i]) else column[i]) - mean
            variance += shares[i] * distance * distance
        means[j], spreads[j] = mean, np.sqrt(variance)
    return means, spreads


@kernel
def _products(values: Array, medians: Array, means: Array, vectors: Array) -> Array:
    """Five vectors at a time share each value's load, which halves the time.

    Rows go by tiles, so that the vectors stay in the cache while the columns stream past.
    """
    found = np.zeros((len(vectors), len(values)))
    for r in range(0, len(vectors), 5):
        for start in range(0, values.shape[1], _TILE):
            tile = slice(start, start + _TILE)
            v0, v1, v2 = vectors[r, tile], vectors[r + 1, tile], vectors[r + 2, tile]
            v3, v4 = vectors[r + 3, tile], vectors[r + 4, tile]
            for j in range(len(values)):
                column, median, mean = values[j, tile], medians[j], means[j]
                s0 = s1 = s2 = s3 = s4 = np.float32(0)
                for i in range(len(column)):
                    x = (median if np.isnan(column[i]) else column[i]) - mean
                    s0, s1, s2 = s0 + x * v0[i], s1 + x * v1[i], s2 + x * v2[i]
                    s3, s4 = s3 + x * v3[i], s4 + x * v4[i]
                for k, total in enumerate((s0, s1, s2, s3, s4)):
                    found[r + k, j] += total
    return found
