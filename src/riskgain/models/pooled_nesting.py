"""The test of nested regressions across imputed sets: D4 for the likelihood, and D1 for Wald's."""

from dataclasses import replace

import numpy as np

from riskgain.measures.views import Nesting
from riskgain.models.fitted import FittedModel
from riskgain.models.nesting import AddedTerms, nested_tests, tested_model
from riskgain.models.pooled import PooledModel
from riskgain.models.redesign import family_on
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import maximise
from riskgain.numerics.rubin import d1, d2, d4

# The stacked fit starts so near its maximum that in a large cohort one step reaches this.
_TOLERANCE = 1e-7


def pooled_tests(large: PooledModel, small: FittedModel) -> Nesting | None:
    """The tests of what one model adds to another, if it contains it."""
    first = nested_tests(large.first, _first_of(small))
    if first is None or not first.df:
        return first
    pooled = _with_pooled_wald(first, large, small)
    if first.likelihood_ratio is None:
        return pooled
    mean = 2 * (large.log_likelihood - small.log_likelihood)
    stacked = max(2 * (_stacked_log_likelihood(large) - _stacked_log_likelihood(small)), 0.0)
    statistic, df = d4(mean, stacked, first.df, large.sets.count)
    return replace(
        pooled, likelihood_ratio=statistic, ratio_method="F, pooled by D4", ratio_denominator=df
    )


def _first_of(model: FittedModel) -> FittedModel:
    return model.first if isinstance(model, PooledModel) else model


def _with_pooled_wald(first: Nesting, large: PooledModel, small: FittedModel) -> Nesting:
    k, m = first.wald_df or first.df, large.sets.count
    if "score" in first.wald_method:
        others = large.sets.spread(_test_in_set, (large, small), range(1, m))
        statistic, df = d2(np.array([first.wald, *others]), k)
        method = f"{first.wald_method}, pooled by D2"
    else:
        fit = tested_model(large.first)
        tested = large if fit is large.first else PooledModel(fit, large.coding, large.sets)
        added = AddedTerms(tested, _first_of(small))
        within, between = (
            added.contrast @ covariance @ added.contrast.T
            for covariance in (tested.within, tested.between)
        )
        statistic, df = d1(added.effect, within, between, m)
        method = f"{first.wald_method.replace('chi-square', 'F')}, pooled by D1"
        if tested.separating and np.isnan(first.wald):
            statistic = np.nan
    if not np.isinf(first.units_df):
        # As for Hotelling's T², where the variance comes from few clusters.
        left = first.units_df - k + 1
        statistic, df = (
            (statistic * left / first.units_df, min(df, left)) if left > 0 else (0, np.nan)
        )
    return replace(first, wald=statistic, wald_method=method, wald_denominator=df, units_df=np.inf)


def _test_in_set(shared: tuple[PooledModel, FittedModel], number: int) -> float:
    large, small = (
        FittedModel(own.name, own.design_of(number), own.masses, lenient=True)
        if isinstance(own, PooledModel)
        else own
        for own in shared
    )
    found = nested_tests(large, small)
    return np.nan if found is None else float(found.wald)


def _stacked_log_likelihood(model: FittedModel) -> float:
    """The greatest mean log-likelihood of the sets under one set of coefficients."""
    if not isinstance(model, PooledModel):
        return model.log_likelihood
    known = vars(model)
    if "_stacked" not in known:
        known["_stacked"] = sum(_stacked_part(model, part) for part in range(len(model.fits)))
    return float(known["_stacked"])


def _stacked_part(model: PooledModel, part: int) -> float:
    def derivatives(beta: Array, _: Array) -> tuple[Array, Array, Array]:
        each = model.sets.spread(_set_derivatives, (model, part, beta), range(model.sets.count))
        value, score, information = (np.mean(own, axis=0) for own in zip(*each, strict=True))
        return value, score, information

    likelihood, fit = model.family.likelihoods[part], model.fits[part]
    start = likelihood.null(model.masses) if fit.diverged[0] else fit.coefficients
    return float(maximise(derivatives, start, likelihood.reach, _TOLERANCE).log_likelihood[0])


def _set_derivatives(
    shared: tuple[PooledModel, int, Array], number: int
) -> tuple[Array, Array, Array]:
    model, part, beta = shared
    family = family_on(model, model.design_of(number)) if number else model.family
    return family.likelihoods[part].derivatives(model.masses, beta, np.arange(1))
