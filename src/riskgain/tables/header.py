"""Finding the header among the titles and notes that people put above it."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

SEARCHED_ROWS = 100

_FIGURE = re.compile(r"[-+−\d.,:/%\s]*(?:\d[eE][-+]?\d+)?")


class Header(NamedTuple):
    """The likeliest header: its position among the rows, and how many named columns it has."""

    position: int
    matches: int


def fold(name: str) -> str:
    """A name without its letter case and padding."""
    return normalize("NFC", " ".join(name.split())).casefold()


def find_header(rows: Sequence[Sequence[str]], named: Sequence[str]) -> Header:
    """The first row with the most of the named columns, and then with the most words."""
    wanted = {fold(re.sub(r"#\d+$", "", name)) for name in named} | set(map(fold, named))

    def merit(row: Sequence[str]) -> tuple[int, int, bool]:
        cells = [cell for cell in map(fold, row) if cell]
        words = sum(not _FIGURE.fullmatch(cell) for cell in cells)
        return len(wanted.intersection(cells)), words, bool(cells)

    merits = [merit(row) for row in rows]
    best = max(merits)
    return Header(merits.index(best), best[0])
