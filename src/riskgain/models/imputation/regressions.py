"""The linear regressions of a chain's step, from a block of weighted moments."""

from dataclasses import dataclass

import numpy as np

from riskgain.models.imputation.features import Features
from riskgain.numerics.jit import Array
from riskgain.numerics.matching import weighted_moments

# In units of a feature's variance: enough to settle one that is constant among the donors.
_RIDGE = 1e-6
#: Donors are matched on at most this many combinations of a column's predicted features.
_MOST_SCORES = 3


@dataclass(frozen=True)
class Regressions:
    """A column's own features on its predictors, in each chain of a block."""

    #: On the features' own scale, the intercept first: (block, targets, 1 + predictors).
    slopes: Array
    #: The covariances of the targets, and of their predictions: (block, targets, targets).
    total: Array
    explained: Array

    @classmethod
    def fitted(
        cls,
        features: Features,
        block: Array,
        predictors: Array,
        targets: Array,
        rows: Array,
        weights: Array,
    ) -> "Regressions":
        places, k = np.concatenate([predictors, targets]), len(predictors)
        moments = weighted_moments(block, places, features.centre, rows, weights)
        moments /= np.maximum(moments[:, :1, :1], 1e-300)
        means, spread = moments[:, 0, 1:], features.spread[places]
        covariance = moments[:, 1:, 1:] - means[:, :, None] * means[:, None]
        covariance += np.diag(_RIDGE * spread**2)
        scale = spread[:k, None]
        cross = covariance[:, :k, k:]
        slopes = np.linalg.solve(covariance[:, :k, :k] / (scale * scale.T), cross / scale) / scale
        slopes, means = slopes.transpose(0, 2, 1), (means + features.centre[places])[:, :, None]
        intercepts = means[:, k:] - slopes @ means[:, :k]
        return cls(np.concatenate([intercepts, slopes], 2), covariance[:, k:, k:], slopes @ cross)

    def scores(self, chance_share: float) -> Array:
        """The combinations of the targets that are best predicted: (block, scores, targets).

        These are the canonical variates. All but the first count only for what they explain beyond
        the share that chance would.
        """
        spread = np.sqrt(np.diagonal(self.total, axis1=1, axis2=2))[:, None]
        if spread.shape[2] == 1:
            return np.asarray(1 / spread)
        whitening = (
            np.linalg.inv(np.linalg.cholesky(self.total / spread / _turned(spread))) / spread
        )
        shares, axes = np.linalg.eigh(whitening @ self.explained @ _turned(whitening))
        shares, axes = shares[:, ::-1][:, :_MOST_SCORES], axes[:, :, ::-1][:, :, :_MOST_SCORES]
        kept = np.sqrt(np.maximum(1 - chance_share / np.maximum(shares, 1e-12), 0))
        kept[:, 0] = 1
        return np.asarray(kept[:, :, None] * (_turned(axes) @ whitening))


def _turned(block: Array) -> Array:
    return block.transpose(0, 2, 1)
