"""The models of a comparison: supplied columns, formulas and estimators, all on the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.cohort import Masses
from riskgain.cohort.outcomes import Groups
from riskgain.cohort.patients import Rows
from riskgain.cohort.selection import Design, Selection, merged_gaps
from riskgain.errors import InputError, check_limit
from riskgain.formulas.formula import Formula
from riskgain.inference.analysis import Model
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.workers import spread_over_workers
from riskgain.measures.views import Predictions
from riskgain.models.basis import Basis
from riskgain.models.estimators import Learner, is_estimator
from riskgain.models.fitted import FittedModel
from riskgain.numerics.jit import Array
from riskgain.numerics.newton import EXACT
from riskgain.records import ModelInfo
from riskgain.studies.inputs import Data, by_name, column_label, refuse_repeats
from riskgain.validation.folds import FOLDS, assign_folds


@dataclass
class Recipe:
    """A model still to be fitted: a formula, or an estimator on a formula or on plain columns."""

    formula: Formula | None = None
    estimator: Any = None
    columns: list[str] = field(default_factory=list)
    learned: dict[str, Any] = field(default_factory=dict)

    def features(self, data: Data, selection: Selection) -> Any:
        """What the estimator is given, as a DataFrame."""
        if self.formula is None:
            frame = data.table.frame(self.columns)
            return frame if selection.rows is None else frame.iloc[selection.rows]
        import pandas as pd

        matrix = self.formula._matrix(
            Rows(data.column, selection.rows, len(selection.cohort)), self.learned
        )
        return pd.DataFrame(matrix.columns.T, columns=matrix.names)


class Lineup:
    """Fits what needs fitting on `training`, and gives every model's predictions for `data`."""

    def __init__(
        self,
        given: Mapping[str, Any],
        data: Data,
        training: Data | None,
        prevalence: Any,
        plan: Resampling,
    ) -> None:
        self.data, self.plan = data, plan
        self.models: dict[str, Model] = {}
        self.infos: list[ModelInfo] = []
        self.fitted: dict[str, FittedModel] = {}
        #: For a model of one numeric marker, its name and values.
        self.markers: dict[str, tuple[str, Array]] = {}
        named = {option: by_name(option, value) for option, value in given.items()}
        names = [name for pairs in named.values() for name, _ in pairs]
        if not names:
            raise InputError(
                "Give something to evaluate: risks=, scores= or models= (--risk, --score, --model)."
            )
        refuse_repeats("models", names)
        check_limit("models", len(names), "To screen many markers, use markers.")
        self.design = data.design(prevalence)
        supplied, gaps = self._supplied(named["risks"], named["scores"])
        source = training or data
        self.recipes = {
            name: _recipe(name, spec, source, list(gaps)) for name, spec in named["models"]
        }
        self.cross_validated = training is None and any(
            r.estimator is not None for r in self.recipes.values()
        )
        self._refuse_mismatches(bool(named["risks"]))
        self.selection = self.design.select(merged_gaps(gaps, self._gaps(data)))
        for name, (values, is_risk) in supplied.items():
            self.models[name] = Model(Predictions(self.selection.of(values)[None], is_risk))
        self.learning = self._training_rows(training, prevalence) if training else self.selection
        #: The test data turn out to be the very rows that the models were fitted on.
        self.tested_on_training = training is not None and self._repeats(training)
        self._masses = Masses(self.learning.cohort)
        self._folds = (
            assign_folds(self.selection.cohort, plan.seed) if self.cross_validated else None
        )
        for name, recipe in self.recipes.items():
            add = self._add_formula if recipe.estimator is None else self._add_estimator
            self.models[name] = add(name, recipe, source)

    def _supplied(
        self, risks: list[tuple[str, Any]], scores: list[tuple[str, Any]]
    ) -> tuple[dict[str, tuple[Array, bool]], dict[str, Array]]:
        supplied = {}
        gaps: dict[str, Array] = {}
        for is_risk, pairs in ((True, risks), (False, scores)):
            for name, given in pairs:
                column = self.data.fetch(name, given)
                if column.name in self.data.outcome_names:
                    raise InputError(
                        f"{column.name!r} is the outcome itself, and cannot predict it."
                    )
                values = checks.risks_of(column) if is_risk else checks.scores_of(column)
                supplied[name], gaps = (
                    (values, is_risk),
                    merged_gaps(gaps, {column.name: np.isnan(values)}),
                )
                self.infos.append(
                    ModelInfo(name, "risk" if is_risk else "score", column_label(given) or "")
                )
        return supplied, gaps

    def _training_rows(self, training: Data, prevalence: Any) -> Selection:
        design, tested = training.design(prevalence), self.design.coded.reading
        for code, meaning in design.coded.reading.items():
            if tested.get(code, meaning) != meaning:
                raise InputError(
                    f"{code!r} in {design.name!r} would mean {meaning} in data, but {tested[code]} "
                    "in "
                    "test_data. State the codes with event= and censored= (--event, --censored)."
                )
        return design.select(self._gaps(training))

    def _repeats(self, training: Data) -> bool:
        if not np.array_equal(self.learning.cohort.codes, self.selection.cohort.codes):
            return False
        recipes = self.recipes.values()
        names = [name for r in recipes for name in (r.formula.columns if r.formula else r.columns)]
        return training.table.frame(names).equals(self.data.table.frame(names))

    def _gaps(self, data: Data) -> dict[str, Array]:
        formulas = (recipe.formula for recipe in self.recipes.values() if recipe.formula)
        return {
            name: gap for formula in formulas for name, gap in formula.gaps(data.column).items()
        }

    def _refuse_mismatches(self, has_risks: bool) -> None:
        design: Design = self.design
        if any(r.estimator is not None for r in self.recipes.values()) and (
            design.labels or design.time is not None
        ):
            raise InputError(
                "Estimators need a binary outcome. Use formulas, or supply held-out risks."
            )
        if isinstance(design.outcome, Groups) and design.outcome.unordered and self.infos:
            raise InputError("A score needs groups in order. Leave out unordered, or use formulas.")
        if has_risks and design.labels:
            raise InputError(
                "One risk cannot describe several groups. Give it as scores= (--score)."
            )
        if design.time is None:
            return
        if (has_risks or self.recipes) and len(design.horizons) > 1:
            raise InputError(
                "A risk belongs to one horizon. Give one, or give the columns as scores= (--score)."
            )
        if not design.horizons and (has_risks or (self.recipes and (design.coded.codes > 1).any())):
            raise InputError(
                "Risks need the time that they are for: give horizon= (--horizon). Scores need "
                "none."
            )

    def _add_formula(self, name: str, recipe: Recipe, source: Data) -> Model:
        formula = recipe.formula
        assert formula is not None

        def matrix_of(data: Data, selection: Selection) -> Any:
            return formula._matrix(
                Rows(data.column, selection.rows, len(selection.cohort)), recipe.learned
            )

        smaller = next(reversed(self.fitted.values()), None)
        fit = self.fitted[name] = FittedModel(
            name, Basis(matrix_of(source, self.learning)), self._masses, smaller
        )
        self.infos.append(ModelInfo(name, fit.family.kind, formula.text, fit.parameters))
        if len(formula.columns) == 1 and self._folds is None:
            column = self.data.column(formula.columns[0])
            if not column.is_categorical():
                self.markers[name] = column.name, self.selection.of(column.numbers())
        if source is not self.data:
            return Model(
                fit.predict(fit.basis.columns_for(matrix_of(self.data, self.selection).columns))
            )
        if self._folds is None:
            return Model(fit.predictions, fit.refit, fitted_here=True)
        refit = fit.refit(self._training_folds(), EXACT)
        if refit.failed.any():
            raise InputError(
                f"The fit of {name!r} did not converge in a fold. Use fewer predictors."
            )
        return Model(
            Predictions(np.take_along_axis(refit.predictions.values, self._folds[None], 0))
        )

    def _training_folds(self) -> Masses:
        return Masses(self.selection.cohort, 1.0 * (np.arange(FOLDS)[:, None] != self._folds))

    def _add_estimator(self, name: str, recipe: Recipe, source: Data) -> Model:
        learner, cohort = Learner(name, recipe.estimator, self.plan.seed), self.learning.cohort
        features = recipe.features(source, self.learning)
        used = recipe.formula.text if recipe.formula else ", ".join(recipe.columns)
        self.infos.append(
            ModelInfo(name, "estimator", f"{type(recipe.estimator).__name__} on {used}")
        )
        if self._folds is None:
            weights = self._masses.w[0] if cohort.weighted else None
            new = recipe.features(self.data, self.selection)
            return Model(
                Predictions(learner.risks(features, cohort.failed, weights, new)[None].copy())
            )
        weights = self._training_folds().w if cohort.weighted else None
        shared, risks = (
            (learner, features, cohort.failed, weights, self._folds),
            np.empty(len(cohort)),
        )
        answers = spread_over_workers(
            _out_of_fold, shared, range(FOLDS), FOLDS, self.plan.n_jobs, f"Fitting {FOLDS} folds"
        )
        for fold, answer in enumerate(answers):
            risks[self._folds == fold] = answer
        return Model(Predictions(risks[None]))


