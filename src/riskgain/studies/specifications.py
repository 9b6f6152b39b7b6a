"""From what the user gave as risks=, scores= and models= to the models' specifications."""

from typing import Any

from riskgain.cohort.coding import COMPETING
from riskgain.cohort.outcomes import Groups
from riskgain.cohort.selection import Design
from riskgain.errors import InputError, check_limit
from riskgain.formulas.tokens import split_name
from riskgain.models.learner import Learner, is_estimator
from riskgain.models.panel.regression import PanelRegression
from riskgain.models.regression import Regression
from riskgain.models.specification import Specification
from riskgain.models.supplied import Supplied, SuppliedColumn, SuppliedEquation
from riskgain.studies.inputs import Data, by_name, column_label, refuse_repeats
from riskgain.validation.site_checks import refuse_site_as_predictor


def specifications_of(
    risks: Any, scores: Any, models: Any, judged: Data, training: Data, seed: int
) -> list[Specification]:
    """The supplied models, read in the judged table; then those to fit on the training one."""
    named_risks = [_named(name, value, judged) for name, value in by_name("risks", risks)]
    given = named_risks, by_name("scores", scores), by_name("models", models)
    names = [name for pairs in given for name, _ in pairs]
    if not names:
        raise InputError(
            "Give something to evaluate: risks=, scores= or models= (--risk, --score, --model)."
        )
    refuse_repeats("models", names)
    check_limit("models", len(names), "To screen many markers, use markers.")
    supplied = [_supplied(name, value, judged, is_risk=True) for name, value in given[0]]
    supplied += [_supplied(name, value, judged, is_risk=False) for name, value in given[1]]
    training.equations = {m.name: m.equation for m in supplied if isinstance(m, SuppliedEquation)}
    taken = [model.columns[0] for model in supplied if isinstance(model, SuppliedColumn)]
    return [*supplied, *(_to_fit(name, value, training, taken, seed) for name, value in given[2])]


def refuse_mismatches(specifications: list[Specification], design: Design) -> None:
    """Refuse models that cannot describe this outcome."""
    supplied = [model for model in specifications if isinstance(model, Supplied)]
    has_risks = any(model.is_risk for model in supplied)
    has_fitted = any(model.learns for model in specifications)
    if isinstance(design.outcome, Groups) and design.outcome.unordered and supplied:
        raise InputError("A score needs groups in order. Leave out unordered, or use formulas.")
    if has_risks and design.labels:
        raise InputError("One risk cannot describe several groups. Give it as scores= (--score).")
    if design.site:
        refuse_site_as_predictor(specifications, design.site.column)
    for model in specifications:
        if design.matched and model.flexible:
            raise InputError(
                f"matched= fits plain formulas by conditional logistic regression, and "
                f"{model.name!r} is not one. Use one, or give the sampling weights as weights=."
            )
    if design.time is None:
        return
    if has_risks and len(design.horizons) > 1:
        raise InputError(
            "A supplied risk belongs to one horizon. Give one, or give the columns as scores= "
            "(--score)."
        )
    competing = (design.coded.codes == COMPETING).any()
    if not design.horizons and (has_risks or (has_fitted and competing)):
        raise InputError(
            "Risks need the time that they are for: give horizon= (--horizon). Scores need none."
        )
    has_panel = any(isinstance(model, PanelRegression) for model in specifications)
    if has_panel and getattr(design.outcome, "competing", None) == "cause-specific":
        raise InputError(
            "competing='cause-specific' cannot go with lasso(), ridge() or best(), which choose "
            "markers for the event's own risk by Fine–Gray. Leave it out."
        )
    if not has_fitted:
        for option in ("fit_until", "competing"):
            if getattr(design.outcome, option) is not None:
                raise InputError(
                    f"{option}= says how formulas are fitted, and there are none. Leave it out."
                )


def _named(name: str, given: Any, data: Data) -> tuple[str, Any]:
    """A risk that is listed as "name = equation", as the command line has it."""
    if isinstance(given, str) and given == name and given not in data.table.names:
        return split_name(given)
    return name, given


def _supplied(name: str, given: Any, data: Data, is_risk: bool) -> Supplied:
    if is_risk and isinstance(given, str) and (equation := data.equation(given)):
        return SuppliedEquation(name, equation)
    column = data.table.resolve(given) if isinstance(given, str) else data.add(name, given)
    if column in data.outcome_names:
        raise InputError(f"{column!r} is the outcome itself, and cannot predict it.")
    return SuppliedColumn(name, column_label(given) or "", column, is_risk)


def _to_fit(name: str, given: Any, data: Data, supplied: list[str], seed: int) -> Specification:
    if isinstance(given, str):
        formula = data.formula(given)
        if formula.panel:
            return PanelRegression(name, formula, data.table.column, seed)
        return Regression(name, formula)
    estimator, inputs = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    if isinstance(estimator, type):
        raise InputError(
            f"The model {name!r} is a class. Give an instance: {estimator.__name__}()."
        )
    if not is_estimator(estimator):
        raise InputError(
            f"The model {name!r} must be a formula, a classifier with fit and predict_proba, or "
            f"(classifier, columns), but got {type(estimator).__name__}."
        )
    if isinstance(inputs, str):
        formula = data.formula(inputs).without_special_terms("to a learner")
        return Learner(name, estimator, formula, seed)
    return Learner(name, estimator, _learner_columns(name, inputs, data, supplied), seed)


def _learner_columns(name: str, listed: Any, data: Data, supplied: list[str]) -> list[str]:
    if listed is None:
        if not data.outcome_names:
            raise InputError(
                f"With the outcome as an array, give {name!r} as (classifier, columns)."
            )
        taken = {*data.names_of("outcome", "weights", "cluster", "site", "matched"), *supplied}
        return [column for column in data.table.names if column not in taken]
    columns = [data.table.resolve(column) for column in listed]
    for leaked in set(columns) & set(data.outcome_names):
        raise InputError(
            f"The columns of {name!r} include {leaked!r}, the outcome itself. Leave it out."
        )
    return columns
