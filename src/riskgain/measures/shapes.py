"""Descriptions of the sample to draw, each on a grid that does not grow with the data.

Every step of a curve is made of whole bands of patients; see `banding`.
"""

import numpy as np

from riskgain.measures import surface
from riskgain.measures.banding import band_risks, bands, even_edges, in_order
from riskgain.measures.predictiveness import calibrated_risks, spread
from riskgain.measures.views import Pair, Predictions, View, categories, shared
from riskgain.numerics.bands import FEWEST, Bands, curve_points
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import binned_sums, ratio

_POINTS = 200
_SURFACE = 40

Series = dict[str, Array]


@shared
def _by_outcome(view: View) -> Series:
    """Each row's mass in each outcome group, in the order of the predictions."""
    cohort, masses = view.cohort, view.masses
    if cohort.labels:
        w, codes = in_order(view, masses.w[0]), in_order(view, cohort.codes)
        return {label: w * (codes == g) for g, label in enumerate(cohort.labels)}
    signed = in_order(view, masses.signed[0])
    return {"events": np.maximum(signed, 0), "non-events": np.maximum(-signed, 0)}


def _shares_under(split: Bands, masses: Array) -> Array:
    """The share of some ordered masses that lies under each boundary."""
    sums = np.r_[0, np.cumsum(split.sums(masses))]
    return ratio(sums, sums[-1])


def _below_each_band(view: View) -> Array:
    return np.array([_shares_under(bands(view), mass) for mass in _by_outcome(view).values()])


def _thinned(shares: Array, count: int) -> Array:
    """At most `count` + 1 of the points, evenly along their path."""
    if shares.shape[1] <= count:
        return shares
    path = shares.sum(axis=0)
    places = np.searchsorted(path, np.linspace(0, path[-1], count + 1))
    return shares[:, np.unique(np.minimum(places, len(path) - 1))]


def roc(view: View) -> Series:
    sensitivity, false_positive = 1 - _thinned(_below_each_band(view), _POINTS)[:, ::-1]
    return {"false_positive": false_positive, "sensitivity": sensitivity}


def roc_surface(view: View) -> tuple[Series, dict[str, float]]:
    below = _thinned(_below_each_band(view), _SURFACE)
    first, second = np.indices((below.shape[1],) * 2).reshape(2, -1)
    second = np.maximum(first, second)
    names = "first", "second", "third"
    values = below[0, first], below[1, second] - below[1, first], 1 - below[2, second]
    chosen = np.diag(surface.assignment(view, False, surface.shares(view))[0])
    marks = dict(zip(names, chosen, strict=True)) | {"size": below.shape[1]}
    return dict(zip(names, values, strict=True)), marks


def distributions(view: View, split: Bands | None = None) -> dict[str, Series]:
    """A histogram of the predictions for each outcome. The end bins take in the tails."""
    split = split or bands(view)
    edges = even_edges(split.ordered)
    if view.predictions.is_risk:
        edges = np.unique(np.clip(edges, 0, 1))
    inner = split.thresholds_near(edges[1:-1])
    inner = inner[(inner > edges[0]) & (inner < edges[-1])]
    places = np.searchsorted(split.boundaries, [0, *split.under(inner), len(split.ordered)])
    edges = np.r_[edges[0], inner, edges[-1]]
    return {
        name: {"edges": edges, "share": np.diff(_shares_under(split, mass)[places])}
        for name, mass in _by_outcome(view).items()
    }


def marker_distributions(view: View, values: Array) -> dict[str, Series]:
    """The histograms of a one-marker model's marker."""
    marker = View(Predictions(values[None], is_risk=False), view.masses)
    steps = np.diff(in_order(marker, view.p[0]))
    if steps.min() < 0 < steps.max():
        return distributions(marker)
    # The marker ranks the patients as the model does, so it must keep to the same bands.
    split, boundaries = Bands(in_order(marker, values)), np.array(bands(view).boundaries)
    split.split(boundaries if steps.min() >= 0 else len(values) - boundaries)
    return distributions(marker, split)


def step_quantiles(ordered: Array, weights: Array, shares: Array) -> Array:
    """The least of some sorted values at or under which each share of the weight lies."""
    kept = weights > 0
    reached = np.cumsum(weights[kept])
    places = np.searchsorted(reached, shares * reached[-1] * (1 - 1e-12))
    return ordered[kept][np.minimum(places, len(reached) - 1)]


def predictiveness(view: View) -> tuple[Series, dict[str, float]] | None:
    risks, masses, sides = calibrated_risks(view), view.masses, spread(view)
    if np.isnan(sides.mean[0]):
        return None
    shares = np.linspace(0, 1, min(_POINTS, len(view.cohort) // FEWEST) + 1)
    means, (events, nonevents) = band_risks(view, risks[0]), _by_outcome(view).values()
    everyone = in_order(view, masses.w[0])
    weights = {"risk": everyone, "events_risk": events, "nonevents_risk": nonevents}
    series = {
        name: _means_around(shares, _shares_under(bands(view), weight), means)
        for name, weight in weights.items()
    }
    events_mean, nonevents_mean = masses.means(risks)[:, 0]
    if view.cohort.class_sizes.min() < FEWEST:
        events_mean = nonevents_mean = np.nan
    marks = {
        "mean": sides.mean[0],
        "q0": sides.q0[0],
        "events_mean": events_mean,
        "nonevents_mean": nonevents_mean,
        "events_q0": sides.events_protective[0],
        "nonevents_q0": sides.nonevents_protective[0],
    }
    return {"quantile": shares, **series}, marks


def _means_around(shares: Array, reached: Array, means: Array) -> Array:
    """The mean risk around each quantile, given the share of patients that each band reaches."""
    windows = np.r_[0, (shares[1:] + shares[:-1]) / 2, 1]
    area = np.r_[0, np.cumsum(np.diff(reached) * means)]
    return np.diff(np.interp(windows, reached, area)) / np.diff(windows)


def risk_by_marker(view: View, marker: Array) -> Series:
    """A one-marker model's risk along the marker, or at each common value if there are few."""
    values, places, sizes = np.unique(marker, return_index=True, return_counts=True)
    grid = values[sizes >= FEWEST] if len(values) <= 10 else curve_points(marker)
    return {"marker": grid, "risk": np.interp(grid, values, view.p[0, places])}


def crossings(pair: Pair) -> Series:
    """The shares of all patients that the model moves across each threshold of the grid."""
    grid, masses = pair.options.grid, pair.masses
    new, old = (categories(view.predictions, grid) for view in (pair.model, pair.reference))

    def at_or_under(bins: Array) -> Array:
        return np.cumsum(binned_sums(bins, masses.signed, len(grid) + 1)[:, 0, :-1], axis=1)

    both = at_or_under(np.maximum(new, old))
    up, down = (np.maximum(at_or_under(bins) - both, 0) / masses.total for bins in (old, new))
    return {
        "events_up": up[0],
        "events_down": down[0],
        "nonevents_up": up[1],
        "nonevents_down": down[1],
    }
