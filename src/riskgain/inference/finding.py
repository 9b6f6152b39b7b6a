"""What is found for one measure: values, uncertainty and notes, at each of its points."""

from dataclasses import dataclass, field

import numpy as np

from riskgain.inference import intervals
from riskgain.inference.analysis import Slot
from riskgain.inference.concentration import concentration
from riskgain.measures.declare import Point
from riskgain.measures.views import Options
from riskgain.numerics.jit import Array


@dataclass
class Finding:
    """One measure of a model, of a pair, or of a difference, at each of its points.

    NaN marks what does not apply. A test has a `statistic` and `df`.
    """

    slot: Slot
    points: list[Point]
    method: str | None = None
    #: Resample deviations, or influence summed by cluster: what covariances are made from.
    noise: Array | None = None
    apparent: Array = field(init=False)
    estimate: Array = field(init=False)
    se: Array = field(init=False)
    lower: Array = field(init=False)
    upper: Array = field(init=False)
    statistic: Array = field(init=False)
    df: Array = field(init=False)
    p_value: Array = field(init=False)
    #: The degrees of freedom of a variance from clusters, by how evenly they contribute to it.
    variance_df: Array = field(init=False)

    def __post_init__(self) -> None:
        blank = np.full((8, len(self.points)), np.nan)
        self.apparent, self.estimate, self.se, self.lower, self.upper = blank[:5]
        self.statistic, self.df, self.p_value = blank[5:]
        self.variance_df = np.full(len(self.points), np.inf)
        self.notes: list[list[str]] = [[] for _ in self.points]

    def note(self, text: str | None, where: Array | None = None) -> None:
        """Add a note to all points, or to some."""
        if text:
            for point in range(len(self.notes)) if where is None else where.nonzero()[0]:
                self.notes[point].append(text)

    def critical_values(self, level: float) -> Array:
        """How many standard errors each point's interval reaches."""
        design = concentration(self.slot.panel.masses.cohort)
        return np.array([design.at_most(df).critical_value(level) for df in self.variance_df])

    def set_test(self, z: Array) -> None:
        """Take each point's statistic, and give it its two-sided p-value."""
        design, self.statistic[:] = concentration(self.slot.panel.masses.cohort), z
        for point, df in enumerate(self.variance_df):
            self.p_value[point] = design.at_most(df).two_sided(z[point])

    def set_limits(self, critical: Array | float) -> None:
        """Reach this many standard errors each way, on the scale that suits the measure."""
        own, half = self.slot.reference is None, critical * self.se
        if own and self.slot.measure.interval == "logit":
            self.lower[:], self.upper[:] = intervals.on_logit_scale(
                self.estimate, self.se, critical
            )
        else:
            self.lower[:], self.upper[:] = self.estimate - half, self.estimate + half

    def keep_in_bounds(self, options: Options) -> None:
        """Hold the estimates and their limits within the measure's range."""
        measure = self.slot.measure
        is_difference = self.slot.reference is not None and not measure.pair
        bounds = [measure.bounds(options, point, is_difference) for point in self.points]
        low, high = np.reshape(bounds, (-1, 2)).T
        for values in (self.estimate, self.lower, self.upper):
            values.clip(low, high, out=values)

    def withhold(self, where: Array | None = None, why: str | None = None) -> None:
        """Take away the interval of all points, or of some."""
        where = np.ones(len(self.notes), bool) if where is None else where
        if where.any():
            self.note(why, where & np.isfinite(self.estimate))
            self.se[where] = self.lower[where] = self.upper[where] = np.nan


def difference(terms: list[Array]) -> Array:
    """One term, or the first minus the second."""
    return terms[0] if len(terms) == 1 else terms[0] - terms[1]
