"""Categories out of text: which spellings are one category, and which only look alike."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskgain.errors import LIMITS
from riskgain.tables.cells import TextStyle
from riskgain.tables.levels import Levels, case_matters, label_key, numeric_levels, plain_label
from riskgain.tables.words import Fault, distinct, first, is_missing, matching, tidy

# As a program writes a number, so that nothing is lost by showing the number itself.
_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})([.,](0+|\d*[1-9]))?$"
_NUMERAL = re.compile(r"[-+]?\d+([.,]\d*)?")
_SHOWN = 3


def read_categories(
    text: Any, numbers: NDArray[np.float64] | None, style: TextStyle, identifiers: bool
) -> tuple[Levels, list[str]] | Fault:
    """A column's categories, and remarks on their spellings.

    `numbers` are what the cells spell, if all do. Identifiers are never merged, and never quoted.
    """
    rows, typed = distinct(text)
    words = tidy(typed)
    if (long := pc.utf8_length(words).to_numpy() > LIMITS["characters in a category"]).any():
        return Fault(
            first(long[rows]),
            f"which is past the limit of {LIMITS['characters in a category']:,} characters in a "
            "category. Shorten it.",
        )
    values = np.zeros(len(words))
    if numbers is None:
        present = ~is_missing(words, style, among_numbers=False)
    else:
        values[rows] = numbers
        present = ~np.isnan(values)
        levels = numeric_levels(numbers, None)
        plain = matching(words, _PLAIN_NUMBER)[present].all()
        if plain and len(levels.counts) == len(pc.unique(words.filter(present))):
            return levels, []

    places = np.flatnonzero(present)
    shown = (pc.utf8_trim_whitespace(typed) if identifiers else words).take(places).to_pylist()
    counts = np.bincount(rows, minlength=len(words))[places].tolist()
    labels = shown if identifiers else _usual_spellings(shown, counts)
    number_of = dict(zip(labels, values[places].tolist(), strict=True))
    alphabetical = sorted(sorted(number_of), key=str.lower)
    order = sorted(alphabetical, key=number_of.__getitem__)
    code_of = {label: code for code, label in enumerate(order)}
    codes = np.full(len(words), -1, dtype=np.intp)
    codes[places] = [code_of[label] for label in labels]
    codes = codes[rows]
    sizes = np.bincount(codes + 1, minlength=len(order) + 1)[1:]
    levels = Levels(codes, sizes, np.array(order, dtype=object))
    if numbers is not None:
        levels = replace(levels, values=np.array([number_of[x] for x in order]), names=order)

    alike = _groups(order, _looks)
    if identifiers:
        count = sum(map(len, alike))
        remark = f"{count:,} ids differ from another only in spelling, and were kept apart"
        return levels, [remark] if alike else []
    label_of = dict(zip(typed.take(places).to_pylist(), labels, strict=True))
    # So many categories may be patients' names, which a result must not hold.
    shown_groups = _SHOWN if len(order) <= max(20, len(rows) / 5) else 0
    remarks = []
    if merged := _groups(sorted(label_of), label_of.__getitem__):
        remarks.append(f"spellings of one category were merged: {_listing(merged, shown_groups)}")
    if alike:
        remarks.append(
            f"labels that look alike were kept apart, as typed: {_listing(alike, shown_groups)}"
        )
    return levels, remarks


def _usual_spellings(words: list[str], counts: list[int]) -> list[str]:
    """Each word as its category is most often spelt."""
    words = [" ".join(word.split()) for word in words]
    keep_case = case_matters(words)
    uses: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        uses[word] += count
    keys = {word: label_key(word, keep_case) for word in uses}
    usual: dict[str, str] = {}
    for word in sorted(uses, key=lambda word: (-uses[word], word)):
        usual.setdefault(keys[word], word)
    return [usual[keys[word]] for word in words]


def _looks(label: str) -> str:
    """What two labels share if a reader could take them for one."""
    label = plain_label(label).casefold()
    if not _NUMERAL.fullmatch(label):
        return label
    whole, _, fraction = label.removeprefix("+").replace(",", ".").partition(".")
    return f"{whole.lstrip('0')}.{fraction.rstrip('0')}"


def _groups(words: list[str], key: Callable[[str], str]) -> list[list[str]]:
    """The sets of two or more words with one key."""
    keys = list(map(key, words))
    groups: dict[str, list[str]] = {shared: [] for shared, n in Counter(keys).items() if n > 1}
    for word, shared in zip(words, keys, strict=True):
        if shared in groups:
            groups[shared].append(word)
    return list(groups.values())


def _listing(groups: list[list[str]], shown: int) -> str:
    if not shown:
        return f"{len(groups):,} in all"
    listed = [" and ".join(repr(word[:80]) for word in group[:5]) for group in groups[:shown]]
    if len(groups) > shown:
        listed.append(f"and {len(groups) - shown:,} more")
    return "; ".join(listed)
