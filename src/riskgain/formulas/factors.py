"""One factor of a formula, such as `sex`, `log(crp)` or `rcs(age, 4)`, and how it is coded."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.errors import InputError
from riskgain.formulas.arithmetic import Calculator, check_arithmetic, labels_in, remedy_for
from riskgain.formulas.categories import KnownCategories, levels_present
from riskgain.formulas.knots import place_knots
from riskgain.formulas.syntax import Node, written, written_number
from riskgain.formulas.tokens import Wording, quoted_name, quoted_text, shortened
from riskgain.numerics.jit import Array
from riskgain.numerics.splines import KNOT_SHARES, spline_columns

_KEYWORDS = {"C": "ref", "rcs": "knots", "poly": "degree"}


@dataclass(frozen=True)
class Factor:
    """A factor as the user wrote it. Two are equal if they differ only in spelling."""

    key: str
    label: str = field(compare=False)
    #: The arithmetic inside any C, rcs or poly.
    node: Node = field(compare=False)
    function: str | None = field(default=None, compare=False)
    #: The reference category, the number or list of knots, or the degree.
    option: str | float | tuple[float, ...] | None = field(default=None, compare=False)

    @classmethod
    def of_column(cls, column: str) -> "Factor":
        return cls(quoted_name(column), column, Node("column", column))

    @classmethod
    def parsed(cls, node: Node, wording: Wording) -> "Factor":
        if node.kind == "column":
            return cls.of_column(node.value)
        factor = cls(written(node), wording.text[node.start : node.end], node)
        if node.calls(*_KEYWORDS):
            factor = replace(factor, node=node.parts[0], function=node.value)
            factor = replace(factor, option=factor._option(node))
        check_arithmetic(factor.node, wording)
        if not node.columns():
            raise refusal(factor.label, "is constant. Leave it out")
        return factor

    def learn(self, rows: Rows, categories_from: Rows) -> "CodedFactor":
        """Its coding: knots from `rows`, and categories from `categories_from`."""
        if self.function == "C" or (
            self.function is None
            and self.node.kind == "column"
            and rows.column(self.node.value).is_categorical()
        ):
            categories = self._categories(categories_from)
            return CodedFactor(self.label, self.node, categories=categories)
        node, compared = self.node, {}
        if node.kind != "column":
            compared = compared_categories(node, categories_from)
            with np.errstate(all="ignore"):
                node = Calculator(rows, compared).with_ends(node)
        coded = CodedFactor(self.label, node, compared)
        if self.function == "rcs":
            return replace(coded, knots=self._knots(coded.numbers(rows)))
        if self.function == "poly":
            assert isinstance(self.option, float)
            degree = int(self.option)
            return replace(coded, degree=degree, centre=_centre(coded.numbers(rows), degree))
        return coded

    def _option(self, call: Node) -> str | float | tuple[float, ...] | None:
        if len(call.parts) > 2:
            raise refusal(self.label, "needs a column, and at most one more argument")
        given = call.parts[1] if len(call.parts) == 2 else None
        if given and given.kind == "keyword":
            if given.value != _KEYWORDS[call.value]:
                raise refusal(self.label, f"takes {_KEYWORDS[call.value]}=, not {given.value}=")
            given = given.parts[0]
        number = given.constant() if given else None
        if call.value == "poly":
            if number not in (2, 3, 4, 5):
                raise refusal(self.label, "needs a degree from 2 to 5, as in poly(age, 2)")
            return number
        if call.value == "C":
            if self.node.kind != "column":
                raise refusal(self.label, "needs a plain column")
            if given and given.kind != "text" and number is None:
                raise refusal(self.label, "needs a number or quoted text as its reference")
            return given.value if given and given.kind == "text" else number
        if given is None or number in KNOT_SHARES:
            return number or 4.0
        knots = [part.constant() for part in given.parts]
        if given.kind != "list" or None in knots:
            raise refusal(
                self.label, "needs 3 to 7 knots, or a list of them: rcs(age, [40, 55, 70])"
            )
        return tuple(sorted({knot for knot in knots if knot is not None}))

    def _categories(self, rows: Rows) -> KnownCategories:
        levels = rows.column(self.node.value).levels()
        present = levels_present(rows, self.node.value)
        refuse_identifier(self.label, len(present), len(rows))
        if len(present) == 1:
            raise refusal(self.label, f"is constant: {levels.labels[present[0]]!r}. Leave it out")
        if self.option is not None:
            given = self.option
            first = levels.find(
                int(given) if isinstance(given, float) and given % 1 == 0 else given
            )
            if first not in present:
                shown = written_number(given) if isinstance(given, float) else repr(given)
                raise refusal(self.label, f"has no category {shown}")
            present.sort(key=lambda level: level != first)
        return KnownCategories.among(levels, present)

    def _knots(self, x: Array) -> tuple[float, ...]:
        knots = self.option
        if isinstance(knots, float):
            knots = tuple(place_knots(x, int(knots)).tolist())
        if not isinstance(knots, tuple) or len(knots) < 3:
            raise refusal(
                self.label, "has under three distinct knots. Use the column as it is, or C()"
            )
        return knots


@dataclass(frozen=True)
class CodedFactor:
    """A factor with all that it learned: categories, a spline, powers, or else one number."""

    label: str
    node: Node
    #: The categories of the columns that its arithmetic compares with a label.
    compared: dict[str, KnownCategories] = field(default_factory=dict)
    categories: KnownCategories | None = None
    knots: tuple[float, ...] = ()
    degree: int = 1
    #: What is subtracted before powers are taken.
    centre: float = 0.0

    @property
    def names(self) -> list[str]:
        """Its columns' names. Categories have one each, the reference included."""
        if self.categories:
            return [f"{self.label}[{label}]" for label in self.categories.labels]
        if self.knots:
            return [self.label + "′" * place for place in range(len(self.knots) - 1)]
        if self.degree == 1:
            return [self.label]
        base = _less(self.node, self.centre) if self.centre else ""
        return [f"{self.label} {base}^{power}" for power in range(1, self.degree + 1)]

    @property
    def axis(self) -> str:
        """What is inside any C, rcs or poly, in the user's words."""
        return self.node.value if self.node.kind == "column" else shortened(written(self.node))

    def columns(self, rows: Rows) -> Array:
        """Its columns in any rows, as (columns, rows)."""
        if self.categories:
            return np.asarray(self.codes(rows) == np.arange(len(self.categories.labels))[:, None])
        return self.expand(self.numbers(rows))

    def expand(self, x: Array) -> Array:
        """The columns for some values of its arithmetic."""
        if self.knots:
            return spline_columns(np.array(x, float, ndmin=2), np.array(self.knots))[0, 1:]
        if self.degree > 1:
            return np.cumprod(np.tile(x - self.centre, (self.degree, 1)), axis=0)
        return x[None]

    def expressions(self, digits: int | None = None) -> list[str]:
        """Each column as arithmetic that can stand in a product. `digits` rounds a spline's."""
        if self.categories:
            column = written(self.node)
            return [f"({column} == {quoted_text(label)})" for label in self.categories.labels]
        if self.degree > 1:
            base = _less(self.node, self.centre) if self.centre else written(self.node, "^")
            return [base, *(f"{base}^{power}" for power in range(2, self.degree + 1))]
        return [written(self.node, "*"), *(self._bend(k, digits) for k in self.knots[:-2])]

    def codes(self, rows: Rows) -> Array:
        """Each row's place among its categories."""
        assert self.categories
        levels, own = rows.column(self.node.value).levels(), rows.codes(self.node.value)
        codes: Array = self.categories.places_of(levels)[own]
        if codes.min(initial=0) < 0:
            place = int(codes.argmin())
            row = rows.name(self.node.value, place)
            if own[place] < 0:
                raise refusal(self.label, f"is missing in {row}", "is missing in some rows")
            found = f"has the category {levels.labels[own[place]]!r}"
            rest = (
                f"which the model never saw. It knows {_listed(self.categories.labels)}. Merge it "
                "with one of them, or leave those rows out"
            )
            raise refusal(
                self.label, f"{found} in the new data ({row}), {rest}", f"{found}, {rest}"
            )
        return codes

    def numbers(self, rows: Rows) -> Array:
        """The value of its arithmetic in each row."""
        calculator = Calculator(rows, self.compared)
        with np.errstate(all="ignore"):
            values = calculator.value(self.node)
            if np.isfinite(values).all():
                return values
            bad = ~np.isfinite(values)
            place = int(bad.argmax())
            remedy = remedy_for(calculator.culprit(self.node, place))
        raise refusal(
            self.label,
            f"is not a finite number in {calculator.describe(self.node, place)} "
            f"({bad.sum():,} in all). {remedy}",
            f"is not a finite number in {bad.sum():,} of the rows",
        )

    def _bend(self, knot: float, digits: int | None) -> str:
        first, before, last = self.knots[0], self.knots[-2], self.knots[-1]
        cubes = [f"pmax({_less(self.node, k, digits)[1:-1]}, 0)^3" for k in (knot, before, last)]
        numbers = (last - knot) / (last - before), (before - knot) / (last - before)
        near, far, scale = (written_number(x, digits) for x in (*numbers, (last - first) ** 2))
        return f"({cubes[0]} - {near}*{cubes[1]} + {far}*{cubes[2]})/{scale}"


