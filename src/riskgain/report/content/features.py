"""The features that add to a summary or a report, in the order in which they appear."""

from riskgain.report.content import coefficients, subgroups
from riskgain.report.content.feature import Feature

FEATURES: list[Feature] = [
    subgroups.FEATURE,
    coefficients.FEATURE,
]
