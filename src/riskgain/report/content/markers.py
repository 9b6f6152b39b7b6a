"""The summary and the report of `markers`."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from riskgain.records import Estimate
from riskgain.records.parts import parts_of
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section, TextTable, text_tables
from riskgain.report.content import phrases
from riskgain.report.content.answer import estimate_in_words
from riskgain.report.content.common import asked_for, meanings
from riskgain.report.content.estimates import Column, column, footnotes, p_column
from riskgain.report.content.limits import Limits, evenly_spaced, first_few
from riskgain.report.content.pictures import pictures
from riskgain.report.content.tables import words
from riskgain.report.lookup import DISCOVERY_RATE, Line, Lookup
from riskgain.report.text import counted, in_sentence, listing, sentence

_RATIOS = ("odds_ratio", "hazard_ratio", "odds_ratio_per_sd", "hazard_ratio_per_sd")
_MAIN_TESTS = ("lr_test", "wald_test")
_IMPORTANCE = ("ev", "dn1", "ds1")
_FLATTERED = (
    "The leaders of a screen are flattered by their selection: expect less of them in new patients."
)
_ORDER = (
    "Markers are in order of their p-values, each from its own complete rows. q is the p-value "
    "adjusted for the false discovery rate, over all the markers tested."
)
#: Measures side by side in one table.
_ACROSS = 4
_MOST_CUTS = 3


def _usable(lookup: Lookup) -> list[str]:
    return [name for name in lookup.models if lookup.rows_of(name)]


def opening(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """How many markers stand out, and which leads."""
    tests = [lookup.marker_test(name) for name in lookup.models]
    q_values = [test.q_value for test in tests if test and test.q_value is not None]
    found = sum(q < DISCOVERY_RATE for q in q_values)
    outcome = phrases.outcome(lookup)
    claim = f"{'is' if found == 1 else 'are'} associated with {outcome}"
    if lookup.base:
        base = lookup.settings.get("base")
        claim = f"{'adds' if found == 1 else 'add'} to the base model ({base}) for {outcome}"
    answer = (
        f"{found:,} of {counted(len(q_values), 'marker')} tested {claim}, at a false discovery "
        f"rate of {numbers.threshold(DISCOVERY_RATE)}."
    )
    said = lookup.settings.get("leaders") or lookup.settings.get("test_data")
    flattered = "" if len(q_values) < 2 or said else _FLATTERED
    honest = _picking(lookup) or _replicated(lookup)
    rest = " ".join(filter(None, [_leader(lookup, not honest), honest or flattered]))
    return [Paragraph(answer, "answer"), Paragraph(rest)]


def _leader(lookup: Lookup, with_value: bool) -> str:
    for name in _usable(lookup)[:1]:
        first = f"{lookup.named(name)} has the strongest evidence"
        if not with_value:
            return f"{first}."
        row = lookup.first(lookup.marker_measure, name, lookup.base)
        if row and row.estimate is not None:
            label = ("change in " if lookup.base else "") + in_sentence(lookup.label(row.measure))
            value = estimate_in_words(lookup, row, signed=bool(lookup.base))
            return f"{first} ({label} {value})."
    return ""


def _auc_change(lookup: Lookup, entry: Mapping[str, Any]) -> str:
    row = Estimate("auc", estimate=entry["difference"], lower=entry["lower"], upper=entry["upper"])
    against = "" if lookup.base else " from 0.5"
    return f"changes the AUC{against} by {estimate_in_words(lookup, row, signed=True)}"


def _picking(lookup: Lookup) -> str:
    """The gain of the screen's best marker, free of the flattery of having picked it."""
    for entry in lookup.entries("best_marker"):
        if entry["measure"] == "auc" and entry["difference"] is not None:
            return (
                "In patients who had no part in the choice (cross-validation), picking the best "
                f"marker {_auc_change(lookup, entry)}. This one was picked in "
                f"{entry['share']:.0%} of the folds."
            )
    return ""


def _replicated(lookup: Lookup) -> str:
    for entry in lookup.entries("replication"):
        leads = [entry["model"]] == _usable(lookup)[:1] and entry["measure"] == "auc"
        if leads and entry["validation"] == "external" and entry["difference"] is not None:
            return f"In the test data ({entry['n']:,} rows) it {_auc_change(lookup, entry)}."
    return ""


def _judged(lookup: Lookup) -> list[str]:
    """The markers whose values stand in one table: corrected and apparent ones never mix."""
    resampled = lookup.settings.get("bootstrap")
    return _usable(lookup)[: lookup.settings.get("leaders") if resampled else None]


