"""Design matrices: planned once from the training rows, then filled in for any rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.formulas.categories import Categories
from riskgain.formulas.factors import CodedFactor
from riskgain.formulas.strata import Strata
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy

#: A column of a design is a product. Each pair is a factor's place, and one of its columns.
Product = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Matrix:
    """A design's columns without the intercept, as (columns, rows)."""

    columns: Array
    names: list[str]
    #: What enters the linear predictor with a coefficient of 1.
    offset: Array | None = None
    #: The rows that share a baseline hazard.
    strata: Categories | None = None
    #: Each term's label, with the places of its columns.
    terms: Mapping[str, Sequence[int]] = field(default_factory=dict)
    #: The places of the columns that come from an interaction.
    interactions: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class Coding:
    """A formula's categories and knots, and how its columns are made from them."""

    factors: list[CodedFactor]
    products: list[Product]
    terms: Mapping[str, Sequence[int]]
    offsets: list[CodedFactor] = field(default_factory=list)
    strata: Strata | None = None
    interactions: frozenset[int] = frozenset()

    @lazy
    def names(self) -> list[str]:
        """The names of the design's columns."""
        return self._joined([factor.names for factor in self.factors], ":")

    @lazy
    def all_factors(self) -> list[CodedFactor]:
        """The factors of the terms, the offsets and the strata."""
        return [*self.factors, *self.offsets, *(self.strata.factors if self.strata else [])]

    @lazy
    def columns(self) -> list[str]:
        """The columns of the data that it reads."""
        return list(dict.fromkeys(name for f in self.all_factors for name in f.node.columns()))

    def matrix(self, rows: Rows) -> Matrix:
        """The design of any rows that have no gaps."""
        return Matrix(
            self.part(rows, range(len(self.products))),
            self.names,
            self.offset(rows),
            self.strata.of(rows) if self.strata else None,
            self.terms,
            self.interactions,
        )

    def offset(self, rows: Rows) -> Array | None:
        """The sum of the offsets, if there are any."""
        if not self.offsets:
            return None
        return sum((factor.numbers(rows) for factor in self.offsets), np.zeros(len(rows)))

    def part(self, rows: Rows, places: Sequence[int]) -> Array:
        """Some of the design's columns, as (places, rows). No other factor is evaluated."""
        found = np.empty((len(places), len(rows)))
        evaluated: dict[int, Array] = {}
        for target, place in zip(found, places, strict=True):
            product = self.products[place]
            for factor, _ in product:
                if factor not in evaluated:
                    evaluated[factor] = self.factors[factor].columns(rows)
            target[:] = evaluated[product[0][0]][product[0][1]]
            for factor, column in product[1:]:
                target *= evaluated[factor][column]
        return found

    def expressions(self, digits: int | None = None) -> list[str]:
        """Each of the design's columns as arithmetic on the data's."""
        return self._joined([factor.expressions(digits) for factor in self.factors], "*")

    def _joined(self, words: list[list[str]], joint: str) -> list[str]:
        return [joint.join(words[f][column] for f, column in product) for product in self.products]
