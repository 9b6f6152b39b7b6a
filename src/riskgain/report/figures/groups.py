"""Figures for three or more outcome groups."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from riskgain.errors import InputError
from riskgain.report import numbers
from riskgain.report.figures import lettering, style
from riskgain.report.figures.style import GUIDE, Key, series
from riskgain.report.lookup import Lookup

_AXES = ("first", "second", "third")
_MOST_FACETS = 30
_RATIO_RANGE = 1e3


def roc_surface(lookup: Lookup, ax: Axes | None, model: str | None) -> Axes:
    """The shares of three groups classified correctly, over all pairs of cuts."""
    if ax is not None and ax.name != "3d":
        raise InputError("The ROC surface needs 3-D axes: figure.add_subplot(projection='3d').")
    name = style.one_model(lookup, model, (curve.model for curve in lookup.curves("roc_surface")))
    curve = lookup.curves("roc_surface", name)[0]
    space: Any = style.canvas(ax, (style.WIDTH, 4.4), "3d")
    space.computed_zorder = False
    size = round(len(curve.series["first"]) ** 0.5)
    # The middle group is the height: it is what the two outer groups leave.
    first, second, third = (series(curve, axis).reshape(size, size) for axis in _AXES)
    facets = {"rcount": _MOST_FACETS, "ccount": _MOST_FACETS, "linewidth": 0.2}
    space.plot_surface(
        first, third, second, cmap="Blues", vmin=-0.2, vmax=1.3, edgecolor="#345", **facets
    )
    x, z, y = (curve.marks.get(axis) for axis in _AXES)
    if x is not None and y is not None and z is not None:
        space.plot([x, x], [y, y], [0, z], color="black", linewidth=1, linestyle=":", zorder=5)
        (dot,) = space.plot([x], [y], [z], "o", color=style.ORANGE, mec="black", ms=7, zorder=6)
        shares = ", ".join(numbers.percent(share, 0) for share in (x, z, y))
        lettering.legend(space, [(dot, f"Youden's cuts: {shares} correct")], drop=0.15)
    _frame(lookup, space, lettering.name(name, 50))
    return space


def _frame(lookup: Lookup, space: Any, title: str) -> None:
    sample = lookup.record.sample
    groups = list(sample.groups) if sample and len(sample.groups) == 3 else list(_AXES)
    first, second, third = (f"Correct in group {lettering.name(group, 16)}" for group in groups)
    space.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1))
    for axis in (space.xaxis, space.yaxis, space.zaxis):
        axis.set_ticks([0, 0.5, 1])
        style.as_percent(axis)
    # The two floor axes end in one corner, and share its label.
    space.yaxis.set_ticks([0, 0.5])
    space.view_init(elev=24, azim=40)
    space.set_box_aspect((1, 1, 0.85), zoom=0.88)
    lettering.label(space, first, third, title)
    lettering.write(space.zaxis.label, second)


def mark_patients(lookup: Lookup, ax: Axes) -> Key:
    """Draw a line at each marker value that a prognosis was asked for."""
    values = list(dict.fromkeys(row.at for row in lookup.rows("posterior") if row.at is not None))
    lines = [ax.axvline(value, color="black", linewidth=1, linestyle=":") for value in values]
    if not lines:
        return []
    if len(values) > 1:
        return [(lines[0], "Patients' values")]
    return [(lines[0], f"This patient: {numbers.plain(values[0])}")]


def _by_group(lookup: Lookup, ax: Axes | None, kind: str, label: str) -> Axes:
    curves = lookup.curves(kind)
    ax = style.canvas(ax)
    key: Key = []
    # The first group has no ratio of its own, so the others keep the pens of their probabilities.
    for index, curve in enumerate(curves, kind == "likelihood_ratio"):
        x = series(curve, "marker")
        style.band(ax, x, series(curve, "lower"), series(curve, "upper"), index)
        marker = style.MARKERS[index % style.MOST_SERIES] if len(x) <= 12 else ""
        (line,) = ax.plot(x, series(curve, "estimate"), marker=marker, ms=4, **style.pen(index))
        key.append((line, f"Group {lettering.name(curve.group)}"))
        asked = [row for row in lookup.rows(kind) if row.group == curve.group]
        at = style.floats(row.at for row in asked)
        ax.plot(at, style.floats(row.estimate for row in asked), "o", ms=5, color=line.get_color())
    key += mark_patients(lookup, ax)
    lettering.label(ax, lettering.name(curves[0].axis or curves[0].model or "Marker", 50), label)
    lettering.legend(ax, key)
    return ax


def posterior(lookup: Lookup, ax: Axes | None) -> Axes:
    """Each group's probability against the marker."""
    ax = _by_group(lookup, ax, "posterior", "Probability of the group")
    ax.set_ylim(0, 1)
    style.as_percent(ax.yaxis)
    return ax


def likelihood_ratio(lookup: Lookup, ax: Axes | None) -> Axes:
    """Each group's likelihood ratio against the first, on a log scale."""
    ax = _by_group(lookup, ax, "likelihood_ratio", "Likelihood ratio against the first group")
    ax.axhline(1, **GUIDE)
    ratios = np.concatenate(
        [series(curve, "estimate") for curve in lookup.curves("likelihood_ratio")]
    )
    usable = np.clip(np.append(ratios[ratios > 0], 1.0), 1 / _RATIO_RANGE, _RATIO_RANGE)
    ax.set_ylim(usable.min() / 2, usable.max() * 2)
    ax.set_yscale("log")
    steps = (1, 2, 5) if usable.max() / usable.min() < 200 else (1,)
    ax.yaxis.set_major_locator(LogLocator(subs=steps))
    # The usual labels of a log axis go through the mathematics parser, which threads cannot share.
    ax.yaxis.set_major_formatter(FuncFormatter(lambda ratio, _: numbers.plain(ratio)))
    ax.yaxis.set_minor_formatter(NullFormatter())
    return ax
