"""The summary, for a terminal."""

import io
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from riskgain.records import Record
from riskgain.report.blocks import Paragraph, TextTable
from riskgain.report.content import outline
from riskgain.report.content.limits import SCREEN_WIDTH
from riskgain.report.text import plain_spaces

_WRAPPED_HEADING = 16
_STYLES = {
    "answer": "bold",
    "plain": "",
    "caution": "yellow",
    "technical": "",
    "note": "",
    "aside": "dim",
}
#: For terminals without Unicode.
_LOOK_ALIKES = str.maketrans({"–": "-", "’": "'", "≥": ">=", "…": "..."})


def summary(record: Record) -> str:
    """The summary as plain text."""
    stream = io.StringIO()
    console = Console(file=stream, width=SCREEN_WIDTH, color_system=None, force_jupyter=False)
    _print(record, console)
    return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())


def show(record: Record) -> None:
    """Print the summary, fitted to the terminal if there is one."""
    console = Console(force_jupyter=False)
    if console.is_terminal:
        console.width = min(console.width, SCREEN_WIDTH)
        _print(record, console)
    else:
        console.out(_encodable(summary(record), console.encoding), highlight=False)


def _encodable(text: str, encoding: str) -> str:
    if not encoding.startswith("utf"):
        text = text.translate(_LOOK_ALIKES)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _print(record: Record, console: Console) -> None:
    for part in _parts(record, console.encoding, console.width):
        console.print(part)


def _parts(record: Record, encoding: str, width: int) -> Iterator[RenderableType]:
    after_table = False
    for block in outline.summary(record):
        if isinstance(block, TextTable):
            yield ""
            yield from _table(block, encoding, width)
        elif isinstance(block, Paragraph):
            if after_table:
                yield ""
            lead = "Note: " if block.tone == "note" else ""
            yield _text(lead + block.text, encoding, _STYLES[block.tone])
        after_table = isinstance(block, TextTable)


def _text(text: str, encoding: str, style: str = "") -> Text:
    # Rich reads no markup in a Text, so a name such as [red] stays as typed. With a plain
    # minus, a number can be pasted into code.
    return Text(_encodable(plain_spaces(text).replace("−", "-"), encoding), style)


def _table(grid: TextTable, encoding: str, width: int) -> Iterator[RenderableType]:
    header = list(grid.header)
    if header[0] == "Measure":
        header[0] = grid.title
    else:
        yield _text(grid.title, encoding, "bold")
    table = Table(box=None, pad_edge=False, header_style="bold")
    widths = [max(map(cell_len, cells)) for cells in zip(*grid.rows, strict=True)]
    crowded = (
        sum(max(need, cell_len(name)) + 2 for need, name in zip(widths, header, strict=True))
        > width + 2
    )
    for index, name in enumerate(header):
        table.add_column(
            _text(name, encoding),
            justify="left" if index < grid.labels else "right",
            overflow="fold",
            # Where room is short, a long heading wraps before the numbers under it do.
            max_width=max(widths[index], _WRAPPED_HEADING) if crowded else None,
        )
    for row in grid.rows:
        table.add_row(*(_text(cell, encoding) for cell in row))
    yield table
    for note in grid.notes:
        yield _text(note, encoding, "dim")
