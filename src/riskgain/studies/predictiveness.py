"""`predictiveness`: how a model's risks are spread, with no outcome needed."""

import numpy as np

from riskgain.cohort import checks
from riskgain.errors import InputError
from riskgain.results.predictiveness import Predictiveness
from riskgain.tables.columns import as_columns
from riskgain.typing import Values


def predictiveness(risk: Values, *, weights: Values | None = None) -> Predictiveness:
    """The predictiveness curve, with the degrees of necessity and sufficiency.

    The risks are taken as given, so they must be calibrated: an overconfident model looks better
    than it is. With an outcome at hand, `rg.ev` and `compare` recalibrate first.

    Args:
        risk: Each patient's risk.
        weights: Sampling weights, or the number of patients who have each risk.

    Returns:
        The curve. Call it for the risk at a quantile; its attributes are the measures.

    >>> curve = predictiveness([36 / 8156, 177 / 4508], weights=[8156, 4508])
    >>> round(curve.dn1, 6), round(curve.ds1, 6), round(curve.share_above(0.02), 3)
    (0.737568, 0.022828, 0.356)
    """
    columns = as_columns({"risk": risk} | ({} if weights is None else {"weights": weights}))
    risks = checks.risks_of(columns["risk"])
    w = np.ones(len(risks))
    if weights is not None:
        w = checks.not_negative(columns["weights"], "A weight", "Give sampling weights.")
    complete = ~np.isnan(risks + w)
    if not w[complete].any():
        raise InputError("No row has both a risk and a weight above 0. Check for missing values.")
    return Predictiveness(risks[complete], w[complete], int(np.count_nonzero(~complete)))
