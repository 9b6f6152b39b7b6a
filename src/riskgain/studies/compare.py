"""`compare`: does this model predict better than that one?"""

from dataclasses import replace
from typing import Any, Unpack

from riskgain.cohort import checks
from riskgain.cohort.outcomes import as_outcome
from riskgain.errors import InputError
from riskgain.inference.estimation import Inference
from riskgain.inference.workers import single_threaded_blas
from riskgain.measures.views import Options
from riskgain.records import Record
from riskgain.results import coefficients, curves, rows, tables
from riskgain.results.result import Result
from riskgain.results.sample import describe_sample, versions
from riskgain.results.subgroups import heterogeneity
from riskgain.studies import inputs
from riskgain.studies.inputs import Data, Reading
from riskgain.studies.lineup import Lineup
from riskgain.studies.provenance import (
    caveats,
    contrasts_of,
    fitted_on_these_rows,
    validation_of,
)
from riskgain.validation import request, thresholds
from riskgain.validation.panels import prepare
from riskgain.validation.verdicts import verdict


def compare(
    data: Any,
    outcome: Any,
    *,
    risks: Any = None,
    scores: Any = None,
    models: Any = None,
    cuts: Any = None,
    weights: Any = None,
    cluster: Any = None,
    prevalence: Any = None,
    by: Any = None,
    origin: str | None = None,
    test_data: Any = None,
    against: str | None = None,
    measures: Any = "standard",
    recalibrate: bool = True,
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
        risks: Columns of predicted risks, or a mapping from names to columns or arrays.
        scores: The same, on any scale where higher is worse. They get rank measures only.
        models: A mapping from names to formulas, which are fitted here and corrected for optimism;
            or to classifiers, or (classifier, columns or formula), which are cross-validated.
        cuts: Risk thresholds, or "tertiles", "quartiles" or "quintiles". For groups, the score's
            cut points.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        by: A column of subgroups.
        origin: "held-out" if the supplied models never saw these rows, else "fitted-here".
        test_data: A table to evaluate on, after fitting on `data`.
        against: The reference's name, or "previous". By default the first, risks coming first.
        measures: "standard", "all", or ids.
        recalibrate: Whether predictiveness describes the risks after recalibration.
        bootstrap: The number of resamples: 1,000 by default, or 500 where models are refitted.
        level: The intervals' level.
        seed: Fixes the resamples and folds.
        n_jobs: The number of workers; all cores by default. It never changes a number.
        **reading: `sheet`, `decimal`, `encoding`, `separator` and `missing`, for files.

    >>> import riskgain as rg
    >>> result = rg.compare(rg.example("pima"), "type", risks=["clinic", "glucose"], bootstrap=0)
    >>> round(result.get("auc", model="glucose", reference="clinic").estimate, 3)
    0.084
    """
    outcome, ids = as_outcome(outcome), request.requested_ids(measures)
    level = checks.proportion("level", level)
    plan = inputs.resampling(bootstrap, 1000, seed, n_jobs)
    if origin is not None:
        checks.choice("origin", origin, ("held-out", "fitted-here"))
        if risks is None and scores is None:
            raise InputError(
                "origin= describes supplied risks or scores, and there are none. Leave it out."
            )
    if test_data is not None and not models:
        raise InputError(
            "test_data= evaluates fitted models. Give models=, or pass that table as data."
        )
    roles = {"weights": weights, "cluster": cluster}
    named = [column for given in (risks, scores) for _, column in inputs.by_name("risks", given)]
    training = None if test_data is None else Data(data, outcome, roles, [], reading)
    table = Data(
        data if training is None else test_data, outcome, roles | {"by": by}, named, reading
    )
    if training and not all(isinstance(given, str) for given in training.roles.values()):
        raise InputError(
            "With test_data=, give the outcome, weights and clusters by their columns' names."
        )

    with single_threaded_blas():
        lineup = Lineup(
            {"risks": risks, "scores": scores, "models": models}, table, training, prevalence, plan
        )
        refitted = any(model.refit for model in lineup.models.values())
        plan = replace(plan, count=500) if bootstrap is None and refitted else plan
        own_fits = fitted_on_these_rows(lineup, origin)
        placed = {
            name: replace(model, fitted_here=True) if name in own_fits else model
            for name, model in lineup.models.items()
        }
        contrasts = list(contrasts_of(lineup, against, origin, own_fits, plan.count))
        prepared = prepare(
            lineup.design,
            lineup.selection,
            placed,
            contrasts,
            cuts,
            Options(recalibrate=bool(recalibrate)),
            with_grid=True,
        )
        analysis = prepared.analysis
        wanted = request.choose(analysis, ids)
        if not recalibrate and not any("recalibrate" in measure.options for measure, *_ in wanted):
            raise InputError(
                "recalibrate=False (--as-given) applies to none of these measures. Leave it out."
            )
        inference = Inference(analysis, wanted + curves.curves_to_estimate(wanted), plan, level)

    validation = validation_of(lineup, origin, own_fits, training is not None, plan.count)
    settings = {
        "data": (training or table).table.source,
        "outcome": outcome,
        "risks": {i.name: i.source for i in lineup.infos if i.kind == "risk"} or None,
        "scores": {i.name: i.source for i in lineup.infos if i.kind == "score"} or None,
        "models": {i.name: i.source for i in lineup.infos if i.name in lineup.recipes} or None,
        "cuts": analysis.options.cuts or None,
        "cuts_from": prepared.cuts_from,
        "horizons": lineup.design.horizons or None,
        **{role: inputs.column_label(given) for role, given in (roles | {"by": by}).items()},
        "prevalence": prevalence,
        "origin": origin,
        "test_data": training and (table.table.source or "(table)"),
        "against": against,
        "measures": ids if len(ids) > 1 or ids[0] not in ("standard", "all") else ids[0],
        "recalibrate": bool(recalibrate),
        "bootstrap": plan.count,
        "level": level,
        "seed": plan.seed,
        "validation": validation,
        **reading,
    }
    notes = [*caveats(lineup, inference, origin, own_fits, validation)]
    notes += [thresholds.DEFAULT_CUTS] * (prepared.cuts_from == "default")
    notes += [note for source in (training, table) if source for note in source.table.notes]
    record = _record(lineup, inference, prepared.dependence, inputs.described(settings), notes)
    return Result(
        record, [source.table.path for source in (training, table) if source and source.table.path]
    )


def _record(
    lineup: Lineup,
    inference: Inference,
    dependence: float | None,
    settings: dict[str, Any],
    notes: list[str],
) -> Record:
    analysis = inference.analysis
    findings = [
        finding for slot, finding in inference.findings.items() if slot.measure.kind != "curve"
    ]
    findings.sort(key=lambda finding: finding.slot.panel.masses.cohort.horizon or 0)
    between = list(heterogeneity(inference))
    sizes = {info.name: info.parameters or 0 for info in lineup.infos}
    found = list(tables.tables(analysis))
    if lineup.fitted:
        found.append(coefficients.coefficients(lineup.fitted, inference.level))
    return Record(
        study="compare",
        rows=[row for finding in findings for row in rows.estimates(finding)]
        + [row for row, _ in between],
        settings=settings,
        versions=versions(),
        sample=describe_sample(lineup.design, lineup.selection, analysis.masses, dependence),
        models=lineup.infos,
        comparisons=[
            verdict(
                inference, c, sizes[c.model] > sizes[c.reference], settings["cuts_from"] == "user"
            )
            for c in analysis.contrasts
        ],
        measures=rows.descriptions(findings) | {row.measure: info for row, info in between},
        tables=found,
        curves=list(curves.curves(inference, lineup.markers)),
        notes=list(dict.fromkeys(notes)),
    )
