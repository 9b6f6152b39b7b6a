"""From findings to the rows of a result."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from riskgain.inference.finding import Finding
from riskgain.measures import sources
from riskgain.measures.declare import Measure
from riskgain.records import Estimate, MeasureInfo
from riskgain.records.estimate import finite
from riskgain.records.parts import Part
from riskgain.results.impact import inverted

_FIELDS = ("estimate", "apparent", "se", "lower", "upper", "statistic", "p_value")
_WITHIN_SETS: dict[str, Any] = {
    "label": "AUC within sets",
    "meaning": "The chance that a case is ranked above a control of its own matched set.",
}


def estimates(finding: Finding) -> Iterator[Estimate]:
    """A finding's rows."""
    panel, measure, model, reference = finding.slot
    cohort = panel.masses.cohort
    if measure.reciprocal:
        finding = inverted(finding)
    for i, point in enumerate(finding.points):
        yield Estimate(
            measure=measure.id_of(point.part),
            model=model,
            reference=reference,
            at=point.at,
            horizon=cohort.horizon,
            group=point.group,
            subgroup=panel.subgroup,
            n=len(cohort),
            events=None if cohort.labels else int(cohort.class_sizes[1]),
            df=None if np.isnan(finding.df[i]) else int(finding.df[i]),
            method=finding.method,
            note=" ".join(finding.notes[i]) or None,
            **{name: finite(getattr(finding, name)[i]) for name in _FIELDS},
        )


def describe(measure: Measure, part: Part | None = None) -> MeasureInfo:
    """A measure's declaration for the reader."""
    label = f"{measure.label}, {part.value}" if part else measure.label
    assert measure.kind != "curve"
    return MeasureInfo(
        label, measure.meaning, measure.family, measure.kind, measure.better, list(measure.sources)
    )


def descriptions(findings: Iterable[Finding]) -> dict[str, MeasureInfo]:
    """Each measure found, citing also the methods that this run used for it."""
    described: dict[str, MeasureInfo] = {}
    for finding in findings:
        measure, cohort = finding.slot.measure, finding.slot.panel.masses.cohort
        used = {
            sources.DELONG: "DeLong" in (finding.method or ""),
            sources.WOLBERS: measure.id == "c_harrell" and cohort.competing.any(),
        }
        for part in dict.fromkeys(point.part for point in finding.points):
            cited = described.setdefault(measure.id_of(part), describe(measure, part)).sources
            if cohort.matched and measure.id == "auc":
                described["auc"] = replace(described["auc"], **_WITHIN_SETS)
            cited += [source for source in used if used[source] and source not in cited]
    return described
