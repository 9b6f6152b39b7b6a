"""Repeated cross-validation: each patient is predicted by models that never saw them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from riskgain.cohort.cohort import Cohort
from riskgain.cohort.folds import assign_folds, most_folds
from riskgain.cohort.patients import Patients
from riskgain.inference.analysis import Analysis, Model
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.inference.pooling import infer_each, pooled, stacked
from riskgain.measures.views import Options, Predictions
from riskgain.models.specification import Specification, Training
from riskgain.numerics.sums import ratio
from riskgain.records import Validation
from riskgain.validation.instability import Instability, instability
from riskgain.validation.request import Wanted
from riskgain.validation.scheme import Scheme
from riskgain.validation.schemes.held_out import predict_held_out

FOLDS, REPEATS = 10, 3
# From this many patients with the rarest outcome, one set of folds is as good as another.
_LARGE_SAMPLE = 2000


class CrossValidation(Scheme):
    """The folds are shared by all models, stratified by outcome, and keep clusters whole."""

    holds_out = True

    def __init__(self, cohort: Cohort, folds: int | None = None, repeats: int | None = None):
        self.asked = folds or FOLDS
        self.folds = most_folds(cohort, self.asked)
        self.clustered = cohort.clusters is not None
        self.repeats = repeats or (1 if cohort.class_sizes.min() >= _LARGE_SAMPLE else REPEATS)
        self._learned: dict[str, Specification] = {}

    def judge(
        self, trainings: Mapping[str, Training], judged: Patients, plan: Resampling
    ) -> list[dict[str, Model]]:
        self._learned = {
            name: own.specification for name, own in trainings.items() if own.specification.learns
        }
        assigned = [
            assign_folds(judged.cohort, self.folds, [plan.seed, repeat])
            for repeat in range(self.repeats)
        ]
        held_out = [np.flatnonzero(folds == k) for folds in assigned for k in range(self.folds)]
        found = predict_held_out(trainings, judged, held_out, plan, "Cross-validating")
        versions = []
        for repeat, folds in enumerate(assigned):
            own = slice(repeat * self.folds, (repeat + 1) * self.folds)
            models = {}
            for name, parts in found.items():
                placed = list(zip(held_out[own], parts[own], strict=True))
                gathered = Predictions.gathered(placed, len(judged))
                # Supplied models are ranked within the same folds, or a difference would be noise.
                models[name] = Model(
                    replace(gathered, folds=folds),
                    on_all_rows=self._second_opinion(trainings[name], judged),
                )
            versions.append(models)
        return versions

    def _second_opinion(self, training: Training, judged: Patients) -> Predictions | None:
        """Without another repeat, only the fit on all rows shows how steady the folds' fits are."""
        # It does not, if it has memorised its rows, or had their gaps filled in another way.
        comparable = not training.specification.opaque and judged.imputed is None
        return training.predictions if self.repeats == 1 and comparable else None

    def infer(
        self, analyses: Sequence[Analysis], wanted: Wanted, plan: Resampling, level: float
    ) -> Inference:
        @cache
        def unsteadiness(model: str, reference: str) -> Instability:
            versions = [(own.models[model], own.models[reference]) for own in analyses]
            opaque = any(self._learned[n].opaque for n in self._learned.keys() & {model, reference})
            return instability(versions, analyses[0].masses.w[0], opaque)

        def combine(finding: Finding, repeats: Sequence[Finding]) -> None:
            slot = finding.slot
            if slot.measure.kind == "test":
                _take_middle_test(finding, repeats)
                return
            _average(finding, repeats)
            if slot.reference is not None and self._learned.keys() & {slot.model, slot.reference}:
                unsteady = unsteadiness(slot.model, slot.reference)
                _allow_for_training(finding, unsteady, analyses[0].options, level)
            _retest(finding)

        return pooled(infer_each(analyses, wanted, plan, level), combine)

    def describe(self, plan: Resampling) -> Validation:
        repeated = "" if self.repeats == 1 else f", repeated {self.repeats} times and averaged"
        whole = ", kept clusters whole" if self.clustered else ""
        methods = [
            f"Models were evaluated by {self.folds}-fold cross-validation{repeated}. The folds "
            f"were stratified by outcome{whole} and were shared by all models, and everything that "
            "a model learns was learned again in the training folds.",
            "Concordance counted only pairs of patients from the same fold. The variance of a "
            "difference was that of the out-of-fold values, enlarged to allow for training by as "
            "much as the models' predictions varied with the training rows.",
        ]
        standing = "Each patient's risk is from models fitted without them (cross-validation)."
        return Validation("cross-validated", standing, methods)

    def settings(self) -> dict[str, Any]:
        return {"folds": self.folds, "repeats": self.repeats}

    def notes(self, plan: Resampling) -> Iterator[str]:
        if self.folds < self.asked:
            what = "clusters" if self.clustered else "patients"
            yield (
                f"Cross-validation used {self.folds} folds, not {self.asked}: too few {what} have "
                "the rarest outcome for more."
            )


def _average(finding: Finding, repeats: Sequence[Finding]) -> None:
    estimates, errors = stacked(repeats, "estimate"), stacked(repeats, "se")
    # Two models may agree in one repeat, as when nobody crosses a cut, and differ in another.
    exact = (errors == 0) & (errors != 0).any(axis=0)
    for field in ("lower", "upper"):
        getattr(finding, field)[:] = np.where(exact, estimates, stacked(repeats, field)).mean(
            axis=0
        )
    finding.apparent[:] = stacked(repeats, "apparent").mean(axis=0)
    finding.estimate[:] = estimates.mean(axis=0)
    finding.se[:] = np.sqrt(np.square(errors).mean(axis=0))
    if all(repeat.points == finding.points for repeat in repeats):
        finding.variance_df = np.median(stacked(repeats, "variance_df"), axis=0)
        # The notes are those of a repeat that leaves it without an interval, or else that has one.
        telling = np.where(np.isnan(errors), 2, errors > 0).argmax(axis=0)
        finding.notes = [repeats[place].notes[point] for point, place in enumerate(telling)]


def _allow_for_training(
    finding: Finding, unsteady: Instability, options: Options, level: float
) -> None:
    stretch = np.sqrt(unsteady.factor(np.nan_to_num(ratio(finding.estimate, finding.se, 0))))
    finding.se *= stretch
    if finding.noise is not None:
        finding.noise = finding.noise * stretch[:, None]
    finding.set_limits(np.where(np.isnan(finding.lower), np.nan, finding.critical_values(level)))
    finding.keep_in_bounds(options)
    if finding.method:
        finding.method = f"{finding.method.removesuffix(' percentile')}, allowing for training"


def _retest(finding: Finding) -> None:
    """Test the pooled difference, where the first repeat's was tested."""
    with np.errstate(all="ignore"):
        z = np.where(finding.estimate == 0, 0, finding.estimate / finding.se)
    finding.set_test(np.where(np.isfinite(finding.p_value), z, np.nan))


def _take_middle_test(finding: Finding, repeats: Sequence[Finding]) -> None:
    middle = repeats[np.argsort([repeat.p_value[0] for repeat in repeats])[len(repeats) // 2]]
    finding.statistic[:], finding.df[:] = middle.statistic, middle.df
    finding.p_value[:] = middle.p_value
