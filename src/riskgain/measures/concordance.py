"""Concordance over time: of the pairs whose order is known, how many does a model get right?"""

from dataclasses import dataclass

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.measures import sources
from riskgain.measures.declare import TIMES, Measure
from riskgain.measures.discrimination import reversed_note
from riskgain.measures.folds import ranking_by_fold
from riskgain.measures.views import Predictions, View, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.pairs import stage_balance
from riskgain.numerics.sums import class_sums


@shared
def ranks(predictions: Predictions) -> Array:
    """The dense ranks of the predictions, fold after fold if there are any."""
    if predictions.values.dtype == np.uint32:  # They are dense ranks already.
        return predictions.values
    return ranking_by_fold(predictions).dense()


def _sweep(view: View, weights: Array, asked: Array, later: bool) -> Array:
    stages, folds = view.cohort.stages, view.predictions.folds
    sums = stage_balance(ranks(view.predictions), stages, weights, asked, later)[:2]
    if folds is not None:
        across, _, within = stage_balance(
            folds.astype(np.uint32)[None], stages, weights, asked, later
        )
        sums[0], sums[1] = sums[0] - across, within
    return sums


@shared
def _outlasting(view: View) -> Array:
    """For each event, the balance and the weight of the rows that outlast it."""
    return _sweep(view, view.masses.w, view.cohort.failed, True)


@dataclass(frozen=True)
class _Pairs:
    """Each event's weight against later rows, and against earlier competing events."""

    lead: Array
    later: Array
    share: Array
    earlier: Array | None
    somers: Array
    weight: Array


def _event_weights(masses: Masses, inverse_weighted: bool) -> tuple[Array, Array]:
    if not (inverse_weighted and masses.cohort.censored):
        return masses.w, masses.w
    once = masses.w * masses.pooled_inverse_survival
    return once * masses.pooled_inverse_survival, once


@shared
def _pairs(view: View, inverse_weighted: bool) -> _Pairs:
    cohort = view.cohort
    lead, share = _event_weights(view.masses, inverse_weighted)
    later, earlier = _outlasting(view), None
    net, weight = (class_sums(sums, lead)[0] for sums in later)
    if cohort.competing.any():
        earlier = _sweep(view, share * cohort.competing, cohort.failed, False)
        net, weight = (
            net + class_sums(earlier[0], share)[0],
            weight + class_sums(earlier[1], share)[0],
        )
    return _Pairs(lead, later, share, earlier, net / weight, weight)


def somers(view: View, inverse_weighted: bool = False) -> Array:
    """The share of pairs in the right order, minus the share in the wrong one."""
    return _pairs(view, inverse_weighted).somers


def somers_influence(view: View, inverse_weighted: bool = False) -> Array:
    """The infinitesimal jackknife of `somers`, with the estimation of any censoring curve."""
    pairs, cohort, masses = _pairs(view, inverse_weighted), view.cohort, view.masses

    def centred(sums: Array, sign: int) -> Array:
        return sign * sums[0] - pairs.somers[:, None] * sums[1]

    as_event = pairs.lead * centred(pairs.later, 1)
    outlasted = _sweep(view, pairs.lead * cohort.failed, np.ones(len(cohort), bool), False)
    influence, by_curve = as_event + masses.w * centred(outlasted, -1), 2 * as_event
    if pairs.earlier is not None:
        following = _sweep(view, pairs.share * cohort.failed, cohort.competing, True)
        with_competing = pairs.share * (centred(pairs.earlier, 1) + centred(following, -1))
        influence, by_curve = influence + with_competing, by_curve + with_competing
    if inverse_weighted and cohort.censored:
        influence += masses.through_censoring(by_curve, pooled=True)
    return influence / pairs.weight[:, None]


@Measure(
    label="Harrell's C",
    meaning="Of two patients whose order is known, the chance that the one who fails first is "
    "ranked higher.",
    family="discrimination",
    needs=(TIMES,),
    interval="logit",
    influence=lambda view, _: somers_influence(view) / 2,
    method="infinitesimal jackknife",
    note=lambda view: reversed_note(somers(view)[0], 0),
    sources=(sources.HARRELL,),
)
def c_harrell(view: View) -> Array:
    """Follow-up is cut at the horizon, if there is one. A pair counts when one row has the event
    and the other is known to outlast it; a competing event outlasts every event. Ties in risk
    count half."""
    return (1 + somers(view)) / 2


@Measure(
    label="Uno's C",
    meaning="Concordance as it would be if nobody had been censored.",
    family="discrimination",
    needs=(TIMES,),
    interval="logit",
    influence=lambda view, _: somers_influence(view, True) / 2,
    sources=(sources.UNO,),
)
def c_uno(view: View) -> Array:
    """The pairs of `c_harrell`, each weighted by one over the chance, from the pooled censoring
    curve, that both its rows are observed."""
    return (1 + somers(view, True)) / 2
