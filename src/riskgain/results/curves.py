"""The curves of a comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from riskgain.inference.analysis import Panel, Slot
from riskgain.inference.estimation import Inference
from riskgain.measures import catalogue, shapes
from riskgain.measures.calibration import has_smooth_curve
from riskgain.measures.views import View
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.jit import Array
from riskgain.records import Curve
from riskgain.records.estimate import finite
from riskgain.results.calibration_points import calibration_points
from riskgain.results.subgroup_steps import histograms
from riskgain.validation.request import DECISION


def curve(
    kind: str, series: Mapping[str, Any], marks: Mapping[str, float] | None = None, **labels: Any
) -> Curve:
    """A curve as plain data, to six significant digits where that is enough."""
    plain = {}
    for name, values in series.items():
        # The rows hold a decision curve's values too, and a histogram's edges may lie close.
        style = "" if kind in ("decision", "decision_gain") or name == "edges" else ".6g"
        numbers = np.asarray(values, float).tolist()
        plain[name] = [finite(float(format(value, style))) for value in numbers]
    return Curve(
        kind, plain, {name: finite(value) for name, value in (marks or {}).items()}, **labels
    )


def curves(
    inference: Inference, markers: Mapping[str, tuple[str, Array]], steps: Mapping[Panel, Array]
) -> Iterator[Curve]:
    """Every curve. `markers` gives the name and values of each one-marker model's marker, and
    `steps` the thresholds that each subgroup may show."""
    analysis = inference.analysis
    if len(analysis.masses.cohort) < FEWEST or analysis.masses.cohort.matched:
        return
    asked = {(slot.measure.family, slot.model) for slot in inference.findings}
    for name, view in analysis.whole.views.items():
        yield from _descriptive(name, view, ("predictiveness", name) in asked)
        if name in markers and view.predictions.is_risk:
            axis, values = markers[name]
            yield curve("marker_risk", shapes.risk_by_marker(view, values), model=name, axis=axis)
            for group, series in shapes.marker_distributions(view, values).items():
                yield curve("marker_distribution", series, model=name, group=group, axis=axis)
    for panel in analysis.subjects:
        for found in _estimated(inference, panel, steps.get(panel)):
            yield replace(found, subgroup=panel.subgroup)


def _estimated(inference: Inference, panel: Panel, steps: Array | None) -> Iterator[Curve]:
    """The calibration and decision curves of all rows, or of a subgroup with its `steps`."""
    subjects, options = inference.analysis.subjects[panel], inference.analysis.options
    findings = {
        slot: finding
        for slot, finding in inference.findings.items()
        if slot.panel is panel and slot.measure.kind == "curve"
    }
    views = subjects.views
    kept: Array | slice = slice(None)
    if steps is not None:
        kept = np.isin(options.grid, [*options.cuts, *steps])
        # The subgroup's bands must end at the thresholds that it keeps.
        spaced = replace(options, grid=tuple(np.array(options.grid)[kept].tolist()))
        views = {name: replace(view, options=spaced, cache={}) for name, view in views.items()}
        for name, view in views.items():
            if len(steps) and view.predictions.is_risk:
                for group, series in histograms(view, steps).items():
                    yield curve("distribution", series, model=name, group=group)
    for slot, finding in findings.items():
        at = np.array([point.at for point in finding.points], float)
        band = {"lower": finding.lower, "upper": finding.upper}
        if slot.measure.id == "calibration_curve":
            series = {"predicted": at, "observed": finding.estimate, "apparent": finding.apparent}
            view = views[slot.model]
            points = calibration_points(view, inference.level)
            if not has_smooth_curve(view):
                # With so few distinct risks, the curve can only join the points.
                series, band = points | {"apparent": points["observed"]}, {}
            yield curve("calibration", series | band, model=slot.model)
            yield curve("calibration_groups", points, model=slot.model)
        elif slot.measure.id != "net_benefit_curve" or (steps is not None and not len(steps)):
            continue
        elif slot.reference is None:
            series = {"threshold": at} | {
                name: inference.findings[
                    Slot(slot.panel, catalogue(False)[f"{name}_curve"], slot.model)
                ].estimate
                for name in DECISION
            }
            treat_all = 1 - (1 - panel.masses.risk[0]) / (1 - at)
            series = {name: own[kept] for name, own in (series | {"treat_all": treat_all}).items()}
            yield curve("decision", series, model=slot.model)
        else:
            moved = shapes.crossings(subjects.pairs[slot.model, slot.reference])
            series = {"threshold": at, "difference": finding.estimate} | band | moved
            series = {name: own[kept] for name, own in series.items()}
            yield curve("decision_gain", series, model=slot.model, reference=slot.reference)


def _descriptive(name: str, view: View, with_predictiveness: bool) -> Iterator[Curve]:
    cohort = view.cohort
    if cohort.unordered or (cohort.time is not None and cohort.horizon is None):
        return
    for group, series in shapes.distributions(view).items():
        yield curve("distribution", series, model=name, group=group)
    if len(cohort.labels) == 3:
        yield curve("roc_surface", *shapes.roc_surface(view), model=name)
    if not cohort.labels:
        yield curve("roc", shapes.roc(view), model=name)
        if with_predictiveness and (spread := shapes.predictiveness(view)):
            yield curve("predictiveness", *spread, model=name)
