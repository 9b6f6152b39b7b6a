"""What was missing, and how the patients who lacked something differ from the rest."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from riskgain.cohort.patients import Patients
from riskgain.models.imputation.sets import ChainedSets
from riskgain.numerics.bands import FEWEST
from riskgain.numerics.jit import Array
from riskgain.records import Table
from riskgain.records.estimate import finite
from riskgain.results.rows import estimates
from riskgain.validation.evaluation import Evaluation
from riskgain.validation.imputed import judges_each_set

_MOST_VARIABLES = 40
_MOST_LEVELS = 10
#: With a greater share missing, the imputation's assumptions deserve a note.
_MOSTLY_MISSING = 0.5
_WITH_ITS_GAPS = (
    "In held-out patients the gaps were filled without the outcome, by a rule learned from the "
    "others. So these values judge the models with their gaps, not as they would do with every "
    "predictor measured."
)
_OWN_SETS = (
    "The imputations were supplied, so the {} leaves out the imputation, and flatters the models a "
    "little. Give the data with their gaps to have them imputed inside the validation."
)


def samples_of(evaluation: Evaluation) -> dict[str, Patients]:
    """The patients who were analysed; with test data, those of each table."""
    judged, training = evaluation.dataset.patients, evaluation.scheme.training
    return {"training": training.patients, "test": judged} if training else {"analysed": judged}


def predictors_of(evaluation: Evaluation) -> list[str]:
    """The smallest model's go first, so that a panel of markers cannot crowd out the base."""
    used = sorted((own.specification.predictors for own in evaluation.trainings.values()), key=len)
    return list(dict.fromkeys(name for columns in used for name in columns))


def missing_tables(evaluation: Evaluation) -> list[Table]:
    """The tables `missing` and `incomplete_patients`, if anything was imputed."""
    samples = {name: own for name, own in samples_of(evaluation).items() if own.imputed}
    names = predictors_of(evaluation)
    gaps = Table("missing", ["sample", "column", "role", "missing", "share", "values"], [])
    columns = ["sample", "variable", "level", "kind", "complete", "incomplete", "difference"]
    differences = Table("incomplete_patients", columns, [])
    for sample, patients in samples.items():
        assert patients.imputed
        for name, places in patients.imputed.gaps.items():
            role, count = "predictor" if name in names else "auxiliary", len(places)
            gaps.rows.append(
                [sample, name, role, count, count / len(patients), len(patients) - count]
            )
        own = names if sample != "training" else _training_columns(evaluation, names)
        differences.rows.extend([sample, *row] for row in _differences(patients, own))
    return [gaps, differences] if samples else []


def complete_rows_table(complete: Evaluation) -> Table:
    """What an analysis of the complete rows alone found."""
    columns = ["measure", "model", "reference", "n", "events", "estimate", "lower", "upper"]
    columns += ["statistic", "df", "p_value"]
    found = [
        row
        for slot, finding in complete.inference.findings.items()
        if slot.panel is complete.inference.analysis.panels[0]
        for row in estimates(finding)
    ]
    return Table("complete_rows", columns, [[getattr(row, c) for c in columns] for row in found])


def imputation_settings(evaluation: Evaluation) -> dict[str, Any]:
    """How many sets there were, and how they met the validation."""
    judged = evaluation.dataset.patients
    counts = [own.imputed.count for own in samples_of(evaluation).values() if own.imputed]
    if not counts:
        return {}
    if judged.imputed and not judges_each_set(evaluation.scheme, judged):
        how = "in each fold"
    elif evaluation.sets and evaluation.sets.imputes_again:
        how = "in each resample"
    else:
        how = "once"
    return {"imputations": counts[0], "imputation": how}


def imputation_notes(evaluation: Evaluation) -> Iterator[str]:
    judged, learned = evaluation.dataset.patients, bool(evaluation.learned)
    if judged.imputed and not judges_each_set(evaluation.scheme, judged):
        yield _WITH_ITS_GAPS
    elif judged.imputed and not isinstance(judged.imputed, ChainedSets) and learned:
        if evaluation.scheme.holds_out:
            yield _OWN_SETS.format("validation in held-out patients")
        elif evaluation.validation.id == "corrected":
            yield _OWN_SETS.format("correction for optimism")
    for patients in samples_of(evaluation).values():
        if not isinstance(patients.imputed, ChainedSets):
            continue
        for name, places in patients.imputed.gaps.items():
            if len(places) > _MOSTLY_MISSING * len(patients):
                yield (
                    f"{name!r} was measured in only {len(patients) - len(places):,} of "
                    f"{len(patients):,} rows. The results hold if who was measured depended only "
                    "on the outcome and on the other columns used; name any more in auxiliary=."
                )


def _training_columns(evaluation: Evaluation, names: list[str]) -> list[str]:
    fitted = {name for own in evaluation.learned.values() for name in own.specification.predictors}
    return [name for name in names if name in fitted]


def _differences(patients: Patients, names: list[str]) -> Iterator[list[Any]]:
    """Counts, shares and means of what was observed, with standardised differences."""
    assert patients.imputed
    lacking = patients.imputed.lacking(names, len(patients))
    sides = np.flatnonzero(~lacking), np.flatnonzero(lacking)
    yield ["patients", None, "count", len(sides[0]), len(sides[1]), None]
    if min(map(len, sides)) < FEWEST:
        return
    yield from _outcomes(patients, lacking)
    for name in names[:_MOST_VARIABLES]:
        seen = np.ones(len(patients), bool)
        seen[patients.imputed.gaps.get(name, [])] = False
        for level, kind, values in _observed(patients, name):
            parts = [values[rows][seen[rows] & ~np.isnan(values[rows])] for rows in sides]
            if min(map(len, parts)) >= FEWEST:
                means = [float(part.mean()) for part in parts]
                yield [name, level, kind, *means, _standardised(means, [p.var() for p in parts])]


def _observed(patients: Patients, name: str) -> Iterator[tuple[str | None, str, Array]]:
    column = patients.rows.column(name)
    if not column.is_categorical():
        yield None, "mean", patients.rows.take(column.numbers())
    elif len((levels := column.levels()).labels) <= _MOST_LEVELS:
        codes = patients.rows.take(levels.codes)
        for code, label in list(enumerate(levels.labels))[len(levels.labels) == 2 :]:
            yield label, "share", np.where(codes < 0, np.nan, codes == code)


def _outcomes(patients: Patients, lacking: Array) -> Iterator[list[Any]]:
    cohort, masses, cells = patients.cohort, patients.masses, lacking.astype(np.uint16)[None]
    shares: Mapping[str | None, Array]
    if cohort.time is not None and cohort.horizon is not None:
        shares = {None: masses.risks_within(cells, 2)[1][0]}
    else:
        groups = {label: cohort.codes == code for code, label in enumerate(cohort.labels)}
        totals = np.bincount(cells[0], masses.w[0])
        shares = {
            level: np.bincount(cells[0], masses.w[0] * rows) / totals
            for level, rows in (groups.items() if groups else [(None, cohort.failed)])
        }
    for level, own in shares.items():
        yield ["outcome", level, "risk", *map(finite, own), _standardised(own, own * (1 - own))]


def _standardised(means: Any, variances: Any) -> float | None:
    spread = np.sqrt(np.mean(variances))
    return finite(float((means[1] - means[0]) / spread)) if spread > 0 else None
