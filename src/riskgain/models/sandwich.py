"""How far a sandwich variance can be trusted: on how many rows or clusters does it really rest?"""

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.models.basis import Basis
from riskgain.numerics.jit import Array

# Under this many effective units, the plain sandwich is too small too often.
_FEW = 20
# Weights or clusters are uneven if their effective number is under this share of their number.
_UNEVEN = 0.6
# Over this many, Student's t is as good as normal.
_MANY = 100


def inverse_root(information: Array) -> Array:
    """A matrix whose product with its transpose is the inverse, however nearly singular."""
    sizes, axes = np.linalg.eigh(information)
    return axes / np.sqrt(np.maximum(sizes, 1e-14 * max(sizes.max(initial=0), 1e-100)))


def effective_units(masses: Masses, influence: Array) -> float:
    """The number of equal shares that would be as concentrated as the variance of some (k, n)
    influence values is, along the direction in which one row or cluster holds most."""
    if not influence.any():
        return 0.0
    whitened = inverse_root(influence @ influence.T).T @ influence
    direction = whitened[:, np.einsum("kn,kn->n", whitened, whitened).argmax()]
    shares = np.square(direction @ whitened)
    if (clusters := masses.cohort.clusters) is not None:
        shares = np.bincount(clusters, shares)
    return float(shares.sum() ** 2 / (shares @ shares))


def rests_on_few(masses: Masses, units: float) -> bool:
    """Whether weights or clusters leave too few effective units for the plain sandwich."""
    cohort = masses.cohort
    if units >= _FEW or (cohort.weights is None and cohort.clusters is None):
        return False
    sizes = np.ones(len(cohort)) if cohort.weights is None else cohort.weights
    if cohort.clusters is not None:
        sizes = np.bincount(cohort.clusters, sizes)
    return bool(sizes.sum() ** 2 / (sizes @ sizes) < max(_UNEVEN * len(sizes), _FEW / 2))


def degrees_of_freedom(masses: Masses, units: float, directions: Array, basis: Basis) -> float:
    """Those of a sandwich variance along some directions of the basis; NaN if there are none."""
    cohort = masses.cohort
    if cohort.too_few:
        return np.nan
    if cohort.clusters is None:
        return units if cohort.weights is not None and units < _MANY else np.inf
    return cluster_df(masses, directions, basis)


def cluster_df(masses: Masses, directions: Array, basis: Basis) -> float:
    """A term that varies in few clusters rests on those few, however many there are. So clusters
    count by their shares of its leverage."""
    clusters = masses.cohort.clusters
    assert clusters is not None
    if not len(directions):
        return np.inf
    leverage = np.square(directions @ basis.orthonormal).sum(axis=0)
    shares = np.bincount(clusters, leverage * masses.w[0])
    df = shares.sum() ** 2 / (shares @ shares) - 1
    return df if df >= 1 else np.nan


def jackknifed(masses: Masses, influence: Array, basis: Basis, power: float = 1) -> Array:
    """Influence as independent terms, each enlarged for the pull that it had on its own fit.

    With a power of 1 this approximates the jackknife, and with a half it is about unbiased.
    """
    design, weights = basis.columns[0, : 1 + basis.rank], masses.w[0]
    whitened = inverse_root((design * weights) @ design.T).T @ design
    leverage = weights * np.einsum("kn,kn->n", whitened, whitened)
    if (clusters := masses.cohort.clusters) is not None:
        # A cluster's pull is spread over all the columns, and a row's is along its own.
        leverage = np.maximum(leverage, np.bincount(clusters, leverage)[clusters] / len(design))
    return masses.by_unit(influence / np.maximum(1 - leverage, 0.05) ** power)
