"""Each site's own estimates, from its held-out predictions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from riskgain.cohort.selection import Design
from riskgain.inference.analysis import Analysis, Panel, Slot
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.inference.workers import spread_over_workers
from riskgain.measures.calibration import recalibrated_either_way
from riskgain.measures.calibration_cox import calibration_slope_cox
from riskgain.measures.declare import Measure
from riskgain.measures.views import View, inner_risks, logits
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.cox import RiskSets
from riskgain.numerics.fine_gray import IncidenceRiskSets
from riskgain.numerics.jit import Array
from riskgain.validation.panels import site_panel
from riskgain.validation.request import Wanted

# For a site's standard error, where there is no closed form.
_MOST_RESAMPLES = 200

Shared = tuple[Analysis, Design, Wanted, Resampling, float]


def site_findings(
    analysis: Analysis,
    design: Design,
    sites: Mapping[str, Array],
    wanted: Wanted,
    plan: Resampling,
    level: float,
) -> list[Finding]:
    """The wanted measures in each site, at each horizon. Sites are independent, so each is
    analysed alone."""
    alone = replace(plan, count=min(plan.count, _MOST_RESAMPLES), n_jobs=1, progress=False)
    shared = analysis, design, wanted, alone, level
    label = "Judging sites" if plan.progress else None
    answers = spread_over_workers(_of_site, shared, sites.items(), len(sites), plan.n_jobs, label)
    return [finding for findings in answers for finding in findings]


def _of_site(shared: Shared, site: tuple[str, Array]) -> list[Finding]:
    (analysis, design, wanted, plan, level), (label, rows) = shared, site
    variants = {measure: _in_closed_form(measure) for measure, *_ in wanted}
    wanted = [(variants[measure], model, reference) for measure, model, reference in wanted]
    found: list[Finding] = []
    for whole in (panel for panel in analysis.panels if panel.subgroup is None):
        models = {
            name: replace(
                model, predictions=replace(view.predictions.take(rows), folds=None, cache={})
            )
            for (name, model), view in zip(
                analysis.models.items(), analysis.subjects[whole].views.values(), strict=True
            )
        }
        panel = site_panel(whole.masses.cohort.take(rows), label, models, design)
        possible = _possible(panel, wanted)
        found += _blank(analysis, panel, [each for each in wanted if each not in possible])
        if not possible:
            continue
        own = Analysis(
            models, analysis.contrasts, [replace(panel, unusable=None)], analysis.options
        )
        for finding in Inference(own, possible, plan, level).findings.values():
            finding.slot = finding.slot._replace(panel=panel)
            finding.note(panel.unusable)
            found.append(finding)
    for finding in found:
        if finding.slot.measure.id == "oe_ratio":
            _on_log_scale(finding)
    return found


def _possible(panel: Panel, wanted: Wanted) -> Wanted:
    """A site with one outcome alone cannot be ranked, but its risks can still be wrong."""
    if not panel.unusable:
        return wanted
    cohort = panel.masses.cohort
    if cohort.labels or len(cohort) < FEWEST or panel.masses.short_of_horizon[0]:
        return []
    return [each for each in wanted if each[0].id in ("oe_ratio", "brier", "net_benefit")]


def _blank(analysis: Analysis, panel: Panel, wanted: Wanted) -> Iterator[Finding]:
    """A site's rows for what cannot be estimated in it."""
    for measure, model, _ in wanted:
        references = [c.reference for c in analysis.contrasts if c.model == model]
        for reference in (None, *references) if measure.comparable else (None,):
            points = measure.points(analysis.whole.views[model])
            finding = Finding(Slot(panel, measure, model, reference), points)
            finding.note(panel.unusable)
            yield finding


def _on_log_scale(finding: Finding) -> None:
    with np.errstate(all="ignore"):
        factor = np.exp((finding.upper - finding.estimate) / finding.estimate)
    finding.lower[:], finding.upper[:] = finding.estimate / factor, finding.estimate * factor


def _ratio_influence(view: View, point: int) -> Array:
    masses = view.masses
    risk, expected = masses.risk[:, None], masses.mean(view.p)[:, None]
    total, ones = masses.total[:, None], np.ones_like(view.p)
    observed = masses.influence(ones * (1 - risk) / total, -ones * risk / total)
    return (observed - risk / expected * masses.w * (view.p - expected) / masses.w.sum()) / expected


def _slope_influence(view: View, point: int) -> Array:
    x, risks = logits(view.predictions), recalibrated_either_way(view)
    weights = np.abs(view.masses.signed) * risks * (1 - risks)
    x = x - np.average(x, weights=weights)
    x /= np.sum(weights * x * x)
    return view.masses.influence(x * (1 - risks), -x * risks)


def _cox_slope_influence(view: View, point: int) -> Array:
    cohort, w = view.cohort, view.masses.w
    slope, x = calibration_slope_cox.values(view), np.log(-np.log1p(-inner_risks(view.predictions)))
    if np.isnan(slope[0, 0]):
        return np.full_like(x, np.nan)
    assert cohort.time is not None
    sets = RiskSets(cohort.time, cohort.failed)
    if cohort.competing.any():
        ends = cohort.failed, cohort.competing, cohort.lost
        sets = IncidenceRiskSets(cohort.time, *ends, cohort.strata)
    x -= x.mean()
    information = sets.derivatives(x, w, np.ones_like(w), slope, np.arange(1))[2][0]
    return sets.score_residuals(x, w[0], slope[0]) / information


#: Elsewhere these get bootstrap percentiles. Pooling needs only each model's own variance.
_INFLUENCE: dict[str, Callable[[View, int], Array]] = {
    "oe_ratio": _ratio_influence,
    "calibration_slope": _slope_influence,
    "calibration_slope_cox": _cox_slope_influence,
}


def _in_closed_form(measure: Measure) -> Measure:
    if measure.id not in _INFLUENCE:
        return measure
    variant = replace(measure, influence=_INFLUENCE[measure.id], comparable=False)
    variant.compute = measure.compute
    return variant
