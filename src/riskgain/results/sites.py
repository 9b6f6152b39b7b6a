"""The rows and the table of a study of several sites."""

from collections.abc import Iterator

from riskgain.inference.finding import Finding
from riskgain.records import Table
from riskgain.records.estimate import finite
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
