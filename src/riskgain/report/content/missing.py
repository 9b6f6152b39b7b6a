"""Missing values: what was imputed, who lacked it, and what the complete rows alone would say."""

from typing import Any

from riskgain.records import Estimate
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section, TextTable, text_tables
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits
from riskgain.report.lookup import Lookup
from riskgain.report.text import listing

_RUBIN = "Rubin DB (1987). Multiple Imputation for Nonresponse in Surveys. New York: Wiley."
_WHITE = (
    "White IR, Royston P, Wood AM (2011). Multiple imputation using chained equations: issues and "
    "guidance for practice. Statistics in Medicine 30, 377-399."
)
_CHAN = (
    "Chan KW, Meng XL (2022). Multiple improvements of multiple imputation likelihood ratio tests. "
    "Statistica Sinica 32, 1489-1514."
)
_TESTS = {
    "D4": "Chan and Meng's D4 for likelihood ratios",
    "D1": "D1 for Wald tests",
    "D2": "D2 for score and calibration tests",
}
_SAMPLES = {"analysed": "", "training": " in the training data", "test": " in the test data"}


def _sets(lookup: Lookup) -> int:
    """How many imputed sets there were; 0 if nothing was imputed."""
    imputed = lookup.record.study == "compare" and lookup.settings.get("imputation")
    return int(lookup.settings.get("imputations") or 0) if imputed else 0


def _gaps(lookup: Lookup) -> list[dict[str, Any]]:
    return [entry for entry in lookup.entries("missing") if entry["role"] == "predictor"]


def _answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    if not _sets(lookup):
        return []
    if lookup.settings.get("imputed"):
        return [Paragraph(f"The results are pooled over {_sets(lookup)} supplied imputations.")]
    lacking = [
        f"{numbers.count(entry['incomplete'])} of "
        f"{numbers.count(entry['complete'] + entry['incomplete'])} patients"
        f"{_SAMPLES.get(entry['sample'], '')}"
        for entry in lookup.entries("incomplete_patients")
        if entry["kind"] == "count"
    ]
    columns = listing(dict.fromkeys(lookup.named(entry["column"]) for entry in _gaps(lookup)))
    return [Paragraph(f"Missing values of {columns} were imputed for {' and '.join(lacking)}.")]


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    if not (_sets(lookup) and lookup.entries("missing")):
        return []
    lead = Paragraph(
        "Patients with every value are often a different population from the rest, so the gaps "
        "were imputed and these patients kept. This assumes that who lacks a value depends only on "
        "the outcome and the other columns used, and not on the missing value itself."
    )
    blocks: list[Block] = [lead, *_by_column(lookup, limits)]
    for sample in dict.fromkeys(entry["sample"] for entry in lookup.entries("incomplete_patients")):
        blocks += _differences(lookup, limits, sample)
    return [Section("Missing values", [*blocks, *_beside_complete_rows(lookup, limits)])]


def _by_column(lookup: Lookup, limits: Limits) -> list[TextTable]:
    every = sorted(lookup.entries("missing"), key=lambda entry: -entry["missing"])
    shown = every[: limits.lines]
    notes = [f"{len(every) - len(shown):,} more columns had fewer gaps."] if every != shown else []
    if lookup.settings.get("imputed"):
        notes.append("These are the values that were empty in set 0, or differ between the sets.")
    return text_tables(
        "Missing values in each column",
        [
            ("Column", [lookup.named(entry["column"]) for entry in shown]),
            ("Data", ["" if e["sample"] == "analysed" else e["sample"] for e in shown]),
            ("Role", [entry["role"] for entry in shown]),
        ],
        [
            ("Measured", [numbers.count(entry["values"]) for entry in shown]),
            ("Missing", [numbers.count(entry["missing"]) for entry in shown]),
            ("Share missing", [numbers.percent(entry["share"]) for entry in shown]),
        ],
        notes,
    )


def _differences(lookup: Lookup, limits: Limits, sample: str) -> list[TextTable]:
    entries = [e for e in lookup.entries("incomplete_patients") if e["sample"] == sample]
    entries = entries[: limits.lines + 2]
    return text_tables(
        f"Patients with and without missing values{_SAMPLES.get(sample, '')}",
        [("", [_characteristic(lookup, entry) for entry in entries])],
        [
            ("Complete", [_value(entry, "complete") for entry in entries]),
            ("Incomplete", [_value(entry, "incomplete") for entry in entries]),
            (
                "Standardised difference",
                [numbers.fixed(entry["difference"], 2, signed=True) for entry in entries],
            ),
        ],
        [
            "Means and shares are of the values that were measured, where at least five were. The "
            "difference is in standard deviations."
        ],
    )


