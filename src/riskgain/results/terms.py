"""The terms of fitted regressions: one test for each, and the curve of each spline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from riskgain.cohort.patients import Patients, Rows
from riskgain.formulas.design import Coding
from riskgain.inference import intervals
from riskgain.models.regression import RegressionFit
from riskgain.models.specification import Coefficient
from riskgain.numerics.bands import curve_points, roundest_between
from riskgain.numerics.jit import Array
from riskgain.numerics.sums import ratio
from riskgain.records import Curve, Table
from riskgain.records.estimate import finite
from riskgain.records.record import Cell

_COLUMNS = ["model", "term", "outcome", "statistic", "df", "p_value", "reference", "knots", "note"]
_CURVE_POINTS = 50
_MOST_CURVES = 30
_MOST_CATEGORIES = 8


@dataclass(frozen=True)
class DesignSlopes:
    """A regression's slopes for the design's columns, outcome after outcome."""

    name: str
    coding: Coding
    outcomes: list[str | None]
    values: Array
    covariance: Array
    #: The degrees of freedom of each one's variance; NaN if it has no interval, 0 if it is dropped.
    df: Array
    #: The outcomes are groups of one likelihood, so a term has one test for them all.
    joint: bool

    @classmethod
    def of(
        cls, name: str, fit: RegressionFit, coefficients: Sequence[Coefficient], covariance: Array
    ) -> "DesignSlopes":
        names = fit.coding.names
        outcomes = list(dict.fromkeys(own.outcome for own in coefficients))
        held = {(own.outcome, own.term): (own.df, own.se or 0) for own in coefficients}
        found = [held.get((outcome, term), (0, 0)) for outcome in outcomes for term in names]
        df, errors = np.reshape(found, (-1, 2)).T
        # Where few clusters carry a coefficient, its standard error is the larger jackknife's.
        scale = ratio(errors, np.sqrt(np.maximum(np.diag(covariance), 0)), otherwise=1)
        covariance = covariance * np.outer(scale, scale)
        values = np.concatenate([own[0, : len(names)] for own in fit.parameters.slopes])
        joint = fit.parameters.kind == "multinomial"
        return cls(name, fit.coding, outcomes, values, covariance, df, joint)

    def places(self, columns: Sequence[int], outcome: int) -> Array:
        return np.array(columns, int) + outcome * len(self.coding.products)


def term_tests(models: Sequence[DesignSlopes]) -> Table:
    """One Wald test for each term, with its reference category or its knots."""
    rows: list[list[Cell]] = []
    for model in models:
        coding, count = model.coding, len(model.outcomes)
        for some in [range(count)] if model.joint else [[place] for place in range(count)]:
            outcome = None if model.joint else model.outcomes[some[0]]
            for term, columns in coding.terms.items():
                places = np.concatenate([model.places(columns, place) for place in some])
                *test, note = _wald_test(model, places[model.df[places] != 0])
                rows.append([model.name, term, outcome, *test, *_described(coding, columns), note])
    return Table("terms", _COLUMNS, rows)


def spline_curves(model: DesignSlopes, patients: Patients, level: float) -> list[Curve]:
    """The odds or hazard ratio along each spline and polynomial, against a middling value."""
    curved = [k for k, f in enumerate(model.coding.factors) if f.knots or f.degree > 1]
    return [c for place in curved[:_MOST_CURVES] for c in _curves_of(model, place, patients, level)]


def _wald_test(model: DesignSlopes, places: Array) -> list[Cell]:
    count = len(places)
    if not count:
        return [None, 0, None, "These rows cannot tell it from the other terms."]
    variance, df = model.covariance[np.ix_(places, places)], model.df[places].min()
    errors = np.sqrt(np.maximum(np.diag(variance), 1e-300))
    sizes, axes = np.linalg.eigh(variance / np.outer(errors, errors))
    if np.isnan(df) or sizes.min() < 1e-14 * count:
        return [None, count, None, "It separates the outcome, or too few events carry it."]
    statistic = float(np.square(axes.T @ (model.values[places] / errors)) @ (1 / sizes))
    p_value = intervals.chi_square_p(np.array(statistic), np.array(count), df)
    return [statistic, count, finite(float(p_value)), None]


def _described(coding: Coding, columns: Sequence[int]) -> list[Cell]:
    """The reference category and the knots, if the term is one factor."""
    if not columns or len(coding.products[columns[0]]) > 1:
        return [None, None]
    factor = coding.factors[coding.products[columns[0]][0][0]]
    reference = factor.categories.labels[0] if factor.categories else None
    return [reference, ", ".join(f"{knot:.6g}" for knot in factor.knots) or None]


def _curves_of(
    model: DesignSlopes, place: int, patients: Patients, level: float
) -> Iterator[Curve]:
    coding, factor = model.coding, model.coding.factors[place]
    x, rows = factor.numbers(patients.measured(factor.node.columns())), patients.rows
    points = curve_points(x, _CURVE_POINTS) if len(x) else x
    if len(points) < 3:
        return
    low, high = np.quantile(x, [0.4, 0.6])
    middle = roundest_between(float(low), float(high))
    shape = factor.expand(points) - factor.expand(np.array([middle]))
    columns = [k for k, product in enumerate(coding.products) if place in dict(product)]
    marks = {"reference": middle, **{f"knot_{k + 1}": knot for k, knot in enumerate(factor.knots)}}
    for setting, partners in _settings(coding, place, columns, rows):
        design = np.array(
            [
                shape[own[place]] * np.prod([partners[f][c] for f, c in own.items() if f != place])
                for own in (dict(coding.products[column]) for column in columns)
            ]
        )
        for number, outcome in enumerate(model.outcomes):
            places = model.places(columns, number)
            df = model.df[places][(model.df[places] != 0) & design.any(axis=1)]
            if not len(df) or np.isnan(df).any():
                continue
            effect = model.values[places] @ design
            variance = (design * (model.covariance[np.ix_(places, places)] @ design)).sum(axis=0)
            half = intervals.critical_value(level, df.min()) * np.sqrt(np.maximum(variance, 0))
            with np.errstate(over="ignore"):
                ratios = np.exp([effect, effect - half, effect + half])
            names = ("value", "ratio", "lower", "upper")
            series = {
                n: list(map(finite, v)) for n, v in zip(names, (points, *ratios), strict=True)
            }
            group = ", ".join(filter(None, [outcome, setting])) or None
            yield Curve("spline", series, dict(marks), model.name, group=group, axis=factor.axis)


def _settings(
    coding: Coding, place: int, columns: list[int], rows: Rows
) -> Iterator[tuple[str, dict[int, Array]]]:
    """The columns of the factors that a spline interacts with: numbers at their mean, and
    categories at their reference. Those of the first categorical factor take turns."""
    others = {f: coding.factors[f] for k in columns for f, _ in coding.products[k] if f != place}
    held, words = {}, {}
    for number, other in others.items():
        if other.categories:
            held[number] = np.eye(len(other.categories.labels))[0]
            words[number] = f"{other.axis} = {other.categories.labels[0]}"
        else:
            held[number] = other.expand(other.numbers(rows).mean(keepdims=True))[:, 0]
            words[number] = f"mean {other.axis}"
    for number, other in others.items():
        if other.categories:
            for code, label in enumerate(other.categories.labels[:_MOST_CATEGORIES]):
                words[number], held[number] = (
                    f"{other.axis} = {label}",
                    np.eye(len(held[number]))[code],
                )
                yield ", ".join(words.values()), held
            return
    yield ", ".join(words.values()), held
