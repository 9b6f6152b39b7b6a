"""The tables and curves of several imputed sets, as their means."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from riskgain.inference.intervals import critical_value
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.jit import Array
from riskgain.records import Curve, Table
from riskgain.records.estimate import finite

#: Means within a cell of the reclassification table, which count by the cell's size in each set.
_CELL_MEANS = ("observed", "reference_risk", "model_risk")


def mean_table(versions: Sequence[Table]) -> Table:
    """Each number's mean over the sets. Counts stay whole, and keep their totals."""
    first, columns = versions[0], {}
    for place, name in enumerate(first.columns):
        cells = [[row[place] for row in table.rows] for table in versions]
        if any(isinstance(cell, str) for cell in cells[0]) or all(c == cells[0] for c in cells):
            columns[name] = cells[0]
            continue
        values = np.array(cells, float)
        if name == "n":
            columns[name] = _whole_numbers(values.mean(axis=0)).tolist()
        elif name in _CELL_MEANS:
            sizes = np.array([[row[first.columns.index("n")] for row in t.rows] for t in versions])
            columns[name] = list(map(finite, _cell_means(values, sizes, name != "observed")))
        else:
            columns[name] = list(map(finite, _mean(values)))
    return replace(first, rows=[list(row) for row in zip(*columns.values(), strict=True)])


def mean_curves(versions: Sequence[Sequence[Curve]], level: float) -> list[Curve]:
    """The first set's curves, each averaged with its like in the others."""
    known = [{_key(curve): curve for curve in curves} for curves in versions]
    return [
        _mean_curve([own[key] for own in known if key in own], level)
        for key in map(_key, versions[0])
    ]


def _key(curve: Curve) -> tuple[Any, ...]:
    return curve.kind, curve.model, curve.reference, curve.group, curve.axis, curve.subgroup


def _mean_curve(versions: Sequence[Curve], level: float) -> Curve:
    first = versions[0]
    series = [{name: np.array(own, float) for name, own in c.series.items()} for c in versions]
    if all(curve.series == first.series for curve in versions):
        return first
    if "edges" in first.series:
        means = _mean_histogram(series)
    elif first.kind == "roc":
        means = _mean_roc(series)
    else:
        # Points that correspond, such as tenths of risk, can be averaged where their numbers agree.
        size = {name: len(values) for name, values in series[0].items()}
        alike = [own for own in series if {name: len(x) for name, x in own.items()} == size]
        means = {name: _mean(np.array([own[name] for own in alike])) for name in size}
        if {"observed", "lower", "upper"} <= means.keys() and len(alike) > 1:
            means |= _widened(means, np.array([own["observed"] for own in alike]), level)
        if "n" in means:
            means["n"] = _whole_numbers(means["n"])
    marks = {
        name: finite(float(_mean(np.array([curve.marks[name] for curve in versions], float))))
        for name in first.marks
    }
    # What is the same in every set, such as the user's cuts, stays so to the last digit.
    plain = {
        name: first.series[name]
        if all(curve.series.get(name) == first.series[name] for curve in versions)
        else [finite(float(f"{value:.6g}")) for value in values]
        for name, values in means.items()
    }
    return replace(first, series=plain, marks=marks | _sizes(first))


def _widened(means: dict[str, Array], observed: Array, level: float) -> dict[str, Array]:
    """The limits of observed risks, with the variance between the sets added to their own."""
    between = np.nan_to_num(observed.var(axis=0, ddof=1))
    added = critical_value(level) ** 2 * (1 + 1 / len(observed)) * between
    return {
        side: np.clip(
            means["observed"] + sign * np.sqrt((means[side] - means["observed"]) ** 2 + added), 0, 1
        )
        if between.max(initial=0) > 1e-20
        else means[side]
        for side, sign in (("lower", -1), ("upper", 1))
    }


def _sizes(curve: Curve) -> dict[str, float | None]:
    return {name: value for name, value in curve.marks.items() if name == "size"}


def _mean_histogram(series: Sequence[dict[str, Array]]) -> dict[str, Array]:
    edges = series[0]["edges"]
    below = [
        np.interp(edges[1:-1], own["edges"], np.r_[0, own["share"].cumsum()]) for own in series
    ]
    return {"edges": edges, "share": np.diff(np.r_[0, np.mean(below, axis=0), 1])}


def _mean_roc(series: Sequence[dict[str, Array]]) -> dict[str, Array]:
    """Averaged across the diagonal, so that the area is the mean of the areas."""
    paths = [own["false_positive"] + own["sensitivity"] for own in series]
    heights = [
        np.interp(paths[0], path, own["sensitivity"])
        for path, own in zip(paths, series, strict=True)
    ]
    sensitivity = np.mean(heights, axis=0)
    return {"false_positive": np.clip(paths[0] - sensitivity, 0, 1), "sensitivity": sensitivity}


def _mean(values: Array) -> Array:
    """The mean over the sets, where most of them have a value."""
    count = np.isfinite(values).sum(axis=0)
    return np.where(
        2 * count > len(values), np.nansum(values, axis=0) / np.maximum(count, 1), np.nan
    )


def _cell_means(values: Array, sizes: Array, private: bool) -> Array:
    weights = np.where(np.isfinite(values), sizes, 0)
    with np.errstate(invalid="ignore"):
        means = np.nansum(values * weights, axis=0) / weights.sum(axis=0)
    counts = _whole_numbers(sizes.mean(axis=0))
    shown = (counts >= FEWEST) & np.isfinite(_mean(values)) if private else counts > 0
    return np.where(shown, means, np.nan)


def _whole_numbers(counts: Array) -> Array:
    """Rounded by the largest remainders, so that their sum stays."""
    whole = np.floor(counts).astype(int)
    whole[np.argsort(whole - counts, kind="stable")[: round(counts.sum()) - whole.sum()]] += 1
    return whole
