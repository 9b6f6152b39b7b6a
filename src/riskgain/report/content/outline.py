"""The order of a summary and of a report, for every study."""

import re
import textwrap
from typing import Protocol

from riskgain.records import Record
from riskgain.report.blocks import Block, Paragraph, Picture, Section, TextTable
from riskgain.report.content import (
    answer,
    cohort,
    common,
    compare,
    markers,
    methods,
    phrases,
    power,
    prognosis,
    sample_size,
    tripod,
)
from riskgain.report.content.features import FEATURES
from riskgain.report.content.limits import PAGE, SCREEN, SCREEN_LINES, SCREEN_WIDTH, Limits
from riskgain.report.lookup import Lookup
from riskgain.report.text import plain_spaces


class Study(Protocol):
    """A module that words one kind of study."""

    def opening(self, lookup: Lookup, limits: Limits) -> list[Paragraph]:
        """The answer in sentences."""

    def summary(self, lookup: Lookup, limits: Limits) -> list[Block]:
        """The tables that fit a screen."""

    def sections(self, lookup: Lookup, limits: Limits) -> list[Section]:
        """The body of the report."""


_STUDIES: dict[str, tuple[str, Study]] = {
    "compare": ("Risk prediction", compare),
    "from_table": ("A published reclassification table", compare),
    "markers": ("Markers ranked by what they add", markers),
    "power": ("Power and sample size", power),
    "prognosis": ("Prognosis from a marker", prognosis),
    "sample_size": ("Sample size", sample_size),
}


def title(record: Record) -> str:
    """The title of a report."""
    name = _STUDIES[record.study][0]
    if record.study == "compare" and record.sample:
        lookup = Lookup(record)
        name += f" for {phrases.event(lookup) or 'the outcome'} {phrases.period(lookup)}".rstrip()
    return Paragraph(name).text


def _answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """What the study found, what each feature adds, and how far it will hold."""
    paragraphs = _STUDIES[lookup.record.study][1].opening(lookup, limits)
    for feature in FEATURES:
        paragraphs += feature.answer(lookup, limits)
    validation = lookup.record.validation
    if validation and validation.standing:
        paragraphs.append(Paragraph(validation.standing))
    return paragraphs


def summary(record: Record) -> list[Block]:
    """What fits one screen."""
    lookup, study = Lookup(record), _STUDIES[record.study][1]
    of_features = [block for feature in FEATURES for block in feature.summary(lookup, SCREEN)]
    blocks = [
        *_answer(lookup, SCREEN),
        *answer.technical(lookup, SCREEN),
        *cohort.describe(lookup, SCREEN),
        *study.summary(lookup, SCREEN),
        *of_features,
        *common.notes(lookup, SCREEN),
    ]
    optional = [block for block in blocks if isinstance(block, TextTable) and block.optional]
    if not common.asked_for(lookup):
        # The answer has a sentence for each feature, so their tables can give way too, but last.
        optional = [block for block in of_features if isinstance(block, TextTable)][::-1] + optional
    left_out: list[str] = []
    while optional and sum(map(_height, blocks)) + len(left_out[:1]) > SCREEN_LINES:
        table = optional.pop()
        blocks.remove(table)
        left_out.insert(0, re.split(r":| \(", table.title)[0])
    if left_out:
        blocks.append(Paragraph(f"More tables are in the report: {'; '.join(left_out)}.", "aside"))
    return blocks


def _height(block: Block) -> int:
    """About how many lines a block takes in a terminal."""
    if isinstance(block, TextTable):
        heading = 2 if block.header[0] == "Measure" else 3
        return heading + len(block.rows) + sum(map(_lines_of, block.notes))
    if isinstance(block, Paragraph):
        return _lines_of(f"Note: {block.text}" if block.tone == "note" else block.text)
    return 0


def _lines_of(text: str) -> int:
    return len(textwrap.wrap(plain_spaces(text), SCREEN_WIDTH))


def report(record: Record) -> list[Section]:
    """The whole report, with its tables and figures numbered."""
    lookup, study = Lookup(record), _STUDIES[record.study][1]
    first_notes, all_notes = common.split_notes(lookup, PAGE)
    first_screen = [*_answer(lookup, PAGE), *first_notes, *answer.technical(lookup, PAGE)]
    sections = [
        Section("The answer", first_screen),
        Section("Who was analysed", cohort.describe(lookup, PAGE)),
        Section("Notes", all_notes),
        *study.sections(lookup, PAGE),
        *(section for feature in FEATURES for section in feature.sections(lookup, PAGE)),
        *methods.sections(lookup),
    ]
    sections = [section for section in sections if section.blocks]
    _number(sections)
    sections += [*tripod.checklist(lookup, sections), methods.settings(lookup)]
    _number(sections)
    return sections


def _number(sections: list[Section]) -> None:
    blocks = [block for section in sections for block in section.blocks]
    for kind in (TextTable, Picture):
        exhibits = [block for block in blocks if isinstance(block, kind)]
        for number, exhibit in enumerate(exhibits, 1):
            exhibit.number = number
