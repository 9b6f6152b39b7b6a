"""How likely a marker's value is in each group, which carries over to any population."""

from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from riskgain.errors import InputError
from riskgain.formulas.formula import Matrix
from riskgain.models.basis import Basis
from riskgain.numerics.categorical import Multinomial, block_derivatives
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import maximise
from riskgain.numerics.splines import KNOT_SHARES, spline_columns


@dataclass(frozen=True)
class Evidence:
    """For each marker value, the groups' log chances up to a constant, and their covariance."""

    logs: Array
    covariance: Array
    #: Where intervals are centred, if a group of zero count makes that differ from `logs`.
    centres: Array


class Densities(Protocol):
    method: str

    def at(self, values: Array) -> Evidence: ...


class Counted:
    """For a discrete marker, coded from 0: the counts themselves."""

    method = "counts, delta method"

    def __init__(self, codes: Array, groups: Array, count: int) -> None:
        cells = codes.astype(int) * count + groups
        self.counts = np.bincount(cells, minlength=(int(codes.max()) + 1) * count).reshape(
            -1, count
        )

    def at(self, values: Array) -> Evidence:
        counts = self.counts[values.astype(int)]
        steadied = counts + 0.5 * (counts == 0).any(axis=1, keepdims=True)
        with np.errstate(divide="ignore"):
            return Evidence(
                np.log(counts), np.eye(counts.shape[1]) / steadied[:, None], np.log(steadied)
            )


class Smoothed:
    """For a continuous marker: multinomial regression on a spline, with the knots that the
    smallest group supports, or fewer if the fit then separates."""

    def __init__(self, name: str, marker: Array, groups: Array, count: int) -> None:
        most = (3, 4, 5, 7)[
            int(np.searchsorted([30, 200, 2000], np.bincount(groups).min(), "right"))
        ]
        ones = np.ones((1, len(marker)))
        for knots in range(most, 1, -1):
            self.knots = np.unique(np.quantile(marker, KNOT_SHARES.get(knots, [0.5])))
            columns = self._columns(marker)
            self.basis = Basis(Matrix(columns, [name + "′" * j for j in range(len(columns))]))
            model = Multinomial(self.basis.columns[0], groups, count)
            reach = np.tile(self.basis.reach, count - 1)
            fit = maximise(
                partial(block_derivatives, model, ones), model.null(ones[0])[None], reach
            )
            if not (fit.diverged[0] or fit.unconverged[0]):
                break
        else:
            raise InputError(
                f"{name!r} separates the groups: some do not overlap in it, so its likelihood "
                "ratios are infinite. Group its values into categories."
            )
        shape = "a line" if len(columns) == 1 else f"a spline of {len(self.knots)} knots"
        self.method = f"multinomial regression on {shape}, delta method"
        self.beta = fit.coefficients[0].reshape(count - 1, -1)
        self.covariance = np.linalg.pinv(fit.information[0], hermitian=True).reshape(
            self.beta.shape * 2
        )

    def at(self, values: Array) -> Evidence:
        x = self.basis.columns_for(self._columns(values))
        logs = np.pad((self.beta @ x).T, ((0, 0), (1, 0)))
        covariance = np.einsum("iv,gihj,jv->vgh", x, self.covariance, x)
        return Evidence(logs, np.pad(covariance, ((0, 0), (1, 0), (1, 0))), logs)

    def _columns(self, values: Array) -> Array:
        if len(self.knots) < 3:
            return values[None]
        return spline_columns(values[None].copy(), self.knots)[0, 1:]
