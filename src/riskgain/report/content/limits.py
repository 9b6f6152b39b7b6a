"""How much each kind of output shows, so that none grows without bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Limits:
    """The most of each thing to show."""

    #: Leave out what can wait for the report: most intervals, and footnotes.
    brief: bool
    #: Pairs of models that get tables of their own.
    pairs: int
    #: Cuts, horizons or groups of one measure.
    lines: int
    #: Rows of a table of models, markers, subgroups or scenarios.
    rows: int
    notes: int


#: One screen of a terminal, less a line for the gap before the notes.
SCREEN_WIDTH, SCREEN_LINES = 100, 41
SCREEN = Limits(brief=True, pairs=1, lines=6, rows=12, notes=8)
PAGE = Limits(brief=False, pairs=4, lines=20, rows=100, notes=40)


def first_few(items: Sequence[T], limit: int, noun: str) -> tuple[Sequence[T], str]:
    """The first items, and a sentence that says so if any were left out."""
    if len(items) <= limit:
        return items, ""
    return items[:limit], f"The first {limit:,} of {len(items):,} {noun} are shown."


def evenly_spaced(items: Sequence[T], limit: int) -> Sequence[T]:
    """Evenly spaced items, with the first and the last."""
    if len(items) <= limit:
        return items
    return [items[round(step * (len(items) - 1) / (limit - 1))] for step in range(limit)]
