"""`markers`: which of these markers add most?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Unpack

from riskgain.cohort import checks
from riskgain.cohort.outcomes import Groups, Outcome, Survival, as_outcome
from riskgain.cohort.patients import Patients
from riskgain.errors import InputError
from riskgain.inference.workers import single_threaded_blas
from riskgain.measures.views import Options
from riskgain.records import ModelInfo, Record, Table
from riskgain.results.characteristics import characteristics
from riskgain.results.markers import (
    FULL,
    Found,
    descriptions,
    imputation_notes,
    is_performance,
    ranked,
    screen_validation,
    screened_sample,
    with_resampled,
)
from riskgain.results.notes import design_notes
from riskgain.results.result import Result
from riskgain.results.sample import versions
from riskgain.studies.markers.checkpoint import Checkpoint, fingerprint
from riskgain.studies.markers.comparisons import Comparer
from riskgain.studies.markers.listing import Marker, count_leaders, list_markers, list_pairs
from riskgain.studies.markers.one_marker import Screen
from riskgain.studies.markers.passes import Passes
from riskgain.studies.markers.picking import best_marker
from riskgain.studies.setup import inputs
from riskgain.studies.setup.incomplete import Incomplete
from riskgain.studies.setup.inputs import Data, Reading
from riskgain.studies.setup.labels import checked_labels
from riskgain.typing import (
    ColumnLike,
    Cuts,
    FilePath,
    Formulas,
    Measures,
    Numbers,
    Pairs,
    TableLike,
)
from riskgain.validation import request, thresholds
from riskgain.validation.evaluation import Question

_DESCRIBED = 10  # leaders in Table 1


def markers(
    data: TableLike,
    outcome: Outcome | ColumnLike,
    markers: Formulas,
    *,
    base: str | None = None,
    leaders: int | None = None,
    test_data: TableLike | None = None,
    pairs: Pairs | None = None,
    measures: Measures = "standard",
    cuts: Cuts | None = None,
    weights: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    prevalence: Numbers | None = None,
    incomplete: Literal["impute", "drop"] = "impute",
    auxiliary: str | Sequence[str] | None = None,
    imputations: int | None = None,
    recalibrate: bool = True,
    labels: Mapping[str, str] | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
    checkpoint: FilePath | None = None,
    **reading: Unpack[Reading],
) -> Result:
    """Rank markers by what each adds to a base model, or by what each explains alone.

    Each is tested on its own complete rows. Its resampled values are those of `compare`.

    Args:
        data: A table or a file's path. Parquet is read one column at a time.
        outcome: A binary outcome, or `Survival` with one horizon.
        markers: Columns, patterns such as "prot_*" and formulas; or a mapping from names to them.
        base: The formula that each marker is added to. Without it, the model of all the markers
            together gets a row too, if there are at most 30.
        leaders: How many of the best to resample: all of up to 30 markers, or else 20. If that
            leaves any out, the gain of picking the best one is cross-validated.
        test_data: Other patients, in whom to judge the leaders instead.
        pairs: Pairs of markers to compare by a paired bootstrap, or "all".
        measures: Ids to report beside the usual ones, or "all".
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles".
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk.
        incomplete: Whether resampled values "impute" the gaps in predictors, or "drop" the rows.
        auxiliary: Other columns that help to impute.
        imputations: The number of imputed sets, 20 by default.
        recalibrate: Whether predictiveness describes the risks after recalibration.
        labels: The words to show for columns and markers, such as {"crp": "C-reactive protein"}.
        bootstrap: The resamples for each leader, 200 by default. With 0, values are apparent.
        level: The intervals' level.
        seed: Fixes the resamples.
        n_jobs: The number of workers; all cores by default. It never changes a number.
        checkpoint: A folder that keeps finished markers, so that a rerun computes only the rest.
        **reading: `sheet`, `decimal`, `encoding`, `separator`, `missing` and `below_limit`.

    Returns:
        A result whose models are the markers, the best evidence first.

    >>> import riskgain as rg
    >>> result = rg.markers(rg.example("pima"), "type", ["bp", "glu", "skin"], base="age + bmi")
    >>> result.table.model.iloc[0]
    'glu'
    """
    plan, level = inputs.resampling(bootstrap, 200, seed, n_jobs), checks.proportion("level", level)
    ids, recalibrate = request.requested_ids(measures), checks.flag("recalibrate", recalibrate)
    options = Options(recalibrate=recalibrate)
    roles = {"weights": weights, "cluster": cluster}
    named = [base, *(text for _, text in inputs.by_name("markers", markers))]
    table = Data(data, as_outcome(outcome), roles, named, reading)
    screen = _screen(table, base, prevalence, Question([], ids, plan, level, cuts, options))
    listed = list_markers(markers, table, screen.formula)
    follow_up = _FollowUp(
        count_leaders(leaders, listed),
        leaders is not None,
        list_pairs(pairs, listed, plan.count),
        None if test_data is None else _test_table(test_data, table, screen, named, reading),
        Incomplete.checked(incomplete, auxiliary, imputations, None, plan),
    )
    shared = roles | {"prevalence": prevalence, "recalibrate": recalibrate, "level": level}
    shared |= {"incomplete": incomplete, "auxiliary": auxiliary, "imputations": imputations}
    shared |= {"bootstrap": plan.count, "seed": plan.seed}
    settings = _settings(screen, table, shared | {"base": base})
    given = {"markers": markers, "pairs": pairs, "labels": checked_labels(labels, table, listed)}
    store = _checkpoint(checkpoint, screen, table, follow_up.gaps, settings)
    passes = Passes(screen, Comparer(table, screen.formula, shared | {"n_jobs": n_jobs}), store)
    record = _run(passes, listed, follow_up, settings | inputs.described({**given, **reading}))
    tables = [own.table for own in (table, follow_up.test) if own]
    return Result(record, [own.path for own in tables if own.path])


@dataclass(frozen=True)
class _FollowUp:
    """What comes after the tests."""

    leaders: int
    leaders_given: bool
    pairs: list[tuple[Marker, Marker]]
    test: Data | None
    gaps: Incomplete | None


def _run(
    passes: Passes, listed: Mapping[str, Marker], then: _FollowUp, settings: Mapping[str, Any]
) -> Record:
    screen, comparer, test = passes.screen, passes.comparer, then.test
    found = ranked(passes.test(list(listed.values())), screen.test)
    usable = [listed[name] for name, rows in found.items() if any(map(is_performance, rows))]
    full = [usable.pop()] if usable and usable[-1].name == FULL else []
    leaders, resamples = usable[: then.leaders], screen.question.plan.count
    selects = len(leaders) < len(usable) and bool(resamples or test or then.leaders_given)
    if resamples:
        found = with_resampled(found, passes.resample([*leaders, *full]), selects)
    tables = [comparer.pairs(then.pairs)] if then.pairs else []
    if test:
        tables.append(comparer.replication(leaders, test))
    elif selects:
        tables += _picking(screen, comparer, usable, then.gaps)
    settled = {
        "data": comparer.data.table.source,
        "test_data": test and (test.table.source or "(table)"),
        "leaders": len(leaders) if selects else None,
    }
    in_order = [listed[name] for name in found]
    return _record(screen, comparer, in_order, found, tables, {**settings, **settled})


def _screen(data: Data, base: str | None, prevalence: Numbers | None, question: Question) -> Screen:
    design, outcome = data.design(prevalence), data.outcome
    if isinstance(outcome, Groups) or (isinstance(outcome, Survival) and len(design.horizons) != 1):
        raise InputError(
            "markers needs a binary outcome, or a time-to-event one with one horizon= (--horizon)."
        )
    formula = data.formula("1" if base is None else base)
    formula = formula.without_special_terms("in markers", panel_only=True)
    columns = {name: data.column(name) for name in formula.columns}
    with single_threaded_blas():
        screen = Screen(design, formula, columns, question)
    if question.cuts is not None and not screen.question.with_cuts:
        raise InputError(
            "cuts= applies to none of these measures. Ask for one, such as measures=['nri']."
        )
    return screen


def _test_table(
    given: TableLike, data: Data, screen: Screen, named: list[Any], reading: Reading
) -> Data:
    """The test data, checked before the screen is run as far as every marker needs them."""
    roles = {role: data.roles.get(role) for role in ("weights", "cluster")}
    test = Data(given, data.outcome, roles, named, reading, like=data)
    test.design(None).select({})
    screen.formula.gaps(test.column)
    return test


def _settings(screen: Screen, data: Data, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those on which a marker's rows depend."""
    roles = {role: inputs.column_label(options[role]) for role in ("weights", "cluster")}
    asked = {"measures": screen.asked or "standard", "cuts": screen.question.cuts}
    return dict(inputs.described({"outcome": data.outcome, **options, **roles, **asked}))


