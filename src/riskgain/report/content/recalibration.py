"""A fitted model against a supplied one, in two steps: recalibration, and then the model."""

from riskgain.records import Comparison
from riskgain.report import numbers
from riskgain.report.blocks import Paragraph, Section, TextTable, text_tables
from riskgain.report.content import phrases
from riskgain.report.content.estimates import column
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, evenly_spaced
from riskgain.report.lookup import Lookup
from riskgain.report.text import listing

_SHOWN = ("auc", "c_harrell", "brier", "calibration_slope", "oe_ratio", "net_benefit", "nri", "idi")


def _answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    return [Paragraph(_first_step(lookup, step)) for step in lookup.recalibrations[: limits.pairs]]


def _first_step(lookup: Lookup, step: Comparison) -> str:
    supplied = phrases.model(lookup, step.reference)
    whom = "the training patients" if lookup.record.training else "these patients"
    opening = f"For a fair comparison, {supplied} was first adjusted to {whom}"
    brier = lookup.get(lookup.main_line("brier"), step.model, step.reference)
    if brier is None or brier.estimate is None or brier.lower is None or brier.upper is None:
        return f"{opening} (recalibrated)."
    effect = "made no clear difference"
    if brier.upper < 0:
        effect = "made its risks more accurate"
    elif brier.lower > 0:
        effect = "made its risks less accurate"
    change = numbers.estimate_in_words(brier, lookup.interval, signed=True)
    return f"{opening} (recalibrated). That step alone {effect} (Brier score {change})."


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    tables = [
        table
        for step in lookup.recalibrations
        for pair in lookup.main_pairs[: limits.pairs]
        if pair.reference == step.model
        for table in _steps(lookup, limits, step.reference, pair)
    ]
    lead = Paragraph(
        "A model fitted to these patients is calibrated to them, and a supplied one is not, so "
        "even a useless marker would seem to improve on it. The supplied model is therefore "
        "recalibrated first, and only the second step counts as the fitted model's gain."
    )
    return [Section("Recalibration", [lead, *tables])] if tables else []


def _steps(lookup: Lookup, limits: Limits, supplied: str, pair: Comparison) -> list[TextTable]:
    lines = [line for name in _SHOWN for line in evenly_spaced(lookup.lines(name), limits.lines)]
    steps = {
        "Step 1: recalibrating": (pair.reference, supplied),
        f"Step 2: {pair.model}": (pair.model, pair.reference),
        "Both steps": (pair.model, supplied),
    }
    columns = [
        column(lookup, heading, [lookup.get(line, *names) for line in lines], signed=True)
        for heading, names in steps.items()
    ]
    return text_tables(
        f"From {supplied} to {pair.model}: the change at each step",
        [("Measure", [lookup.line_label(line) for line in lines])],
        columns,
        ["The NRI of the two steps need not add up to that of both.", lookup.cuts_caveat],
    )


def _methods(lookup: Lookup) -> list[str]:
    if not lookup.recalibrations:
        return []
    supplied = listing((step.reference for step in lookup.recalibrations), len(lookup.models))
    return [
        f"So that recalibration would not be taken for a gain, {supplied} was also recalibrated "
        "on the training patients, and fitted models were judged against that version."
    ]


FEATURE = Feature(answer=_answer, sections=_sections, methods=_methods)
