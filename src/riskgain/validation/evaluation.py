"""The one evaluation: any models, under any scheme."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from riskgain.errors import InputError
from riskgain.inference.analysis import Analysis, Contrast, Model
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.measures.views import Options
from riskgain.models.specification import Specification, Training
from riskgain.records import Comparison, Validation
from riskgain.validation import request
from riskgain.validation.dataset import Dataset
from riskgain.validation.imputed import SetAnalyses, judges_each_set
from riskgain.validation.origins import FITTED_ON_THESE_ROWS, Origins, origins_of
from riskgain.validation.panels import merge_identical, prepare
from riskgain.validation.references import Names, References, add_recalibrated
from riskgain.validation.request import Wanted
from riskgain.validation.scheme import Scheme
from riskgain.validation.schemes.as_given import FITTED_HERE


@dataclass(frozen=True)
class Question:
    """What to find out, and how precisely."""

    #: Each model with its reference.
    pairs: Sequence[Names]
    #: The ids of the measures, which may include "standard" and "all".
    measures: Sequence[str]
    plan: Resampling
    level: float = 0.95
    #: The user's cuts, not yet checked.
    cuts: Any = None
    options: Options = field(default_factory=Options)
    #: What the user said of the supplied models.
    origin: str | None = None
    with_cuts: bool = True
    with_curves: bool = True
    #: Picks, of the measures and models that were asked for, those to keep.
    narrow: Callable[[Wanted], Wanted] | None = None


@dataclass(frozen=True)
class Evaluation:
    """Everything that was learned and found."""

    dataset: Dataset
    scheme: Scheme
    question: Question
    trainings: dict[str, Training]
    references: References
    origins: Origins
    #: An analysis of each version of the predictions. Most schemes have one.
    analyses: list[Analysis]
    inference: Inference
    cuts_from: str | None
    #: The p-value for censoring that depends on the predictions, if that was tested.
    dependence: float | None
    #: Where several imputed sets were judged, the analyses of all; `analyses` are the first's.
    sets: SetAnalyses | None = None

    @property
    def validation(self) -> Validation:
        if self.origins.fitted_here and not self.learned:
            return FITTED_HERE
        return self.scheme.describe(self.question.plan)

    @property
    def learned(self) -> dict[str, Training]:
        """The models that were fitted here."""
        return {name: own for name, own in self.trainings.items() if own.specification.learns}

    def comparisons(self) -> list[Comparison]:
        return [
            self.scheme.verdict(self.inference, contrast, self.cuts_from == "user")
            for contrast in self.inference.analysis.contrasts
        ]


def evaluate(
    specifications: Sequence[Specification],
    scheme: Scheme,
    dataset: Dataset,
    question: Question,
    trained: Mapping[str, Training] | None = None,
) -> Evaluation:
    """Train the models, judge them as the scheme says, and estimate every measure.

    `trained` holds models that are already fitted to these patients, such as a screen's base.
    """
    judged, plan = dataset.patients, question.plan
    trainings, start = dict(trained or {}), None
    for specification in specifications:
        if specification.name not in trainings:
            trainings[specification.name] = scheme.train(specification, judged, start)
        if specification.learns:
            start = trainings[specification.name]
    origins = origins_of(trainings, question.origin)
    references = add_recalibrated(question.pairs, trainings, scheme, judged)
    trainings = _each_recalibration_after_its_model(trainings)
    contrasts = [
        _contrast(pair, trainings, references, origins, scheme, plan) for pair in references.pairs
    ]
    first, *others = (_placed(models, origins) for models in scheme.judge(trainings, judged, plan))
    prepared = prepare(
        dataset.design,
        dataset.selection,
        first,
        contrasts,
        question.cuts,
        question.options,
        with_cuts=question.with_cuts,
        with_grid=question.with_curves,
    )
    analyses = [prepared.analysis]
    analyses += [prepared.analysis.with_models(merge_identical(models)) for models in others]
    wanted, sets = _wanted(analyses[0], question), None
    if judges_each_set(scheme, judged):
        sets = SetAnalyses(scheme, trainings, judged, plan, analyses)
        inference = sets.infer(wanted, question.level)
    else:
        inference = scheme.infer(analyses, wanted, plan, question.level)
    return Evaluation(
        dataset,
        scheme,
        question,
        trainings,
        references,
        origins,
        analyses,
        inference,
        prepared.cuts_from,
        prepared.dependence,
        sets,
    )


def _each_recalibration_after_its_model(trainings: dict[str, Training]) -> dict[str, Training]:
    names = list(trainings)

    def place(name: str) -> int:
        return names.index(trainings[name].specification.recalibrates or name)

    return {name: trainings[name] for name in sorted(names, key=place)}


def _placed(models: Mapping[str, Model], origins: Origins) -> dict[str, Model]:
    return {
        name: replace(model, fitted_here=True) if name in origins.fitted_here else model
        for name, model in models.items()
    }


def _contrast(
    pair: Names,
    trainings: Mapping[str, Training],
    references: References,
    origins: Origins,
    scheme: Scheme,
    plan: Resampling,
) -> Contrast:
    """A pair, with the tests that are valid for it."""
    model, reference = (trainings[name] for name in pair)
    learns = [training.specification.learns for training in (model, reference)]
    nesting, larger = None, True
    if scheme.tests_nested and (nesting := scheme.nesting(model, reference)) is None:
        nesting, larger = scheme.nesting(reference, model), False
    untested = scheme.untested(plan) if any(learns) else None
    if set(pair) & set(origins.fitted_here):
        untested = FITTED_ON_THESE_ROWS
    return Contrast(
        *pair,
        nesting,
        untested,
        held_out=origins.stated == "held-out" or all(learns),
        larger=larger,
        fitted=any(learns),
        calibration_differs=pair in references.mixed,
        judged_by=references.mixed.get(pair),
    )


def _wanted(analysis: Analysis, question: Question) -> Wanted:
    wanted = request.choose(analysis, question.measures)
    recalibrating = any("recalibrate" in measure.options for measure, *_ in wanted)
    if not (question.options.recalibrate or recalibrating):
        raise InputError(
            "recalibrate=False (--as-given) applies to none of these measures. Leave it out."
        )
    request.refuse_idle_policy(analysis.options, wanted)
    if question.narrow:
        wanted = question.narrow(wanted)
    return wanted + request.curves_to_estimate(wanted) if question.with_curves else wanted
