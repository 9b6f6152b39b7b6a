"""A comparison's other tables: reclassification, and cuts between groups."""

from collections.abc import Sequence
from typing import Any

from riskgain.records import Table
from riskgain.report import numbers
from riskgain.report.blocks import TextTable, text_tables
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.lookup import Lookup

Entries = Sequence[dict[str, Any]]

#: With more categories than this, a crossed table is wider than a page.
_MOST_CATEGORIES = 10
_CRITERIA = {"youden": "Youden's index", "efficiency": "Efficiency", "given": "Given cuts"}


def words(entries: Entries, name: str) -> list[str]:
    """One column of a table's entries, as text."""
    return ["" if entry[name] is None else str(entry[name]) for entry in entries]


def reclassification_tables(lookup: Lookup, limits: Limits) -> list[TextTable]:
    """The events and the non-events, crossed by category as papers print them."""
    return [
        grid
        for pair in lookup.main_pairs[: limits.pairs]
        for table in lookup.tables("reclassification")
        if (table.model, table.reference) == (pair.model, pair.reference)
        for grid in _cross(lookup, table)
    ]


def _cross(lookup: Lookup, table: Table) -> list[TextTable]:
    cells = {(cell["reference_category"], cell["model_category"]): cell for cell in table.dicts()}
    categories = list(dict.fromkeys(old for old, _ in cells))
    if len(categories) > _MOST_CATEGORIES:
        return []
    lines = [(mass, old) for mass in ("events", "nonevents") for old in categories]
    labels = [
        ("Outcome", ["Events" if mass == "events" else "Non-events" for mass, _ in lines]),
        (table.reference or "old", [str(old) for _, old in lines]),
    ]
    masses = [cell[mass] or 0 for cell in cells.values() for mass in ("events", "nonevents")]
    weighted = any(abs(mass - round(mass)) > 1e-6 for mass in masses)
    values = [
        (str(new), [numbers.fixed(cells[old, new][mass], int(weighted)) for mass, old in lines])
        for new in categories
    ]
    notes = [
        f"Rows are categories of {table.reference}, and columns those of {table.model}.",
        _weighted_note(lookup, sum(masses)) if weighted else "",
        "The counts are apparent." if lookup.is_corrected else "",
        lookup.cuts_caveat,
    ]
    title = f"Risk categories: {table.model} against {table.reference}"
    return text_tables(title, labels, values, notes)


def _weighted_note(lookup: Lookup, total: float) -> str:
    """What weighted counts sum to, lest they be read as the population's."""
    sampled = lookup.settings.get("weights") or lookup.settings.get("prevalence")
    summed = f"they sum to the {numbers.count(total)} patients analysed"
    if sampled:
        return f"Counts are weighted to the population's make-up, but {summed}, not to its size."
    return f"Counts are weighted for censoring, and {summed}, the censored included."


def _criteria(entries: Entries) -> list[str]:
    return [_CRITERIA.get(name, name) for name in words(entries, "criterion")]


def group_cuts_table(lookup: Lookup, limits: Limits) -> list[TextTable]:
    """The scores assigned to each outcome group."""
    every = lookup.entries("group_cuts")
    if limits.brief:
        supplied = {model.name for model in lookup.record.models if model.kind == "score"}
        every = [e for e in every if e["criterion"] != "efficiency" and e["model"] in supplied]
    entries, more = first_few(every, limits.rows, "ranges")
    labels = [
        ("Score", words(entries, "model")),
        ("Criterion", _criteria(entries)),
        ("Group", words(entries, "group")),
    ]
    values = [
        ("Scores assigned", [_score_range(entry) for entry in entries]),
        ("Classified correctly", [numbers.percent(entry["fcc"]) for entry in entries]),
    ]
    return text_tables("Cut points between groups", labels, values, [more])


def _score_range(entry: dict[str, Any]) -> str:
    low, high = numbers.plain(entry["from"], 4), numbers.plain(entry["below"], 4)
    if low and high:
        return f"{low} to <{high}"
    return (low and f"≥{low}") or (high and f"<{high}") or ("all" if entry["fcc"] else "none")


def assignment_table(lookup: Lookup, limits: Limits) -> list[TextTable]:
    """The true groups against those that the cut points assign."""
    entries = lookup.entries("group_assignment")
    cells = {
        (entry["model"], entry["criterion"], entry["true"], entry["assigned"]): (
            f"{numbers.count(entry['n'])} ({numbers.percent(entry['share'], 0)})"
        )
        for entry in entries
    }
    groups = list(dict.fromkeys(entry["true"] for entry in entries))
    firsts = [entry for entry in entries if entry["assigned"] == groups[0]]
    lines, more = first_few(firsts, limits.rows, "lines")
    labels = [
        ("Score", words(lines, "model")),
        ("Criterion", _criteria(lines)),
        ("True group", words(lines, "true")),
    ]
    values = [
        (
            f"Assigned {group}",
            [
                cells.get((line["model"], line["criterion"], line["true"], group), "")
                for line in lines
            ],
        )
        for group in groups
    ]
    notes = ["Percentages are of the true group.", more]
    return text_tables("True against assigned group", labels, values, notes)
