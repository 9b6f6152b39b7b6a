"""From what the user gave as risks=, scores= and models= to the models' specifications."""

from collections.abc import Sequence
from typing import Any

from riskgain.errors import InputError, check_limit
from riskgain.formulas.equation import Equation
from riskgain.formulas.tokens import quoted_name, split_name
from riskgain.models.learners.fitted import SuppliedModel
from riskgain.models.panel.regression import PanelRegression
from riskgain.models.regression import Regression
from riskgain.models.specification import Specification
from riskgain.models.supplied import Supplied, SuppliedColumn, SuppliedEquation
from riskgain.studies.setup.inputs import Data, by_name, column_label, refuse_repeats
from riskgain.studies.setup.python_models import is_python_model, learner_of, supplied_model


def specifications_of(
    risks: Any,
    scores: Any,
    models: Any,
    judged: Data,
    training: Data,
    seed: int,
    others: Sequence[str] = (),
) -> list[Specification]:
    """The supplied models, read in the judged table; then those to fit on the training one.

    `others` are the columns that serve the imputation, and so are not a learner's unless named.
    """
    named_risks = [_named(name, value, judged) for name, value in by_name("risks", risks)]
    given = named_risks, by_name("scores", scores), by_name("models", models)
    names = [name for pairs in given for name, _ in pairs]
    if not names:
        raise InputError(
            "Give something to evaluate: risks=, scores= or models= (--risk, --score, --model)."
        )
    refuse_repeats("models", names)
    check_limit("models", len(names), "To screen many markers, use markers.")
    supplied = [_supplied(name, value, judged, training, True) for name, value in given[0]]
    supplied += [_supplied(name, value, judged, training, False) for name, value in given[1]]
    training.equations = {m.name: m.equation for m in supplied if isinstance(m, SuppliedEquation)}
    for model in supplied:
        if isinstance(model, SuppliedModel) and model.is_risk and training.has(model.columns[0]):
            training.equations[model.name] = Equation(quoted_name(model.columns[0]), [], str)
    taken = [value for _, value in (*given[0], *given[1]) if not is_python_model(value)]
    fitted = [_to_fit(name, value, training, [*taken, *others], seed) for name, value in given[2]]
    return [*supplied, *fitted]


def _named(name: str, given: Any, data: Data) -> tuple[str, Any]:
    """A risk that is listed as "name = equation", as the command line has it."""
    if isinstance(given, str) and given == name and given not in data.table.names:
        return split_name(given)
    return name, given


def _supplied(name: str, given: Any, data: Data, training: Data, is_risk: bool) -> Supplied:
    if is_python_model(given):
        return supplied_model(name, given, data, training, is_risk)
    if is_risk and isinstance(given, str) and (equation := data.equation(given)):
        return SuppliedEquation(name, equation)
    column = data.table.resolve(given) if isinstance(given, str) else data.add(name, given)
    if column in data.outcome_names:
        raise InputError(f"{column!r} is the outcome itself, and cannot predict it.")
    return SuppliedColumn(name, column_label(given) or "", column, is_risk)


def _to_fit(name: str, given: Any, data: Data, reserved: list[Any], seed: int) -> Specification:
    if isinstance(given, str):
        formula = data.formula(given)
        if formula.panel:
            return PanelRegression(name, formula, data.table.column, seed)
        return Regression(name, formula)
    return learner_of(name, given, data, reserved, seed)
