"""A fit to and from the plain data that a result keeps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from riskgain.cohort.patients import Patients, Rows
from riskgain.formulas.design import Coding
from riskgain.formulas.equation import Equation
from riskgain.formulas.factors import compared_categories
from riskgain.formulas.saving import (
    restored_categories,
    restored_coding,
    saved_categories,
    saved_design,
)
from riskgain.models.equations import WITH_EQUATION, equation_of, linear_predictor
from riskgain.models.panel.candidates import filled
from riskgain.models.panel.regression import PanelFit
from riskgain.models.parameters import Baseline, Parameters, steps_of_causes
from riskgain.models.regression import RegressionFit
from riskgain.models.specification import Fit
from riskgain.models.supplied import SuppliedColumn, SuppliedEquation
from riskgain.numerics.bands import FEWEST, inner_range
from riskgain.numerics.coarse_baseline import coarsened
from riskgain.numerics.jit import Array
from riskgain.records.saved_fit import SavedFit

# The most that rounding may move a risk in a printed equation, and the most columns in one.
_PRINTING_ERROR = 5e-4
_MOST_PRINTED = 500
_TRIED_CELLS = 200_000


def saved_fit(
    name: str, fit: Fit, patients: Patients, horizons: Sequence[float]
) -> SavedFit | None:
    """The plain form of a fit on these patients, if it has one. A Python object does not."""
    if isinstance(fit, SuppliedColumn):
        return SavedFit(name, "column", fit.columns) if fit.is_risk and fit.source else None
    if isinstance(fit, SuppliedEquation):
        compared = saved_categories(compared_categories(fit.equation.tree, patients.rows))
        return SavedFit(
            name, "equation", fit.columns, fit.equation.standard_text, compared=compared
        )
    if isinstance(fit, PanelFit):
        complete = replace(patients, rows=filled(patients.rows, fit.fills))
        return replace(_saved_regression(name, fit, complete, horizons), fills=dict(fit.fills))
    if isinstance(fit, RegressionFit) and not patients.cohort.matched:
        return _saved_regression(name, fit, patients, horizons)
    return None


def restored_fits(saved: SavedFit) -> list[Fit]:
    """A saved model's fit for each of its horizons, or its only one."""
    if saved.kind == "column":
        return [SuppliedColumn(saved.name, saved.columns[0], saved.columns[0], is_risk=True)]
    if saved.kind == "equation":
        equation = Equation(saved.equation or "", [], str)
        return [SuppliedEquation(saved.name, equation, restored_categories(saved.compared))]
    coding = coding_of(saved)
    slopes = [np.array([own], float) for own in saved.slopes]
    if any(own.shape[1] != len(coding.products) + bool(coding.offsets) for own in slopes):
        raise ValueError("the slopes are not those of the design")
    intercepts = [np.array([own], float) for own in saved.intercepts]
    parameters = Parameters(saved.kind, slopes, intercepts, np.array([saved.separated]))
    fit = RegressionFit(coding, np.zeros(slopes[0].shape[1]), parameters, None)
    # The steps have lost their times, so they are numbered, and all come before the horizon.
    return [
        replace(fit, parameters=replace(parameters, baselines=_numbered(strata)), horizon=np.inf)
        for strata in saved.baselines
    ] or [fit]


def coding_of(saved: SavedFit) -> Coding:
    """The coding of a saved regression."""
    if saved.design is None:
        raise ValueError("a regression has no design")
    return restored_coding(saved.design, saved.compared)


def numeric_columns(coding: Coding) -> list[str]:
    """The columns that a coding reads only as numbers."""
    others = {name for factor in coding.all_factors for name in factor.compared}
    others |= {factor.node.value for factor in coding.all_factors if factor.categories}
    return [name for name in coding.columns if name not in others]


