"""Whether a gain, or a model's calibration, differs between subgroups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from riskgain.cohort.groupings import Grouping
from riskgain.inference import intervals
from riskgain.inference.analysis import Panel
from riskgain.inference.concentration import concentration
from riskgain.inference.estimation import Inference
from riskgain.inference.finding import Finding
from riskgain.records import Estimate, MeasureInfo, Table
from riskgain.records.estimate import finite
from riskgain.validation.verdicts import basis_of


def subgroups_table(
    by: Sequence[Grouping], sites: Grouping | None, panels: Mapping[str | None, Panel]
) -> Table:
    """What each label in the rows' `subgroup` stands for, and who is in it."""
    table = Table("subgroups", ["subgroup", "role", "column", "level", "n", "events", "risk"], [])
    for grouping in [*by, *([sites] if sites else [])]:
        role = "site" if grouping is sites else "by"
        for label, level in zip(grouping.labels, grouping.levels.labels, strict=True):
            if (panel := panels.get(label)) is None:
                continue
            cohort = panel.masses.cohort
            events = None if cohort.labels else int(cohort.class_sizes[1])
            has_risk = not (cohort.labels or panel.unusable) and not cohort.matched
            has_risk = has_risk and (cohort.time is None or cohort.horizon is not None)
            risk = finite(panel.masses.risk[0]) if has_risk else None
            table.rows.append([label, role, grouping.column, level, len(cohort), events, risk])
    return table


def heterogeneity(
    inference: Inference, by: Sequence[Grouping]
) -> Iterator[tuple[Estimate, MeasureInfo]]:
    """For each column, Wald tests of whether each gain, and each model's O/E, is the same in all
    its subgroups. With several columns, a row's `group` names the column."""
    for grouping in by:
        column = grouping.column if len(by) > 1 else None
        for findings in tested_findings(inference, grouping):
            _, measure, model, reference = findings[0].slot
            if reference:
                label = f"Subgroup difference in the gain: {measure.label}"
                meaning = "Whether the gain differs between the subgroups by more than chance."
            else:
                label = "Subgroup difference in O/E"
                meaning = "Whether the risks are too low or too high in some subgroups only."
            horizon = findings[0].slot.panel.masses.cohort.horizon
            for place, point in enumerate(findings[0].points):
                row = Estimate(f"heterogeneity_{measure.id}", model, reference, point.at, horizon)
                row = _with_test(replace(row, group=column), inference, findings, place)
                yield row, MeasureInfo(label, meaning, "tests", "test")


def tested_findings(inference: Inference, grouping: Grouping) -> list[list[Finding]]:
    """Each gain and each O/E that is tested, in all of a column's subgroups."""
    analysis, labels = inference.analysis, set(grouping.labels)
    tested = {(c.model, c.reference) for c in analysis.contrasts if not c.untested}
    found: dict[tuple[object, ...], list[Finding]] = {}
    for (panel, measure, model, reference), finding in inference.findings.items():
        gain = measure.id in basis_of(analysis) and (model, reference) in tested
        if panel.subgroup in labels and (gain or (measure.id == "oe_ratio" and not reference)):
            key = panel.masses.cohort.horizon, measure, model, reference
            found.setdefault(key, []).append(finding)
    return list(found.values())


def _with_test(
    row: Estimate, inference: Inference, findings: list[Finding], place: int
) -> Estimate:
    on_log_scale = row.reference is None
    usable = [
        own for own in findings if own.se[place] > 0 and (own.estimate[0] > 0 or not on_log_scale)
    ]
    row = replace(row, n=sum(len(own.slot.panel.masses.cohort) for own in usable), method="Wald")
    if len(usable) < 2:
        return replace(row, note="Under two subgroups have a standard error.")
    cohort = inference.analysis.masses.cohort
    values = np.array([own.estimate[place] for own in usable])
    errors = np.array([own.se[place] for own in usable])
    correlation = np.eye(len(usable))
    # Otherwise subgroups are independent, and their estimated correlations would be noise.
    if cohort.clusters is not None or cohort.prevalence is not None:
        noise = [own.noise[place] for own in usable if own.noise is not None]
        if len(noise) == len(usable):
            products = np.array(noise) @ np.array(noise).T
            scales = np.sqrt(np.outer(products.diagonal(), products.diagonal()))
            np.divide(products, scales, out=correlation, where=scales > 0)
    if on_log_scale:
        values, errors = np.log(values), errors / values
    statistic, df = intervals.equal_means_test(values, correlation * np.outer(errors, errors))
    p_value = intervals.chi_square_p(np.array(statistic), np.array(df), concentration(cohort).df)
    note = f"It used {len(usable)} of {len(findings)} subgroups."
    return replace(row, statistic=statistic, df=df, p_value=finite(float(p_value)), note=note)