def summary(lookup: Lookup, limits: Limits) -> list[Block]:
    """The leaders."""
    names, more = first_few(_judged(lookup), limits.rows, "markers")
    tests = [lookup.marker_test(name) for name in names]
    columns = [_sizes(tests)]
    if lookup.base:
        columns += _values(lookup, names, ["auc"], lookup.base)
        columns += _values(lookup, names, ["ev"], lookup.base, interval=False)
    else:
        columns += _values(lookup, names, _IMPORTANCE, None, interval=False)
    columns += [p_column(tests), _q_column(tests)]
    wanted = (name for total in asked_for(lookup) for name in (*parts_of(total), total))
    asked = [name for name in lookup.present(wanted) if name not in _MAIN_TESTS]
    title = "Leading markers" + (", as selected" if lookup.settings.get("leaders") else "")
    return [
        *text_tables(title, [("Marker", [*map(lookup.named, names)])], columns, [more]),
        *_replication(lookup, limits, ["auc"]),
        *_tables(lookup, limits, "Measures asked for", asked, None),
        *(_tables(lookup, limits, "Changes asked for", asked, lookup.base) if lookup.base else []),
        *_unusable(lookup, limits),
    ]


def sections(lookup: Lookup, limits: Limits) -> list[Section]:
    """The body of the report."""
    measures = [name for name in lookup.measures if name not in (*_RATIOS, *_MAIN_TESTS)]
    gains = (
        _tables(lookup, limits, "Gain over the base", measures, lookup.base) if lookup.base else []
    )
    ranking: list[Block] = [
        *pictures(lookup, "forest", "volcano", "necessity_sufficiency", "marker_risk"),
        *_associations(lookup, limits),
        *gains,
        *_tables(lookup, limits, "Each marker's model", measures, None),
        *_unusable(lookup, limits),
        *meanings(lookup, lookup.measures),
    ]
    return [
        Section("The gain in other patients", _held_out(lookup, limits)),
        Section("Markers", ranking),
        Section("Marker against marker", _contrasts(lookup, limits)),
    ]


def _sizes(tests: Sequence[Estimate | None]) -> Column:
    return "Rows", [numbers.count(test.n if test else None) for test in tests]


def _q_column(tests: Sequence[Estimate | None]) -> Column:
    return "q", [numbers.p_value(test.q_value if test else None) for test in tests]


def _values(
    lookup: Lookup,
    names: Sequence[str],
    measures: Sequence[str],
    reference: str | None,
    *,
    interval: bool = True,
) -> list[Column]:
    columns = []
    for measure in measures:
        own = [
            [r for r in lookup.rows_of(name, reference) if r.measure == measure] for name in names
        ]
        # Default cuts follow each marker's own rows, so they are matched by place and not by value.
        for rows in evenly_spaced(list(zip_longest(*own)), _MOST_CUTS):
            columns.append(_column(lookup, rows, interval=interval))
    return columns


def _column(lookup: Lookup, rows: Sequence[Estimate | None], *, interval: bool) -> Column:
    found = [row for row in rows if row]
    first = found[0]
    heading = lookup.line_label(Line.of(first))
    if len({numbers.threshold(row.at) for row in found}) > 1:
        heading = f"{lookup.label(first.measure)} near {numbers.threshold(first.at)}"
    if lookup.is_test(first.measure):
        return f"{heading}, p", p_column(rows)[1]
    change = first.reference is not None and lookup.family(first.measure) != "reclassification"
    heading = f"Change in {in_sentence(heading)}" if change else heading
    return column(lookup, heading, rows, interval=interval, signed=change)


def _tables(
    lookup: Lookup, limits: Limits, title: str, measures: Sequence[str], reference: str | None
) -> list[TextTable]:
    names, more = first_few(_judged(lookup), limits.rows, "markers")
    columns = _values(lookup, names, measures, reference, interval=not limits.brief)
    rows = [row for name in names for row in lookup.rows_of(name, reference)]
    notes = [more, *footnotes(lookup, limits, [row for row in rows if row.measure in measures])]
    return [
        grid
        for start in range(0, len(columns), _ACROSS)
        for grid in text_tables(
            title + (", continued" if start else ""),
            [("Marker", [*map(lookup.named, names)])],
            columns[start : start + _ACROSS],
            notes,
        )
    ]