def _characteristic(lookup: Lookup, entry: dict[str, Any]) -> str:
    if entry["kind"] == "count":
        return "Patients"
    name = "Outcome" if entry["kind"] == "risk" else lookup.named(entry["variable"])
    if entry["level"] is not None:
        return f"{name}: {entry['level']}"
    return "Risk of the outcome" if entry["kind"] == "risk" else f"{name}, mean"


def _value(entry: dict[str, Any], side: str) -> str:
    if entry["kind"] == "count":
        return numbers.count(entry[side])
    return (
        numbers.plain(entry[side], 3) if entry["kind"] == "mean" else numbers.percent(entry[side])
    )


def _beside_complete_rows(lookup: Lookup, limits: Limits) -> list[TextTable]:
    pairs = {(pair.model, pair.reference) for pair in lookup.main_pairs[: limits.pairs]}
    names = {(name, None) for name in lookup.models[: limits.pairs + 1]}
    found = [
        (imputed, Estimate(**entry))
        for entry in lookup.entries("complete_rows")
        if (entry["model"], entry["reference"]) in pairs | names
        and (imputed := lookup.first(entry["measure"], entry["model"], entry["reference"]))
    ]
    if not found:
        return []
    return text_tables(
        f"The main result with imputation, and on the complete rows alone ({lookup.interval})",
        [
            ("Measure", [lookup.label(row.measure) for row, _ in found]),
            ("Model", [" vs ".join(filter(None, (r.model, r.reference))) for r, _ in found]),
        ],
        [
            (f"{heading} ({numbers.count(rows[0].n)} patients)", [_cell(lookup, r) for r in rows])
            for heading, rows in zip(("Imputed", "Complete"), zip(*found, strict=True), strict=True)
        ],
        ["The two may differ because the complete patients are not like the rest."],
    )


def _cell(lookup: Lookup, row: Estimate) -> str:
    if lookup.is_test(row.measure):
        return "" if row.p_value is None else numbers.p_phrase(row.p_value)
    signed = row.reference is not None
    return numbers.with_interval(row.estimate, row.lower, row.upper, 3, signed=signed)


def _methods(lookup: Lookup) -> list[str]:
    if not (sets := _sets(lookup)):
        return []
    how, said = lookup.settings["imputation"], []
    if lookup.settings.get("imputed"):
        said.append(f"Missing values had been imputed beforehand, in {sets} sets.")
    else:
        said.append(_imputer(lookup, sets))
    if how == "in each resample":
        said.append(
            "The imputation was learned again in every resample, and each model was fitted on one "
            "imputation of it and evaluated on another. Variances were the covariance of the two "
            "resulting differences, plus the variance between the sets over their number."
        )
    elif how == "in each fold":
        said.append(
            "For validation, gaps were instead filled without the outcome, by regressions learned "
            "without the held-out patients, so the models were evaluated with their gaps."
        )
    else:
        said.append(
            "Estimates, and differences within each set, were pooled by Rubin's rules"
            + (
                "; the imputation was not repeated in the resamples."
                if lookup.is_corrected
                else "."
            )
        )
    if lookup.tables("coefficients"):
        said.append("Coefficients were pooled by Rubin's rules.")
    if rules := _test_rules(lookup):
        said.append(f"Tests were pooled by {listing(_TESTS[rule] for rule in rules)}.")
    return said


def _imputer(lookup: Lookup, sets: int) -> str:
    columns = list(dict.fromkeys(lookup.named(entry["column"]) for entry in _gaps(lookup)))
    sources = ["every term of the models as it was coded"]
    if auxiliary := lookup.settings.get("auxiliary"):
        sources.append(f"the auxiliary columns ({', '.join(map(lookup.named, auxiliary))})")
    timed = lookup.record.sample is not None and lookup.record.sample.outcome == "survival"
    sources.append("the outcome" + (" (its indicator and Nelson–Aalen hazard)" if timed else ""))
    apart = " The test data were imputed apart." if lookup.record.training else ""
    return (
        f"Missing values of {listing(columns, len(columns))} were taken to be missing at random, "
        f"and imputed {sets} times by chained equations with predictive mean matching, from "
        f"{listing(sources)}, separately for each outcome that had enough donors.{apart}"
    )


def _test_rules(lookup: Lookup) -> list[str]:
    methods = {row.method or "" for row in lookup.record.rows}
    return [rule for rule in _TESTS if any(method.endswith(rule) for method in methods)]


def _sources(lookup: Lookup) -> list[str]:
    if not _sets(lookup):
        return []
    sources = [_RUBIN] if lookup.settings.get("imputed") else [_WHITE, _RUBIN]
    return [*sources, _CHAN] if "D4" in _test_rules(lookup) else sources


FEATURE = Feature(answer=_answer, sections=_sections, methods=_methods, sources=_sources)
