"""A model's formula: checked when it is read, and coded when it meets its training rows."""

import copy
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from riskgain.cohort.patients import Rows
from riskgain.errors import check_limit
from riskgain.formulas.arithmetic import check_arithmetic, is_condition, labels_in
from riskgain.formulas.categories import Categories
from riskgain.formulas.design import Coding, Matrix, Product
from riskgain.formulas.factors import Factor
from riskgain.formulas.patterns import matching
from riskgain.formulas.strata import Strata
from riskgain.formulas.syntax import Node, parse, written
from riskgain.formulas.terms import Expansion, Term, blocks_of, distinct, label_of
from riskgain.formulas.tokens import Wording, tokenize
from riskgain.numerics.jit import Array
from riskgain.tables.columns import Column

__all__ = ["Categories", "Coding", "Formula", "Matrix", "PanelTerm"]

_FEWER = "Use fewer interactions, group the categories, or put the markers in lasso()."


@dataclass(frozen=True)
class PanelTerm:
    """Markers to be chosen or shrunk: a `lasso`, `ridge` or `best` term."""

    kind: Literal["lasso", "ridge", "best"]
    label: str
    #: How many `best` chooses.
    count: int | None
    #: The lasso's share of the penalty: 1 by default, and 0 for `ridge`.
    alpha: float
    penalty: float | None
    #: The members that are plain columns, whether numbers or categories, patterns expanded.
    columns: list[str]
    #: The other members, such as log(crp), C(stage) or a:b, each as a formula of one term.
    others: list["Formula"]


