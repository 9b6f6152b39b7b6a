"""The sentences of the methods on each kind of interval and test that was used."""

from collections.abc import Iterable

from riskgain.records import Estimate
from riskgain.report.content import phrases
from riskgain.report.lookup import Lookup
from riskgain.report.text import counted, listing

_METHODS = {
    "DeLong": "DeLong's method",
    "Rosner–Glynn": "the method of Rosner and Glynn",
    "Wald": "Wald's method",
    "influence function": "influence functions",
    "infinitesimal jackknife": "the infinitesimal jackknife",
    "bootstrap": "the bootstrap",
    "bootstrap percentile": "bootstrap percentiles",
    "bootstrap, corrected for optimism": "the bootstrap standard deviation of the optimism",
    "counts, delta method": "the counts, by the delta method",
}
_ON_LOGIT_SCALE = ("auc", "c_harrell", "c_uno")
_SUPPLIED = ("risk", "score")
#: The largest group of measures is "the other measures" once it has more than this many.
_MOST_LISTED = 5


def sentences(lookup: Lookup) -> list[str]:
    """Where the intervals came from, and how many resamples were drawn if any were used."""
    rows = [
        row
        for measure in lookup.measures
        if not lookup.is_part(measure)
        for row in lookup.rows(measure)
        if row.method and row.lower is not None
    ]
    said = _intervals(lookup, rows)
    concordance = [row for row in rows if row.measure in _ON_LOGIT_SCALE and not row.reference]
    if not lookup.is_first_release and any("percentile" not in _method(row) for row in concordance):
        names = _all(dict.fromkeys(phrases.measure(lookup, row.measure) for row in concordance))
        said.append(f"The limits for a model's own {names} were found on the logit scale.")
    resamples = lookup.settings.get("bootstrap")
    if resamples and any("bootstrap" in (row.method or "") for row in lookup.record.rows):
        seed = lookup.settings.get("seed")
        seeded = "" if seed is None else f" (seed {seed})"
        said.append(f"The bootstrap drew {counted(resamples, 'resample')}{seeded}.")
    return said


def _intervals(lookup: Lookup, rows: list[Estimate]) -> list[str]:
    """A sentence for each set of rows within which a measure has one kind of interval."""
    groups = {"": rows}
    if _is_mixed(rows) and lookup.record.study == "compare":
        refitted = {info.name for info in lookup.record.models if info.kind not in _SUPPLIED}
        fitted = [row for row in rows if {row.model, row.reference} & refitted]
        supplied = [row for row in rows if not {row.model, row.reference} & refitted]
        if fitted and supplied and lookup.is_corrected:
            groups = {"fitted models": fitted, "supplied predictions": supplied}
    said = []
    for whose, group in groups.items():
        if _is_mixed(group):
            own = [row for row in group if row.reference is None]
            between = [row for row in group if row.reference is not None]
            parts = {whose or "single models": own, f"comparisons of {whose or 'models'}": between}
        else:
            parts = {whose: group}
        said += [_sentence(lookup, name, part) for name, part in parts.items() if part]
    return said


def _is_mixed(rows: list[Estimate]) -> bool:
    kinds = {(row.measure, _method(row)) for row in rows}
    return len(kinds) > len({measure for measure, _ in kinds})


def _sentence(lookup: Lookup, whose: str, rows: list[Estimate]) -> str:
    measures: dict[str, dict[str, None]] = {}
    for row in rows:
        measures.setdefault(_method(row), {})[phrases.measure(lookup, row.measure)] = None
    *smaller, largest = sorted(measures, key=lambda method: len(measures[method]))
    uses = [f"from {method} for {_all(measures[method])}" for method in smaller]
    if not smaller:
        uses.append(f"from {largest}")
    elif len(measures[largest]) > _MOST_LISTED:
        uses.append(f"and otherwise from {largest}")
    else:
        uses.append(f"and from {largest} for {_all(measures[largest])}")
    level = lookup.interval.split()[0]
    subject = f"The {level} confidence intervals" + (f" for {whose}" if whose else "")
    return f"{subject} came {'; '.join(uses)}."


def _method(row: Estimate) -> str:
    method = (row.method or "").removeprefix("apparent; ")
    proportion = row.measure in ("sensitivity", "specificity", "ppv", "npv") and not row.reference
    if proportion and method == "influence function":
        return "Wilson's method"
    if method in _METHODS:
        return _METHODS[method]
    name, _, variant = method.partition(", ")
    return f"{_METHODS[name]} ({variant})" if name in _METHODS else method


def _all(names: Iterable[str]) -> str:
    every = list(names)
    return listing(every, len(every))
