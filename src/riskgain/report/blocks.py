"""The parts of a summary or report. Each format renders these, and words nothing itself.

A block holds plain text, with control characters already made visible.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from riskgain.report.text import visible


@dataclass
class Paragraph:
    """Running text."""

    text: str
    tone: Literal["answer", "plain", "caution", "technical", "note", "aside", "equation"] = "plain"

    def __post_init__(self) -> None:
        self.text = visible(self.text)


@dataclass
class TextTable:
    """A table. Its first `labels` columns hold words, and the rest numbers."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1
    notes: list[str] = field(default_factory=list)
    #: A summary that would not fit one screen leaves it out.
    optional: bool = False
    #: Its place among a report's tables.
    number: int | None = None

    @property
    def heading(self) -> str:
        """The title, after the number if there is one."""
        return f"Table {self.number}. {self.title}" if self.number else self.title

    def __post_init__(self) -> None:
        self.title = visible(self.title)
        self.header = [visible(cell) for cell in self.header]
        self.rows = [[visible(cell) for cell in row] for row in self.rows]
        self.notes = [visible(note) for note in dict.fromkeys(self.notes) if note]


@dataclass
class Definitions:
    """Names, each with its meaning or value."""

    title: str
    entries: list[tuple[str, str]]

    def __post_init__(self) -> None:
        self.entries = [(visible(name), visible(text)) for name, text in self.entries]


@dataclass
class Picture:
    """A figure, by the name of its method in `Plots` and that method's options."""

    name: str
    caption: str
    options: dict[str, str] = field(default_factory=dict)
    #: Its place among a report's figures.
    number: int | None = None

    def __post_init__(self) -> None:
        self.caption = visible(self.caption)

    @property
    def heading(self) -> str:
        """The caption, after the number if there is one."""
        return f"Figure {self.number}. {self.caption}" if self.number else self.caption


@dataclass
class Slider:
    """Tables of one shape, one for each threshold, of which the reader sees one at a time."""

    thresholds: list[str]
    grids: list[TextTable]
    start: int


Block = Paragraph | TextTable | Definitions | Picture | Slider


@dataclass
class Section:
    """Blocks under a heading."""

    title: str
    blocks: Sequence[Block]


def text_tables(
    title: str,
    labels: Sequence[tuple[str, list[str]]],
    values: Sequence[tuple[str, list[str]]],
    notes: Iterable[str] = (),
) -> list[TextTable]:
    """A table from its named columns, less the empty ones; no table if no values are left."""
    words = [column for column in labels if any(column[1])]
    numbers = [column for column in values if any(column[1])]
    if not numbers:
        return []
    header, cells = zip(*words, *numbers, strict=True)
    rows = [list(row) for row in zip(*cells, strict=True)]
    return [TextTable(title, list(header), rows, len(words), list(notes))]


def definitions(title: str, entries: Mapping[str, str]) -> list[Definitions]:
    """A list of terms, if there are any."""
    return [Definitions(title, list(entries.items()))] if entries else []
