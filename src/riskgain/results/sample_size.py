"""The record of a sample size, and the note on a comparison whose own sample is small."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from riskgain.planning import riley
from riskgain.planning.riley import Criterion, LogOdds, Proportion
from riskgain.records import Curve, MeasureInfo, ModelInfo, Record, Table
from riskgain.results.curves import curve
from riskgain.results.sample import versions

_RILEY_2019 = (
    "Riley RD, Snell KIE, Ensor J, et al. (2019). Minimum sample size for developing a "
    "multivariable prediction model: part II, binary and time-to-event outcomes. "
    "Stat Med 38:1276–1296."
)
_RILEY_2020 = (
    "Riley RD, Ensor J, Snell KIE, et al. (2020). Calculating the sample size required for "
    "developing a clinical prediction model. BMJ 368:m441."
)
_RILEY_2021 = (
    "Riley RD, Debray TPA, Collins GS, et al. (2021). Minimum sample size for external validation "
    "of a clinical prediction model with a binary outcome. Stat Med 40:4230–4251."
)
#: Each criterion's label, meaning and source.
_CRITERIA = {
    "shrinkage": (
        "Shrinkage",
        "The share by which the fitted effects would have to be shrunk to suit new patients.",
        _RILEY_2019,
    ),
    "optimism": (
        "Optimism in R²",
        "How far Nagelkerke's R² in the study would exceed that in new patients.",
        _RILEY_2019,
    ),
    "overall_risk": (
        "Margin of the overall risk",
        "Half the width of the 95% interval of the overall risk.",
        _RILEY_2020,
    ),
    "oe_ratio": (
        "Interval width of O/E",
        "The width of the 95% interval of the ratio of observed to expected events.",
        _RILEY_2021,
    ),
    "auc": (
        "Interval width of the AUC",
        "The width of the 95% interval of the AUC.",
        _RILEY_2021,
    ),
    "calibration_slope": (
        "Interval width of the calibration slope",
        "The width of the 95% interval of the calibration slope, if the true slope is 1.",
        _RILEY_2021,
    ),
    "net_benefit": (
        "Interval width of the net benefit",
        "The width of the 95% interval of the net benefit over the prevalence, at the threshold.",
        _RILEY_2021,
    ),
}
_REGRESSIONS = ("logistic", "cox", "cause_specific", "fine_gray")
#: With fewer events or non-events than this, a validation is small by any standard.
_FEW = 100


def sample_size_record(
    criteria: Sequence[Criterion], events: float, settings: dict[str, Any], notes: list[str]
) -> Record:
    """`events` is their number for each patient enrolled."""
    needed = max(criterion.n for criterion in criteria)
    rows: list[list[Any]] = [
        [each.name, each.n, math.ceil(round(each.n * events, 6)), each.target, each.at(needed)]
        for each in criteria
    ]
    measures = {}
    for each in criteria:
        label, meaning, source = _CRITERIA[each.name]
        measures[each.name] = MeasureInfo(
            label, meaning, "planning", "description", "lower", [source]
        )
    return Record(
        "sample_size",
        [],
        settings,
        versions(),
        measures=measures,
        tables=[Table("criteria", ["criterion", "n", "events", "target", "achieved"], rows)],
        curves=_precision(criteria),
        notes=notes,
    )


def _precision(criteria: Sequence[Criterion]) -> list[Curve]:
    needs = [criterion.n for criterion in criteria]
    smallest = max(1, min(needs) / 2, max(needs) / 200)
    sizes = np.unique(np.geomspace(smallest, 3 * float(max(needs)), 60).round())
    return [
        curve(
            "precision",
            {"n": sizes, "value": [each.at(size) for size in sizes]},
            {"n": each.n, "target": each.target},
            group=each.name,
        )
        for each in criteria
    ]


def small_sample_notes(record: Record) -> list[str]:
    """Whether a comparison has too few patients to fit its formulas, or to judge its models."""
    sample = record.sample
    if sample is None or not sample.events or sample.risk is None:
        return []
    known = sample.rows_used - (sample.censored or 0)
    if not 0 < sample.events < known:
        return []
    aucs = {
        row.model: min(max(row.estimate, 0.55), 0.95)
        for row in record.select(measure="auc", reference=None, subgroup=None)
        if row.estimate is not None
    }
    # It is the rows at hand that inform a fit or an interval, whatever they are weighted to.
    share = sample.events / known
    patients = f"With {sample.rows_used:,} patients and {sample.events:,} events"
    fitted = [
        (count, model.name)
        for model in record.models
        if model.kind in _REGRESSIONS and model.name in aucs
        if (count := _candidate_parameters(record, model))
    ]
    if fitted and record.settings.get("validation") != "external":
        parameters, name = max(fitted)
        outcome = Proportion(share)
        criteria = riley.to_develop(parameters, outcome.r2_from(aucs[name]), outcome)
        if (needed := max(criterion.n for criterion in criteria)) > known:
            return [
                f"{patients}, the sample is small for developing {name}: Riley's criteria ask for "
                f"about {_rounded(needed / known * sample.rows_used):,} patients. Its risks may be "
                "too extreme, or its overall risk imprecise."
            ]
    if min(sample.events, known - sample.events) >= _FEW:
        return []
    note = (
        f"{patients}, the sample is small for validating a model, which takes at least {_FEW} "
        f"events and {_FEW} non-events."
    )
    if aucs:
        auc = max(aucs.values())
        criteria = riley.to_validate(share, auc, LogOdds.from_auc(share, auc), riley.WIDTHS)
        needed = max(criterion.n for criterion in criteria)
        note += f" Riley's criteria ask for about {_rounded(needed / known * sample.rows_used):,}"
        note += " patients."
    return [note]


def _candidate_parameters(record: Record, model: ModelInfo) -> int:
    """Those that were fitted, and one for each marker that a panel was offered and left out."""
    panels = (row for table in record.tables if table.kind == "panels" for row in table.dicts())
    left_out = sum(
        row["candidates"] - row["chosen"] for row in panels if row["model"] == model.name
    )
    # Each cause has coefficients of its own, and the events inform only one set.
    causes = 2 if model.kind == "cause_specific" else 1
    return (model.parameters or 0) // causes + int(left_out)


def _rounded(size: float) -> int:
    """Up, to two significant digits."""
    step = 10 ** max(0, math.floor(math.log10(size)) - 1)
    return int(math.ceil(size / step) * step)
