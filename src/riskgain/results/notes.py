"""What the reader must know of a study's design and of its fits."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from riskgain.cohort.coding import COMPETING, EVENT
from riskgain.cohort.cohort import Masses
from riskgain.cohort.selection import Design
from riskgain.models.fitted import FittedModel

_EVENTS_PER_PARAMETER = 10


def design_notes(design: Design, masses: Masses) -> Iterator[str]:
    cohort = masses.cohort
    if design.weights is not None and (zeros := np.count_nonzero(design.weights == 0)):
        yield f"Rows of weight 0 ({zeros:,}) were left out, and are counted with the missing."
    if cohort.time is not None and cohort.horizon is not None:
        followed = np.count_nonzero(~cohort.within_horizon)
        if cohort.censored and followed < 10:
            yield f"The results lean on the few patients ({followed}) followed to the horizon."
    if cohort.clusters is not None and cohort.units < 30:
        yield f"With only {cohort.units} clusters, the intervals are rough."


def cause_notes(masses: Masses) -> Iterator[str]:
    if masses.cohort.time is not None and (masses.cohort.codes == COMPETING).any():
        yield (
            "The test is summed over causes, so a predictor of the competing events alone passes "
            "it too. Judge the gain for the event itself by the differences."
        )


def fit_notes(model: FittedModel) -> Iterator[str]:
    """What a reader should know of one fit."""
    if terms := model.separating:
        yield (
            f"In {model.name!r}, {', '.join(map(repr, terms))} separates the outcome: it has no "
            "finite coefficient, and the limiting risks are used."
        )
    cohort = model.masses.cohort
    timed = cohort.time is not None
    events = np.count_nonzero(cohort.codes == EVENT) if timed else int(cohort.class_sizes.min())
    if events < _EVENTS_PER_PARAMETER * model.parameters:
        what = "events" if timed else "patients with the rarest outcome"
        yield (
            f"{model.name!r} has {model.parameters} parameter{'s' * (model.parameters != 1)} for "
            f"{events:,} {what}: too few to fit it reliably (under {_EVENTS_PER_PARAMETER} each)."
        )


def refit_notes(
    troubles: Counter[tuple[str, str]], resamples: int, fitted: dict[str, FittedModel]
) -> Iterator[str]:
    for (name, trouble), count in troubles.items():
        rare = ", ".join(map(repr, fitted[name].basis.rare)) or "a term"
        what = {
            "failed": "did not converge; they were left out",
            "separated": "separated the outcome; their limiting risks were used",
            "singular": f"could not estimate {rare}, as when a category is absent; such rows got "
            "no effect of their own",
        }[trouble]
        if count:
            yield f"{count:,} of {resamples:,} refits of {name!r} {what}."
