"""Forest plots: named estimates, one under another, with their intervals."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from riskgain.report import numbers
from riskgain.report.figures import lettering, style
from riskgain.report.figures.forest_plot import ForestLine, forest_plot
from riskgain.report.groupings import (
    Division,
    heterogeneity_test,
    over_sites,
    site_column,
    subgroup_columns,
)
from riskgain.report.lookup import Line, Lookup
from riskgain.report.text import in_sentence

_MOST_LINES, _MOST_GROUPS = 25, 100
#: The value of a measure that shows no ability, or no fault.
_NULLS = {"calibration_slope": 1.0, "calibration_slope_cox": 1.0, "calibration_intercept": 0.0}
_NULLS |= {"auc": 0.5, "c_harrell": 0.5, "c_uno": 0.5, "net_benefit": 0.0}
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


def _forest(
    lookup: Lookup, ax: Axes | None, line: Line, lines: list[ForestLine], remarks: list[str]
) -> Axes:
    axis, null, ratio = lookup.line_label(line), _NULLS.get(line.measure), False
    if any(each.row and each.row.reference for each in lines):
        null = 0
        if any(row.reference is None for row in lookup.rows(line.measure)):
            axis = f"Change in {in_sentence(axis)}"
    elif line.measure.startswith(("odds_ratio", "hazard_ratio", "oe_ratio")):
        rows = [each.row for each in lines if each.row]
        values = [x for row in rows for x in (row.estimate, row.lower) if x is not None]
        null, ratio = 1, min(values, default=0) > 0
    ax = forest_plot(ax, lines, null, lookup.interval, ratio)
    if line.at is not None:
        remarks = [*remarks, lookup.cuts_caveat]
    lettering.label(ax, axis, title="\n".join(filter(None, remarks)))
    return ax


def _first(items: Sequence[ForestLine], most: int) -> tuple[list[ForestLine], str]:
    return list(items[:most]), f"First {most} of {len(items):,}" if len(items) > most else ""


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
    names = lookup.models[: lookup.settings.get("leaders")]
    gains = {name: lookup.get(line, name, references.get(name) or lookup.base) for name in names}
    rows = {name: row for name, row in gains.items() if row and row.reference}
    rows = rows or {name: row for name in names if (row := lookup.get(line, name))}
    lines, more = _first([ForestLine(name, row) for name, row in rows.items()], _MOST_LINES)
    return _forest(lookup, ax, line, lines, [more])


def _subject(lookup: Lookup, model: str | None, line: Line) -> tuple[str, str | None, str]:
    """The model, any reference, and a title. Calibration is shown as the model's own."""
    pairs = {pair.model: pair.reference for pair in lookup.main_pairs}
    name = style.one_model(lookup, model or next(iter(pairs), None), lookup.models) or ""
    reference = None if lookup.family(line.measure) == "calibration" else pairs.get(name)
    against = "" if reference is None else f" against {lettering.name(reference, 20)}"
    return name, reference, lettering.name(name, 20) + against


def subgroups(lookup: Lookup, ax: Axes | None, model: str | None, measure: str | None) -> Axes:
    """One model's gain, or its own value, in each subgroup and in all rows."""
    line = line_of(lookup, measure, lookup.ranking)
    name, reference, title = _subject(lookup, model, line)
    lines = []
    for division in subgroup_columns(lookup):
        test = heterogeneity_test(lookup, line, name, reference, division.column)
        remark = (
            f"interaction {numbers.p_phrase(test.p_value)}"
            if test and test.p_value is not None
            else ""
        )
        lines.append(ForestLine(lookup.named(division.column), kind="heading", remark=remark))
        lines += _members(lookup, division, line, name, reference)
    lines, more = _first(lines, _MOST_GROUPS)
    if overall := lookup.get(line, name, reference):
        lines.append(ForestLine("All patients", overall, "summary", overall.n, overall.events))
    return _forest(lookup, ax, line, lines, [title, more])


def sites(lookup: Lookup, ax: Axes | None, model: str | None, measure: str | None) -> Axes:
    """The same at each site, with the mean over sites and the range at a new one."""
    if measure is not None:
        style.check_name(measure, (own["measure"] for own in lookup.entries("sites")), "measure")
    line = line_of(lookup, measure, lookup.ranking)
    name, reference, title = _subject(lookup, model, line)
    division = site_column(lookup) or Division("", [])
    lines, more = _first(_members(lookup, division, line, name, reference), _MOST_GROUPS)
    if pooled := over_sites(lookup, line, name, reference):
        lines.append(ForestLine(f"Pooled ({pooled.sites:,} sites)", pooled.mean, "summary"))
        lines.append(ForestLine("At a new site", pooled.new_site, "range"))
        title += f"\nτ = {numbers.fixed(pooled.tau)}, I² = {numbers.percent(pooled.i2, 0)}"
    return _forest(lookup, ax, line, lines, [title, more])


def _members(
    lookup: Lookup, division: Division, line: Line, model: str, reference: str | None
) -> list[ForestLine]:
    return [
        ForestLine(
            own.level, lookup.get(line, model, reference, own.label), "estimate", own.n, own.events
        )
        for own in division.members
    ]
