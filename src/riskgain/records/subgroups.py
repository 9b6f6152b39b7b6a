"""Finding a subgroup by the name that a user would give it."""

from typing import Any

from riskgain.errors import InputError
from riskgain.records.record import Record


def subgroup_label(record: Record, wanted: Any) -> Any:
    """The label of a subgroup that was named by its level alone. Anything else is left as it is."""
    entries = [own for table in record.tables if table.kind == "subgroups" for own in table.dicts()]
    if wanted is None or any(entry["subgroup"] == str(wanted) for entry in entries):
        return wanted
    labels = [
        entry["subgroup"]
        for entry in entries
        if str(wanted) in (entry["level"], f"{entry['column']}={entry['level']}")
    ]
    if len(labels) > 1:
        raise InputError(f"Several columns have the level {wanted!r}. Choose from {labels}.")
    return labels[0] if labels else wanted
