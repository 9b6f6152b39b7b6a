"""The main result on the complete rows alone, to stand beside the imputed one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from riskgain.errors import InputError
from riskgain.models.specification import Specification
from riskgain.records import Record
from riskgain.results.missing import complete_rows_table, samples_of
from riskgain.studies.setup.datasets import complete_part
from riskgain.studies.setup.inputs import Data
from riskgain.validation.dataset import Dataset
from riskgain.validation.evaluation import Evaluation, evaluate
from riskgain.validation.request import Wanted
from riskgain.validation.scheme import Scheme
from riskgain.validation.schemes.external import External
from riskgain.validation.verdicts import basis_of


def with_complete_rows(
    record: Record,
    evaluation: Evaluation,
    models: Sequence[Specification],
    judged: Data,
    training: Data | None,
    scheme_of: Callable[[Dataset], Scheme],
) -> Record:
    """The record, with the table `complete_rows` if anything was imputed."""
    if not any(patients.imputed for patients in samples_of(evaluation).values()):
        return record
    found = [slot.measure for slot in evaluation.inference.findings]
    leading = [m for m in found if m.id in basis_of(evaluation.inference.analysis)]
    main = next((m for m in (*leading, *found) if m.kind == "estimate"), None)

    def narrow(wanted: Wanted) -> Wanted:
        return [own for own in wanted if own[0] is main or own[0].family == "tests"]

    question = replace(evaluation.question, narrow=narrow, with_curves=False)
    columns, scheme = [name for model in models for name in model.predictors], evaluation.scheme
    try:
        dataset = complete_part(judged, evaluation.dataset, columns)
        if isinstance(scheme, External) and training is not None:
            fitted_on = complete_part(training, scheme.training, columns)
            scheme = External(fitted_on, scheme.has_column, scheme.overlap)
        else:
            scheme = scheme_of(dataset)
        table = complete_rows_table(evaluate(models, scheme, dataset, question))
    except InputError:
        note = (
            "The complete rows are too few, or too alike, to be analysed beside the imputed ones."
        )
        return replace(record, notes=[*record.notes, note])
    return replace(record, tables=[*record.tables, table])
