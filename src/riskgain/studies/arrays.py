"""Arrays in, one `Estimate` out: the function that each measure's declaration gives."""

import inspect
from dataclasses import fields, replace
from typing import Any, Protocol, TypedDict, Unpack

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.outcomes import Groups, as_outcome
from riskgain.cohort.selection import Design, Selection, design_inputs
from riskgain.errors import InputError
from riskgain.inference.analysis import Contrast, Model, Slot
from riskgain.inference.estimation import Inference
from riskgain.measures import catalogue
from riskgain.measures.declare import CUTS, HORIZON, RISKS, Measure, at_cuts
from riskgain.measures.views import NEGLIGIBLE, Options, Predictions
from riskgain.numerics.jit import Array
from riskgain.records import Estimate
from riskgain.records.estimate import Parts
from riskgain.results import rows
from riskgain.studies import inputs
from riskgain.tables.columns import as_columns
from riskgain.validation import request, thresholds
from riskgain.validation.panels import prepare


class ArrayOptions(TypedDict, total=False):
    """The keywords of the array functions. Each takes those that its signature shows."""

    at: float
    cuts: Any
    weights: Any
    cluster: Any
    prevalence: Any
    bootstrap: int | None
    level: float
    seed: int
    n_jobs: int | None
    recalibrate: bool
    fitted_here: bool
    breaks: Any
    specificity: tuple[float, float]
    sensitivity: tuple[float, float]
    standardize: bool
    min_change: float
    event_value: float
    nonevent_value: float


class ArrayFunction(Protocol):
    def __call__(
        self, outcome: Any, risk: Any, *, reference: Any = None, **options: Unpack[ArrayOptions]
    ) -> Estimate: ...


_DEFAULTS = {field.name: field.default for field in fields(Options)} | {
    "cuts": None,
    "breaks": None,
    "fitted_here": False,
    "level": 0.95,
    "seed": 0,
}


def array_function(measure_id: str) -> ArrayFunction:
    """The public function of a declared measure."""
    declared = [found[measure_id] for found in map(catalogue, (False, True)) if measure_id in found]
    keywords = _keywords(declared[0])

    def function(outcome: Any, risk: Any, *, reference: Any = None, **options: Any) -> Estimate:
        for name in options.keys() - set(keywords):
            raise InputError(
                f"{name}= does not apply to {measure_id}, which takes: {', '.join(keywords)}."
            )
        outcome = as_outcome(outcome)
        suited = [m for m in declared if m.for_groups == isinstance(outcome, Groups)]
        if not suited:
            needed = (
                "rg.Groups(labels, order=[...])"
                if declared[0].for_groups
                else "binary or rg.Survival"
            )
            raise InputError(f"The outcome of {measure_id} must be {needed}.")
        given = {name: options.get(name, _DEFAULTS.get(name)) for name in keywords}
        return _evaluate(suited[0], outcome, {"reference": reference, "risk": risk}, given)

    parameters = list(inspect.signature(function).parameters.values())[:-1] + [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=_DEFAULTS.get(name),
            annotation=ArrayOptions.__annotations__[name],
        )
        for name in keywords
    ]
    vars(function)["__signature__"] = inspect.Signature(parameters, return_annotation=Estimate)
    function.__name__ = function.__qualname__ = measure_id
    function.__module__, function.__doc__ = "riskgain", _docstring(declared[0])
    return function


def _keywords(measure: Measure) -> list[str]:
    keywords = ["at"] * (measure.points is at_cuts) + ["cuts"] * (
        CUTS in measure.needs or measure.tuned
    )
    keywords += [*measure.options, "weights", "cluster", "prevalence"]
    if measure.kind != "test" and measure.interval != "none":
        keywords += ["bootstrap", "level", "seed", "n_jobs"]
    return keywords


def _docstring(measure: Measure) -> str:
    against = (
        "It needs a `reference`." if measure.pair else "With `reference`, gives `risk` minus it."
    )
    if measure.kind == "test":
        against = (
            "It tests `risk`"
            + ", in the table crossed with `reference`." * measure.pair
            + "." * (not measure.pair)
        )
    errors = (
        "in closed form, or by `bootstrap` resamples if given"
        if measure.closed_form
        else "by the bootstrap (1,000 resamples)"
    )
    paragraphs = [
        f"{measure.label}. {measure.meaning}",
        measure.definition,
        f"Higher values of `risk` must mean a worse outcome. {against}"
        + f" The interval is {errors}." * ("bootstrap" in _keywords(measure)),
        "Intervals and p-values assume that the models never saw these rows. For models fitted on "
        "them, pass the formulas to `compare`.",
        *measure.sources,
    ]
    return "\n\n".join(paragraphs)


def select_arrays(
    outcome: Any, predictors: dict[str, Any], as_risks: bool, prevalence: Any = None, **roles: Any
) -> tuple[Design, Selection, dict[str, Array]]:
    """Check and align arrays, and keep the complete rows."""
    described = design_inputs(outcome, **roles)
    columns = as_columns(described | predictors)
    design = Design(outcome, {role: columns[role] for role in described}, prevalence)
    read = checks.risks_of if as_risks else checks.scores_of
    values = {name: read(columns[name]) for name in predictors}
    selection = design.select({name: np.isnan(column) for name, column in values.items()})
    return design, selection, {name: selection.of(column) for name, column in values.items()}