def _out_of_fold(shared: tuple[Learner, Any, Array, Array | None, Array], fold: int) -> Array:
    learner, features, outcome, weights, folds = shared
    train = folds != fold
    part = None if weights is None else weights[fold, train]
    return learner.risks(features.iloc[train], outcome[train], part, features.iloc[~train])


def _recipe(name: str, spec: Any, data: Data, supplied: list[str]) -> Recipe:
    if isinstance(spec, str):
        return Recipe(data.formula(spec))
    estimator, inputs = spec if isinstance(spec, tuple) and len(spec) == 2 else (spec, None)
    if isinstance(estimator, type):
        raise InputError(
            f"The model {name!r} is a class. Give an instance: {estimator.__name__}()."
        )
    if not is_estimator(estimator):
        raise InputError(
            f"The model {name!r} must be a formula, a classifier with fit and predict_proba, or "
            f"(classifier, columns), but got {type(estimator).__name__}."
        )
    if isinstance(inputs, str):
        return Recipe(data.formula(inputs), estimator)
    if inputs is None:
        if len(data.outcome_names) == 0:
            raise InputError(
                f"With the outcome as an array, give {name!r} as (classifier, columns)."
            )
        taken = {*data.names_of("outcome", "weights", "cluster"), *supplied}
        return Recipe(
            None, estimator, [column for column in data.table.names if column not in taken]
        )
    columns = [data.table.resolve(column) for column in inputs]
    for leaked in set(columns) & set(data.outcome_names):
        raise InputError(
            f"The columns of {name!r} include {leaked!r}, the outcome itself. Leave it out."
        )
    return Recipe(None, estimator, columns)
