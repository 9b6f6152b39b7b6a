"""Running an analysis: every value with the uncertainty that its origin allows."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from riskgain.inference import intervals
from riskgain.inference.analysis import Analysis, Contrast, Panel, Slot
from riskgain.inference.bootstrap import Replicates, Resampling, bootstrap
from riskgain.inference.concentration import TOO_CONCENTRATED, concentration
from riskgain.inference.finding import Finding, difference
from riskgain.inference.uncertainty import ClosedForm, fill_from_resamples
from riskgain.inference.workers import on_threads
from riskgain.measures import catalogue
from riskgain.measures.declare import Measure, Point
from riskgain.measures.unseen import unseen_spread
from riskgain.measures.views import Nesting, Pair
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import ratio

_ZERO = 1e-12
# A cut point converges as the cube root of n, so the bootstrap finds only 2^(-1/3) of its optimism.
_CUT_POINT_SHORTFALL = 2 ** (1 / 3)
# For the same reason that correction is itself uncertain, by about this share of its size.
_CUT_POINT_DOUBT = 0.3
_FEWEST_FOR_A_CURVE = 50
_FEWEST_FOR_THREADS = 50_000
_TOO_FEW = "Too few events, non-events or clusters for an interval or a p-value."

Resampler = Callable[[Analysis, Mapping[Slot, Array], Resampling], Replicates]


class Inference:
    """The findings of an analysis. `prefer_resampling` sets closed forms aside."""

    def __init__(
        self,
        analysis: Analysis,
        wanted: Sequence[tuple[Measure, str, str | None]],
        plan: Resampling,
        level: float,
        prefer_resampling: bool = False,
        resampler: Resampler = bootstrap,
    ) -> None:
        self.analysis, self.plan, self.level = analysis, plan, level
        self.prefer_resampling = prefer_resampling
        # The slope's interval says whether predictiveness may be 0, so it is always found.
        slope = catalogue(False)["calibration_slope"]
        floored = plan.count and analysis.options.recalibrate
        asked = {measure for measure, *_ in wanted}
        needed = {model: None for measure, model, _ in wanted if measure.recalibrated and floored}
        hidden = [(slope, model, None) for model in needed if slope not in asked]
        slots = [
            Slot(panel, measure, model, reference)
            for panel in analysis.panels
            for measure, model, reference in (*wanted, *hidden)
            if panel is analysis.panels[0] or _in_part(panel, measure, analysis)
        ]
        self._n_jobs = plan.n_jobs if len(analysis.masses.cohort) >= _FEWEST_FOR_THREADS else 1
        with np.errstate(all="ignore"):
            self.values = self._values([slot for slot in slots if not slot.panel.unusable])
            resampled = {
                slot: value for slot, value in self.values.items() if self._resamples(slot)
            }
            replicates = resampler(analysis, resampled, plan)
            self.deviations, self.subsample = replicates.deviations, replicates.subsample
            self.troubles: Counter[tuple[str, str]] = replicates.troubles
            self.findings: dict[Slot, Finding] = {}
            groups: dict[tuple[Panel, Measure], list[Slot]] = {}
            for slot in slots:
                groups.setdefault((slot.panel, slot.measure), []).append(slot)
            for found in on_threads(self._summarise, list(groups.values()), self._n_jobs):
                self.findings |= {finding.slot: finding for finding in found}
            self._floor_where_slope_may_be_zero()
        self.findings = {
            slot: finding for slot, finding in self.findings.items() if slot.measure in asked
        }

    def _values(self, slots: list[Slot]) -> dict[Slot, Array]:
        """Each model's on a thread of its own; then the pairs', which reuse what those found."""

        def of(own: list[Slot]) -> dict[Slot, Array]:
            return {slot: slot.measure.values(self.analysis.subject(slot)) for slot in own}

        found: dict[Slot, Array] = {}
        for of_pairs in (False, True):
            subjects: dict[tuple[Panel, str], list[Slot]] = {}
            for slot in slots:
                if slot.measure.pair == of_pairs:
                    subjects.setdefault((slot.panel, slot.model), []).append(slot)
            for values in on_threads(of, list(subjects.values()), self._n_jobs):
                found |= values
        return {slot: found[slot] for slot in slots}

    def _resamples(self, slot: Slot) -> bool:
        measure, analysis = slot.measure, self.analysis
        if measure.kind == "test" or slot.panel.masses.cohort.too_few:
            return False
        if analysis.is_optimistic(slot):
            return True
        if analysis.is_refitted(slot.model, slot.reference):
            return False
        # A supplied model's difference from a refitted one needs the same resamples of both.
        rivals = (c for c in analysis.contrasts if slot.model in (c.model, c.reference))
        if not measure.pair and any(analysis.is_refitted(c.model, c.reference) for c in rivals):
            return True
        return measure.interval != "none" and (self.prefer_resampling or not measure.closed_form)

    def _summarise(self, slots: list[Slot]) -> list[Finding]:
        """One measure in one panel: each model's or pair's value, then the differences."""
        panel, measure = slots[0][:2]
        contrasts = {(c.model, c.reference): c for c in self.analysis.contrasts}
        parts: list[tuple[Slot, list[Slot]]] = [(slot, [slot]) for slot in slots]
        if not measure.pair and measure.kind != "test" and measure.comparable:
            own = {slot.model: slot for slot in slots}
            parts += [
                (Slot(panel, measure, *names), [own[name] for name in names])
                for names in contrasts
                if set(names) <= own.keys()
            ]
        closed, findings = ClosedForm(self.analysis), []
        for slot, terms in parts:
            subjects = self.analysis.subjects.get(panel, self.analysis.whole)
            subject = subjects.of(terms[0].model, terms[0].reference)
            finding = Finding(slot, measure.points(subject))
            if panel.unusable:
                finding.note(panel.unusable)
            elif measure.kind == "test":
                nesting = subject.nesting if isinstance(subject, Pair) else None
                _fill_test(finding, self.values[slot][0], nesting)
            else:
                contrast = contrasts.get((slot.model, slot.reference or ""))
                self._estimate(finding, terms, contrast, closed)
            findings.append(finding)
        return findings

    def _estimate(
        self, finding: Finding, terms: list[Slot], contrast: Contrast | None, closed: ClosedForm
    ) -> None:
        """Fill in the value of one slot, or the difference of two, with its uncertainty."""
        slot, analysis = finding.slot, self.analysis
        measure, masses = slot.measure, slot.panel.masses
        self._state_value(finding, terms, contrast is not None)
        optimistic = any(map(analysis.is_optimistic, terms))
        fitted = any(analysis.models[name].fitted_here for name in slot[2:] if name)
        finding.method = "apparent" if optimistic or fitted else None
        if masses.cohort.too_few:
            finding.note(_TOO_FEW)
            return
        # Where no interval can be had, any critical value serves until it is withheld.
        critical = concentration(masses.cohort).critical_value(self.level)
        concentrated, critical = np.isnan(critical), np.nan_to_num(critical, nan=2)
        if measure.closed_form and not (optimistic or self.prefer_resampling):
            if measure.band == "all" or (measure.band == "difference" and len(terms) == 2):
                closed.fill(finding, terms, self.level)
        elif all(term in self.deviations for term in terms):
            corrected = self._corrected(terms) if optimistic else None
            fill_from_resamples(finding, self._variation(terms), corrected, critical)
        if concentrated:
            finding.withhold(why=TOO_CONCENTRATED)
        if fitted and not optimistic and finding.method != "apparent":
            finding.method = f"apparent; {finding.method}"

        finding.keep_in_bounds(analysis.options)
        finding.withhold(np.isnan(finding.estimate) | (measure.interval == "none"))
        fixed = finding.se < _ZERO
        same = fixed & (np.abs(finding.estimate) < _ZERO) & (contrast is not None)
        finding.withhold(fixed & ~same, "Its variance is zero, so it has no interval.")
        finding.withhold(same, "The two models do not differ in this, so there is no interval.")
        finding.estimate[same] = finding.se[same] = 0
        if contrast and measure.kind == "estimate" and measure.has_test:
            self._test_difference(finding, terms, contrast, same)

    def _variation(self, terms: list[Slot]) -> Array:
        """The resamples' deviations, stretched where they are known to vary too little."""
        analysis, measure = self.analysis, terms[0].measure
        deviations = difference([self.deviations[term][0] for term in terms])
        stretch: Array | float
        if measure.extreme:
            stretch = max(unseen_spread(analysis.subjects[t.panel].views[t.model]) for t in terms)
        elif measure.tuned and not analysis.options.cuts:
            corrections = [self.values[term][0] - self._less_optimism(term, 0) for term in terms]
            doubt = np.square(_CUT_POINT_DOUBT * np.array(corrections)).sum(axis=0)
            stretch = np.sqrt(1 + ratio(doubt, intervals.moments(deviations)[2] ** 2, otherwise=0))
        else:
            return deviations
        return deviations + (stretch - 1) * (deviations - intervals.moments(deviations)[1])

    def _state_value(self, finding: Finding, terms: list[Slot], of_pair: bool) -> None:
        finding.apparent[:] = difference([self.values[term][0] for term in terms])
        if of_pair:
            finding.apparent[np.abs(finding.apparent) < _ZERO] = 0
        finding.estimate[:] = finding.apparent
        undefined, explain = np.isnan(finding.apparent), finding.slot.measure.note
        if explain and (len(terms) == 1 or undefined.any()):
            for text in dict.fromkeys(explain(self.analysis.subject(term)) for term in terms):
                finding.note(text)
        if not any(finding.notes):
            finding.note("It is undefined on these rows.", undefined)

    def _corrected(self, terms: list[Slot]) -> Array:
        """A value, or the difference of two, less its optimism."""
        supplied = [term for term in terms if not self.analysis.is_optimistic(term)]
        control = self._control(terms[0], supplied)
        return difference([self._less_optimism(term, control) for term in terms])

    def _less_optimism(self, slot: Slot, control: Array | float) -> Array:
        value, analysis = self.values[slot][0], self.analysis
        if not analysis.is_optimistic(slot):
            return value
        optimism = intervals.moments(self.deviations[slot][0])[1] - control
        if not analysis.is_refitted(slot.model, slot.reference):
            optimism *= _CUT_POINT_SHORTFALL
        return np.clip(value - optimism, *slot.measure.bounds(analysis.options, Point(), False))

    def _control(self, slot: Slot, supplied: list[Slot]) -> Array | float:
        """The mean deviation of a supplied rival, where the fitted models' deviations follow it.

        A supplied model has no optimism, so its mean deviation is the chance of the resamples, or
        a bias of the measure itself. Left in the fitted models alone, it would make the same
        risks differ.
        """
        if slot.measure.pair or not slot.measure.comparable or slot.measure.interval == "none":
            return 0.0
        slots = (Slot(slot.panel, slot.measure, name) for name in self.analysis.models)
        resampled = [other for other in slots if other in self.deviations]
        fitted = [other for other in resampled if self.analysis.is_refitted(other.model)]
        rivals = supplied or [o for o in resampled if not self.analysis.is_optimistic(o)]
        if not (fitted and rivals):
            return 0.0
        rival = self.deviations[rivals[0]][0]
        own = [self.deviations[other][0] for other in fitted]
        follows = np.any(
            [intervals.moments(x - rival)[2] < intervals.moments(x)[2] / 2 for x in own], axis=0
        )
        return np.where(follows, intervals.moments(rival)[1], 0)

    def _test_difference(
        self, finding: Finding, terms: list[Slot], contrast: Contrast, same: Array
    ) -> None:
        measure = finding.slot.measure
        if contrast.nesting and measure.fragile_interval:
            finding.withhold(why="No interval: between nested models it favours useless markers.")
        if (
            contrast.nesting
            or contrast.untested
            or (measure.fragile_test and not contrast.held_out)
        ):
            return
        se = finding.se
        refitted = self.analysis.is_refitted(*finding.slot[2:]) and terms[0] in self.deviations
        if measure.follows_coefficients and refitted:
            # Of two equally good formulas, one fit always happens to come out ahead in these.
            overall = difference([self.deviations[term][1] for term in terms])
            se = np.maximum(se, intervals.moments(overall)[2])
            finding.note("Its p-value also allows for chance in the coefficients.", se > finding.se)
        finding.set_test(np.where(same, 0, finding.estimate / se))

    def _floor_where_slope_may_be_zero(self) -> None:
        """A model that may carry no information may explain none, whatever the resamples say."""
        slopes = {
            (slot.panel, slot.model): finding
            for slot, finding in self.findings.items()
            if slot.measure.id == "calibration_slope" and slot.reference is None
        }
        for slot, finding in self.findings.items():
            slope = slopes.get((slot.panel, slot.model))
            floored = slot.measure.recalibrated and self.analysis.options.recalibrate
            if floored and slot.reference is None and slope and not slope.lower[0] > 0:
                finding.lower[:] = np.minimum(finding.lower, 0)


