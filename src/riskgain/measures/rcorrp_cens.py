"""The table of `Hmisc::rcorrp.cens`.

Its scores are sums of plain concordances. Only the share of pairs that x1 wins outright needs
counting in three dimensions.
"""

import numpy as np

from riskgain.cohort.cohort import stages_of
from riskgain.measures.paired_concordance import lexicographic, score_terms, strict_terms
from riskgain.numerics.jit import Array
from riskgain.numerics.pairs import crossing_pairs, stage_balance
from riskgain.numerics.ranks import dense_ranks, rank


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
    scored = strict_terms(first, second) if strict else score_terms(x1[None], x2[None], False)
    terms = [(factor, by_row(ranks)) for factor, ranks in scored]
    scores, pairs = sum(factor * sums[0] for factor, sums in terms), terms[0][1][1]
    # Pairs of failures at one time are neither countable nor uncertain.
    uncertain = n * (n - 1) - pairs.sum() - _tied_pairs(stages[failed])
    dropped = np.zeros(n)
    if outx:
        both = lexicographic(first, second)
        dropped = by_row(both)[2]
        together = _tied_pairs(lexicographic(both, stages[None])[0, failed])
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
