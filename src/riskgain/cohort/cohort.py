"""The analysed rows, and their masses under any resample.

Censoring, sampling weights, case-control designs and resampling only change each row's masses,
so most measures need know nothing of them.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from riskgain.cohort.coding import COMPETING, EVENT, NO_EVENT
from riskgain.numerics import proportional_loss
from riskgain.numerics.cox import RiskSets
from riskgain.numerics.draws import resample_counts
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.numerics.product_limit import inverse_survival, survival_influence
from riskgain.numerics.ranks import dense_ranks, rank
from riskgain.numerics.sums import binned_sums, class_products, class_sums, class_totals, ratio


@dataclass(frozen=True, eq=False)
class Cohort:
    """Checked rows. With times, they are sorted by time, and within it events come first and
    censored rows last."""

    #: NO_EVENT, EVENT or COMPETING; or the place of the row's group in `labels`.
    codes: Array
    #: Sampling weights of mean 1, or None if they are all equal.
    weights: Array | None = None
    #: Each row's cluster, numbered from 0 without gaps.
    clusters: Array | None = None
    #: The clusters are matched case-control sets, and rows are compared only within them.
    matched: bool = False
    #: The share that each code has in the population, if the design fixed the sample's.
    prevalence: Array | None = None
    time: Array | None = None
    horizon: float | None = None
    #: Rows that share a censoring curve.
    strata: Array | None = None
    labels: tuple[str, ...] = ()
    unordered: bool = False
    #: The time at which regressions stop following the rows.
    fit_until: float = np.inf
    #: Under competing risks, regressions give their risks by Fine and Gray's model.
    fine_gray: bool = False
    #: Censoring gets strata if it turns out to depend on the predictors.
    automatic_censoring: bool = False
    #: Each row's relative hazard of being lost, if that differs within a stratum.
    loss_hazards: Array | None = None

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def kind(self) -> Literal["binary", "survival", "groups"]:
        return "groups" if self.labels else "binary" if self.time is None else "survival"

    @property
    def weighted(self) -> bool:
        return self.weights is not None or self.prevalence is not None

    @lazy
    def within_horizon(self) -> Array:
        if self.time is None or self.horizon is None:
            return np.ones(len(self), bool)
        return (self.time < self.horizon) | ((self.time == self.horizon) & (self.codes == EVENT))

    @lazy
    def failed(self) -> Array:
        """The event happened by the horizon."""
        return (self.codes == EVENT) & self.within_horizon

    @lazy
    def competing(self) -> Array:
        return (self.codes == COMPETING) & self.within_horizon

    @lazy
    def lost(self) -> Array:
        """Censored before the horizon."""
        if self.time is None:
            return np.zeros(len(self), bool)
        return (self.codes == NO_EVENT) & self.within_horizon

    @lazy
    def censored(self) -> bool:
        return self.time is not None and bool(self.lost.any())

    @lazy
    def signs(self) -> Array:
        """1 for an event, -1 for a known non-event, and 0 for a row lost before the horizon."""
        signs = self.failed.view(np.int8) * np.int8(2) - np.int8(1)
        return (signs + self.lost if self.censored else signs).astype(float)

    @lazy
    def stages(self) -> Array:
        """Rising numbers, such that a row outlasts exactly the events of a lower stage."""
        assert self.time is not None
        return stages_of(self.time, self.codes == EVENT)

    def ends_in_fits(self, code: int) -> Array:
        """The rows whose follow-up ends with this code before regressions stop following them."""
        assert self.time is not None
        return (self.codes == code) & (self.time <= self.fit_until)

    @lazy
    def competes_in_fits(self) -> bool:
        return self.time is not None and bool(self.ends_in_fits(COMPETING).any())

    def risk_sets(self, code: int) -> RiskSets:
        """Those of one cause in a regression; for NO_EVENT, of censoring before the horizon."""
        assert self.time is not None
        known = vars(self).setdefault("_risk_sets", {})
        if code not in known:
            ended = self.lost if code == NO_EVENT else self.ends_in_fits(code)
            known[code] = RiskSets(self.time, ended)
        return known[code]

    @lazy
    def class_sizes(self) -> Array:
        """Rows in each group; or the rows that an event can be compared with, and the events."""
        if self.labels:
            return np.bincount(self.codes, minlength=len(self.labels))
        events = np.count_nonzero(self.failed)
        if self.time is not None and self.horizon is None:
            return np.array([len(self) - 1, events])
        return np.array([len(self) - events - np.count_nonzero(self.lost), events])

    def empty_class(self) -> str | None:
        """What the rows have none of, though every measure needs some."""
        names = [f"rows in the group {label!r}" for label in self.labels] or [
            "non-events",
            "events",
        ]
        return next((names[place] for place in np.flatnonzero(self.class_sizes == 0)[::-1]), None)

    @property
    def too_few(self) -> bool:
        """Whether there is too little for any interval or p-value."""
        return bool(self.class_sizes.min() < 2 or self.units < 2)

    @lazy
    def units(self) -> int:
        """How many independent rows or clusters there are."""
        return len(self) if self.clusters is None else int(self.clusters.max()) + 1

    @lazy
    def effective_size(self) -> float:
        """Kish's effective sample size."""
        weights = self.weights
        return len(self) if weights is None else float(weights.sum() ** 2 / (weights @ weights))

    def take(self, rows: Array) -> "Cohort":
        """Some of the rows, in their order. Their prevalence weights remain the whole's to give."""

        def part(values: Array | None) -> Array | None:
            return None if values is None else values[rows]

        clusters = None if self.clusters is None else dense_ranks(self.clusters[rows])
        return replace(
            self,
            codes=self.codes[rows],
            weights=part(self.weights),
            clusters=clusters,
            time=part(self.time),
            strata=part(self.strata),
            loss_hazards=part(self.loss_hazards),
        )

    def resample(self, seed: int, start: int, stop: int) -> "Masses":
        """The masses of a block of bootstrap resamples, of clusters if there are any."""
        counts = resample_counts(seed, start, stop, self.units)
        return Masses(self, counts if self.clusters is None else counts.take(self.clusters, axis=1))


