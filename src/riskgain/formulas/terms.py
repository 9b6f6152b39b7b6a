"""A formula's terms: its products and powers multiplied out, and its categories' contrasts."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations

from riskgain.errors import check_limit
from riskgain.formulas.factors import Factor
from riskgain.formulas.syntax import Node
from riskgain.formulas.tokens import Wording

#: The factors that are multiplied, in the order written.
Term = tuple[Factor, ...]
#: Factors of a term, each with whether its first column, the reference category, is left out.
Block = dict[Factor, bool]

#: Functions that say how the model is fitted, and give it no columns.
SPECIAL = ("offset", "strata", "lasso", "ridge", "best")
_FEWER = "Use fewer interactions."


class Expansion:
    """Multiplies out the parts of one formula, and sets its special terms aside."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self.special: list[Node] = []
        self._formed = 0

    def terms(self, node: Node, outermost: bool = True) -> list[Term]:
        """The terms, each once."""
        if outermost and node.calls(*SPECIAL):
            self.special.append(node)
            return []
        if node.calls(*SPECIAL):
            raise self.wording.refusal(
                f"can only add {node.value}() with +, as a term of its own", node.start, node.end
            )
        if node.kind in ("column", "call"):
            return [(Factor.parsed(node, self.wording),)]
        if outermost and node.constant() == 1:
            return []
        if node.kind == "chain":
            if node.value[0] in ("+", "-"):
                return self._sum(node, outermost)
            if set(node.value) <= {"*", ":"}:
                return self._product(node)
            if node.value == ("^",) and (power := node.parts[1].constant()) in range(2, 10):
                crossed = self.terms(node.parts[0], False)
                if len(crossed) > 1:
                    return self._power(crossed, int(power or 0))
        raise self.wording.refusal(
            "may join predictors only with +, -, * and :, or cross them as (a + b)^2. Arithmetic "
            "goes inside I(), as in I(age^2) or I(kappa / lambda). The intercept always stays"
        )

    def _sum(self, node: Node, outermost: bool) -> list[Term]:
        kept: dict[frozenset[Factor], Term] = {}
        for sign, part in zip(("+", *node.value), node.parts, strict=True):
            for term in self.terms(part, outermost and sign == "+"):
                if sign == "+":
                    kept.setdefault(frozenset(term), term)
                else:
                    kept.pop(frozenset(term), None)
        return list(kept.values())

    def _product(self, node: Node) -> list[Term]:
        terms = self.terms(node.parts[0], False)
        for operator, part in zip(node.value, node.parts[1:], strict=True):
            others = self.terms(part, False)
            self._allow(len(terms) * len(others))
            crossed = [a + b for a in terms for b in others]
            terms = distinct([*terms, *others, *crossed] if operator == "*" else crossed)
        return terms

    def _power(self, terms: list[Term], power: int) -> list[Term]:
        sizes = range(1, power + 1)
        self._allow(sum(math.comb(len(terms), size) for size in sizes))
        return distinct(sum(some, ()) for size in sizes for some in combinations(terms, size))

    def _allow(self, count: int) -> None:
        self._formed += count
        check_limit("expanded terms", self._formed, _FEWER)


def distinct(terms: Iterable[Term]) -> list[Term]:
    """Each term once, with each of its factors once."""
    kept: dict[frozenset[Factor], Term] = {}
    for term in terms:
        kept.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    return list(kept.values())


def label_of(term: Term) -> str:
    """A term in the user's words."""
    return ":".join(factor.label for factor in term)


def blocks_of(terms: Sequence[Term], categorical: Collection[Factor]) -> Iterator[list[Block]]:
    """For each term, the blocks of columns that span what the terms before it do not.

    So `age:sex` after `age` leaves out the reference sex, and alone has a slope for each.
    """
    spanned: set[frozenset[Factor]] = {frozenset()}
    for term in terms:
        categories = [factor for factor in term if factor in categorical]
        numbers = {factor: False for factor in term if factor not in categorical}
        check_limit("model columns", 2 ** len(categories) - 1, _FEWER)
        blocks: list[Block] = []
        for size in range(len(categories) + 1):
            for some in combinations(categories, size):
                block = numbers | dict.fromkeys(some, True)
                if frozenset(block) not in spanned:
                    spanned.add(frozenset(block))
                    blocks.append(_absorbing(block, blocks))
        yield [{factor: block[factor] for factor in term if factor in block} for block in blocks]


def _absorbing(block: Block, earlier: list[Block]) -> Block:
    """A factor's contrasts and the block without that factor make all of its categories."""
    for factor, is_contrast in block.items():
        without = {other: contrast for other, contrast in block.items() if other != factor}
        if is_contrast and without in earlier:
            earlier.remove(without)
            return _absorbing(block | {factor: False}, earlier)
    return block
