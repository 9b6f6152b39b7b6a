"""A design's columns made orthonormal, so that fits are stable however the data are scaled."""

import copy
from dataclasses import replace

import numpy as np

from riskgain.errors import InputError
from riskgain.formulas.formula import Matrix
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.numerics.logistic import reach_of
from riskgain.numerics.sums import combine, triangular_factor

# A column with less than this share of its spread left over is a combination of earlier ones.
_COLLINEAR = 1e-7
_RARE = 10


class Basis:
    """`columns` is (1, 1 + rank, n): ones, then uncorrelated columns of mean 0 and variance 1. Any
    offset follows, centred.

    A column that adds nothing to the others is an error, unless it comes of an interaction or the
    basis is `lenient`, as in a fold. It is then dropped, and its coefficient is 0.
    """

    def __init__(self, matrix: Matrix, lenient: bool = False) -> None:
        self.matrix, self.names, raw = matrix, matrix.names, matrix.columns
        k, n = raw.shape
        if k >= n:
            raise InputError(f"The model has {k:,} columns for {n:,} rows. Use fewer predictors.")
        self.means = raw.mean(axis=1)
        centred = raw - self.means[:, None]
        self.spreads = np.sqrt(np.einsum("kn,kn->k", centred, centred) / n)
        for place in np.flatnonzero(~np.isfinite(self.spreads)):
            raise InputError(
                f"The predictor {self.names[place]!r} is too large to square. Rescale it."
            )
        constant = self.spreads <= 1e-13 * np.abs(self.means)
        scale = np.where(constant, 0, 1 / np.where(constant, 1, self.spreads))
        triangle = triangular_factor(centred * (scale / np.sqrt(n))[:, None], _COLLINEAR)
        self.kept = np.flatnonzero(np.diag(triangle))
        self.rank, self.dropped = len(self.kept), np.flatnonzero(np.diag(triangle) == 0)
        for place in self.dropped:
            if not (lenient or place in matrix.interactions):
                raise self._redundant(int(place), triangle, constant[place])
        #: Turns coefficients of the orthonormal columns into those of the user's: (k, rank).
        self.to_original = np.zeros((k, self.rank))
        self.to_original[self.kept] = np.linalg.inv(triangle[np.ix_(self.kept, self.kept)])
        self.to_original *= scale[:, None]
        self.has_offset = matrix.offset is not None
        self.offset_mean = 0.0 if matrix.offset is None else float(matrix.offset.mean())
        self.columns = self._rotate(centred)
        self.reach = reach_of(self.columns[:, : 1 + self.rank])
        self.strata = None if matrix.strata is None else matrix.strata.codes

    @property
    def orthonormal(self) -> Array:
        """The columns that have a slope to fit: (rank, n)."""
        return self.columns[0, 1 : 1 + self.rank]

    @property
    def offset(self) -> Array | None:
        return self.columns[0, -1] if self.has_offset else None

    @lazy
    def from_original(self) -> Array:
        """Turns coefficients of the user's columns into those of the orthonormal: (rank, k)."""
        inverse = np.zeros(self.to_original.shape[::-1])
        inverse[:, self.kept] = np.linalg.inv(self.to_original[self.kept])
        return inverse

    @lazy
    def strata_rows(self) -> list[Array] | None:
        """The rows of each stratum."""
        if (strata := self.matrix.strata) is None:
            return None
        sizes = np.bincount(strata.codes, minlength=len(strata.labels))
        return np.split(np.argsort(strata.codes, kind="stable"), np.cumsum(sizes)[:-1])

    @property
    def rare(self) -> list[str]:
        """Columns that so few rows inform that a resample may lack them all."""
        sizes = np.count_nonzero(self.matrix.columns, axis=1)
        return [self.names[place] for place in self.kept if sizes[place] < _RARE]

    def take(self, rows: Array) -> "Basis":
        """The same columns in some of the rows, where they need not be orthonormal."""
        part, strata = copy.copy(self), self.matrix.strata
        vars(part).pop("strata_rows", None)
        part.columns = self.columns.take(rows, axis=2)
        strata = None if strata is None else replace(strata, codes=strata.codes[rows])
        part.matrix = replace(self.matrix, columns=self.matrix.columns[:, rows], strata=strata)
        part.strata = None if strata is None else strata.codes
        return part

    def carried_to(self, matrix: Matrix) -> "Basis":
        """The same combinations of other values of the columns, such as another imputation's."""
        other = copy.copy(self)
        vars(other).pop("strata_rows", None)
        other.matrix, other.strata = matrix, None if matrix.strata is None else matrix.strata.codes
        other.columns = other._rotate(matrix.columns - self.means[:, None])
        return other

    def columns_for(self, raw: Array) -> Array:
        """Ones and the orthonormal columns, for the design of other rows."""
        return np.vstack([np.ones(raw.shape[1]), self.to_original.T @ (raw - self.means[:, None])])

    def expressing(self, other: "Basis") -> tuple[Array, Array] | None:
        """If the other's model is a special case of this one, how: its orthonormal columns as
        combinations of these, (rank, its rank); and likewise its offset, less this one's."""
        if other.rank > self.rank or not _same_strata(self.strata, other.strata):
            return None
        n = self.columns.shape[2]
        cross = self.orthonormal @ other.orthonormal.T / n
        if not np.allclose(np.square(cross).sum(axis=0), 1, rtol=0, atol=1e-8):
            return None
        if not (self.has_offset or other.has_offset):
            return cross, np.zeros(self.rank)
        own, others = (np.zeros(n) if x is None else x for x in (self.offset, other.offset))
        shift = self.orthonormal @ (others - own) / n
        left = others - own - shift @ self.orthonormal
        return (cross, shift) if left @ left <= 1e-12 * (own @ own + others @ others) else None

    def _rotate(self, centred: Array) -> Array:
        weights = np.zeros((1 + self.rank + self.has_offset, len(self.names)))
        weights[1 : 1 + self.rank] = self.to_original.T
        columns = combine(weights, np.ascontiguousarray(centred)[None])
        columns[0] = 1
        if self.matrix.offset is not None:
            columns[-1] = self.matrix.offset - self.offset_mean
        return columns[None]

    def _redundant(self, place: int, triangle: Array, constant: bool) -> InputError:
        name = self.names[place]
        if constant:
            return InputError(
                f"The predictor {name!r} is constant: {self.means[place]:g} in every row used. "
                "Leave it out."
            )
        earlier = self.kept[self.kept < place]
        weights = np.linalg.solve(triangle[np.ix_(earlier, earlier)], triangle[earlier, place])
        others = ", ".join(repr(self.names[i]) for i in earlier[np.abs(weights) > 1e-5])
        return InputError(
            f"The predictor {name!r} is collinear with {others}: it adds nothing to them in the "
            "rows used. Leave one of them out."
        )


def _same_strata(first: Array | None, second: Array | None) -> bool:
    if first is None or second is None:
        return first is second
    crossed = first.astype(np.int64) * (int(second.max()) + 1) + second
    return len(np.unique(crossed)) == len(np.unique(first)) == len(np.unique(second))
