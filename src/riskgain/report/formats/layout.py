"""What the manuscript formats share."""

import re
from collections.abc import Iterator

from riskgain.records import Record
from riskgain.report.blocks import Paragraph, Picture, Section, TextTable
from riskgain.report.content import outline

#: The width of a page, of the widest column and of the space between columns, in characters.
_PAGE, _WIDEST, _PADDING = 112, 34, 5


def manuscript(record: Record) -> Iterator[Section | Paragraph | TextTable | Picture]:
    """Each section of the report that prints, followed by its paragraphs, tables and figures."""
    for section in outline.report(record):
        blocks = [b for b in section.blocks if isinstance(b, Paragraph | TextTable | Picture)]
        if blocks:
            yield section
            yield from blocks


def text_only(record: Record) -> Iterator[Section | Paragraph | TextTable]:
    """The manuscript for formats whose figures are saved apart."""
    return (item for item in manuscript(record) if not isinstance(item, Picture))


def fitted(grid: TextTable) -> tuple[list[list[str]], list[float]]:
    """The header and rows as they fit a page, and each column's share of the page's width.

    In a table that is too wide, every interval goes under its estimate, after a newline.
    """
    rows = [grid.header, *grid.rows]
    if sum(_widths(rows, "\n")) > _PAGE:
        start = grid.labels
        rows = [
            [*row[:start], *(cell.replace(" (", "\n(") for cell in row[start:])] for row in rows
        ]
    wished, needed = _widths(rows, "\n"), _widths(rows, "[\n ]")
    # What is left after each column's longest word is shared out by how much more each could use.
    spare = max(0, _PAGE - sum(needed)) / max(1, sum(wished) - sum(needed))
    widths = [
        least + min(1, spare) * (most - least) for least, most in zip(needed, wished, strict=True)
    ]
    total = sum(widths) if sum(widths) > _PAGE / 2 else _PAGE * 2 / 3
    return rows, [width / total for width in widths]


def _widths(rows: list[list[str]], breaks: str) -> list[int]:
    """The characters that each column takes, if its cells break at these marks."""
    return [
        _PADDING + min(_WIDEST, max(len(part) for cell in cells for part in re.split(breaks, cell)))
        for cells in zip(*rows, strict=True)
    ]
