"""One set of findings from several versions of the same analysis, such as repeats of the folds."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from riskgain.inference.analysis import Analysis
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.measures.declare import Measure
from riskgain.numerics.jit import Array

# Fewer resamples than this in a version would give no useful percentiles.
_FEWEST_RESAMPLES = 200


def infer_each(
    analyses: Sequence[Analysis],
    wanted: Sequence[tuple[Measure, str, str | None]],
    plan: Resampling,
    level: float,
) -> list[Inference]:
    """Each version's findings. The resamples are shared out among the versions."""
    count = min(plan.count, max(-(-plan.count // len(analyses)), _FEWEST_RESAMPLES))
    return [
        Inference(analysis, wanted, replace(plan, count=count, seed=plan.seed + 7919 * i), level)
        for i, analysis in enumerate(analyses)
    ]


def pooled(
    inferences: Sequence[Inference], combine: Callable[[Finding, Sequence[Finding]], None]
) -> Inference:
    """The first version, with each finding overwritten by `combine(it, all its versions)`."""
    first = inferences[0]
    for slot, finding in first.findings.items():
        combine(finding, [inference.findings[slot] for inference in inferences])
    return first


def stacked(findings: Sequence[Finding], field: str) -> Array:
    """One field of every version, at the first version's points: (versions, points)."""
    points = findings[0].points
    if all(finding.points == points for finding in findings):
        return np.array([getattr(finding, field) for finding in findings])
    if not points:
        return np.zeros((1, 0))
    # A curve's points follow each version's own risks.
    curves = [(np.array([p.at for p in f.points], float), getattr(f, field)) for f in findings]
    return np.array([np.interp(curves[0][0], at, values) for at, values in curves if len(at)])
