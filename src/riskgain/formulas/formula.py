"""From a formula's text to its design matrix.

Each factor is evaluated by `factors` under a safe name. Formulaic then sees only those names, and
expands the interactions and codes the categories.
"""

import ast
import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.errors import InputError, check_limit
from riskgain.formulas.factors import Categories, Factor, Values, check_function
from riskgain.formulas.tokens import Token, tokenize
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column

_AS_PYTHON = {"^": "**", "&": "and", "|": "or"}
_DEEPEST = 200


@dataclass(frozen=True)
class Matrix:
    """A design's columns without the intercept, as (columns, rows)."""

    columns: Array
    names: list[str]
    #: What enters the linear predictor with a coefficient of 1.
    offset: Array | None = None
    #: The rows that share a baseline hazard.
    strata: Categories | None = None


@dataclass(frozen=True)
class Coding:
    """A formula with the categories and knots that it learned from the training rows."""

    formula: "Formula"
    learned: dict[str, Any]

    def matrix(self, rows: Rows) -> Matrix:
        """The design of any rows."""
        return self.formula._matrix(rows, self.learned)


class Formula:
    """A checked formula. `outcome` names the columns that cannot be predictors."""

    def __init__(
        self,
        text: str,
        names: Sequence[str],
        resolve: Callable[[str], str],
        outcome: Collection[str],
    ) -> None:
        self.text = text
        tokens = list(tokenize(text, names, resolve))
        if len(tokens) > 1 and tokens[1][:2] == ("symbol", "~") and tokens[0].value in outcome:
            tokens = tokens[1:]
        if tokens and tokens[0][:2] == ("symbol", "~"):
            tokens = tokens[1:]
        self.columns = list(dict.fromkeys(t.value for t in tokens if t.kind == "column"))
        if leaked := [name for name in self.columns if name in outcome]:
            raise self._refusal(f"has {leaked[0]!r}, which is the outcome itself. Leave it out")
        self.factors: dict[str, Factor] = {}
        self._skeleton = " ".join(self._replace_factors(tokens))
        try:
            tree = ast.parse(self._skeleton.replace(":", "@"), mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            raise self._refusal(
                "is incomplete. Join predictors with +, as in 'age + sex'"
            ) from None
        check_limit("model columns", self._count_terms(tree), "Use fewer interactions.")

    @classmethod
    def of_column(cls, column: str, outcome: Collection[str]) -> "Formula":
        """The formula of one column, whatever its name."""
        return cls(f"`{column.replace('`', ' ')}`", [], lambda _: column, outcome)

    def gaps(self, column: Callable[[str], Column]) -> dict[str, Array]:
        """Where each of its columns is missing."""
        return {name: gaps_of(column(name)) for name in self.columns}

    def learn(self, rows: Rows) -> tuple[Coding, Matrix]:
        """The coding that these training rows call for, and their design."""
        coding = Coding(self, {})
        return coding, coding.matrix(rows)

    def _matrix(self, rows: Rows, learned: dict[str, Any]) -> Matrix:
        size = len(rows)
        values = {name: factor.evaluate(rows, learned) for name, factor in self.factors.items()}
        labels = [factor.label for factor in self.factors.values()]
        plain = all(isinstance(value, np.ndarray) for value in values.values())
        if plain and re.fullmatch(r"(1|f\d+)( \+ (1|f\d+))*", self._skeleton):
            # A screen of thousands of plain markers cannot afford Formulaic for each.
            return Matrix(np.array(list(values.values()), float).reshape(len(values), size), labels)
        return self._expand(values, size)

    def _expand(self, values: dict[str, Values], size: int) -> Matrix:
        import formulaic
        import pandas as pd

        terms = formulaic.Formula(self._skeleton)
        widths = {
            name: len(v.labels) - 1
            if isinstance(v, Categories)
            else len(v)
            if isinstance(v, dict)
            else 1
            for name, v in values.items()
        }
        count = sum(math.prod(widths.get(str(f), 0) for f in term.factors) for term in terms)
        check_limit("model columns", count, "Use fewer interactions, or group the categories.")
        several = {name: value for name, value in values.items() if isinstance(value, dict)}
        single = {
            name: pd.Categorical.from_codes(value.codes, range(len(value.labels)))
            if isinstance(value, Categories)
            else value
            for name, value in values.items()
            if name not in several
        }
        frame = pd.DataFrame(single, index=pd.RangeIndex(size))
        matrix = terms.get_model_matrix(frame, context=several, output="numpy", na_action="ignore")

        def readable(match: re.Match[str]) -> str:
            value, label = values[match[1]], self.factors[match[1]].label
            if isinstance(value, Categories):
                return f"{label}[{value.labels[int(match[2])]}]"
            return label + (match[2] or "")

        pattern = re.compile(r"(f\d+)(?:\[(?:T\.)?([^\]]*)\])?")
        names = [pattern.sub(readable, name) for name in matrix.model_spec.column_names[1:]]
        return Matrix(np.ascontiguousarray(np.asarray(matrix, float).T[1:]), names)

    def _replace_factors(self, tokens: list[Token]) -> list[str]:
        safe_names: dict[str, str] = {}
        skeleton, place = [], 0
        while place < len(tokens):
            token, end = tokens[place], place + 1
            if token.kind == "function":
                depth = 0
                while end < len(tokens) and (depth or end == place + 1):
                    depth += {("symbol", "("): 1, ("symbol", ")"): -1}.get(tokens[end][:2], 0)
                    end += 1
            if token.kind in ("function", "column"):
                key = repr([part[:2] for part in tokens[place:end]])
                name = safe_names.setdefault(key, f"f{len(safe_names)}")
                if name not in self.factors:
                    self.factors[name] = self._factor(tokens[place:end])
                skeleton.append(name)
            else:
                skeleton.append("**" if token.value == "^" else token.value)
            place = end
        return skeleton

    def _factor(self, tokens: list[Token]) -> Factor:
        columns = dict.fromkeys(token.value for token in tokens if token.kind == "column")
        safe = {column: f"v{place}" for place, column in enumerate(columns)}
        words = []
        for kind, value, *_ in tokens:
            if kind == "function":
                check_function(value, self.text)
            elif kind == "number":
                value = repr(min(float(value), 1e308))
            elif kind == "text":
                value = repr(value[1:-1])
            words.append(safe[value] if kind == "column" else _AS_PYTHON.get(value, value))
        label = tokens[0].value if len(tokens) == 1 else self.text[tokens[0].start : tokens[-1].end]
        try:
            if len(tokens) > _DEEPEST:
                raise SyntaxError
            node = ast.parse(" ".join(words), mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            raise self._refusal(
                f"has {label!r}, which cannot be read. Check its brackets"
            ) from None
        return Factor(label, node, {name: column for column, name in safe.items()})

    def _count_terms(self, node: ast.expr, outermost: bool = True) -> int:
        """An upper bound on the number of terms, refusing what would not mean what it seems to."""
        added = 0
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            adding = isinstance(node.op, ast.Add)
            added += self._count_terms(node.right, outermost and adding) * adding
            node = node.left
        if outermost and self._skeleton.count("*") + self._skeleton.count(":") > _DEEPEST:
            raise self._refusal("has too many interactions. Write (a + b + c)^2 for all pairs")
        match node:
            case ast.Name():
                return added + 1
            case ast.Constant(value=1) if outermost and isinstance(node.value, int):
                return added
            case ast.BinOp(left, ast.Mult() | ast.MatMult() as operator, right):
                a, b = self._count_terms(left, False), self._count_terms(right, False)
                return added + a * b + (a + b) * isinstance(operator, ast.Mult)
            case ast.BinOp(
                ast.BinOp(op=ast.Add()) as left, ast.Pow(), ast.Constant(2 | 3 as power)
            ) if isinstance(power, int):
                count = self._count_terms(left, False)
                return added + sum(math.comb(count, size) for size in range(1, power + 1))
        raise self._refusal(
            "may join predictors only with +, -, * and :, or cross them as (a + b)^2. Arithmetic "
            "goes inside I(), as in I(age^2) or I(kappa / lambda). The intercept always stays"
        )

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"The formula {self.text!r} {reason}.")


def gaps_of(column: Column) -> Array:
    """Where a predictor is missing."""
    return column.levels().codes < 0 if column.is_categorical() else np.isnan(column.numbers())
