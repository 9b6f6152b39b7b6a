"""Many markers at once."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from riskgain.report.figures import lettering, style
from riskgain.report.figures.intervals import line_of
from riskgain.report.figures.style import BLUE, GREY, GUIDE, Floats, Key
from riskgain.report.lookup import DISCOVERY_RATE, Line, Lookup
from riskgain.report.text import in_sentence

_LEADERS = 10
_MARGIN = 1.05
#: Past this many, points are drawn as one image, so that a vector file stays small.
_MOST_VECTOR_POINTS = 1500
_SMALLEST_P = 1e-300
_LEADER_LINE = {"arrowstyle": "-", "color": "#aaaaaa", "linewidth": 0.5, "relpos": (0, 0.5)}


def _values(lookup: Lookup, line: Line, reference: str | None, field: str = "estimate") -> Floats:
    rows = [lookup.get(line, name, reference) for name in lookup.models]
    return style.floats(getattr(row, field) if row else None for row in rows)


def _points(ax: Axes, x: Floats, y: Floats, *, strong: bool) -> Key:
    (points,) = ax.plot(
        x,
        y,
        "o",
        color=BLUE if strong else GREY,
        fillstyle="full" if strong else "none",
        markersize=4 if strong else 3,
        markeredgewidth=0.6,
        rasterized=len(x) > _MOST_VECTOR_POINTS,
        zorder=4 + strong,
    )
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return [(points, "q < 0.05" if strong else "Other markers")] if len(x) else []


def _label_leaders(ax: Axes, names: Sequence[str], x: Floats, y: Floats) -> None:
    """Names go in the margin, where none can cover another."""
    waiting = list(np.flatnonzero(np.isfinite(x) & np.isfinite(y))[:_LEADERS])
    ax.autoscale_view()
    across, up = ax.transLimits.transform(np.column_stack([x, y])).T
    for height in 1 - (np.arange(len(waiting)) + 0.5) / max(1, len(waiting)):
        # Each place takes the point that is seen highest from it, so that no two lines cross.
        slopes = (up[waiting] - height) / (_MARGIN - across[waiting])
        index = waiting.pop(int(slopes.argmax()))
        lettering.annotate(
            ax,
            lettering.name(names[index], 20),
            (x[index], y[index]),
            xytext=(_MARGIN, height),
            textcoords="axes fraction",
            va="center",
            arrowprops=_LEADER_LINE,
        )


def volcano(lookup: Lookup, ax: Axes | None, measure: str | None) -> Axes:
    """Each marker's gain against its p-value."""
    line = line_of(lookup, measure, lookup.marker_measure)
    gains = any(row.reference for row in lookup.rows(line.measure))
    # Where only the leaders were corrected for optimism, apparent values are all that compare.
    apparent = bool(lookup.settings.get("leaders"))
    x = _values(
        lookup, line, lookup.base if gains else None, "apparent" if apparent else "estimate"
    )
    tests = [lookup.marker_test(name) for name in lookup.models]
    y = -np.log10(
        np.maximum(style.floats(test.p_value if test else None for test in tests), _SMALLEST_P)
    )
    q_values = style.floats(test.q_value if test else None for test in tests)
    # The full model is no member of the screen, and has no q-value.
    y[np.isnan(q_values)] = np.nan
    found = q_values < DISCOVERY_RATE
    ax = style.canvas(ax)
    key = _points(ax, x[found], y[found], strong=True)
    key += _points(ax, x[~found], y[~found], strong=False)
    ax.axvline(0, **GUIDE)
    _label_leaders(ax, lookup.models, x, y)
    label = lookup.line_label(line)
    label = f"Change in {in_sentence(label)}" if gains else label
    lettering.label(ax, f"{label}, apparent" if apparent else label, "−log₁₀ p")
    lettering.legend(ax, key)
    return ax


def necessity_sufficiency(lookup: Lookup, ax: Axes | None) -> Axes:
    """Each marker's degree of sufficiency against its degree of necessity."""
    x, y = (_values(lookup, lookup.main_line(measure), None) for measure in ("dn1", "ds1"))
    ax = style.canvas(ax)
    _points(ax, x[:_LEADERS], y[:_LEADERS], strong=True)
    _points(ax, x[_LEADERS:], y[_LEADERS:], strong=False)
    if lookup.base is None:
        ax.update_datalim([(0, 0)])
    _label_leaders(ax, lookup.models, x, y)
    title = "Each marker with the base model" if lookup.base else ""
    lettering.label(ax, "Degree of necessity (DN1)", "Degree of sufficiency (DS1)", title)
    return ax