class Formula:
    """A checked formula.

    `outcome` names the columns that cannot be predictors, and `design` those that a pattern also
    leaves out, such as the weights. `supplied` are equations that it may use by their names.
    """

    def __init__(
        self,
        text: str,
        names: Sequence[str],
        resolve: Callable[[str], str],
        outcome: Collection[str],
        design: Collection[str] = (),
        supplied: Mapping[str, Node] | None = None,
    ) -> None:
        self.text, wording = text, Wording("formula", text)
        equations = {name: tree for name, tree in (supplied or {}).items() if name not in names}

        def find(name: str) -> str:
            return name if name in equations else resolve(name)

        tokens = list(tokenize(wording, [*names, *equations], find))
        if len(tokens) > 1 and tokens[1][:2] == ("symbol", "~") and tokens[0].value in outcome:
            tokens = tokens[1:]
        if tokens and tokens[0][:2] == ("symbol", "~"):
            tokens = tokens[1:]
        if leaked := [t.value for t in tokens if t.kind == "column" and t.value in outcome]:
            raise wording.refusal(f"has {leaked[0]!r}, which is the outcome itself. Leave it out")
        expansion = Expansion(wording)
        self.terms = sorted(expansion.terms(parse(wording, tokens).replacing(equations)), key=len)
        check_limit("model columns", len(self.terms), _FEWER)
        special = expansion.special
        self.offsets = _offsets([node for node in special if node.calls("offset")], wording)
        self.strata = _strata([node for node in special if node.calls("strata")], wording)
        #: The columns of the free terms, the offsets and the strata; not those of the panel.
        self.columns = self._columns(t.value for t in tokens if t.kind == "column")
        self.panel: PanelTerm | None = None
        #: A panel's members may outnumber the limit on a model's columns.
        self._has_members = False
        for node in special:
            if node.calls("lasso", "ridge", "best"):
                if self.panel:
                    raise wording.refusal("may have only one lasso, ridge or best. Join them")
                self.panel = self._panel(node, wording, names, {*outcome, *design, *self.columns})

    @classmethod
    def of_column(cls, column: str, outcome: Collection[str]) -> "Formula":
        """The formula of one column, whatever its name."""
        return cls(f"`{column.replace('`', '``')}`", [], lambda _: column, outcome)

    def with_members(self, members: Iterable["str | Formula"]) -> "Formula":
        """A plain formula: the free terms, then some of the panel's columns and other members."""
        added: list[Term] = []
        for member in members:
            added += [(Factor.of_column(member),)] if isinstance(member, str) else member.terms
        formula = self._with(distinct([*self.terms, *added]), self.offsets, self.strata)
        formula._has_members = bool(added)
        return formula

    def without_special_terms(self, where: str, panel_only: bool = False) -> "Formula":
        """Itself, after refusing the terms that would go unused `where` it stands."""
        used: list[str] = [self.panel.kind] if self.panel else []
        if not panel_only:
            used += [
                name for name, own in (("offset", self.offsets), ("strata", self.strata)) if own
            ]
        if used:
            raise Wording("formula", self.text).refusal(
                f"has {used[0]}(), which does not apply {where}. List its columns as plain terms"
            )
        return self

    def gaps(self, column: Callable[[str], Column]) -> dict[str, Array]:
        """Where each of its columns is missing. Those used as categories are taken as codes."""
        for factor in itertools.chain(*self.terms, self.offsets, self.strata):
            declared = factor.function == "C" or factor in self.strata
            is_plain = declared and factor.node.kind == "column"
            for name in [factor.node.value] if is_plain else labels_in(factor.node):
                column(name).allow_codes()
        return {name: column(name).missing() for name in self.columns}

    def learn(self, rows: Rows, categories_from: Rows | None = None) -> tuple[Coding, Matrix]:
        """The coding that these training rows call for, and their design.

        In a fold, `categories_from` is all the rows: a category that the training rows lack then
        gets a column of zeros.
        """
        coding = self.coding(rows, categories_from)
        return coding, coding.matrix(rows)

    def coding(self, rows: Rows, categories_from: Rows | None = None) -> Coding:
        """The coding alone; see `learn`."""
        every = rows if categories_from is None else categories_from
        places = {f: place for place, f in enumerate(dict.fromkeys(itertools.chain(*self.terms)))}
        coded = [factor.learn(rows, every) for factor in places]
        widths = [len(factor.names) for factor in coded]
        categorical = {factor for factor, place in places.items() if coded[place].categories}
        products: list[Product] = []
        terms, interactions = {}, set[int]()
        for term, blocks in zip(self.terms, blocks_of(self.terms, categorical), strict=True):
            start = len(products)
            for block in blocks:
                choices = [
                    [(places[factor], column) for column in range(skip, widths[places[factor]])]
                    for factor, skip in block.items()
                ]
                if not self._has_members:
                    count = len(products) + math.prod(map(len, choices))
                    check_limit("model columns", count, _FEWER)
                # The first factor varies fastest, as in R.
                products += [product[::-1] for product in itertools.product(*choices[::-1])]
            terms[label_of(term)] = list(range(start, len(products)))
            if len(term) > 1:
                interactions.update(range(start, len(products)))
        offsets = [factor.learn(rows, every) for factor in self.offsets]
        strata = Strata.learn(self.strata, every) if self.strata else None
        return Coding(coded, products, terms, offsets, strata, frozenset(interactions))

    def _with(self, terms: list[Term], offsets: list[Factor], strata: list[Factor]) -> "Formula":
        formula = copy.copy(self)
        formula.terms, formula.offsets, formula.strata, formula.panel = terms, offsets, strata, None
        formula.columns = formula._columns([])
        parts = [":".join(factor.key for factor in term) for term in terms]
        parts += [factor.key for factor in offsets]
        parts += [f"strata({factor.key})" for factor in strata]
        formula.text = " + ".join(parts) or "1"
        return formula

    def _columns(self, order: Iterable[str]) -> list[str]:
        factors = itertools.chain(*self.terms, self.offsets, self.strata)
        used = dict.fromkeys(name for factor in factors for name in factor.node.columns())
        return list(dict.fromkeys(name for name in (*order, *used) if name in used))

    def _panel(
        self, call: Node, wording: Wording, names: Sequence[str], taken: set[str]
    ) -> PanelTerm:
        count, alpha, penalty, members = _panel_options(call, wording)
        columns: list[str] = []
        terms: list[Term] = []
        expansion = Expansion(wording)
        for member in members:
            if member.kind == "text":
                columns += _pattern_members(member, wording, names, taken)
            else:
                terms += expansion.terms(member, False)
        free = set(map(frozenset, self.terms))
        for term in terms:
            if frozenset(term) in free:
                raise wording.refusal(
                    f"has {label_of(term)!r} both inside {call.value}() and outside. Keep one"
                )
        others = []
        for term in distinct(terms):
            if len(term) == 1 and term[0].node.kind == "column" and not term[0].function:
                columns.append(term[0].node.value)
            else:
                others.append(self._with([term], [], []))
        columns = list(dict.fromkeys(columns))
        if count and count > (size := len(columns) + len(others)):
            raise wording.refusal(f"asks for the best {count:,} of {size:,} markers. Ask for fewer")
        label = wording.text[call.start : call.end]
        return PanelTerm(call.value, label, count, alpha, penalty, columns, others)