def _evaluate(
    measure: Measure, outcome: Any, arrays: dict[str, Any], given: dict[str, Any]
) -> Estimate:
    paired = arrays["reference"] is not None
    if measure.pair and not paired:
        raise InputError(f"{measure.id} compares two models: give the old one as reference=.")
    if paired and measure.kind == "test" and not measure.pair:
        raise InputError(f"{measure.id} tests one model, so reference= cannot apply. Leave it out.")
    arrays = arrays if paired else {"risk": arrays["risk"]}
    by_group = (measure.for_groups and measure.family != "groups") or measure.id == "pdi"
    predictors = _chance_columns(arrays, outcome) if by_group else arrays
    as_risks = RISKS in measure.needs or by_group
    design, selection, values = select_arrays(
        outcome,
        predictors,
        as_risks,
        given["prevalence"],
        weights=given["weights"],
        cluster=given["cluster"],
    )
    if len(design.horizons) > 1:
        raise InputError(f"{measure.id} gives one estimate. For several horizons, use compare.")
    models = {
        name: Model(
            _predictions(name, values, as_risks, design), fitted_here=bool(given.get("fitted_here"))
        )
        for name in arrays
    }
    contrasts = [Contrast("risk", "reference")] * paired
    prepared = prepare(
        design,
        selection,
        models,
        contrasts,
        _cuts(measure, given),
        _options(given),
        test_censoring=HORIZON in measure.needs,
        with_cuts="cuts" in given,
    )
    analysis = prepared.analysis
    plan = inputs.resampling(
        given.get("bootstrap"),
        0 if measure.closed_form else 1000,
        given.get("seed", 0),
        given.get("n_jobs"),
    )
    level = checks.proportion("level", given.get("level", 0.95))
    inference = Inference(
        analysis,
        request.choose(analysis, [measure.id]),
        plan,
        level,
        prefer_resampling=plan.count > 0,
    )
    slot = Slot(analysis.panels[0], measure, "risk", "reference" if paired else None)
    notes = [thresholds.DEFAULT_CUTS] * (prepared.cuts_from == "default") + left_out(
        design, selection
    )
    total, *parts = (
        replace(row, note=" ".join(filter(None, [row.note, *notes])) or None)
        for row in rows.estimates(inference.findings[slot])
    )
    if parts and parts[0].measure == total.measure:
        raise InputError(
            f"{measure.id} has several values here, and this function gives one. Use compare."
        )
    return replace(total, parts=Parts(*parts)) if parts else total


def left_out(design: Design, selection: Selection) -> list[str]:
    """A sentence on the incomplete rows, if there are any."""
    costs = ", ".join(f"{name} {count:,}" for name, count in selection.missing.items())
    return [
        f"Left out for missing values: {design.size - len(selection.cohort):,} rows ({costs})."
    ] * bool(costs)


def _chance_columns(arrays: dict[str, Any], outcome: Groups) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, matrix in arrays.items():
        if np.ndim(matrix) != 2 or np.shape(matrix)[1] != len(outcome.order or ()):
            raise InputError(
                f"With groups, {name} needs a column of chances for each group, in their order."
            )
        table = matrix.iloc if hasattr(matrix, "iloc") else np.asarray(matrix)
        columns |= {f"{name}[:, {g}]": table[:, g] for g in range(np.shape(matrix)[1])}
    return columns


def _predictions(
    name: str, values: dict[str, Array], as_risks: bool, design: Design
) -> Predictions:
    if name in values:
        column = values[name]
        # As in `compare`, risks guide the test of censoring by their change in logit.
        timed_risks = design.time is not None and column.min() >= 0 and column.max() <= 1
        return Predictions(column[None], as_risks or bool(timed_risks))
    chances = np.array([values[f"{name}[:, {g}]"] for g in range(len(design.labels))])
    if (error := np.abs(chances.sum(axis=0) - 1)).max() > 1e-3:
        raise InputError(
            f"Each row of {name} must sum to 1, but one sums to "
            f"{chances[:, error.argmax()].sum():g}."
        )
    return Predictions((np.arange(len(chances)) @ chances)[None], False, chances[None])


def _cuts(measure: Measure, given: dict[str, Any]) -> Any:
    if "at" not in given:
        return given.get("cuts")
    if (given["at"] is None) == (given["cuts"] is None):
        raise InputError(f"{measure.id} needs one threshold, such as at=0.2.")
    return thresholds.fixed_cuts(given["cuts"] if given["at"] is None else given["at"], "at")


def _options(given: dict[str, Any]) -> Options:
    chosen: dict[str, Any] = {
        name: bool(given[name]) for name in ("recalibrate", "standardize") if name in given
    }
    for name in ("specificity", "sensitivity"):
        if given.get(name) is not None:
            span = chosen[name] = tuple(sorted(checks.numbers(name, given[name])))
            if len(span) != 2 or not 0 <= span[0] < span[1] <= 1:
                raise InputError(
                    f"{name} must be a range within 0 to 1, such as (0.8, 1), but got {span}."
                )
    if {"specificity", "sensitivity"} <= chosen.keys():
        raise InputError("Give a range of specificity or of sensitivity, not both.")
    for name in ("min_change", "event_value", "nonevent_value"):
        if given.get(name) is not None:
            chosen[name] = checks.number(name, given[name])
    if "min_change" in chosen:
        least = chosen["min_change"] and checks.proportion("min_change", chosen["min_change"])
        # A change of exactly the minimum counts, despite rounding.
        chosen["min_change"] = max(least * (1 - 1e-9), NEGLIGIBLE)
    if given.get("breaks") is not None:
        chosen["breaks"] = thresholds.fixed_cuts(given["breaks"], "breaks")
    return Options(**chosen)
