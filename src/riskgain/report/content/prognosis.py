"""The summary and the report of `prognosis`."""

from riskgain.records import Estimate
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section, TextTable, text_tables
from riskgain.report.content.common import meanings
from riskgain.report.content.estimates import column, footnotes
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.content.pictures import pictures
from riskgain.report.lookup import Lookup
from riskgain.report.text import listing

_MOST_IN_WORDS = 3


def opening(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """The probability of each group, for the first marker values."""
    by_finding: dict[str, list[Estimate]] = {}
    for row in lookup.rows("posterior"):
        by_finding.setdefault(_finding(row), []).append(row)
    answers = []
    for finding, rows in list(by_finding.items())[:_MOST_IN_WORDS]:
        given = f"With {finding or 'this finding'}"
        chances = (
            f"{numbers.percent(row.estimate) or 'n/a'} for group {row.group}" for row in rows
        )
        answers.append(Paragraph(f"{given}, the probability is {listing(chances, 20)}.", "answer"))
    return answers or [Paragraph("No marker value was given: the figures cover all.", "answer")]


def _finding(row: Estimate) -> str:
    """`bili = 2.5`. A category is already in the row's name for the marker."""
    return " = ".join(filter(None, [row.model, numbers.plain(row.at)]))


def summary(lookup: Lookup, limits: Limits) -> list[Block]:
    """The probabilities and the likelihood ratios."""
    return [*_table(lookup, limits, "posterior"), *_table(lookup, limits, "likelihood_ratio")]


def sections(lookup: Lookup, limits: Limits) -> list[Section]:
    """The body of the report."""
    figures = pictures(lookup, "posterior", "likelihood_ratio", "distribution")
    return [
        Section(
            "Prognosis", [*summary(lookup, limits), *figures, *meanings(lookup, lookup.measures)]
        )
    ]


def _table(lookup: Lookup, limits: Limits, measure: str) -> list[TextTable]:
    rows, more = first_few(lookup.rows(measure), limits.rows, "estimates")
    labels = [
        ("Marker", [_finding(row) for row in rows]),
        ("Group" if measure == "posterior" else "Groups", [row.group or "" for row in rows]),
    ]
    values = [column(lookup, "Estimate", rows)]
    if measure == "posterior":
        before = {curve.group: curve.marks.get("prevalence") for curve in lookup.curves(measure)}
        values.insert(0, ("Before the marker", [numbers.fixed(before.get(r.group)) for r in rows]))
    return text_tables(
        lookup.label(measure), labels, values, [more, *footnotes(lookup, limits, rows)]
    )
