"""Which markers a screen covers: columns, patterns and formulas, and the pairs to compare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import combinations

from riskgain.cohort import checks
from riskgain.errors import InputError
from riskgain.formulas.formula import Formula
from riskgain.formulas.tokens import quoted_name
from riskgain.results.markers import BASE, FULL
from riskgain.studies.setup import inputs
from riskgain.studies.setup.inputs import Data
from riskgain.typing import Formulas, Pairs

# Up to this many markers are few: all are resampled, and they may be fitted together or paired.
_FEW, _LEADERS = 30, 20


@dataclass(frozen=True)
class Marker:
    """A column to append to the base's design; or else a formula that includes the base."""

    name: str
    source: str
    formula: Formula
    appended: bool

    @property
    def term(self) -> str:
        """The marker as it is written in a formula."""
        return quoted_name(self.source) if self.appended else self.source


def list_markers(given: Formulas, data: Data, base: Formula) -> dict[str, Marker]:
    names, taken = data.table.names, {*data.names_of(), *base.columns}
    known, listed = set(names), []

    def of_column(name: str, column: str) -> Marker:
        return Marker(name, column, Formula.of_column(column, data.outcome_names), True)

    def of_formula(name: str, text: str) -> Marker:
        if not data.formula(text).without_special_terms("in markers", panel_only=True).columns:
            raise InputError(f"The marker {name!r} names no column.")
        return Marker(name, text, data.formula(f"{base.text} + {text}"), False)

    for name, text in inputs.by_name("markers", given):
        if isinstance(text, str) and text in known:
            listed.append(of_column(name, text))
        elif name == text and (matches := _matching(text, names, taken)):
            listed += [of_column(column, column) for column in matches]
        else:
            listed.append(of_formula(name, text))
    if not listed:
        raise InputError("Name at least one marker (--marker).")
    if not base.columns and 1 < len(listed) <= _FEW:
        listed.append(of_formula(FULL, " + ".join(marker.term for marker in listed)))
    inputs.refuse_repeats("markers", (marker.name for marker in listed))
    if any(marker.name == BASE for marker in listed):
        raise InputError(
            f"{BASE!r} is the base model's name. Name that marker anew: 'new = {BASE}'."
        )
    return {marker.name: marker for marker in listed}


def _matching(text: str, names: list[str], taken: set[str]) -> list[str]:
    """The columns that a pattern stands for; none if the text is a formula."""
    matches = [name for name in names if fnmatchcase(name.casefold(), text.casefold())]
    free = [name for name in matches if name not in taken or not set("*?[") & set(text)]
    if matches and not free:
        raise InputError(f"{text!r} matches only columns that are already in use. Name others.")
    if not matches and "*" in (text[:1], text[-1:]):
        first = ", ".join(map(repr, names[:10]))
        raise InputError(f"No column matches {text!r}. The first are: {first}.")
    return free


def count_leaders(given: int | None, listed: Mapping[str, Marker]) -> int:
    """How many of the markers to follow up."""
    if given is not None:
        return checks.whole_number("leaders", given, 1)
    return _FEW if len(listed.keys() - {FULL}) <= _FEW else _LEADERS


def list_pairs(
    given: Pairs | None, listed: Mapping[str, Marker], resamples: int
) -> list[tuple[Marker, Marker]]:
    if given is None:
        return []
    if not resamples:
        raise InputError(
            "pairs= compares markers by the bootstrap, so it cannot go with bootstrap=0."
        )
    alone = [name for name in listed if name != FULL]
    if isinstance(given, str) and given == "all" and len(alone) <= _FEW:
        given = list(combinations(alone, 2))
    if not isinstance(given, Sequence) or any(
        not isinstance(pair, list | tuple) or len(pair) != 2 or pair[0] == pair[1] for pair in given
    ):
        raise InputError(
            "pairs= takes pairs of markers, such as [('crp', 'il6')], or 'all' for up to "
            f"{_FEW} markers."
        )
    return [
        (listed[checks.one_of("pairs", a, listed)], listed[checks.one_of("pairs", b, listed)])
        for a, b in map(tuple, given)
    ]
