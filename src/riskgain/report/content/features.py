"""The features that add to a summary or a report, in the order in which they appear."""

from riskgain.report.content import (
    apparent,
    coefficients,
    missing,
    recalibration,
    selection,
    subgroups,
)
from riskgain.report.content.feature import Feature

FEATURES: list[Feature] = [
    recalibration.FEATURE,
    missing.FEATURE,
    subgroups.FEATURE,
    selection.FEATURE,
    coefficients.FEATURE,
    apparent.FEATURE,
]
