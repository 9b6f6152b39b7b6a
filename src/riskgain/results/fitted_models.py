"""What a comparison hands over: its models as plain data, their tests, and the patients' risks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from riskgain.inference import intervals
from riskgain.models.learners.fitted import SuppliedModel
from riskgain.models.regression import RegressionFit
from riskgain.models.saving import saved_fit
from riskgain.models.supplied import SuppliedColumn
from riskgain.numerics.jit import Array
from riskgain.records import Record, Table
from riskgain.records.estimate import finite
from riskgain.records.record import Cell
from riskgain.results.prediction import LiveFit, by_horizon, columns_of
from riskgain.results.terms import DesignSlopes, spline_curves, term_tests
from riskgain.validation.evaluation import Evaluation


@dataclass(frozen=True)
class Unsaved:
    """What a result holds only while it is in memory."""

    fits: dict[str, LiveFit] = field(default_factory=dict)
    #: The analysed rows' risks, and those rows' places in the table, whose index is `index`.
    risks: dict[str, Array] = field(default_factory=dict)
    places: Array | None = None
    index: Any = None

    def in_table_order(self) -> tuple[dict[str, Array], Any]:
        """The risks, and the index of their rows."""
        size = len(next(iter(self.risks.values())))
        places = np.arange(size) if self.places is None else self.places
        order = np.argsort(places)
        index = places[order] if self.index is None else self.index[places[order]]
        return {label: values[order] for label, values in self.risks.items()}, index


def with_models(record: Record, evaluation: Evaluation, index: Any) -> tuple[Record, Unsaved]:
    """The record with its models, and what cannot be saved. `index` is the judged table's."""
    horizons, level = evaluation.dataset.design.horizons, evaluation.question.level
    saved, live, slopes, curves = [], {}, [], []
    for name, training in evaluation.trainings.items():
        fit, model, patients = training.fit, training.specification, training.patients
        if isinstance(fit, SuppliedModel):
            if fit.is_risk:
                live[name] = LiveFit(fit.model, fit.model.columns, known_as=fit.columns[0])
            continue
        plain = saved_fit(name, fit, patients, horizons)
        if plain:
            saved.append(plain)
        gives_risks = not (patients.cohort.matched and model.learns)
        if gives_risks and (plain or not isinstance(fit, SuppliedColumn)):
            live[name] = LiveFit.of(fit, model, plain, patients)
        if isinstance(fit, RegressionFit) and (covariance := training.covariance()) is not None:
            slopes.append(DesignSlopes.of(name, fit, training.coefficients(), covariance))
            curves += spline_curves(slopes[-1], patients, level)
    tables = [term_tests(slopes), _training_tests(evaluation)]
    record = replace(
        record,
        fits=saved,
        tables=[*record.tables, *(table for table in tables if table.rows)],
        curves=[*record.curves, *curves],
    )
    return record, Unsaved(live, dict(_risks(evaluation)), evaluation.dataset.selection.rows, index)


def _risks(evaluation: Evaluation) -> Iterator[tuple[str, Array]]:
    """The risks that were judged; or their mean, over repeated folds or imputations."""
    horizons, groups = evaluation.dataset.design.horizons, evaluation.dataset.patients.cohort.labels
    scores = ("score", "conditional_logistic")
    names = [name for name, own in evaluation.trainings.items() if own.info.kind not in scores]
    means: dict[str, Array] = {}
    for count, analysis in enumerate(evaluation.sets or evaluation.analyses, start=1):
        for name in names:
            if horizons and not analysis.models[name].predictions.is_risk:
                continue
            own = by_horizon(analysis.models[name].predictions, horizons)
            for label, risks in columns_of(name, own, horizons, groups).items():
                mean = means.get(label)
                # A supplied column may be the user's own array, which they may go on to change.
                means[label] = risks.copy() if mean is None else mean + (risks - mean) / count
    yield from means.items()


def _training_tests(evaluation: Evaluation) -> Table:
    """With test data, the test of each nested pair in the rows that it was fitted on."""
    rows: list[list[Cell]] = []
    for pair in [] if evaluation.scheme.tests_nested else evaluation.references.pairs:
        model, reference = (evaluation.trainings[name] for name in pair)
        nesting = model.nesting(reference) or reference.nesting(model)
        if nesting is None or not nesting.df:
            continue
        test = nesting.test
        if test == "lr_test":
            assert nesting.likelihood_ratio is not None
            method = nesting.ratio_method
            statistic, df = float(nesting.likelihood_ratio), nesting.df
        else:
            method = nesting.wald_method
            statistic, df = float(nesting.wald), nesting.wald_df or nesting.df
        p_value = intervals.nested_p(nesting, by_ratio=test == "lr_test")
        rows.append([*pair, test, finite(statistic), df, finite(p_value), method])
    columns = ["model", "reference", "measure", "statistic", "df", "p_value", "method"]
    return Table("training_tests", columns, rows)
