"""A regression fitted again without some of its rows: they get a weight of 0, and nothing is
copied."""

from dataclasses import replace

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.formulas.design import Coding
from riskgain.measures.views import Predictions
from riskgain.models.fitted import FittedModel
from riskgain.models.sandwich import inverse_root
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.numerics.newton import EXACT, Solution

# In a sample this large, rows with this small a share of it cannot move a knot; and with as small
# a share of the information, one step finds the fit without them.
_LARGE_SAMPLE, _SMALL_SHARE = 50_000, 0.05


class Omissions:
    """Predictions for some rows from a fit to the others."""

    def __init__(self, model: FittedModel, coding: Coding) -> None:
        self.model = model
        self.has_knots = any(factor.knots or factor.centre for factor in coding.factors)

    def predict(self, places: Array) -> Predictions | None:
        """None if the others need a design of their own."""
        model, cohort, family = self.model, self.model.masses.cohort, self.model.family
        slight = len(cohort) >= _LARGE_SAMPLE and len(places) <= _SMALL_SHARE * len(cohort)
        if (self.has_knots and not slight) or family.basis is not model.basis:
            return None
        if any(fit.diverged[0] for fit in model.fits):
            return None
        counts, strata = np.ones((1, len(cohort))), family.basis.strata
        counts[0, places] = 0
        if strata is not None and not np.bincount(strata, counts[0])[strata[places]].all():
            return None
        masses, starts = Masses(cohort, counts), [fit.coefficients[0] for fit in model.fits]
        with np.errstate(all="ignore"):
            fits = (slight and self._one_step(places)) or family.fit(masses, starts, EXACT)
            if any(fit.diverged[0] or fit.unconverged[0] or fit.singular[0] for fit in fits):
                return None
            parameters, etas = family.parameters(fits, masses)
        etas = [eta.take(places, axis=1) for eta in etas]
        found = parameters.predict(etas, None if strata is None else strata[places], cohort.horizon)
        # It serves only a single fit, and would keep every site's baseline hazard.
        found.hazard_shape = None
        return found

    @lazy
    def _scores(self) -> list[tuple[Array, Array]]:
        """For each likelihood, the rows' shares of the score, and their sum of squares."""
        model, found = self.model, []
        for likelihood, fit in zip(model.family.likelihoods, model.fits, strict=True):
            residuals = likelihood.score_residuals(model.masses, fit.coefficients[0])
            found.append((residuals, residuals @ residuals.T))
        return found

    def _one_step(self, places: Array) -> list[Solution] | None:
        """Newton's step from the whole fit, which reads only the rows that are left out. None if
        they hold much of the information in some direction, as with a category of their own."""
        fits = []
        for (residuals, squares), fit in zip(self._scores, self.model.fits, strict=True):
            own, root = residuals.take(places, axis=1), inverse_root(squares)
            whitened = root.T @ own
            if np.linalg.eigvalsh(whitened @ whitened.T).max(initial=0) > 2 * _SMALL_SHARE:
                return None
            # The others have less information than all rows, by the share of the squares.
            score = squares @ np.linalg.solve(squares - own @ own.T, own.sum(axis=1))
            step = np.linalg.solve(fit.information[0], score)
            fits.append(replace(fit, coefficients=fit.coefficients - step))
        return fits
