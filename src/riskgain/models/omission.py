"""A regression fitted again without some of its rows: they get a weight of 0, and nothing is
copied."""

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.formulas.design import Coding
from riskgain.measures.views import Predictions
from riskgain.models.fitted import FittedModel
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import EXACT, FOR_RESAMPLES

# In a sample this large, a share this small cannot move a knot, and one Newton step will often do.
_LARGE_SAMPLE, _SMALL_SHARE = 50_000, 0.05


def predict_omitted(model: FittedModel, coding: Coding, places: Array) -> Predictions | None:
    """The predictions for some rows from a fit to the others; None if that needs a new design."""
    cohort, family = model.masses.cohort, model.family
    slight = len(cohort) >= _LARGE_SAMPLE and len(places) <= _SMALL_SHARE * len(cohort)
    learned = any(factor.knots or factor.centre for factor in coding.factors)
    if (learned and not slight) or family.basis is not model.basis:
        return None
    if any(fit.diverged[0] for fit in model.fits):
        return None
    counts = np.ones((1, len(cohort)))
    counts[0, places] = 0
    strata = family.basis.strata
    if strata is not None and not np.bincount(strata, counts[0])[strata[places]].all():
        return None
    masses = Masses(cohort, counts)
    with np.errstate(all="ignore"):
        starts = [fit.coefficients[0] for fit in model.fits]
        fits = family.fit(masses, starts, FOR_RESAMPLES if slight else EXACT)
        if any(fit.diverged[0] or fit.unconverged[0] or fit.singular[0] for fit in fits):
            return None
        parameters, etas = family.parameters(fits, masses)
    strata = None if strata is None else strata[places]
    found = parameters.predict([eta.take(places, axis=1) for eta in etas], strata, cohort.horizon)
    # Every site's baseline hazard would otherwise be kept until the study ends.
    found.hazard_shape = None
    return found
