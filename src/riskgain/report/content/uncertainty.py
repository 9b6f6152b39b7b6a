"""The sentences of the methods on each kind of interval and test that was used."""

from collections.abc import Iterable

from riskgain.records import Estimate
from riskgain.report.lookup import Lookup
from riskgain.report.text import counted, in_sentence, listing

_METHODS = {
    "DeLong": "DeLong's method",
    "Rosner–Glynn": "the method of Rosner and Glynn",
    "Wald": "Wald's method",
    "influence function": "influence functions",
    "infinitesimal jackknife": "the infinitesimal jackknife",
    "bootstrap percentile": "bootstrap percentiles",
    "bootstrap, corrected for optimism": "the bootstrap standard deviation of the optimism",
    "counts, delta method": "the counts, by the delta method",
}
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
    resamples = lookup.settings.get("bootstrap")
    if resamples and any("bootstrap" in (row.method or "") for row in lookup.record.rows):
        seed = lookup.settings.get("seed")
        seeded = "" if seed is None else f" (seed {seed})"
        said.append(f"The bootstrap drew {counted(resamples, 'resample')}{seeded}.")
    return said


def _intervals(lookup: Lookup, rows: list[Estimate]) -> list[str]:
    refitted = {row.model for row in rows if "optimism" in (row.method or "") and not row.reference}
    if lookup.record.study == "compare" and refitted:
        # Supplied and fitted models get different intervals for the same measure.
        fitted = [row for row in rows if {row.model, row.reference} & refitted]
        supplied = [row for row in rows if not {row.model, row.reference} & refitted]
        groups = {" for fitted models": fitted, " for supplied predictions": supplied}
        if supplied:
            return [_sentence(lookup, whose, group) for whose, group in groups.items()]
    return [_sentence(lookup, "", rows)] if rows else []


def _sentence(lookup: Lookup, whose: str, rows: list[Estimate]) -> str:
    measures: dict[str, dict[str, None]] = {}
    for row in rows:
        measures.setdefault(_method(row), {})[in_sentence(lookup.label(row.measure))] = None
    *smaller, largest = sorted(measures, key=lambda method: len(measures[method]))
    uses = [f"from {method} for {_all(measures[method])}" for method in smaller]
    if not smaller:
        uses.append(f"from {largest}")
    elif len(measures[largest]) > _MOST_LISTED:
        uses.append(f"and otherwise from {largest}")
    else:
        uses.append(f"and from {largest} for {_all(measures[largest])}")
    level = lookup.interval.split()[0]
    return f"The {level} confidence intervals{whose} came {'; '.join(uses)}."


def _method(row: Estimate) -> str:
    method = (row.method or "").removeprefix("apparent; ")
    proportion = row.measure in ("sensitivity", "specificity", "ppv", "npv") and not row.reference
    if proportion and method == "influence function":
        return "Wilson's method"
    return _METHODS.get(method, method)


def _all(names: Iterable[str]) -> str:
    every = list(names)
    return listing(every, len(every))
