"""The reclassification table as a shaded grid."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from riskgain.report import numbers
from riskgain.report.figures import lettering, style
from riskgain.report.lookup import Lookup

#: With more categories than these, cells have room for their count alone, and then for nothing.
_FULL_TEXT, _COUNT_ONLY = 6, 9
_MOST_TICKS = 12
#: The darkest shade, which still leaves black text easy to read.
_DARKEST = 0.6


def reclassification(lookup: Lookup, ax: Axes | None, model: str | None) -> Axes:
    """Each pair of categories, with its count, shaded by its observed risk."""
    tables = lookup.tables("reclassification")
    name = style.one_model(lookup, model, (table.model for table in tables))
    table = next(table for table in tables if table.model == name)
    cells = table.dicts()
    categories = list(dict.fromkeys(cell["reference_category"] for cell in cells))
    ax = style.canvas(ax)
    risks = np.full((len(categories), len(categories)), np.nan)
    for cell in cells:
        row, column = (
            categories.index(cell[f"{side}_category"]) for side in ("reference", "model")
        )
        if cell["n"] and cell.get("observed") is not None:
            risks[row, column] = cell["observed"]
        if len(categories) <= _COUNT_ONLY:
            text = _cell_text(cell, len(categories))
            lettering.annotate(ax, text, (column, row), ha="center", va="center")
    _shade(ax, risks)
    _name_categories(ax, categories)
    key = "Patients (observed risk)" if len(categories) <= _FULL_TEXT else "Darker is higher risk"
    lettering.label(
        ax,
        f"Category under {lettering.name(table.model)}",
        f"Category under {lettering.name(table.reference)}",
        f"{key}\n{lookup.cuts_caveat}".strip(),
    )
    return ax


def _cell_text(cell: dict[str, Any], size: int) -> str:
    if not cell["n"]:
        return "0"
    risk = numbers.percent(cell.get("observed"), 0) if size <= _FULL_TEXT else ""
    return numbers.count(cell["n"]) + (risk and f"\n({risk})")


def _shade(ax: Axes, risks: style.Floats) -> None:
    size = len(risks)
    edges = np.arange(size + 1) - 0.5
    shades = colormaps["Blues"](0.06 + _DARKEST * risks / style.largest(risks.ravel()))
    if size <= _MOST_TICKS:
        ax.pcolormesh(edges, edges, shades, edgecolors="white", linewidth=1.5)
    else:
        ax.imshow(shades, aspect="auto", interpolation="nearest")
    width = 1.2 if size <= _MOST_TICKS else 0.3
    for corner in edges[:-1]:
        ax.add_patch(Rectangle((corner, corner), 1, 1, fill=False, linewidth=width, clip_on=False))
    ax.set(xlim=(edges[0], edges[-1]), ylim=(edges[-1], edges[0]))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def _name_categories(ax: Axes, categories: list[Any]) -> None:
    places = range(0, len(categories), -(-len(categories) // _MOST_TICKS))
    names = [lettering.name(categories[place], 18) for place in places]
    crowded = len(names) * max(map(len, names)) > 44
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    lettering.name_ticks(ax.xaxis, places, names, **slant)
    lettering.name_ticks(ax.yaxis, places, names)
