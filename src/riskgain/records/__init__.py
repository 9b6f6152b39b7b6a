"""Results as plain data, and their JSON."""

from riskgain.records.estimate import Estimate
from riskgain.records.record import (
    Comparison,
    Curve,
    MeasureInfo,
    ModelInfo,
    Record,
    Sample,
    Table,
    Validation,
)

__all__ = [
    "Comparison",
    "Curve",
    "Estimate",
    "MeasureInfo",
    "ModelInfo",
    "Record",
    "Sample",
    "Table",
    "Validation",
]
