"""Draws the figure of docs/validation.md, and writes its summary, from docs/validation/*.csv.

python benchmarks/validity/summary.py
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

DOCS = Path(__file__).parents[2] / "docs"
START, END = "<!-- summary -->\n", "<!-- end of summary -->\n"
_NUMBER = r"[-+]?\d*\.?\d+"
_MISSES_SHOWN = 4


def bounds(target):
    """The range that a target such as ">= 92", "at most 0.05" or "93 to 97" allows, or None."""
    text = target.replace("−", "-").replace("%", "").strip().lower()
    if both := re.fullmatch(rf"({_NUMBER}) ?(?:to|–) ?({_NUMBER})", text):
        return float(both[1]), float(both[2])
    if least := re.fullmatch(rf"(?:>=?|≥|at least|over) ?({_NUMBER})", text):
        return float(least[1]), np.inf
    if most := re.fullmatch(rf"(?:<=?|≤|at most|under) ?({_NUMBER})", text):
        return -np.inf, float(most[1])
    if near := re.fullmatch(rf"(?:within|({_NUMBER}) ?±|±) ?({_NUMBER})", text):
        centre, margin = float(near[1] or 0), float(near[2])
        return centre - margin, centre + margin
    return None


def read(path):
    """A topic's cells. `missed_by` is NaN where a cell has no range to be held to."""
    cells = pd.read_csv(path, dtype={"target": str}).fillna({"target": ""})
    limits = [bounds(target) or (np.nan, np.nan) for target in cells.target]
    low, high = np.transpose(limits)
    return cells.assign(missed_by=np.maximum(low - cells.value, cells.value - high))


def topics():
    return {path.stem: read(path) for path in sorted((DOCS / "validation").glob("*.csv"))}


def summary():
    """A line for each topic, with its worst misses."""
    lines = ["| topic | studies a cell | targets met | worst misses |", "|---|---|---|---|"]
    for topic, cells in topics().items():
        judged = cells.dropna(subset="missed_by")
        missed = judged[judged.missed_by > 0].sort_values(
            "missed_by", ascending=False, kind="stable"
        )
        worst = [
            f"{cell.design}: {cell.quantity} **{cell.value:g}** "
            f"({cell.target}; {cell.studies:,.0f} studies)"
            for cell in missed[:_MISSES_SHOWN].itertuples()
        ]
        if len(missed) > _MISSES_SHOWN:
            worst.append(f"and {len(missed) - _MISSES_SHOWN} more")
        sizes = dict.fromkeys(f"{size:,.0f}" for size in (cells.studies.min(), cells.studies.max()))
        lines.append(
            f"| [{topic}](validation/{topic}.csv) | {' to '.join(sizes)} "
            f"| {len(judged) - len(missed)} of {len(judged)} | {'<br>'.join(worst) or 'none'} |"
        )
    return "\n".join(lines) + "\n"


def page():
    """The page, with the summary of the files as they are now."""
    text = (DOCS / "validation.md").read_text("utf-8")
    return text[: text.index(START)] + START + summary() + text[text.index(END) :]


def figure():
    """A dot for each measure in each design: coverage, width, and the tests' levels."""
    from matplotlib.figure import Figure

    found = topics()
    panels = [
        (found["intervals"], "coverage", "Coverage of 95% intervals (%)", 95, 92),
        (found["intervals"], "relative width", "Width, over that needed", 1, None),
    ]
    if "levels" in found:
        panels.append((found["levels"], "level", "Level of 5% tests (%)", 5, 6.5))
    pattern = r"^(.*), (supplied|fitted)$"
    names = list(found["intervals"].design.str.extract(pattern)[0].unique())
    drawn = Figure(figsize=(10, 1.4 + 0.35 * len(names)), layout="constrained")
    random = np.random.default_rng(0)
    axes = drawn.subplots(1, len(panels), sharey=True)
    for ax, (cells, quantity, label, nominal, aim) in zip(axes, panels, strict=True):
        cells = cells[cells.quantity.str.startswith(quantity)]
        means = cells.quantity.str.endswith("mean of all measures").to_numpy()
        design, models = cells.design.str.extract(pattern).to_numpy().T
        for kind, shift, colour in (("supplied", -0.18, "#0072B2"), ("fitted", 0.18, "#D55E00")):
            shown = (models == kind) & pd.Series(design).isin(names).to_numpy()
            rows = np.array([names.index(name) for name in design[shown]]) + shift
            values, mean = cells.value[shown], means[shown]
            spread = rows + random.uniform(-0.08, 0.08, len(rows))
            ax.plot(values[~mean], spread[~mean], ".", color=colour, alpha=0.6, ms=4)
            ax.plot(values[mean], rows[mean], "D", color=colour, mec="black", ms=5, label=kind)
        ax.axvline(nominal, color="#777777", linewidth=0.8)
        if aim:
            ax.axvline(aim, color="#777777", linewidth=0.8, linestyle="--")
        ax.set_xlabel(label)
        ax.spines[["top", "right"]].set_visible(False)
    axes[0].set_yticks(range(len(names)), names)
    axes[0].invert_yaxis()
    handles = axes[0].get_legend_handles_labels()[0]
    labels = ["Supplied models", "Fitted models"]
    drawn.legend(handles, labels, loc="outside upper right", ncols=2, frameon=False)
    drawn.savefig(DOCS / "figures" / "validation.png", dpi=130)


if __name__ == "__main__":
    (DOCS / "validation.md").write_text(page(), "utf-8")
    figure()
