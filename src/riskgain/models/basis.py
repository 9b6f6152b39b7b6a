"""A design's columns made orthonormal, so that fits are stable however the data are scaled."""

import numpy as np

from riskgain.errors import InputError
from riskgain.formulas.formula import Matrix
from riskgain.numerics.jit import Array
from riskgain.numerics.logistic import reach_of
from riskgain.numerics.sums import combine, triangular_factor

# A column with less than this share of its spread left over is a combination of earlier ones.
_COLLINEAR = 1e-7


class Basis:
    """`columns` is (1, 1 + k, n): ones, then k uncorrelated columns of mean 0 and variance 1."""

    def __init__(self, matrix: Matrix) -> None:
        self.names, raw = matrix.names, matrix.columns
        k, n = raw.shape
        if k >= n:
            raise InputError(f"The model has {k:,} columns for {n:,} rows. Use fewer predictors.")
        self.means = raw.mean(axis=1)
        centred = raw - self.means[:, None]
        self.spreads = np.sqrt(np.einsum("kn,kn->k", centred, centred) / n)
        for name, mean, spread in zip(self.names, self.means, self.spreads, strict=True):
            if not np.isfinite(spread):
                raise InputError(f"The predictor {name!r} is too large to square. Rescale it.")
            if spread <= 1e-13 * abs(mean):
                raise InputError(
                    f"The predictor {name!r} is constant: {mean:g} in every row used. Leave it out."
                )
        triangle = triangular_factor(centred.copy()) / (self.spreads * np.sqrt(n))
        self._refuse_collinear(triangle)
        #: Turns coefficients of the orthonormal columns into those of the user's.
        self.to_original = np.linalg.inv(triangle) / self.spreads[:, None]
        self.columns = self._rotate(centred)
        #: Columns that so few rows inform that a resample may lack them all.
        self.rare = [
            name for name, x in zip(self.names, raw, strict=True) if np.count_nonzero(x) < 10
        ]
        self.reach = reach_of(self.columns)

    def columns_for(self, raw: Array) -> Array:
        """The same transformation of new rows."""
        return self._rotate(raw - self.means[:, None])

    def expressing(self, other: "Basis") -> Array | None:
        """The other's columns as combinations of these, if these span them: (k, other's k)."""
        if len(other.names) > len(self.names):
            return None
        cross = self.columns[0, 1:] @ other.columns[0, 1:].T / self.columns.shape[2]
        return cross if np.allclose(np.square(cross).sum(axis=0), 1, rtol=0, atol=1e-8) else None

    def _rotate(self, centred: Array) -> Array:
        weights = np.vstack([np.zeros(len(self.names)), self.to_original.T])
        columns = combine(np.ascontiguousarray(weights), np.ascontiguousarray(centred)[None])
        columns[0] = 1
        return columns[None]

    def _refuse_collinear(self, triangle: Array) -> None:
        for j in np.flatnonzero(np.abs(np.diag(triangle)) < _COLLINEAR)[:1]:
            weights = np.linalg.solve(triangle[:j, :j], triangle[:j, j])
            others = ", ".join(repr(self.names[i]) for i in np.flatnonzero(np.abs(weights) > 1e-5))
            raise InputError(
                f"The predictor {self.names[j]!r} is collinear with {others}: it adds nothing to "
                "them in the rows used. Leave one of them out."
            )
