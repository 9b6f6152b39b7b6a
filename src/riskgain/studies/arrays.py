"""Arrays in, one `Estimate` out: what the public function of each measure runs."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.outcomes import Groups, as_outcome
from riskgain.cohort.selection import Design, Selection, design_inputs
from riskgain.errors import InputError
from riskgain.inference.analysis import Contrast, Model, Slot
from riskgain.inference.estimation import Inference
from riskgain.measures import catalogue
from riskgain.measures.declare import HORIZON, RISKS, Measure
from riskgain.measures.views import NEGLIGIBLE, Options, Predictions
from riskgain.numerics.jit import Array
from riskgain.records import Estimate
from riskgain.records.estimate import Parts
from riskgain.results import rows
from riskgain.studies.setup import inputs
from riskgain.studies.setup.policy import with_policy
from riskgain.tables.columns import as_columns
from riskgain.validation import request, thresholds
from riskgain.validation.panels import prepare

Function = TypeVar("Function", bound=Callable[..., Estimate])


def checked(function: Function) -> Function:
    """Where Python would raise a bare TypeError over an option, say what the measure takes."""
    name, parameters = function.__name__, inspect.signature(function).parameters
    options = [each.name for each in parameters.values() if each.kind is each.KEYWORD_ONLY]

    @wraps(function)
    def call(*arrays: Any, **given: Any) -> Estimate:
        for option in given.keys() - parameters.keys():
            raise InputError(
                f"{option}= does not apply to {name}, which takes: {', '.join(options)}."
            )
        # `evaluate` explains what a missing reference is for.
        if "reference" in parameters:
            given.setdefault("reference", None)
        return function(*arrays, **given)

    call.__module__ = "riskgain"
    return cast(Function, call)


def declarations(measure_id: str) -> list[Measure]:
    """A measure as declared for groups, for the other outcomes, or for both."""
    return [found[measure_id] for found in map(catalogue, (False, True)) if measure_id in found]


def evaluate(measure_id: str, arguments: Mapping[str, Any]) -> Estimate:
    """One measure of the arguments of its public function."""
    given = dict(arguments)
    outcome, declared = as_outcome(given.pop("outcome")), declarations(measure_id)
    suited = [each for each in declared if each.for_groups == isinstance(outcome, Groups)]
    if not suited:
        needed = (
            "rg.Groups(labels, order=[...])" if declared[0].for_groups else "binary or rg.Survival"
        )
        raise InputError(f"The outcome of {measure_id} must be {needed}.")
    arrays = {"reference": given.pop("reference", None), "risk": given.pop("risk")}
    return _evaluate(suited[0], outcome, arrays, given)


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
    arrays = arrays if paired else {"risk": arrays["risk"]}
    by_group = (measure.for_groups and measure.family != "groups") or measure.id == "pdi"
    predictors = _chance_columns(arrays, outcome) if by_group else arrays
    as_risks = RISKS in measure.needs or by_group
    design, selection, values = select_arrays(
        outcome,
        predictors,
        as_risks,
        given.get("prevalence"),
        weights=given.get("weights"),
        cluster=given.get("cluster"),
    )
    if len(design.horizons) > 1:
        raise InputError(f"{measure.id} gives one estimate. For several horizons, use compare.")
    models = {
        name: Model(
            _predictions(name, values, as_risks, design),
            fitted_here=checks.flag("fitted_here", given.get("fitted_here")),
        )
        for name in arrays
    }
    contrasts = [Contrast("risk", "reference")] if paired else []
    prepared = prepare(
        design,
        selection,
        models,
        contrasts,
        _cuts(measure, given),
        _options(measure, given),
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
    notes = left_out(design, selection)
    notes += [note for column in design.columns.values() for note in sorted(column.notes)]
    if prepared.cuts_from == "default":
        notes.insert(0, thresholds.DEFAULT_CUTS)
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
    if not selection.missing:
        return []
    costs = ", ".join(f"{name} {count:,}" for name, count in selection.missing.items())
    return [f"Left out for missing values: {design.size - len(selection.cohort):,} rows ({costs})."]


def _chance_columns(arrays: dict[str, Any], outcome: Groups) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, matrix in arrays.items():
        if np.ndim(matrix) != 2 or (
            outcome.order is not None and np.shape(matrix)[1] != len(outcome.order)
        ):
            raise InputError(
                f"With groups, {name} needs a column of chances for each group, in their order."
            )
        table = matrix.iloc if hasattr(matrix, "iloc") else np.ma.asarray(matrix)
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


def _options(measure: Measure, given: dict[str, Any]) -> Options:
    if measure.id == "detection_rate":
        return Options(at_specificity=checks.proportion("specificity", given["specificity"]))
    chosen: dict[str, Any] = {
        name: checks.flag(name, given[name])
        for name in ("recalibrate", "standardize")
        if name in given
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
    return with_policy(Options(**chosen), given.get("test_if"), given.get("risk_reduction"))
