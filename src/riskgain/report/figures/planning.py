"""Figures of a power simulation."""

import textwrap

from matplotlib.axes import Axes

from riskgain.report import numbers
from riskgain.report.figures import lettering, style
from riskgain.report.figures.intervals import Interval, ladder
from riskgain.report.figures.style import GUIDE, Key, Names
from riskgain.report.lookup import Lookup
from riskgain.report.scenarios import SETTINGS, Entry, Scenarios, grouped

_USUAL_TESTS = ("lr_test", "auc", "idi", "nri", "nri_continuous", "rc")
_TITLE_CHARACTERS = 44


def power(lookup: Lookup, ax: Axes | None, measure: Names, x: str | None) -> Axes:
    """Power against one setting: a line for each test, or for one test, each scenario."""
    plan = Scenarios(lookup)
    if x is not None:
        style.check_name(x, plan.varying, "varying setting")
    usual = [name for name in _USUAL_TESTS if name in plan.tests]
    tests, _ = style.chosen(measure or usual, plan.tests, "test")
    # Scenarios whose sizes were each sought for a goal lie on no common curve.
    if not plan.varying or lookup.tables("sample_size"):
        entries = [plan.of(test)[0] for test in (tests if measure else plan.tests)]
        return _rates(lookup, ax, entries, "Power", _scenario(plan, entries[0], plan.varying))
    x = x or max(plan.varying, key=lambda name: len({entry[name] for entry in plan.entries}))
    others = [name for name in plan.varying if name != x]
    if len(tests) == 1 and others:
        groups = grouped(plan.of(tests[0]), others)[: style.MOST_SERIES]
        lines = {plan.describe(group[0], others): group for group in groups}
        title = lookup.label(tests[0])
    else:
        lines = {lookup.label(test): grouped(plan.of(test), others)[0] for test in tests}
        title = _scenario(plan, plan.entries[0], others)
    return _curves(ax, lines, x, title)


def _scenario(plan: Scenarios, entry: Entry, settings: list[str]) -> str:
    text = plan.describe(entry, settings)
    return textwrap.fill(text and f"At {text}", _TITLE_CHARACTERS)


def _curves(ax: Axes | None, lines: dict[str, list[Entry]], x: str, title: str) -> Axes:
    ax = style.canvas(ax)
    key: Key = []
    for index, (name, entries) in enumerate(lines.items()):
        ordered = sorted(entries, key=lambda entry: entry[x] or 0)
        points = (style.floats(entry[column] for entry in ordered) for column in (x, "power"))
        marker = style.MARKERS[index % style.MOST_SERIES]
        (line,) = ax.plot(*points, marker=marker, markersize=4, **style.pen(index))
        key.append((line, lettering.name(name, 55)))
    ax.set_ylim(0, 1.03)
    ax.grid(axis="y", color="#e6e6e6", linewidth=0.6)
    style.as_percent(ax.yaxis)
    lettering.label(ax, SETTINGS[x], "Power", title)
    lettering.legend(ax, key)
    return ax


def null_rejection(lookup: Lookup, ax: Axes | None) -> Axes:
    """Each test's type I error, in the first scenario with a useless marker."""
    plan = Scenarios(lookup)
    entries = grouped(plan.null, SETTINGS)[0]
    title = _scenario(plan, entries[0], [name for name in plan.varying if name != "or_marker"])
    alpha = lookup.settings.get("alpha") or 1 - (lookup.settings.get("level") or 0.95)
    axis = f"Type I error (line: {numbers.threshold(alpha)})"
    ax = _rates(lookup, ax, entries, axis, title)
    ax.axvline(alpha, **GUIDE)
    ax.set_xlim(-0.05 * alpha, max(ax.get_xlim()[1], 1.5 * alpha))
    return ax


def _rates(lookup: Lookup, ax: Axes | None, entries: list[Entry], axis: str, title: str) -> Axes:
    names = [lettering.name(lookup.label(entry["measure"]), 70) for entry in entries]
    ax = ladder(ax, names, [_within_error(entry) for entry in entries])
    style.as_percent(ax.xaxis)
    lettering.label(ax, textwrap.fill(axis, 28), title=title)
    return ax


def _within_error(entry: Entry) -> Interval:
    rate, error = entry["power"], entry["mc_se"]
    if rate is None or error is None:
        return rate, None, None
    return rate, max(0, rate - 2 * error), min(1, rate + 2 * error)
