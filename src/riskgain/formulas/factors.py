"""Evaluating one factor of a formula, such as `log(kappa + lambda)` or `rcs(age, 4)`.

The expression is walked here and never handed to Python, so a formula cannot run code.
"""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.errors import InputError, suggestion
from riskgain.numerics.jit import Array
from riskgain.numerics.splines import KNOT_SHARES, spline_columns

_FUNCTIONS: dict[str, np.ufunc] = {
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
}
_WHOLE_FACTORS = ("C", "rcs", "poly")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}


@dataclass(frozen=True)
class Categories:
    """Each row's place among the labels, the first of which is the reference."""

    codes: Array
    labels: list[str]


#: One column, a categorical one, or several columns by the suffix of their names.
Values = Array | Categories | dict[str, Array]


def check_function(name: str, formula: str) -> None:
    """Refuse any function but the known ones."""
    if name not in (known := [*_FUNCTIONS, *_WHOLE_FACTORS]):
        raise InputError(
            f"The formula {formula!r} calls {name!r}, which is not one of {', '.join(known)}. "
            f"{suggestion(name, known) if name.lower() != 'factor' else 'Use C(x).'}"
        )


@dataclass(frozen=True)
class Factor:
    """An expression, whose names stand for `columns`."""

    label: str
    node: ast.expr
    columns: Mapping[str, str]

    def evaluate(self, rows: Rows, learned: dict[str, Any]) -> Values:
        """Its values. Categories and knots come from `learned`, or are found and put there."""
        node = self.node
        if isinstance(node, ast.Name) and rows.column(self.columns[node.id]).is_categorical():
            return self._categories(node, None, rows, learned)
        call = (
            node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
        )
        if not isinstance(node, ast.Call) or call not in _WHOLE_FACTORS:
            return self._finite(node, rows)
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        if not 1 <= len(arguments) <= 2:
            raise self._refusal("needs a column, and at most one more argument")
        option = self._literal(arguments[1]) if len(arguments) == 2 else None
        if call == "C":
            return self._categories(arguments[0], option, rows, learned)
        x = self._finite(arguments[0], rows)
        if call == "poly":
            if option not in (2, 3, 4, 5):
                raise self._refusal("needs a degree from 2 to 5, as in poly(age, 2)")
            return {f" ^{power}": x**power for power in range(1, int(option) + 1)}
        if self.label not in learned:
            learned[self.label] = self._knots(x, 4 if option is None else option)
        columns = spline_columns(x[None].copy(), learned[self.label])[0, 1:]
        return {"′" * place: column for place, column in enumerate(columns)}

    def _categories(
        self, node: ast.expr, first: Any, rows: Rows, learned: dict[str, Any]
    ) -> Values:
        if not isinstance(node, ast.Name):
            raise self._refusal("needs a plain column")
        name = self.columns[node.id]
        levels, codes = rows.column(name).levels(), rows.codes(name)
        present = np.flatnonzero(np.bincount(codes, minlength=len(levels.labels))).tolist()
        if self.label not in learned:
            if len(present) == len(codes) or len(present) > max(20, len(codes) / 5):
                raise self._refusal(
                    f"has {len(present):,} categories in {len(codes):,} rows, like an identifier. "
                    "Leave it out, group its values, or give it as cluster="
                )
            if len(present) == 1:
                raise self._refusal(f"is constant: {levels.labels[present[0]]!r}. Leave it out")
            if first is not None:
                if levels.find(first) not in present:
                    raise self._refusal(f"has no category {first!r}")
                present.sort(key=lambda level: level != levels.find(first))
            learned[self.label] = [levels.labels[level] for level in present]
        places = {label: place for place, label in enumerate(learned[self.label])}
        if new := [levels.labels[level] for level in present if levels.labels[level] not in places]:
            raise self._refusal(
                f"has the category {new[0]!r} in the test data, which the model never saw. Merge "
                "it with another in both tables, or leave those rows out"
            )
        recoded = np.array([places.get(label, -1) for label in levels.labels])
        return Categories(recoded[codes], learned[self.label])

    def _knots(self, x: Array, option: Any) -> Array:
        if isinstance(option, list | tuple) and all(isinstance(k, int | float) for k in option):
            knots = np.unique(np.array(option, float))
        elif isinstance(option, int | float) and option in KNOT_SHARES:
            knots = np.unique(np.quantile(x, KNOT_SHARES[int(option)]))
        else:
            raise self._refusal("needs 3 to 7 knots, or a list of them: rcs(age, [40, 55, 70])")
        if len(knots) < 3 or not np.isfinite(knots).all():
            raise self._refusal("has under three distinct knots. Use the column as it is, or C()")
        return knots

    def _finite(self, node: ast.expr, rows: Rows) -> Array:
        with np.errstate(all="ignore"):
            values = self._number(node, rows)
        if values.ndim == 0:
            raise self._refusal("is constant. Leave it out")
        if not np.isfinite(values).all():
            bad = ~np.isfinite(values)
            place, names = int(bad.argmax()), list(self.columns.values())
            held = ", ".join(
                f"{name} = {rows.numbers(name)[place]:g}"
                for name in names
                if not rows.column(name).is_categorical()
            )
            raise self._refusal(
                f"is not a finite number in {rows.name(names[0], place)}, where {held} "
                f"({bad.sum():,} in all). Correct the value, or use a transform that allows it, "
                "such as log1p for zeros",
                impersonal=f"is not a finite number in {bad.sum():,} of the rows",
            )
        return values

    def _number(self, node: ast.expr, rows: Rows) -> Array:
        function: Callable[..., Any]
        match node:
            case ast.Name(id=name) if name in self.columns:
                return rows.numbers(self.columns[name])
            case ast.Constant(value=int() | float() as value):
                return np.array(float(value))
            case ast.Compare(
                ast.Name(id=name), [ast.Eq() | ast.NotEq() as op], [ast.Constant(str() as label)]
            ):
                column = self.columns.get(name, name)
                levels = rows.column(column).levels()
                if (level := levels.find(label)) is None:
                    raise self._refusal(
                        f"has no category {label!r}. {suggestion(label, levels.labels)[:-1]}"
                    )
                return _OPERATORS[type(op)](rows.codes(column), level).astype(float)
            case ast.Call(ast.Name(id=name), args, []) if name in _FUNCTIONS:
                function, operands = _FUNCTIONS[name], args
                if len(args) != _FUNCTIONS[name].nin:
                    raise self._refusal(
                        f"gives {name} {len(args)} arguments, not {_FUNCTIONS[name].nin}"
                    )
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                function, operands = _OPERATORS[type(operator)], [left, right]
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                function, operands = _OPERATORS[type(sign)], [operand]
            case ast.Compare(left, [relation], [right]) if type(relation) in _OPERATORS:
                function, operands = _OPERATORS[type(relation)], [left, right]
            case ast.BoolOp(joint, operands):
                parts = np.broadcast_arrays(*(self._number(part, rows) for part in operands))
                return (np.all if isinstance(joint, ast.And) else np.any)(parts, axis=0) * 1.0
            case _:
                raise self._refusal(
                    "is not arithmetic on columns. C, rcs and poly must be outermost"
                )
        values = [self._number(operand, rows) for operand in operands]
        # An undefined operand stays undefined, even through a comparison.
        return np.where(np.isnan(sum(np.abs(value) for value in values)), np.nan, function(*values))

    def _literal(self, node: ast.expr) -> Any:
        try:
            return ast.literal_eval(node)
        except (ValueError, TypeError):
            raise self._refusal(
                "needs a number, a list or quoted text as its second argument"
            ) from None

    def _refusal(self, reason: str, impersonal: str | None = None) -> InputError:
        opening = f"The predictor {self.label!r}"
        return InputError(f"{opening} {reason}.", f"{opening} {impersonal or reason}.")
