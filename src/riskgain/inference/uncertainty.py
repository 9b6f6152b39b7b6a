"""The two ways to a finding's standard error and interval: influence values, or resamples."""

import numpy as np

from riskgain.inference import intervals
from riskgain.inference.analysis import Analysis, Panel, Slot
from riskgain.inference.finding import Finding, difference
from riskgain.numerics.jit import Array

_MOST_FAILURES = 0.1
_MOST_KEPT = 8


class ClosedForm:
    """Standard errors of one measure. It keeps a few influence values, which differences reuse."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._kept: dict[tuple[Slot, int], Array] = {}

    def fill(self, finding: Finding, terms: list[Slot], level: float) -> None:
        panel, measure = finding.slot[:2]
        cohort = panel.masses.cohort
        plain = not (cohort.weighted or cohort.censored) and cohort.clusters is None
        classical = plain or measure.method != "DeLong"
        finding.method = measure.method if classical else "influence function"
        if measure.standard_error:
            finding.se[:] = measure.standard_error(self.analysis.subject(terms[0]))
            finding.note("Its variance cannot be estimated.", np.isnan(finding.se))
        else:
            self._from_influence(finding, terms)
        critical = finding.critical_values(level)
        finding.set_limits(critical)
        if measure.interval == "wilson" and len(terms) == 1:
            limits = intervals.wilson(finding.estimate, finding.se, critical)
            finding.lower[:], finding.upper[:] = limits

    def _from_influence(self, finding: Finding, terms: list[Slot]) -> None:
        panel, measure = finding.slot[:2]
        whole, noise = self.analysis.masses, []
        for point in range(len(finding.points)):
            masses, influence = panel.masses, self._of_terms(terms, point)
            if panel.rows is not None and whole.cohort.clusters is not None:
                noise.append(whole.by_unit(self._among_all_rows(panel, influence))[0])
            if panel.rows is not None and whole.cohort.prevalence is not None:
                # A subgroup's prevalence weights come from all rows, so all share its influence.
                masses, influence = whole, self._among_all_rows(panel, influence)
            finding.se[point] = np.sqrt(intervals.variance(masses, influence, measure.unbiased)[0])
            if masses.cohort.clusters is not None:
                finding.variance_df[point] = intervals.variance_df(masses.by_unit(influence)[0])
        finding.noise = np.array(noise) if noise else None

    def _of_terms(self, terms: list[Slot], point: int) -> Array:
        at_once = terms[0].measure.difference_influence
        if at_once and len(terms) == 2:
            views = self.analysis.subjects[terms[0].panel].views
            return at_once(views[terms[0].model], views[terms[1].model], point)
        return difference([self._influence(term, point) for term in terms])

    def _influence(self, slot: Slot, point: int) -> Array:
        if (slot, point) in self._kept:
            return self._kept[slot, point]
        assert slot.measure.influence is not None
        influence = slot.measure.influence(self.analysis.subject(slot), point)
        if len(self._kept) < _MOST_KEPT:
            self._kept[slot, point] = influence
        return influence

    def _among_all_rows(self, panel: Panel, influence: Array) -> Array:
        placed = np.zeros((1, len(self.analysis.masses.cohort)))
        placed[:, panel.rows] = influence
        return placed


def fill_from_resamples(
    finding: Finding, deviations: Array, corrected: Array | None, critical: float
) -> None:
    """A normal interval about an estimate that is `corrected` for optimism; else percentiles."""
    count, mean, spread = intervals.moments(deviations)
    finding.noise = (np.nan_to_num(deviations - mean) / np.sqrt(np.maximum(count - 1, 1))).T
    # Resamples of clusters vary as if the divisor were the number of clusters, not one less.
    cohort = finding.slot.panel.masses.cohort
    scale = 1.0 if cohort.clusters is None else np.sqrt(cohort.units / max(cohort.units - 1, 1))
    finding.se[:] = scale * spread
    if corrected is None:
        finding.method = "bootstrap percentile"
        spans = intervals.percentiles(deviations, scale * critical)
        finding.lower[:], finding.upper[:] = finding.estimate + spans
    else:
        finding.method, finding.estimate[:] = "bootstrap, corrected for optimism", corrected
        finding.set_limits(critical)
    failures = len(deviations) - count
    for point in np.flatnonzero((failures > 0) & np.isfinite(finding.apparent)):
        note = f"It was undefined in {failures[point]:,} of {len(deviations):,} resamples."
        finding.notes[point].append(note)
    too_many = failures > _MOST_FAILURES * len(deviations)
    finding.withhold(too_many, "That is too many for an interval.")