def _in_part(panel: Panel, measure: Measure, analysis: Analysis) -> bool:
    """Whether a subgroup, or an earlier horizon, gets a measure too."""
    if measure.kind != "curve":
        return measure.family != "tests"
    cohort = panel.masses.cohort
    at_last = cohort.horizon == analysis.masses.cohort.horizon
    return at_last and not panel.unusable and len(cohort) >= _FEWEST_FOR_A_CURVE


def _fill_test(finding: Finding, values: Array, nesting: Nesting | None) -> None:
    masses, measure = finding.slot.panel.masses, finding.slot.measure
    cohort, (statistic, df) = masses.cohort, values
    of_coefficients = measure.family == "tests"
    nesting, by_ratio = nesting if of_coefficients else None, measure.id == "lr_test"
    finding.method = "chi-square"
    if nesting:
        finding.method = nesting.ratio_method if by_ratio else nesting.wald_method
    if np.isnan(statistic):
        separated = "a predictor separates the outcome, or the clusters are too few"
        finding.note(f"No test: {separated if of_coefficients else 'no cell is large enough'}.")
        return
    finding.statistic[:], finding.df[:] = statistic, max(df, 0)
    if df < 1:
        finding.note("The test has no degrees of freedom.")
    elif masses.cohort.too_few:
        finding.note(_TOO_FEW)
    elif cohort.clusters is not None and not of_coefficients:
        finding.note("No p-value: the test assumes independent rows, and these are clustered.")
    else:
        finding.p_value[:] = (
            intervals.nested_p(nesting, by_ratio)
            if nesting
            else intervals.chi_square_p(statistic, df)
        )
        finding.note(
            "Too few clusters or rows carry these terms for a p-value.", np.isnan(finding.p_value)
        )