def _associations(lookup: Lookup, limits: Limits) -> list[TextTable]:
    names, more = first_few(_usable(lookup), limits.rows, "markers")
    lines: list[tuple[str, Line]] = []
    for name in names:
        terms = [Line.of(row) for row in lookup.rows_of(name) if row.measure in _RATIOS[:2]]
        # The test is of all of a marker's terms, so with several it takes a line of its own.
        own_line = [] if len(terms) == 1 else [Line("")]
        lines += [(name, term) for term in (*own_line, *terms[: limits.lines])]
    firsts = [index == 0 or lines[index - 1][0] != name for index, (name, _) in enumerate(lines)]
    tests = [
        lookup.marker_test(name) if first else None
        for (name, _), first in zip(lines, firsts, strict=True)
    ]
    ratios = {
        ratio: [lookup.get(line._replace(measure=ratio), name) for name, line in lines]
        for ratio in _RATIOS
    }
    labels = [
        ("Marker", [lookup.named(name) for name, _ in lines]),
        ("Term", [line.group or "" for _, line in lines]),
    ]
    values = [
        _sizes(tests),
        ("Events", [numbers.count(test.events if test else None) for test in tests]),
        *(column(lookup, lookup.label(ratio), rows) for ratio, rows in ratios.items()),
        p_column(tests),
        _q_column(tests),
    ]
    notes = [more, _ORDER]
    notes += footnotes(lookup, limits, [*tests, *(row for rows in ratios.values() for row in rows)])
    return text_tables("Association with the outcome", labels, values, notes)


def _unusable(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    causes: dict[str, list[str]] = {}
    for name in lookup.models:
        test = lookup.marker_test(name)
        if test and test.p_value is None and test.note:
            causes.setdefault(test.note, []).append(name)
    shown, more = first_few(
        [*causes.items()], limits.notes // 2, "reasons for not testing a marker"
    )
    texts = [f"Not tested: {listing(names, 6)}. {sentence(cause)}" for cause, names in shown]
    return [Paragraph(text, "note") for text in (*texts, more) if text]


def _differences(lookup: Lookup, entries: Sequence[Mapping[str, Any]]) -> list[Column]:
    differences = [
        numbers.with_interval(entry["difference"], entry["lower"], entry["upper"], signed=True)
        for entry in entries
    ]
    return [
        ("Rows", [numbers.count(entry["n"]) for entry in entries]),
        (f"Difference ({lookup.interval})", differences),
        ("p", [numbers.p_value(entry["p_value"]) for entry in entries]),
    ]


def _measure_names(lookup: Lookup, entries: Sequence[Mapping[str, Any]]) -> Column:
    return "Measure", [lookup.label(entry["measure"]) for entry in entries]


def _held_out(lookup: Lookup, limits: Limits) -> list[TextTable]:
    entries = lookup.entries("best_marker")
    labels, values = [_measure_names(lookup, entries)], _differences(lookup, entries)
    picking = text_tables("Picking the best marker, cross-validated", labels, values, [])
    return [*picking, *_replication(lookup, limits, ["auc", "brier"])]


def _replication(lookup: Lookup, limits: Limits, measures: Sequence[str]) -> list[TextTable]:
    wanted = [entry for entry in lookup.entries("replication") if entry["measure"] in measures]
    entries, more = first_few(wanted, 3 if limits.brief else limits.rows, "rows")
    names = [lookup.named(entry["model"]) for entry in entries]
    labels = [("Marker", names), _measure_names(lookup, entries)]
    return text_tables(
        "The leaders in the test data", labels, _differences(lookup, entries), [more]
    )


def _contrasts(lookup: Lookup, limits: Limits) -> list[TextTable]:
    entries, more = first_few(lookup.entries("marker_comparisons"), limits.rows, "comparisons")
    labels = [
        _measure_names(lookup, entries),
        ("Marker", words(entries, "model")),
        ("Against", words(entries, "reference")),
    ]
    return text_tables(
        "Paired comparisons of markers", labels, _differences(lookup, entries), [more]
    )


def follow_up(lookup: Lookup) -> list[str]:
    """Sentences for the methods, on what was done after the tests."""
    said, leaders = [], lookup.settings.get("leaders")
    if leaders and lookup.settings.get("bootstrap"):
        said.append(f"Only the {leaders} markers with the smallest p-values were resampled.")
    if lookup.entries("best_marker"):
        said.append(
            "The gain from picking the best marker was cross-validated, with the marker of the "
            "best score test picked anew in each training fold."
        )
    if lookup.entries("replication"):
        said.append("The leading markers' models were then evaluated in separate test data.")
    return said
