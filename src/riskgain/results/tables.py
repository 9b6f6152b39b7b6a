"""The reclassification tables of a comparison, and the best cut points of its scores."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from riskgain.inference.analysis import Analysis
from riskgain.measures import reclassification, surface
from riskgain.measures.views import Pair, View
from riskgain.numerics.bands import FEWEST, roundest_between
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import ratio
from riskgain.records import Table
from riskgain.records.estimate import finite


def tables(analysis: Analysis) -> Iterator[Table]:
    """The reclassification table of each pair of risks, or the best cuts of each score."""
    cohort = analysis.masses.cohort
    if cohort.labels and not cohort.unordered:
        for name, view in analysis.whole.views.items():
            yield from _group_tables(name, view)
    for contrast in analysis.contrasts:
        pair = analysis.whole.pairs[contrast.model, contrast.reference]
        if pair.model.predictions.is_risk and pair.reference.predictions.is_risk:
            table = reclassification_table(pair, category_labels(pair.options.cuts))
            yield replace(table, model=contrast.model, reference=contrast.reference)


def category_labels(cuts: tuple[float, ...]) -> list[str]:
    """Such as "<5%", "5–10%" and "≥10%", with the digits that tell the cuts apart."""
    digits = next(
        d for d in range(3, 18) if len({f"{100 * cut:.{d}g}" for cut in cuts}) == len(cuts)
    )
    shown = [f"{100 * cut:.{digits}g}" for cut in cuts]
    return [f"<{shown[0]}%", *(f"{low}–{high}%" for low, high in pairwise(shown)), f"≥{shown[-1]}%"]


def reclassification_table(pair: Pair, labels: list[str]) -> Table:
    counts = reclassification.cell_sums(pair, pair.masses.counts)[0]
    events, nonevents = reclassification.mass_tables(pair).reshape(2, -1)
    weight, observed, old, new = (values[0] for values in reclassification.cell_risks(pair))
    hidden = _without_means(counts)
    old, new = np.where(hidden, np.nan, old), np.where(hidden, np.nan, new)
    square = weight.reshape(len(labels), -1)
    moved = np.repeat(1 - ratio(np.diag(square), square.sum(axis=1)), len(labels))
    columns = ["reference_category", "model_category", "n", "events", "nonevents", "observed"]
    columns += ["reference_risk", "model_risk", "row_reclassified"]
    cells = zip(
        product(labels, labels), counts, events, nonevents, observed, old, new, moved, strict=True
    )
    return Table(
        "reclassification",
        columns,
        [[*names, int(n), *map(finite, rest)] for names, n, *rest in cells],
    )


def _without_means(counts: Array) -> Array:
    """The cells whose mean risks would tell those of fewer than five patients."""
    hidden = counts < FEWEST
    # A few hidden patients are the whole sample less the other cells, unless one more is hidden.
    if 0 < counts[hidden].sum() < FEWEST:
        hidden[np.where(hidden, np.inf, counts).argmin()] = True
    return hidden


def _round_cut(cut: float, scores: Array) -> float:
    """A cut that sorts the patients alike, and is not the mean of the two beside it."""
    if not np.isfinite(cut):
        return cut
    return roundest_between(float(scores[scores < cut].max()), float(scores[scores >= cut].min()))


def _group_tables(name: str, view: View) -> Iterator[Table]:
    labels, given = view.cohort.labels, view.options.cuts
    cut_rows: list[list[Any]] = []
    cell_rows: list[list[Any]] = []
    for criterion in ["given"] if given else ["youden", "efficiency"]:
        by_prevalence = criterion == "efficiency"
        cuts = given or [
            _round_cut(cut, view.p[0]) for cut in surface.chosen_cuts(view, by_prevalence)[0]
        ]
        edges = [-np.inf, *cuts, np.inf]
        counts = surface.assignment(view, by_prevalence, view.masses.counts)[0]
        shares = surface.assignment(view, by_prevalence, surface.shares(view))[0]
        for g, label in enumerate(labels):
            low, high = edges[g : g + 2]
            span = [finite(low), finite(high)] if low < high else [None, None]
            cut_rows.append([criterion, label, *span, finite(shares[g, g])])
            cell_rows += [
                [criterion, label, other, int(counts[g, h]), finite(shares[g, h])]
                for h, other in enumerate(labels)
            ]
    yield Table("group_cuts", ["criterion", "group", "from", "below", "fcc"], cut_rows, name)
    yield Table(
        "group_assignment", ["criterion", "true", "assigned", "n", "share"], cell_rows, name
    )
