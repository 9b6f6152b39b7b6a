"""What a report says of subgroups."""

from riskgain.report import numbers
from riskgain.report.blocks import Block, Section, TextTable, text_tables
from riskgain.report.content.common import meanings
from riskgain.report.content.estimates import column, footnotes, p_column, tests_table
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.content.pictures import pictures
from riskgain.report.lookup import Line, Lookup

HETEROGENEITY = "heterogeneity_"


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    tests = [name for name in lookup.measures if name.startswith(HETEROGENEITY)]
    blocks: list[Block] = [
        *_tables(lookup, limits),
        *tests_table(lookup, limits, "Subgroups: tests", tests),
        *pictures(lookup, "subgroups"),
        *meanings(lookup, tests),
    ]
    return [Section("Subgroups", blocks)]


def _methods(lookup: Lookup) -> list[str]:
    by = lookup.settings.get("by")
    return [f"The analysis was repeated in each subgroup of {by}."] if by else []


def _tables(lookup: Lookup, limits: Limits) -> list[TextTable]:
    """The main measures in each subgroup, for each pair that there is room for."""
    if not lookup.subgroups:
        return []
    measures = [lookup.ranking, *([] if limits.brief else ["brier", "net_benefit"])]
    pairs: list[tuple[str, str | None]] = [(pair.model, pair.reference) for pair in lookup.pairs]
    return [
        grid
        for model, reference in pairs[: limits.pairs] or [(lookup.models[0], None)]
        for measure in lookup.present(measures)
        for grid in _table(lookup, limits, lookup.main_line(measure), model, reference)
    ]


def _table(
    lookup: Lookup, limits: Limits, line: Line, model: str, reference: str | None
) -> list[TextTable]:
    levels, more = first_few(lookup.subgroups, limits.rows, "subgroups")
    new = [lookup.get(line, model, None, level) for level in levels]
    columns = [
        ("Rows", [numbers.count(row.n if row else None) for row in new]),
        ("Events", [numbers.count(row.events if row else None) for row in new]),
    ]
    title = f"{lookup.line_label(line)} by subgroup"
    if reference is None:
        columns.append(column(lookup, model, new))
    else:
        old = [lookup.get(line, reference, None, level) for level in levels]
        changes = [lookup.get(line, model, reference, level) for level in levels]
        columns += [
            column(lookup, reference, old, interval=False, apparent=not limits.brief),
            column(lookup, model, new, interval=False, apparent=not limits.brief),
            column(lookup, "Difference", changes, signed=True, apparent=False),
            p_column(changes),
        ]
        title += "" if limits.brief and len(lookup.pairs) == 1 else f": {model} against {reference}"
    notes = [more, _heterogeneity(lookup, line, model, reference), *footnotes(lookup, limits, new)]
    return text_tables(
        title, [(str(lookup.settings.get("by") or "Subgroup"), [*levels])], columns, notes
    )


def _heterogeneity(lookup: Lookup, line: Line, model: str, reference: str | None) -> str:
    test = lookup.get(line._replace(measure=HETEROGENEITY + line.measure), model, reference)
    if test is None or test.p_value is None:
        return ""
    what = "the value" if reference is None else "the difference"
    return f"Test of whether {what} varies between subgroups: {numbers.p_phrase(test.p_value)}."


FEATURE = Feature(summary=_tables, sections=_sections, methods=_methods)
