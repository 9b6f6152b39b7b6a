"""Predictiveness: how far the risks spread below and above the average."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from riskgain.measures import sources
from riskgain.measures.calibration import recalibrated, separation_note
from riskgain.measures.declare import Measure
from riskgain.measures.views import NEGLIGIBLE, View, shared
from riskgain.numerics.jit import Array, kernel
from riskgain.numerics.sums import ratio


class Spread(NamedTuple):
    """Means over all rows, for the protective side (risks under `mean`) and the harmful one."""

    mean: Array
    protective: Array
    below: Array
    below_squared: Array
    harmful: Array
    above: Array
    above_squared: Array
    #: The protective share of events, and of non-events.
    events_protective: Array
    nonevents_protective: Array

    @property
    def dn1(self) -> Array:
        return np.sqrt(ratio(self.below_squared, self.protective * self.mean**2, 0))

    @property
    def ds1(self) -> Array:
        return np.sqrt(ratio(self.above_squared, self.harmful * (1 - self.mean) ** 2, 0))

    @property
    def dn2(self) -> Array:
        return ratio(self.below, self.protective * self.mean, 0)

    @property
    def ds2(self) -> Array:
        return ratio(self.above, self.harmful * (1 - self.mean), 0)

    @property
    def ev(self) -> Array:
        return ratio(self.below_squared + self.above_squared, self.mean * (1 - self.mean), 0)

    @property
    def q0(self) -> Array:
        return self.protective

    @property
    def total_gain(self) -> Array:
        return self.below + self.above

    @property
    def stg(self) -> Array:
        return ratio(self.total_gain, 2 * self.mean * (1 - self.mean), 0)

    @property
    def aard(self) -> Array:
        return self.nonevents_protective - self.events_protective


def spread_about(risks: Array, mean: Array, w: Array, signed: Array) -> Spread:
    """The spread of a block of risks about given means; NaN where a mean is."""
    return Spread(mean, *(_sides(risks, mean, w, signed) + 0 * mean))


@kernel
def _sides(risks: Array, means: Array, weights: Array, signed: Array) -> Array:
    out = np.empty((8, len(means)))
    for r in range(len(means)):
        risk, w, mass = risks[r % len(risks)], weights[r % len(weights)], signed[r % len(signed)]
        mean = means[r]
        total = events = others = events_low = others_low = 0.0
        low = low1 = low2 = high = high1 = high2 = 0.0
        for i in range(len(risk)):
            gap, a, b = risk[i] - mean, max(mass[i], 0.0), max(-mass[i], 0.0)
            protective = 1.0 if gap < -NEGLIGIBLE else 0.0
            under, over = protective * w[i], w[i] if gap > NEGLIGIBLE else 0.0
            total, events, others = total + w[i], events + a, others + b
            low, low1, low2 = low + under, low1 - under * gap, low2 + under * gap * gap
            high, high1, high2 = high + over, high1 + over * gap, high2 + over * gap * gap
            events_low, others_low = events_low + a * protective, others_low + b * protective
        out[0, r], out[1, r], out[2, r] = low / total, low1 / total, low2 / total
        out[3, r], out[4, r], out[5, r] = high / total, high1 / total, high2 / total
        out[6, r], out[7, r] = events_low / events, others_low / others
    return out


def calibrated_risks(view: View) -> Array:
    """The risks that predictiveness describes."""
    return recalibrated(view).values if view.options.recalibrate else view.p


@shared
def spread(view: View) -> Spread:
    """The spread of a model's risks about their mean."""
    risks, masses = calibrated_risks(view), view.masses
    return spread_about(risks, masses.mean(risks), masses.w, masses.signed)


def _reader(measure_id: str) -> Callable[[View], Array]:
    return lambda view: getattr(spread(view), measure_id)


def _declare(measure_id: str, label: str, meaning: str, definition: str, **more: Any) -> Measure:
    usual = {"recalibrated": True, "extreme": True, "sources": (sources.GLEISS,)}
    declaration: dict[str, Any] = usual | more
    return Measure(
        id=measure_id,
        label=label,
        meaning=meaning,
        definition=definition,
        family="predictiveness",
        options=("recalibrate",),
        note=lambda view: separation_note(view) if view.options.recalibrate else None,
        **declaration,
    )(_reader(measure_id))


#: The measures that also apply to several groups.
DEGREES = [
    _declare(
        "ev",
        "Explained variation",
        "The share of the variation in outcome that the risks account for.",
        "Ew[(r − P̄)²]/(P̄(1 − P̄)), where r is the recalibrated risk and P̄ its mean.",
    ),
    _declare(
        "dn1",
        "Necessity (DN1)",
        "How near a favourable profile comes to ruling the event out; 1 is entirely.",
        "The root mean square of (P̄ − r)/P̄ over the protective rows, those with r < P̄.",
    ),
    _declare(
        "ds1",
        "Sufficiency (DS1)",
        "How near an unfavourable profile comes to making the event certain; 1 is entirely.",
        "The root mean square of (r − P̄)/(1 − P̄) over the harmful rows, those with r > P̄.",
    ),
    _declare(
        "dn2",
        "Necessity (DN2)",
        "The share of the average risk that patients under it are spared, on average.",
        "The mean of (P̄ − r)/P̄ over the protective rows.",
    ),
    _declare(
        "ds2",
        "Sufficiency (DS2)",
        "The share of the way to certainty that patients above the average risk go, on average.",
        "The mean of (r − P̄)/(1 − P̄) over the harmful rows.",
    ),
]
_declare(
    "stg",
    "Standardised total gain",
    "How far the risks lie from the average, as a share of how far a perfect model's would.",
    "total_gain/(2P̄(1 − P̄)).",
    sources=(sources.PEPE_2008,),
)
_declare(
    "total_gain",
    "Total gain",
    "The mean distance between a patient's risk and the average risk.",
    "Ew|r − P̄|.",
    range=(0, 0.5),
    standard=False,
    sources=(sources.PEPE_2008,),
)
_declare(
    "aard",
    "Above-average risk difference",
    "The share of events with above-average risk, minus the share of non-events.",
    "The protective share of non-events minus that of events.",
    range=(-1, 1),
    extreme=False,
    sources=(sources.PEPE_2008,),
)
_declare(
    "q0",
    "Share under average risk",
    "The share of patients whose risk is under the average.",
    "The weighted share of protective rows.",
    kind="description",
    better=None,
    standard=False,
    recalibrated=False,
    extreme=False,
)
