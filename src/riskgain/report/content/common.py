"""Blocks that every study has."""

from collections.abc import Iterable

from riskgain.report.blocks import Definitions, Paragraph, definitions
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.lookup import Lookup
from riskgain.report.text import listing, without_options

_FIRST_SCREEN_NOTES = 2


def asked_for(lookup: Lookup) -> list[str]:
    """The measures that the user named, which a summary must show."""
    asked = lookup.settings.get("measures") or []
    names = [name.strip() for name in (asked.split(",") if isinstance(asked, str) else asked)]
    if "all" in names:
        return lookup.measures
    # A part is shown beside its total.
    return lookup.present(
        name.rpartition("_")[0] if lookup.is_part(name) else name for name in names
    )


def meanings(lookup: Lookup, measures: Iterable[str]) -> list[Definitions]:
    """One line on each measure."""
    known = lookup.record.measures
    labels: dict[str, list[str]] = {}
    for name in measures:
        if name in known and not lookup.is_part(name):
            labels.setdefault(known[name].meaning, []).append(known[name].label)
    # Variants of a measure share their meaning, which is given once.
    entries = {listing(names, 1 if len(names) > 2 else 2): text for text, names in labels.items()}
    return definitions("What the measures mean", entries)


def notes(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """What the reader must know."""
    shown, more = first_few(lookup.record.notes, limits.notes, "notes")
    return [Paragraph(note, "note") for note in (*shown, more) if note]


def split_notes(lookup: Lookup, limits: Limits) -> tuple[list[Paragraph], list[Paragraph]]:
    """The notes for a report's first screen, and all of them unless it has those in full.

    The first screen takes the leading few, without their advice on options.
    """
    every = lookup.record.notes
    plain = list(filter(None, map(without_options, every)))[:_FIRST_SCREEN_NOTES]
    if plain == every:
        return notes(lookup, limits), []
    first = [Paragraph(text, "note") for text in plain]
    pointer = Paragraph("The section “Notes” has more on this analysis.", "aside")
    return [*first, pointer], notes(lookup, limits)
