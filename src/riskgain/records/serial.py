"""A record to and from JSON."""

import json
from dataclasses import fields
from typing import Any

from riskgain.errors import InputError
from riskgain.records import format_1
from riskgain.records.estimate import Estimate
from riskgain.records.record import (
    Comparison,
    Curve,
    MeasureInfo,
    ModelInfo,
    Record,
    Sample,
    Table,
    Validation,
)

FORMAT = 2
_LISTS: dict[str, type] = {
    "rows": Estimate,
    "models": ModelInfo,
    "comparisons": Comparison,
    "tables": Table,
    "curves": Curve,
}


def to_json(record: Record) -> str:
    """The record as strict JSON."""
    document = {"format": FORMAT, **_plain(record)}
    return json.dumps(document, default=_plain, allow_nan=False, ensure_ascii=False) + "\n"


def _plain(part: Any) -> dict[str, Any]:
    if isinstance(part, Estimate):
        return part.to_dict()
    return {column.name: getattr(part, column.name) for column in fields(part)}


def from_json(content: str | bytes, name: str) -> Record:
    """The record that `to_json` wrote. `name` is the file's, for messages."""
    try:
        document = json.loads(content)
        version = document.pop("format")
        if version == 1:
            document = format_1.upgraded(document)
        if version in (1, FORMAT):
            parts = {key: [kind(**item) for item in document[key]] for key, kind in _LISTS.items()}
            measures = {key: MeasureInfo(**item) for key, item in document["measures"].items()}
            sample = document["sample"] and Sample(**document["sample"])
            validation = document.get("validation") and Validation(**document["validation"])
            training = document.get("training") and Sample(**document["training"])
            singles = {"sample": sample, "training": training, "validation": validation}
            return Record(**{**document, **parts, **singles, "measures": measures})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{name!r} is not a riskgain result. Give a file that was saved with the suffix .json."
        ) from error
    raise InputError(
        f"{name!r} has format {version!r}, and this version reads format {FORMAT}. "
        "Upgrade riskgain to open it."
    )
