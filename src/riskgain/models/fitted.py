"""A design's maximum likelihood: found on the sample once, and again, warm, on any resample."""

from dataclasses import replace

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.cohort.matching import matched_sets
from riskgain.errors import InputError
from riskgain.formulas.formula import Matrix
from riskgain.measures.views import Predictions
from riskgain.models import sandwich
from riskgain.models.basis import Basis
from riskgain.models.conditional import refuse_matching_factors
from riskgain.models.extremes import pulled_in
from riskgain.models.families import family_for
from riskgain.models.parameters import Parameters
from riskgain.models.refitting import Refitter
from riskgain.models.specification import Coefficient
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.numerics.newton import EXACT


class FittedModel:
    """A design fitted on the sample's masses. `smaller` is a nested fit to start from.

    `basis` is the design's own. `family.basis`, in which the fit was found, differs from it only
    where extreme values were pulled in.
    """

    def __init__(
        self,
        name: str,
        matrix: Matrix,
        masses: Masses,
        smaller: "FittedModel | None" = None,
        lenient: bool = False,
    ) -> None:
        self.name, self.matrix, self.masses, self.lenient = name, matrix, masses, lenient
        if masses.cohort.matched and not lenient:
            refuse_matching_factors(self.basis, matched_sets(masses.cohort))
        nearer = pulled_in(matrix)
        if nearer is None or not self._fit_pulled_in(*nearer):
            self.family = family_for(masses.cohort, self.basis)
            self.fits = self.family.fit(masses, self._starts_from(smaller), EXACT)
        if any(fit.unconverged[0] for fit in self.fits):
            raise InputError(
                f"The fit of {name!r} did not converge. Look for extreme values in "
                f"{', '.join(map(repr, matrix.names[:10]))}, transform them, or use fewer."
            )
        if matrix.strata is not None and not lenient:
            self._refuse_constant_within_strata()

    @lazy
    def basis(self) -> Basis:
        return Basis(self.matrix, self.lenient)

    @lazy
    def predictions(self) -> Predictions:
        return self.family.predict(self.fits, self.masses)

    @lazy
    def in_basis(self) -> Parameters:
        """The parameters for the columns of the fit's basis."""
        return self.family.parameters(self.fits, self.masses)[0]

    @lazy
    def parameters(self) -> Parameters:
        """The parameters for the user's columns less `centre`, with any offset as a last one."""
        basis, own = self.family.basis, self.in_basis
        slopes = [
            np.hstack([beta[:, : basis.rank] @ basis.to_original.T, beta[:, basis.rank :]])
            for beta in own.slopes
        ]
        return replace(own, slopes=slopes)

    @property
    def centre(self) -> Array:
        basis = self.family.basis
        return np.r_[basis.means, basis.offset_mean] if basis.has_offset else basis.means

    @property
    def refit(self) -> Refitter:
        """What fits it again to each of a block of resamples."""
        return Refitter(self.family, self.fits)

    @property
    def slope_count(self) -> int:
        return self.family.basis.rank * sum(len(part.slopes) for part in self.family.likelihoods)

    @property
    def log_likelihood(self) -> float:
        return float(sum(fit.log_likelihood[0] for fit in self.fits))

    @property
    def robust(self) -> bool:
        """Whether the information is not the variance, so that the sandwich is needed."""
        cohort = self.masses.cohort
        if cohort.matched:
            return False
        return cohort.weighted or cohort.clusters is not None or self.family.kind == "fine_gray"

    @lazy
    def influence(self) -> Array:
        """Each row's influence on all the slopes in the fit's basis, outcome after outcome."""
        pieces = []
        for part, fit in zip(self.family.likelihoods, self.fits, strict=True):
            root = sandwich.inverse_root(fit.information[0])
            own = root @ (root.T @ part.score_residuals(self.masses, fit.coefficients[0]))
            pieces += [own[slopes.place] for slopes in part.slopes]
        return np.vstack(pieces)

    @lazy
    def covariance(self) -> Array:
        """The covariance of all the slopes in the fit's basis, outcome after outcome."""
        if self.robust:
            terms = self.masses.by_unit(self.influence)
            return terms @ terms.T
        size = self.slope_count
        covariance, start = np.zeros((size, size)), 0
        for part, fit in zip(self.family.likelihoods, self.fits, strict=True):
            root = sandwich.inverse_root(fit.information[0])
            root = np.vstack([root[slopes.place] for slopes in part.slopes])
            block = slice(start, start := start + len(root))
            covariance[block, block] = root @ root.T
        return covariance

    def coefficients(self) -> list[Coefficient]:
        """Each slope on the scale of the user's columns."""
        basis, found = self.family.basis, []
        for place, (outcome, beta, direction) in enumerate(self.slopes()):
            block = slice(place * basis.rank, (place + 1) * basis.rank)
            pull = np.abs(basis.to_original @ direction) * basis.spreads
            endless = pull > 1e-3 * pull.max(initial=0) if pull.max(initial=0) > 1e-3 else pull < 0
            for j in basis.kept:
                row, spread = basis.to_original[j], float(self._spreads[j])
                if endless[j]:
                    found.append(Coefficient(basis.names[j], outcome, None, None, spread, np.nan))
                else:
                    se, df = self._standard_error(row, block)
                    found.append(
                        Coefficient(basis.names[j], outcome, float(row @ beta), se, spread, df)
                    )
        return found

    @property
    def separating(self) -> list[Coefficient]:
        """The coefficients that grow without bound."""
        if not any(fit.diverged[0] for fit in self.fits):
            return []
        return [coefficient for coefficient in self.coefficients() if coefficient.value is None]

    def slopes(self) -> list[tuple[str | None, Array, Array]]:
        """Each outcome's slopes in the fit's basis, and the direction in which any diverge."""
        return [
            (outcome, fit.coefficients[0, place], fit.direction[0, place] * fit.diverged[0])
            for part, fit in zip(self.family.likelihoods, self.fits, strict=True)
            for outcome, place in part.slopes
        ]

    def _standard_error(self, row: Array, block: slice) -> tuple[float, float]:
        """That of one combination of an outcome's slopes, and its degrees of freedom."""
        variance, df = row @ self.covariance[block, block] @ row, np.inf
        if self.robust:
            influence = (row @ self.influence[block])[None]
            units = sandwich.effective_units(self.masses, influence)
            df = sandwich.degrees_of_freedom(self.masses, units, row[None], self.family.basis)
            if sandwich.rests_on_few(self.masses, units):
                terms = sandwich.jackknifed(self.masses, influence, self.family.basis)
                variance = (terms @ terms.T)[0, 0]
        usable = variance > 0 and not self.masses.cohort.too_few
        return float(np.sqrt(max(variance, 0))), df if usable else np.nan

    @lazy
    def _spreads(self) -> Array:
        basis, n = self.basis, len(self.masses.cohort)
        spreads = basis.spreads
        if self.masses.cohort.weighted and basis.names:
            centred = self.matrix.columns - basis.means[:, None]
            spreads = np.sqrt(self.masses.mean(centred**2) - self.masses.mean(centred) ** 2)
        return spreads * np.sqrt(n / (n - 1))

    def _fit_pulled_in(self, nearer: Matrix, moved: Array) -> bool:
        """Fit the nearer design, and say whether its maximum is also that of the true one."""
        try:
            self.family = family_for(self.masses.cohort, Basis(nearer, self.lenient))
        except InputError:
            return False
        self.fits = self.family.fit(self.masses, [None] * len(self.family.likelihoods), EXACT)
        if any(fit.unconverged[0] for fit in self.fits):
            return False
        further = self.matrix.columns[:, moved] - nearer.columns[:, moved]
        place = nearer.columns[:, moved] - np.median(nearer.columns, axis=1, keepdims=True)
        slopes = np.array([beta for _, beta, _ in self.slopes()]) @ self.family.basis.to_original.T
        outward = (slopes @ further) * (slopes @ place) >= 0
        # Beyond this, a row's risk is 0 or 1 to nine places.
        return bool((outward & (np.abs(slopes @ place) > 20)).all())

    def _starts_from(self, smaller: "FittedModel | None") -> list[Array | None]:
        cold: list[Array | None] = [None] * len(self.family.likelihoods)
        if smaller is None or self.family.kind == "multinomial" or smaller.separating:
            return cold
        if smaller.family.kind != self.family.kind or smaller.family.basis.has_offset:
            return cold
        if (spanned := self.basis.expressing(smaller.family.basis)) is None:
            return cold
        cross = spanned[0]
        split = [
            np.split(fit.coefficients[0], [fit.coefficients.shape[1] - cross.shape[1]])
            for fit in smaller.fits
        ]
        return [np.r_[intercepts, cross @ slopes] for intercepts, slopes in split]

    def _refuse_constant_within_strata(self) -> None:
        basis = self.family.basis
        assert basis.strata is not None
        sizes = np.maximum(np.bincount(basis.strata), 1)
        for place in basis.kept:
            x = basis.matrix.columns[place]
            within = x - (np.bincount(basis.strata, x) / sizes)[basis.strata]
            if within.std() < 1e-9 * basis.spreads[place]:
                raise InputError(
                    f"The predictor {basis.names[place]!r} is constant within each stratum of "
                    f"{self.name!r}, whose baselines already allow for it. Leave it out."
                )
