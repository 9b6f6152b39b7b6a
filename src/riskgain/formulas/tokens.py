"""Splitting a formula or an equation into tokens, where a column may have any name."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from riskgain.errors import InputError, check_limit

_SIMPLE = re.compile(
    r"""(?P<quoted>`(?:[^`]|``)+`)
      | (?P<number>(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]+)?(?![\w.]))
      | (?P<function>[^\W\d]\w*+(?=\s*\())
      | (?P<keyword>(?:ref|knots|degree|alpha|penalty)(?=\s*=(?!=)))
      | (?P<word>[\w.]+)
      | (?P<text>"(?:[^"]|"")*"|'(?:[^']|'')*')
      | (?P<symbol>\*\*|[<>=!]=|[-+*/:^(),<>=&|~\[\]−–×·≤≥])""",
    re.VERBOSE,
)
_SPACE = re.compile(r"\s*")
_PLAIN_NAME = re.compile(r"[^\W\d]\w*")
_UNUSUAL = re.compile(r"[^\w.]")
_OPERATORS = re.compile(r"\s*[-+*/:^]\s*")
# Equations are pasted from papers, with their typeset signs.
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "≤": "<=", "≥": ">="}
_SHOWN = 200


class Token(NamedTuple):
    """`value` is a column's own spelling; `start` and `end` place the token in the text."""

    kind: Literal["column", "number", "function", "keyword", "text", "symbol"]
    value: str
    start: int
    end: int


@dataclass(frozen=True)
class Wording:
    """What the user typed, for errors that show where it went wrong."""

    kind: Literal["formula", "equation"]
    text: str

    def refusal(self, reason: str, start: int | None = None, end: int = 0) -> InputError:
        """An error about the text, or about the part from `start` to `end`."""
        message = f"The {self.kind} {shortened(self.text)!r} {reason}."
        return InputError(message if start is None else f"{message} {self.where(start, end)}")

    def where(self, start: int, end: int) -> str:
        """A sentence that points to a part of the text."""
        before, after = self.text[max(start - 25, 0) : start], self.text[end : end + 25]
        marked = " ".join(f"{before} >>{shortened(self.text[start:end])}<< {after}".split())
        return f"See character {start + 1:,}: {marked}"


def shortened(text: str) -> str:
    """Text of a length that suits a message."""
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


def split_name(text: str) -> tuple[str, str]:
    """The two sides of "name = formula". A bare formula is its own name."""
    match = re.fullmatch(r"([^=(`<>!]+)=(?!=)(.*)", text, re.DOTALL)
    return (match[1].strip(), match[2].strip()) if match and match[1].strip() else (text, text)


def quoted_name(column: str) -> str:
    """A column's name as a formula must have it."""
    return column if _PLAIN_NAME.fullmatch(column) else "`" + column.replace("`", "``") + "`"


def quoted_text(text: str) -> str:
    """A category's label as a formula must have it."""
    return '"' + text.replace('"', '""') + '"'


def tokenize(
    wording: Wording, names: Sequence[str], resolve: Callable[[str], str]
) -> Iterator[Token]:
    """The tokens of a text. A bare name is the longest column name that fits."""
    text, end = wording.text, 0
    check_limit("characters in a formula", len(text), "Name many columns with a pattern.")
    unusual = _UnusualNames(wording, names)
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        if value := unusual.at(start):
            kind, end = "column", start + len(value)
        elif match := _SIMPLE.match(text, start):
            kind, value, end = str(match.lastgroup), match.group(), match.end()
            if kind in ("quoted", "text"):
                value = value[1:-1].replace(value[0] * 2, value[0])
        else:
            raise wording.refusal(
                f"cannot have {text[start]!r} there. If it is part of a column's name, put the "
                "name in `backticks`",
                start,
                start + 1,
            )
        if kind in ("column", "quoted", "word"):
            try:
                kind, value = "column", resolve(value)
            except InputError as error:
                if value == text.strip():
                    raise
                raise InputError(f"{error} {wording.where(start, end)}") from None
        elif kind == "symbol":
            value = _SPELLINGS.get(value, value)
        yield Token(kind, value, start, end)  # type: ignore[arg-type]


class _UnusualNames:
    """The columns whose names hold spaces or signs, such as `CRP (mg/L)`."""

    def __init__(self, wording: Wording, names: Sequence[str]) -> None:
        self.wording, self.names = wording, names
        unusual = list(filter(_UNUSUAL.search, names))
        self.folded = {name.casefold() for name in unusual}
        self.lengths = sorted({len(name) for name in unusual}, reverse=True)

    def at(self, start: int) -> str | None:
        """The longest of them that the text has at a place."""
        text = self.wording.text
        for length in self.lengths:
            name, end = text[start : start + length], start + length
            if name.casefold() not in self.folded or re.match(r"\w\w", text[end - 1 : end + 1]):
                continue
            parts = _OPERATORS.split(name)
            if len(parts) > 1 and all(part in self.names for part in parts):
                raise self.wording.refusal(
                    f"has {name!r}, which could be one column or several. Put each column's name "
                    "in `backticks`"
                )
            return name
        return None
