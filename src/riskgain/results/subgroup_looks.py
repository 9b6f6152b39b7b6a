"""Every look at the subgroups that the answer could report, adjusted for their number."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from riskgain.cohort.groupings import Grouping
from riskgain.inference import intervals
from riskgain.inference.concentration import concentration
from riskgain.inference.finding import Finding
from riskgain.numerics.jit import Array
from riskgain.records import Estimate, Table
from riskgain.report.content.cautions import TOLERABLE
from riskgain.results.subgroups import tested_findings
from riskgain.validation.evaluation import Evaluation

Look = dict[str, Any]

_COLUMNS = [
    *("measure", "model", "reference", "at", "column", "subgroup", "lowest"),
    *("p_value", "adjusted_p", "stands_out"),
]
_LEAST_EVENTS = 10


def looks_table(evaluation: Evaluation, tests: Sequence[Estimate]) -> Table:
    """Whether each gain differs within each column, and whether each subgroup's O/E and slope
    are off. Holm's adjustment covers them all at once."""
    looks = [
        look | {"column": grouping.column}
        for grouping in evaluation.dataset.design.by
        for look in (*_gains(evaluation, grouping, tests), *_calibration(evaluation, grouping))
    ]
    p_values = np.array([look["p_value"] for look in looks])
    adjusted = intervals.step_adjusted(p_values, false_discovery=False).tolist()
    for look, p_value in zip(looks, adjusted, strict=True):
        look["adjusted_p"] = p_value
        look["stands_out"] = bool(look["matters"] and p_value < 1 - evaluation.question.level)
    return Table("subgroup_looks", _COLUMNS, [list(map(look.get, _COLUMNS)) for look in looks])


def _gains(evaluation: Evaluation, grouping: Grouping, tests: Sequence[Estimate]) -> Iterator[Look]:
    """A gain's look names the subgroups in which it is highest and lowest."""
    analysis = evaluation.inference.analysis
    steps = {(fair, name) for pair, fair in evaluation.references.mixed.items() for name in pair}
    p_values = {
        (row.measure, row.model, row.reference, row.at): row.p_value
        for row in tests
        if row.group in (None, grouping.column) and row.horizon == analysis.masses.cohort.horizon
    }
    for findings in tested_findings(evaluation.inference, grouping):
        panel, measure, model, reference = findings[0].slot
        names = model, reference
        supplied = reference and not evaluation.trainings[reference].specification.learns
        is_step = evaluation.references.mixed.get((model, reference or "")) or (
            supplied and names in steps
        )
        if reference is None or is_step:
            continue
        if panel.masses.cohort.horizon != analysis.masses.cohort.horizon:
            continue
        if measure.id == "net_benefit" and evaluation.cuts_from != "user":
            continue
        sign = 1 if measure.better == "higher" else -1
        for place, point in enumerate(findings[0].points):
            p_value = p_values[f"heterogeneity_{measure.id}", model, reference, point.at]
            usable = [own for own in findings if own.se[place] > 0 and _has_enough(own)]
            if p_value is None or len(usable) < 2:
                continue
            lowest, highest, p_value = _extremes(usable, place, sign, p_value, len(findings))
            yield {
                "measure": measure.id,
                "model": model,
                "reference": reference,
                "at": point.at,
                "subgroup": highest,
                "lowest": lowest,
                "p_value": p_value,
                "matters": True,
            }


def _extremes(
    usable: list[Finding], place: int, sign: int, p_value: float, count: int
) -> tuple[str | None, str | None, float]:
    """The subgroups that lie the most standard errors under and over the common gain; and the
    p-value, which must hold among the subgroups that are large enough for a claim."""
    gains = sign * np.array([own.estimate[place] for own in usable])
    errors = np.array([own.se[place] for own in usable])
    distances = (gains - np.average(gains, weights=errors**-2)) / errors
    if len(usable) < count:
        among_large = intervals.chi_square_p(distances @ distances, np.array(len(usable) - 1))
        p_value = max(p_value, float(among_large))
    lowest, highest = (usable[i].slot.panel.subgroup for i in np.argsort(distances)[[0, -1]])
    return lowest, highest, p_value


def _has_enough(finding: Finding) -> bool:
    return bool(finding.slot.panel.masses.cohort.class_sizes.min() >= _LEAST_EVENTS)


def _calibration(evaluation: Evaluation, grouping: Grouping) -> Iterator[Look]:
    """A fault counts as a subgroup's if it differs both from 1 and from the other subgroups."""
    inference, labels = evaluation.inference, set(grouping.labels)
    asked = {slot.measure.id for slot in inference.findings}
    slope = "calibration_slope_cox" if "calibration_slope_cox" in asked else "calibration_slope"
    alike: dict[tuple[str, str], list[Finding]] = {}
    for (panel, measure, model, reference), finding in inference.findings.items():
        if panel.subgroup not in labels or reference or measure.id not in ("oe_ratio", slope):
            continue
        added = evaluation.trainings[model].specification.recalibrates
        at_last = panel.masses.cohort.horizon == inference.analysis.masses.cohort.horizon
        if at_last and not added and _can_be_judged(finding):
            alike.setdefault((measure.id, model), []).append(finding)
    for (name, model), findings in alike.items():
        if len(findings) < 2:
            continue
        values = np.array([own.estimate[0] for own in findings])
        errors = np.array([own.se[0] for own in findings])
        distances = _distances(values, errors, name == "oe_ratio")
        for finding, value, z in zip(findings, values, distances, strict=True):
            panel = finding.slot.panel
            if np.isfinite(p_value := float(concentration(panel.masses.cohort).two_sided(z))):
                matters = not TOLERABLE[0] <= value <= TOLERABLE[1]
                yield {
                    "measure": name,
                    "model": model,
                    "subgroup": panel.subgroup,
                    "p_value": p_value,
                    "matters": matters,
                }


def _can_be_judged(finding: Finding) -> bool:
    """O/E needs ten events, whether observed or expected."""
    value, events = finding.estimate[0], finding.slot.panel.masses.cohort.class_sizes[1]
    if finding.slot.measure.id != "oe_ratio":
        return bool(finding.se[0] > 0) and _has_enough(finding)
    return bool(finding.se[0] > 0 and value > 0 and events / min(value, 1) >= _LEAST_EVENTS)


def _distances(values: Array, errors: Array, of_counts: bool) -> Array:
    """The lesser of each value's distances from 1 and from the others' mean, in standard errors."""
    from_one = np.abs(values - 1) / errors
    if of_counts:
        values, errors = np.log(values), errors / values
        # The root of the Poisson deviance. With few events, Wald's form finds too many ratios high.
        from_one = np.sqrt(2 * np.maximum(values + np.expm1(-values), 0)) / errors
    weights = errors**-2.0
    rest = weights.sum() - weights
    others = (weights @ values - weights * values) / rest
    return np.minimum(from_one, np.abs(values - others) / np.sqrt(errors**2 + 1 / rest))
