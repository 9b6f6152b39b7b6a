"""Each model's patients, in bands of at least five by their predictions.

All of a model's curves take their steps from these bands, so that comparing one curve with
another cannot single out a patient.
"""

from collections.abc import Sequence

import numpy as np

from riskgain.measures.views import Predictions, View, lowered, quantiles_of, ranking, shared
from riskgain.numerics.bands import FEWEST, Bands
from riskgain.numerics.jit import Array

_MOST_BINS = 30


def in_order(view: View, values: Array) -> Array:
    """Values for each row, from the lowest prediction to the highest."""
    return values.take(ranking(view.predictions).order[0], axis=-1)


@shared
def _ordered(predictions: Predictions) -> Array:
    return predictions.values[0].take(ranking(predictions).order[0])


def rows_under(view: View, thresholds: tuple[float, ...]) -> Array:
    """The number of rows whose prediction is under each threshold."""
    return np.searchsorted(_ordered(view.predictions), lowered(thresholds))


def _at_cuts(view: View, cuts: tuple[float, ...]) -> Bands:
    """Runs that end at every cut, however short, so that further splits keep clear of each."""
    found = Bands(_ordered(view.predictions))
    found.boundaries = sorted({*found.boundaries, *rows_under(view, cuts).tolist()})
    return found


def spaced_thresholds(
    risks: Sequence[View], cuts: tuple[float, ...], grid: tuple[float, ...]
) -> tuple[float, ...]:
    """The cuts, and each threshold of the grid that no model puts 1 to 4 patients from another."""
    models = [(_at_cuts(view, cuts), rows_under(view, grid).tolist()) for view in risks]
    kept = list(cuts)
    for place, threshold in enumerate(grid):
        if np.isclose(cuts, threshold, rtol=1e-4, atol=0).any():
            continue
        if all(own.allows(under[place]) for own, under in models):
            kept.append(threshold)
            for own, under in models:
                own.split([under[place]])
    return tuple(sorted(kept))


def tenths(view: View) -> Array:
    """The number of rows at or under each decile of the predictions."""
    deciles = quantiles_of(view, view.p, np.arange(1, 10) / 10)[0]
    return np.searchsorted(_ordered(view.predictions), deciles, side="right")


def even_edges(ordered: Array) -> Array:
    """Round edges for a histogram of sorted values, over all but their extremes."""
    tail = max(FEWEST, len(ordered) // 250)
    low, high = ordered[:tail].mean(), ordered[-tail:].mean()
    if high - low <= 1e-9 * abs(high) + 1e-300:
        margin = 0.01 * max(1, abs(high))
        low, high = low - margin, high + margin
    step = float(f"{(high - low) / np.clip(len(ordered) // 15, 4, _MOST_BINS):.1g}")
    multiples = np.arange(np.floor(low / step), np.floor(high / step) + 2)
    return np.array([float(f"{step * multiple:.15g}") for multiple in multiples])


@shared
def bands(view: View) -> Bands:
    """The model's bands. They end where its figures would like to, as far as their size allows."""
    cuts = view.options.cuts if view.predictions.is_risk else ()
    found = _at_cuts(view, cuts)
    if view.predictions.is_risk:
        found.split(rows_under(view, view.options.grid))
        found.split(tenths(view))
    found.split(found.under(even_edges(found.ordered)))
    found.split_finely()
    # A cut that would leave a band of under five falls inside one.
    wide, at_cuts = Bands(found.ordered), rows_under(view, cuts).tolist()
    wide.split(at_cuts)
    refused = set(at_cuts) - set(wide.boundaries)
    found.boundaries = [place for place in found.boundaries if place not in refused]
    return found


def band_risks(view: View, risks: Array) -> Array:
    """Each band's mean of some risks that rise with the predictions, a little rounded.

    From exact means, the other cells of a reclassification table could be taken away, to leave
    the risk of a cell of one.
    """
    own, ordered = bands(view), in_order(view, risks)
    means = own.means(ordered, in_order(view, view.masses.w[0]))
    starts, stops = np.array(own.boundaries[:-1]), np.array(own.boundaries[1:])
    tied = ordered[starts] == ordered[stops - 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        # No coarser than the distance between bands, nor than two significant digits.
        spacing = np.ptp(means) / len(means)
        coarsest = np.minimum(spacing, np.minimum(means, 1 - means) / 10)
        grain = 10 ** np.floor(np.log10(coarsest))
        rounded = np.round(means / grain) * grain
    return np.where(tied | ~np.isfinite(rounded), means, rounded)
