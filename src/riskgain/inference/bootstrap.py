"""The one bootstrap. Blocks depend only on the data's size, so workers never change a number."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.errors import check_limit
from riskgain.inference.analysis import Analysis, Slot
from riskgain.inference.subsample import subsample_for
from riskgain.inference.workers import spread_over_workers
from riskgain.measures.declare import Point
from riskgain.numerics.jit import Array

# Rows times resamples in a block: enough to hide Python's overhead, few enough to stay in cache.
_BLOCK = 2**18
_LARGEST_BLOCK = 250

#: Gives the masses of the resamples from one index up to another, for a seed.
Draw = Callable[[int, int, int], Masses]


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
    #: The rows that stood for a large cohort, if it was not resampled whole.
    subsample: int | None = None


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
    if (part := subsample_for(analysis, apparent, plan.seed)) is None:
        return _resampled(analysis, apparent, analysis.masses.cohort.resample, plan)
    own = {slot: slot.measure.values(part.analysis.subject(slot)) for slot in part.slots.values()}
    found = _resampled(part.analysis, own, part.resample, plan)
    deviations = {}
    for slot, twin in part.slots.items():
        deviations[slot] = found.deviations[twin]
        if slot.measure.kind == "curve":
            points = slot.measure.points(analysis.subject(slot))
            drawn = slot.measure.points(part.analysis.subject(twin))
            deviations[slot] = _at_nearest_points(deviations[slot], drawn, points)
    return Replicates(deviations, found.troubles, len(part.analysis.masses.cohort))


def _at_nearest_points(deviations: Array, drawn: list[Point], points: list[Point]) -> Array:
    """A curve's deviations at the cohort's points, which follow its risks, not the subsample's."""
    if not drawn:
        return np.full((*deviations.shape[:2], len(points)), np.nan)
    have, want = (np.array([point.at for point in some], float) for some in (drawn, points))
    return deviations[:, :, np.abs(want[:, None] - have).argmin(axis=1)]


def _resampled(
    analysis: Analysis, apparent: Mapping[Slot, Array], draw: Draw, plan: Resampling
) -> Replicates:
    spans = blocks(plan.count, len(analysis.masses.cohort))
    replicates = Replicates(
        {
            slot: np.empty((1 + slot.measure.follows_coefficients, plan.count, value.shape[1]))
            for slot, value in apparent.items()
        }
    )
    shared, label = (analysis, apparent, draw, plan.seed), "Resampling" if plan.progress else None
    for (start, stop), (found, troubles) in spread_over_workers(
        _block, shared, spans, len(spans), plan.n_jobs, label
    ):
        replicates.troubles += troubles
        for deviations, block in zip(replicates.deviations.values(), found, strict=True):
            deviations[:, start:stop] = block
    return replicates


def _block(
    shared: tuple[Analysis, Mapping[Slot, Array], Draw, int], span: tuple[int, int]
) -> tuple[tuple[int, int], tuple[list[Array], Counter[tuple[str, str]]]]:
    analysis, apparent, draw, seed = shared
    with np.errstate(all="ignore"):
        return span, analysis.deviations(draw(seed, *span), apparent)
