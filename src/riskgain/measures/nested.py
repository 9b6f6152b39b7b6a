"""Does the larger of two nested models add anything? They get this one p-value and no other."""

import numpy as np

from riskgain.measures import sources
from riskgain.measures.declare import Measure, Need
from riskgain.measures.views import Pair
from riskgain.numerics.jit import Array

_NESTED = Need(lambda pair: pair.nesting is not None, "nested formulas", of_pair=True)
_LIKELIHOOD = "unweighted, independent rows, and a model other than Fine and Gray's"


def _has_likelihood(pair: Pair) -> bool:
    return pair.nesting is not None and pair.nesting.likelihood_ratio is not None


def _ratio_is_the_test(pair: Pair) -> bool:
    return pair.nesting is not None and pair.nesting.test == "lr_test"


def _with_df(statistic: Array | float | None, df: int) -> Array:
    statistics = np.array(statistic, float, ndmin=1)
    return np.column_stack([statistics, np.full_like(statistics, df)])


def _likelihood_ratio(pair: Pair) -> Array:
    """Twice the gain in log-likelihood. Under competing risks it is summed over the causes, so a
    predictor of the competing events alone passes it; it is then given only on request."""
    assert pair.nesting is not None
    return _with_df(pair.nesting.likelihood_ratio, pair.nesting.df)


def _wald(pair: Pair) -> Array:
    """The Wald test of the added terms; under weights or clusters, with the sandwich variance.
    Under competing risks it is that of Fine and Gray's model. Where a sandwich would rest on few
    events or units, the row holds the robust score test."""
    nesting = pair.nesting
    assert nesting is not None
    return _with_df(nesting.wald, nesting.df if nesting.wald_df is None else nesting.wald_df)


for _for_groups in (False, True):
    Measure(
        id="lr_test",
        label="Likelihood-ratio test",
        meaning="Whether the added predictors carry any information that the others lack.",
        family="tests",
        kind="test",
        better=None,
        pair=True,
        for_groups=_for_groups,
        needs=(_NESTED, Need(_has_likelihood, _LIKELIHOOD, of_pair=True)),
        standard=_ratio_is_the_test,
        sources=(sources.PEPE_2013,),
    )(_likelihood_ratio)
    Measure(
        id="wald_test",
        label="Wald test",
        meaning="Whether the added predictors carry any information, judged by their coefficients.",
        family="tests",
        kind="test",
        better=None,
        pair=True,
        for_groups=_for_groups,
        needs=(_NESTED,),
        standard=lambda pair: not _ratio_is_the_test(pair),
        sources=(sources.PEPE_2013,),
    )(_wald)
