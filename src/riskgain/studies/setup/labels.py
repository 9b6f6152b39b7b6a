"""`labels=`: the user's own words for columns and models."""

from collections.abc import Collection, Mapping

from riskgain.errors import InputError
from riskgain.studies.setup.inputs import Data


def checked_labels(
    labels: Mapping[str, str] | None, data: Data, models: Collection[str] = ()
) -> dict[str, str] | None:
    """The labels, each under its model's name or its column's own spelling."""
    if labels is None:
        return None
    if not isinstance(labels, Mapping):
        raise InputError("labels= takes a mapping, such as {'crp': 'C-reactive protein'}.")
    checked: dict[str, str] = {}
    for name, text in labels.items():
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"The label of {name!r} is {text!r}. Give the words to show for it.")
        try:
            key = name if name in models else data.table.resolve(name)
        except InputError as error:
            raise InputError(f"labels= (--label) takes columns and models. {error}") from None
        if key in checked:
            raise InputError(f"labels= (--label) names {key!r} twice. Give it one label.")
        checked[key] = text.strip()
    return checked or None
