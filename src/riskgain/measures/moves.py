"""Reclassification by moves: do events go up, and non-events down?"""

from collections.abc import Callable
from typing import Any

import numpy as np

from riskgain.measures import sources
from riskgain.measures.calibration import recalibrated, separation_note
from riskgain.measures.declare import (
    CUTS,
    HORIZON,
    RISKS,
    TIMES,
    UNBOUNDED,
    Measure,
    Need,
    with_parts,
)
from riskgain.measures.views import Change, Pair, View, categories, shared
from riskgain.numerics.jit import Array

Move = Callable[[Change], Array]
WITH_CUTS = (RISKS, HORIZON, CUTS)


@shared
def categories_moved(change: Change) -> Array:
    """The signed number of categories that each row moved."""
    new, old = (categories(risks, change.options.cuts) for risks in (change.new, change.old))
    return (new - old).view(np.int16)


@shared
def category_direction(change: Change) -> Array:
    return np.sign(categories_moved(change))


@shared
def _risk_change(change: Change) -> Array:
    return change.new.values - change.old.values


@shared
def _risk_direction(change: Change) -> Array:
    gap, least = _risk_change(change), change.options.min_change
    return np.subtract(gap >= least, gap <= -least, dtype=np.int16)


def _parts(pair: Pair, move: Move) -> Array:
    up, other = pair.masses.means(move(pair.change))
    return np.stack([up - other, up, -other], axis=1)


def _declare(move: Move, **declaration: Any) -> None:
    def influence(pair: Pair, point: int) -> Array:
        masses, moved = pair.masses, move(pair.change)
        (up, other), (events, nonevents) = (
            masses.means(moved)[:, :, None],
            masses.totals[:, :, None],
        )
        return masses.influence(
            (moved - up) * ((point != 2) / events), (other - moved) * ((point != 1) / nonevents)
        )

    declaration.setdefault("range", (-2, 2))
    Measure(
        family="reclassification",
        pair=True,
        points=with_parts,
        influence=influence,
        fragile_test=True,
        **declaration,
    )(lambda pair: _parts(pair, move))


_declare(
    category_direction,
    id="nri",
    label="Categorical NRI",
    meaning="The net share of events moved to a higher category, plus that of non-events moved to "
    "a lower one. The sum is not a share of people.",
    definition="E1[v] − E0[v], where v is the sign of the change in category.",
    needs=WITH_CUTS,
    sources=(sources.PENCINA_2008,),
)
_declare(
    categories_moved,
    id="ari",
    label="ARI",
    meaning="As the NRI, but a move of two categories counts twice.",
    definition="The average reclassification improvement: E1[v] − E0[v], where v is the signed "
    "number of categories moved. It is the change in Youden's index, summed over the cuts.",
    needs=WITH_CUTS,
    range=lambda options: (-2 * len(options.cuts), 2 * len(options.cuts)),
)
_declare(
    _risk_direction,
    id="nri_continuous",
    label="Continuous NRI",
    meaning="The net share of events whose risk rose, plus that of non-events whose risk fell, by "
    "however little.",
    definition="E1[v] − E0[v], where v is the sign of a change in risk of at least `min_change`.",
    fragile_interval=True,
    options=("min_change",),
    sources=(sources.PENCINA_2011,),
)
_declare(
    _risk_change,
    id="idi",
    label="IDI",
    meaning="The mean rise in risk among events, plus the mean fall among non-events.",
    definition="E1[v] − E0[v], where v is the change in risk: the difference in `tjur`.",
    unbiased=True,
    sources=(sources.PENCINA_2008,),
)


@shared
def _recalibrated_pair(pair: Pair) -> Pair:
    new, old = (View(recalibrated(v), v.masses, v.options) for v in (pair.model, pair.reference))
    return Pair(new, old)


