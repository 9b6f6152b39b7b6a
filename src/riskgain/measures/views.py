"""What a measure is given: predictions, the masses to judge them on, and the user's options."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numpy as np

from riskgain.cohort.cohort import Cohort, Masses
from riskgain.errors import InputError
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import EXACT, FOR_RESAMPLES
from riskgain.numerics.ranks import Ranking, quantiles, rank
from riskgain.numerics.sums import edges_reached

#: Risks closer than this are the same risk.
NEGLIGIBLE = 1e-10
# A value this near a cut, relative to its size, is on it: float32 data round that much.
_ON_THE_CUT = 1e-7

Function = TypeVar("Function", bound=Callable[..., Any])


def shared(compute: Function) -> Function:
    """Compute once for each first argument, however many measures ask."""

    @wraps(compute)
    def cached(owner: Any, *arguments: Any) -> Any:
        key = (compute.__module__, compute.__name__, *arguments)
        if key not in owner.cache:
            owner.cache[key] = compute(owner, *arguments)
        return owner.cache[key]

    return cast(Function, cached)


@dataclass(frozen=True)
class Options:
    """Choices that stay fixed over all resamples."""

    cuts: tuple[float, ...] = ()
    #: The thresholds of the decision curve.
    grid: tuple[float, ...] = ()
    recalibrate: bool = True
    specificity: tuple[float, float] | None = None
    sensitivity: tuple[float, float] | None = None
    standardize: bool = False
    #: Where the detection rate is read.
    at_specificity: float = 0.9
    min_change: float = NEGLIGIBLE
    event_value: float | None = None
    nonevent_value: float | None = None
    breaks: tuple[float, ...] = ()
    #: The range of the reference's risk in which the new model is used; by default, everywhere.
    test_if: tuple[float, float] | None = None
    risk_reduction: float | None = None


@dataclass(eq=False)
class Predictions:
    """One model's risks or scores: a block, with one row if no resample changes them."""

    values: Array
    is_risk: bool = True
    #: With groups, the chance of each: (block, groups, n). `values` is then a linear predictor.
    probabilities: Array | None = None
    #: For a Cox model, the share of the horizon's cumulative hazard that is reached by any times.
    hazard_shape: Callable[[Array], Array] | None = None
    #: And that cumulative hazard itself, which a risk near 1 no longer tells.
    hazards: Array | None = None
    #: Each row's fold, if the rows were predicted by several fits. Only a fold's own are ranked.
    folds: Array | None = None
    #: For a regression on times, what gives the same fits' predictions at an earlier horizon.
    at_horizon: "Callable[[float], Predictions] | None" = None
    cache: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def stacked(cls, parts: "list[Predictions]") -> "Predictions":
        """Several blocks for the same rows, as one."""
        chances = [part.probabilities for part in parts if part.probabilities is not None]
        values = np.vstack([part.values for part in parts])
        whole = cls(values, parts[0].is_risk, np.vstack(chances) if chances else None)
        if parts[0].at_horizon:
            whole.at_horizon = partial(_stacked_at, parts)
        return whole

    @classmethod
    def gathered(cls, parts: "list[tuple[Array, Predictions]]", size: int) -> "Predictions":
        """One block from those of several sets of rows, each given with its rows' places."""
        first = parts[0][1]
        values, chances = np.full((1, size), np.nan), None
        if first.probabilities is not None:
            chances = np.full((1, first.probabilities.shape[1], size), np.nan)
        for places, part in parts:
            values[:, places] = part.values
            if chances is not None:
                chances[:, :, places] = part.probabilities
        at_horizon = partial(_gathered_at, parts, size) if first.at_horizon else None
        return cls(values, first.is_risk, chances, at_horizon=at_horizon)

    def take(self, rows: Array | None) -> "Predictions":
        """The predictions for some of the rows."""
        if rows is None:
            return self
        chances = None if self.probabilities is None else self.probabilities.take(rows, axis=2)
        hazards = None if self.hazards is None else self.hazards.take(rows, axis=1)
        values = self.values.take(rows, axis=1)
        folds = None if self.folds is None else self.folds[rows]
        at_horizon = partial(_taken_at, self, rows) if self.at_horizon else None
        shape = self.hazard_shape
        return Predictions(values, self.is_risk, chances, shape, hazards, folds, at_horizon)

    def earlier(self, horizon: float) -> "Predictions":
        """The predictions at a horizon before their own. A score is the same at all."""
        if not self.is_risk:
            return self
        if self.at_horizon is None:
            raise InputError("These models give a risk for one horizon only. Give one horizon.")
        if ("earlier", horizon) not in self.cache:
            found = self.at_horizon(horizon)
            # A failed refit is set aside later, and must only not be NaN until then.
            values = np.nan_to_num(found.values, nan=0.5)
            self.cache["earlier", horizon] = replace(found, values=values, folds=self.folds)
        return cast(Predictions, self.cache["earlier", horizon])


