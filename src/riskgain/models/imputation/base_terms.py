"""Imputing a column z that a base model bends, or multiplies with another, x.

A marker that is related to z² or x·z tells of z in a way that no linear regression of z can follow.
The imputed term would be noisier than the marker, which would then be certified in its place. So
the regression is turned about: patients' values are tried in the gap, and one is chosen by how
likely it makes the other predictors, given the terms that it would give.
"""

from collections.abc import Collection

import numpy as np

from riskgain.models.imputation.features import Features
from riskgain.models.imputation.regressions import Regressions
from riskgain.numerics.jit import Array
from riskgain.numerics.matching import likeliest_candidates

_TRIES = 64


class BaseTerms:
    """A column's own terms and its products, with the other columns that those read."""

    def __init__(self, features: Features, column: str, without: Collection[str]) -> None:
        self.features, own = features, features.own(column)
        later = set(without) - {column}
        self.products = {
            place: parts
            for place, parts in features.joint_products(column)
            if place in features.in_a_base
            and features.informative[place]
            and features.reads[place].isdisjoint(later)
            and all(part in own or column not in features.reads[part] for part in parts)
        }
        self.own, self.predictors = own[features.informative[own]], features.predictors(without)
        #: Otherwise the column enters the base as a line or as categories, and is matched.
        self.needed = bool(self.products) or len(features.in_a_base & {*self.own.tolist()}) > 1
        others = {name for place in self.products for name in features.reads[place]}
        reads = [features.reads[place] for place in self.predictors]
        self.partners = self.predictors[[bool(names) and names <= others for names in reads]]
        terms = [(int(place),) for place in self.own] + list(self.products.values())
        self._given = [[part for part in parts if part in own] for parts in terms]
        self._kept = [[part for part in parts if part not in own] for parts in terms]

    def donors(
        self,
        block: Array,
        rows: Array,
        recipients: Array,
        weights: Array,
        random: np.random.Generator,
    ) -> Array:
        """A donor among `rows` for each recipient in each chain; -1 where none has weight."""
        terms = np.r_[self.own, list(self.products)].astype(np.uint32)
        size, nothing = len(terms), self.partners[:0]
        # By Bayes's rule, the chance of everything else given a value is a ratio of the terms' own
        # normal densities: first for the partners given the column, then for the rest given both.
        densities = [
            (1, self.partners, self.own),
            (-1, nothing, self.own),
            (1, self.predictors, terms),
            (-1, self.partners, terms),
        ]
        linear = np.zeros((len(block), size, len(recipients)))
        quadratic, theirs = np.zeros((len(block), size, size)), block.take(recipients, axis=2)
        for sign, predictors, targets in densities:
            fitted = Regressions.fitted(self.features, block, predictors, targets, rows, weights)
            precision, k = sign * np.linalg.inv(fitted.total - fitted.explained), len(targets)
            means = fitted.slopes[:, :, :1] + fitted.slopes[:, :, 1:] @ theirs[:, predictors]
            linear[:, :k] += precision @ means
            quadratic[:, :k, :k] += precision
        given = np.array([self.features.values[parts].prod(axis=0) for parts in self._given])
        found = np.full((len(block), len(recipients)), -1)
        for r, weight in enumerate(weights):
            if len(candidates := _by_weight(rows, weight[rows], random)):
                partners = np.array([theirs[r, parts].prod(axis=0) for parts in self._kept])
                problem = given.take(candidates, axis=1), partners, linear[r], quadratic[r]
                chances = random.random((2, len(recipients)))
                found[r] = candidates[likeliest_candidates(*problem, chances, _TRIES)]
        return found


def _by_weight(rows: Array, weights: Array, random: np.random.Generator) -> Array:
    """The rows in random order, each about as often as its weight says, and the first few again."""
    running = np.cumsum(weights)
    if not running[-1]:
        return rows[:0]
    count = max(2 * len(rows), 4 * _TRIES)
    marks = (np.arange(count) + random.random()) * running[-1] / count
    drawn = random.permutation(rows[np.searchsorted(running[:-1], marks, side="right")])
    return np.r_[drawn, drawn[: _TRIES - 1]]
