"""Table 1: the patients, by outcome."""

from collections.abc import Callable
from typing import Any

from riskgain.report import numbers
from riskgain.report.blocks import TextTable, text_tables
from riskgain.report.lookup import Lookup

Entry = dict[str, Any]
#: A label, and its cell for each outcome group.
TableLine = tuple[str, dict[str, str]]

_TITLES = {
    "analysed": "Characteristics of the patients, by outcome",
    "training": "Characteristics of the patients that the models were fitted on, by outcome",
    "test": "Characteristics of the patients that the models were judged on, by outcome",
}
_TOO_FEW = "–"


def characteristics(lookup: Lookup) -> list[TextTable]:
    """A table for each sample."""
    entries = lookup.entries("characteristics")
    return [
        table
        for sample in dict.fromkeys(entry["sample"] for entry in entries)
        for table in _table(lookup, sample, [e for e in entries if e["sample"] == sample])
    ]


def median_follow_up(lookup: Lookup) -> str:
    """That of the patients judged, by the reverse Kaplan–Meier method; empty if it is unknown."""
    medians = [e["median"] for e in lookup.entries("characteristics") if e["kind"] == "follow-up"]
    if not medians or medians[-1] is None:
        return ""
    return f"{numbers.plain(_in_shown_unit(lookup, medians[-1]), 3)} {_unit(lookup)}".strip()


def _in_years(lookup: Lookup) -> bool:
    """Follow-up is shown in years where the horizon is."""
    sample = lookup.record.sample
    return sample is not None and "year" in lookup.time(sample.horizon)


def _unit(lookup: Lookup) -> str:
    return "years" if _in_years(lookup) else lookup.unit or ""


def _in_shown_unit(lookup: Lookup, time: float | None) -> float | None:
    if time is None or lookup.unit is None or not _in_years(lookup):
        return time
    return time / numbers.IN_A_YEAR[lookup.unit]


def _table(lookup: Lookup, sample: str, entries: list[Entry]) -> list[TextTable]:
    groups = list(dict.fromkeys(entry["group"] for entry in entries))
    by_variable: dict[tuple[str, str, str | None], dict[str, Entry]] = {}
    for entry in entries:
        key = entry["kind"], entry["variable"], entry["level"]
        by_variable.setdefault(key, {})[entry["group"]] = entry
    lines: list[TableLine] = []
    for (kind, variable, level), cells in by_variable.items():
        name = lookup.named(variable)
        if any(other != variable and lookup.named(other) == name for _, other, _ in by_variable):
            name += f" ({variable})"
        lines += _lines(lookup, kind, name, level, cells)
        last_level = [key for key in by_variable if key[:2] == (kind, variable)][-1][2]
        if level == last_level and cells["all"]["missing"]:
            lines.append((f"{name}: missing", _each(cells, _missing)))
    columns = [
        (group[0].upper() + group[1:], [cells.get(group, "") for _, cells in lines])
        for group in groups
    ]
    labels = [("Characteristic", [label for label, _ in lines])]
    return text_tables(_TITLES[sample], labels, columns, _notes(lookup, entries, lines))


def _lines(
    lookup: Lookup, kind: str, name: str, level: str | None, cells: dict[str, Entry]
) -> list[TableLine]:
    unit = f" in {_unit(lookup)}" if _unit(lookup) else ""
    if kind == "patients":
        return [("Patients", _each(cells, lambda entry: numbers.count(entry["n"])))]
    if kind == "category":
        return [(f"{name}: {level}", _each(cells, _share))]
    if kind == "follow-up":
        median = numbers.plain(_in_shown_unit(lookup, cells["all"]["median"]), 3) or "n/a"
        return [(f"Median follow-up{unit}, reverse Kaplan–Meier", {"all": median})]
    if kind == "time":
        name = f"Time observed{unit}"
        figures = ("mean", "sd", "median", "lower_quartile", "upper_quartile")
        cells = {
            group: entry | {figure: _in_shown_unit(lookup, entry[figure]) for figure in figures}
            for group, entry in cells.items()
        }
    if kind == "many categories":
        return [(f"{name}: known", _each(cells, lambda entry: numbers.count(entry["n"])))]
    decimals = numbers.decimals_for_spread(cells["all"]["sd"])
    if not _has_quartiles(lookup, kind, cells["all"]["variable"]):
        return [(f"{name}, mean (SD)", _each(cells, lambda entry: _mean(entry, decimals)))]
    return [(f"{name}, median (IQR)", _each(cells, lambda entry: _median(entry, decimals)))]


def _has_quartiles(lookup: Lookup, kind: str, variable: str) -> bool:
    """Whether every group that is described has them, in both samples, so that all compare."""
    return all(
        entry["median"] is not None
        for entry in lookup.entries("characteristics")
        if (entry["kind"], entry["variable"]) == (kind, variable) and entry["mean"] is not None
    )


def _each(cells: dict[str, Entry], describe: Callable[[Entry], str]) -> dict[str, str]:
    return {group: describe(entry) for group, entry in cells.items()}


def _share(entry: Entry) -> str:
    share = numbers.percent(entry["share"], 0)
    return numbers.count(entry["n"]) + (f" ({share})" if share else "")


def _missing(entry: Entry) -> str:
    return numbers.count(entry["missing"])


def _mean(entry: Entry, decimals: int) -> str:
    if entry["mean"] is None:
        return _TOO_FEW
    return f"{numbers.fixed(entry['mean'], decimals)} ({numbers.fixed(entry['sd'], decimals)})"


def _median(entry: Entry, decimals: int) -> str:
    if entry["median"] is None:
        return _TOO_FEW
    quartiles = numbers.span(entry["lower_quartile"], entry["upper_quartile"], decimals)
    return f"{numbers.fixed(entry['median'], decimals)} ({quartiles})"


def _notes(lookup: Lookup, entries: list[Entry], lines: list[TableLine]) -> list[str]:
    notes = []
    sample = lookup.record.sample
    if sample and sample.horizon is not None:
        notes.append(f"Outcomes are as at {lookup.time(sample.horizon)}.")
    if any(entry["missing"] for entry in entries):
        notes.append("Values are as observed, before any imputation; shares are of those known.")
    else:
        notes.append("None of these values is missing in the patients analysed.")
    if lookup.settings.get("weights") or lookup.settings.get("prevalence"):
        notes.append("The table describes the sample, without weights.")
    if any(label.endswith("(IQR)") for label, _ in lines):
        notes.append(
            "So that no patient's value is shown, a median or quartile that fewer than five "
            "share is the mean of the five values around it."
        )
    if any(_TOO_FEW in cells.values() for _, cells in lines):
        notes.append("A dash stands where a value could give away fewer than five patients.")
    described = {entry["variable"] for entry in entries}
    used = {column for model in lookup.record.models for column in model.columns}
    if used - described:
        notes.append(f"{len(used & described):,} of the {len(used):,} predictors are shown.")
    return notes
