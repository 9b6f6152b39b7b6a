"""Table 1: the analysed patients' characteristics, by outcome.

No figure in it rests on fewer than five patients, or lets such a figure be worked out.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from riskgain.cohort.coding import NO_EVENT
from riskgain.cohort.cohort import Cohort
from riskgain.cohort.patients import Patients
from riskgain.errors import InputError
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.jit import Array
from riskgain.records import Table
from riskgain.tables.columns import Column

Entry = dict[str, Any]

_QUARTILES = {"lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75}
_COLUMNS = [
    *("sample", "kind", "variable", "level", "group", "n", "missing", "share"),
    *("mean", "sd", "median", "lower_quartile", "upper_quartile"),
]
MOST_VARIABLES = 40
_MOST_LEVELS = 20
#: Whole numbers with no more values than this, such as a stage, are counted and not averaged.
_MOST_CODES = 5


def characteristics(samples: Mapping[str, Patients], columns: Iterable[str]) -> Table:
    """The table of each sample ("analysed", or "training" and "test"), as it was observed."""
    names = list(dict.fromkeys(columns))[:MOST_VARIABLES]
    entries = [
        {"sample": sample} | entry
        for sample, patients in samples.items()
        for entry in _describe(patients, names)
    ]
    return Table("characteristics", _COLUMNS, [list(map(entry.get, _COLUMNS)) for entry in entries])


def _describe(patients: Patients, names: list[str]) -> Iterator[Entry]:
    cohort = patients.cohort
    groups = _outcome_groups(cohort)
    sizes = {"all": len(cohort)} | {group: len(rows) for group, rows in groups.items()}
    for group, size in sizes.items():
        yield {"kind": "patients", "variable": "patients", "group": group, "n": size, "missing": 0}
    for name in names:
        try:
            column = patients.rows.column(name)
        except InputError:
            # A supplied risk, or a column of subgroups, need not be in the training table.
            continue
        for entry in _variable(column, patients, groups):
            yield entry | {"variable": name}
    if cohort.time is not None:
        for entry in _numbers(cohort.time, groups):
            yield entry | {"kind": "time", "variable": "time"}
        follow_up = {"kind": "follow-up", "variable": "follow-up", "group": "all"}
        yield follow_up | {"n": len(cohort), "missing": 0, "median": _median_follow_up(cohort)}


def _outcome_groups(cohort: Cohort) -> dict[str, Array]:
    """The places of the rows with each outcome, at the horizon if there is one."""
    if cohort.labels:
        masks = {f"group {name}": cohort.codes == code for code, name in enumerate(cohort.labels)}
    else:
        masks = {
            "event": cohort.failed,
            "competing event": cohort.competing,
            "no event": ~(cohort.failed | cohort.competing | cohort.lost),
            "censored": cohort.lost,
        }
    return {group: np.flatnonzero(mask) for group, mask in masks.items() if mask.any()}


def _variable(column: Column, patients: Patients, groups: dict[str, Array]) -> Iterator[Entry]:
    if not _is_text(column):
        values = patients.rows.take(column.numbers())
        if not _is_a_code(values):
            return _numbers(values, groups)
    levels = column.levels()
    return _categories(patients.rows.take(levels.codes), levels.labels, groups)


def _is_text(column: Column) -> bool:
    try:
        return column.is_categorical()
    except InputError:
        # Numbers among words, which a model can only have taken as categories.
        return True


def _is_a_code(values: Array) -> bool:
    known = values[~np.isnan(values)]
    # The first rows settle it for a measurement, without a sort of the whole column.
    if len(np.unique(known[:100])) > _MOST_CODES:
        return False
    codes = np.unique(known)
    whole = bool((codes == np.round(codes)).all())
    return whole and len(codes) <= _MOST_CODES and len(known) >= FEWEST * len(codes)


def _categories(codes: Array, labels: list[str], groups: dict[str, Array]) -> Iterator[Entry]:
    parts = {"all": codes} | {group: codes[rows] for group, rows in groups.items()}
    counts = {
        group: np.bincount(part.astype(np.intp) + 1, minlength=len(labels) + 1).tolist()
        for group, part in parts.items()
    }
    present = [level for level in range(len(labels)) if counts["all"][level + 1]]
    if len(present) > _MOST_LEVELS:
        for group, (missing, *found) in counts.items():
            yield {"kind": "many categories", "group": group, "n": sum(found), "missing": missing}
        return
    for level in present:
        for group, (missing, *found) in counts.items():
            entry = {"kind": "category", "level": labels[level], "group": group, "n": found[level]}
            share = found[level] / sum(found) if any(found) else None
            yield entry | {"missing": missing, "share": share}


def _numbers(values: Array, groups: dict[str, Array]) -> Iterator[Entry]:
    parts = {"all": values} | {group: values[rows] for group, rows in groups.items()}
    known = {group: part[~np.isnan(part)] for group, part in parts.items()}
    withheld = _withheld({group: len(known[group]) for group in groups})
    for group, part in parts.items():
        size = len(known[group])
        entry = {"kind": "number", "group": group, "n": size, "missing": len(part) - size}
        yield entry | ({} if size < FEWEST or group in withheld else _summary(known[group]))


def _withheld(sizes: dict[str, int]) -> set[str]:
    """The groups too small to describe; and one more, if the total would give them away."""
    small = {group for group, size in sizes.items() if size < FEWEST}
    others = sorted(sizes.keys() - small, key=lambda group: (sizes[group], group))
    if 0 < sum(sizes[group] for group in small) < FEWEST:
        small.update(others[:1])
    return small


def _summary(values: Array) -> Entry:
    summary = {"mean": float(values.mean()), "sd": float(values.std(ddof=1))}
    if len(values) >= 4 * FEWEST:
        ordered = np.sort(values)
        summary |= {
            name: _value_at(ordered, round(share * (len(values) - 1)))
            for name, share in _QUARTILES.items()
        }
    return summary


def _value_at(ordered: Array, place: int) -> float:
    """The value at a rank if five patients share it, or else the mean of the five around it."""
    value = ordered[place]
    if np.searchsorted(ordered, value, "right") - np.searchsorted(ordered, value) >= FEWEST:
        return float(value)
    start = min(max(place - FEWEST // 2, 0), len(ordered) - FEWEST)
    return float(ordered[start : start + FEWEST].mean())


def _median_follow_up(cohort: Cohort) -> float | None:
    """By the reverse Kaplan–Meier method: the time by which half would have been censored."""
    assert cohort.time is not None
    # Rows are in order of time with the censored last, so ties need no care.
    censored = np.flatnonzero(cohort.codes == NO_EVENT)
    reached = np.cumprod(1 - 1 / (len(cohort) - censored)) <= 0.5
    if len(censored) < FEWEST or not reached.any():
        return None
    return _value_at(cohort.time[censored], int(reached.argmax()))
