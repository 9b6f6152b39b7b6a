"""Ranking, calibration and net benefit."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from riskgain.records import Curve
from riskgain.report import numbers
from riskgain.report.content import phrases
from riskgain.report.figures import lettering, style
from riskgain.report.figures.style import GUIDE, Key, Names, series
from riskgain.report.lookup import Lookup

#: More bands than this hide one another.
_MOST_BANDS = 3
#: As a share of the calibration plot's axis.
_HISTOGRAM_HEIGHT = 0.11


def roc(lookup: Lookup, ax: Axes | None, model: Names) -> Axes:
    """Sensitivity against the false-positive rate."""
    curves, title = style.model_curves(lookup, "roc", model)
    ax = style.canvas(ax)
    ax.plot([0, 1], [0, 1], **GUIDE)
    key: Key = []
    for index, curve in curves:
        x, y = series(curve, "false_positive"), series(curve, "sensitivity")
        row = lookup.get(lookup.main_line("auc"), curve.model)
        # The curve is that of the sample, so the area beside it must be too.
        area = numbers.fixed(row.apparent or row.estimate) if row else ""
        kind = "apparent AUC" if row and numbers.is_corrected(row) else "AUC"
        name = lettering.name(curve.model) + (area and f" ({kind} {area})")
        key.append((ax.plot(x, y, **style.pen(index))[0], name))
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    lettering.label(ax, "1 − specificity", "Sensitivity", title or _horizon(lookup))
    lettering.legend(ax, key)
    return ax


def _horizon(lookup: Lookup) -> str:
    sample = lookup.record.sample
    return f"At {lookup.time(sample.horizon)}" if sample and sample.horizon is not None else ""


def auc_over_time(lookup: Lookup, ax: Axes | None, model: Names) -> Axes:
    """The AUC at each horizon."""
    names, title = style.chosen(model, (row.model for row in lookup.rows("auc")))
    ax = style.canvas(ax)
    key: Key = []
    for index, name in enumerate(names):
        rows = [row for row in lookup.rows_of(name) if row.measure == "auc"]
        rows.sort(key=lambda row: row.horizon or 0)
        x, y, lower, upper = (
            style.floats(getattr(row, field) for row in rows)
            for field in ("horizon", "estimate", "lower", "upper")
        )
        if len(names) <= _MOST_BANDS:
            style.band(ax, x, lower, upper, index)
        marker = style.MARKERS[index % style.MOST_SERIES]
        (line,) = ax.plot(x, y, marker=marker, markersize=4, **style.pen(index))
        key.append((line, lettering.name(name)))
    ax.axhline(0.5, **GUIDE)
    lettering.label(ax, f"Horizon, in {lookup.unit}" if lookup.unit else "Horizon", "AUC", title)
    lettering.legend(ax, key)
    return ax


def calibration(lookup: Lookup, ax: Axes | None, model: Names) -> Axes:
    """Observed against predicted risk."""
    curves, title = style.model_curves(lookup, "calibration", model)
    ax = style.canvas(ax, (style.WIDTH, 4.7))
    key: Key = []
    drawn = []
    for index, curve in curves:
        x, y = series(curve, "predicted"), series(curve, "observed")
        key.append((ax.plot(x, y, **style.pen(index))[0], lettering.name(curve.model)))
        drawn += [x, y]
        if len(curves) > _MOST_BANDS:
            continue
        style.band(ax, x, series(curve, "lower"), series(curve, "upper"), index)
        for tenths in lookup.curves("calibration_groups", curve.model):
            points = series(tenths, "predicted"), series(tenths, "observed")
            marker = style.MARKERS[index % style.MOST_SERIES]
            ax.plot(*points, marker, color=style.colour(index), markersize=4, fillstyle="none")
            drawn += points
            if "upper" in tenths.series:
                limits = series(tenths, "lower"), series(tenths, "upper")
                ax.vlines(points[0], *limits, color=style.colour(index), linewidth=0.8, alpha=0.7)
                drawn.append(limits[1])
    key.append((ax.plot([0, 1], [0, 1], **GUIDE)[0], "Perfect"))
    top = min(1.0, 1.05 * style.largest(*drawn))
    ax.set(xlim=(-0.01 * top, 1.01 * top), ylim=(-0.01 * top, 1.01 * top))
    _risk_histograms(lookup, ax, curves, top)
    style.as_percent(ax.xaxis, ax.yaxis)
    period = phrases.period(lookup)
    across, up = f"Predicted risk {period}".strip(), f"Observed risk {period}".strip()
    lettering.label(ax, across, up, title)
    lettering.legend(ax, key)
    return ax


def _risk_histograms(lookup: Lookup, ax: Axes, curves: list[tuple[int, Curve]], top: float) -> None:
    """Under the plot, the predicted risks: of events upwards, and of non-events downwards."""
    bars = []
    for index, curve in curves:
        for spread in lookup.curves("distribution", curve.model):
            edges = series(spread, "edges")
            if len(edges) > 1 and (np.diff(edges) > 0).all():
                density = np.nan_to_num(series(spread, "share") / np.diff(edges))
                bars.append((index, 1 if spread.group == "events" else -1, edges, density))
    if not bars:
        return
    height = _HISTOGRAM_HEIGHT * top
    middle = -1.25 * height
    for index, side, edges, density in bars:
        # Each outcome has its own scale, or a peak of low risks would flatten the events.
        peak = style.largest(*(other[3] for other in bars if other[1] == side))
        ax.stairs(
            middle + side * height * density / peak,
            edges,
            baseline=middle,
            fill=True,
            facecolor=to_rgba(style.colour(index), 0.2),
            edgecolor=style.colour(index),
            linewidth=0.6,
        )
    ticks = [tick for tick in ax.get_yticks() if 0 <= tick <= 1.01 * top]
    ax.set_yticks(ticks)
    ax.set_ylim(middle - 1.1 * height, 1.01 * top)
    ax.spines["left"].set_bounds(0, top)
    for name, side in (("Events", 1), ("Others", -1)):
        at = (-0.02 * top, middle + side * 0.55 * height)
        lettering.annotate(ax, name, at, ha="right", va="center", annotation_clip=False)


def decision(lookup: Lookup, ax: Axes | None, model: Names) -> Axes:
    """Net benefit against the threshold, beside treating all and treating none."""
    curves, title = style.model_curves(lookup, "decision", model)
    ax = style.canvas(ax)
    key: Key = []
    for index, curve in curves:
        x, y = series(curve, "threshold"), series(curve, "net_benefit")
        key.append((ax.plot(x, y, **style.pen(index))[0], lettering.name(curve.model)))
    everyone = series(curves[-1][1], "treat_all")
    key.append((ax.plot(x, everyone, **GUIDE)[0], "Treat all"))
    key.append((ax.axhline(0, color="black", linewidth=0.8, linestyle=":"), "Treat none"))
    top = style.largest(everyone, *(series(curve, "net_benefit") for _, curve in curves))
    ax.set(xlim=(0, style.largest(x)), ylim=(-0.15 * top, 1.06 * top))
    style.as_percent(ax.xaxis)
    lettering.label(ax, "Risk threshold", "Net benefit", title)
    lettering.legend(ax, key)
    return ax


def decision_gain(lookup: Lookup, ax: Axes | None, model: Names) -> Axes:
    """The difference in net benefit, as events in 1,000 patients."""
    curves, title = style.model_curves(lookup, "decision_gain", model)
    ax = style.canvas(ax)
    key: Key = []
    for index, curve in curves:
        x = series(curve, "threshold")
        y, lower, upper = (1000 * series(curve, name) for name in ("difference", "lower", "upper"))
        if len(curves) <= _MOST_BANDS:
            style.band(ax, x, lower, upper, index)
        name = f"{lettering.name(curve.model, 24)} against {lettering.name(curve.reference, 24)}"
        key.append((ax.plot(x, y, **style.pen(index))[0], name))
    ax.axhline(0, **GUIDE)
    ax.set_xlim(0, style.largest(x))
    style.as_percent(ax.xaxis)
    lettering.label(ax, "Risk threshold", "Extra events found per 1,000 patients", title)
    lettering.legend(ax, key)
    return ax
