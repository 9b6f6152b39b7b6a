"""Fitting a regression again to blocks of resamples, from the sample's own coefficients."""

from dataclasses import dataclass, replace

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.models.families import Family, family_for
from riskgain.models.specification import Refit
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import FOR_RESAMPLES, Solution


@dataclass(frozen=True)
class Refitter:
    """`fits` are the sample's. `tilts` are subtracted from each likelihood's score."""

    family: Family
    fits: list[Solution]
    tilts: list[Array] | None = None

    def __call__(self, masses: Masses, tolerance: float = FOR_RESAMPLES) -> Refit:
        starts = [fit.warm_start for fit in self.fits]
        fits = self.family.fit(masses, starts, tolerance, self.tilts)
        failed = np.any([fit.unconverged for fit in fits], axis=0)
        for fit, own in zip(fits, self.fits, strict=True):
            fit.coefficients[failed] = own.coefficients[0]
        with np.errstate(all="ignore"):
            predictions = self.family.predict(fits, masses)
        broken = ~np.isfinite(predictions.values.sum(axis=1))
        predictions.values[broken] = 0.5
        separated = np.any([fit.diverged for fit in fits], axis=0)
        singular = np.any([fit.singular for fit in fits], axis=0)
        return Refit(predictions, failed | broken, separated, singular)

    def leverage(self) -> Array:
        """Each row's pull on the coefficients, as a multiple of the mean."""
        columns = self.family.basis.columns[0, : 1 + self.family.basis.rank]
        return np.einsum("kn,kn->n", columns, columns) / len(columns)

    def on_subsample(self, rows: Array, masses: Masses) -> "Refitter":
        """The same for some of the rows, whose masses stand for all.

        Their own coefficients would be noisier than the sample's, and would make a useless marker
        look like a weak one. So their likelihood is tilted until its maximum is the sample's.
        """
        family = family_for(masses.cohort, self.family.basis.take(rows))
        tilts = [
            part.derivatives(masses, fit.coefficients, np.arange(1))[1][0] * ~fit.diverged[0]
            for part, fit in zip(family.likelihoods, self.fits, strict=True)
        ]
        return replace(self, family=family, tilts=tilts)
