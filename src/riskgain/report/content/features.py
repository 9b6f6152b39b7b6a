"""The features that add to a summary or a report, in the order in which they appear."""

from riskgain.report.content import (
    apparent,
    coefficients,
    impact,
    missing,
    recalibration,
    selection,
    sites,
    subgroups,
)
from riskgain.report.content.feature import Feature

FEATURES: list[Feature] = [
    recalibration.FEATURE,
    missing.FEATURE,
    impact.FEATURE,
    sites.FEATURE,
    subgroups.FEATURE,
    selection.FEATURE,
    coefficients.FEATURE,
    apparent.FEATURE,
]