def _stacked_at(parts: list[Predictions], horizon: float) -> Predictions:
    return Predictions.stacked([part.earlier(horizon) for part in parts])


def _gathered_at(parts: list[tuple[Array, Predictions]], size: int, horizon: float) -> Predictions:
    return Predictions.gathered([(places, part.earlier(horizon)) for places, part in parts], size)


def _taken_at(whole: Predictions, rows: Array, horizon: float) -> Predictions:
    return whole.earlier(horizon).take(rows)


@dataclass(eq=False)
class View:
    """One model, judged on one block of masses."""

    predictions: Predictions
    masses: Masses
    options: Options = Options()
    #: The model was fitted on these rows, so its calibration tests lose degrees of freedom.
    fitted_here: bool = False
    #: The same model on the sample itself, which fixes knots and starts fits warm.
    sample: "View | None" = None
    #: Where choices such as the best cut points are made, if not on these masses.
    training: "View | None" = None
    cache: dict[Any, Any] = field(default_factory=dict)

    @property
    def p(self) -> Array:
        return self.predictions.values

    @property
    def cohort(self) -> Cohort:
        return self.masses.cohort

    @property
    def tolerance(self) -> float:
        return EXACT if self.sample is None else FOR_RESAMPLES


@dataclass(frozen=True)
class Nesting:
    """The tests of the terms that one fitted model adds to another."""

    df: int
    #: None where weights or clusters make it invalid.
    likelihood_ratio: Array | float | None
    wald: Array | float
    #: The degrees of freedom of a sandwich variance; NaN if too few units carry it.
    units_df: float = np.inf
    #: Those of the Wald test, if not `df`: under competing risks it concerns one cause.
    wald_df: int | None = None
    #: What stands in the Wald test's row, which may be a score test.
    wald_method: str = "chi-square"
    #: Otherwise the likelihood ratio is summed over causes, and is given only on request.
    ratio_is_the_test: bool = True
    ratio_method: str = "chi-square"
    #: Pooled over imputed sets, each statistic is `df` times an F with this second df.
    ratio_denominator: float = np.inf
    wald_denominator: float = np.inf

    @property
    def test(self) -> str:
        """The id of the one that a verdict rests on."""
        by_ratio = self.likelihood_ratio is not None and self.ratio_is_the_test
        return "lr_test" if by_ratio else "wald_test"


@dataclass(eq=False)
class Change:
    """From one model's predictions to another's: what a pair has that no masses affect."""

    new: Predictions
    old: Predictions
    options: Options
    cache: dict[Any, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Pair:
    """A model and its reference, on the same masses."""

    model: View
    reference: View
    nesting: Nesting | None = None
    #: Neither model was fitted from a formula on these rows.
    supplied: bool = True
    cache: dict[Any, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.change = Change(self.model.predictions, self.reference.predictions, self.options)

    @property
    def masses(self) -> Masses:
        return self.model.masses

    @property
    def options(self) -> Options:
        return self.model.options

    @property
    def cohort(self) -> Cohort:
        return self.masses.cohort


@shared
def ranking(predictions: Predictions) -> Ranking:
    """The order of the predictions."""
    return rank(predictions.values)


@shared
def categories(predictions: Predictions, cuts: tuple[float, ...]) -> Array:
    """Each row's category from 0. A value on a cut belongs above it."""
    return edges_reached(predictions.values, lowered(cuts))


def lowered(cuts: tuple[float, ...]) -> Array:
    """The least values that count as on the cuts."""
    edges = np.array(cuts, float)
    return edges - np.abs(edges) * _ON_THE_CUT


@shared
def inner_risks(predictions: Predictions) -> Array:
    """The risks, with any 0 or 1 moved inward by half the least other distance from 0 or 1."""
    risks = predictions.values
    if risks.min() > 0 and risks.max() < 1:
        return risks
    distance = np.minimum(risks, 1 - risks)
    step = np.where(distance > 0, distance, 0.5).min(axis=1, keepdims=True) / 2
    return np.where(risks == 0, step, np.where(risks == 1, 1 - np.maximum(step, 2**-53), risks))


@shared
def logits(predictions: Predictions) -> Array:
    """The log odds of the risks."""
    risks = inner_risks(predictions)
    odds = 1 - risks
    return np.log(np.divide(risks, odds, out=odds), out=odds)


def quantiles_of(view: View, values: Array, shares: Array) -> Array:
    """Weighted quantiles of a block of values that rise with the predictions: (block, shares)."""
    orders = ranking(view.predictions).order
    weights = view.masses.w[0] if view.cohort.weighted else None
    return np.array(
        [quantiles(row, order, weights, shares) for row, order in zip(values, orders, strict=True)]
    )
