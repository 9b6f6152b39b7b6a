"""The AUC of a matched study, which compares each case with its own controls alone."""

import numpy as np

from riskgain.cohort.matching import matched_sets
from riskgain.measures.views import View, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.matched import net_pairs


@shared
def _pairs(view: View) -> tuple[Array, Array]:
    """Each set's net and total number of pairs. A set that is drawn twice counts twice."""
    sets = matched_sets(view.cohort)
    weights = view.masses.w.take(sets.first_rows, axis=1)
    pairs = sets.cases * (np.diff(sets.bounds) - sets.cases)
    return weights * net_pairs(view.p, *sets), weights * pairs


def area_within_sets(view: View) -> Array:
    net, pairs = _pairs(view)
    return 0.5 + net.sum(axis=1) / (2 * pairs.sum(axis=1))


def influence_within_sets(view: View) -> Array:
    """Each set's influence, held by its first row."""
    net, pairs = _pairs(view)
    total = pairs.sum(axis=1, keepdims=True)
    influence = np.zeros((len(net), len(view.cohort)))
    own = (net - pairs * net.sum(axis=1, keepdims=True) / total) / (2 * total)
    influence[:, matched_sets(view.cohort).first_rows] = own
    return influence
