"""The coefficients of fitted models, as odds or hazard ratios."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.inference import intervals
from riskgain.models.specification import Training
from riskgain.records import Table
from riskgain.records.estimate import finite

NO_INTERVAL = "Too few events or clusters carry it for an interval."
SEPARATES = "It separates the outcome, so it has no finite ratio."


def ratio_kind(cohort: Cohort) -> str:
    return "hazard ratio" if cohort.kind == "survival" else "odds ratio"


def exponentiated(value: float, se: float, level: float, df: float) -> list[float | None]:
    """A coefficient's ratio, the ratio's interval, and the Wald p-value."""
    half = intervals.critical_value(level, df) * se
    with np.errstate(all="ignore"):
        p_value = intervals.two_sided(np.divide(value, se), df)
        return [finite(x) for x in (*np.exp([value, value - half, value + half]), float(p_value))]


def coefficients(trainings: Mapping[str, Training], level: float) -> Table:
    """Odds or hazard ratios of every fitted model."""
    rows: list[list[Any]] = []
    for name, model in trainings.items():
        cohort = model.patients.cohort
        for term, outcome, value, se, _, df in model.coefficients():
            if value is None:
                rest: list[Any] = [None, None, None, None, SEPARATES]
            elif se is None:
                rest = [*exponentiated(value, np.nan, level, np.inf), None]
            else:
                rest = [*exponentiated(value, se, level, df), NO_INTERVAL if np.isnan(df) else None]
            rows.append([name, term, outcome, value, se, ratio_kind(cohort), *rest])
    columns = ["model", "term", "outcome", "coefficient", "se", "ratio_kind", "ratio", "lower"]
    return Table("coefficients", [*columns, "upper", "p_value", "note"], rows)
