"""Several completed versions of the same patients' predictors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from riskgain.numerics.jit import Array

if TYPE_CHECKING:
    from riskgain.cohort.patients import Rows

#: Gives `work(shared, task)` for each task, in order, perhaps from several workers.
Spread = Callable[[Callable[[Any, Any], Any], Any, Sequence[Any]], Iterator[Any]]


class ImputedSets(ABC):
    """The sets that were imputed here, or that the user supplied."""

    def __init__(self, count: int, gaps: dict[str, Array], spread: Spread) -> None:
        self.count, self.spread = count, spread
        #: For each column that had gaps, the places of the patients who lacked it.
        self.gaps = gaps

    @abstractmethod
    def rows(self, number: int) -> "Rows":
        """The patients' rows in one of the sets, numbered from 0."""

    def vary_in(self, columns: Iterable[str]) -> bool:
        """Whether any of these columns may differ between the sets."""
        return any(name in self.gaps for name in columns)

    def lacking(self, columns: Iterable[str], size: int) -> Array:
        """Whether each of the patients had a gap in any of some columns."""
        lacking = np.zeros(size, bool)
        for name in self.gaps.keys() & columns:
            lacking[self.gaps[name]] = True
        return lacking