def _saved_regression(
    name: str, fit: RegressionFit, patients: Patients, horizons: Sequence[float]
) -> SavedFit:
    coding, own, rows = fit.coding, fit.parameters, patients.rows
    # The columns' means are not kept: that of a rare category's product is one patient's value.
    means = [float(slopes[0] @ fit.centre) for slopes in own.slopes]
    given = [float(intercept[0]) for intercept in own.intercepts]
    baselines = []
    if own.kind == "ordinal":
        intercepts = [intercept - means[0] for intercept in given]
    elif own.baselines:
        # The baseline becomes that of a patient with nearly the mean linear predictor.
        intercepts = [-round(mean, 2) for mean in means]
        if own.separated[0]:
            # Its linear predictors reach their cap, which must stay where it is.
            intercepts = [intercept - mean for intercept, mean in zip(given, means, strict=True)]
        scales = np.exp(np.array(given) - means - intercepts)
        baselines = _baselines(fit, rows, horizons, scales)
    else:
        intercepts = [intercept - mean for intercept, mean in zip(given, means, strict=True)]
    compared = {c: known for factor in coding.all_factors for c, known in factor.compared.items()}
    assert own.kind != "conditional_logistic"
    saved = SavedFit(
        name,
        own.kind,
        coding.columns,
        design=saved_design(coding),
        slopes=[slopes[0].tolist() for slopes in own.slopes],
        intercepts=intercepts,
        horizons=list(map(float, horizons)),
        baselines=baselines,
        strata=coding.strata.labels if coding.strata else [],
        groups=list(patients.cohort.labels),
        separated=bool(own.separated[0]),
        compared=saved_categories(compared),
        ranges=_ranges(numeric_columns(coding), patients),
    )
    return _printed(saved, fit, rows)


def _baselines(
    fit: RegressionFit, rows: Rows, horizons: Sequence[float], scales: Array
) -> list[list[list[list[float]]]]:
    strata = list(zip(*fit.parameters.baselines, strict=True))
    if len(scales) == 1:
        return [
            [[[float(cause.until(horizon).steps.sum() * scales[0])]] for (cause,) in strata]
            for horizon in horizons
        ]
    matrix = fit.coding.matrix(rows)
    eta = np.vstack(fit.linear_predictors(matrix))
    codes = matrix.strata.codes if matrix.strata else np.zeros(len(rows), int)
    found = []
    for horizon in horizons:
        steps = [steps_of_causes([cause.until(horizon) for cause in causes]) for causes in strata]
        coarse = [coarsened(own[0], eta[:, codes == place]) for place, own in enumerate(steps)]
        found.append([(own * scales[:, None]).tolist() for own in coarse])
    return found


def _numbered(strata: list[list[list[float]]]) -> list[list[Baseline]]:
    return [
        [Baseline(np.arange(len(steps)), np.array([steps], float)) for steps in cause]
        for cause in zip(*strata, strict=True)
    ]


def _ranges(columns: list[str], patients: Patients) -> dict[str, list[float]]:
    ranges = {}
    for name in columns:
        if len(values := patients.measured([name]).numbers(name)) < 2 * FEWEST:
            continue
        ends = [0.0, 1.0] if ((values == 0) | (values == 1)).all() else list(inner_range(values))
        if np.isfinite(ends).all():
            ranges[name] = ends
    return ranges


def _printed(saved: SavedFit, fit: RegressionFit, rows: Rows) -> SavedFit:
    """The fit with its equation in as few figures as keep the risks."""
    coding = fit.coding
    if len(coding.products) > _MOST_PRINTED:
        return saved
    if saved.kind not in WITH_EQUATION or (saved.kind != "logistic" and not saved.horizons):
        names = {
            "cause_specific": ["event", "competing events"],
            "multinomial": [f"{group} vs {saved.groups[0]}" for group in saved.groups[1:]],
        }.get(saved.kind, ["linear predictor"])
        texts = [linear_predictor(saved, coding, place, 6) for place in range(len(names))]
        return replace(saved, linear_predictors=dict(zip(names, texts, strict=True)))
    step = 1 + len(rows) * (1 + len(coding.products)) // _TRIED_CELLS
    some = rows.subset(np.arange(0, len(rows), step))
    exact = restored_fits(saved)[-1].predict(some).values[0]
    for digits in (4, 5, 6, 8, 10):
        text = equation_of(saved, coding, digits=digits)
        if np.abs(Equation(text, [], str).values(some) - exact).max() < _PRINTING_ERROR / 2:
            return replace(saved, equation=text)
    return replace(saved, equation=equation_of(saved, coding))