def compared_categories(node: Node, rows: Rows) -> dict[str, KnownCategories]:
    """The categories of each column that some arithmetic compares with a label.

    A column is left out if one of those labels may be a slip of the pen.
    """
    known = {}
    for column, labels in labels_in(node).items():
        levels = rows.column(column).levels()
        # An identifier's values are patients' data, and so are not kept.
        if _like_identifier(len(levels.labels), len(levels.codes)):
            continue
        spelt = {level: label for label in labels if (level := levels.find(label)) is not None}
        absent = [label for label in labels if levels.find(label) is None]
        if not absent or set(levels_present(rows, column)) <= spelt.keys():
            shown = [spelt.get(level, label) for level, label in enumerate(levels.labels)]
            known[column] = KnownCategories([*shown, *absent], [*levels.values.tolist(), *absent])
    return known


def refuse_identifier(label: str, categories: int, rows: int) -> None:
    """Refuse categories that hold hardly more than a row each."""
    if _like_identifier(categories, rows):
        raise refusal(
            label,
            f"has {categories:,} categories in {rows:,} rows, like an identifier. "
            "Leave it out, group its values, or give it as cluster=",
        )


def refusal(label: str, reason: str, impersonal: str | None = None) -> InputError:
    """An error about one predictor."""
    opening = f"The predictor {label!r}"
    return InputError(f"{opening} {reason}.", f"{opening} {impersonal or reason}.")


def _like_identifier(categories: int, rows: int) -> bool:
    return categories == rows or categories > max(20, rows / 5)


def _centre(x: Array, degree: int) -> float:
    """Zero; or a round value amid the data, if raw powers would be alike, as those of years are."""
    mean, spread = float(x.mean()), float(x.std())
    if not 0 < spread < abs(mean) * 1e-6 ** (1 / degree):
        return 0.0
    return round(mean, -math.floor(math.log10(spread)))


def _less(node: Node, number: float, digits: int | None = None) -> str:
    if not number:
        return f"({written(node, '+')})"
    sign = "-" if number > 0 else "+"
    return f"({written(node, '+')} {sign} {written_number(abs(number), digits)})"


def _listed(labels: list[str]) -> str:
    return ", ".join(map(repr, labels[:10])) + (", ..." if len(labels) > 10 else "")
