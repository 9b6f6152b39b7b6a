"""Pair by pair, is one predictor more concordant than another?

Both pair scores are sums of plain concordances. The first is that of x1 − x2. The strict score
(one predictor orders the pair rightly and the other does not) is the mean of the concordances of
the two lexicographic orders, minus that of x2. Only the share of pairs that x1 wins outright needs
counting in three dimensions.
"""

import numpy as np

from riskgain.cohort.cohort import stages_of
from riskgain.measures.concordance import somers, somers_influence
from riskgain.measures.declare import TIMES, Measure, Need
from riskgain.measures.views import Pair, Predictions, View, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.pairs import crossing_pairs, stage_balance
from riskgain.numerics.ranks import Ranking, dense_ranks, rank


def _difference_ranks(x1: Array, x2: Array) -> Array:
    """Ranks of x1 − x2, where differences that are equal but for rounding are tied."""
    difference, size = x1 - x2, np.abs(x1) + np.abs(x2)
    order = rank(difference).order
    gaps = np.diff(np.take_along_axis(difference, order, axis=1), prepend=-np.inf)
    noise = np.take_along_axis(size, order, axis=1) * 2**-51
    noise[:, 1:] += noise[:, :-1]
    return Ranking(order, gaps > noise).dense()


def _lexicographic(major: Array, minor: Array) -> Array:
    if major.max(axis=1).min() == major.shape[1] - 1:  # It has no ties to break.
        return major
    return rank(major * float(major.shape[1]) + minor).dense()


def _terms(x1: Array, x2: Array, strict: bool) -> list[tuple[float, Array]]:
    """The pair score, as a weighted sum of the concordances of some ranks."""
    if not strict:
        return [(1.0, _difference_ranks(x1, x2))]
    return _strict_terms(rank(x1).dense(), rank(x2).dense())


def _strict_terms(first: Array, second: Array) -> list[tuple[float, Array]]:
    return [
        (0.5, _lexicographic(first, second)),
        (0.5, _lexicographic(second, first)),
        (-1.0, second),
    ]


@shared
def _term_views(pair: Pair, strict: bool) -> list[tuple[float, View]]:
    terms = _terms(pair.model.p, pair.reference.p, strict)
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


def hmisc_concordance(
    x1: Array, x2: Array, time: Array, failed: Array, missing: int, outx: bool, strict: bool
) -> dict[str, float]:
    """The counts of `rcorrp.cens`, for rows sorted by time with failures first at each.

    As in Hmisc, a higher x means a longer time, and every pair counts twice.
    """
    n, stages = len(time), stages_of(time, failed)
    ones, failures, everyone = np.ones((1, n)), failed.astype(float)[None], np.ones(n, bool)

    swept: dict[tuple[int, bool], tuple[Array, Array]] = {}

    def sweep(ranks: Array, later: bool) -> Array:
        """Once for each set of ranks: where there are no ties, several terms have the same."""
        if (id(ranks), later) not in swept:
            weights, asked = (ones, failed) if later else (failures, everyone)
            swept[id(ranks), later] = ranks, stage_balance(ranks, stages, weights, asked, later)
        return swept[id(ranks), later][1][:, 0]

    def by_row(ranks: Array) -> Array:
        """Each row's sum of scores, its countable pairs, and those of them that are tied."""
        return sweep(ranks, False) + np.array([[-1], [1], [1]]) * sweep(ranks, True)

    first, second = rank(x1[None]).dense(), rank(x2[None]).dense()
    scored = _strict_terms(first, second) if strict else _terms(x1[None], x2[None], False)
    terms = [(factor, by_row(ranks)) for factor, ranks in scored]
    scores, pairs = sum(factor * sums[0] for factor, sums in terms), terms[0][1][1]
    # Pairs of failures at one time are neither countable nor uncertain.
    uncertain = n * (n - 1) - pairs.sum() - _tied_pairs(stages[failed])
    dropped = np.zeros(n)
    if outx:
        both = _lexicographic(first, second)
        dropped = by_row(both)[2]
        together = _tied_pairs(_lexicographic(both, stages[None])[0, failed])
        uncertain -= _tied_pairs(both[0]) - dropped.sum() - together
    if strict:
        order = rank(first * float(n + 1) - stages).order[0]
        places = dense_ranks(stages)
        wins = 2 * crossing_pairs(second[0, order], places[order], failed[order])
    else:
        wins = (pairs.sum() - terms[0][1][2].sum() + np.sum(scores)) / 2
    pairs = pairs - dropped
    relevant = pairs.sum()
    with np.errstate(invalid="ignore", divide="ignore"):
        dxy = np.sum(scores) / relevant
        alone = [-2 * sweep(ranks, True)[0].sum() / relevant for ranks in (first, second)]
        return {
            "Dxy": dxy,
            "S.D.": 2 * np.sqrt(np.square(scores - dxy * pairs).sum()) / relevant,
            "x1 more concordant": wins / relevant,
            "x2 more concordant": wins / relevant - dxy,
            "n": n,
            "missing": missing,
            "uncensored": int(failed.sum()),
            "Relevant Pairs": int(relevant),
            "Uncertain": int(uncertain),
            "C X1": (1 + alone[0]) / 2,
            "C X2": (1 + alone[1]) / 2,
            "Dxy X1": alone[0],
            "Dxy X2": alone[1],
        }


def _tied_pairs(ranks: Array) -> int:
    sizes = np.bincount(ranks)
    return int((sizes * (sizes - 1)).sum())
