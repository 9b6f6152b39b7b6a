"""Results saved in format 1. Every other field that format 2 adds has a default."""

from typing import Any

_APPARENT = (
    "These values are from the patients that the models were fitted on: expect less in others."
)
_STANDING = {
    "assumed held-out": "This assumes that the models were not built on these patients.",
    "corrected": "These values estimate what to expect in new patients (corrected for optimism).",
    "apparent": _APPARENT,
    "fitted-here": _APPARENT,
    "external": "These values are from other patients than the models were fitted on.",
    "cross-validated": "Each patient's risk is from models fitted without them (cross-validation).",
}
_METHODS = {
    "held-out": "The predictions were stated to come from models that had not seen these patients.",
    "assumed held-out": (
        "Any model behind the predictions was assumed not to have seen these patients."
    ),
    "fitted-here": (
        "The predictions came from models fitted to these patients, so all values are apparent "
        "and differences were not tested."
    ),
    "corrected": (
        "Estimates were corrected for optimism by Harrell's bootstrap, with every model fitted "
        "again in each resample."
    ),
    "apparent": "Models were fitted and evaluated on the same patients, without correction.",
    "external": "Models were fitted on one data set and evaluated on another.",
    "cross-validated": (
        "All models shared the same cross-validation folds. Intervals leave out the variation "
        "from training."
    ),
}
_OPTIMISM = (
    "Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models: issues in developing "
    "models, evaluating assumptions and adequacy, and measuring and reducing errors. "
    "Stat Med 15:361–387."
)


def upgraded(document: dict[str, Any]) -> dict[str, Any]:
    """The document in format 2. Format 1 named its validation in the settings, without words."""
    scheme = document["settings"].get("validation")
    if scheme not in _METHODS:
        return document
    validation = {
        "id": scheme,
        "standing": _STANDING.get(scheme, ""),
        "methods": [_METHODS[scheme]],
        "sources": [_OPTIMISM] if scheme == "corrected" else [],
    }
    return {**document, "validation": validation}
