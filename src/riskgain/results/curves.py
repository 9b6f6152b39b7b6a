"""The curves of a comparison."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from riskgain.inference.analysis import Slot
from riskgain.inference.estimation import Inference
from riskgain.measures import catalogue, shapes
from riskgain.measures.calibration import has_smooth_curve
from riskgain.measures.views import View
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.jit import Array
from riskgain.records import Curve
from riskgain.records.estimate import finite
from riskgain.results.calibration_points import calibration_points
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


def curves(inference: Inference, markers: Mapping[str, tuple[str, Array]]) -> Iterator[Curve]:
    """Every curve. `markers` gives the name and values of each one-marker model's marker."""
    analysis = inference.analysis
    if len(analysis.masses.cohort) < FEWEST:
        return
    asked = {(slot.measure.family, slot.model) for slot in inference.findings}
    for name, view in analysis.whole.views.items():
        yield from _descriptive(name, view, ("predictiveness", name) in asked)
        if name in markers and view.predictions.is_risk:
            axis, values = markers[name]
            yield curve("marker_risk", shapes.risk_by_marker(view, values), model=name, axis=axis)
            for group, series in shapes.marker_distributions(view, values).items():
                yield curve("marker_distribution", series, model=name, group=group, axis=axis)
    for slot, finding in inference.findings.items():
        at = np.array([point.at for point in finding.points], float)
        band = {"lower": finding.lower, "upper": finding.upper}
        if slot.measure.id == "calibration_curve":
            series = {"predicted": at, "observed": finding.estimate, "apparent": finding.apparent}
            view = analysis.whole.views[slot.model]
            points = calibration_points(view, inference.level)
            if not has_smooth_curve(view):
                # With so few distinct risks, the curve can only join the points.
                series, band = points | {"apparent": points["observed"]}, {}
            yield curve("calibration", series | band, model=slot.model)
            yield curve("calibration_groups", points, model=slot.model)
        elif slot.measure.id == "net_benefit_curve" and slot.reference is None:
            series = {"threshold": at} | {
                name: inference.findings[
                    Slot(slot.panel, catalogue(False)[f"{name}_curve"], slot.model)
                ].estimate
                for name in DECISION
            }
            treat_all = 1 - (1 - analysis.masses.risk[0]) / (1 - at)
            yield curve("decision", series | {"treat_all": treat_all}, model=slot.model)
        elif slot.measure.id == "net_benefit_curve" and slot.reference is not None:
            moved = shapes.crossings(analysis.whole.pairs[slot.model, slot.reference])
            series = {"threshold": at, "difference": finding.estimate} | band | moved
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
