"""Forest plots: named estimates, one under another, with their intervals."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from riskgain.records import Estimate
from riskgain.report.figures import lettering, style
from riskgain.report.figures.style import GUIDE
from riskgain.report.lookup import Line, Lookup
from riskgain.report.text import in_sentence

_MOST_LINES = 25
Interval = tuple[float | None, float | None, float | None]


def ladder(ax: Axes | None, names: Sequence[str], intervals: Sequence[Interval]) -> Axes:
    """Draw each estimate with its lower and upper limit, the first at the top."""
    width = max(style.WIDTH, 2.8 + 0.06 * max(map(len, names), default=0))
    ax = style.canvas(ax, (width, max(2.4, 1.1 + 0.2 * len(names))))
    places = range(len(names))
    value, lower, upper = (style.floats(entry[part] for entry in intervals) for part in range(3))
    ax.hlines(places, lower, upper, color=style.BLUE, linewidth=1.4)
    ax.plot(value, places, "s", color=style.BLUE, markersize=4.5)
    lettering.name_ticks(ax.yaxis, places, names)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax


def _estimates(
    lookup: Lookup, ax: Axes | None, line: Line, rows: dict[str, Estimate | None], title: str
) -> Axes:
    shown = list(rows.items())[:_MOST_LINES]
    intervals: list[Interval] = [
        (row.estimate, row.lower, row.upper) if row else (None, None, None) for _, row in shown
    ]
    ax = ladder(ax, [lettering.name(name, 26) for name, _ in shown], intervals)
    axis = lookup.line_label(line)
    if any(row and row.reference for _, row in shown):
        ax.axvline(0, **GUIDE)
        if any(row.reference is None for row in lookup.rows(line.measure)):
            axis = f"Change in {in_sentence(axis)}"
    elif line.measure.startswith(("odds_ratio", "hazard_ratio")):
        ax.axvline(1, **GUIDE)
    if any(lower is not None for _, lower, _ in intervals):
        axis += f" ({lookup.interval})"
    remarks = [
        title,
        f"First {_MOST_LINES} of {len(rows):,}" * (len(rows) > _MOST_LINES),
        lookup.cuts_caveat * (line.at is not None),
    ]
    lettering.label(ax, axis, title="\n".join(filter(None, remarks)))
    return ax


def line_of(lookup: Lookup, measure: str | None, default: str) -> Line:
    """The line of the measure asked for, or of the default."""
    if measure is not None:
        style.check_name(measure, (m for m in lookup.measures if not lookup.is_test(m)), "measure")
    return lookup.main_line(measure or default)


def forest(lookup: Lookup, ax: Axes | None, measure: str | None) -> Axes:
    """Each marker's or model's gain, or its own value where there is no reference."""
    screen = lookup.record.study == "markers"
    line = line_of(lookup, measure, lookup.marker_measure if screen else lookup.ranking)
    references = {pair.model: pair.reference for pair in lookup.pairs}
    gains = {
        name: lookup.get(line, name, references.get(name) or lookup.base) for name in lookup.models
    }
    rows = {name: row for name, row in gains.items() if row and row.reference}
    rows = rows or {name: row for name in lookup.models if (row := lookup.get(line, name))}
    return _estimates(lookup, ax, line, {**rows}, "")


def subgroups(lookup: Lookup, ax: Axes | None, model: str | None, measure: str | None) -> Axes:
    """One model's gain, or its own value, in all rows and in each subgroup."""
    line = line_of(lookup, measure, lookup.ranking)
    name = style.one_model(lookup, model, lookup.models)
    reference = next((pair.reference for pair in lookup.pairs if pair.model == name), None)
    levels = {"All rows": None} | {level: level for level in lookup.subgroups}
    rows = {label: lookup.get(line, name, reference, level) for label, level in levels.items()}
    against = "" if reference is None else f" against {lettering.name(reference, 20)}"
    return _estimates(lookup, ax, line, rows, lettering.name(name, 20) + against)
