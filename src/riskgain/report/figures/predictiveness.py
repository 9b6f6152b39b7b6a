"""Predictiveness curves: risk against its percentile."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from riskgain.records import Curve
from riskgain.report.figures import lettering, style
from riskgain.report.figures.style import BLUE, GUIDE, ORANGE, Floats, Key, Names, series
from riskgain.report.lookup import Lookup

_SHADE = "#ececec"
_ARROW = {"arrowstyle": "<->", "linewidth": 1, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 7}


def _one_curve(lookup: Lookup, model: str | None) -> Curve:
    name = style.one_model(
        lookup, model, (curve.model for curve in lookup.curves("predictiveness"))
    )
    return lookup.curves("predictiveness", name)[0]


def _finish(ax: Axes, key: Key, top: float, title: str, among: str = "patients") -> Axes:
    ax.set(xlim=(0, 1), ylim=(0, top))
    style.as_percent(ax.xaxis, ax.yaxis)
    lettering.label(ax, f"Share of {among} with this risk or less", "Risk", title)
    lettering.legend(ax, key)
    return ax


def _top(*risks: Floats) -> float:
    return min(1.0, 1.08 * style.largest(*risks))


def predictiveness(lookup: Lookup, ax: Axes | None, model: str | None) -> Axes:
    """One model's curve, with the areas behind necessity and sufficiency."""
    curve = _one_curve(lookup, model)
    ax = style.canvas(ax)
    quantile, risk = series(curve, "quantile"), series(curve, "risk")
    key: Key = [(ax.plot(quantile, risk, color="black", linewidth=1.6, zorder=4)[0], "Risk")]
    # The whole rectangle of sufficiency is shown, unless that would flatten the curve.
    top = 1.0 if _top(risk) > 0.5 else _top(risk)
    mean, q0 = curve.marks.get("mean"), curve.marks.get("q0")
    if mean is not None and q0 is not None:
        key.append((ax.axhline(mean, **GUIDE), "Overall risk"))
        ax.axvline(q0, **GUIDE)
        ax.add_patch(Rectangle((0, 0), q0, mean, color=_SHADE, linewidth=0, zorder=0))
        most = Rectangle((q0, mean), 1 - q0, 1 - mean, color=_SHADE, linewidth=0, zorder=0)
        key.append((ax.add_patch(most), "Largest areas (to 100%)" if top < 1 else "Largest areas"))
        for side, colour, hatch, name in (
            (np.minimum(risk, mean), BLUE, "////", "Area of necessity"),
            (np.maximum(risk, mean), ORANGE, "\\\\\\\\", "Area of sufficiency"),
        ):
            area = ax.fill_between(
                quantile, side, mean, facecolor="none", edgecolor=colour, hatch=hatch, linewidth=0
            )
            key.append((area, name))
    return _finish(ax, key, top, lettering.name(curve.model, 50))


def predictiveness_by_outcome(lookup: Lookup, ax: Axes | None, model: str | None) -> Axes:
    """The curves of events and non-events, with the gaps between them."""
    curve = _one_curve(lookup, model)
    ax = style.canvas(ax)
    quantile = series(curve, "quantile")
    risks = series(curve, "events_risk"), series(curve, "nonevents_risk")
    key: Key = [
        (ax.plot(quantile, risks[0], **style.pen(0))[0], "Events"),
        (ax.plot(quantile, risks[1], **style.pen(1))[0], "Non-events"),
    ]
    key += _tjur_gap(ax, curve) + _aard_gap(ax, curve)
    return _finish(ax, key, _top(*risks), lettering.name(curve.model, 50), "the group")


def _tjur_gap(ax: Axes, curve: Curve) -> Key:
    high, low = curve.marks.get("events_mean"), curve.marks.get("nonevents_mean")
    if high is None or low is None:
        return []
    lines = [ax.axhline(level, **GUIDE, linestyle=":") for level in (high, low)]
    # In the margin, where no curve can cross it.
    margin = ("axes fraction", "data")
    ax.annotate("", (1.025, high), (1.025, low), margin, margin, _ARROW, annotation_clip=False)
    middle = (1.045, (high + low) / 2)
    lettering.annotate(ax, "Tjur", middle, xycoords=margin, va="center", annotation_clip=False)
    return [(lines[0], "Their mean risks")]


def _aard_gap(ax: Axes, curve: Curve) -> Key:
    mean, left, right = (curve.marks.get(name) for name in ("mean", "events_q0", "nonevents_q0"))
    if mean is None or left is None or right is None:
        return []
    overall = ax.axhline(mean, **GUIDE)
    ends = {"marker": "|", "markersize": 8, "markeredgewidth": 1.4, "solid_capstyle": "butt"}
    (gap,) = ax.plot([left, right], [mean, mean], color="black", linewidth=2.2, **ends)  # type: ignore[arg-type]
    return [(overall, "Overall risk"), (gap, "AARD")]


def predictiveness_overlay(lookup: Lookup, ax: Axes | None, model: Names) -> Axes:
    """Several models' curves."""
    curves, title = style.model_curves(lookup, "predictiveness", model)
    ax = style.canvas(ax)
    key: Key = []
    for index, curve in curves:
        (line,) = ax.plot(series(curve, "quantile"), series(curve, "risk"), **style.pen(index))
        key.append((line, lettering.name(curve.model)))
    mean = curves[0][1].marks.get("mean")
    if mean is not None:
        key.append((ax.axhline(mean, **GUIDE), "Overall risk"))
    return _finish(ax, key, _top(*(series(curve, "risk") for _, curve in curves)), title)
