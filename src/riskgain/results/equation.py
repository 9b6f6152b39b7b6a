"""A result's model, written as an equation."""

from riskgain.cohort import checks
from riskgain.errors import InputError, suggestion
from riskgain.formulas.syntax import written_number
from riskgain.models.equations import WITH_EQUATION, equation_of
from riskgain.models.saving import coding_of
from riskgain.records import Record
from riskgain.records.saved_fit import SavedFit
from riskgain.results.refusals import checking, refuse_without_models, why_unsaved


def equation(record: Record, name: str | None, horizon: float | None, digits: int | None) -> str:
    """The equation of one of a record's models."""
    is_learner = any((model.name, model.kind) == (name, "estimator") for model in record.models)
    refuse_without_models(record, record.fits or is_learner)
    if digits is not None:
        digits = checks.whole_number("digits", digits, 1)
    written = [fit.name for fit in record.fits if fit.kind != "column"]
    if name is None and not written:
        raise InputError("No model of this result has an equation. Fit one with models=.")
    if name is None and len(written) != 1:
        raise InputError(f"Name the model. {suggestion('', written)}")
    name = written[0] if name is None else name
    saved = next((fit for fit in record.fits if fit.name == name), None)
    if reason := _why_no_equation(record, name, saved):
        raise InputError(f"{name!r} has no equation: {reason}.")
    assert saved is not None
    if horizon is not None and horizon not in saved.horizons:
        held = ", ".join(map(written_number, saved.horizons))
        remedy = f"Choose from: {held}." if held else "Leave horizon= out."
        raise InputError(f"{name!r} has no risk at the horizon {horizon!r}. {remedy}")
    if saved.kind == "equation":
        if digits is not None:
            raise InputError(f"{name!r} was supplied, and is given back whole. Leave digits= out.")
        return saved.equation or ""
    with checking(name):
        place = -1 if horizon is None else saved.horizons.index(horizon)
        return equation_of(saved, coding_of(saved), place, digits)


def _why_no_equation(record: Record, name: str, saved: SavedFit | None) -> str | None:
    if saved is None:
        return why_unsaved(record, name)
    if saved.kind == "column":
        return "it is a supplied column"
    if saved.kind == "cause_specific":
        return (
            "the risk from cause-specific models is an integral over time. Use predict, or fit a "
            'Fine–Gray model: competing="fine-gray" (--competing fine-gray)'
        )
    if saved.groups:
        return "it gives a chance for each group, and not one risk. Use predict"
    if saved.kind in WITH_EQUATION and saved.kind != "logistic" and not saved.horizons:
        return "a risk needs the time that it is for. Run compare with horizon="
    return None
