"""Why a result's model can give neither an equation nor a prediction."""

from collections.abc import Iterator
from contextlib import contextmanager

from riskgain.errors import InputError, suggestion
from riskgain.records import Record


def refuse_without_models(record: Record, held: object) -> None:
    if held:
        return
    if record.study != "compare":
        raise InputError(f"A result of {record.study} holds no model. Fit one with compare.")
    unsaved = ("risk", "score", "estimator", "conditional_logistic")
    if any(model.kind not in unsaved for model in record.models):
        raise InputError(
            "This result holds no model: it was saved in format 1, by riskgain 0.1.0, which kept "
            "only the coefficients. Run compare again."
        )
    name = record.models[0].name if record.models else ""
    raise InputError(f"This result holds no model. {name!r}: {why_unsaved(record, name)}.")


def why_unsaved(record: Record, name: str) -> str:
    kinds = {model.name: model.kind for model in record.models}
    if name not in kinds:
        raise InputError(f"There is no model {name!r}. {suggestion(str(name), kinds)}")
    if kinds[name] == "conditional_logistic":
        return "a fit within matched sets has no intercept, and so gives no risk"
    if kinds[name] == "score":
        return "it is a supplied score, which riskgain did not compute"
    if kinds[name] == "risk":
        return "it was supplied as values or as a Python object, and neither is saved"
    return "it is a Python object, and a saved result keeps only formulas and equations"


@contextmanager
def checking(name: str) -> Iterator[None]:
    """A saved file may have been edited."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, IndexError, TypeError, AttributeError) as error:
        raise InputError(
            f"The saved model {name!r} is damaged ({error}). Run compare and save it again."
        ) from error
