"""Measures of the rule "treat if the risk is at or above a threshold".

Each is a ratio of two weighted sums of the four cells, which also gives its influence.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from riskgain.measures import sources
from riskgain.measures.declare import CUTS, HORIZON, RISKS, Measure, Point, at_cuts
from riskgain.measures.views import View, categories, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import binned_sums

#: From the threshold's odds and the overall risk: what each true positive, false negative, false
#: positive and true negative adds to the numerator, and to the denominator.
Rule = Callable[[Array, Array], tuple[tuple[Any, ...], tuple[Any, ...]]]


@shared
def cells(view: View, thresholds: tuple[float, ...]) -> Array:
    """True positives, false negatives, false positives, true negatives: (4, block, thresholds)."""
    bins = categories(view.predictions, thresholds)
    return threshold_cells(binned_sums(bins, view.masses.signed, len(thresholds) + 1))


def threshold_cells(sums: Array) -> Array:
    """The four cells, from the event and non-event mass of each category."""
    below = np.cumsum(sums[:, :, :-1], axis=2)
    above = np.cumsum(sums[:, :, :0:-1], axis=2)[:, :, ::-1]
    return np.stack([above[0], below[0], above[1], below[1]])


def _ratio(view: View, thresholds: tuple[float, ...], rule: Rule) -> tuple[Array, Array]:
    """The value, and its derivative by each cell."""
    counts, cuts = cells(view, thresholds), np.array(thresholds)
    top, bottom = (
        np.stack([np.broadcast_to(weight, counts.shape[1:]) for weight in weights])
        for weights in rule(cuts / (1 - cuts), view.masses.risk[:, None])
    )
    denominator = (bottom * counts).sum(axis=0)
    value = (top * counts).sum(axis=0) / denominator
    return value, (top - value * bottom) / denominator


def _influence(view: View, thresholds: tuple[float, ...], rule: Rule, point: int) -> Array:
    tp, fn, fp, tn = _derivatives(view, thresholds, rule)[:, :, point, None]
    above = categories(view.predictions, thresholds) > point
    return view.masses.influence(np.where(above, tp, fn), np.where(above, fp, tn))


@shared
def _derivatives(view: View, thresholds: tuple[float, ...], rule: Rule) -> Array:
    return _ratio(view, thresholds, rule)[1]


def _gain_influence(new: View, old: View, point: int) -> Array:
    """That of the difference in net benefit at a point of the curve: one pass in place of two."""
    grid, masses = new.options.grid, new.masses
    above = [categories(view.predictions, grid) > point for view in (new, old)]
    moved = np.subtract(above[0], above[1], dtype=np.int8) / masses.total[:, None]
    # Every patient dilutes the difference, by as much as a false negative does.
    by_missed = [_derivatives(view, grid, _net_benefit)[1, :, point, None] for view in (new, old)]
    dilution, odds = by_missed[0] - by_missed[1], grid[point] / (1 - grid[point])
    return masses.influence(dilution + moved, dilution - odds * moved)


def _net_benefit(odds: Array, risk: Array) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    return (1, 0, -odds, 0), (1, 1, 1, 1)


def _declare(rule: Rule, curve: bool = False, **declaration: Any) -> None:
    declaration |= {"family": "utility", "needs": (RISKS, HORIZON, CUTS)}
    Measure(
        points=at_cuts,
        influence=lambda view, point: _influence(view, view.options.cuts, rule, point),
        **declaration,
    )(lambda view: _ratio(view, view.options.cuts, rule)[0])
    if curve:
        # The same measure by the same method, so that a curve agrees with the rows at each cut.
        declaration |= {"id": declaration["id"] + "_curve", "interval": "normal", "kind": "curve"}
        Measure(
            points=lambda view: [Point(at=at) for at in view.options.grid],
            influence=lambda view, point: _influence(view, view.options.grid, rule, point),
            band="difference" if rule is _net_benefit else "none",
            difference_influence=_gain_influence if rule is _net_benefit else None,
            **declaration,
        )(lambda view: _ratio(view, view.options.grid, rule)[0])


_declare(
    _net_benefit,
    curve=True,
    id="net_benefit",
    label="Net benefit",
    meaning="Events found per patient, after paying for false alarms at the threshold's odds.",
    definition="(TP − FP·t/(1 − t))/N, for the rule p ≥ t.",
    range=(-np.inf, 1),
    sources=(sources.VICKERS,),
)
_declare(
    lambda odds, risk: ((1, 0, 0, 0), (1, 1, 0, 0)),
    curve=True,
    id="sensitivity",
    label="Sensitivity",
    meaning="The share of patients with the event who are at or above the threshold.",
    definition="TP/(TP + FN), for the rule p ≥ t.",
    interval="wilson",
)
_declare(
    lambda odds, risk: ((0, 0, 0, 1), (0, 0, 1, 1)),
    curve=True,
    id="specificity",
    label="Specificity",
    meaning="The share of patients without the event who are under the threshold.",
    definition="TN/(FP + TN), for the rule p ≥ t.",
    interval="wilson",
)
_declare(
    lambda odds, risk: ((1, 0, 0, 0), (1, 0, 1, 0)),
    id="ppv",
    label="Positive predictive value",
    meaning="The share of patients at or above the threshold who have the event.",
    definition="TP/(TP + FP), for the rule p ≥ t.",
    interval="wilson",
)
_declare(
    lambda odds, risk: ((0, 0, 0, 1), (0, 1, 0, 1)),
    id="npv",
    label="Negative predictive value",
    meaning="The share of patients under the threshold who do not have the event.",
    definition="TN/(FN + TN), for the rule p ≥ t.",
    interval="wilson",
)


def _relative_utility(odds: Array, risk: Array) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    treat_all = 1.0 * (risk > odds * (1 - risk))
    treat_none = 1 - treat_all
    top = (treat_none, -treat_all, -odds * treat_none, odds * treat_all)
    return top, (treat_none, treat_none, odds * treat_all, odds * treat_all)


_declare(
    _relative_utility,
    id="relative_utility",
    label="Relative utility",
    meaning="The net benefit gained over treating all or none, as a share of a perfect model's.",
    definition="(NB − D)/(P − D), with D the better net benefit of treating all or none.",
    range=(-np.inf, 1),
    standard=False,
    sources=(sources.BAKER,),
)
