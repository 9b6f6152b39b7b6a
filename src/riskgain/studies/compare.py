"""`compare`: does this model predict better than that one?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, Unpack

from riskgain.cohort import checks
from riskgain.cohort.groupings import by_setting, subgroup_roles
from riskgain.cohort.outcomes import Outcome, as_outcome
from riskgain.errors import InputError
from riskgain.inference.workers import single_threaded_blas
from riskgain.measures.views import Options
from riskgain.models.specification import Specification
from riskgain.results.comparison import record_of
from riskgain.results.fitted_models import with_models
from riskgain.results.result import Result
from riskgain.results.sample_size import small_sample_notes
from riskgain.studies import inputs
from riskgain.studies.combinations import refuse_combinations
from riskgain.studies.complete_rows import with_complete_rows
from riskgain.studies.datasets import dataset_of, external_scheme, scheme_for
from riskgain.studies.incomplete import Incomplete, for_tables
from riskgain.studies.inputs import Data, Reading
from riskgain.studies.labels import checked_labels
from riskgain.studies.policy import with_policy
from riskgain.studies.repeated_rows import with_copies_together
from riskgain.studies.specifications import refuse_mismatches, specifications_of
from riskgain.typing import (
    ColumnLike,
    Columns,
    Cuts,
    Measures,
    Models,
    Numbers,
    Origin,
    Risks,
    TableLike,
)
from riskgain.validation import request
from riskgain.validation.evaluation import Question, evaluate
from riskgain.validation.references import pairs_of


def compare(
    data: TableLike,
    outcome: Outcome | ColumnLike,
    *,
    risks: Risks | None = None,
    scores: Columns | None = None,
    models: Models | None = None,
    cuts: Cuts | None = None,
    weights: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    prevalence: Numbers | None = None,
    matched: ColumnLike | None = None,
    by: ColumnLike | None = None,
    site: ColumnLike | None = None,
    test_if: Numbers | None = None,
    risk_reduction: float | str | None = None,
    incomplete: Literal["impute", "drop"] = "impute",
    auxiliary: str | Sequence[str] | None = None,
    imputations: int | None = None,
    imputed: str | None = None,
    origin: Origin | None = None,
    test_data: TableLike | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    against: str | None = None,
    measures: Measures = "standard",
    recalibrate: bool = True,
    labels: Mapping[str, str] | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
    **reading: Unpack[Reading],
) -> Result:
    """Evaluate one or more models on the same rows, and each against a reference.

    Args:
        data: A pandas, Polars or Arrow table, a dict of arrays, or a file's path.
        outcome: A 0/1, true/false or yes/no column; or `Binary`, `Survival` or `Groups`.
        risks: Columns of predicted risks, or a mapping from names to columns, arrays, equations
            or fitted models.
        scores: The same, on any scale where higher is worse. They get rank measures only.
        models: A mapping from names to formulas, which are fitted here and corrected for optimism;
            or to learners, or (learner, columns or formula), which are cross-validated.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". For groups, the score's
            cut points.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        matched: What groups each case with its controls. They are compared only with each other.
        by: A column of subgroups, or a list of such columns.
        site: The site of each row. Each is predicted from the others, and the results are pooled.
        test_if: The range of the reference's risk in which the new model is used, for impact.
        risk_reduction: The share of events that treatment prevents, for impact.
        incomplete: "impute" fills the gaps of formulas' and equations' columns, inside the
            validation. "drop" analyses the complete rows alone.
        auxiliary: Other columns that help to impute, or that explain who was measured.
        imputations: The number of imputed sets, 20 by default.
        imputed: The column that numbers your own stacked imputations, such as mice's ".imp".
        origin: "held-out" if the supplied models never saw these rows, else "fitted-here".
        test_data: A table to evaluate on, after fitting on `data`.
        folds: The folds of cross-validation, 10 by default. Giving it cross-validates formulas too.
        repeats: How often the folds are drawn: 3 by default, or 1 in a large sample.
        against: The reference's name, or "previous". By default the first, risks coming first.
        measures: "standard", "all", or ids.
        recalibrate: Whether predictiveness describes the risks after recalibration.
        labels: The words to show for columns and models, such as {"crp": "C-reactive protein"}.
        bootstrap: The number of resamples: 1,000 by default, or 500 where models are refitted.
        level: The intervals' level.
        seed: Fixes the resamples and folds.
        n_jobs: The number of workers; all cores by default. It never changes a number.
        **reading: `sheet`, `decimal`, `encoding`, `separator`, `missing` and `below_limit`.

    Returns:
        The estimates, tables and curves, with the verdict on each pair of models.

    >>> import riskgain as rg
    >>> result = rg.compare(rg.example("pima"), "type", risks=["clinic", "glucose"], bootstrap=0)
    >>> round(result.get("auc", model="glucose", reference="clinic").estimate, 3)
    0.084
    """
    refuse_combinations(locals())
    outcome, ids = as_outcome(outcome), request.requested_ids(measures)
    level = checks.proportion("level", level)
    plan = inputs.resampling(bootstrap, 0, seed, n_jobs)
    gaps = Incomplete.checked(incomplete, auxiliary, imputations, imputed, plan)
    if origin is not None:
        checks.choice("origin", origin, ("held-out", "fitted-here"))
    options = with_policy(Options(recalibrate=bool(recalibrate)), test_if, risk_reduction)
    roles = {"weights": weights, "cluster": cluster, "matched": matched, "site": site}
    given = {"risks": risks, "scores": scores, "models": models}
    named = [text for option in given for _, text in inputs.by_name(option, given[option])]
    training = None if test_data is None else Data(data, outcome, roles, named, reading)
    judged = data if test_data is None else test_data
    table = Data(judged, outcome, roles | subgroup_roles(by), named, reading, like=training)
    if training and not all(isinstance(role, str) for role in training.roles.values()):
        raise InputError(
            "With test_data=, give the outcome, weights and clusters by their columns' names."
        )
    sources = [source.table for source in (training, table) if source]
    for_imputing = [name for name in (imputed, *(gaps.auxiliary if gaps else ())) if name]

    with single_threaded_blas():
        specifications = specifications_of(
            risks, scores, models, table, training or table, plan.seed, for_imputing
        )
        pairs = pairs_of([model.name for model in specifications], against)
        labels = checked_labels(labels, table, [model.name for model in specifications])
        design = table.design(prevalence)
        refuse_mismatches(specifications, design)
        gaps, training_gaps = for_tables(gaps, specifications, table, training)
        dataset = dataset_of(table, design, specifications, gaps)
        if not training and (folds or repeats or any(m.flexible for m in specifications)):
            dataset = with_copies_together(table, dataset, specifications)
        scheme_of = partial(scheme_for, specifications, origin=origin, folds=folds, repeats=repeats)
        scheme = (
            external_scheme(specifications, training, table, dataset, prevalence, training_gaps)
            if training
            else scheme_of(dataset)
        )
        if bootstrap is None:
            plan = replace(plan, count=scheme.resamples)
        question = Question(pairs, ids, plan, level, cuts, options, origin)
        evaluation = evaluate(specifications, scheme, dataset, question)
        settings = {
            "data": sources[0].source,
            "outcome": outcome,
            **_sources_of(specifications),
            **{role: inputs.column_label(value) for role, value in roles.items()},
            "by": by_setting(by),
            "test_if": options.test_if,
            "risk_reduction": options.risk_reduction,
            "prevalence": prevalence,
            "incomplete": incomplete,
            "auxiliary": list(gaps.auxiliary) if gaps and gaps.auxiliary else None,
            "imputed": imputed,
            "origin": origin,
            "test_data": training and (table.table.source or "(table)"),
            "against": against,
            "measures": ids if len(ids) > 1 or ids[0] not in ("standard", "all") else ids[0],
            "recalibrate": bool(recalibrate),
            "labels": labels,
            **reading,
        }
        record = record_of(evaluation, inputs.described(settings))
        record = with_complete_rows(record, evaluation, specifications, table, training, scheme_of)
        record, unsaved = with_models(record, evaluation, table.table.index)
    notes = [*dataset.notes, *record.notes, *(note for source in sources for note in source.notes)]
    notes += small_sample_notes(record)
    record = replace(record, notes=list(dict.fromkeys(notes)))
    return Result(record, [source.path for source in sources if source.path], unsaved)


def _sources_of(specifications: list[Specification]) -> dict[str, dict[str, str] | None]:
    """Each model's column or formula, under the option that gave it."""
    found: dict[str, dict[str, str]] = {"risks": {}, "scores": {}, "models": {}}
    for model in specifications:
        option = "models" if model.learns else "risks" if model.is_risk else "scores"
        found[option][model.name] = model.source
    return {option: sources or None for option, sources in found.items()}
