"""An equation that gives the risk itself, such as a published score."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.errors import InputError, suggestion
from riskgain.formulas.arithmetic import (
    Calculator,
    check_arithmetic,
    label_test,
    labels_in,
    remedy_for,
)
from riskgain.formulas.categories import KnownCategories, levels_present
from riskgain.formulas.syntax import Node, parse
from riskgain.formulas.tokens import Wording, quoted_name, quoted_text, shortened, tokenize
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column
from riskgain.tables.levels import as_number


class Equation:
    """A checked equation. `outcome` names the columns that it may not use."""

    def __init__(
        self,
        text: str,
        names: Sequence[str],
        resolve: Callable[[str], str],
        outcome: Collection[str] = (),
    ) -> None:
        self.text, self._wording = text, Wording("equation", text)
        self.tree = parse(self._wording, list(tokenize(self._wording, names, resolve)))
        check_arithmetic(self.tree, self._wording)
        self.columns = self.tree.columns()
        if leaked := [name for name in self.columns if name in outcome]:
            raise self._wording.refusal(
                f"has {leaked[0]!r}, which is the outcome itself. Leave it out"
            )
        #: The columns whose reference category is written out, as in 0*(sex == "F").
        self._listed_in_full = set(map(_column_with_reference, self.tree.walk()))
        self._named = {
            column: KnownCategories(labels, list(map(_as_stored, labels)))
            for column, labels in labels_in(self.tree).items()
        }

    @property
    def standard_text(self) -> str:
        """The text as typed, with each column's name such that it needs no table to be read."""
        pieces, end = [], 0
        for node in self.tree.walk():
            if node.kind == "column":
                pieces += [self.text[end : node.start], quoted_name(node.value)]
                end = node.end
        return "".join([*pieces, self.text[end:]]).strip()

    def gaps(self, column: Callable[[str], Column]) -> dict[str, Array]:
        """Where each of its columns is missing. Those compared with a label are taken as codes."""
        for name in self._named:
            column(name).allow_codes()
        return {name: column(name).missing() for name in self.columns}

    def risks(self, rows: Rows, known: Mapping[str, KnownCategories] | None = None) -> Array:
        """Each row's risk, or NaN where it has a gap. `known` has a study's own categories."""
        known = {**self._named, **(known or {})}
        for column in self._named:
            self._check_categories(rows, column, known[column])
        calculator = Calculator(rows, known, strict=True)
        with np.errstate(all="ignore"):
            risks = np.array(np.broadcast_to(calculator.value(self.tree), len(rows)), float)
            bad = ~((risks >= 0) & (risks <= 1))
            if bad.any():
                bad &= ~gaps_in(rows, self.columns)
            if bad.any():
                raise self._no_risk(calculator, risks, bad)
        return risks

    def values(self, rows: Rows) -> Array:
        """Its value in each row, whether or not that is a risk."""
        with np.errstate(all="ignore"):
            return Calculator(rows, self._named, strict=True).value(self.tree)

    def _check_categories(self, rows: Rows, column: str, known: KnownCategories) -> None:
        """Refuse a category that would be taken for the reference by mistake."""
        levels, named = rows.column(column).levels(), self._named[column].labels
        found = {label: levels.find(label) for label in named}
        places = known.places_of(levels)
        unnamed = [
            k for k in range(len(levels.labels)) if places[k] < 0 and k not in found.values()
        ]
        absent = [label for label, level in found.items() if level is None]
        if column in self._listed_in_full:
            if unnamed and (stray := set(unnamed).intersection(levels_present(rows, column))):
                raise self._wording.refusal(
                    f"has no term for the category {levels.labels[min(stray)]!r} of {column!r}. "
                    "Merge it with another, or leave those rows out"
                )
        elif absent and unnamed:
            reference = f"0*({quoted_name(column)} == {quoted_text(levels.labels[unnamed[0]])})"
            raise self._wording.refusal(
                f"has the category {absent[0]!r}, which {column!r} lacks. "
                f"{suggestion(absent[0], levels.labels)} If no one here has it, write out the "
                f"reference category too: + {reference}"
            )

    def _no_risk(self, calculator: Calculator, risks: Array, bad: Array) -> InputError:
        place, count = int(bad.argmax()), f"{bad.sum():,}"
        opening = f"The equation {shortened(self.text)!r}"
        if np.isfinite(risks[place]):
            where = calculator.describe(self.tree, place)
            return InputError(
                f"{opening} gives {risks[place]:g} in {where} ({count} such rows), but a risk lies "
                "from 0 to 1. Put a linear predictor inside expit(), and divide a percentage by "
                "100.",
                f"{opening} gives no risk from 0 to 1 in {count} of the rows.",
            )
        culprit = calculator.culprit(self.tree, place)
        pointer = self._wording.where(culprit.start, culprit.end)
        return InputError(
            f"{opening} is undefined in {calculator.describe(culprit, place)} ({count} such "
            f"rows). {remedy_for(culprit)}. {pointer}",
            f"{opening} is undefined in {count} of the rows. {pointer}",
        )


def gaps_in(rows: Rows, columns: Sequence[str]) -> Array:
    """The rows that lack any of some columns."""
    gaps = np.zeros(len(rows), bool)
    for name in columns:
        if name not in rows.filled:
            gaps |= rows.take(rows.column(name).missing())
    return gaps


def _column_with_reference(node: Node) -> str | None:
    if node.kind == "chain" and node.value == ("*",) and node.parts[0].constant() == 0:
        test = label_test(node.parts[1])
        return test[0] if test else None
    return None


def _as_stored(label: str) -> str | float:
    number = as_number(label)
    return number if number is not None and str(number) == label else label
