"""Overall accuracy: how near the risks come to what happened."""

import numpy as np

from riskgain.measures import sources
from riskgain.measures.declare import Measure
from riskgain.measures.views import Predictions, View, inner_risks, shared
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import class_sums


@shared
def mean_risks(view: View) -> Array:
    """The mean risk of events and of non-events: (2, block)."""
    return view.masses.means(view.p)


@shared
def _squares(predictions: Predictions) -> Array:
    return np.square(predictions.values)


@shared
def _brier(view: View) -> Array:
    masses = view.masses
    squares = class_sums(_squares(view.predictions), masses.signed).sum(axis=0) / masses.total
    return np.maximum(squares + masses.risk * (1 - 2 * mean_risks(view)[0]), 0)


def _brier_influence(view: View, point: int) -> Array:
    total = view.masses.total[:, None]
    by_nonevent = (_squares(view.predictions) - _brier(view)[:, None]) / total
    return view.masses.influence(by_nonevent + (1 - 2 * view.p) / total, by_nonevent)


@Measure(
    label="Brier score",
    meaning="The mean squared distance between the risk and what happened; lower is better.",
    family="overall",
    better="lower",
    influence=_brier_influence,
    sources=(sources.BRIER,),
)
def brier(view: View) -> Array:
    """Σ[a(1 − p)² + b·p²]/N."""
    return _brier(view)


@Measure(
    label="Scaled Brier score",
    meaning="The share of the Brier score removed, compared with giving everyone the average risk.",
    family="overall",
    range=(-np.inf, 1),
    extreme=True,
)
def brier_scaled(view: View) -> Array:
    """1 − brier/(P(1 − P))."""
    return 1 - _brier(view) / (view.masses.risk * (1 - view.masses.risk))


@shared
def _logs(predictions: Predictions) -> tuple[Array, Array]:
    risks = inner_risks(predictions)
    return np.log(risks), np.log1p(-risks)


@shared
def mean_loss(view: View) -> Array:
    """Minus the mean log-likelihood."""
    log_risk, log_rest = _logs(view.predictions)
    signed = view.masses.signed
    return -(class_sums(log_risk, signed)[0] + class_sums(log_rest, signed)[1]) / view.masses.total


def moved_note(view: View) -> str | None:
    """How many risks of exactly 0 or 1 had to be moved to take a logarithm."""
    if moved := np.count_nonzero(inner_risks(view.predictions) != view.p):
        return f"Risks of exactly 0 or 1 ({moved:,}) were moved inward to take logarithms."
    return None


@Measure(
    label="Log loss",
    meaning="The mean surprise at what happened; confident mistakes cost most; lower is better.",
    family="overall",
    better="lower",
    range=(0, np.inf),
    standard=False,
    note=moved_note,
)
def log_loss(view: View) -> Array:
    """−Σ[a·log p + b·log(1 − p)]/N."""
    return mean_loss(view)


@Measure(
    label="Nagelkerke's R²",
    meaning="The gain in likelihood over the average risk, as a share of the most possible.",
    family="overall",
    range=(-np.inf, 1),
    standard=False,
    note=moved_note,
)
def r2_nagelkerke(view: View) -> Array:
    """(1 − exp(2(L − L0)))/(1 − exp(−2·L0)), with L the log loss and L0 that of the constant P."""
    risk = view.masses.risk
    null = -risk * np.log(risk) - (1 - risk) * np.log1p(-risk)
    return np.expm1(2 * (mean_loss(view) - null)) / np.expm1(-2 * null)


def _tjur_influence(view: View, point: int) -> Array:
    (high, low), (events, nonevents) = mean_risks(view)[:, :, None], view.masses.totals[:, :, None]
    return view.masses.influence((view.p - high) / events, (low - view.p) / nonevents)


@Measure(
    label="Tjur's coefficient",
    meaning="The mean risk of patients with the event, minus that of patients without it.",
    family="predictiveness",
    range=(-1, 1),
    influence=_tjur_influence,
    unbiased=True,
    fragile_test=True,
    sources=(sources.TJUR,),
)
def tjur(view: View) -> Array:
    """E1[p] − E0[p], the Yates slope. Its difference is the IDI."""
    return mean_risks(view)[0] - mean_risks(view)[1]