def time_order(time: Array, codes: Array) -> Array:
    """The rows with a time and a status, by time: events first at each, censored rows last."""
    kinds, known = (codes == EVENT, codes == COMPETING, codes == NO_EVENT), ~np.isnan(time)
    rows = np.concatenate([np.flatnonzero(kind & known) for kind in kinds])
    return rows[rank(time[rows][None]).order[0]] if rows.size else rows


def stages_of(time: Array, failed: Array) -> Array:
    """Stages for rows sorted by time, with the failures first at each time."""
    new = np.ones(len(time), bool)
    new[1:] = failed[1:] != failed[:-1]
    new[1:] |= (time[1:] != time[:-1]) & failed[1:]
    return np.cumsum(new, dtype=np.uint32)


class Masses:
    """A block of weights `w`, and of event (positive) and non-event (negative) `signed` masses.

    `counts` says how often each row was drawn; None is the sample itself.
    """

    def __init__(
        self,
        cohort: Cohort,
        counts: Array | None = None,
        w: Array | None = None,
        signed: Array | None = None,
    ) -> None:
        self.cohort, self.resampled = cohort, counts is not None
        given = {"counts": counts, "w": w, "signed": signed}
        vars(self).update({name: value for name, value in given.items() if value is not None})

    @lazy
    def counts(self) -> Array:
        return np.ones((1, len(self.cohort)))

    @lazy
    def w(self) -> Array:
        cohort = self.cohort
        w = self.counts if cohort.weights is None else self.counts * cohort.weights
        if cohort.prevalence is None:
            return w
        totals = binned_sums(self.classes, w, len(cohort.prevalence))[0]
        factors = ratio(len(cohort) * cohort.prevalence, totals, otherwise=0)
        return w * factors.take(cohort.codes, axis=1)

    @lazy
    def classes(self) -> Array:
        return self.cohort.codes.astype(np.uint16)[None]

    @lazy
    def signed(self) -> Array:
        cohort = self.cohort
        plain = not (self.resampled or cohort.weighted)
        signed = cohort.signs[None] if plain else self.w * cohort.signs
        return signed * self.inverse_survival if cohort.censored else signed

    @lazy
    def inverse_survival(self) -> Array:
        """One over the chance of being uncensored at the row's time, or at the horizon."""
        lost, hazards = self.cohort.lost, self.cohort.loss_hazards
        curves, size = self._curves(self.cohort.strata)
        if hazards is None:
            return inverse_survival(self.w, lost, curves, size)
        return proportional_loss.inverse_survival(self.w, lost, curves[0], size, hazards)

    @lazy
    def pooled_inverse_survival(self) -> Array:
        if self.cohort.strata is None and self.cohort.loss_hazards is None:
            return self.inverse_survival
        return inverse_survival(self.w, self.cohort.lost, *self._curves(None))

    @lazy
    def totals(self) -> Array:
        """The event mass and the non-event mass: (2, block)."""
        return class_totals(self.signed)

    @lazy
    def total(self) -> Array:
        return self.totals.sum(axis=0)

    @lazy
    def risk(self) -> Array:
        return self.totals[0] / self.total

    @lazy
    def short_of_horizon(self) -> Array:
        """The resamples in which a stratum's last row is censored, so that the censoring weights
        do not sum to the sample."""
        if not self.cohort.censored:
            return np.zeros(len(self.signed), bool)
        return self.total < class_totals(self.w)[0] * (1 - 1e-9)

    def means(self, values: Array) -> Array:
        """The mean of a block of values among events, and among non-events: (2, block)."""
        return class_sums(values, self.signed) / self.totals

    def mean(self, values: Array) -> Array:
        """The weighted mean over all rows."""
        return class_sums(values, self.w)[0] / class_totals(self.w)[0]

    def risks_within(self, cells: Array, size: int) -> tuple[Array, Array]:
        """Each cell's weight, and its own Kaplan-Meier (Aalen-Johansen) risk."""
        weight = binned_sums(cells, self.w, size)[0]
        own = self.signed
        if self.cohort.censored:
            own = inverse_survival(self.w, self.cohort.lost, cells, size)
            own *= self.w * self.cohort.signs
        return weight, ratio(binned_sums(cells, own, size)[0], weight)

    def influence(self, by_event: Array, by_nonevent: Array) -> Array:
        """Each row's influence, from a measure's derivatives by its event and non-event mass."""
        effect = np.empty((max(len(by_event), len(self.signed)), len(self.cohort)))
        class_products(by_event, by_nonevent, self.signed, effect)
        if self.cohort.censored:
            effect += self.through_censoring(effect)
        return effect

    def through_censoring(self, effect: Array, pooled: bool = False) -> Array:
        """The influence that comes of estimating the censoring curves, on the sample itself."""
        cohort = self.cohort
        curves, size = self._curves(None if pooled else cohort.strata)
        rows = effect[0], self.w[0], cohort.lost, curves[0], size
        if pooled or cohort.loss_hazards is None:
            return survival_influence(*rows)[None]
        return proportional_loss.survival_influence(*rows, cohort.loss_hazards)[None]

    def by_unit(self, influence: Array) -> Array:
        """Rows of influence values as independent terms, whose products sum to their covariance.

        They are centred within any class whose share the design fixed, and summed within clusters.
        """
        cohort = self.cohort
        if cohort.prevalence is not None:
            size = len(cohort.prevalence)
            positive, negative = binned_sums(self.classes, influence, size)
            means = (positive - negative) / binned_sums(self.classes, self.w, size)[0]
            influence = influence - self.w * means.take(cohort.codes, axis=1)
        if cohort.clusters is None:
            return influence
        sums = [np.bincount(cohort.clusters, row) for row in influence]
        scale = np.sqrt(cohort.units / max(cohort.units - 1, 1))
        return np.array(sums).reshape(len(influence), cohort.units) * scale

    def restricted(self, cohort: Cohort, rows: Array | None) -> "Masses":
        """The same resamples, for some of the rows or at another horizon."""
        if rows is None:
            return Masses(cohort, self.counts if self.resampled else None, self.w)
        counts = self.counts.take(rows, axis=1) if self.resampled else None
        return Masses(cohort, counts, self.w.take(rows, axis=1))

    def _curves(self, strata: Array | None) -> tuple[Array, int]:
        if strata is None:
            return np.zeros((1, len(self.cohort)), np.uint16), 1
        return strata[None], int(strata.max()) + 1
