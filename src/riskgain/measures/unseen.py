"""How much a calibration slope's variance owes to patients whom censoring hides.

Where the highest risks are nearly all lost, the few of them who reach the horizon well weigh a
great deal. A sample that happens to have none shows too steep a slope and too little variance, and
no resample of it can tell. So their share of the variance is also found by expectation.
"""

import numpy as np

from riskgain.cohort.censoring import hazards_of_loss
from riskgain.measures.calibration import recalibrated
from riskgain.measures.views import View, logits, shared

# The weights of a stratum are scaled to its size, which keeps the largest from counting in full.
_HEAVIEST = 7


@shared
def unseen_spread(view: View) -> float:
    """The slope's expected standard error over the one that the sample shows; at least 1."""
    if view.cohort.loss_hazards is None:
        return 1.0
    w, signed, risk = view.masses.w[0], view.masses.signed[0], recalibrated(view).values[0]
    x, information = logits(view.predictions)[0], w * risk * (1 - risk)
    squares = np.square(x - information @ x / information.sum())
    events = squares @ np.square(np.maximum(signed, 0) * (1 - risk))
    seen = squares @ np.square(np.minimum(signed, 0) * risk)
    inverse = np.exp(np.minimum(hazards_of_loss(view.cohort), np.log(_HEAVIEST)))
    expected = squares @ (w * information * risk * inverse)
    return float(np.sqrt((events + expected) / (events + seen))) if expected > seen else 1.0
