"""Rows that are copies of one patient, as opposed to patients who are alike by chance.

Rows are alike if they agree in every column. They are copies if chance cannot explain that: each of
their values is rare among the other rows, and alike rows share their outcome though rows that are
nearly alike do not.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from riskgain.numerics.jit import Array
from riskgain.numerics.ranks import dense_ranks

# A profile is rare if independent columns would put it in fewer other rows than this.
_RARE = 0.05
_MOSTLY_DISTINCT = 0.8
# So many sets of alike rows must have been expected to differ in outcome, and at most this share
# of them may do so.
_FEWEST_EXPECTED, _MOST_MIXED = 5, 0.05
# From this many profiles, counts that are all multiples of one number are no accident.
_FEWEST_MULTIPLES = 15


@dataclass(frozen=True)
class Profiles:
    """Each row's combination of values, numbered in their sorted order."""

    codes: Array
    #: Each row's rank in the columns that tell rows apart. Age squared adds nothing to age.
    columns: list[Array]

    @classmethod
    def of(cls, columns: Iterable[Array], size: int) -> "Profiles":
        """No more columns are read once all the rows differ, as they soon do in most data."""
        codes, read = np.zeros(size, np.int64), []
        for values in columns:
            if codes.max() == size - 1:
                break
            # A copy may have been through a file that kept fewer digits.
            with np.errstate(over="ignore"):
                rounded = np.nan_to_num(values.astype(np.float32), nan=np.inf) + np.float32(0)
            ranks = dense_ranks(rounded)
            finer = dense_ranks(codes * (ranks.max() + 1.0) + ranks).astype(np.int64)
            if finer.max() > codes.max():
                codes = finer
                read.append(ranks)
        return cls(codes, read)

    def copied(self, outcomes: Array, among: Array | None = None) -> Array:
        """Whether each profile's rows are copies. Only those marked in `among` are considered."""
        sizes = np.bincount(self.codes)
        first = np.unique(self.codes, return_index=True)[1]
        suspect = sizes > 1 if among is None else among.copy()
        if not suspect.any():
            return suspect
        expected = np.full(len(sizes), float(len(self.codes)))
        for ranks in self.columns:
            counts = np.bincount(ranks)
            # A value that no other row has is rare only if few values of its column are shared.
            unseen = 0 if len(counts) > _MOSTLY_DISTINCT * len(sizes) else 1
            expected *= (counts[ranks[first]] - sizes + unseen) / len(ranks)
        suspect &= expected < _RARE
        own = outcomes[first]
        mixed = np.bincount(self.codes, outcomes != own[self.codes]) > 0
        unlike_next = np.count_nonzero(suspect & (own != np.roll(own, -1)))
        if unlike_next < _FEWEST_EXPECTED or (suspect & mixed).sum() > _MOST_MIXED * unlike_next:
            suspect[:] = False
        return suspect & ~mixed


def originals(profiles: Profiles, outcomes: Array) -> Array:
    """For each row, the place of the first of its copies, which is mostly itself."""
    places = np.arange(len(outcomes))
    if profiles.codes.max() == len(outcomes) - 1:
        return places
    first = np.unique(profiles.codes, return_index=True)[1]
    return np.where(profiles.copied(outcomes)[profiles.codes], first[profiles.codes], places)


def multiples(profiles: Profiles, outcomes: Array, classes: Array) -> Array:
    """As `originals`, where each row of a class was repeated equally, however coarse the rows."""
    found = np.arange(len(outcomes))
    if profiles.codes.max() == len(outcomes) - 1:
        return found
    alike = dense_ranks(profiles.codes * (outcomes.max() + 1.0) + outcomes)
    for code in np.unique(classes):
        rows = np.flatnonzero(classes == code)
        counts = np.unique(alike[rows], return_counts=True)[1]
        if len(counts) >= _FEWEST_MULTIPLES and (times := np.gcd.reduce(counts)) > 1:
            rows = rows[np.argsort(alike[rows], kind="stable")]
            found[rows] = np.repeat(rows[::times], times)
    return found
