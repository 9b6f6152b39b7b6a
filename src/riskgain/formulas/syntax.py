"""The tree of a formula or an equation. It is never handed to Python, so it cannot run code."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from riskgain.errors import InputError
from riskgain.formulas.tokens import Token, Wording, quoted_name, quoted_text

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# From the loosest to the tightest. A sign comes between ":" and "^", so -x^2 is -(x^2).
_RANKS = (("|",), ("&",), COMPARISONS, ("+", "-"), ("*", "/"), (":",), (), ("^",))
_RANK_OF = {operator: rank for rank, operators in enumerate(_RANKS) for operator in operators}
_SIGN = _RANKS.index(())
_DEEPEST = 100


class Node(NamedTuple):
    """A part of the text, from `start` to `end`.

    A chain is parts joined by operators of one rank, which are its `value`. So a sum of thousands
    of terms is no deeper than a sum of two.
    """

    kind: Literal["number", "column", "text", "list", "call", "keyword", "negative", "chain"]
    value: Any
    parts: tuple["Node", ...] = ()
    start: int = 0
    end: int = 0

    def walk(self) -> Iterator["Node"]:
        """This node and all within it."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def columns(self) -> list[str]:
        """The columns that it names, each once."""
        return list(dict.fromkeys(node.value for node in self.walk() if node.kind == "column"))

    def calls(self, *functions: str) -> bool:
        """Whether it is a call of one of these."""
        return self.kind == "call" and self.value in functions

    def replacing(self, columns: Mapping[str, "Node"]) -> "Node":
        """The tree, with other arithmetic in the place of some of its columns."""
        if self.kind == "column" and self.value in columns:
            return Node("call", "I", (columns[self.value],), self.start, self.end)
        return self._replace(parts=tuple(part.replacing(columns) for part in self.parts))

    def constant(self) -> float | None:
        """Its value, if it is a number with or without a sign."""
        if self.kind == "negative" and (value := self.parts[0].constant()) is not None:
            return -value
        return self.value if self.kind == "number" else None


def parse(wording: Wording, tokens: Sequence[Token]) -> Node:
    """The tree of some tokens."""
    parser = _Parser(wording, tokens)
    tree = parser.expression()
    if parser.place < len(tokens):
        raise parser.unexpected("an operator, such as + or *")
    return tree


def written(node: Node, within: str | None = None) -> str:
    """Text that parses to the same tree, bracketed if it must be as an operand of `within`."""
    match node.kind:
        case "number":
            return written_number(node.value)
        case "column":
            return quoted_name(node.value)
        case "text":
            return quoted_text(node.value)
        case "list":
            return f"[{', '.join(map(written, node.parts))}]"
        case "keyword":
            return f"{node.value}={written(node.parts[0])}"
        case "call" if node.value == "I" and within:
            return written(node.parts[0], within)
        case "call":
            parts = (part.parts[0] if part.calls("I") else part for part in node.parts)
            return f"{node.value}({', '.join(map(written, parts))})"
        case "negative":
            text, rank = "-" + written(node.parts[0], ":"), _SIGN
        case "chain":
            text, rank = written(node.parts[0], node.value[0]), _RANK_OF[node.value[0]]
            text += "".join(
                (operator if rank >= _RANK_OF["*"] else f" {operator} ") + written(part, operator)
                for operator, part in zip(node.value, node.parts[1:], strict=True)
            )
    return f"({text})" if within and rank <= _RANK_OF[within] else text


def written_number(value: float, digits: int | None = None) -> str:
    """The shortest text that reads back as the number, or as its first significant figures."""
    rounded = float(value) if digits is None else float(f"{value:.{digits}g}")
    return repr(rounded + 0).removesuffix(".0")


class _Parser:
    def __init__(self, wording: Wording, tokens: Sequence[Token]) -> None:
        self.wording, self.tokens = wording, tokens
        self.place = self.depth = 0

    def expression(self, loosest: int = 0) -> Node:
        """Operands joined by operators of this rank or a tighter one."""
        self.depth += 1
        if self.depth > _DEEPEST:
            raise self.wording.refusal(f"is nested over {_DEEPEST} deep. Use fewer brackets")
        first = self.place
        node = self._operand()
        while (rank := _RANK_OF.get(self._symbol(), -1)) >= loosest:
            operators, parts = [], [node]
            while self._symbol() in _RANKS[rank]:
                operators.append(self._symbol())
                self.place += 1
                parts.append(self.expression(_SIGN if operators[0] == "^" else rank + 1))
            node = self._node("chain", tuple(operators), parts, first)
            if len(operators) > 1 and operators[0] in COMPARISONS:
                raise self.wording.refusal(
                    "has two comparisons in a row. Join them with &, as in age > 40 & age < 60",
                    node.start,
                    node.end,
                )
        self.depth -= 1
        return node

    def unexpected(self, wanted: str) -> InputError:
        if self.place == len(self.tokens):
            return self.wording.refusal(f"is incomplete: it ends where it needs {wanted}")
        token = self.tokens[self.place]
        found = self.wording.text[token.start : token.end]
        return self.wording.refusal(
            f"has {found!r} where it needs {wanted}", token.start, token.end
        )

    def _operand(self) -> Node:
        first = self.place
        if first == len(self.tokens) or self._symbol() not in ("", "+", "-", "(", "["):
            raise self.unexpected("a column or a number")
        token = self.tokens[first]
        self.place += 1
        match token.kind, token.value:
            case "number", value:
                return self._node("number", min(float(value), 1e308), [], first)
            case "column", value:
                return self._node("column", value, [], first)
            case "text", value:
                return self._node("text", value, [], first)
            case "function", name:
                self._expect("(")
                return self._node("call", name, self._items(")"), first)
            case "keyword", name:
                self._expect("=")
                return self._node("keyword", name, [self.expression()], first)
            case _, "[":
                return self._node("list", None, self._items("]"), first)
            case _, "-":
                return self._node("negative", None, [self.expression(_SIGN)], first)
            case _, "+":
                return self.expression(_SIGN)
        items = self._items(")")
        return items[0] if len(items) == 1 else self._node("list", None, items, first)

    def _items(self, closing: str) -> list[Node]:
        items = [self.expression()]
        while self._symbol() == ",":
            self.place += 1
            if self._symbol() != closing:
                items.append(self.expression())
        self._expect(closing)
        return items

    def _expect(self, symbol: str) -> None:
        if self._symbol() != symbol:
            raise self.unexpected(f"{symbol!r}. Check its brackets")
        self.place += 1

    def _symbol(self) -> str:
        at_symbol = self.place < len(self.tokens) and self.tokens[self.place].kind == "symbol"
        return self.tokens[self.place].value if at_symbol else ""

    def _node(self, kind: Any, value: Any, parts: list[Node], first: int) -> Node:
        start, end = self.tokens[first].start, self.tokens[self.place - 1].end
        return Node(kind, value, tuple(parts), start, end)
