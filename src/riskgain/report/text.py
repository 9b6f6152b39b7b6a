"""Small pieces of English, and users' text made safe to show."""

import re
from collections.abc import Iterable
from itertools import takewhile

#: Holds an interval or a percentage on one line, in formats that wrap.
NO_BREAK_SPACE = "\u00a0"

# Control codes, line separators, overrides of the writing direction, and what XML forbids.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_OPTION = re.compile(r"\b[a-z_]+=|(?<![\w-])--[a-z]|\b(rg|result)\.[A-Za-z]|\w\(\)")


def visible(text: str) -> str:
    """The text with each character that would act, rather than show, written as its escape."""
    return _UNSHOWABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def plain_spaces(text: str) -> str:
    """The text with ordinary spaces, for formats that people search or edit."""
    return text.replace(NO_BREAK_SPACE, " ")


def clipped(text: str, length: int) -> str:
    """The text, without its middle if it is too long: names tend to differ at their ends."""
    if len(text) <= length:
        return text
    tail = length // 3
    return f"{text[: length - tail - 1]}…{text[-tail:]}"


def listing(items: Iterable[str], limit: int = 12) -> str:
    """The items as `a, b and c`, with those past the limit counted."""
    names = list(items)
    if len(names) > limit:
        names = [*names[:limit], f"{len(names) - limit:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 row` or `2,000 rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def sentence(text: str) -> str:
    """The text with a full stop. Its first letter is left alone, as it may begin a user's name."""
    return text if not text or text.endswith((".", "?", "!")) else text + "."


def without_options(text: str) -> str:
    """The text up to its first sentence or clause that names an option or a call."""
    clauses = re.split(r"(?<=[.;])\s+", text)
    kept = " ".join(takewhile(lambda clause: not _OPTION.search(clause), clauses))
    return sentence(kept.removesuffix(";"))


def in_sentence(label: str) -> str:
    """A measure's label as it reads in mid-sentence. Acronyms and surnames keep their capitals."""
    word = re.split(r"[\s–'’-]", label)[0]
    ordinary = word[1:].islower() and word not in _SURNAMES
    return label[0].lower() + label[1:] if ordinary else label


_SURNAMES = frozenset(
    {
        "Brier",
        "Cox",
        "Fine",
        "Harrell",
        "Hosmer",
        "Nagelkerke",
        "Rosner",
        "Tjur",
        "Uno",
        "Wald",
        "Youden",
    }
)
