"""The net benefit of the two policies that need no model."""

from collections.abc import Iterable, Mapping

from riskgain.records import Estimate, Table
from riskgain.records.estimate import finite


def policies(rows: Iterable[Estimate], risks: Mapping[float | None, float]) -> list[Table]:
    """Treating everyone and no one, at each cut that has a model's net benefit.

    `risks` holds the overall risk at each horizon, or under None.
    """
    cuts = dict.fromkeys(
        (row.at, row.horizon)
        for row in rows
        if row.measure == "net_benefit" and row.subgroup is None and row.horizon in risks
    )
    table = Table("policies", ["at", "horizon", "treat_all", "treat_none"], [])
    for cut, horizon in cuts:
        if cut is not None:
            table.rows.append([cut, horizon, finite(1 - (1 - risks[horizon]) / (1 - cut)), 0.0])
    return [table] if table.rows else []
