"""Ranking patients only against others of their own fold.

Each fold is predicted by its own fit, whose level leans against the fold that it never saw. Ranked
across folds, a model with no information would look worse than chance.
"""

import numpy as np

from riskgain.measures.views import Predictions, View, ranking, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.ranks import Ranking, rank
from riskgain.numerics.sums import binned_sums


@shared
def ranking_by_fold(predictions: Predictions) -> Ranking:
    """The order by fold, and by prediction within it."""
    if predictions.folds is None:
        return ranking(predictions)
    size = predictions.values.shape[1]
    return rank(predictions.folds * float(size) + ranking(predictions).dense())


@shared
def fold_masses(view: View) -> Array:
    """The event and the non-event mass of each fold: (2, block, folds)."""
    folds = view.predictions.folds
    assert folds is not None
    return binned_sums(folds.astype(np.uint16)[None], view.masses.signed, int(folds.max()) + 1)


def lower_less_higher(masses: Array) -> Array:
    """For each fold, the mass in the folds before it minus that in the folds after it."""
    return 2 * np.cumsum(masses, axis=-1) - masses - masses.sum(axis=-1, keepdims=True)
