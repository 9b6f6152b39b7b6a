"""The effect of a spline."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from riskgain.report import numbers
from riskgain.report.figures import lettering, style
from riskgain.report.figures.style import GUIDE, Key, series
from riskgain.report.lookup import Lookup

# An interval may run this many times beyond its curve before the axis cuts it off.
_BAND_ROOM = 10


def spline(lookup: Lookup, ax: Axes | None, model: str | None, term: str | None) -> Axes:
    """The odds or hazard ratio against the spline's predictor, with a pointwise interval."""
    every = lookup.curves("spline")
    if term is not None:
        style.check_name(term, (curve.axis for curve in every), "spline")
    having = [curve for curve in every if term in (None, curve.axis)]
    name = style.one_model(lookup, model, (curve.model for curve in having))
    own = [curve for curve in having if curve.model == name]
    curves = [curve for curve in own if curve.axis == own[0].axis][: style.MOST_SERIES]
    ax, marks = style.canvas(ax, (style.WIDTH, 3.4)), curves[0].marks
    key: Key = []
    for index, curve in enumerate(curves):
        x = series(curve, "value")
        style.band(ax, x, series(curve, "lower"), series(curve, "upper"), index)
        (line,) = ax.plot(x, series(curve, "ratio"), **style.pen(index))
        if curve.group:
            key.append((line, lettering.name(curve.group)))
    ax.axhline(1, **GUIDE)
    ax.plot(style.floats([marks.get("reference")]), [1], "o", color="black", markersize=4)
    knots = style.floats(value for mark, value in marks.items() if mark.startswith("knot"))
    floor = ax.get_xaxis_transform()
    ax.plot(knots, np.full(len(knots), 0.015), "^", color=style.GREY, markersize=5, transform=floor)
    ratios, *bands = (
        np.concatenate([[1.0], *(series(curve, part) for curve in curves)])
        for part in ("ratio", "lower", "upper")
    )
    low = max(np.nanmin(bands), np.nanmin(ratios) / _BAND_ROOM, 1e-12)
    _ratio_axis(ax, low / 1.1, min(np.nanmax(bands), np.nanmax(ratios) * _BAND_ROOM, 1e12) * 1.1)
    kinds = (
        entry["ratio_kind"] for entry in lookup.entries("coefficients") if entry["model"] == name
    )
    against = f"{next(kinds, 'ratio').capitalize()} against {numbers.plain(marks.get('reference'))}"
    predictor = lettering.name(lookup.named(curves[0].axis), 50)
    lettering.label(ax, predictor, against, lettering.name(lookup.named(name), 50))
    lettering.legend(ax, key)
    return ax


def _ratio_axis(ax: Axes, low: float, high: float) -> None:
    ax.set_yscale("log")
    ax.set_ylim(low, high)
    steps = (1.0, 2.0, 5.0) if high / low < 1000 else (1.0,)
    ax.yaxis.set_major_locator(LogLocator(subs=steps) if high / low > 6 else MaxNLocator(5))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda ratio, _: numbers.plain(ratio, 3)))
    ax.yaxis.set_minor_formatter(NullFormatter())
