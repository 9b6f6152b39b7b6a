"""Who was analysed and who was left out."""

from riskgain.records import Sample
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, TextTable, text_tables
from riskgain.report.content.characteristics import characteristics, median_follow_up
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.lookup import Lookup
from riskgain.report.text import counted, listing, sentence


def describe(lookup: Lookup, limits: Limits) -> list[Block]:
    """The cohort in a paragraph; and where there is room, Table 1 and the flow of rows."""
    sample = lookup.record.sample
    if sample is None:
        return []
    sentences = [
        _analysed(lookup, sample),
        _outcomes(lookup, sample),
        _left_out(sample, limits),
        _coding(sample, limits),
        _training(lookup.record.training, limits),
    ]
    if limits.brief:
        if sample.censored:
            sentences.append(sentence(sample.censoring or ""))
        return [Paragraph(" ".join(filter(None, sentences)))]
    if follow_up := median_follow_up(lookup):
        sentences.insert(2, f"Median follow-up was {follow_up}.")
    paragraph = Paragraph(" ".join(filter(None, sentences)))
    if lookup.record.study == "from_table":
        return [paragraph]
    return [paragraph, *characteristics(lookup), *_flow(lookup, sample, limits)]


def _analysed(lookup: Lookup, sample: Sample) -> str:
    clusters = f" in {counted(sample.clusters, 'cluster')}" if sample.clusters else ""
    name = lookup.named(sample.name)
    outcome = "" if name in ("", "event", "outcome") else f", outcome {name}"
    return f"Analysed: {counted(sample.rows_used, 'row')}{clusters}{outcome}."


def _training(training: Sample | None, limits: Limits) -> str:
    if training is None:
        return ""
    events = "" if training.events is None else f" with {counted(training.events, 'event')}"
    fitted = f"The models were fitted on {counted(training.rows_used, 'training row')}{events}."
    return f"{fitted} {_left_out(training, limits)}".strip()


def _outcomes(lookup: Lookup, sample: Sample) -> str:
    if sample.groups:
        sizes = (f"{name} ({size:,})" for name, size in sample.groups.items())
        return f"Groups: {listing(sizes, 20)}."
    found = [counted(sample.events, "event")] if sample.events is not None else []
    if sample.competing:
        found.append(counted(sample.competing, "competing event"))
    if sample.censored is not None:
        found.append(f"{sample.censored:,} censored")
    text = listing(found)
    if sample.horizon is not None:
        text = f"By {lookup.time(sample.horizon)}: {text}"
    if sample.followed is not None:
        text += f"; {sample.followed:,} followed to that time"
    risk = numbers.percent(sample.risk)
    return sentence(text) + (f" Overall risk {risk}." if risk else "")


def _left_out(sample: Sample, limits: Limits) -> str:
    lost = sample.rows_read - sample.rows_used
    if not lost:
        return ""
    causes = [f"{name} missing in {rows:,}" for name, rows in sample.missing.items() if rows]
    why = f" ({listing(causes, limits.lines)})" if causes else ""
    return f"Left out: {lost:,} of {sample.rows_read:,}{why}."


def _coding(sample: Sample, limits: Limits) -> str:
    self_evident = sample.coding in (
        {"0": "no event", "1": "event"},
        {"0": "censored", "1": "event"},
    )
    if not sample.coding or sample.groups or (limits.brief and self_evident):
        return ""
    return f"Codes: {listing(f'{code} ({role})' for code, role in sample.coding.items())}."


def _flow(lookup: Lookup, sample: Sample, limits: Limits) -> list[TextTable]:
    training = lookup.record.training
    samples = {"Fitted on": training, "Judged on": sample} if training else {"Number": sample}
    lacking = dict.fromkeys(
        name for each in samples.values() for name, rows in each.missing.items() if rows
    )
    columns, more = first_few([*lacking], limits.lines, "columns with missing values")
    counts = {heading: _counts(lookup, each, [*columns]) for heading, each in samples.items()}
    lines = list(dict.fromkeys(line for steps in counts.values() for line in steps))
    return text_tables(
        "From the rows read to the rows analysed",
        [("Rows", lines)],
        [
            (heading, [numbers.count(steps.get(line, 0)) for line in lines])
            for heading, steps in counts.items()
        ],
        ["A row may lack several columns." if len(columns) > 1 else "", more],
    )


def _counts(lookup: Lookup, sample: Sample, lacking: list[str]) -> dict[str, int]:
    time = lookup.time(sample.horizon)
    by = f" by {time}" if time else ""
    timed = sample.censored is not None
    counts: dict[str, int | None] = {
        "Read": sample.rows_read,
        "Left out": sample.rows_read - sample.rows_used,
        **{f"– lacking {lookup.named(name)}": sample.missing.get(name, 0) for name in lacking},
        "Analysed": sample.rows_used,
        **{f"– in group {name}": rows for name, rows in sample.groups.items()},
        f"– with the event{by}": sample.events,
        "– without it": None
        if timed or sample.events is None
        else sample.rows_used - sample.events,
        f"– with a competing event{by}": sample.competing or None,
        f"– censored before {time}" if time else "– censored": sample.censored,
        f"– followed to {time} without an event": sample.followed,
    }
    return {line: rows for line, rows in counts.items() if rows is not None}
