"""The test of nested regressions, with a baseline risk for each site.

Without it, a marker that only tells the sites apart would pass, and be of no use within any.
"""

from dataclasses import replace

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.formulas.categories import Categories
from riskgain.formulas.design import Matrix
from riskgain.measures.views import Nesting
from riskgain.models.basis import Basis
from riskgain.models.fitted import FittedModel
from riskgain.models.nesting import nested_tests
from riskgain.models.pooled import PooledModel
from riskgain.numerics.jit import Array
from riskgain.numerics.likelihoods import logistic_derivatives
from riskgain.numerics.newton import maximise
from riskgain.numerics.ranks import dense_ranks
from riskgain.numerics.rubin import d2
from riskgain.numerics.sums import expit


def nested_tests_within(large: FittedModel, small: FittedModel, sites: Array) -> Nesting | None:
    """Those of `nested_tests`, adjusted for each row's site, which is numbered from 0."""
    if large.basis.expressing(small.basis) is None:
        return None
    if not isinstance(large, PooledModel):
        return _adjusted_tests([small.matrix, large.matrix], large.masses, sites)
    found = list(large.sets.spread(_in_set, (large, small, sites), range(large.sets.count)))
    return None if None in found else _pooled_by_d2(found)


def _in_set(shared: tuple[PooledModel, FittedModel, Array], number: int) -> Nesting | None:
    large, small, sites = shared
    designs = [
        model.design_of(number) if isinstance(model, PooledModel) else model.matrix
        for model in (small, large)
    ]
    return _adjusted_tests(designs, large.masses, sites)


def _pooled_by_d2(sets: list[Nesting]) -> Nesting:
    found = sets[0]
    if not found.df:
        return found
    k = found.wald_df or found.df
    wald, df = d2(np.array([own.wald for own in sets]), k)
    # As for Hotelling's T², where the variance comes from few clusters.
    df, method = np.minimum(df, found.units_df - k + 1), f"{found.wald_method}, pooled by D2"
    found = replace(found, wald=wald, wald_denominator=df, wald_method=method, units_df=np.inf)
    if found.likelihood_ratio is None:
        return found
    ratio, df = d2(np.array([own.likelihood_ratio for own in sets]), found.df)
    method = "F, pooled by D2"
    return replace(found, likelihood_ratio=ratio, ratio_denominator=df, ratio_method=method)


def _adjusted_tests(designs: list[Matrix], masses: Masses, sites: Array) -> Nesting | None:
    """`designs` are the smaller model's and the larger's."""
    if masses.cohort.kind == "binary":
        return _with_intercepts(designs, masses, sites)
    adjusted = _stratified if masses.cohort.kind == "survival" else _with_indicators
    return _tests([adjusted(design, sites) for design in designs], masses)


def _tests(designs: list[Matrix], masses: Masses) -> Nesting | None:
    smaller = FittedModel("the smaller model, adjusted for site", designs[0], masses, lenient=True)
    larger = FittedModel("the larger model, adjusted for site", designs[1], masses, smaller, True)
    return nested_tests(larger, smaller)


def _centred(columns: Array, sites: Array, weights: Array) -> Array:
    """Each column less its sites' means. One that describes only the site is left with zeros."""
    totals = np.maximum(np.bincount(sites, weights), 1e-300)
    found = np.empty_like(columns)
    for own, x in zip(found, columns, strict=True):
        own[:] = x - (np.bincount(sites, weights * x) / totals)[sites]
        if weights @ np.square(own) <= 1e-20 * (weights @ np.square(x)):
            own[:] = 0
    return found


def _stratified(matrix: Matrix, sites: Array) -> Matrix:
    codes = sites
    if matrix.strata is not None:
        codes = dense_ranks(matrix.strata.codes.astype(np.intp) * (int(sites.max()) + 1) + sites)
    strata = Categories(codes, [str(code) for code in range(int(codes.max()) + 1)])
    columns = _centred(matrix.columns, codes, np.ones(len(sites)))
    return replace(matrix, columns=columns, strata=strata)


