"""The area under the ROC curve."""

import numpy as np
from scipy.special import ndtri

from riskgain.measures import sources
from riskgain.measures.declare import HORIZON, Measure, Need
from riskgain.measures.folds import fold_masses, lower_less_higher, ranking_by_fold
from riskgain.measures.views import Options, Pair, View, ranking, shared
from riskgain.measures.within_sets import area_within_sets, influence_within_sets
from riskgain.numerics.jit import Array, kernel


@shared
def area(view: View) -> Array:
    """The AUC of a block."""
    if view.cohort.matched:
        return area_within_sets(view)
    net = ranking_by_fold(view.predictions).concordance(view.masses.signed)
    if view.predictions.folds is None:
        events, nonevents = view.masses.totals
        return 0.5 + net / (2 * events * nonevents)
    events, nonevents = fold_masses(view)
    net -= (events * lower_less_higher(nonevents)).sum(axis=1)
    return 0.5 + net / (2 * (events * nonevents).sum(axis=1))


def area_influence(view: View, point: int = 0) -> Array:
    """Each row's placement among the other class, less the AUC, over its own class's mass."""
    if view.cohort.matched:
        return influence_within_sets(view)
    excess, folds = area(view)[:, None] - 0.5, view.predictions.folds
    balance = ranking_by_fold(view.predictions).balance(view.masses.signed)
    if folds is None:
        events, nonevents = view.masses.totals[:, :, None]
        balance /= 2 * events * nonevents
        return view.masses.influence(balance - excess / events, -excess / nonevents - balance)
    events, nonevents = fold_masses(view)
    pairs = (events * nonevents).sum(axis=1, keepdims=True)
    as_event = (lower_less_higher(nonevents) / 2 + excess * nonevents).take(folds, axis=1)
    as_nonevent = (lower_less_higher(events) / 2 - excess * events).take(folds, axis=1)
    return view.masses.influence(
        (balance / 2 - as_event) / pairs, (as_nonevent - balance / 2) / pairs
    )


def reversed_note(value: float, chance: float = 0.5) -> str | None:
    """A warning for a value under that of chance."""
    if value < chance - 1e-12:
        return "Worse than chance: the score may be reversed (higher must mean a worse outcome)."
    return None


@Measure(
    label="AUC",
    meaning="The chance that a patient with the event is ranked above one without it.",
    family="discrimination",
    needs=(HORIZON,),
    interval="logit",
    influence=area_influence,
    unbiased=True,
    method="DeLong",
    note=lambda view: reversed_note(area(view)[0]),
    sources=(sources.HANLEY,),
)
def auc(view: View) -> Array:
    """Pairs are weighted by their masses, and ties count half. With censoring it is the
    cumulative/dynamic AUC at the horizon."""
    return area(view)


def _span(options: Options) -> tuple[float, float]:
    return options.sensitivity or options.specificity or (0.9, 1.0)


def _partial_range(options: Options) -> tuple[float, float]:
    low, high = _span(options)
    return (-np.inf, 1) if options.standardize else (0, high - low)


@Measure(
    label="Partial AUC",
    meaning="The area under the ROC curve where specificity is 0.9 or more; at most 0.1.",
    family="discrimination",
    needs=(HORIZON,),
    range=_partial_range,
    standard=False,
    options=("specificity", "sensitivity", "standardize"),
    sources=(sources.MCCLISH,),
)
def pauc(view: View) -> Array:
    """The area under the trapezoidal ROC curve over a range of `specificity` (0.9 to 1 by
    default) or of `sensitivity`. `standardize` applies McClish's scale, on which chance is 0.5."""
    order, (low, high) = ranking(view.predictions), _span(view.options)
    signed, (events, nonevents) = view.masses.signed, view.masses.totals
    if view.options.sensitivity:
        rest = _area_over(order.order, order.first, -signed, nonevents, events, 1 - high, 1 - low)
        partial = high - low - rest
    else:
        partial = _area_over(order.order, order.first, signed, events, nonevents, low, high)
    if not view.options.standardize:
        return partial
    chance = (high - low) * (1 - (high + low) / 2)
    return (1 + (partial - chance) / (high - low - chance)) / 2


