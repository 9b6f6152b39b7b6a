"""Matched case-control sets."""

from typing import NamedTuple

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.errors import InputError, check_limit
from riskgain.numerics.jit import Array

# Clusters are plainly matched sets if this many, and this share of them, are built alike.
_FEWEST_ALIKE, _SHARE_ALIKE = 15, 0.9


class MatchedSets(NamedTuple):
    """The sets that have both a case and a control. The others say nothing."""

    #: Their rows, set after set, with each set's cases first.
    order: Array
    #: Where each set starts in that order, and where the last one ends.
    bounds: Array
    cases: Array

    @property
    def first_rows(self) -> Array:
        return self.order[self.bounds[:-1]]


def matched_sets(cohort: Cohort) -> MatchedSets:
    known = vars(cohort)
    if "_matched_sets" not in known:
        assert cohort.clusters is not None
        cases, sizes = _cases_and_sizes(cohort)
        telling = (cases > 0) & (cases < sizes)
        order = np.lexsort((~cohort.failed, cohort.clusters))
        known["_matched_sets"] = MatchedSets(
            order[telling[cohort.clusters[order]]],
            np.r_[0, np.cumsum(sizes[telling])],
            cases[telling],
        )
    return known["_matched_sets"]


def check_matched(cohort: Cohort, column: str) -> None:
    """Refuse sets that cannot be those of a matched study."""
    sets = matched_sets(cohort)
    if not len(sets.cases):
        raise InputError(
            f"No set in matched={column!r} has both a case and a control. Give the column that a "
            "case shares with its controls."
        )
    remedy = f"Such a group is a stratum: leave out matched=, and add C({column}) to the formulas."
    check_limit("rows in a matched set", int(np.diff(sets.bounds).max()), remedy)


def refuse_prevalence_of_matched(cohort: Cohort, column: str) -> None:
    """A prevalence reweights cases against controls, which leaves the controls as matched."""
    cases, sizes = _cases_and_sizes(cohort)
    mixed = (cases > 0) & (cases < sizes)
    one_case = np.count_nonzero(mixed & (cases == 1))
    _, same_ratio = np.unique(cases[mixed] / sizes[mixed], return_counts=True)
    alike = max(one_case, same_ratio.max(initial=0))
    if alike >= max(_FEWEST_ALIKE, _SHARE_ALIKE * len(sizes)):
        raise InputError(
            f"prevalence= cannot apply: {alike:,} of the {len(sizes):,} clusters in {column!r} "
            "have the same make-up of cases and controls, so they are matched sets, and matching "
            "inflates a marker's gain. Give them as matched= without prevalence=, or give the "
            "sampling weights as weights=."
        )


def _cases_and_sizes(cohort: Cohort) -> tuple[Array, Array]:
    assert cohort.clusters is not None
    cases = np.bincount(cohort.clusters[cohort.failed], minlength=cohort.units)
    return cases, np.bincount(cohort.clusters)
