"""The one bootstrap. Blocks depend only on the data's size, so workers never change a number."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from riskgain.errors import check_limit
from riskgain.inference.analysis import Analysis, Slot
from riskgain.inference.workers import spread_over_workers
from riskgain.numerics.jit import Array

# Rows times resamples in a block: enough to hide Python's overhead, few enough to stay in cache.
_BLOCK = 2**18
_LARGEST_BLOCK = 250


@dataclass(frozen=True)
class Resampling:
    """How many resamples to draw, and how."""

    count: int
    seed: int = 0
    n_jobs: int | None = None
    progress: bool = True


@dataclass
class Replicates:
    """Each slot's deviations as (1 or 2, resamples, points), and a count of troubled refits."""

    deviations: dict[Slot, Array] = field(default_factory=dict)
    troubles: Counter[tuple[str, str]] = field(default_factory=Counter)


def blocks(count: int, rows: int) -> list[tuple[int, int]]:
    """The start and stop of each block of resamples or simulated studies."""
    size = max(1, min(_LARGEST_BLOCK, _BLOCK // rows))
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def bootstrap(analysis: Analysis, apparent: Mapping[Slot, Array], plan: Resampling) -> Replicates:
    """Resample the given slots."""
    if not (apparent and plan.count):
        return Replicates()
    values = plan.count * sum(value.shape[1] for value in apparent.values())
    check_limit("resampled values", values, "Use fewer resamples, or ask for fewer measures.")
    spans = blocks(plan.count, len(analysis.masses.cohort))
    replicates = Replicates(
        {
            slot: np.empty((1 + slot.measure.follows_coefficients, plan.count, value.shape[1]))
            for slot, value in apparent.items()
        }
    )
    shared, label = (analysis, apparent, plan.seed), "Resampling" if plan.progress else None
    for (start, stop), (found, troubles) in spread_over_workers(
        _block, shared, spans, len(spans), plan.n_jobs, label
    ):
        replicates.troubles += troubles
        for deviations, block in zip(replicates.deviations.values(), found, strict=True):
            deviations[:, start:stop] = block
    return replicates


def _block(
    shared: tuple[Analysis, Mapping[Slot, Array], int], span: tuple[int, int]
) -> tuple[tuple[int, int], tuple[list[Array], Counter[tuple[str, str]]]]:
    analysis, apparent, seed = shared
    with np.errstate(all="ignore"):
        return span, analysis.deviations(analysis.masses.cohort.resample(seed, *span), apparent)
