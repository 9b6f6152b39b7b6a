"""The strata of a Cox model, each of which has a baseline hazard of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from riskgain.cohort.patients import Rows
from riskgain.errors import InputError, check_limit
from riskgain.formulas.categories import Categories, KnownCategories, levels_present
from riskgain.formulas.factors import CodedFactor, Factor, refuse_identifier
from riskgain.numerics.jit import Array


@dataclass(frozen=True)
class Strata:
    """Columns or conditions, and the combinations of their categories that occur."""

    factors: list[CodedFactor]
    combinations: list[tuple[int, ...]]

    @classmethod
    def learn(cls, factors: Sequence[Factor], rows: Rows) -> "Strata":
        coded = [_coded(factor, rows) for factor in factors]
        label = f"strata({', '.join(factor.label for factor in factors)})"
        codes = np.array([_codes(factor, rows) for factor in coded])
        keys = np.zeros(len(rows), np.intp)
        for own in codes:
            _, first, keys = np.unique(
                keys * (own.max() + 1) + own, return_index=True, return_inverse=True
            )
        refuse_identifier(label, len(first), len(rows))
        check_limit("strata", len(first), "Group the categories.")
        return cls(coded, list(map(tuple, codes[:, first].T.tolist())))

    @property
    def labels(self) -> list[str]:
        names = [
            f.categories.labels if f.categories else [f"not {f.label}", f.label]
            for f in self.factors
        ]
        return self._joined(names, ", ")

    def expressions(self) -> list[str]:
        """For each stratum, arithmetic that is 1 in it and 0 elsewhere."""
        tests = []
        for factor in self.factors:
            own = factor.expressions()
            tests.append(own if factor.categories else [f"(1 - {own[0]})", own[0]])
        return self._joined(tests, "*")

    def of(self, rows: Rows) -> Categories:
        """Each row's stratum."""
        # Each factor in turn narrows the rows, and the known strata, to a place in a short table.
        found, known = np.zeros(len(rows), np.intp), np.zeros(len(self.combinations), np.intp)
        for factor, own in zip(self.factors, np.array(self.combinations).T, strict=True):
            width = len(factor.categories.labels) if factor.categories else 2
            table = np.full((known.max() + 1) * width, -1)
            keys, known = np.unique(known * width + own, return_inverse=True)
            table[keys] = np.arange(len(keys))
            found = table[found * width + _codes(factor, rows)]
            if found.min(initial=0) < 0:
                names = " and ".join(repr(factor.label) for factor in self.factors)
                row = rows.name(factor.node.columns()[0], int(found.argmin()))
                rest = "that the model never saw, so it has no baseline. Leave those rows out."
                raise InputError(
                    f"In {row} of the new data, {names} make a stratum {rest}",
                    f"In the new data, {names} make a stratum {rest}",
                )
        return Categories(found, self.labels)

    def _joined(self, words: list[list[str]], joint: str) -> list[str]:
        return [
            joint.join(own[code] for own, code in zip(words, codes, strict=True))
            for codes in self.combinations
        ]


def _coded(factor: Factor, rows: Rows) -> CodedFactor:
    if factor.node.kind != "column":
        return factor.learn(rows, rows)
    present = levels_present(rows, factor.node.value)
    categories = KnownCategories.among(rows.column(factor.node.value).levels(), present)
    return CodedFactor(factor.label, factor.node, categories=categories)


def _codes(factor: CodedFactor, rows: Rows) -> Array:
    return factor.codes(rows) if factor.categories else factor.numbers(rows).astype(np.intp)
