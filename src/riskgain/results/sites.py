"""The rows and the table of a study of several sites."""

from collections.abc import Iterable, Iterator

import numpy as np

from riskgain.inference.finding import Finding
from riskgain.measures import shapes
from riskgain.measures.views import Predictions, View
from riskgain.numerics.jit import Array
from riskgain.numerics.ranks import dense_ranks
from riskgain.records import Curve, Table
from riskgain.records.estimate import finite
from riskgain.results.curves import curve
from riskgain.validation.evaluation import Evaluation
from riskgain.validation.schemes.leave_site_out import LeaveSiteOut

_VALUES = ("estimate", "lower", "upper", "prediction_lower", "prediction_upper", "tau", "i2")


def findings_of(evaluation: Evaluation) -> list[Finding]:
    """Each site's own findings, if there are sites."""
    return evaluation.scheme.findings if isinstance(evaluation.scheme, LeaveSiteOut) else []


def tables_of(evaluation: Evaluation) -> Iterator[Table]:
    """Each measure over the sites. It names the horizon only if there are several."""
    if not isinstance(evaluation.scheme, LeaveSiteOut):
        return
    pools = evaluation.scheme.pools
    horizons = len({pool.horizon for pool in pools}) > 1
    table = Table("sites", ["measure", "model", "reference", "at", "sites", *_VALUES], [])
    if horizons:
        table.columns.append("horizon")
    for pool in pools:
        values = [pool.pooled and finite(getattr(pool.pooled, name)) for name in _VALUES]
        row = [pool.measure.id, pool.model, pool.reference, pool.point.at, pool.sites, *values]
        table.rows.append([*row, pool.horizon] if horizons else row)
    yield table


def ranked_within(evaluation: Evaluation, curves: Iterable[Curve]) -> Iterator[Curve]:
    """The curves, with none that ranks patients across different sites' fits."""
    scheme, views = evaluation.scheme, evaluation.inference.analysis.whole.views
    for own in curves:
        if not (isinstance(scheme, LeaveSiteOut) and evaluation.learned):
            yield own
        elif own.kind == "roc" and own.model:
            view = views[own.model]
            placed = Predictions(_placements(view, scheme.sites.values()), is_risk=False)
            yield curve("roc", shapes.roc(View(placed, view.masses)), model=own.model)
        elif own.kind != "roc_surface":
            yield own


def _placements(view: View, sites: Iterable[Array]) -> Array:
    """For each patient, the share of their own site's non-events who are ranked lower."""
    nonevents, found = np.maximum(-view.masses.signed[0], 0), np.full_like(view.p, 0.5)
    for rows in sites:
        ranks = dense_ranks(view.p[0, rows])
        masses = np.bincount(ranks, nonevents[rows])
        if masses.any():
            found[0, rows] = ((np.cumsum(masses) - masses / 2) / masses.sum())[ranks]
    return found
