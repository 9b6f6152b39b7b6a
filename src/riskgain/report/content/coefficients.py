"""The section on the fitted models."""

from riskgain.report import numbers
from riskgain.report.blocks import Section, TextTable, text_tables
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.content.tables import words
from riskgain.report.lookup import Lookup
from riskgain.report.text import sentence


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    return [Section("Fitted models", _table(lookup, limits))]


def _table(lookup: Lookup, limits: Limits) -> list[TextTable]:
    """Odds or hazard ratios."""
    entries, more = first_few(lookup.entries("coefficients"), limits.rows, "terms")
    kinds = " or ".join(dict.fromkeys(filter(None, words(entries, "ratio_kind")))) or "ratio"
    labels = [(name.capitalize(), words(entries, name)) for name in ("model", "outcome", "term")]
    ratios = [
        numbers.with_interval(entry["ratio"], entry["lower"], entry["upper"], 2)
        for entry in entries
    ]
    values = [
        ("Coefficient", [numbers.plain(entry["coefficient"], 3) or "n/a" for entry in entries]),
        (f"{kinds.capitalize()} ({lookup.interval})", ratios),
        ("p", [numbers.p_value(entry["p_value"]) for entry in entries]),
    ]
    notes = [f"{entry['term']}: {sentence(entry['note'])}" for entry in entries if entry["note"]]
    return text_tables("Coefficients", labels, values, [more, *notes[: limits.lines]])


FEATURE = Feature(sections=_sections)