def _offsets(calls: list[Node], wording: Wording) -> list[Factor]:
    offsets = []
    for call in calls:
        if len(call.parts) != 1 or not call.columns():
            raise wording.refusal("needs one column or sum in offset(), as in offset(logit(p))")
        check_arithmetic(call.parts[0], wording)
        # As arithmetic, a column of categories is refused and not coded.
        node = call._replace(value="I")
        offsets.append(Factor(written(call), wording.text[call.start : call.end], node))
    return list(dict.fromkeys(offsets))


def _strata(calls: list[Node], wording: Wording) -> list[Factor]:
    parts = [part for call in calls for part in call.parts]
    for part in parts:
        if part.kind != "column" and not is_condition(part):
            raise wording.refusal(
                "needs columns or conditions in strata(), as in strata(sex, age > 65)",
                part.start,
                part.end,
            )
    return list(dict.fromkeys(Factor.parsed(part, wording) for part in parts))


def _panel_options(
    call: Node, wording: Wording
) -> tuple[int | None, float, float | None, list[Node]]:
    """The count, alpha and penalty of a panel, and its members."""
    members = [part for part in call.parts if part.kind != "keyword"]
    allowed = {"lasso": ("alpha", "penalty"), "ridge": ("penalty",), "best": ()}[call.value]
    given: dict[str, float] = {}
    for part in call.parts:
        if part.kind != "keyword":
            continue
        value = part.parts[0].constant()
        if part.value not in allowed or part.value in given:
            reason = f"cannot give {call.value}() this {part.value}=. Leave it out"
        elif part.value == "alpha" and (value is None or not 0 <= value <= 1):
            reason = "needs alpha= from 0 (ridge) to 1 (lasso)"
        elif value is None or value < 0:
            reason = "needs a penalty= of 0 or more. Leave it out to have it chosen"
        else:
            given[part.value] = value
            continue
        raise wording.refusal(reason, part.start, part.end)
    count = None
    if call.value == "best":
        number = members.pop(0).constant() if members else None
        if number is None or number < 1 or number % 1:
            raise wording.refusal('must first say how many to choose, as in best(5, "P*")')
        count = int(number)
    if not members:
        raise wording.refusal(f'gives {call.value}() no markers. List them, or a pattern: "P*"')
    alpha = given.get("alpha", 0.0 if call.value == "ridge" else 1.0)
    return count, alpha, given.get("penalty"), members


def _pattern_members(
    pattern: Node, wording: Wording, names: Sequence[str], taken: set[str]
) -> list[str]:
    matches = matching(pattern.value, names)
    if free := [name for name in matches if name not in taken]:
        return free
    if matches:
        reason = "matches only columns that are already in use. Name others"
    else:
        reason = f"matches no column. The first are: {', '.join(map(repr, names[:10]))}"
    raise wording.refusal(f"has {pattern.value!r}, which {reason}")
