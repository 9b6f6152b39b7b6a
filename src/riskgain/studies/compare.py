"""`compare`: does this model predict better than that one?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, Literal, Unpack

from riskgain.cohort import checks
from riskgain.cohort.groupings import by_setting, subgroup_roles
from riskgain.cohort.outcomes import Outcome, as_outcome
from riskgain.inference.workers import single_threaded_blas
from riskgain.measures.views import Options
from riskgain.models.specification import Specification
from riskgain.results.comparison import record_of
from riskgain.results.fitted_models import with_models
from riskgain.results.result import Result
from riskgain.results.sample_size import small_sample_notes
from riskgain.studies.setup import combinations, inputs
from riskgain.studies.setup.complete_rows import with_complete_rows
from riskgain.studies.setup.datasets import dataset_of, external_scheme, scheme_for
from riskgain.studies.setup.incomplete import Incomplete, for_tables
from riskgain.studies.setup.inputs import Data, Reading
from riskgain.studies.setup.labels import checked_labels
from riskgain.studies.setup.policy import with_policy
from riskgain.studies.setup.repeated_rows import with_copies_together
from riskgain.studies.setup.specifications import specifications_of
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
from riskgain.validation.dataset import Dataset
from riskgain.validation.evaluation import Evaluation, Question, evaluate
from riskgain.validation.references import pairs_of
from riskgain.validation.scheme import Scheme
from riskgain.validation.site_checks import refuse_site_as_predictor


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
    call = SimpleNamespace(**locals())
    call.outcome = as_outcome(outcome)
    with single_threaded_blas():
        return _Comparison(call).result()


class _Comparison:
    """One call of `compare`: its options checked, its tables read, its models specified."""

    def __init__(self, call: SimpleNamespace) -> None:
        self.call, given = call, combinations.options_given(vars(call), call.outcome)
        combinations.refuse_clashes(given)
        self.measures = request.requested_ids(call.measures)
        self.level = checks.proportion("level", call.level)
        self.plan = inputs.resampling(call.bootstrap, 0, call.seed, call.n_jobs)
        if call.origin is not None:
            checks.choice("origin", call.origin, ("held-out", "fitted-here"))
        options = Options(recalibrate=checks.flag("recalibrate", call.recalibrate))
        self.options = with_policy(options, call.test_if, call.risk_reduction)
        gaps = Incomplete.checked(
            call.incomplete, call.auxiliary, call.imputations, call.imputed, self.plan
        )
        self.roles = {name: vars(call)[name] for name in ("weights", "cluster", "matched", "site")}
        self.training, self.table = self._read()
        for_imputing = [name for name in (call.imputed, *(gaps.auxiliary if gaps else ())) if name]
        self.models = specifications_of(
            call.risks,
            call.scores,
            call.models,
            self.table,
            self.training or self.table,
            self.plan.seed,
            for_imputing,
        )
        names = [model.name for model in self.models]
        self.pairs = pairs_of(names, call.against)
        self.labels = checked_labels(call.labels, self.table, names)
        self.design = self.table.design(call.prevalence)
        given.update(combinations.kinds_given(self.models, self.design))
        combinations.refuse_clashes(given)
        combinations.refuse_idle_options(given)
        if self.design.site:
            refuse_site_as_predictor(self.models, self.design.site.column)
        self.gaps, self.training_gaps = for_tables(gaps, self.models, self.table, self.training)

    def result(self) -> Result:
        evaluation = self._evaluate()
        record = record_of(evaluation, inputs.described(self._settings()))
        record = with_complete_rows(
            record, evaluation, self.models, self.table, self.training, self._scheme_within
        )
        record, unsaved = with_models(record, evaluation, self.table.table.index)
        sources = [data.table for data in (self.training, self.table) if data]
        notes = [*evaluation.dataset.notes, *record.notes]
        notes += [note for source in sources for note in source.notes]
        notes += small_sample_notes(record)
        record = replace(record, notes=list(dict.fromkeys(notes)))
        return Result(record, [source.path for source in sources if source.path], unsaved)

    def _read(self) -> tuple[Data | None, Data]:
        """The training table, if it is another one; and the table whose patients are judged."""
        call, judged_roles = self.call, self.roles | subgroup_roles(self.call.by)
        named = [
            text
            for option in ("risks", "scores", "models")
            for _, text in inputs.by_name(option, vars(call)[option])
        ]
        if call.test_data is None or not call.models:
            return None, Data(call.data, call.outcome, judged_roles, named, call.reading)
        training = Data(call.data, call.outcome, self.roles, named, call.reading)
        judged = Data(call.test_data, call.outcome, judged_roles, named, call.reading, training)
        return training, judged

    def _evaluate(self) -> Evaluation:
        call, models = self.call, self.models
        dataset = dataset_of(self.table, self.design, models, self.gaps)
        scheme: Scheme
        if self.training:
            scheme = external_scheme(
                models, self.training, self.table, dataset, call.prevalence, self.training_gaps
            )
        else:
            if call.folds or call.repeats or any(model.flexible for model in models):
                dataset = with_copies_together(self.table, dataset, models)
            scheme = self._scheme_within(dataset)
        plan = replace(self.plan, count=scheme.resamples) if call.bootstrap is None else self.plan
        question = Question(
            self.pairs, self.measures, plan, self.level, call.cuts, self.options, call.origin
        )
        return evaluate(models, scheme, dataset, question)

    def _scheme_within(self, dataset: Dataset) -> Scheme:
        call = self.call
        return scheme_for(self.models, dataset, call.origin, call.folds, call.repeats)

    def _settings(self) -> dict[str, Any]:
        call, ids = self.call, self.measures
        as_given = ("outcome", "prevalence", "incomplete", "imputed", "origin", "against")
        return {
            "data": (self.training or self.table).table.source,
            **{name: vars(call)[name] for name in as_given},
            **_sources_of(self.models),
            **{role: inputs.column_label(value) for role, value in self.roles.items()},
            "by": by_setting(call.by),
            "test_if": self.options.test_if,
            "risk_reduction": self.options.risk_reduction,
            "auxiliary": list(self.gaps.auxiliary) if self.gaps and self.gaps.auxiliary else None,
            "test_data": self.training and (self.table.table.source or "(table)"),
            "measures": ids if len(ids) > 1 or ids[0] not in ("standard", "all") else ids[0],
            "recalibrate": self.options.recalibrate,
            "labels": self.labels,
            **call.reading,
        }


def _sources_of(specifications: list[Specification]) -> dict[str, dict[str, str] | None]:
    """Each model's column or formula, under the option that gave it."""
    found: dict[str, dict[str, str]] = {"risks": {}, "scores": {}, "models": {}}
    for model in specifications:
        option = "models" if model.learns else "risks" if model.is_risk else "scores"
        found[option][model.name] = model.source
    return {option: sources or None for option, sources in found.items()}
