"""CSV, TSV and space-separated text: the separator, the header and R's row names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from io import BufferedReader

import pyarrow.compute as pc

from riskgain.errors import InputError
from riskgain.tables.body import Body, is_blank, title_notes
from riskgain.tables.decoding import read_text
from riskgain.tables.header import SEARCHED_ROWS, Header, find_header
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading
from riskgain.tables.splitting import TextRow, check_quotes, ragged, split_body, split_rows

# The rarer a mark is inside cells, the earlier it comes.
_SEPARATORS = "\t;|, "
_SAMPLED_LINES = SEARCHED_ROWS + 20
_SAMPLED_CHARACTERS = 1 << 19


@dataclass(frozen=True)
class _Layout:
    """The top of a file as one separator splits it."""

    separator: str
    rows: list[TextRow]
    found: Header

    @property
    def header(self) -> TextRow:
        return self.rows[self.found.position]

    @property
    def below(self) -> list[TextRow]:
        return [row for row in self.rows[self.found.position + 1 :] if row.is_filled]

    @property
    def width(self) -> int:
        """How many cells the rows have, which the header can differ from."""
        widths = Counter(len(row.cells) for row in self.below)
        if not widths or len(self.header.cells) in widths:
            return len(self.header.cells)
        return widths.most_common(1)[0][0]

    def merit(self) -> tuple[bool, bool, tuple[int, int], bool]:
        width = len(self.header.cells)
        agreeing = [len(row.cells) - width in (0, 1) for row in self.below]
        is_table = width > 1 and 2 * sum(agreeing) > len(agreeing)
        matches = self.found.matches
        return matches[0] > 0, is_table, matches, width > 1 and not any(matches)


def read_delimited(
    stream: BufferedReader, name: str, named: Sequence[str], options: ReadOptions
) -> Source:
    """The table in a stream of text."""
    options.allow(("encoding", "separator"), "a text file")
    text, notes = read_text(stream, name, options.encoding)
    lines = _first_lines(text)
    with reading(name, "a text table", "Check its quotation marks."):
        layout = _find_layout("\n".join(lines), name, named, options.separator or _SEPARATORS)
        header = layout.header
        if header.last_line > header.line:
            spread = "\n".join(lines[header.line - 1 : header.last_line])
            check_quotes(spread, layout.separator, header.line, name)
        text = text[sum(len(line) + 1 for line in lines[: header.last_line]) : _end_of_rows(text)]
        body, spread_notes = split_body(
            text, header.last_line + 1, layout.width, layout.separator, name
        )
    notes += title_notes([row.cells for row in layout.rows[: layout.found.position]], header.line)
    notes += spread_notes

    names = header.cells
    if _has_row_names(body, layout, lines):
        names = ["", *names]
        notes.append("The first column has no header, and was taken as R's row names.")
    width = len(body.columns)
    unheaded = body.columns[len(names) :]
    if any(map(str.strip, names[width:])) or not all(is_blank(c).all() for c in unheaded):
        raise ragged(name, layout.below[0].line, width, len(header.cells))
    return body.to_source((names + [""] * width)[:width], notes)


def _first_lines(text: str) -> list[str]:
    """Enough lines to find the header in. Of a very wide table, that is a few."""
    lines: list[str] = []
    start = late = 0
    while start < len(text) and len(lines) < _SAMPLED_LINES and late < 3:
        end = text.find("\n", start)
        lines.append(text[start:] if end < 0 else text[start:end])
        start += len(lines[-1]) + 1
        late += start > _SAMPLED_CHARACTERS
    return lines


def _end_of_rows(text: str) -> int:
    tail = text[-1000:]
    return len(text) - len(tail) + len(tail.rstrip(" \n\x1a"))


def _find_layout(top: str, name: str, named: Sequence[str], separators: str) -> _Layout:
    layouts = []
    for separator in separators:
        rows = split_rows(top, separator)
        found = find_header([row.cells for row in rows[:SEARCHED_ROWS]], named)
        layouts.append(_Layout(separator, rows, found))
        if sum(found.matches) > 1 and layouts[-1].merit()[1]:
            break
    if not (layouts := [layout for layout in layouts if layout.header.is_filled]):
        raise InputError(f"{name} is empty, or has no header in its first {SEARCHED_ROWS} lines.")
    return max(layouts, key=_Layout.merit)


def _has_row_names(body: Body, layout: _Layout, lines: list[str]) -> bool:
    """R's write.table starts each row with a distinct name, which has no cell in the header."""
    if len(body.columns) != len(layout.header.cells) + 1 or is_blank(body.columns[-1]).all():
        return False
    # An unquoted decimal comma also adds a cell to each row. R's names are quoted.
    if layout.separator == "," and not any(lines[r.line - 1][0] == '"' for r in layout.below):
        return False
    row_names = body.columns[0].drop_null()
    return pc.count_distinct(row_names).as_py() == len(row_names)
