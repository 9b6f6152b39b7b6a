"""From the Python objects in models=, risks= and scores= to their specifications."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from riskgain.cohort.coding import COMPETING
from riskgain.cohort.outcomes import Survival
from riskgain.cohort.patients import Rows
from riskgain.cohort.selection import Design
from riskgain.errors import InputError
from riskgain.formulas.patterns import matching
from riskgain.models.learners.estimators import libraries_of
from riskgain.models.learners.fitted import FittedObject, SuppliedModel
from riskgain.models.learners.learner import Learner
from riskgain.models.learners.libraries import Adapter, adapter_for, is_model
from riskgain.models.learners.running import CallGuard
from riskgain.studies.setup.inputs import Data
from riskgain.studies.setup.learner_columns import every_column, listed_columns


def split_inputs(given: Any) -> tuple[Any, Any]:
    """A model, and the columns or formula that came with it, if any."""
    return given if isinstance(given, tuple) and len(given) == 2 else (given, None)


def is_python_model(given: Any) -> bool:
    return is_model(split_inputs(given)[0])


def learner_of(name: str, given: Any, data: Data, reserved: Sequence[Any], seed: int) -> Learner:
    """A learner. `reserved` are the columns or values that it gets only if they are named."""
    estimator, inputs = split_inputs(given)
    _refuse_other_objects(name, estimator)
    horizons = data.design(None).horizons if isinstance(data.outcome, Survival) else []
    if isinstance(inputs, str):
        try:
            formula = data.formula(inputs)
        except InputError:
            if not matching(inputs, data.table.names):
                raise
            inputs = [inputs]
        else:
            formula = formula.without_special_terms("to a learner")
            return Learner(name, estimator, formula, seed, horizons)
    if inputs is None:
        columns, notes = every_column(name, data, reserved)
    else:
        columns, notes = listed_columns(name, inputs, data, reserved)
    return Learner(name, estimator, columns, seed, horizons, notes)


def _refuse_other_objects(name: str, estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(
            f"The model {name!r} is a class. Give an instance: {estimator.__name__}()."
        )
    for library in libraries_of(estimator) & {"lifelines", "statsmodels"}:
        raise InputError(
            f"The model {name!r} is from {library}, and cannot be fitted here. Give its formula "
            "as text; or, if it is fitted, give it in risks= to judge it as it is."
        )
    if not (hasattr(estimator, "fit") and is_model(estimator)):
        raise InputError(
            f"The model {name!r} must be a formula, a learner with fit and predict_proba (for "
            f"timed outcomes, predict), or (learner, columns), but got {type(estimator).__name__}."
        )


def supplied_model(
    name: str, given: Any, judged: Data, training: Data, as_risk: bool
) -> SuppliedModel:
    """A fitted model, whose predictions become columns of the tables."""
    model, listed = split_inputs(given)
    design = judged.design(None)
    if design.labels:
        raise InputError(
            f"The fitted model {name!r} needs a binary or timed outcome. For groups, give its "
            "predictions as values in scores=."
        )
    adapter = adapter_for(name, model, design, as_risk)
    if adapter.timed and as_risk and not design.horizons:
        raise InputError(
            f"{name!r} is a survival model, whose risks need the time that they are for: give "
            "rg.Survival with horizon=. In scores= it needs none."
        )
    fitted = FittedObject(adapter, CallGuard.of(name, model), *_inputs(adapter, listed, judged))
    keys = [*(f"{name} at {horizon:g}" for horizon in fitted.horizons[:-1]), name]
    while any(data.has(key) for data in (judged, training) for key in keys):
        keys = [f"{key} (predicted)" for key in keys]
    _add_predictions(fitted, keys, judged)
    if training is not judged:
        # Without them it cannot be recalibrated, which the result then says.
        with suppress(InputError):
            _add_predictions(fitted, keys, training)
    return SuppliedModel(name, fitted, keys, _notes(adapter, design))


def _inputs(adapter: Adapter, listed: Any, data: Data) -> tuple[list[str], list[str]]:
    """The table's columns for a model, and what the model calls them."""
    name, known = adapter.name, adapter.columns(data.table.names)
    if listed is not None:
        columns = listed_columns(name, [listed] if isinstance(listed, str) else listed, data, [])[0]
        if known is None or set(known) == set(columns):
            return known or columns, known or columns
        if len(known) == len(columns) and all(
            own == theirs or own not in known for own, theirs in zip(columns, known, strict=True)
        ):
            return columns, known
        raise InputError(
            f"The model {name!r} was fitted on {', '.join(map(repr, known[:20]))}. List a column "
            "for each of these, in that order."
        )
    if known is None:
        raise InputError(
            f"The model {name!r} does not know its columns' names. Give it as (model, [columns]), "
            "in the order that it was fitted on."
        )
    try:
        columns = list(map(data.table.resolve, known))
    except InputError as error:
        raise InputError(
            f"The model {name!r} needs the columns that it was fitted on. {error} Add the column, "
            "or list those that stand for them as (model, [columns])."
        ) from None
    for leaked in set(columns) & set(data.outcome_names):
        raise InputError(f"The model {name!r} was fitted on {leaked!r}, the outcome itself.")
    return columns, known


def _add_predictions(fitted: FittedObject, keys: list[str], data: Data) -> None:
    rows = Rows(data.column, None, len(data.table), frame=data.table.frame)
    for key, values in zip(keys, fitted.values(rows), strict=True):
        data.add(key, values)


def _notes(adapter: Adapter, design: Design) -> list[str]:
    name = adapter.name
    if not adapter.as_risk or design.time is None:
        return []
    if not adapter.timed:
        return [f"{name!r} is a classifier. Its chance was taken as the risk by the horizon."]
    if not (design.coded.codes == COMPETING).any():
        return []
    return [
        f"{name!r} knows no competing events. Its risk is one less its survival curve, which "
        "tends to overstate the cumulative incidence."
    ]
