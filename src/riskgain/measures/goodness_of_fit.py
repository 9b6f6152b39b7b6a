"""Chi-square tests of calibration: Hosmer-Lemeshow, and reclassification calibration."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from riskgain.measures import reclassification, sources
from riskgain.measures.cell_variance import effective_sizes, merge_sparse
from riskgain.measures.declare import Measure
from riskgain.measures.moves import WITH_CUTS
from riskgain.measures.views import Pair, View, categories, inner_risks, quantiles_of, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import binned_sums, edges_reached, ratio


@dataclass(frozen=True)
class CellFit:
    """One model's predictions against what was observed, as (block, cells) arrays."""

    kept: Array
    #: The number of rows, or under censoring or weights the number that they are worth.
    size: Array
    observed: Array
    mean: Array
    #: The mean of p(1 − p).
    spread: Array


def fit_in_cells(view: View, cells: Array, kept: Array) -> CellFit:
    """Summarise the kept cells; under censoring or weights, after merging the sparse ones."""
    masses, risks, count = view.masses, inner_risks(view.predictions), kept.shape[1]
    plain = not (view.cohort.weighted or view.cohort.censored)

    def summary(cells: Array, kept: Array) -> CellFit:
        weight, observed = masses.risks_within(cells, count)
        weighted = masses.w * risks
        mean = ratio(binned_sums(cells, weighted, count)[0], weight)
        spread = mean - ratio(binned_sums(cells, weighted * risks, count)[0], weight)
        size = weight if plain else effective_sizes(masses, cells, mean)
        return CellFit(kept & (size > 0), size, observed, mean, spread)

    fit = summary(cells, kept)
    return fit if plain else summary(*merge_sparse(cells, kept, fit.mean, fit.size))


def _chi_square(fit: CellFit, variance: Array, lost_df: int) -> Array:
    terms = np.where(fit.kept, fit.size * (fit.observed - fit.mean) ** 2 / variance, 0)
    used = fit.kept.sum(axis=1)
    return np.stack([np.where(used > 0, terms.sum(axis=1), np.nan), used - lost_df], axis=1)


@shared
def risk_groups(view: View) -> Array:
    """Groups between the distinct deciles of risk, closed on the right; ties are never split."""
    if view.options.breaks:
        return categories(view.predictions, view.options.breaks)
    groups = np.empty(view.p.shape, np.uint16)
    for r, deciles in enumerate(quantiles_of(view, view.p, np.arange(11) / 10)):
        risks = view.p[r : r + 1]
        groups[r] = edges_reached(risks, np.nextafter(np.unique(deciles)[1:-1], 2))
        if groups[r].min() == groups[r].max():
            groups[r] = risks > deciles[0]
    return groups


@Measure(
    label="Hosmer–Lemeshow test",
    meaning="Whether observed and predicted events differ by more than chance, by tenth of risk.",
    family="calibration",
    kind="test",
    better=None,
    standard=False,
    options=("breaks", "fitted_here"),
    sources=(sources.HOSMER,),
)
def hosmer_lemeshow(view: View) -> Array:
    """Σ(O − E)²/(E(1 − E/n)) over groups between the distinct deciles of risk, or fixed `breaks`.
    The degrees of freedom are the groups, less 2 if the model was fitted on these rows."""
    groups = risk_groups(view)
    rows = binned_sums(groups, view.masses.counts, int(groups.max()) + 1)[0]
    fit = fit_in_cells(view, groups, rows > 0)
    return _chi_square(fit, fit.mean * (1 - fit.mean), 2 * view.fitted_here)


@shared
def _table_fit(pair: Pair, by_expected: bool) -> CellFit:
    rows = reclassification.cell_sums(pair, pair.masses.counts)
    kept = rows >= reclassification.LEAST_ROWS
    if by_expected:
        _, _, old, new = reclassification.cell_risks(pair)
        kept = rows * (old + new) / 2 >= 5
    return fit_in_cells(pair.model, reclassification.cells(pair.change), kept)


def _declare(
    measure_id: str, label: str, formula: str, variance: Callable[[CellFit], Array], lost_df: int
) -> None:
    def tester(by_expected: bool) -> Callable[[Pair], Array]:
        def test(pair: Pair) -> Array:
            fit = _table_fit(pair, by_expected)
            return _chi_square(fit, variance(fit), lost_df * pair.model.fitted_here)

        return test

    variant = {
        "rc_adjusted": ", damped for small cells",
        "rc_j2": ", by each patient's variance",
    }.get(measure_id, "")
    for by_expected in (False, True):
        chosen = "where the two models expect 5 events on average" if by_expected else "of 20 rows"
        suffix, short, cells = (
            ("_e5", ", E ≥ 5", ", where 5 events are expected") if by_expected else ("", "", "")
        )
        Measure(
            id=measure_id + suffix,
            label=f"Reclassification calibration{label}{short}",
            meaning="Whether a model's risks differ from those observed in the cells of the "
            f"reclassification table{variant}{cells}; a "
            "small p-value is a poor fit.",
            definition=f"Σ(O − E)²/{formula} over the K cells {chosen} or more. The degrees of "
            f"freedom are K, less {lost_df} if the model was fitted on these rows.",
            family="reclassification",
            kind="test",
            better=None,
            pair=True,
            both_ways=True,
            needs=WITH_CUTS,
            standard=measure_id == "rc" and not by_expected,
            options=("fitted_here",),
            sources=(sources.COOK,),
        )(tester(by_expected))


_declare("rc", "", "(n·p̄(1 − p̄))", lambda fit: fit.mean * (1 - fit.mean), 2)
_declare(
    "rc_adjusted",
    ", adjusted",
    "(n(p̄ + 1/n)(1 − p̄ + 1/n))",
    lambda fit: (fit.mean + 1 / fit.size) * (1 - fit.mean + 1 / fit.size),
    2,
)
_declare("rc_j2", ", Pigeon–Heyse", "Σp(1 − p)", lambda fit: fit.spread, 1)
