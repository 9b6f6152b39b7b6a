"""The measures. Each is declared once, beside its arithmetic, in its family's file."""

from functools import cache

from riskgain.measures import (
    calibration,
    calibration_cox,
    concordance,
    detection,
    discrimination,
    goodness_of_fit,
    impact,
    moves,
    nested,
    over_time,
    overall,
    paired_concordance,
    polytomous,
    predictiveness,
    reclassification,
    surface,
    utility,
)
from riskgain.measures.declare import FAMILIES, REGISTRY, Measure

# Within a family, a report follows this order of files, and each file's own order.
__all__ = [  # noqa: RUF022
    "discrimination",
    "detection",
    "concordance",
    "paired_concordance",
    "surface",
    "polytomous",
    "overall",
    "calibration",
    "calibration_cox",
    "utility",
    "impact",
    "nested",
    "moves",
    "reclassification",
    "goodness_of_fit",
    "predictiveness",
    "over_time",
]


def catalogue(for_groups: bool) -> dict[str, Measure]:
    """The measures for groups, or for all other outcomes, in the order of a report."""
    measures = (measure for measure in REGISTRY.values() if measure.for_groups == for_groups)
    return {measure.id: measure for measure in sorted(measures, key=_place)}


@cache
def _place(measure: Measure) -> tuple[int, int]:
    file = measure.compute.__module__.rpartition(".")[2]
    return FAMILIES.index(measure.family), __all__.index(file) if file in __all__ else len(__all__)
