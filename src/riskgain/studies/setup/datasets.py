"""From a table and its models to the patients that can be used, and the scheme that suits them."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.patients import Patients, Rows
from riskgain.cohort.selection import Design, merged_gaps
from riskgain.errors import InputError, check_limit
from riskgain.models.panel.regression import PanelRegression
from riskgain.models.specification import Specification
from riskgain.numerics.jit import Array
from riskgain.numerics.ranks import dense_ranks
from riskgain.studies.setup.incomplete import Incomplete, imputable, with_imputations
from riskgain.studies.setup.inputs import Data
from riskgain.studies.setup.repeated_rows import overlap_of, trained_on, with_clusters
from riskgain.studies.setup.stacked import Stack, refuse_undeclared_stack
from riskgain.validation.dataset import Dataset
from riskgain.validation.scheme import Scheme
from riskgain.validation.schemes.as_given import AsGiven
from riskgain.validation.schemes.cross_validation import CrossValidation
from riskgain.validation.schemes.external import External
from riskgain.validation.schemes.leave_site_out import LeaveSiteOut
from riskgain.validation.schemes.optimism import OptimismBootstrap


def dataset_of(
    data: Data,
    design: Design,
    models: Sequence[Specification],
    incomplete: Incomplete | None = None,
) -> Dataset:
    """The rows in which the outcome and every model have what they need, or can be given it."""
    if design.time is not None and any(isinstance(model, PanelRegression) for model in models):
        # A panel is Fine and Gray's model. Against another family, even noise could gain.
        design = copy.copy(design)
        design.fine_gray = True
    gaps: dict[str, Array] = {}
    for model in models:
        gaps = merged_gaps(gaps, model.gaps(data.column))
    if incomplete is None or incomplete.imputed is None:
        refuse_undeclared_stack(data)
    if incomplete is None:
        return _selected(data, design, gaps)
    if incomplete.imputed is None:
        filled = imputable(models)
        dataset = _selected(data, design, {n: gap for n, gap in gaps.items() if n not in filled})
        return replace(
            dataset, patients=with_imputations(dataset.patients, data, models, incomplete)
        )
    stack = Stack(data, incomplete.imputed)
    gaps = {name: stack.in_any_set(gap) for name, gap in gaps.items()}
    dataset = _selected(data, stack.within_first(design), gaps)
    columns = list(dict.fromkeys(name for model in models for name in model.predictors))
    spread = incomplete.spread(len(dataset.patients))
    return replace(dataset, patients=stack.patients(dataset.patients, columns, spread))


def complete_part(data: Data, dataset: Dataset, columns: Sequence[str]) -> Dataset:
    """The rows of a dataset that had no gap in some columns."""
    if dataset.patients.imputed is None:
        return dataset
    unused = np.ones(len(data.table), bool)
    places = dataset.selection.of(np.arange(len(unused)))
    unused[places[~dataset.patients.imputed.lacking(columns, len(places))]] = False
    part = _selected(data, dataset.design, {"a predictor": unused})
    if (clusters := dataset.patients.cohort.clusters) is None:
        return part
    # The design does not know of the clusters that copies of a row were joined into.
    by_row = np.zeros(len(unused))
    by_row[places] = clusters
    return with_clusters(part, dense_ranks(part.selection.of(by_row)))


def _selected(data: Data, design: Design, gaps: Mapping[str, Array]) -> Dataset:
    selection = design.select(gaps)
    rows = Rows(data.column, selection.rows, len(selection.cohort), frame=data.table.frame)
    return Dataset(design, selection, Patients(selection.cohort, rows))


def scheme_for(
    models: Sequence[Specification], judged: Dataset, origin: str | None, folds: Any, repeats: Any
) -> Scheme:
    """How to validate these models on one table."""
    if judged.design.site:
        return LeaveSiteOut(judged, origin)
    if folds is not None:
        folds = checks.whole_number("folds", folds, 2)
        check_limit("folds", folds)
    if repeats is not None:
        repeats = checks.whole_number("repeats", repeats, 1)
        check_limit("repeats", repeats)
    asked = folds is not None or repeats is not None
    if not any(model.learns for model in models):
        return AsGiven(origin)
    if asked or any(model.flexible for model in models):
        return CrossValidation(judged.patients.cohort, folds, repeats)
    return OptimismBootstrap()


def external_scheme(
    models: Sequence[Specification],
    data: Data,
    tested_data: Data,
    judged: Dataset,
    prevalence: Any,
    incomplete: Incomplete | None = None,
) -> External:
    """Fitting on the rows of `data`, to judge on another table's."""
    design, tested = data.design(prevalence), judged.design.coded.reading
    for code, meaning in design.coded.reading.items():
        if tested.get(code, meaning) != meaning:
            raise InputError(
                f"{code!r} in {design.name!r} would mean {meaning} in data, but {tested[code]} in "
                "test_data. State the codes with event= and censored= (--event, --censored)."
            )
    fitted = [model for model in models if model.learns]
    training = dataset_of(data, design, fitted, incomplete)
    rows = training.patients.rows

    def has_column(name: str) -> bool:
        if name in rows.filled:
            return True
        return data.has(name) and not rows.take(data.column(name).missing()).any()

    seen = trained_on(models, training.patients, judged.patients, has_column)
    overlap = overlap_of((data, training.patients), (tested_data, judged.patients), fitted)
    return External(training, lambda name: name not in seen and has_column(name), overlap)
