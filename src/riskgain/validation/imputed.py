"""Judging the models in every imputed set, under any scheme, and pooling what is found."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from riskgain.cohort.imputed import ImputedSets
from riskgain.cohort.patients import Patients
from riskgain.inference import intervals
from riskgain.inference.across_sets import SetPooling
from riskgain.inference.analysis import Analysis, Model
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.inference.pooling import stacked
from riskgain.inference.workers import on_threads
from riskgain.models.imputation.sets import ChainedSets
from riskgain.models.specification import Training
from riskgain.numerics.jit import Array
from riskgain.validation.panels import merge_identical
from riskgain.validation.reimputation import Reimputation
from riskgain.validation.request import Wanted
from riskgain.validation.scheme import Scheme
from riskgain.validation.schemes.optimism import OptimismBootstrap

#: In a cohort larger than this, the gaps add too little optimism to be worth imputing again; and
#: one set's resamples say all that those of the others would.
MOST_TO_IMPUTE_AGAIN = 20_000
_FEWEST_RESAMPLES = 50

Answer = TypeVar("Answer")


def judges_each_set(scheme: Scheme, judged: Patients) -> bool:
    """Whether the sets are judged. A scheme that holds patients out fills their gaps itself."""
    if judged.imputed is None:
        return False
    return not (scheme.holds_out and isinstance(judged.imputed, ChainedSets))


@dataclass
class SetAnalyses:
    """The analyses of each set. Those of a large cohort are made anew whenever they are needed."""

    scheme: Scheme
    trainings: Mapping[str, Training]
    judged: Patients
    plan: Resampling
    first: list[Analysis]
    _kept: dict[int, list[Analysis]] = field(default_factory=dict)

    @property
    def sets(self) -> ImputedSets:
        assert self.judged.imputed
        return self.judged.imputed

    def __iter__(self) -> Iterator[Analysis]:
        for number in range(self.sets.count):
            yield from self.of(number)

    def each(self, work: Callable[[int], Answer], numbers: range) -> list[Answer]:
        """Some work on each of some sets. Those of a large cohort are shared among threads."""
        return on_threads(work, numbers, self.plan.n_jobs if self._shares_sets else 1)

    @property
    def _shares_sets(self) -> bool:
        # A scheme that holds patients out has workers of its own, and remembers what it judged.
        return self.is_large and not self.scheme.holds_out

    def of(self, number: int) -> list[Analysis]:
        """An analysis of each version of the predictions in one set."""
        if number == 0 or number in self._kept:
            return self._kept.get(number, self.first)
        patients = self.judged.with_rows(self.sets.rows(number))
        trainings = {
            name: own.in_set(patients)
            if own.patients is self.judged and self.sets.vary_in(own.specification.predictors)
            else own
            for name, own in self.trainings.items()
        }
        found = list(map(self._like_first, self.scheme.judge(trainings, patients, self.plan)))
        if not self.is_large:
            self._kept[number] = found
        return found

    @property
    def is_large(self) -> bool:
        return len(self.judged) > MOST_TO_IMPUTE_AGAIN

    @property
    def imputes_again(self) -> bool:
        """Whether the imputer is learned again in every resample."""
        refits = isinstance(self.scheme, OptimismBootstrap) and self.plan.count > 0
        return refits and isinstance(self.sets, ChainedSets) and not self.is_large

    def infer(self, wanted: Wanted, level: float) -> Inference:
        """The findings of all the sets as one."""
        return (
            self._imputing_again(wanted, level)
            if self.imputes_again
            else self._by_rubin(wanted, level)
        )

    def _like_first(self, models: Mapping[str, Model]) -> Analysis:
        known = self.first[0].models
        # As in the first set, the pooled model is no fit on all rows to compare the folds' with.
        placed = {
            name: replace(own, fitted_here=known[name].fitted_here, on_all_rows=None)
            for name, own in models.items()
        }
        return self.first[0].with_models(merge_identical(placed))

    def _by_rubin(self, wanted: Wanted, level: float) -> Inference:
        plan, m = self.plan, self.sets.count
        resampled = 1 if self.is_large else min(max(plan.count // _FEWEST_RESAMPLES, 1), m)
        each = replace(plan, count=-(-plan.count // resampled))
        first = self.scheme.infer(self.first, wanted, each, level)
        own = self.scheme.own_findings()

        def in_set(number: int) -> tuple[list[Finding], Counter[tuple[str, str]]]:
            count = each.count if number < resampled else 0
            later = replace(plan, count=count, seed=plan.seed + 104_729 * number)
            if self._shares_sets:
                later = replace(later, n_jobs=1)
            found = self.scheme.infer(self.of(number), wanted, later, level)
            findings = [found.findings[slot] for slot in first.findings]
            return [*findings, *self.scheme.own_findings()], found.troubles

        others, troubles = zip(*self.each(in_set, range(1, m)), strict=True)
        first.troubles = sum(troubles, first.troubles)
        first.plan, options = replace(plan, count=each.count * resampled), first.analysis.options
        for versions in zip([*first.findings.values(), *own], *others, strict=True):
            SetPooling(resampled, options, level).pool(versions)
        self.scheme.take_pooled(own, options, level)
        return first

    def _imputing_again(self, wanted: Wanted, level: float) -> Inference:
        assert isinstance(self.sets, ChainedSets)
        plain = replace(self.plan, count=0)
        each = [Inference(analysis, wanted, plain, level).findings for analysis in self]
        values = {slot: _mean_value([own[slot] for own in each]) for slot in each[0]}
        resampler = Reimputation(self.trainings, self.sets, values)
        first = Inference(self.first[0], wanted, self.plan, level, resampler=resampler)
        pooling = SetPooling(1, first.analysis.options, level)
        for slot, finding in first.findings.items():
            versions = [finding, *(other[slot] for other in each[1:])]
            pooling.pool(versions, resampler.imputing_variance(finding))
        return first


def _mean_value(versions: Sequence[Finding]) -> Array:
    with np.errstate(all="ignore"):
        return intervals.moments(stacked(versions, "apparent"))[1][None]
