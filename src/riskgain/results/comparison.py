"""The record of a comparison."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from riskgain.cohort.patients import Rows
from riskgain.inference.finding import Finding
from riskgain.numerics.jit import Array
from riskgain.records import Curve, Estimate, Record, Table
from riskgain.results import coefficients, curves, impact, rows, sites, tables
from riskgain.results.across_sets import mean_curves, mean_table
from riskgain.results.characteristics import MOST_VARIABLES, characteristics
from riskgain.results.missing import (
    imputation_notes,
    imputation_settings,
    missing_tables,
    predictors_of,
    samples_of,
)
from riskgain.results.notes import evaluation_notes
from riskgain.results.policies import policies
from riskgain.results.sample import describe_sample, versions
from riskgain.results.selection import selection_tables, unchosen
from riskgain.results.subgroup_looks import looks_table
from riskgain.results.subgroup_steps import subgroup_steps
from riskgain.results.subgroups import heterogeneity, subgroups_table
from riskgain.validation.evaluation import Evaluation


def record_of(evaluation: Evaluation, settings: Mapping[str, Any]) -> Record:
    """Everything that a comparison found, as plain data. `settings` are the call's options."""
    inference, dataset = evaluation.inference, evaluation.dataset
    impact.reconcile(inference.findings)
    findings = [own for slot, own in inference.findings.items() if slot.measure.kind != "curve"]
    findings += sites.findings_of(evaluation)
    findings.sort(key=lambda finding: finding.slot.panel.masses.cohort.horizon or 0)
    training = evaluation.scheme.training
    between = list(heterogeneity(inference, dataset.design.by))
    descriptions, drawn = _tables_and_curves(evaluation)
    estimates = [row for finding in findings for row in rows.estimates(finding)]
    return Record(
        study="compare",
        rows=estimates + [row for row, _ in between],
        settings={**settings, **_settled(evaluation)},
        versions=versions(),
        sample=describe_sample(
            dataset.design, dataset.selection, inference.analysis.masses, evaluation.dependence
        ),
        models=[
            replace(training.info, columns=training.specification.predictors)
            for training in evaluation.trainings.values()
        ],
        comparisons=evaluation.comparisons(),
        measures=rows.descriptions(findings) | {row.measure: info for row, info in between},
        tables=[
            *descriptions,
            *_tables(evaluation),
            *policies(estimates, _overall_risks(evaluation)),
            _characteristics(evaluation),
            *sites.tables_of(evaluation),
            *_subgroup_tables(evaluation, findings, [row for row, _ in between]),
            *missing_tables(evaluation),
        ],
        curves=list(sites.ranked_within(evaluation, drawn)),
        notes=list(dict.fromkeys([*evaluation_notes(evaluation), *imputation_notes(evaluation)])),
        validation=evaluation.validation,
        training=describe_sample(training.design, training.selection, training.patients.masses)
        if training
        else None,
    )


def _settled(evaluation: Evaluation) -> dict[str, Any]:
    """What the run settled, beside what was asked."""
    question, design = evaluation.question, evaluation.dataset.design
    settled = {
        "cuts": list(evaluation.inference.analysis.options.cuts) or None,
        "cuts_from": evaluation.cuts_from,
        "horizons": design.horizons or None,
        "bootstrap": question.plan.count,
        "level": question.level,
        "seed": question.plan.seed,
        "validation": evaluation.validation.id,
        **evaluation.scheme.settings(),
        **imputation_settings(evaluation),
    }
    if evaluation.learned and design.time is not None:
        settled["fit_until"] = design.fit_until_setting
    return settled


def _tables_and_curves(evaluation: Evaluation) -> tuple[list[Table], list[Curve]]:
    """What describes the judged predictions; or its mean, over imputed sets."""
    sets = evaluation.sets
    steps = subgroup_steps(evaluation.inference, evaluation.dataset.design.by)

    def of_set(number: int) -> tuple[list[Table], list[Curve]]:
        inference, rows = copy.copy(evaluation.inference), evaluation.dataset.patients.rows
        if sets and number:
            inference.analysis, rows = sets.of(number)[0], sets.sets.rows(number)
        markers = dict(_single_markers(evaluation, rows))
        drawn = curves.curves(inference, markers, steps)
        return list(tables.tables(inference.analysis)), list(drawn)

    if not sets:
        return of_set(0)
    found, drawn = zip(*sets.each(of_set, range(sets.sets.count)), strict=True)
    means = [mean_table(versions) for versions in zip(*found, strict=True)]
    return means, mean_curves(drawn, evaluation.question.level)


def _tables(evaluation: Evaluation) -> Iterator[Table]:
    regressions = {
        name: own for name, own in evaluation.learned.items() if own.info.kind != "estimator"
    }
    if regressions:
        yield coefficients.coefficients(regressions, evaluation.question.level)
    yield from selection_tables(regressions)


def _subgroup_tables(
    evaluation: Evaluation, findings: list[Finding], tests: list[Estimate]
) -> Iterator[Table]:
    design = evaluation.dataset.design
    if design.by or design.site:
        # The findings rise by horizon, so each label is left with its last.
        panels = {finding.slot.panel.subgroup: finding.slot.panel for finding in findings}
        yield subgroups_table(design.by, design.site, panels)
    if design.by:
        yield looks_table(evaluation, tests)


def _overall_risks(evaluation: Evaluation) -> dict[float | None, float]:
    """The risk of all patients at each horizon that has a net benefit."""
    return {
        slot.panel.masses.cohort.horizon: float(slot.panel.masses.risk[0])
        for slot in evaluation.inference.findings
        if slot.measure.id == "net_benefit" and slot.panel.subgroup is None
    }


def _characteristics(evaluation: Evaluation) -> Table:
    columns = evaluation.dataset.design.columns
    subgroups = [own.name for role, own in columns.items() if role.startswith("by")]
    names = list(dict.fromkeys([*subgroups, *predictors_of(evaluation)]))
    if len(names) > MOST_VARIABLES:
        needless = unchosen(evaluation.trainings.values()).difference(subgroups)
        names = [name for name in names if name not in needless]
    return characteristics(samples_of(evaluation), names)


def _single_markers(evaluation: Evaluation, rows: Rows) -> Iterator[tuple[str, tuple[str, Array]]]:
    """The name and values of the marker, for each model whose risk is a function of one."""
    models = evaluation.inference.analysis.models
    for name, training in evaluation.learned.items():
        model = training.specification
        if len(model.predictors) == 1 and not (model.flexible or model.recalibrates):
            (column,) = model.predictors
            one_fit = models[name].predictions.folds is None
            if one_fit and not rows.column(column).is_categorical():
                yield name, (column, rows.numbers(column))
