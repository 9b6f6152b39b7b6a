"""The appearance that all figures share. Series differ in dash or shape as well as in colour."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from numpy.typing import NDArray

from riskgain.errors import InputError, suggestion
from riskgain.records import Curve
from riskgain.report import numbers
from riskgain.report.figures import lettering
from riskgain.report.lookup import Lookup

Floats = NDArray[np.float64]
Key = list[tuple[Artist, str]]
Names = str | Sequence[str] | None

# Okabe and Ito's colours, which the colour-blind can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#777777"
_COLOURS = (BLUE, ORANGE, "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9", GREY)
_DASHES: tuple[Any, ...] = (
    "-",
    (0, (4, 1.5)),
    (0, (1, 1.2)),
    (0, (5, 1.2, 1, 1.2)),
    (0, (8, 2)),
    (0, (4, 1, 1, 1, 1, 1)),
    (0, (2, 2.5)),
    (0, (7, 1, 2.5, 1)),
)
MARKERS = "os^DvPX*"
MOST_SERIES = len(_COLOURS)
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "zorder": 1}
WIDTH, HEIGHT = 4.8, 4.1


def canvas(
    ax: Axes | None, size: tuple[float, float] = (WIDTH, HEIGHT), projection: str | None = None
) -> Axes:
    """The user's axes, or new ones on a figure that pyplot knows nothing of."""
    if ax is None:
        figure = Figure(figsize=size, layout="constrained")
        ax = figure.add_subplot(projection=projection)
        # Without pyplot, a notebook would show neither the figure nor its axes.
        for shown in (figure, ax):
            vars(shown)["_repr_png_"] = _Preview(figure)
    ax.tick_params(labelsize=lettering.SMALL)
    if projection is None:
        ax.spines[["top", "right"]].set_visible(False)
    return ax


class _Preview:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure

    def __call__(self) -> bytes:
        stream = io.BytesIO()
        self.figure.savefig(stream, format="png", dpi=120)
        return stream.getvalue()


def colour(index: int) -> str:
    """The colour of a series."""
    return _COLOURS[index % MOST_SERIES]


def pen(index: int, width: float = 1.5) -> dict[str, Any]:
    """The line of a series. Past the last colour, the colours meet other dashes."""
    dashes = _DASHES[(index + index // MOST_SERIES) % MOST_SERIES]
    return {"color": colour(index), "linestyle": dashes, "linewidth": width}


def floats(values: Iterable[float | None]) -> Floats:
    """The values, with NaN for None, which Matplotlib leaves undrawn."""
    return np.array(list(values), dtype=float)


def series(curve: Curve, name: str) -> Floats:
    """One of a curve's series; all NaN if it has none of that name."""
    length = len(next(iter(curve.series.values())))
    return floats(curve.series.get(name) or [None] * length)


def largest(*arrays: Floats, default: float = 1.0) -> float:
    """The largest value, if any is above zero."""
    values = np.concatenate([*arrays, [0.0]])
    return float(values[np.isfinite(values)].max()) or default


def band(ax: Axes, x: Floats, lower: Floats, upper: Floats, index: int) -> None:
    """Shade an interval, where there is one."""
    if np.isfinite(lower).any():
        ax.fill_between(x, lower, upper, color=colour(index), alpha=0.14, linewidth=0)


def as_percent(*axes: Axis) -> None:
    """Show shares as percentages."""
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(lambda share, _: numbers.threshold(round(share, 9))))


def check_name(name: str, known: Iterable[str | None], what: str = "model") -> None:
    """Refuse a name that a figure has nothing for."""
    names = [option for option in dict.fromkeys(known) if option is not None]
    if name not in names:
        raise InputError(f"This figure has no {what} {name!r}. {suggestion(str(name), names)}")


def chosen(
    wanted: Names, known: Iterable[str | None], what: str = "model"
) -> tuple[list[str], str]:
    """The names asked for, or else as many as can be told apart, with a title that says so."""
    names = [option for option in dict.fromkeys(known) if option is not None]
    if not wanted:
        if len(names) > MOST_SERIES:
            return names[:MOST_SERIES], f"First {MOST_SERIES} of {len(names):,} {what}s"
        return names, ""
    asked = [wanted] if isinstance(wanted, str) else list(wanted)
    for name in asked:
        check_name(name, names, what)
    return asked, ""


def model_curves(lookup: Lookup, kind: str, model: Names) -> tuple[list[tuple[int, Curve]], str]:
    """The chosen models' curves, each with the number of its pen, and a title."""
    curves = lookup.curves(kind)
    names, title = chosen(model, (curve.model for curve in curves))
    # A model keeps its pen from figure to figure, where there are pens enough.
    order = lookup.models if len(lookup.models) <= MOST_SERIES else names
    pens = {name: index for index, name in enumerate(dict.fromkeys([*order, *names]))}
    return [(pens[curve.model], curve) for curve in curves if curve.model in names], title


def one_model(lookup: Lookup, model: str | None, known: Iterable[str | None]) -> str | None:
    """The model asked for; else the leading marker, or the first model that has a reference."""
    names = list(known)
    if model is not None:
        check_name(model, names)
        return model
    preferred = [pair.model for pair in lookup.pairs] + lookup.models
    return next((name for name in preferred if name in names), names[0])
