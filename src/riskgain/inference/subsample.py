"""Resampling a large cohort without touching every row (after Kleiner et al. 2014).

Each kept row stands for k rows like it, and is drawn k times as often. A resample then has the size
and the variation of the whole cohort's, at the cost of the subsample. Only deviations are taken
from it: every estimate remains that of all rows.
"""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from riskgain.cohort.cohort import Cohort, Masses
from riskgain.inference.analysis import Analysis, Model, Panel, Slot
from riskgain.measures.predictiveness import calibrated_risks
from riskgain.measures.views import Pair, ranking
from riskgain.models.refitting import Refitter
from riskgain.numerics.draws import poisson_counts, poisson_tables
from riskgain.numerics.jit import Array

#: Smaller cohorts are resampled whole.
LARGE_COHORT = 40_000
# How many rows are kept at least: of each outcome, in all rows and in a subgroup; of each outcome
# in a censoring stratum; and at each end of a model's risks, and again each time k doubles.
_OF_AN_OUTCOME, _IN_A_SUBGROUP, _IN_A_STRATUM, _AT_THE_ENDS = 6000, 2000, 200, 400
# And on each side of a threshold, in units of the square root of the cohort's size.
_AT_A_THRESHOLD = 3
# A row's weight or leverage may be this many times the usual before it is likelier to be kept.
_ORDINARY = 4
_MOST_DOUBLINGS = 10


@dataclass(frozen=True)
class Subsample:
    """An analysis of some rows, and each of the whole's slots in it."""

    analysis: Analysis
    slots: dict[Slot, Slot]
    #: Each kept row or cluster stands for 2 to this power.
    doublings: Array
    tables: Array

    def resample(self, seed: int, start: int, stop: int) -> Masses:
        cohort = self.analysis.masses.cohort
        counts = poisson_counts(seed, start, stop, self.doublings, self.tables)
        if cohort.clusters is not None:
            counts = counts.take(cohort.clusters, axis=1)
        return Masses(cohort, counts, Masses(cohort, counts / self.analysis.masses.counts).w)


def subsample_for(analysis: Analysis, slots: Mapping[Slot, Array], seed: int) -> Subsample | None:
    """A subsample that can stand for the cohort in these slots, if one would save much."""
    cohort, refitters = analysis.masses.cohort, _refitters(analysis)
    # The best cut points do not settle as the square root of the size, which this relies on.
    tuned = any(slot.measure.tuned and analysis.is_optimistic(slot) for slot in slots)
    if len(cohort) < LARGE_COHORT or tuned or refitters is None:
        return None
    stands_for = functools.reduce(np.minimum, _limits(analysis, refitters))
    units, doublings = _kept_units(analysis, stands_for, seed)
    if cohort.clusters is None:
        rows, repeats = units, 2.0**doublings
    else:
        rows = np.flatnonzero(np.isin(cohort.clusters, units))
        repeats = 2.0 ** doublings[np.searchsorted(units, cohort.clusters[rows])]
    if len(rows) > 0.6 * len(cohort):
        return None
    panels = _panels(analysis, rows, repeats)
    masses = panels[analysis.panels[0]].masses
    models = {
        name: Model(
            model.predictions.take(rows),
            refitters[name].on_subsample(rows, masses) if model.refit else None,
            model.fitted_here,
        )
        for name, model in analysis.models.items()
    }
    part = Analysis(models, analysis.contrasts, list(panels.values()), analysis.options)
    own = {slot: slot._replace(panel=panels[slot.panel]) for slot in slots}
    return Subsample(part, own, doublings, poisson_tables(int(doublings.max()) + 1))


def _refitters(analysis: Analysis) -> dict[str, Refitter] | None:
    """Those of the fitted models; None if any cannot be fitted to a subsample."""
    refits = {name: model.refit for name, model in analysis.models.items() if model.refit}
    found = {name: refit for name, refit in refits.items() if isinstance(refit, Refitter)}
    return found if len(found) == len(refits) else None


def _outcomes(cohort: Cohort) -> Array:
    if cohort.time is None:
        return cohort.codes.astype(np.intp)
    return np.where(cohort.within_horizon, cohort.codes.astype(np.intp) + 1, 0)


