"""The record of a published reclassification table, from its counts."""

from dataclasses import replace

import numpy as np

from riskgain.cohort.tabulated import TabulatedCohort
from riskgain.inference.analysis import Analysis, Contrast, Model, Panel
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.estimation import Inference
from riskgain.measures.views import Options, Predictions
from riskgain.numerics.jit import Array
from riskgain.records import Estimate, ModelInfo, Record, Sample, Table
from riskgain.results import rows, tables
from riskgain.results.policies import policies
from riskgain.results.sample import versions
from riskgain.validation import request
from riskgain.validation.origins import FITTED_ON_THESE_ROWS
from riskgain.validation.schemes.as_given import FITTED_HERE, AsGiven
from riskgain.validation.verdicts import verdict

_ASSUMED = (
    "The intervals assume that the models never saw these patients; say so with "
    "origin='held-out' (--origin) to get p-values for the NRI."
)


def table_record(
    counts: Array,
    cuts: tuple[float, ...] | None,
    origin: str | None,
    plan: Resampling,
    level: float,
) -> Record:
    """`counts` is (non-events and events, the old model's category, the new model's)."""
    size, total = counts.shape[1], int(counts.sum())
    analysis = _analysis(counts, cuts or tuple(np.arange(1, size) / size), origin)
    measures = ["nri", "ari", "reclassified", "sensitivity", "specificity"]
    if size > 2:
        measures += ["nri_clinical", "nri_clinical_crude"]
    if cuts:
        measures.append("net_benefit")
    inference = Inference(analysis, request.choose(analysis, measures), plan, level)
    findings = inference.findings.values()

    def as_published(row: Estimate) -> Estimate:
        if cuts or row.at is None:
            return replace(row, n=total)
        boundary = analysis.options.cuts.index(row.at) + 1
        return replace(row, n=total, at=None, group=f"categories {boundary} | {boundary + 1}")

    validation = FITTED_HERE if origin == "fitted-here" else AsGiven(origin).describe(plan)
    events = int(counts[1].sum())
    estimates = [as_published(row) for finding in findings for row in rows.estimates(finding)]
    return Record(
        study="from_table",
        rows=estimates,
        settings={
            "events": counts[1].tolist(),
            "nonevents": counts[0].tolist(),
            "cuts": cuts and list(cuts),
            "cuts_from": cuts and "user",
            "origin": origin,
            "bootstrap": plan.count,
            "level": level,
            "seed": plan.seed,
            "validation": validation.id,
        },
        versions=versions(),
        sample=Sample("binary", "event", total, total, events=events, risk=events / total),
        models=[ModelInfo(name, "risk", name) for name in analysis.models],
        comparisons=[verdict(inference, analysis.contrasts[0], chosen_cuts=bool(cuts))],
        measures=rows.descriptions(findings),
        tables=[_reclassification(analysis, cuts), *policies(estimates, {None: events / total})],
        notes={None: [_ASSUMED], "fitted-here": [FITTED_ON_THESE_ROWS]}.get(origin, []),
        validation=validation,
    )


def _analysis(counts: Array, cuts: tuple[float, ...], origin: str | None) -> Analysis:
    """A row for each cell that holds anyone, with each model's risk inside its category."""
    outcome, old, new = counts.nonzero()
    cohort = TabulatedCohort(outcome, sizes=counts[outcome, old, new])
    middles, fitted_here = np.convolve([0, *cuts, 1], [0.5, 0.5], "valid"), origin == "fitted-here"
    models = {
        name: Model(Predictions(middles[category][None]), fitted_here=fitted_here)
        for name, category in (("old", old), ("new", new))
    }
    untested = FITTED_ON_THESE_ROWS if fitted_here else None
    contrast = Contrast("new", "old", untested=untested, held_out=origin == "held-out")
    return Analysis(models, [contrast], [Panel(cohort.masses())], Options(cuts=cuts))


def _reclassification(analysis: Analysis, cuts: tuple[float, ...] | None) -> Table:
    """The table, without the risks that stood in for the paper's."""
    numbered = [str(place + 1) for place in range(len(analysis.options.cuts) + 1)]
    labels = tables.category_labels(cuts) if cuts else numbered
    table = tables.reclassification_table(analysis.whole.pairs["new", "old"], labels)
    cells = [cell | {"reference_risk": None, "model_risk": None} for cell in table.dicts()]
    return replace(
        table, rows=[list(cell.values()) for cell in cells], model="new", reference="old"
    )
