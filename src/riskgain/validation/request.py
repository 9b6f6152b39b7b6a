"""Which measures were asked for, and of which models."""

from collections.abc import Sequence
from typing import Any

from riskgain.errors import InputError, suggestion
from riskgain.inference.analysis import Analysis
from riskgain.measures import catalogue
from riskgain.measures.declare import Measure
from riskgain.measures.impact import IMPACT
from riskgain.measures.views import Options
from riskgain.records.parts import total_of

Wanted = list[tuple[Measure, str, str | None]]
#: The measures that a decision curve shows.
DECISION = ("net_benefit", "sensitivity", "specificity")


def requested_ids(measures: Any) -> list[str]:
    """The ids that were asked for, which may include "standard" and "all"."""
    ids = measures.split(",") if isinstance(measures, str) else measures
    if (
        not isinstance(ids, list | tuple | set)
        or not ids
        or not all(isinstance(i, str) for i in ids)
    ):
        raise InputError(
            f"measures must be 'standard', 'all' or a list of ids, but got {measures!r}."
        )
    ids = [total_of(text.strip()) for text in ids]
    known = {
        key: m
        for groups in (False, True)
        for key, m in catalogue(groups).items()
        if m.kind != "curve"
    }
    for unknown in set(ids) - known.keys() - {"standard", "all"}:
        raise InputError(f"measures: there is no {unknown!r}. {suggestion(unknown, known)}")
    return ids


def choose(analysis: Analysis, ids: Sequence[str]) -> Wanted:
    """Each requested measure with the models or pairs that it applies to."""
    available = catalogue(analysis.masses.cohort.kind == "groups")
    for name in set(ids) - available.keys() - {"standard", "all"}:
        raise InputError(
            f"The measure {name!r} does not apply to this kind of outcome. Leave it out."
        )
    if "number_needed_to_screen" in ids:
        ids = [*ids, *IMPACT]
    wanted: Wanted = []
    for measure in available.values():
        if measure.kind == "curve" or _distorted(analysis, measure, ids):
            continue
        reason, before = "a second model" if measure.pair else None, len(wanted)
        for names in analysis.candidates(measure):
            subject = analysis.whole.of(*names)
            standard = measure.standard(subject) if callable(measure.standard) else measure.standard
            asked = measure.id in ids or "all" in ids or ("standard" in ids and standard)
            if asked and not (reason := measure.lacks(subject)):
                wanted.append((measure, *names))
        if measure.id in ids and len(wanted) == before:
            raise InputError(f"The measure {measure.id!r} needs {reason}.")
    return wanted


def _distorted(analysis: Analysis, measure: Measure, ids: Sequence[str]) -> bool:
    """Whether matching leaves the measure without meaning."""
    if not analysis.masses.cohort.matched or measure.id == "auc" or measure.family == "tests":
        return False
    if measure.id in ids:
        raise InputError(
            f"The measure {measure.id!r} is distorted by matching. Give the sampling weights as "
            "weights=, or the whole cohort."
        )
    return True


def refuse_idle_policy(options: Options, wanted: Wanted) -> None:
    """Refuse test_if= or risk_reduction= if no measure would follow it."""
    for option in ("test_if", "risk_reduction"):
        if getattr(options, option) is not None and not any(
            option in m.options for m, *_ in wanted
        ):
            raise InputError(
                f"{option}= needs two models that give risks, and a measure of impact such as "
                "'events_prevented' in measures=. Add them, or leave it out."
            )


def curves_to_estimate(wanted: Wanted) -> Wanted:
    """The curves that go with the measures asked for."""
    known = catalogue(False)
    found: Wanted = []
    for measure, model, _ in wanted:
        if measure.id in DECISION:
            found += [(known[f"{name}_curve"], model, None) for name in DECISION]
        elif measure.id in ("ici", "calibration_slope"):
            found.append((known["calibration_curve"], model, None))
    return list(dict.fromkeys(found))
