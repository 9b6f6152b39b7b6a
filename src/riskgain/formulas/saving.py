"""A coding to and from plain data."""

from collections.abc import Mapping

from riskgain.formulas.arithmetic import check_arithmetic
from riskgain.formulas.categories import KnownCategories
from riskgain.formulas.design import Coding
from riskgain.formulas.factors import CodedFactor
from riskgain.formulas.strata import Strata
from riskgain.formulas.syntax import parse, written
from riskgain.formulas.tokens import Wording, tokenize
from riskgain.records.saved_fit import SavedCategories, SavedDesign, SavedFactor


def saved_design(coding: Coding) -> SavedDesign:
    """A coding as plain data."""
    strata = coding.strata or Strata([], [])
    return SavedDesign(
        list(map(_saved_factor, coding.factors)),
        [list(map(list, product)) for product in coding.products],
        list(map(_saved_factor, coding.offsets)),
        list(map(_saved_factor, strata.factors)),
        list(map(list, strata.combinations)),
    )


def restored_coding(design: SavedDesign, compared: Mapping[str, SavedCategories]) -> Coding:
    """The coding that `saved_design` wrote."""
    known = restored_categories(compared)
    factors, offsets, by = (
        [_restored_factor(factor, known) for factor in some]
        for some in (design.factors, design.offsets, design.strata)
    )
    products = [tuple((factor, column) for factor, column in pairs) for pairs in design.products]
    strata = Strata(by, list(map(tuple, design.combinations))) if by else None
    return Coding(factors, products, {}, offsets, strata)


def saved_categories(known: Mapping[str, KnownCategories]) -> dict[str, SavedCategories]:
    return {column: _saved(categories) for column, categories in known.items()}


def restored_categories(saved: Mapping[str, SavedCategories]) -> dict[str, KnownCategories]:
    return {column: KnownCategories(own.labels, own.values) for column, own in saved.items()}


def _saved(categories: KnownCategories) -> SavedCategories:
    values = [v if isinstance(v, str | int | float) else str(v) for v in categories.values]
    return SavedCategories(categories.labels, values)


def _saved_factor(factor: CodedFactor) -> SavedFactor:
    categories = _saved(factor.categories) if factor.categories else None
    arithmetic, knots = written(factor.node), list(factor.knots)
    return SavedFactor(factor.label, arithmetic, categories, knots, factor.degree, factor.centre)


def _restored_factor(saved: SavedFactor, known: dict[str, KnownCategories]) -> CodedFactor:
    wording = Wording("formula", saved.arithmetic)
    node = parse(wording, list(tokenize(wording, [], str)))
    check_arithmetic(node, wording)
    if len(saved.knots) in (1, 2) or not 1 <= saved.degree <= 5:
        raise ValueError(f"{saved.label} has too few knots, or no usable degree")
    own = saved.categories
    categories = KnownCategories(own.labels, own.values) if own else None
    knots = tuple(map(float, saved.knots))
    return CodedFactor(saved.label, node, known, categories, knots, saved.degree, saved.centre)
