"""Splitting a formula into tokens, where a column may have any name."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from riskgain.errors import InputError

_SIMPLE = re.compile(
    r"""(?P<quoted>`[^`]+`)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))
      | (?P<function>[^\W\d]\w*(?=\s*\())
      | (?P<keyword>(?:ref|knots)(?=\s*=(?!=)))
      | (?P<word>[\w.]+)
      | (?P<text>"[^"]*"|'[^']*')
      | (?P<symbol>\*\*|[<>=!]=|[-+*/:^(),<>=&|~\[\]])""",
    re.VERBOSE,
)
_OPERATORS = re.compile(r"\s*[-+*/:^]\s*")
_LONGEST = 50_000


class Token(NamedTuple):
    """`value` is a column's own spelling; `start` and `end` place the token in the formula."""

    kind: Literal["column", "number", "function", "keyword", "text", "symbol"]
    value: str
    start: int
    end: int


def tokenize(text: str, names: Sequence[str], resolve: Callable[[str], str]) -> Iterator[Token]:
    """The tokens of a formula. A bare name is the longest column name that fits."""
    if len(text) > _LONGEST:
        raise InputError(f"A formula may have {_LONGEST:,} characters, not {len(text):,}.")
    unusual = sorted((name for name in names if re.search(r"[^\w.]", name)), key=len, reverse=True)
    place = 0
    while (place := len(text) - len(text[place:].lstrip())) < len(text):
        if name := _unusual_name_at(text, place, unusual, names):
            token = Token(
                "column", resolve(text[place : place + len(name)]), place, place + len(name)
            )
        elif match := _SIMPLE.match(text, place):
            kind, value = match.lastgroup, match.group()
            if kind in ("quoted", "word"):
                kind, value = "column", resolve(value.strip("`"))
            token = Token(kind, value, place, match.end())  # type: ignore[arg-type]
        else:
            raise InputError(
                f"The formula {text!r} cannot have {text[place]!r} there. If it is part of a "
                "column's name, put the name in `backticks`."
            )
        yield token
        place = token.end


def _unusual_name_at(text: str, place: int, unusual: list[str], names: Sequence[str]) -> str | None:
    for name in unusual:
        end = place + len(name)
        if text[place:end].casefold() != name.casefold() or re.match(
            r"\w\w", text[end - 1 : end + 1]
        ):
            continue
        parts = _OPERATORS.split(name)
        if len(parts) > 1 and all(part in names for part in parts):
            raise InputError(
                f"In the formula {text!r}, {name!r} could be one column or several. Put each "
                "column's name in `backticks`."
            )
        return name
    return None