def _with_indicators(matrix: Matrix, sites: Array) -> Matrix:
    others = np.arange(1, sites.max() + 1)
    columns = np.vstack([sites == others[:, None], matrix.columns])
    return Matrix(columns, [*(f"site {site}" for site in others), *matrix.names], matrix.offset)


def _with_intercepts(designs: list[Matrix], masses: Masses, sites: Array) -> Nesting | None:
    """A logistic model gets an intercept for each site, without a column for each.

    With the fitted intercepts as an offset, and the columns centred in each site by the fit's own
    weights, a plain fit has the same slopes and the same variance (Frisch and Waugh).
    """
    failed = masses.cohort.failed
    events, sizes = np.bincount(sites, failed), np.bincount(sites)
    telling = ((events > 0) & (events < sizes))[sites]
    if not telling.any():
        return None
    if not telling.all():
        masses = masses.restricted(masses.cohort.take(telling.nonzero()[0]), telling.nonzero()[0])
    sites = dense_ranks(sites[telling]).astype(np.intp)
    designs = [_rows_of(design, telling) for design in designs]
    (low, _), (high, eta) = (_fit(design, masses, sites) for design in designs)
    risks = expit(eta[None])[0]
    weights = np.maximum(masses.w[0] * risks * (1 - risks), 1e-12)
    level = eta - _centred(eta[None], sites, weights)[0]

    def plain(design: Matrix) -> Matrix:
        own = 0 if design.offset is None else _centred(design.offset[None], sites, weights)[0]
        return replace(design, columns=_centred(design.columns, sites, weights), offset=level + own)

    found = _tests([plain(design) for design in designs], masses)
    if found is None or found.likelihood_ratio is None:
        return found
    return replace(found, likelihood_ratio=max(2 * (high - low), 0.0))


def _rows_of(matrix: Matrix, kept: Array) -> Matrix:
    if kept.all():
        return matrix
    offset = None if matrix.offset is None else matrix.offset[kept]
    return replace(matrix, columns=matrix.columns.compress(kept, axis=1), offset=offset)


def _fit(design: Matrix, masses: Masses, sites: Array) -> tuple[float, Array]:
    """The greatest log-likelihood with an intercept for each site, and its linear predictor."""
    centred = _centred(design.columns, sites, np.ones(len(sites)))
    basis = Basis(replace(design, columns=centred), lenient=True)
    places = np.split(np.argsort(sites, kind="stable"), np.cumsum(np.bincount(sites))[:-1])
    parts = [
        (basis.columns.take(rows, axis=2), masses.signed.take(rows, axis=1)) for rows in places
    ]
    count, rank, fixed = len(parts), basis.rank, np.ones(int(basis.has_offset))

    def derivatives(beta: Array, resamples: Array) -> tuple[Array, Array, Array]:
        size = count + rank
        value, score, information = np.zeros(1), np.zeros((1, size)), np.zeros((1, size, size))
        for site, (columns, signed) in enumerate(parts):
            free = np.r_[site, count:size]
            own = logistic_derivatives(
                columns, signed, np.r_[beta[0, free], fixed][None], resamples
            )
            value += own[0]
            score[0, free] += own[1][0, : 1 + rank]
            information[0][np.ix_(free, free)] += own[2][0, : 1 + rank, : 1 + rank]
        return value, score, information

    odds = [signed.clip(min=0).sum() / -signed.clip(max=0).sum() for _, signed in parts]
    start = np.r_[np.log(odds), np.zeros(rank)][None]
    fit = maximise(derivatives, start, np.r_[np.ones(count), basis.reach[1:]])
    beta = fit.coefficients[0]
    eta = beta[sites] + np.r_[beta[count:], fixed] @ basis.columns[0, 1:]
    return float(fit.log_likelihood[0]), eta
