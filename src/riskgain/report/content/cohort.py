"""Who was analysed and who was left out."""

from riskgain.records import Sample
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, TextTable, text_tables
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.text import counted, listing, sentence


def describe(sample: Sample | None, limits: Limits) -> list[Block]:
    """The cohort in a paragraph, and where there is room, in a table."""
    if sample is None:
        return []
    sentences = [_analysed(sample), _outcomes(sample), _left_out(sample), _coding(sample, limits)]
    if not limits.brief or sample.censored:
        sentences.append(sentence(sample.censoring or ""))
    paragraph = Paragraph(" ".join(filter(None, sentences)))
    return [paragraph] if limits.brief else [paragraph, *_flow(sample, limits)]


def _analysed(sample: Sample) -> str:
    clusters = f" in {counted(sample.clusters, 'cluster')}" if sample.clusters else ""
    outcome = "" if sample.name in ("", "event", "outcome") else f", outcome {sample.name}"
    return f"Analysed: {counted(sample.rows_used, 'row')}{clusters}{outcome}."


def _outcomes(sample: Sample) -> str:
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
        text = f"Before time {numbers.plain(sample.horizon)}: {text}"
    if sample.followed is not None:
        text += f"; {sample.followed:,} followed to that time"
    risk = numbers.percent(sample.risk)
    return sentence(text) + (risk and f" Overall risk {risk}.")


def _left_out(sample: Sample) -> str:
    lost = sample.rows_read - sample.rows_used
    if not lost:
        return ""
    causes = listing(f"{name} missing in {rows:,}" for name, rows in sample.missing.items() if rows)
    return f"Left out: {lost:,} of {sample.rows_read:,}{f' ({causes})' if causes else ''}."


def _coding(sample: Sample, limits: Limits) -> str:
    self_evident = len(sample.coding) <= 2 and sample.coding.get("1") == "event"
    if not sample.coding or sample.groups or (limits.brief and self_evident):
        return ""
    return f"Codes: {listing(f'{code} ({role})' for code, role in sample.coding.items())}."


def _flow(sample: Sample, limits: Limits) -> list[TextTable]:
    before = "" if sample.horizon is None else f" before time {numbers.plain(sample.horizon)}"
    missing, more = first_few(
        [*sample.missing.items()], limits.lines, "columns with missing values"
    )
    counts: list[tuple[str, int | None]] = [
        ("Read", sample.rows_read),
        ("Left out", sample.rows_read - sample.rows_used),
        *((f"Missing {name}", rows) for name, rows in missing if rows),
        ("Analysed", sample.rows_used),
        *((f"Group {name}", rows) for name, rows in sample.groups.items()),
        (f"Events{before}", sample.events),
        (f"Competing events{before}", sample.competing or None),
        (f"Censored{before}", sample.censored),
        (f"Followed to time {numbers.plain(sample.horizon)}", sample.followed),
    ]
    known = [(name, rows) for name, rows in counts if rows is not None]
    return text_tables(
        "Rows analysed and left out",
        [("Rows", [name for name, _ in known])],
        [("Number", [numbers.count(rows) for _, rows in known])],
        ["A row may lack several columns." if len(missing) > 1 else "", more],
    )