def _declare_recalibrated(base: str, move: Move, needs: tuple[Need, ...]) -> None:
    def value(pair: Pair) -> Array:
        fair = _recalibrated_pair(pair)
        return _parts(fair, move)[:, 0] + 0 * (fair.model.p[:, 0] + fair.reference.p[:, 0])

    Measure(
        id=f"{base}_recalibrated",
        label=f"{base.upper()}, recalibrated",
        meaning=f"The {base.upper()} that remains once both models are calibrated; stretching "
        "the risks earns none.",
        definition=f"`{base}` after the logistic recalibration of both models.",
        family="reclassification",
        pair=True,
        range=(-2, 2),
        needs=(*needs, Need(lambda pair: pair.supplied, "supplied risks", of_pair=True)),
        fragile_test=True,
        note=lambda pair: separation_note(pair.model) or separation_note(pair.reference),
    )(value)


_declare_recalibrated("nri", category_direction, WITH_CUTS)
_declare_recalibrated("idi", _risk_change, (RISKS, HORIZON))


def _weighted_influence(pair: Pair, point: int) -> Array:
    masses, moved = pair.masses, category_direction(pair.change)
    worths = pair.options.event_value, pair.options.nonevent_value
    by_class, by_anyone = [], 0.0
    for sign, worth, mean, total in zip(
        (1, -1), worths, masses.means(moved)[:, :, None], masses.totals[:, :, None], strict=True
    ):
        if worth is None:
            by_class.append(sign * (moved - mean) / total)
        else:
            # This part is a mean over all patients, so those of the other class dilute it too.
            share = sign * worth / masses.total[:, None]
            by_class.append(share * moved)
            by_anyone -= share * mean * total / masses.total[:, None]
    return masses.influence(by_class[0] + by_anyone, by_class[1] + by_anyone)


@Measure(
    label="Weighted NRI",
    meaning="The value gained per patient, given what each right move is worth.",
    family="reclassification",
    pair=True,
    range=UNBOUNDED,
    needs=WITH_CUTS,
    standard=False,
    fragile_test=True,
    influence=_weighted_influence,
    options=("event_value", "nonevent_value"),
    sources=(sources.PENCINA_2011,),
)
def nri_weighted(pair: Pair) -> Array:
    """The parts of `nri`, as shares of all patients, times `event_value` for an event moved up
    and `nonevent_value` for a non-event moved down. The defaults, 1/P and 1/(1 − P), give `nri`."""
    _, events, nonevents = _parts(pair, category_direction).T
    up, down, risk = pair.options.event_value, pair.options.nonevent_value, pair.masses.risk
    return events * (1 if up is None else up * risk) + nonevents * (
        1 if down is None else down * (1 - risk)
    )


def _declare_kaplan_meier(base: str, name: str, move: Move, needs: tuple[Need, ...]) -> None:
    def value(pair: Pair) -> Array:
        masses = pair.masses
        weight, risk = masses.risks_within((move(pair.change) + 1).astype(np.uint16), 3)
        overall = masses.risks_within(np.zeros((1, len(pair.cohort)), np.uint16), 1)[1][:, 0]
        share = weight / weight.sum(axis=1, keepdims=True)
        (down, _, up), (down_events, _, up_events) = share.T, (share * np.nan_to_num(risk)).T
        net = up_events - down_events
        return net / overall + (down - up + net) / (1 - overall)

    Measure(
        id=f"{base}_km",
        label=f"{name} NRI (Kaplan–Meier)",
        meaning="The NRI from the Kaplan–Meier risks of those moved up and those moved down.",
        definition="(u·Pu − d·Pd)/P + (d(1 − Pd) − u(1 − Pu))/(1 − P), with u and d the shares "
        "moved up and down, and P, Pu and Pd Kaplan–Meier (Aalen–Johansen) risks.",
        family="reclassification",
        pair=True,
        range=UNBOUNDED,
        needs=(TIMES, *needs),
        standard=False,
        fragile_test=True,
        fragile_interval=move is _risk_direction,
        sources=(sources.PENCINA_2011,),
    )(value)


_declare_kaplan_meier("nri", "Categorical", category_direction, WITH_CUTS)
_declare_kaplan_meier("nri_continuous", "Continuous", _risk_direction, (RISKS, HORIZON))
