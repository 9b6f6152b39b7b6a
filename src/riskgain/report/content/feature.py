"""What a feature of the analysis, such as subgroups, adds to a summary and a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from riskgain.report.blocks import Block, Paragraph, Section
from riskgain.report.content.limits import Limits
from riskgain.report.lookup import Lookup


def _nothing(*_: object) -> list[Any]:
    return []


@dataclass(frozen=True)
class Feature:
    """A feature's share of the output. Its module defines one, and `features.py` lists it.

    Every function is called for every result, of any study, and returns an empty list where the
    result does not use the feature.
    """

    #: Plain sentences for the first screen, after the study's own answer.
    answer: Callable[[Lookup, Limits], Sequence[Paragraph]] = _nothing
    #: Tables for the terminal and the notebook, after the study's own. All must fit one screen.
    summary: Callable[[Lookup, Limits], Sequence[Block]] = _nothing
    #: Sections of the report, after the study's own. One without blocks is left out.
    sections: Callable[[Lookup, Limits], Sequence[Section]] = _nothing
    #: Whole sentences for the methods paragraph, in the past tense.
    methods: Callable[[Lookup], Sequence[str]] = _nothing
    #: Full citations for those sentences.
    sources: Callable[[Lookup], Sequence[str]] = _nothing
