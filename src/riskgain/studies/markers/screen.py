"""`markers`: which of these markers add most?"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.outcomes import Groups, Outcome, Survival, as_outcome
from riskgain.cohort.patients import Patients
from riskgain.errors import InputError
from riskgain.formulas.formula import Formula
from riskgain.inference import intervals
from riskgain.inference.workers import single_threaded_blas, spread_over_workers
from riskgain.measures import catalogue
from riskgain.measures.views import Options
from riskgain.records import Estimate, MeasureInfo, ModelInfo, Record, Table
from riskgain.records.parts import Part
from riskgain.results.characteristics import characteristics
from riskgain.results.notes import design_notes
from riskgain.results.result import Result
from riskgain.results.rows import describe
from riskgain.results.sample import describe_sample, versions
from riskgain.studies import inputs
from riskgain.studies.compare import compare
from riskgain.studies.inputs import Data, Reading
from riskgain.studies.labels import checked_labels
from riskgain.studies.markers.checkpoint import Checkpoint, fingerprint
from riskgain.studies.markers.listing import FULL, list_markers, list_pairs, term_of
from riskgain.studies.markers.one_marker import IMPORTANCE, Marker, Screen
from riskgain.tables.columns import Column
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
from riskgain.validation.schemes.optimism import OptimismBootstrap


def markers(
    data: TableLike,
    outcome: Outcome | ColumnLike,
    markers: Formulas,
    *,
    base: str | None = None,
    pairs: Pairs | None = None,
    measures: Measures = "standard",
    cuts: Cuts | None = None,
    weights: ColumnLike | None = None,
    cluster: ColumnLike | None = None,
    prevalence: Numbers | None = None,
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

    Each marker uses its own complete rows, with the base refitted on them.

    Args:
        data: A table or a file's path. Parquet is read one column at a time.
        outcome: A binary outcome, or `Survival` with one horizon.
        markers: Columns, patterns such as "prot_*" and formulas; or a mapping from names to them.
        base: The formula that each marker is added to. Without it, the model of all the markers
            together gets a row too, if there are at most 30.
        pairs: Pairs of markers to compare by a paired bootstrap on their common rows, or "all".
        measures: Ids to report beside the usual ones, or "all".
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles".
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk.
        recalibrate: Whether predictiveness describes the risks after recalibration.
        labels: The words to show for columns and markers, such as {"crp": "C-reactive protein"}.
        bootstrap: The resamples for each marker, 200 by default. With 0, values are apparent.
        level: The intervals' level.
        seed: Fixes the resamples.
        n_jobs: The number of workers; all cores by default. It never changes a number.
        checkpoint: A folder that keeps finished markers, so that a rerun computes only the rest.
        **reading: `sheet`, `decimal`, `encoding`, `separator`, `missing` and `below_limit`.

    Returns:
        A result whose models are the markers, the most useful first.

    >>> import riskgain as rg
    >>> result = rg.markers(rg.example("pima"), "type", ["bp", "glu", "skin"], base="age + bmi")
    >>> result.table.model.iloc[0]
    'glu'
    """
    outcome, ids = as_outcome(outcome), request.requested_ids(measures)
    plan, level = inputs.resampling(bootstrap, 200, seed, n_jobs), checks.proportion("level", level)
    roles = {"weights": weights, "cluster": cluster}
    named = [base, *(text for _, text in inputs.by_name("markers", markers))]
    table = Data(data, outcome, roles, named, reading)
    design = table.design(prevalence)
    if isinstance(outcome, Groups) or (isinstance(outcome, Survival) and len(design.horizons) != 1):
        raise InputError(
            "markers needs a binary outcome, or a time-to-event one with one horizon= (--horizon)."
        )
    formula = table.formula("1" if base is None else base)
    listed = list_markers(markers, table, formula)
    labels = checked_labels(labels, table, listed)
    paired = list_pairs(pairs, listed, plan.count)
    with single_threaded_blas():
        columns = {name: table.column(name) for name in formula.columns}
        screen = Screen(
            design, formula, columns, ids, cuts, Options(recalibrate=bool(recalibrate)), plan, level
        )
    if cuts is not None and not screen.with_cuts:
        raise InputError(
            "cuts= applies to none of these measures. Ask for one, such as measures=['nri']."
        )
    settings = inputs.described(
        {
            "outcome": outcome,
            "base": base,
            "measures": screen.asked or "standard",
            "cuts": cuts,
            **{role: inputs.column_label(given) for role, given in roles.items()},
            "prevalence": prevalence,
            "recalibrate": bool(recalibrate),
            "bootstrap": plan.count,
            "level": level,
            "seed": plan.seed,
        }
    )
    store = None
    if checkpoint is not None:
        digest = fingerprint([*design.columns.values(), *columns.values()])
        store = Checkpoint(
            Path(checkpoint), settings | {"data": digest, "version": versions()["riskgain"]}
        )
    found = _ranked(
        _with_q_values(_evaluate_all(screen, listed, table, store, plan.n_jobs), screen.test),
        screen.test,
    )

    shared = {
        **roles,
        "prevalence": prevalence,
        "recalibrate": recalibrate,
        "bootstrap": plan.count,
        "level": level,
        "seed": seed,
        "n_jobs": n_jobs,
    }
    contrasts, unpaired = _contrast(table, paired, formula, shared)
    rows, masses = (
        [row for own in found.values() for row in own],
        screen.complete.dataset.patients.masses,
    )
    settings |= {
        "data": table.table.source,
        "markers": inputs.described(markers),
        "pairs": inputs.described(pairs),
        "labels": labels,
        **reading,
    }
    settings |= {
        "cuts": sorted({row.at for row in rows if row.at is not None}) or None,
        "categories": settings["cuts"],
    }
    settings["validation"] = OptimismBootstrap().describe(plan).id
    if design.time is not None:
        settings["fit_until"] = design.fit_until if np.isfinite(design.fit_until) else "end"
    notes = [
        *unpaired,
        *screen.complete.training.notes(),
        *design_notes(design, masses),
        *table.table.notes,
    ]
    if screen.with_cuts and cuts is None:
        notes.append(thresholds.DEFAULT_CUTS)
    sample = describe_sample(design, screen.complete.dataset.selection, masses)
    if design.automatic_censoring and masses.cohort.censored:
        sample = replace(
            sample,
            censoring="Censoring was allowed for by inverse Kaplan–Meier weights, in strata for "
            "any marker whose predictions it depends on.",
        )
    kind = screen.complete.training.info.kind
    models = [ModelInfo(name, kind, listed[name].source) for name in found]
    leading = [column for name in list(found)[:10] for column in listed[name].formula.columns]
    table_1 = _characteristics(screen, table, [*formula.columns, *leading])
    record = Record(
        "markers",
        rows,
        settings,
        versions(),
        sample,
        models,
        measures=_descriptions(rows),
        tables=[contrasts, table_1] if paired else [table_1],
        notes=notes,
        validation=OptimismBootstrap().describe(plan),
    )
    return Result(record, [table.table.path] if table.table.path else [])


