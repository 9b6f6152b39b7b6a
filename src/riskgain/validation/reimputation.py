"""The bootstrap in which the imputer is learned again, as everything else is.

Each resample is imputed twice. A model is fitted on one imputation and judged on the other, less
its value on one of the sample's sets; then they swap. A fit to a single imputation would follow
that imputation's noise, which the pooled model does not.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.cohort.patients import Rows
from riskgain.inference import intervals
from riskgain.inference.analysis import Analysis, Slot
from riskgain.inference.bootstrap import Replicates, Resampling, blocks
from riskgain.inference.finding import Finding, difference
from riskgain.inference.workers import spread_over_workers
from riskgain.models.imputation.sets import ChainedSets
from riskgain.models.specification import Refit, Training
from riskgain.numerics.jit import Array

# A block holds four imputations' designs, so it has fewer resamples than usual.
_HEAVIER = 4


class Reimputation:
    """Takes the place of the plain bootstrap. `values` are the slots' means over the sets."""

    def __init__(
        self, trainings: Mapping[str, Training], sets: ChainedSets, values: Mapping[Slot, Array]
    ) -> None:
        self.sets, self.values = sets, values
        self.trainings = {
            name: own for name, own in trainings.items() if sets.vary_in(own.specification.columns)
        }
        #: Half of the difference between each resample's two deviations.
        self.disagreement: dict[Slot, Array] = {}

    def __call__(
        self, analysis: Analysis, apparent: Mapping[Slot, Array], plan: Resampling
    ) -> Replicates:
        if not apparent:
            return Replicates()
        values = {slot: self.values.get(slot, value) for slot, value in apparent.items()}
        work = _Work(analysis, values, self.trainings, self.sets, plan.seed)
        spans = blocks(plan.count, _HEAVIER * len(analysis.masses.cohort))
        label = "Imputing and resampling" if plan.progress else None
        found = spread_over_workers(_Work.block, work, spans, len(spans), plan.n_jobs, label)
        *sides, troubles = zip(*found, strict=True)
        replicates = Replicates(troubles=sum(troubles, Counter()))
        for place, slot in enumerate(values):
            first, second = (np.hstack([block[place] for block in side]) for side in sides)
            replicates.deviations[slot] = (first + second) / 2
            self.disagreement[slot] = (first[0] - second[0]) / 2
        return replicates

    def imputing_variance(self, finding: Finding) -> Array | None:
        """What the imputations' noise adds to the variance of the mean of the two deviations. The
        rest is their covariance. None, if the finding does not rest on these resamples."""
        slot = finding.slot
        if "bootstrap" not in (finding.method or ""):
            return None
        terms = [slot]
        if slot.reference is not None and not slot.measure.pair:
            terms = [Slot(slot.panel, slot.measure, name) for name in (slot.model, slot.reference)]
        with np.errstate(all="ignore"):
            spread = intervals.moments(difference([self.disagreement[term] for term in terms]))[2]
        return spread**2


@dataclass(frozen=True)
class _Work:
    analysis: Analysis
    values: Mapping[Slot, Array]
    #: The models that read a column with gaps.
    trainings: Mapping[str, Training]
    sets: ChainedSets
    seed: int

    def block(
        self, span: tuple[int, int]
    ) -> tuple[list[Array], list[Array], Counter[tuple[str, str]]]:
        """Each slot's two deviations in a block of resamples, and the count of troubled refits."""
        analysis, sets = self.analysis, self.sets
        masses = analysis.masses.cohort.resample(self.seed, *span)
        numbers = _four_sets(np.arange(*span), sets.count)
        with np.errstate(all="ignore"):
            unchanged = {
                name: model.refit(masses)
                for name, model in analysis.models.items()
                if model.refit and name not in self.trainings
            }
            pair = [sets.resampled(masses, numbers[side], [span[0], side]) for side in (0, 1)]
            found = []
            for side in (0, 1):
                rows = pair[side], pair[1 - side], sets.block_of(numbers[2 + side])
                refits = {name: _refit(own, masses, *rows) for name, own in self.trainings.items()}
                found.append(analysis.deviations(masses, self.values, unchanged | refits))
        return found[0][0], found[1][0], found[0][1] | found[1][1]


def _four_sets(resamples: Array, count: int) -> Array:
    """For each resample, the sets that its two chains start from and those that its two fits are
    judged on. They differ where they can, and every pairing comes round in turn."""
    apart = 1 + resamples // count % (count - 1)
    starts = resamples + (count + 1) // 2 + 1
    return np.array([starts, starts + apart, resamples, resamples + apart]) % count


def _refit(training: Training, masses: Masses, fitted: Rows, judged: Rows, sample: Rows) -> Refit:
    if training.specification.learns:
        return training.refit_imputed(masses, fitted, judged, sample)
    block, found = len(masses.counts), training.fit.predict(judged)
    found = replace(found, values=found.values.reshape(block, -1))
    return Refit(found, *np.zeros((3, block), bool))
