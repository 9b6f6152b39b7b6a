"""A forest plot as journals print it: names and counts, the intervals, and then their numbers."""

from collections.abc import Sequence
from statistics import median
from typing import Any, Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from riskgain.records import Estimate
from riskgain.report import numbers
from riskgain.report.figures import lettering, style
from riskgain.report.text import plain_spaces

_GAP = 9  # points between columns
_PLOT_INCHES, _LINE_INCHES = 2.1, 0.21
#: Ticks for a ratio, from a narrow axis to a wide one.
_RATIO_TICKS = (
    (0.8, 0.9, 1, 1.1, 1.25),
    (0.4, 0.6, 0.8, 1, 1.5, 2, 3),
    (0.125, 0.25, 0.5, 1, 2, 4, 8),
    (0.001, 0.01, 0.1, 1, 10, 100, 1000),
)
# An interval this many times as wide as the usual one ends in an arrow, and squeezes no other.
_WIDEST = 5


class ForestLine(NamedTuple):
    """One line. A `summary` is a diamond, a `range` a bar, and a `heading` has a `remark`."""

    name: str
    row: Estimate | None = None
    kind: Literal["estimate", "summary", "range", "heading"] = "estimate"
    patients: int | None = None
    events: int | None = None
    remark: str = ""


def forest_plot(
    ax: Axes | None, lines: Sequence[ForestLine], null: float | None, interval: str, ratio: bool
) -> Axes:
    """Draw the lines from the top. `null` is the value of no effect; a `ratio` has a log scale."""
    indent = "  " if any(line.kind == "heading" for line in lines) else ""
    names = [
        (indent if line.kind == "estimate" else "") + lettering.name(line.name, 24)
        for line in lines
    ]
    counts = {
        "Events": [numbers.count(line.events) for line in lines],
        "Patients": [numbers.count(line.patients) for line in lines],
    }
    counts = {heading: cells for heading, cells in counts.items() if any(cells)}
    printed = _printed(lines)
    has_intervals = any(line.row and line.row.lower is not None for line in lines)
    heading = f"Estimate ({interval})" if has_intervals else "Estimate"
    widths = [_width([title, *cells]) + _GAP for title, cells in counts.items()]
    left, right = _width(names) + _GAP + sum(widths), _width([heading, *printed]) + _GAP
    size = (left + right) / 72 + _PLOT_INCHES + 0.15, 1.15 + _LINE_INCHES * (len(lines) + 1)
    ax = style.canvas(ax, size)

    for place, (title, cells) in enumerate(counts.items()):
        _column(ax, title, cells, 0, -_GAP - sum(widths[:place]))
    _column(ax, heading, printed, 1, right)
    lettering.name_ticks(ax.yaxis, range(len(lines)), names, ha="left")
    ax.tick_params(axis="y", length=0, pad=left)
    for label, line in zip(ax.get_yticklabels(), lines, strict=True):
        label.set_fontweight("bold" if line.kind in ("heading", "summary") else "normal")
    ax.spines["left"].set_visible(False)
    if ratio:
        ax.set_xscale("log")
    reach = _reach(lines, null)
    for place, line in enumerate(lines):
        _draw(ax, place, line, reach)
    if null is not None:
        ax.plot([null, null], [-0.5, len(lines) - 0.4], **style.GUIDE)
    ax.set_ylim(len(lines) - 0.4, -1.5)
    _ticks(ax, ratio)
    return ax


def _printed(lines: Sequence[ForestLine]) -> list[str]:
    """The numbers, all with the decimals of the middle line."""
    each = sorted(numbers.decimals_of(line.row) for line in lines if line.row)
    decimals, cells = each[(len(each) - 1) // 2] if each else 3, []
    for line in lines:
        row = line.row
        if line.kind == "heading":
            cells.append(line.remark)
        elif row is None or row.estimate is None:
            cells.append("not estimable")
        else:
            limits = numbers.span(row.lower, row.upper, decimals) or "no interval"
            value = "" if line.kind == "range" else numbers.fixed(row.estimate, decimals)
            cells.append(f"{value} ({limits})".strip())
    return [plain_spaces(cell) for cell in cells]


def _width(texts: Sequence[str]) -> float:
    """That of the longest, in points, even if it is bold."""
    font = FontProperties(family=lettering.FONT, size=lettering.SMALL)
    known = ("".join(c if lettering.in_font(c) else "W" for c in text) for text in texts)
    widths = (text_to_path.get_text_width_height_descent(text, font, False)[0] for text in known)
    return 1.06 * float(max(widths, default=0))


def _column(ax: Axes, heading: str, cells: Sequence[str], side: int, offset: float) -> None:
    """Text that ends so many points from one side of the axes."""
    placing: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "xytext": (offset, 0)}
    placing |= {"textcoords": "offset points", "ha": "right", "va": "center_baseline"}
    for place, cell in enumerate([heading, *cells], -1):
        if cell:
            colour = "#555555" if place < 0 else "black"
            lettering.annotate(ax, cell, (side, place), color=colour, **placing)


def _reach(lines: Sequence[ForestLine], null: float | None) -> tuple[float, float]:
    """The lowest and the highest value that the axis must show."""
    values, spans = [] if null is None else [null], []
    for _, row, kind, *_ in lines:
        if row and row.estimate is not None:
            values.append(row.estimate)
            if row.lower is not None and row.upper is not None:
                spans.append((row.lower, row.upper, kind))
    widest = _WIDEST * median(upper - lower for lower, upper, _ in spans) if spans else 0
    for lower, upper, kind in spans:
        if kind != "estimate" or upper - lower <= widest:
            values += [lower, upper]
    return min(values, default=0), max(values, default=0)


def _draw(ax: Axes, place: int, line: ForestLine, reach: tuple[float, float]) -> None:
    row = line.row
    if row is None or row.estimate is None:
        return
    if row.lower is None or row.upper is None:
        # A solid mark without a line would read as the most precise of all.
        ax.plot(row.estimate, place, "x", color=style.GREY, markersize=4.5)
    elif line.kind == "summary":
        corners = [row.lower, row.estimate, row.upper, row.estimate]
        ax.fill(corners, [place, place - 0.33, place, place + 0.33], color="black", linewidth=0.5)
    elif line.kind == "range":
        ax.hlines(place, row.lower, row.upper, color=style.ORANGE, linewidth=4)
    else:
        lower, upper = max(row.lower, reach[0]), min(row.upper, reach[1])
        ax.hlines(place, lower, upper, color=style.BLUE, linewidth=1.2)
        for shown, limit, arrow in ((lower, row.lower, "<"), (upper, row.upper, ">")):
            if shown != limit:
                ax.plot(shown, place, arrow, color=style.BLUE, markersize=4)
        ax.plot(row.estimate, place, "s", color=style.BLUE, markersize=4.5)


def _ticks(ax: Axes, ratio: bool) -> None:
    low, high = ax.get_xlim()
    spanning = (own for own in _RATIO_TICKS if 0.85 * own[0] <= low and high <= 1.15 * own[-1])
    inside = [tick for tick in next(spanning, _RATIO_TICKS[-1]) if low <= tick <= high]
    if ratio and len(inside) > 1:
        ax.set_xticks(inside)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: numbers.plain(round(value, 12))))
