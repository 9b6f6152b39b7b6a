"""Pair by pair, is one predictor more concordant than another?

Both pair scores are sums of plain concordances. The first is that of x1 − x2. The strict score
(one predictor orders the pair rightly and the other does not) is the mean of the concordances of
the two lexicographic orders, minus that of x2.
"""

import numpy as np

from riskgain.measures.concordance import somers, somers_influence
from riskgain.measures.declare import TIMES, Measure, Need
from riskgain.measures.views import Pair, Predictions, View, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.ranks import Ranking, rank


def _difference_ranks(x1: Array, x2: Array) -> Array:
    """Ranks of x1 − x2, where differences that are equal but for rounding are tied."""
    difference, size = x1 - x2, np.abs(x1) + np.abs(x2)
    order = rank(difference).order
    places = order + np.arange(len(order))[:, None] * order.shape[1]
    gaps, noise = np.diff(difference.take(places), prepend=-np.inf), size.take(places) * 2**-51
    noise[:, 1:] += noise[:, :-1]
    return Ranking(order, gaps > noise).dense()


def lexicographic(major: Array, minor: Array) -> Array:
    if major.max(axis=1).min() == major.shape[1] - 1:  # It has no ties to break.
        return major
    return rank(major * float(major.shape[1]) + minor).dense()


def score_terms(x1: Array, x2: Array, strict: bool) -> list[tuple[float, Array]]:
    """The pair score, as a weighted sum of the concordances of some ranks."""
    if not strict:
        return [(1.0, _difference_ranks(x1, x2))]
    return strict_terms(rank(x1).dense(), rank(x2).dense())


def strict_terms(first: Array, second: Array) -> list[tuple[float, Array]]:
    return [
        (0.5, lexicographic(first, second)),
        (0.5, lexicographic(second, first)),
        (-1.0, second),
    ]


@shared
def _term_views(pair: Pair, strict: bool) -> list[tuple[float, View]]:
    terms = score_terms(pair.model.p, pair.reference.p, strict)
    return [(factor, View(Predictions(x), pair.masses)) for factor, x in terms]


def _declare(measure_id: str, label: str, meaning: str, definition: str, strict: bool) -> None:
    def influence(pair: Pair, point: int) -> Array:
        return np.sum([k * somers_influence(view) for k, view in _term_views(pair, strict)], axis=0)

    def value(pair: Pair) -> Array:
        return sum((k * somers(view) for k, view in _term_views(pair, strict)), np.zeros(1))

    same_scale = Need(
        lambda pair: strict or pair.model.predictions.is_risk == pair.reference.predictions.is_risk,
        "two risks or two scores",
        of_pair=True,
    )
    Measure(
        id=measure_id,
        label=label,
        meaning=meaning,
        definition=definition,
        family="discrimination",
        pair=True,
        range=(-1, 1),
        standard=False,
        needs=(TIMES, same_scale),
        influence=influence,
        method="infinitesimal jackknife",
        fragile_test=True,
    )(value)


_declare(
    "paired_concordance",
    "Paired concordance",
    "The share of pairs that the model separates more than the reference does, minus the reverse.",
    "Somers' D of the model's prediction minus the reference's, so both must be on one scale.",
    strict=False,
)
_declare(
    "paired_concordance_strict",
    "Paired concordance, strict",
    "The share of pairs that only the model orders rightly, minus the reverse.",
    "A pair scores 1 if the model orders it rightly and the reference does not, and −1 if the "
    "model orders it wrongly and the reference does not.",
    strict=True,
)