def _checkpoint(
    folder: FilePath | None,
    screen: Screen,
    data: Data,
    gaps: Incomplete | None,
    settings: Mapping[str, Any],
) -> Checkpoint | None:
    if folder is None:
        return None
    auxiliary = map(data.column, gaps.auxiliary if gaps else ())
    digest = fingerprint([*screen.design.columns.values(), *screen.columns.values(), *auxiliary])
    return Checkpoint(Path(folder), {**settings, "data": digest, "version": versions()["riskgain"]})


def _picking(
    screen: Screen, comparer: Comparer, usable: list[Marker], gaps: Incomplete | None
) -> list[Table]:
    try:
        with single_threaded_blas():
            table, notes = best_marker(screen, comparer.data, usable, gaps)
    except InputError as error:
        comparer.notes.append(f"Picking the best could not be cross-validated. {error.impersonal}")
        return []
    comparer.notes.extend(notes)
    return [table]


def _record(
    screen: Screen,
    comparer: Comparer,
    in_order: list[Marker],
    found: Found,
    tables: list[Table],
    settings: Mapping[str, Any],
) -> Record:
    design, base, question = screen.design, screen.complete, screen.question
    rows, patients = [row for own in found.values() for row in own], base.dataset.patients
    validation = screen_validation(
        question.plan, bool(settings["leaders"] or settings["test_data"])
    )
    cuts = sorted({row.at for row in rows if row.at is not None}) or None
    settled = {"cuts": cuts, "categories": settings["cuts"], "validation": validation.id}
    if design.time is not None:
        settled["fit_until"] = design.fit_until_setting
    notes = [*comparer.notes, *imputation_notes(found), *base.training.notes()]
    notes += [*design_notes(design, patients.masses), *comparer.data.table.notes]
    if question.with_cuts and question.cuts is None:
        notes.append(thresholds.DEFAULT_CUTS)
    described = [screen.formula, *(marker.formula for marker in in_order[:_DESCRIBED])]
    table_1 = characteristics(
        {
            "analysed": Patients(
                patients.cohort, replace(patients.rows, column=comparer.data.column)
            )
        },
        [column for formula in described for column in formula.columns],
    )
    return Record(
        "markers",
        rows,
        {**settings, **settled},
        versions(),
        screened_sample(base.dataset),
        [ModelInfo(marker.name, base.training.info.kind, marker.source) for marker in in_order],
        measures=descriptions(rows),
        tables=[*tables, table_1],
        notes=list(dict.fromkeys(notes)),
        validation=validation,
    )
