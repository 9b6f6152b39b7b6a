"""Finding the header among the titles and notes that people put above it."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from unicodedata import normalize

SEARCHED_ROWS = 100

_NUMBER = re.compile(r"[-+−]?[\d.,\s]+(?:[eE][-+]?\d+|%)?")
_NAME_IN_FORMULA = re.compile(r"`([^`]+)`|\"([^\"]+)\"|'([^']+)'|([^\W\d][\w.]*+)(?!\s*\()")


class Header(NamedTuple):
    """The likeliest header: its position among the rows, and how many named columns it has."""

    position: int
    #: How many were named outright, and how many by a formula or a pattern.
    matches: tuple[int, int]


def fold(name: str) -> str:
    """A name without its letter case and padding."""
    return normalize("NFC", " ".join(name.split())).casefold()


def find_header(rows: Sequence[Sequence[str]], named: Sequence[str]) -> Header:
    """The first row with the most of the named columns, unless it is a title over another.

    `named` holds columns' names, formulas, and patterns such as "P*".
    """
    names = {fold(re.sub(r"#\d+$", "", name)) for name in named} | set(map(fold, named))
    mentioned = {fold("".join(found)) for text in named for found in _NAME_IN_FORMULA.findall(text)}
    patterns = [name for name in names | mentioned if "*" in name or "?" in name]
    filled = [[cell for cell in map(fold, row) if cell] for row in rows]

    def matches(cells: list[str]) -> tuple[int, int]:
        fitting = sum(any(fnmatchcase(cell, pattern) for cell in cells) for pattern in patterns)
        return len(names.intersection(cells)), len((mentioned - names) & set(cells)) + fitting

    counts = [matches(cells) for cells in filled]
    most = max(counts)
    best = counts.index(most)
    for position in range(best + 1, len(rows)):
        if counts[position] == most and _is_title(filled[best], filled[position]):
            best = position
    return Header(best, most)


def _is_title(upper: list[str], lower: list[str]) -> bool:
    """Whether the lower of two rows is the header. A value can spell a column's name."""
    if len(lower) <= len(upper):
        return False
    words, lower_words = (sum(not _NUMBER.fullmatch(c) for c in cells) for cells in (upper, lower))
    # A header may lack one name: that of the row names.
    if len(lower) == len(upper) + 1 and len(upper) > 1 and words == len(upper):
        return False
    return not upper or (lower_words > words and 2 * lower_words > len(lower))