def _limits(analysis: Analysis, refitters: Mapping[str, Refitter]) -> Iterator[Array]:
    """For each reason to keep rows, the most rows that each may stand for."""
    whole = analysis.masses.cohort
    by_panel = np.full(len(whole), np.inf)
    for panel in analysis.subjects:
        cohort, rows = panel.masses.cohort, slice(None) if panel.rows is None else panel.rows
        outcomes = _outcomes(cohort)
        own = np.bincount(outcomes)[outcomes] / (
            _IN_A_SUBGROUP if panel.subgroup else _OF_AN_OUTCOME
        )
        if cohort.strata is not None:
            cells = outcomes + 4 * cohort.strata.astype(np.intp)
            own = np.minimum(own, np.bincount(cells)[cells] / _IN_A_STRATUM)
        by_panel[rows] = np.minimum(by_panel[rows], own)
    yield by_panel
    if whole.weights is not None:
        outcomes, squares = _outcomes(whole), whole.weights**2
        usual = (np.bincount(outcomes, squares) / np.maximum(np.bincount(outcomes), 1))[outcomes]
        yield by_panel * np.minimum(1, 2 * usual / squares)
    for refitter in refitters.values():
        yield by_panel * np.minimum(1, _ORDINARY / refitter.leverage())
    for model in analysis.models.values():
        below = ranking(model.predictions).midranks()[0]
        yield np.minimum(below, len(whole) - below) / _AT_THE_ENDS
    for contrast in analysis.contrasts:
        yield from _near_thresholds(analysis.whole.pairs[contrast.model, contrast.reference])


def _near_thresholds(pair: Pair) -> Iterator[Array]:
    """Two models that nearly agree differ only in the few rows that cross a cut or the mean."""
    if not (pair.model.predictions.is_risk and pair.reference.predictions.is_risk):
        return
    new, old = (ranking(view.predictions).midranks()[0] for view in (pair.model, pair.reference))
    width = _AT_A_THRESHOLD * np.sqrt(len(old))
    if np.abs(new - old).mean() < 3 * width:
        places = [np.count_nonzero(pair.reference.p < cut) for cut in pair.options.cuts]
        places.append(np.count_nonzero(calibrated_risks(pair.reference) < pair.masses.risk))
        for place in places:
            yield ((old - place) / width) ** 4


def _kept_units(analysis: Analysis, stands_for: Array, seed: int) -> tuple[Array, Array]:
    """Every k-th of the rows or clusters that may stand for k, in order of outcome and risk."""
    cohort = analysis.masses.cohort
    doublings = np.log2(np.clip(stands_for, 1, 2**_MOST_DOUBLINGS)).astype(np.uint8)
    order = ranking(next(iter(analysis.models.values())).predictions).order[0]
    order = order[np.argsort(_outcomes(cohort).astype(np.uint8)[order], kind="stable")]
    if cohort.clusters is not None:
        by_cluster = np.full(cohort.units, _MOST_DOUBLINGS, np.uint8)
        np.minimum.at(by_cluster, cohort.clusters, doublings)
        # Large clusters carry more of the variance, and are few.
        sizes = np.bincount(cohort.clusters)
        larger = np.log2(np.maximum(sizes / (2 * sizes.mean()), 1))
        most = np.log2(max(cohort.units / _OF_AN_OUTCOME, 1))
        doublings = np.maximum(np.minimum(by_cluster, most) - larger, 0).astype(np.uint8)
        order = np.argsort(sizes, kind="stable")
    random, kept = np.random.default_rng(seed), []
    for doubling in range(int(doublings.max()) + 1):
        alike, step = order[doublings[order] == doubling], 2**doubling
        kept.append(alike[random.integers(step) :: step])
    units = np.sort(np.concatenate(kept))
    return units, doublings[units]


def _panels(analysis: Analysis, rows: Array, repeats: Array) -> dict[Panel, Panel]:
    """Each usable panel's part of the kept rows."""
    whole = analysis.masses.cohort
    weights = repeats if whole.weights is None else repeats * whole.weights[rows]

    def part_of(cohort: Cohort, places: Array, weights: Array) -> Cohort:
        return replace(cohort.take(places), weights=weights, automatic_censoring=False)

    cohort = part_of(whole, rows, weights)
    masses = Masses(cohort, repeats[None], Masses(cohort).w)
    panels = {analysis.panels[0]: Panel(masses)}
    for panel in list(analysis.subjects)[1:]:
        if panel.rows is None:
            own, places = part_of(panel.masses.cohort, rows, weights), None
        else:
            _, places, within = np.intersect1d(rows, panel.rows, True, return_indices=True)
            own = part_of(panel.masses.cohort, within, weights[places])
        panels[panel] = replace(panel, masses=masses.restricted(own, places), rows=places)
    return panels