def _characteristics(screen: Screen, data: Data, columns: list[str]) -> Table:
    patients = screen.complete.dataset.patients
    rows = replace(patients.rows, column=data.column)
    return characteristics({"analysed": Patients(patients.cohort, rows)}, columns)


def _evaluate_all(
    screen: Screen,
    listed: Mapping[str, Marker],
    data: Data,
    store: Checkpoint | None,
    n_jobs: int | None,
) -> dict[str, list[Estimate]]:
    def columns_of(marker: Marker) -> dict[str, Column]:
        # Read afresh and then let go, so that memory does not grow with the markers.
        names = [name for name in marker.formula.columns if name not in screen.columns]
        return {name: data.table.column(name).typed() for name in names}

    found: dict[str, list[Estimate]] = {}
    digests = {}
    for name, marker in listed.items() if store else ():
        digests[name] = marker.source + fingerprint(columns_of(marker).values())
        if store and (kept := store.find(name, digests[name])):
            found[name] = [Estimate(**row) for row in kept]
    rest = [marker for name, marker in listed.items() if name not in found]
    tasks = ((marker, columns_of(marker)) for marker in rest)
    for marker, rows in zip(
        rest,
        spread_over_workers(_evaluate, screen, tasks, len(rest), n_jobs, "Markers"),
        strict=True,
    ):
        found[marker.name] = rows
        if store:
            store.keep(marker.name, digests[marker.name], [row.to_dict() for row in rows])
    return {name: found[name] for name in listed}


