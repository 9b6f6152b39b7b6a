"""The order of a summary and of a report, for every study."""

from typing import Protocol

from riskgain.records import Record
from riskgain.report.blocks import Block, Paragraph, Section, TextTable
from riskgain.report.content import (
    cohort,
    common,
    compare,
    markers,
    methods,
    power,
    prognosis,
    sample_size,
)
from riskgain.report.content.features import FEATURES
from riskgain.report.content.limits import PAGE, SCREEN, Limits
from riskgain.report.lookup import Lookup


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
        name += f" for {record.sample.name}"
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
    return [
        *_answer(lookup, SCREEN),
        *cohort.describe(record.sample, SCREEN),
        *study.summary(lookup, SCREEN),
        *(block for feature in FEATURES for block in feature.summary(lookup, SCREEN)),
        *common.notes(lookup, SCREEN),
    ]


def report(record: Record) -> list[Section]:
    """The whole report."""
    lookup, study = Lookup(record), _STUDIES[record.study][1]
    sections = [
        Section("The answer", [*_answer(lookup, PAGE), *common.notes(lookup, PAGE)]),
        Section("Who was analysed", cohort.describe(record.sample, PAGE)),
        *study.sections(lookup, PAGE),
        *(section for feature in FEATURES for section in feature.sections(lookup, PAGE)),
        *methods.closing(lookup),
    ]
    return [section for section in sections if section.blocks]


def manuscript(record: Record) -> list[Section]:
    """The report's tables, between its answer and its methods. Figures are saved apart."""
    kept = [
        Section(section.title, [b for b in section.blocks if isinstance(b, Paragraph | TextTable)])
        for section in report(record)
    ]
    return [section for section in kept if section.blocks]
