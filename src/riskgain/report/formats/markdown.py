"""Manuscript tables as Markdown."""

import re

from riskgain.records import Record
from riskgain.report.blocks import Section, TextTable
from riskgain.report.content import outline
from riskgain.report.formats.layout import text_only
from riskgain.report.text import plain_spaces

# Marks that act anywhere, and those that act only at the start of a paragraph.
_INLINE = re.compile(r"[\\`*_\[\]<>|$~^&#@]")
_LEADING = re.compile(r"^(\d*)([-+=:]|(?<=\d)[.)](?=\s))")


def render(record: Record) -> str:
    """The tables as pipe tables, between the answer and the methods."""
    parts = [f"# {_escaped(outline.title(record))}"]
    for item in text_only(record):
        if isinstance(item, Section):
            parts.append(f"## {item.title}")
        elif isinstance(item, TextTable):
            parts += [f"### {_escaped(item.heading)}", _table(item), *map(_paragraph, item.notes)]
        else:
            parts.append(_paragraph(item.text))
    return "\n\n".join(parts) + "\n"


def _escaped(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", plain_spaces(text))


def _paragraph(text: str) -> str:
    return _LEADING.sub(r"\1\\\2", _escaped(text).lstrip())


def _table(grid: TextTable) -> str:
    rule = [":--" if index < grid.labels else "--:" for index in range(len(grid.header))]
    header, *rows = ([_escaped(cell) for cell in row] for row in (grid.header, *grid.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