@kernel
def _area_over(
    order: Array, first: Array, signed: Array, events: Array, others: Array, low: float, high: float
) -> Array:
    """The integral of sensitivity over specificity from `low` to `high`."""
    areas = np.zeros(max(len(order), len(signed)))
    for r in range(len(areas)):
        place, starts, s = order[r % len(order)], first[r % len(order)], r % len(signed)
        x = x0 = 0.0
        y = y0 = 1.0
        for i in range(len(place)):
            x += max(-signed[s, place[i]], 0.0) / others[s]
            y -= max(signed[s, place[i]], 0.0) / events[s]
            if i + 1 == len(place) or starts[i + 1]:
                left, right = max(x0, low), min(x, high)
                if right > left:
                    areas[r] += (right - left) * (
                        y0 + (y - y0) * ((left + right) / 2 - x0) / (x - x0)
                    )
                x0, y0 = x, y
        areas[r] += 0.0 * (x + y)  # NaN if a class is empty
    return areas


_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(96)


def _excess_orthant(h1: Array, h2: Array, correlation: Array | float) -> Array:
    """Φ₂(h1, h2; correlation) − Φ(h1)·Φ(h2), as an integral over the angle."""
    top = np.arcsin(np.clip(correlation, -1, 1)) * np.ones_like(h1)
    angle = top * (_NODES[:, None] + 1) / 2
    exponent = (h1 - h2) ** 2 / (2 * np.cos(angle) ** 2) + h1 * h2 / (1 + np.sin(angle))
    return top / (4 * np.pi) * (_NODE_WEIGHTS[:, None] * np.exp(-exponent)).sum(axis=0)


def _score_correlations(pair: Pair) -> Array:
    """The correlation of the two models' normal scores within events, and within non-events."""
    masses = pair.masses
    is_event = masses.signed > 0
    events, nonevents = masses.totals[:, :, None]
    scores = []
    for view in (pair.model, pair.reference):
        # A row's balance within its own class is twice its midrank, less that of the middle.
        own = ranking(view.predictions).balance(masses.signed, own_class=True)
        scores.append(ndtri(0.5 + own / np.where(is_event, 2 * events + 2, 2 * nonevents + 2)))
    first, second = scores
    mean_first, mean_second = masses.means(first), masses.means(second)
    covariance = masses.means(first * second) - mean_first * mean_second
    spread = (masses.means(first**2) - mean_first**2) * (masses.means(second**2) - mean_second**2)
    return covariance / np.sqrt(spread)


def _rosner_glynn_error(pair: Pair) -> Array:
    events, nonevents = pair.masses.totals

    def covariance(h1: Array, h2: Array, within: Array) -> Array:
        both = _excess_orthant(h1, h2, within.mean(axis=0))
        same_event = (nonevents - 1) * _excess_orthant(h1, h2, within[0] / 2)
        same_nonevent = (events - 1) * _excess_orthant(h1, h2, within[1] / 2)
        return (both + same_event + same_nonevent) / (events * nonevents)

    new, old, one = ndtri(area(pair.model)), ndtri(area(pair.reference)), np.ones((2, 1))
    variance = covariance(new, new, one) + covariance(old, old, one)
    return np.sqrt(np.maximum(variance - 2 * covariance(new, old, _score_correlations(pair)), 0))


@Measure(
    label="AUC gain (Rosner–Glynn)",
    meaning="The difference in AUC, with a standard error from a model of shifted normal scores.",
    family="discrimination",
    pair=True,
    range=(-1, 1),
    standard=False,
    needs=(
        HORIZON,
        Need(
            lambda view: (
                not (view.cohort.weighted or view.cohort.censored) and view.cohort.clusters is None
            ),
            "independent, unweighted and uncensored rows",
        ),
    ),
    standard_error=_rosner_glynn_error,
    method="Rosner–Glynn",
    sources=(sources.ROSNER,),
)
def auc_rosner_glynn(pair: Pair) -> Array:
    """The difference in `auc`, with the variance of Rosner and Glynn (2009)."""
    return area(pair.model) - area(pair.reference)
