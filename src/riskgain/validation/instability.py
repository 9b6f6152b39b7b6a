"""How much training adds to the variance of a cross-validated difference.

Out-of-fold values are taken as independent, but each patient also trains the models that judge the
others. Where two models differ by signal, that hardly matters. Where they differ by what they
fitted of the noise, it doubles the variance. How the difference moves from one set of folds to
another tells which it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskgain.inference.analysis import Model
from riskgain.measures.folds import ranking_by_fold
from riskgain.measures.views import Predictions
from riskgain.numerics.jit import Array

# These four were set on other simulated studies than those of benchmarks/validity/selection.py.
# Unsteady folds make a worse model than all rows do, by about this much of the unsteady estimate.
_PESSIMISM = 0.4
# Trees move more than a smooth fit can, and patient by patient. Half of that adds no covariance.
_ROUGH, _BY_FOLD, _OF_ROUGH = 1.25, 0.01, 0.5


@dataclass(frozen=True)
class Instability:
    """That of the difference between two models' predictions."""

    #: The share of its mean square that changes with the training rows.
    share: float
    #: The covariance between folds, over the out-of-fold variance.
    covariance: float
    repeats: int

    def factor(self, z: Array) -> Array:
        """The variance of estimates that lie z out-of-fold errors from 0, over that variance."""
        averaged_out = self.share * (1 - 1 / self.repeats)
        return 1 - averaged_out + self.covariance + np.square(_PESSIMISM * self.share * z)


def instability(
    versions: Sequence[tuple[Model, Model]], weights: Array, opaque: bool
) -> Instability:
    """From each repeat's model and reference. `opaque` says that either is a learner."""
    repeats, (model, reference) = len(versions), versions[0]
    folds = [own.predictions.folds for own, _ in versions if own.predictions.folds is not None]
    pairs = zip(versions, folds, strict=True)
    gaps = np.array([_gap(new.predictions, old.predictions, own) for (new, old), own in pairs])
    if repeats > 1:
        moves = np.square(gaps - gaps.mean(axis=0)) * repeats / (repeats - 1)
    elif model.on_all_rows and reference.on_all_rows:
        moves = np.square(gaps - _gap(model.on_all_rows, reference.on_all_rows, folds[0]))
    else:
        return Instability(0, 1, 1)
    size = np.square(gaps).mean(axis=0) @ weights
    share = min(moves.mean(axis=0) @ weights / size, 1) if size else 0
    # A smooth fit to pure noise loses one part in as many as there are folds.
    noise = share * (int(folds[0].max()) + 1)
    if opaque and noise > _ROUGH and _between_folds(moves, folds) < _BY_FOLD:
        return Instability(share, _OF_ROUGH, repeats)
    return Instability(share, min(noise, 1), repeats)


def _gap(new: Predictions, old: Predictions, folds: Array) -> Array:
    if new.is_risk and old.is_risk:
        return new.values[0] - old.values[0]
    return _within_folds(new, folds) - _within_folds(old, folds)


def _within_folds(predictions: Predictions, folds: Array) -> Array:
    """Ranks as shares of the fold, since each fit's score may have a scale of its own."""
    order = ranking_by_fold(replace(predictions, folds=folds, cache={}))
    return order.midranks()[0] / np.bincount(folds)[folds]


def _between_folds(moves: Array, folds: Sequence[Array]) -> float:
    """The relative variance of the folds' mean moves, beyond what their patients explain."""
    own, sizes = moves - moves.mean(axis=0), np.array([np.bincount(each) for each in folds])
    means = np.array([np.bincount(*pair) for pair in zip(folds, own, strict=True)]) / sizes
    return float((means.var() - own.var() * np.mean(1 / sizes)) / moves.mean() ** 2)
