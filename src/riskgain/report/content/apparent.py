"""The values before their correction for optimism, in tables of their own."""

from riskgain.records import Estimate
from riskgain.report import numbers
from riskgain.report.blocks import Paragraph, Section, TextTable, text_tables
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, evenly_spaced, first_few
from riskgain.report.lookup import Line, Lookup
from riskgain.report.text import in_sentence

_LEAD = (
    "An apparent value is measured on the patients that a model was fitted on, which flatters it. "
    "The other tables are corrected for that optimism."
)


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    if not lookup.is_corrected:
        return []
    tables = (
        _markers(lookup, limits) if lookup.record.study == "markers" else _models(lookup, limits)
    )
    return [Section("Apparent values", [Paragraph(_LEAD), *tables])] if tables else []


def _models(lookup: Lookup, limits: Limits) -> list[TextTable]:
    lines = [
        line
        for measure in lookup.measures
        if not lookup.is_test(measure)
        for line in evenly_spaced(lookup.lines(measure), limits.lines)
    ]
    if not lookup.main_pairs:
        return _table(
            lookup, "Apparent values", lines, {lookup.models[0]: (lookup.models[0], None)}
        )
    return [
        table
        for pair in lookup.main_pairs[: limits.pairs]
        for table in _table(
            lookup,
            f"Apparent values: {pair.model} against {pair.reference}",
            lines,
            {
                pair.reference: (pair.reference, None),
                pair.model: (pair.model, None),
                "Difference, or the pair's value": (pair.model, pair.reference),
            },
        )
    ]


def _table(
    lookup: Lookup, title: str, lines: list[Line], owners: dict[str, tuple[str, str | None]]
) -> list[TextTable]:
    rows = {line: [lookup.get(line, *owner) for owner in owners.values()] for line in lines}
    shown = [line for line in lines if any(row and numbers.is_corrected(row) for row in rows[line])]
    columns = [
        (heading, [_apparent(rows[line][index]) for line in shown])
        for index, heading in enumerate(owners)
    ]
    return text_tables(title, [("Measure", [lookup.line_label(line) for line in shown])], columns)


def _markers(lookup: Lookup, limits: Limits) -> list[TextTable]:
    measure = lookup.marker_measure
    found = (lookup.first(measure, name, lookup.base) for name in lookup.models)
    corrected = [row for row in found if row and numbers.is_corrected(row)]
    rows, more = first_few(corrected, limits.rows, "markers")
    columns = [
        ("Apparent", [_apparent(row) for row in rows]),
        ("Corrected", [numbers.estimate(row, interval=False) for row in rows]),
    ]
    what = in_sentence(lookup.label(measure))
    title = f"Apparent change in {what}" if lookup.base else f"Apparent {what}"
    return text_tables(
        title, [("Marker", [lookup.named(row.model) for row in rows])], columns, [more]
    )


def _apparent(row: Estimate | None) -> str:
    if row is None:
        return ""
    return numbers.fixed(row.apparent, numbers.decimals_of(row)) or "n/a"


FEATURE = Feature(sections=_sections)
