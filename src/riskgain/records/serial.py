"""A record to and from JSON."""

import json
from dataclasses import fields
from typing import Any

from riskgain.errors import InputError
from riskgain.records import format_1
from riskgain.records.estimate import Estimate
from riskgain.records.record import Curve, Record
from riskgain.records.typed import Mismatch, restorer

FORMAT = 2
#: The series that a figure cannot do without.
_SERIES = {
    "roc": ("false_positive", "sensitivity"),
    "calibration": ("predicted", "observed"),
    "calibration_groups": ("predicted", "observed"),
    "decision": ("threshold", "net_benefit", "treat_all"),
    "decision_gain": ("threshold", "difference"),
    "distribution": ("edges", "share"),
    "marker_distribution": ("edges", "share"),
    "predictiveness": ("quantile", "risk"),
    "marker_risk": ("marker", "risk"),
    "spline": ("value", "ratio"),
    "roc_surface": ("first", "second", "third"),
    "posterior": ("marker", "estimate"),
    "likelihood_ratio": ("marker", "estimate"),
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
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{name!r} is not a riskgain result. Give a file that was saved with the suffix .json."
        ) from error
    if version not in (1, FORMAT):
        raise InputError(
            f"{name!r} has format {version!r}, and this version reads format {FORMAT}. "
            "Upgrade riskgain to open it."
        )
    try:
        record: Record = restorer(Record)(document)
        _check_shapes(record)
    except Mismatch as error:
        raise damaged(name, str(error)) from error
    return record


def damaged(name: str, cause: str) -> InputError:
    return InputError(
        f"{name!r} is not a riskgain result as it was saved: {cause}. Run the study again, or "
        "upgrade riskgain if a later version saved it."
    )


def _check_shapes(record: Record) -> None:
    for table in record.tables:
        if any(len(row) != len(table.columns) for row in table.rows):
            raise Mismatch("has a row of the wrong length", f"the {table.kind!r} table")
    for curve in record.curves:
        _check_curve(curve)


def _check_curve(curve: Curve) -> None:
    what = f"the {curve.kind!r} curve"
    if lacking := set(_SERIES.get(curve.kind, ())) - curve.series.keys():
        raise Mismatch(f"lacks {min(lacking)!r}", what)
    # A histogram has one edge more than it has bins.
    lengths = {len(values) - (name == "edges") for name, values in curve.series.items()}
    if len(lengths) > 1:
        raise Mismatch("has series of different lengths", what)
    if curve.kind == "roc_surface" and lengths != {(curve.marks.get("size") or 0) ** 2}:
        raise Mismatch("does not fill its grid", what)
