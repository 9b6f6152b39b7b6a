"""Where the decision curves and histograms of subgroups may step.

All patients' curve less some subgroups' is the curve of the other patients, so their steps must
rest on five too. The subgroups of a column take turns, the largest first. Each keeps those of the
last one's thresholds that lie five apart both in it and in the patients who are left. Any sum or
difference of the curves is then made of whole steps.
"""

from collections.abc import Sequence

import numpy as np

from riskgain.cohort.groupings import Grouping
from riskgain.inference.analysis import Panel
from riskgain.inference.estimation import Inference
from riskgain.measures.banding import even_edges, rows_under
from riskgain.measures.views import View, categories
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import binned_sums, ratio


def subgroup_steps(inference: Inference, by: Sequence[Grouping]) -> dict[Panel, Array]:
    """For each subgroup that has curves, the thresholds that it may show beside the cuts."""
    analysis, options = inference.analysis, inference.analysis.options
    drawn = dict.fromkeys(slot.panel for slot in inference.findings if slot.measure.kind == "curve")
    grid, found = np.array(options.grid), {}
    is_cut = np.isin(grid, options.cuts)
    for grouping in by:
        members = [panel for panel in drawn if panel.subgroup in grouping.labels]
        if not members:
            continue
        rest, offered = _patients_under(inference, analysis.panels[0]), np.flatnonzero(~is_cut)
        for panel in sorted(members, key=lambda panel: -len(panel.masses.cohort)):
            own = _patients_under(inference, panel)
            rest = rest - own
            offered = _spaced(np.r_[own, rest], offered, np.flatnonzero(is_cut))
            found[panel] = grid[offered]
    return found


def _patients_under(inference: Inference, panel: Panel) -> Array:
    """For each model of risk, the patients under each threshold of the grid; and last, all."""
    grid = inference.analysis.options.grid
    counts = [
        np.r_[rows_under(view, grid), len(view.cohort)]
        for view in inference.analysis.subjects[panel].views.values()
        if view.predictions.is_risk
    ]
    return np.array(counts)


def _spaced(under: Array, offered: Array, cuts: Array) -> Array:
    """Those of the offered columns that leave no step of one to four patients in any row."""
    kept: list[int] = []
    for place in offered.tolist():
        steps = np.c_[under[:, place], np.abs(under[:, [*cuts, *kept, -1]] - under[:, [place]])]
        if not ((steps > 0) & (steps < FEWEST)).any():
            kept.append(place)
    return np.array(kept, int)


def histograms(view: View, steps: Array) -> dict[str, dict[str, Array]]:
    """A subgroup's risks by outcome, in nearly even bins that end only at its `steps`."""
    even = np.unique(np.clip(even_edges(np.sort(view.p[0])), 0, 1))
    inner = np.unique(steps[np.abs(steps - even[1:-1, None]).argmin(axis=1)])
    inner = inner[(inner > even[0]) & (inner < even[-1])]
    bins = categories(view.predictions, tuple(inner.tolist()))
    masses = binned_sums(bins, view.masses.signed, len(inner) + 1)[:, 0]
    return {
        group: {"edges": np.r_[even[0], inner, even[-1]], "share": ratio(own, own.sum())}
        for group, own in zip(("events", "non-events"), masses, strict=True)
    }
