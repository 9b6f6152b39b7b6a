"""What the reader must know of a study's design and of its fits."""

from collections.abc import Iterator

import numpy as np

from riskgain.cohort.cohort import Cohort, Masses
from riskgain.cohort.matching import matched_sets
from riskgain.cohort.selection import Design
from riskgain.inference.concentration import concentration
from riskgain.inference.estimation import Inference
from riskgain.measures.declare import CUTS
from riskgain.validation.evaluation import Evaluation
from riskgain.validation.thresholds import DEFAULT_CUTS


def design_notes(design: Design, masses: Masses) -> Iterator[str]:
    cohort = masses.cohort
    if design.weights is not None and (zeros := np.count_nonzero(design.weights == 0)):
        yield f"Rows of weight 0 ({zeros:,}) were left out, and are counted with the missing."
    if cohort.time is not None and cohort.horizon is not None:
        followed = np.count_nonzero(~cohort.within_horizon)
        if cohort.censored and followed < 10:
            yield f"The results lean on the few patients ({followed}) followed to the horizon."
    if "matched" in design.columns:
        yield from _matched_notes(cohort)
    if cohort.clusters is not None and cohort.units < 30:
        yield f"With only {cohort.units} clusters, the intervals are rough."
    if cohort.weights is not None:
        yield (
            f"Under their weights, the {len(cohort):,} rows count as about "
            f"{cohort.effective_size:,.0f} (the effective sample size)."
        )
    if (spread := concentration(cohort)).inflation > 1:
        what = "heavily weighted rows" if cohort.clusters is None else "large clusters"
        remedy = "there are no intervals" if np.isnan(spread.df) else "the intervals were widened"
        yield f"A few {what} carry most of the information, so {remedy}."


def _matched_notes(cohort: Cohort) -> Iterator[str]:
    if not cohort.matched:
        yield "The weights were taken to undo the matching, and the sets were taken as clusters."
        return
    yield (
        "Cases are compared only with their own controls. Matching distorts calibration, net "
        "benefit and reclassification, which need the sampling weights or the whole cohort; and "
        "the AUC within sets, with its gain, is not that of the population."
    )
    if idle := cohort.units - len(matched_sets(cohort).cases):
        yield f"Of {cohort.units:,} sets, {idle:,} lack a case or a control, and add nothing."


def subgroup_notes(evaluation: Evaluation) -> Iterator[str]:
    selection = evaluation.dataset.selection
    for grouping in evaluation.dataset.design.by:
        if lacking := np.count_nonzero(selection.of(grouping.levels.codes) < 0):
            yield (
                f"Rows with no {grouping.column!r} ({lacking:,}) are in the overall values, and in "
                "none of its subgroups."
            )
    for panel in evaluation.inference.analysis.panels:
        if panel.unusable:
            yield f"In {panel.subgroup!r}, nothing is estimated. {panel.unusable}"


def refit_notes(evaluation: Evaluation) -> Iterator[str]:
    inference = evaluation.inference
    for (name, trouble), count in inference.troubles.items():
        if not count:
            continue
        rare = ", ".join(map(repr, evaluation.trainings[name].rare_terms)) or "a term"
        what = {
            "failed": "did not converge; they were left out",
            "separated": "separated the outcome; their limiting risks were used",
            "singular": f"could not estimate {rare}, as when a category is absent; such rows got "
            "no effect of their own",
        }[trouble]
        yield f"{count:,} of {inference.plan.count:,} refits of {name!r} {what}."


def reversal_notes(inference: Inference) -> Iterator[str]:
    """A warning for each model that ranks clearly worse than chance."""
    for slot, finding in inference.findings.items():
        leading = slot.measure.id in ("auc", "c_harrell", "vus") and slot.reference is None
        if not (leading and slot.panel is inference.analysis.panels[0] and slot.measure.note):
            continue
        # An AUC a little under a half is what a useless score gives half of the time.
        if finding.apparent[0] > 0.4 and finding.upper[0] > 0.5:
            continue
        if text := slot.measure.note(inference.analysis.subject(slot)):
            yield f"{slot.model!r}: {text[0].lower()}{text[1:]}"


def competing_notes(evaluation: Evaluation) -> Iterator[str]:
    summed = any(slot.measure.id == "lr_test" for slot in evaluation.inference.findings)
    if summed and evaluation.dataset.patients.cohort.competes_in_fits:
        yield (
            "The likelihood-ratio test is summed over causes, so a predictor of the competing "
            "events alone passes it too. The verdict rests on the Wald test, which concerns the "
            "event's own risk."
        )


def evaluation_notes(evaluation: Evaluation) -> Iterator[str]:
    """What the reader must know of a comparison, the most important first."""
    analysis = evaluation.inference.analysis
    yield from reversal_notes(evaluation.inference)
    yield from evaluation.origins.notes()
    if untested := evaluation.scheme.untested(evaluation.question.plan):
        yield untested
    yield from evaluation.references.notes
    yield from competing_notes(evaluation)
    for training in evaluation.trainings.values():
        yield from training.notes()
    yield from evaluation.scheme.notes(evaluation.question.plan)
    yield from refit_notes(evaluation)
    if kept := evaluation.inference.subsample:
        yield (
            f"For speed, the resamples were drawn over {kept:,} rows that were weighted to stand "
            "for all. The estimates are those of all rows."
        )
    yield from design_notes(evaluation.dataset.design, analysis.masses)
    yield from subgroup_notes(evaluation)
    at_cuts = any(CUTS in slot.measure.needs for slot in evaluation.inference.findings)
    if at_cuts and evaluation.cuts_from == "default":
        yield DEFAULT_CUTS
