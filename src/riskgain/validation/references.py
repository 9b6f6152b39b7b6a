"""Which models are compared with which.

A fitted model is calibrated to these patients and a supplied one is not, so even noise would seem
to gain. Wherever the two meet, the supplied one is also recalibrated, and that gives the verdict.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from riskgain.cohort import checks
from riskgain.cohort.patients import Patients
from riskgain.errors import InputError
from riskgain.models.regression import Regression
from riskgain.models.specification import Training
from riskgain.models.supplied import Supplied
from riskgain.validation.scheme import Scheme

Names = tuple[str, str]


def pairs_of(names: list[str], against: str | None) -> list[Names]:
    """Each model with its reference."""
    if against is not None and len(names) == 1:
        raise InputError("against= names a reference, but there is only one model. Leave it out.")
    if against == "previous" and against not in names:
        return [(model, reference) for reference, model in pairwise(names)]
    if against is None:
        reference = names[0]
    else:
        reference = checks.one_of("against", against, [*names, "previous"])
    return [(model, reference) for model in names if model != reference]


@dataclass
class References:
    """The pairs to compare, each headline after the steps that lead to it."""

    pairs: list[Names] = field(default_factory=list)
    #: The pairs of a fitted and a supplied model, each with the recalibrated model, if any.
    mixed: dict[Names, str | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def add_recalibrated(
    pairs: Sequence[Names], trainings: dict[str, Training], scheme: Scheme, judged: Patients
) -> References:
    """The pairs, with those of any recalibrated model. Such models are added to `trainings`."""
    found = References()
    for pair in pairs:
        fitted, supplied = sorted(pair, key=lambda name: not trainings[name].specification.learns)
        model = trainings[supplied].specification
        learns = trainings[fitted].specification.learns
        # In matched sets only the ranking is judged, which recalibration would not change.
        calibrated = learns and not judged.cohort.matched
        if not (calibrated and isinstance(model, Supplied) and model.is_risk):
            found.pairs.append(pair)
            continue
        fair = _recalibrated(model, trainings[fitted], trainings, scheme, judged)
        if fair == fitted:
            found.pairs.append(pair)
        elif fair is None:
            found.pairs.append(pair)
            found.mixed[pair] = None
            found.notes.append(
                f"{supplied!r} could not be recalibrated on the training rows, so its comparison "
                f"with {fitted!r} rests on ranking alone."
            )
        else:
            headline = (fitted, fair) if pair[0] == fitted else (fair, fitted)
            found.pairs += [(fair, supplied), pair, headline]
            found.mixed[pair] = fair
    found.pairs = list(dict.fromkeys(found.pairs))
    return found


def _recalibrated(
    supplied: Supplied,
    rival: Training,
    trainings: dict[str, Training],
    scheme: Scheme,
    judged: Patients,
) -> str | None:
    """The name of the supplied model's recalibration, which the user may have given already."""
    links = ["cloglog", "logit"] if judged.cohort.kind == "survival" else ["logit", "cloglog"]
    offsets = [f"offset({link}({{}}))" for link in links] if rival.has_offset else []
    name = f"{supplied.name} (recalibrated)"
    for template in [*offsets, f"{links[0]}({{}})", "1"]:
        candidate = Regression(name, supplied.as_formula(template), recalibrates=supplied.name)
        if not scheme.can_train(candidate):
            return None
        try:
            training = scheme.train(candidate, judged, None)
        except InputError:
            # Risks that are all the same have no slope, and only their level is fitted.
            continue
        if template not in offsets or rival.contains(training):
            break
    else:
        return None
    for known, other in trainings.items():
        if other.contains(training) and training.contains(other):
            return known
    while candidate.name in trainings:
        part = "intercept" if template in offsets else "slope"
        candidate.name = f"{candidate.name.removesuffix(')')}, {part})"
    trainings[candidate.name] = training
    return candidate.name
