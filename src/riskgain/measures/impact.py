"""What follows from using a model in place of its reference, for everyone or only in a grey zone.

Those who are not tested keep the reference's risk, and a patient is treated at or above a cut.
"""

from functools import partial

import numpy as np

from riskgain.measures.declare import CUTS, HORIZON, RISKS, UNBOUNDED, Measure, Need, at_cuts
from riskgain.measures.views import Change, Options, Pair, View, categories, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import class_sums

#: Each is shown with the others, as treating more people prevents more events with any marker.
IMPACT = ("tested", "extra_treated", "events_prevented", "number_needed_to_screen")

_REDUCTION = Need(
    lambda view: view.options.risk_reduction is not None,
    "risk_reduction=, the share of events that treatment prevents",
)


def has_policy(options: Options) -> bool:
    return options.test_if is not None or options.risk_reduction is not None


@shared
def _is_tested(change: Change) -> Array:
    low, high = change.options.test_if or (0, 1)
    # A range that ends at 1 leaves nobody above it.
    return categories(change.old, (low, high if high < 1 else 2)) == 1


def _move(change: Change, point: int) -> Array:
    """1 where testing brings a patient to treatment, and -1 where it spares them."""
    new, old = (categories(own, change.options.cuts) > point for own in (change.new, change.old))
    return np.subtract(new, old, dtype=float) * _is_tested(change)


@shared
def _changes(pair: Pair) -> Array:
    """The change in the shares treated, and treated with the event: (2, block, cuts)."""
    masses, found = pair.masses, []
    for point in range(len(pair.options.cuts)):
        move = _move(pair.change, point)
        found.append([masses.mean(move), class_sums(move, masses.signed)[0] / masses.total])
    return np.moveaxis(np.array(found), 0, 2)


def _share_influence(subject: View | Pair, values: Array) -> Array:
    w = subject.masses.w
    return w * (values - subject.masses.mean(values)[:, None]) / w.sum(axis=1, keepdims=True)


def _prevented_influence(pair: Pair, point: int) -> Array:
    share, total = _changes(pair)[1, :, point, None], pair.masses.total[:, None]
    by_event = (_move(pair.change, point) - share) / total
    by_nonevent = np.zeros_like(by_event) - share / total
    return _reduction(pair) * pair.masses.influence(by_event, by_nonevent)


def _tested_influence(pair: Pair, point: int) -> Array:
    return _share_influence(pair, _is_tested(pair.change).astype(float))


def _yield_influence(pair: Pair, point: int) -> Array:
    per_test = number_needed_to_screen.compute(pair)[:, point, None]
    influence = _prevented_influence(pair, point) - per_test * _tested_influence(pair, point)
    return influence / tested.compute(pair)[:, None]


def _reduction(pair: Pair) -> float:
    assert pair.options.risk_reduction is not None
    return pair.options.risk_reduction


@Measure(
    label="Flagged",
    meaning="The share of patients at or above the threshold.",
    family="utility",
    better=None,
    needs=(RISKS, HORIZON, CUTS),
    points=at_cuts,
    standard=lambda view: has_policy(view.options),
    interval="wilson",
    influence=lambda view, point: _share_influence(view, _is_flagged(view, point)),
)
def flagged(view: View) -> Array:
    """The share of Σw with p ≥ t."""
    points = range(len(view.options.cuts))
    return np.stack([view.masses.mean(_is_flagged(view, point)) for point in points], axis=1)


def _is_flagged(view: View, point: int) -> Array:
    return (categories(view.predictions, view.options.cuts) > point).astype(float)


_of_policy = partial(
    Measure,
    family="impact",
    pair=True,
    better=None,
    has_test=False,
    standard=lambda pair: has_policy(pair.options),
)


@_of_policy(
    label="Tested",
    meaning="The share of patients in whom the new model's markers are measured.",
    interval="wilson",
    options=("test_if",),
    influence=_tested_influence,
)
def tested(pair: Pair) -> Array:
    """The share of Σw whose reference risk is in `test_if`: at or above its lower end, and under
    its upper end. By default everyone is tested. The others keep the reference's risk."""
    return pair.masses.mean(_is_tested(pair.change).astype(float))


@_of_policy(
    label="Extra treated",
    meaning="The change in the share of patients who are treated, after testing.",
    range=(-1, 1),
    needs=(RISKS, HORIZON, CUTS),
    points=at_cuts,
    options=("test_if",),
    influence=lambda pair, point: _share_influence(pair, _move(pair.change, point)),
)
def extra_treated(pair: Pair) -> Array:
    """The share of Σw that testing moves to t or above, less the share that it moves under t."""
    return _changes(pair)[0]


@_of_policy(
    label="Events prevented",
    meaning="The further events that treatment prevents, per patient, after testing.",
    range=(-1, 1),
    needs=(RISKS, HORIZON, CUTS, _REDUCTION),
    points=at_cuts,
    options=("test_if", "risk_reduction"),
    influence=_prevented_influence,
)
def events_prevented(pair: Pair) -> Array:
    """`risk_reduction` times the change in TP/N that testing brings."""
    return _reduction(pair) * _changes(pair)[1]


@_of_policy(
    label="Number needed to screen",
    meaning="The patients to test for one more event to be prevented.",
    range=UNBOUNDED,
    needs=(RISKS, HORIZON, CUTS, _REDUCTION),
    points=at_cuts,
    options=("test_if", "risk_reduction"),
    influence=_yield_influence,
    reciprocal=True,
)
def number_needed_to_screen(pair: Pair) -> Array:
    """`tested` over `events_prevented`, if that is positive. Its interval inverts that of the
    events prevented per test, and has no upper limit if that reaches 0."""
    return events_prevented.compute(pair) / tested.compute(pair)[:, None]
