"""The columns that a conditional logistic regression can estimate."""

import numpy as np

from riskgain.cohort.matching import MatchedSets
from riskgain.errors import InputError
from riskgain.models.basis import Basis
from riskgain.numerics.sums import triangular_factor


def refuse_matching_factors(basis: Basis, sets: MatchedSets) -> None:
    """Refuse a column that says nothing within the sets, as when they were matched on it."""
    if not basis.rank:
        return
    columns = basis.matrix.columns[np.ix_(basis.kept, sets.order)]
    within = columns - np.repeat(columns[:, sets.bounds[:-1]], np.diff(sets.bounds), axis=1)
    within /= basis.spreads[basis.kept, None] * np.sqrt(len(sets.order))
    for place in np.flatnonzero(np.diag(triangular_factor(within, 1e-7)) == 0):
        raise InputError(
            f"The predictor {basis.names[basis.kept[place]]!r} adds nothing within the matched "
            "sets, as when they were matched on it. The matching allows for it: leave it out."
        )
