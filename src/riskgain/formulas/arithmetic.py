"""Arithmetic on columns, such as `log(kappa + lambda)` or `age > 65 & sex == "F"`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.errors import InputError, suggestion
from riskgain.formulas.categories import KnownCategories
from riskgain.formulas.syntax import COMPARISONS, Node, written
from riskgain.formulas.tokens import Wording, shortened
from riskgain.numerics.jit import Array
from riskgain.tables.levels import as_number

# As near to 0 and 1 as a risk can be while 1 - risk still differs from both.
_NEAREST = 2.0**-53
# Past this a risk is 0 or 1 anyway, and an overflow would be taken for a fault.
_LARGEST_EXPONENT = 300.0
_LINKS = ("logit", "cloglog")
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "I": np.positive,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "expit": lambda x: 1 / (1 + np.exp(-x)),
    "logit": lambda *risks: np.log((p := _inside(*risks)) / (1 - p)),
    "cloglog": lambda *risks: np.log(-np.log1p(-_inside(*risks))),
}
_ARGUMENTS = {"pmin": (2,), "pmax": (2,), "logit": (1, 3), "cloglog": (1, 3)}
_TERMS = ("C", "rcs", "poly", "offset", "strata", "lasso", "ridge", "best")
_ELSEWHERE = {
    "factor": "C(x)",
    "ln": "log(x)",
    "min": "pmin(a, b)",
    "max": "pmax(a, b)",
    "plogis": "expit(x)",
    "qlogis": "logit(p)",
    "ifelse": "a condition, which is 1 or 0: 0.5*(age > 65)",
}
_OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "&": np.logical_and,
    "|": np.logical_or,
}


def check_arithmetic(node: Node, wording: Wording) -> None:
    """Refuse anything but numbers, columns, operators and the known functions."""
    reason = None
    if node.calls(*_TERMS):
        reason = f"has {node.value}() inside arithmetic. It can only be a term of a formula"
    elif node.kind == "call" and node.value not in _FUNCTIONS:
        known = [*_FUNCTIONS, *_TERMS] if wording.kind == "formula" else list(_FUNCTIONS)
        instead = _ELSEWHERE.get(node.value.lower())
        remedy = f"Use {instead}" if instead else suggestion(node.value, known).rstrip(".")
        reason = f"calls {node.value!r}, which is not one of {', '.join(known)}. {remedy}"
    elif node.kind == "call" and len(node.parts) not in (counts := _ARGUMENTS.get(node.value, [1])):
        reason = f"gives {node.value} {len(node.parts)} arguments, not {counts[0]}"
    elif node.kind == "text":
        reason = "has text that is not compared with a column, as in sex == 'F'"
    elif node.kind in ("list", "keyword") or (node.kind == "chain" and node.value[0] == ":"):
        reason = "has a part that is not arithmetic on columns"
    if reason:
        raise wording.refusal(reason, node.start, node.end)
    if not label_test(node):
        for part in node.parts:
            check_arithmetic(part, wording)


def label_test(node: Node) -> tuple[str, str] | None:
    """The column and the label, if this is a test such as `sex == "F"`."""
    if node.kind == "chain" and node.value[0] in ("==", "!="):
        sides = {part.kind: part.value for part in node.parts}
        if sides.keys() == {"column", "text"}:
            return sides["column"], sides["text"]
    return None


def labels_in(node: Node) -> dict[str, list[str]]:
    """The labels that each column is compared with."""
    labels: dict[str, list[str]] = {}
    for column, label in dict.fromkeys(filter(None, map(label_test, node.walk()))):
        labels.setdefault(column, []).append(label)
    return labels


def is_condition(node: Node) -> bool:
    """Whether its values are only 1 and 0."""
    if node.calls("I"):
        return is_condition(node.parts[0])
    return node.kind == "chain" and node.value[0] in (*COMPARISONS, "&", "|")


@dataclass(frozen=True)
class Calculator:
    """Evaluates checked arithmetic in some rows. Call it with NumPy's warnings off.

    `known` has the categories that are not slips of the pen, for the columns that are compared
    with a label. With `strict`, an infinite exponent gives NaN, so that log(0) cannot pass for a
    risk of 0.
    """

    rows: Rows
    known: Mapping[str, KnownCategories]
    strict: bool = False

    def value(self, node: Node) -> Array:
        """A value for each row, or one for all. It is NaN where it is undefined."""
        if node.kind == "column":
            return self._numbers(node.value)
        if node.kind == "number":
            return np.array(node.value)
        if node.kind == "negative":
            return -self.value(node.parts[0])
        if node.kind == "call":
            arguments = [self.value(part) for part in node.parts]
            if node.value in ("exp", "expit"):
                arguments = [self._exponent(arguments[0], _LARGEST_EXPONENT)]
            return _FUNCTIONS[node.value](*arguments)
        if test := label_test(node):
            matches = self._has_label(*test)
            return matches if node.value[0] == "==" else 1 - matches
        total = self.value(node.parts[0])
        for operator, part in zip(node.value, node.parts[1:], strict=True):
            total = self._apply(operator, total, self.value(part))
        return total

    def culprit(self, node: Node, place: int) -> Node:
        """The innermost part that makes the value in one row undefined."""
        row = Calculator(self.rows.subset(np.array([place])), self.known, self.strict)
        for part in () if label_test(node) else node.parts:
            if not np.isfinite(row.value(part)).all():
                return self.culprit(part, place)
        return node

    def describe(self, node: Node, place: int) -> str:
        """A row, with the numbers in it that a node uses."""
        names, rows = node.columns(), self.rows
        held = [
            f"{name} = {rows.numbers(name)[place]:g}"
            for name in names[:8]
            if not rows.column(name).is_categorical()
        ]
        row = rows.name(names[0], place) if names else "every row"
        return f"{row}, where {', '.join(held)}" if held else row

    def with_ends(self, node: Node) -> Node:
        """The node, with what stands for a risk of 0 or 1 written into each logit and cloglog.

        Such a risk was rounded. Its limit would be an outlier that decides the fit alone, so it
        goes halfway to the nearest other risk, to one significant figure.
        """
        if not node.parts:
            return node
        parts = tuple(map(self.with_ends, node.parts))
        if node.calls(*_LINKS) and len(parts) == 1:
            risks = np.atleast_1d(self.value(parts[0]))
            inner = risks[(risks > 0) & (risks < 1)]
            if len(inner) and ((risks == 0) | (risks == 1)).any():
                low, high = _halved(inner.min()), 1 - _halved(1 - inner.max())
                parts += (Node("number", low), Node("number", high))
        return node._replace(parts=parts)

    def _numbers(self, name: str) -> Array:
        rows = self.rows
        if name in rows.filled and (column := rows.column(name)).is_categorical():
            # Categories are imputed as codes, and `grade == 3` means the number that was stored.
            stored = np.empty(len(column.levels().values) + 1)
            stored[column.levels().codes] = column.numbers()
            return np.asarray(stored[rows.codes(name)])
        return rows.numbers(name)

    def _apply(self, operator: str, left: Array, right: Array) -> Array:
        if operator in ("+", "-", "*", "/"):
            return np.asarray(_OPERATORS[operator](left, right))
        if operator != "^":
            result = _OPERATORS[operator](left, right)
        elif right.ndim == 0 and right in (2, 3):
            return left * left if right == 2 else left * left * left
        else:
            right = self._exponent(right)
            result = np.power(left, right)
        # An undefined operand stays undefined, even through a comparison or a power of 1.
        return np.where(np.isnan(left) | np.isnan(right), np.nan, result)

    def _exponent(self, values: Array, largest: float = np.inf) -> Array:
        if not self.strict:
            return values
        return np.where(np.isinf(values), np.nan, np.minimum(values, largest))

    def _has_label(self, column: str, label: str) -> Array:
        levels, known = self.rows.column(column).levels(), self.known.get(column)
        codes, answers = self.rows.codes(column), np.append(np.zeros(len(levels.labels)), np.nan)
        level = levels.find(label)
        if level is not None and known and _are_two_codes(label, levels.labels[level], known):
            level = None
        if level is not None:
            answers[level] = 1
            return np.asarray(answers[codes])
        # A few new patients need not have every category, but then all of theirs must be known.
        if known and ((places := known.places_of(levels))[codes[codes >= 0]] >= 0).all():
            answers[:-1] = [place >= 0 and known.labels[place] == label for place in places[:-1]]
            return np.asarray(answers[codes])
        raise InputError(
            f"Column {column!r} has no category {label!r}. {suggestion(label, levels.labels)}"
        )


def remedy_for(culprit: Node) -> str:
    """What to do about a part that is undefined in some row."""
    if culprit.calls(*_LINKS):
        risk = shortened(written(culprit.parts[0], "/"))
        return f"{culprit.value} takes a risk from 0 to 1. For a percentage, write {risk}/100"
    return "Correct the value, or use a transform that allows it, such as log1p for zeros"


def _are_two_codes(first: str, second: str, known: KnownCategories) -> bool:
    """Whether a model tells apart two spellings of one number, such as 042 and 0042."""
    return first != second and as_number(first) is not None and {first, second} <= {*known.labels}


def _inside(risks: Array, zero: Array | float = 0.0, one: Array | float = 1.0) -> Array:
    """Risks moved off 0 and 1, and NaN for what is no risk."""
    moved = np.where(risks == 0, zero, np.where(risks == 1, one, risks))
    moved = np.minimum(np.maximum(moved, _NEAREST), 1 - _NEAREST)
    return np.where((risks < 0) | (risks > 1), np.nan, moved)


def _halved(distance: float) -> float:
    half = max(distance / 2, _NEAREST)
    return round(float(half), -math.floor(math.log10(half)))