def _evaluate(screen: Screen, task: tuple[Marker, dict[str, Column]]) -> list[Estimate]:
    return screen.evaluate(*task)


def _with_q_values(found: dict[str, list[Estimate]], test: str) -> dict[str, list[Estimate]]:
    tested = [
        (rows, place)
        for name, rows in found.items()
        for place, row in enumerate(rows)
        if row.measure == test and row.p_value is not None and name != FULL
    ]
    p_values = np.array([rows[place].p_value for rows, place in tested], float)
    for (rows, place), q_value in zip(
        tested, intervals.step_adjusted(p_values, false_discovery=True), strict=True
    ):
        rows[place] = replace(rows[place], q_value=float(q_value))
    return found


def _ranked(found: dict[str, list[Estimate]], test: str) -> dict[str, list[Estimate]]:
    """By the evidence that each adds anything; then the unusable, and the full model.

    A gain would not do: on few rows it is mostly chance, and a marker that separates has none.
    """

    def place(name: str) -> tuple[bool, float]:
        row = next(row for row in found[name] if row.measure == test)
        if row.p_value is None or row.statistic is None or row.df is None:
            return name == FULL, np.inf
        return name == FULL, intervals.log_p_value(row.p_value, row.statistic, row.df)

    return {name: found[name] for name in sorted(found, key=place)}


def _contrast(
    data: Data, pairs: list[tuple[Marker, Marker]], base: Formula, options: dict[str, Any]
) -> tuple[Table, list[str]]:
    """Each pair's differences on its common rows, and a note for each that has none."""
    rows, notes = [], []
    shown = ["measure", "model", "reference", "n", "estimate", "se", "lower", "upper", "p_value"]
    for first, second in pairs:
        models = {marker.name: f"{base.text} + {term_of(marker)}" for marker in (second, first)}
        try:
            result = compare(
                cast(TableLike, data),
                data.outcome,
                models=models,
                measures=["auc", "brier", *IMPORTANCE],
                **options,
            )
        except InputError as error:
            notes.append(
                f"{first.name!r} and {second.name!r} could not be compared. {error.impersonal}"
            )
            continue
        rows += [[getattr(row, name) for name in shown] for row in result.rows if row.reference]
    columns = ["difference" if name == "estimate" else name for name in shown]
    return Table("marker_comparisons", columns, rows), notes


def _descriptions(rows: list[Estimate]) -> dict[str, MeasureInfo]:
    known = {
        m.id_of(part): describe(m, part)
        for m in catalogue(False).values()
        if m.kind != "curve"
        for part in (None, *Part)
    }
    for kind in ("odds", "hazard"):
        for suffix, unit in (("", "unit"), ("_per_sd", "standard deviation")):
            label = f"{kind.capitalize()} ratio" + " per SD" * bool(suffix)
            known[f"{kind}_ratio{suffix}"] = MeasureInfo(
                label,
                f"The factor on the {kind} of the event, for each {unit} of the marker.",
                "association",
                "estimate",
            )
    return {name: known[name] for name in dict.fromkeys(row.measure for row in rows)}
