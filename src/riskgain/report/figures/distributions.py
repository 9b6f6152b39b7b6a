"""How risks, scores and markers are spread in each outcome group."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from riskgain.records import Curve
from riskgain.report.figures import lettering, style
from riskgain.report.figures.groups import mark_patients
from riskgain.report.figures.style import GUIDE, Floats, Key, Names, series
from riskgain.report.lookup import Lookup

#: The space between rows, as a share of the tallest bar.
_ROW_GAP = 0.15
_MOST_OUTLINES = 3
#: Under a curve of risk, the distributions take this much of the height.
_FOOT = 0.25


def distribution(lookup: Lookup, ax: Axes | None, model: Names) -> Axes:
    """A row of histograms for each outcome group."""
    names = [name for name in lookup.models if lookup.curves("distribution", name)]
    if model is None:
        # Scores share no scale, and many outlines hide one another.
        shared = len(names) <= _MOST_OUTLINES and not lookup.scores.intersection(names)
        model = names if shared else style.one_model(lookup, None, names)
    curves, _ = style.model_curves(lookup, "distribution", model)
    first = curves[0][1].model
    alone = all(curve.model == first for _, curve in curves)
    ax = style.canvas(ax)
    key = _ridges(ax, [(0 if alone else index, curve) for index, curve in curves])
    if first in lookup.scores:
        fitted = any(info.name == first and info.kind == "ordinal" for info in lookup.record.models)
        axis = lettering.name(first, 36) if alone else "Score"
        if fitted and alone:
            axis = f"Linear predictor of {axis}"
        key = _cuts(lookup, ax, first) if alone else key
    else:
        axis = "Predicted risk"
        ax.set_xlim(0, min(1, ax.get_xlim()[1]))
        style.as_percent(ax.xaxis)
    if lookup.record.study == "prognosis":
        key = mark_patients(lookup, ax)
    lettering.label(ax, axis, "Share of each group")
    lettering.legend(ax, key)
    return ax


def _heights(curve: Curve) -> Floats:
    """Bins are wider where patients are few, so a bar's area is its share."""
    widths = np.diff(series(curve, "edges"))
    return np.nan_to_num(series(curve, "share") / np.where(widths > 0, widths, np.inf))


def _ridges(ax: Axes, curves: Sequence[tuple[int, Curve]]) -> Key:
    groups = list(dict.fromkeys(curve.group for _, curve in curves))[::-1]
    peaks = [
        style.largest(*(_heights(curve) for _, curve in curves if curve.group == group))
        for group in groups
    ]
    # The rows share one scale, and each is as tall as it needs to be.
    floors = np.cumsum([0, *(peak + _ROW_GAP * max(peaks) for peak in peaks)])
    outlines = {}
    for index, curve in curves:
        floor = floors[groups.index(curve.group)]
        outlines[curve.model] = ax.stairs(
            floor + _heights(curve),
            np.nan_to_num(series(curve, "edges")),
            baseline=floor,
            fill=True,
            facecolor=to_rgba(style.colour(index), 0.18),
            edgecolor=style.colour(index),
            linestyle=style.pen(index)["linestyle"],
            linewidth=1.1,
        )
    middles = [floor + peak / 2 for floor, peak in zip(floors, peaks, strict=False)]
    lettering.name_ticks(ax.yaxis, middles, [lettering.name(group, 16) for group in groups])
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.set_ylim(-0.015 * floors[-1], floors[-1])
    return [(outline, lettering.name(name)) for name, outline in outlines.items()]


def _cuts(lookup: Lookup, ax: Axes, model: str | None) -> Key:
    entries = [entry for entry in lookup.entries("group_cuts") if entry["model"] == model]
    for criterion, name in (("given", "Given cuts"), ("youden", "Cuts by Youden's index")):
        cuts = {entry["from"] for entry in entries if entry["criterion"] == criterion} - {None}
        lines = [ax.axvline(cut, color="black", linewidth=1, linestyle="--") for cut in cuts]
        if lines:
            return [(lines[0], name)]
    return []


def marker_risk(lookup: Lookup, ax: Axes | None, model: str | None) -> Axes:
    """Risk against one marker, over the marker's distribution by outcome."""
    name = style.one_model(lookup, model, (curve.model for curve in lookup.curves("marker_risk")))
    curve = lookup.curves("marker_risk", name)[0]
    ax = style.canvas(ax)
    risk = series(curve, "risk")
    (line,) = ax.plot(series(curve, "marker"), risk, color="black", linewidth=1.6)
    top = min(1.0, 1.05 * style.largest(risk))
    key: Key = [(line, "Risk"), *_foot(ax, lookup.curves("marker_distribution", name), top * _FOOT)]
    ax.set_ylim(-1.15 * top * _FOOT if len(key) > 1 else 0, top)
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top])
    ax.axhline(0, **GUIDE)
    style.as_percent(ax.yaxis)
    lettering.label(ax, lettering.name(curve.axis or name, 50), "Predicted risk")
    lettering.legend(ax, key)
    return ax


def _foot(ax: Axes, curves: Sequence[Curve], height: float) -> Key:
    scale = height / style.largest(*map(_heights, curves))
    floor = -1.1 * height
    key: Key = []
    for index, curve in enumerate(curves):
        heights = floor + scale * _heights(curve)
        edges = np.nan_to_num(series(curve, "edges"))
        outline = ax.stairs(heights, edges, baseline=floor, **style.pen(index, 1.1))
        key.append((outline, f"Spread of {lettering.name(curve.group)}"))
    return key
