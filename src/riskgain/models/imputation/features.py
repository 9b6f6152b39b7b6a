"""What gaps are imputed from: every term of the models as it is coded, and the outcome.

On raw columns, a useless marker that is related to a base model's x² would inherit that term's
link with the outcome, and be certified.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.cohort.patients import Rows
from riskgain.formulas.arithmetic import Calculator
from riskgain.formulas.design import Coding
from riskgain.formulas.factors import CodedFactor
from riskgain.formulas.syntax import Node, written
from riskgain.models.imputation.outcome import outcome_features
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import triangular_factor

_COLLINEAR = 1e-6
#: A value is wild this many times the range of the others beyond them.
_FENCE = 10


@dataclass(frozen=True)
class CodedTerm:
    """A factor, the columns of the data that it reads, and its places among the features."""

    factor: CodedFactor
    reads: frozenset[str]
    places: Array


class Features:
    """The models' coded columns, each once, as `values`: (features, rows).

    `rows` have some start in their `gaps`. The factors of one column come first, since a donor
    gives those as they are. Factors of several columns, and products, are computed again.
    """

    def __init__(
        self,
        codings: Sequence[Coding],
        rows: Rows,
        gaps: Mapping[str, Array],
        cohort: Cohort | None,
    ) -> None:
        self.gaps = gaps
        outcome = np.empty((0, len(rows))) if cohort is None else outcome_features(cohort)
        #: The columns of the data that each feature reads. The outcome's read none.
        self.reads: list[frozenset[str]] = [frozenset()] * len(outcome)
        self.terms: dict[tuple[object, ...], CodedTerm] = {}
        factors = [factor for coding in codings for factor in coding.all_factors]
        joint = [factor for factor in factors if len(factor.node.columns()) > 1]
        single = [factor for factor in factors if len(factor.node.columns()) == 1]
        for factor in joint:
            single += [CodedFactor(written(n), n, factor.compared) for n in _pieces(factor.node)]
        for factor in (*single, *joint):
            self._add(factor)
        #: The places of the numeric terms and the products of a model that others add columns to.
        self.in_a_base: set[int] = set()
        self.products = self._products(codings)
        self.values = np.empty((len(self.reads), len(rows)))
        self.values[: len(outcome)] = outcome
        for term in self.terms.values():
            self.values[term.places] = self._first_values(term, rows)
        for parts, place in self.products.items():
            self.values[place] = self.values[list(parts)].prod(axis=0)
        self.centre, self.spread = self.values.mean(axis=1), self.values.std(axis=1)
        self.informative = self._informative()

    def own(self, column: str) -> Array:
        """The places of the features that read this column alone."""
        return np.flatnonzero([reads == {column} for reads in self.reads]).astype(np.uint32)

    def predictors(self, without: Collection[str]) -> Array:
        """The places of the informative features that read none of some columns."""
        free = [reads.isdisjoint(without) for reads in self.reads]
        return np.flatnonzero(self.informative & free).astype(np.uint32)

    def joint_terms(self, column: str) -> list[CodedTerm]:
        """The factors that read this column and others."""
        return [term for term in self.terms.values() if term.reads > {column}]

    def joint_products(self, column: str) -> Iterator[tuple[int, tuple[int, ...]]]:
        """The place of each product of this column and others, and those of its parts."""
        for parts, place in self.products.items():
            if self.reads[place] > {column}:
                yield place, parts

    def joint_values(self, term: CodedTerm, rows: Rows) -> Array:
        """A factor of several columns, which a passing mix of them may leave undefined."""
        x = arithmetic_of(term.factor, rows)
        defined = np.isfinite(x)
        typical = np.median(x[defined]) if defined.any() and not defined.all() else 0.0
        return term.factor.expand(np.where(defined, x, typical))

    def _add(self, factor: CodedFactor) -> None:
        if (key := _key(factor)) not in self.terms:
            reads, start = frozenset(factor.node.columns()), len(self.reads)
            self.reads += [reads] * len(factor.names)
            self.terms[key] = CodedTerm(factor, reads, np.arange(start, len(self.reads)))

    def _products(self, codings: Sequence[Coding]) -> dict[tuple[int, ...], int]:
        found: dict[tuple[int, ...], int] = {}
        every = {name for coding in codings for name in coding.columns}
        for coding in codings:
            places = [self.terms[_key(factor)].places for factor in coding.factors]
            is_base = bool(every - {*coding.columns})
            for factor, own in zip(coding.factors, places, strict=True):
                if is_base and not factor.categories:
                    self.in_a_base.update(own.tolist())
            for product in coding.products:
                parts = tuple(sorted(int(places[factor][column]) for factor, column in product))
                if len(parts) > 1 and parts not in found:
                    found[parts] = len(self.reads)
                    self.reads.append(frozenset().union(*(self.reads[part] for part in parts)))
                if len(parts) > 1 and is_base:
                    self.in_a_base.add(found[parts])
        return found

    def _first_values(self, term: CodedTerm, rows: Rows) -> Array:
        if lacking := [self.gaps[name] for name in term.reads if name in self.gaps]:
            # A value that the user gave, and that cannot be coded, is refused under its own row.
            seen = np.ones(len(rows), bool)
            seen[np.concatenate(lacking)] = False
            if seen.any():
                term.factor.columns(rows.subset(np.flatnonzero(seen)))
            if len(term.reads) > 1:
                return self.joint_values(term, rows)
        if term.factor.categories:
            return term.factor.columns(rows)
        return term.factor.expand(_fenced(term.factor.numbers(rows)))

    def _informative(self) -> Array:
        """The features that are neither constant nor a combination of earlier ones."""
        varies = self.spread > 1e-13 * np.abs(self.centre)
        self.spread = np.where(varies, self.spread, 1)
        scaled = self.values - self.centre[:, None]
        scaled *= (varies / (self.spread * np.sqrt(scaled.shape[1])))[:, None]
        return np.asarray(np.diag(triangular_factor(scaled, _COLLINEAR)) != 0)


def arithmetic_of(factor: CodedFactor, rows: Rows) -> Array:
    """A factor's number in each row, or NaN where it is undefined."""
    with np.errstate(all="ignore"):
        return Calculator(rows, factor.compared).value(factor.node)


def _fenced(x: Array) -> Array:
    """The values, with any wild one, such as a code for missing, brought within reach."""
    low, high = np.quantile(x[:: max(1, len(x) // 5000)], [0.02, 0.98])
    reach = _FENCE * (high - low)
    return x.clip(low - reach, high + reach) if reach > 0 else x


def _pieces(node: Node) -> Iterator[Node]:
    """The largest parts of some arithmetic that each read one column."""
    if len(node.columns()) == 1:
        yield node
    else:
        for part in node.parts:
            yield from _pieces(part)


def _key(factor: CodedFactor) -> tuple[object, ...]:
    labels = tuple(factor.categories.labels) if factor.categories else ()
    return written(factor.node), labels, factor.knots, factor.degree, factor.centre
