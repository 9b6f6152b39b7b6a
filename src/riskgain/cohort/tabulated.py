"""Patients known only by their counts: one row stands for all those in a cell of a table."""

from dataclasses import dataclass, field

import numpy as np

from riskgain.cohort.cohort import Cohort, Masses
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy


@dataclass(frozen=True, eq=False)
class TabulatedCohort(Cohort):
    """A binary outcome, with the number of independent patients in each row."""

    sizes: Array = field(kw_only=True)

    @lazy
    def class_sizes(self) -> Array:
        return np.array([self.sizes[~self.failed].sum(), self.sizes[self.failed].sum()])

    @lazy
    def units(self) -> int:
        return int(self.sizes.sum())

    def masses(self) -> Masses:
        """Those of the sample itself."""
        return _TabulatedMasses(self, self.sizes[None].astype(float))

    def resample(self, seed: int, start: int, stop: int) -> Masses:
        """Drawing patients with replacement is drawing the cells' counts from a multinomial."""
        counts = [
            np.random.default_rng([seed, index]).multinomial(self.units, self.sizes / self.units)
            for index in range(start, stop)
        ]
        return Masses(self, np.array(counts, float))


class _TabulatedMasses(Masses):
    def by_unit(self, influence: Array) -> Array:
        """A row's influence is that of all its patients, whose squares are summed one by one."""
        return influence / np.sqrt(self.counts)
