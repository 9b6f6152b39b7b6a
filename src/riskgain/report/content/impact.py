"""What a report says of a policy of testing and treating."""

from riskgain.records import Comparison, Estimate
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section, TextTable, text_tables
from riskgain.report.content import phrases
from riskgain.report.content.common import meanings
from riskgain.report.content.estimates import footnotes
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, evenly_spaced
from riskgain.report.lookup import NOT_CLINICAL, Line, Lookup

_AT_CUTS = ("extra_treated", "events_prevented", "number_needed_to_screen")


def _pairs(lookup: Lookup, limits: Limits) -> list[Comparison]:
    pairs = lookup.main_pairs
    return [own for own in pairs if lookup.first("tested", own.model, own.reference)][
        : limits.pairs
    ]


def _rows(lookup: Lookup, pair: Comparison, line: Line) -> list[Estimate | None]:
    """The share tested, and each measure at the line's cut."""
    lines = [Line("tested", None, line.horizon), *(line._replace(measure=m) for m in _AT_CUTS)]
    return [lookup.get(each, pair.model, pair.reference) for each in lines]


def _who_is_tested(lookup: Lookup, pair: Comparison) -> str:
    zone = lookup.settings.get("test_if")
    if not zone:
        return "everyone"
    low, high = map(numbers.threshold, zone)
    return f"those whose risk by {phrases.model(lookup, pair.reference)} is {low} to {high}"


def _per_thousand(row: Estimate | None) -> str:
    return numbers.per_thousand_with_interval(row) if row else ""


def _needed(row: Estimate | None) -> str:
    if row is None:
        return ""
    value = "no benefit" if row.estimate is None else numbers.count(row.estimate)
    if row.lower is None:
        return value
    return f"{value} ({numbers.count(row.lower)} to {numbers.count(row.upper) or 'no limit'})"


def _answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    if not (lookup.settings.get("test_if") or lookup.settings.get("risk_reduction")):
        return []
    return [Paragraph(text) for pair in _pairs(lookup, limits) if (text := _policy(lookup, pair))]


def _policy(lookup: Lookup, pair: Comparison) -> str:
    line = lookup.main_line("extra_treated")
    tested, treated, prevented, needed = _rows(lookup, pair, line)
    if not (tested and treated) or tested.estimate is None or treated.estimate is None:
        return ""
    caveat = f" (these cuts are {NOT_CLINICAL})" if lookup.cuts_caveat else ""
    text = (
        f"Using {phrases.model(lookup, pair.model)} for {_who_is_tested(lookup, pair)}, and "
        f"treating at a risk of {numbers.threshold(line.at)}{caveat}: of 1,000 patients, "
        f"{numbers.count(1000 * tested.estimate)} are tested and "
        f"{numbers.fixed(1000 * abs(treated.estimate), 1)} "
        f"{'fewer' if treated.estimate < 0 else 'more'} are treated."
    )
    if prevented is None or prevented.estimate is None:
        return text
    share = numbers.threshold(lookup.settings.get("risk_reduction"))
    change = numbers.per_thousand_with_interval(prevented, lookup.interval)
    text += f" If treatment prevents {share} of events, the events prevented change by {change}"
    if needed and needed.estimate is not None:
        doubt = ", though it may be none" if needed.lower and needed.upper is None else ""
        return f"{text}: one for every {numbers.count(needed.estimate)} tested{doubt}."
    return f"{text}, so no benefit shows."


def _tables(lookup: Lookup, limits: Limits) -> list[TextTable]:
    return [table for pair in _pairs(lookup, limits) for table in _table(lookup, limits, pair)]


def _table(lookup: Lookup, limits: Limits, pair: Comparison) -> list[TextTable]:
    lines = evenly_spaced(lookup.lines("extra_treated"), limits.lines)
    if not lines:
        return []
    tested, treated, prevented, needed = zip(*(_rows(lookup, pair, x) for x in lines), strict=True)
    values = [
        (f"Tested ({lookup.interval})", [_per_thousand(row) for row in tested]),
        ("Extra treated", [_per_thousand(row) for row in treated]),
        ("Events prevented", [_per_thousand(row) for row in prevented]),
        ("Needed to screen", [_needed(row) for row in needed]),
    ]
    cuts = [lookup.line_label(line).partition(" at ")[2] for line in lines]
    title, notes = "Impact per 1,000 patients", []
    if not limits.brief:
        title += f": {pair.model} against {pair.reference}"
        notes = [
            f"The test is for {_who_is_tested(lookup, pair)}.",
            "Treating more people prevents more events with any marker, so read the two together.",
            *footnotes(lookup, limits, [*treated, *prevented, *needed]),
        ]
    return text_tables(title, [("Treat at", cuts)], values, notes)


def _summary(lookup: Lookup, limits: Limits) -> list[TextTable]:
    return _tables(lookup, limits) if len(lookup.main_pairs) <= limits.pairs else []


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    blocks: list[Block] = [*_tables(lookup, limits)]
    if blocks:
        blocks += meanings(lookup, lookup.present(["tested", *_AT_CUTS]))
    return [Section("Impact", blocks)]


def _methods(lookup: Lookup) -> list[str]:
    said = []
    if zone := lookup.settings.get("test_if"):
        low, high = map(numbers.threshold, zone)
        said.append(
            f"For impact, patients whose reference risk was from {low} to under {high} were given "
            "the new model's risk, and the others kept theirs."
        )
    if share := lookup.settings.get("risk_reduction"):
        said.append(
            f"Treatment was assumed to prevent {numbers.threshold(share)} of events at every risk."
        )
    return said


FEATURE = Feature(answer=_answer, summary=_summary, sections=_sections, methods=_methods)
