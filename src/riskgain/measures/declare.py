"""Declaring a measure. The declaration gives it intervals, optimism correction, every outcome
type that has masses, a place in the report and its line in the reference."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from riskgain.measures.views import Options, Pair, View
from riskgain.numerics.jit import Array
from riskgain.records.parts import Part

FAMILIES = (
    "discrimination",
    "groups",
    "overall",
    "calibration",
    "utility",
    "impact",
    "tests",
    "reclassification",
    "predictiveness",
)
UNBOUNDED = (-np.inf, np.inf)


class Point(NamedTuple):
    """One of the values that a measure gives."""

    part: Part | None = None
    at: float | None = None
    group: str | None = None


class Need(NamedTuple):
    """Something a measure requires of each model (or of the pair), and how to say so."""

    met: Callable[[Any], bool]
    description: str
    of_pair: bool = False


RISKS = Need(lambda view: view.predictions.is_risk, "risks, not scores")
HORIZON = Need(
    lambda view: view.cohort.time is None or view.cohort.horizon is not None, "a horizon"
)
TIMES = Need(lambda view: view.cohort.time is not None, "a time-to-event outcome")
CUTS = Need(lambda view: len(view.options.cuts) > 0, "cuts")


def single(subject: Any) -> list[Point]:
    return [Point()]


def at_cuts(view: View) -> list[Point]:
    return [Point(at=cut) for cut in view.options.cuts]


def with_parts(pair: Pair) -> list[Point]:
    return [Point(), Point(Part.EVENTS), Point(Part.NONEVENTS)]


@dataclass(eq=False, kw_only=True)
class Measure:
    """A declaration, used as a decorator on the function that computes the measure.

    The function's name is the measure's id unless one is given, and its docstring the definition.
    It takes a `View`, or a `Pair` if `pair` is set, and returns (block,) or (block, points) values,
    NaN where undefined. A test returns its chi-square and degrees of freedom, as (block, 2).
    """

    label: str
    meaning: str
    family: str
    id: str = ""
    kind: Literal["estimate", "test", "description", "curve"] = "estimate"
    better: Literal["higher", "lower"] | None = "higher"
    range: tuple[float, float] | Callable[[Options], tuple[float, float]] = (0, 1)
    needs: tuple[Need, ...] = (RISKS, HORIZON)
    points: Callable[[Any], list[Point]] = single
    #: Whether it is computed by default, which may depend on the subject.
    standard: bool | Callable[[Any], bool] = True
    pair: bool = False
    #: A pair's test that is run once for each of the two models.
    both_ways: bool = False
    for_groups: bool = False
    #: Two models' values have a difference.
    comparable: bool = True
    #: The interval of one model's value: none, Wilson's for a proportion, or on the logit scale.
    interval: Literal["normal", "logit", "wilson", "none"] = "normal"
    #: Which of a curve's intervals are drawn. Others are spared their closed form at every point.
    band: Literal["all", "difference", "none"] = "all"
    #: Variances within events and non-events (or groups) have the divisor n - 1.
    unbiased: bool = False
    #: It makes a choice on the data unless `cuts` make it, so even a supplied score is optimistic.
    tuned: bool = False
    #: A pair's value is tested against 0.
    has_test: bool = True
    #: It is computed as its reciprocal, which stays finite, and is inverted only for its rows.
    reciprocal: bool = False
    #: Its usual test is valid only for risks known to be held out.
    fragile_test: bool = False
    #: Even corrected, its interval misleads for nested models.
    fragile_interval: bool = False
    #: It is computed on recalibrated risks, and cannot fall under 0.
    recalibrated: bool = False
    #: It rests on the extreme risks, whose outcomes censoring may hide from every resample.
    extreme: bool = False
    #: The fields of `Options` that its array function takes.
    options: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    #: The name of the closed-form standard error.
    method: str = "influence function"
    #: Each row's influence on the value at a point: (block, n).
    influence: Callable[[Any, int], Array] | None = None
    #: That on the difference of two views, where it is quicker than each in turn.
    difference_influence: Callable[[View, View, int], Array] | None = None
    #: A standard error by a formula of its own: (block,).
    standard_error: Callable[[Any], Array] | None = None
    #: What the reader should know of the value on the sample.
    note: Callable[[Any], str | None] | None = None
    definition: str = ""
    compute: Callable[[Any], Array] = field(init=False)

    def __call__(self, compute: Callable[[Any], Array]) -> "Measure":
        self.compute = compute
        self.id = self.id or compute.__name__
        self.definition = self.definition or inspect.cleandoc(compute.__doc__ or "")
        REGISTRY[self.id, self.for_groups] = self
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _registered, (self.id, self.for_groups)

    def id_of(self, part: Part | None) -> str:
        """The id of the rows of its total, or of one of its parts."""
        return part.of(self.id) if part else self.id

    def values(self, subject: View | Pair) -> Array:
        """The values as (block, points)."""
        with np.errstate(all="ignore"):
            values = self.compute(subject)
        values = np.where(np.isfinite(values), values, np.nan)
        return values[:, None] if values.ndim == 1 else values

    @property
    def closed_form(self) -> bool:
        return self.influence is not None or self.standard_error is not None

    @property
    def follows_coefficients(self) -> bool:
        """Whether chance in the coefficients moves it. What fitting optimises barely moves."""
        return self.fragile_test or self.interval == "wilson"

    def bounds(self, options: Options, point: Point, difference: bool) -> tuple[float, float]:
        """The range of one of its values, or of a difference between two."""
        low, high = self.range(options) if callable(self.range) else self.range
        if difference:
            return low - high, high - low
        return (low / 2, high / 2) if point.part else (low, high)

    def lacks(self, subject: View | Pair) -> str | None:
        """What it needs and this model or pair does not have."""
        views = [subject.model, subject.reference] if isinstance(subject, Pair) else [subject]
        for need in self.needs:
            if not all(map(need.met, [subject] if need.of_pair else views)):
                return need.description
        return None


REGISTRY: dict[tuple[str, bool], Measure] = {}


def _registered(measure_id: str, for_groups: bool) -> Measure:
    return REGISTRY[measure_id, for_groups]
