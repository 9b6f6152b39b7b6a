"""How well the top of the ranking finds the events, which is what screening asks."""

import numpy as np

from riskgain.measures.declare import HORIZON, Measure
from riskgain.measures.views import View, ranking
from riskgain.numerics.jit import Array, kernel


@Measure(
    label="Detection rate",
    meaning="The share of events that are found when 10% of the non-events are flagged.",
    family="discrimination",
    needs=(HORIZON,),
    standard=False,
    options=("specificity",),
)
def detection_rate(view: View) -> Array:
    """The sensitivity at a `specificity`, 0.9 by default, interpolated on the ROC curve. Where the
    curve rises straight up, it is the top of that step."""
    order, (events, nonevents) = ranking(view.predictions), view.masses.totals
    allowed = (1 - view.options.at_specificity) * nonevents
    found = _events_found(order.order, order.first, view.masses.signed, allowed)
    return np.where(nonevents > 0, np.minimum(found / events, 1), np.nan)


@kernel
def _events_found(order: Array, first: Array, signed: Array, allowed: Array) -> Array:
    """The event mass at the top of the ranking, down to where the non-event mass is `allowed`."""
    found = np.zeros(max(len(order), len(signed)))
    for r in range(len(found)):
        place, starts, s = order[r % len(order)], first[r % len(order)], r % len(signed)
        passed = tied_events = tied_others = 0.0
        for i in range(len(place) - 1, -1, -1):
            tied_events += max(signed[s, place[i]], 0.0)
            tied_others += max(-signed[s, place[i]], 0.0)
            if not starts[i]:
                continue
            # A tenth of 50 non-events is five of them, despite rounding.
            if passed + tied_others > allowed[s] * (1 + 1e-10):
                found[r] += tied_events * max(allowed[s] - passed, 0.0) / tied_others
                break
            found[r] += tied_events
            passed += tied_others
            tied_events = tied_others = 0.0
    return found


@Measure(
    label="Average precision",
    meaning="The area under the precision-recall curve. Chance gives the overall risk.",
    family="discrimination",
    needs=(HORIZON,),
    standard=False,
)
def average_precision(view: View) -> Array:
    """Σ a·precision/Σa over the distinct risks, where precision is the events' share of the mass
    at or above a risk. It is not interpolated."""
    order = ranking(view.predictions)
    return _summed_precision(order.order, order.first, view.masses.signed) / view.masses.totals[0]


@kernel
def _summed_precision(order: Array, first: Array, signed: Array) -> Array:
    sums = np.zeros(max(len(order), len(signed)))
    for r in range(len(sums)):
        place, starts, s = order[r % len(order)], first[r % len(order)], r % len(signed)
        events = everyone = tied_events = 0.0
        for i in range(len(place) - 1, -1, -1):
            tied_events += max(signed[s, place[i]], 0.0)
            everyone += abs(signed[s, place[i]])
            if starts[i] and tied_events > 0:
                events += tied_events
                sums[r] += tied_events * events / everyone
                tied_events = 0.0
    return sums
