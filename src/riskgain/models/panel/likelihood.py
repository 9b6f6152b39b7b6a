"""The likelihood of a model's patients as a function of their linear predictor."""

from abc import ABC, abstractmethod

import numpy as np

from riskgain.cohort.coding import EVENT
from riskgain.cohort.cohort import Masses
from riskgain.cohort.risk_sets import incidence_risk_sets, risk_sets, with_censoring_strata
from riskgain.models.basis import Basis
from riskgain.numerics.cox import LARGEST_PREDICTOR
from riskgain.numerics.elastic_net import RowDerivatives
from riskgain.numerics.jit import Array
from riskgain.numerics.likelihoods import accumulate, logistic_residuals

_ONLY = np.zeros(1, np.intp)


class RowLikelihood(ABC):
    """`basis` holds the terms that are fitted freely."""

    #: The free columns that have a coefficient: (k, n).
    free: Array

    def __init__(self, masses: Masses, basis: Basis) -> None:
        self.masses, self.basis = masses, basis

    @abstractmethod
    def among(self, counts: Array) -> RowDerivatives:
        """The derivatives for a block of ones and zeros, which say what rows each fit has."""

    @abstractmethod
    def derivatives(self, columns: Array, eta: Array) -> tuple[Array, Array]:
        """The score and information of some (k, n) columns."""

    @abstractmethod
    def score_residuals(self, columns: Array, eta: Array) -> Array:
        """Each row's weighted share of their score: (k, n)."""


def likelihood_of(masses: Masses, basis: Basis) -> RowLikelihood:
    """Logistic, Cox, or under competing risks Fine and Gray's."""
    timed = masses.cohort.kind == "survival"
    return _PartialRows(masses, basis) if timed else _LogisticRows(masses, basis)


class _LogisticRows(RowLikelihood):
    def __init__(self, masses: Masses, basis: Basis) -> None:
        super().__init__(masses, basis)
        self.free = basis.columns[0, : 1 + basis.rank]

    def among(self, counts: Array) -> RowDerivatives:
        signed = self.masses.signed * counts
        return lambda eta: logistic_residuals(eta, signed)

    def derivatives(self, columns: Array, eta: Array) -> tuple[Array, Array]:
        _, residuals, weights = logistic_residuals(eta[None], self.masses.signed)
        score, information = np.zeros(len(columns)), np.zeros((len(columns),) * 2)
        accumulate(columns, 0, residuals[0], weights[0], score, information)
        return score, information

    def score_residuals(self, columns: Array, eta: Array) -> Array:
        return columns * logistic_residuals(eta[None], self.masses.signed)[1]


class _PartialRows(RowLikelihood):
    def __init__(self, masses: Masses, basis: Basis) -> None:
        super().__init__(masses, basis)
        self.free, cohort = basis.orthonormal, masses.cohort
        strata: list[Array | None] = [None] if basis.strata_rows is None else [*basis.strata_rows]
        if cohort.competes_in_fits:
            cohort = with_censoring_strata(cohort, basis.columns[0, 1:])
        self._strata = []
        for rows in strata:
            competing = cohort.competes_in_fits
            sets = (
                incidence_risk_sets(cohort, rows) if competing else risk_sets(cohort, EVENT, rows)
            )
            if len(sets.events):
                self._strata.append((slice(None) if rows is None else rows, sets))

    def among(self, counts: Array) -> RowDerivatives:
        weights = self.masses.w * counts
        parts = [(_part(weights, rows), _part(counts, rows)) for rows, _ in self._strata]

        def derivatives(eta: Array) -> tuple[Array, Array, Array]:
            eta = _capped(eta)
            if self.basis.strata is None:
                return self._strata[0][1].residuals_at(eta, weights, counts)
            value, (residuals, expected) = np.zeros(len(eta)), np.zeros((2, *eta.shape))
            for (rows, sets), part in zip(self._strata, parts, strict=True):
                own, residuals[:, rows], expected[:, rows] = sets.residuals_at(
                    _part(eta, rows), *part
                )
                value += own
            return value, residuals, expected

        return derivatives

    def derivatives(self, columns: Array, eta: Array) -> tuple[Array, Array]:
        score, information = np.zeros(len(columns)), np.zeros((len(columns),) * 2)
        whole = columns, _capped(eta[None]), self.masses.w, self.masses.counts
        for rows, sets in self._strata:
            x, own, weights, counts = (_part(values, rows) for values in whole)
            found = sets.derivatives_at(x, own, weights, counts, _ONLY)
            score += found[1][0]
            information += found[2][0]
        return score, information

    def score_residuals(self, columns: Array, eta: Array) -> Array:
        residuals, eta, weights = np.zeros_like(columns), _capped(eta), self.masses.w[0]
        for rows, sets in self._strata:
            residuals[:, rows] = sets.score_residuals_at(columns[:, rows], eta[rows], weights[rows])
        return residuals


def _capped(eta: Array) -> Array:
    return eta.clip(-LARGEST_PREDICTOR, LARGEST_PREDICTOR)


def _part(values: Array, rows: Array | slice) -> Array:
    return np.ascontiguousarray(values[:, rows])
