"""Tables of a comparison's estimates."""

from collections.abc import Iterable, Sequence

from riskgain.records import Comparison, Estimate
from riskgain.records.parts import Part, parts_of
from riskgain.report import numbers
from riskgain.report.blocks import TextTable, text_tables
from riskgain.report.content.answer import VERDICTS, reason
from riskgain.report.content.common import asked_for
from riskgain.report.content.limits import Limits, evenly_spaced, first_few
from riskgain.report.lookup import Line, Lookup
from riskgain.report.text import in_sentence, listing, sentence

Rows = Sequence[Estimate | None]
Column = tuple[str, list[str]]

_MOST_EXTRA_COLUMNS = 4


def measure_tables(
    lookup: Lookup, limits: Limits, title: str, measures: Sequence[str]
) -> list[TextTable]:
    """The measures, for one model alone or for each pair that there is room for."""
    shown = [name for name in measures if not lookup.is_test(name) and not lookup.is_part(name)]
    own = [name for name in shown if any(row.reference is None for row in lookup.rows(name))]
    joint = [name for name in shown if name not in own]
    if not lookup.main_pairs:
        return [
            grid
            for name in lookup.models[:1]
            for grid in _side_by_side(lookup, limits, title, own, name)
        ]
    tables = []
    for pair in lookup.main_pairs[: limits.pairs]:
        name = title if limits.brief else f"{title}: {pair.model} against {pair.reference}"
        tables += _side_by_side(lookup, limits, name, own, pair.model, pair.reference)
        tables += _by_parts(lookup, limits, f"{name}, as a pair" if own else name, joint, pair)
    return tables


def net_benefit_table(lookup: Lookup, limits: Limits) -> list[TextTable]:
    """Each model's net benefit, beside that of treating everyone and of treating no one."""
    lines, notes = _lines(lookup, limits, ["net_benefit"])
    if not any((line.at, line.horizon) in lookup.policies for line in lines):
        return []
    rows = [
        (name, [lookup.policies.get((line.at, line.horizon), {}).get(policy) for line in lines])
        for policy, name in (("treat_all", "Treat all"), ("treat_none", "Treat none"))
    ]
    models, more = first_few(lookup.models, limits.rows, "models")
    for model in models:
        found = (lookup.get(line, model) for line in lines)
        rows.append((model, [row.estimate if row else None for row in found]))
    # A long list of cuts reads down the page, and a long list of models does too.
    cells = [[numbers.fixed(value) or "n/a" for value in values] for _, values in rows]
    policies = [name for name, _ in rows]
    cuts = [lookup.line_label(line).removeprefix("Net benefit at ") for line in lines]
    if len(policies) > len(cuts) + _MOST_EXTRA_COLUMNS:
        labels = [("Policy", policies)]
        values = [(f"At {cut}", list(column)) for cut, *column in zip(cuts, *cells, strict=True)]
    else:
        labels, values = [("Threshold", cuts)], list(zip(policies, cells, strict=True))
    title = "Net benefit, beside treating everyone and no one"
    return text_tables(title, labels, values, [*notes, more, lookup.cuts_caveat])


def _lines(lookup: Lookup, limits: Limits, measures: Iterable[str]) -> tuple[list[Line], list[str]]:
    lines: list[Line] = []
    notes = []
    for measure in measures:
        every = lookup.lines(measure)
        if limits.brief and measure not in (lookup.ranking, *asked_for(lookup)):
            # A summary follows only the ranking through the earlier horizons.
            every = [line for line in every if line.horizon == lookup.main_line(measure).horizon]
        lines += evenly_spaced(every, limits.lines)
        if len(every) > limits.lines:
            notes.append(
                f"{lookup.label(measure)}: {limits.lines} of {len(every)} values are shown."
            )
    return lines, notes


def _side_by_side(
    lookup: Lookup,
    limits: Limits,
    title: str,
    measures: Sequence[str],
    model: str,
    reference: str | None = None,
) -> list[TextTable]:
    supplied = [step.reference for step in lookup.recalibrations if step.model == reference]
    names = [model] if reference is None else [*supplied, reference, model]
    lines, notes = _lines(lookup, limits, measures)
    lines = [line for line in lines if any(lookup.get(line, name) for name in names)]
    own = [[lookup.get(line, name) for line in lines] for name in names]
    changes = [lookup.get(line, model, reference) if reference else None for line in lines]
    intervals = reference is None or not limits.brief
    columns = [
        column(lookup, name, rows, interval=intervals)
        for name, rows in zip(names, own, strict=True)
    ]
    columns += [
        column(lookup, "Difference", changes, signed=True),
        p_column(changes),
    ]
    if supplied and not limits.brief:
        notes.append(f"The difference is {model} less {reference}.")
    notes += footnotes(lookup, limits, [row for rows in (*own, changes) for row in rows])
    if limits.brief:
        notes += _policies(lookup, lines)
    return text_tables(
        title, [("Measure", [lookup.line_label(line) for line in lines])], columns, notes
    )


def _policies(lookup: Lookup, lines: Sequence[Line]) -> list[str]:
    """In a summary, the two policies take a line under the models' net benefit."""
    everyone = [
        numbers.fixed(lookup.policies[line.at, line.horizon]["treat_all"])
        for line in lines
        if line.measure == "net_benefit" and (line.at, line.horizon) in lookup.policies
    ]
    return [f"Net benefit of treat all: {listing(everyone)}; of treat none: 0."] if everyone else []


def _by_parts(
    lookup: Lookup, limits: Limits, title: str, measures: Sequence[str], pair: Comparison
) -> list[TextTable]:
    lines, notes = _lines(lookup, limits, measures)
    lines = [line for line in lines if lookup.get(line, pair.model, pair.reference)]
    events, nonevents, totals = (
        [
            lookup.get(
                line._replace(measure=part.of(line.measure)) if part else line,
                pair.model,
                pair.reference,
            )
            for line in lines
        ]
        for part in (*Part, None)
    )
    has_parts = any(events)
    columns = [
        column(lookup, "Events", events, interval=not limits.brief),
        column(lookup, "Non-events", nonevents, interval=not limits.brief),
        column(
            lookup,
            "Total" if all(events) else "Overall" if has_parts else "Estimate",
            totals,
        ),
        p_column(totals),
    ]
    if has_parts and not limits.brief:
        notes.append("Where there are parts, their sum is not a percentage of people.")
    if any(lookup.family(line.measure) == "reclassification" for line in lines):
        notes.append(_categories(lookup))
    notes += footnotes(lookup, limits, [*totals, *events, *nonevents])
    return text_tables(
        title, [("Measure", [lookup.line_label(line) for line in lines])], columns, notes
    )


def _categories(lookup: Lookup) -> str:
    cuts = listing(map(numbers.threshold, lookup.cuts))
    return cuts and f"Risk categories are cut at {cuts}. {lookup.cuts_caveat}".strip()


def column(
    lookup: Lookup,
    name: str,
    rows: Rows,
    *,
    interval: bool = True,
    signed: bool = False,
) -> Column:
    """Estimates under a heading that names their interval, if they have one."""
    cells = [numbers.estimate(row, interval=interval, signed=signed) for row in rows]
    if interval and any(row and row.lower is not None for row in rows):
        name += f" ({lookup.interval})"
    return name, cells


def p_column(rows: Rows) -> Column:
    """The p-values of the rows."""
    return "p", [numbers.p_value(row.p_value if row else None) for row in rows]


def footnotes(lookup: Lookup, limits: Limits, rows: Rows) -> list[str]:
    """What to know about these rows. A summary says only why an estimate is absent."""
    found = [row for row in rows if row]
    labels: dict[str, dict[str, None]] = {}
    for row in found:
        absent = row.estimate is None and row.statistic is None
        if row.note and (absent or not limits.brief) and not lookup.is_part(row.measure):
            labels.setdefault(row.note, {})[lookup.label(row.measure)] = None
    notes = [f"{listing(names, 4)}: {sentence(note)}" for note, names in labels.items()]
    if limits.brief:
        return notes[:3]
    has_estimates = any(row.estimate is not None for row in found)
    if any(map(numbers.is_corrected, found)):
        notes.insert(0, "Fitted models' values are corrected for optimism.")
    elif has_estimates and lookup.record.validation and not lookup.is_corrected:
        notes.insert(0, lookup.record.validation.standing)
    if any(row.at is not None for row in found):
        notes.insert(0, lookup.cuts_caveat)
    return notes[: limits.lines]


def tests_table(
    lookup: Lookup, limits: Limits, title: str, measures: Sequence[str]
) -> list[TextTable]:
    """Those of the measures that are tests."""
    every = [
        row
        for measure in filter(lookup.is_test, measures)
        for row in lookup.rows(measure)
        if row.subgroup is None
    ]
    rows, more = first_few(every, limits.rows, "tests")
    labels = [
        ("Test", [lookup.line_label(Line.of(row)) for row in rows]),
        ("Model", [row.model or "" for row in rows]),
        ("Against", [row.reference or "" for row in rows]),
    ]
    values = [
        ("Statistic", [numbers.fixed(row.statistic, 2) or "n/a" for row in rows]),
        ("df", [numbers.count(row.df) for row in rows]),
        p_column(rows),
    ]
    return text_tables(title, labels, values, [more, *footnotes(lookup, limits, rows)])


def long_table(
    lookup: Lookup, limits: Limits, title: str, measures: Sequence[str]
) -> list[TextTable]:
    """A line for each row, for measures that many models share."""
    every = [
        row
        for measure in measures
        if not lookup.is_test(measure)
        for name in (measure, *parts_of(measure))
        for row in lookup.rows(name)
        if row.subgroup is None
    ]
    rows, more = first_few(every, limits.rows * len(measures), "estimates")
    labels = [
        ("Measure", [lookup.line_label(Line.of(row)) for row in rows]),
        ("Model", [row.model or "" for row in rows]),
        ("Against", [row.reference or "" for row in rows]),
    ]
    values = [column(lookup, "Estimate", rows), p_column(rows)]
    return text_tables(title, labels, values, [more, *footnotes(lookup, limits, rows)])


def overview(lookup: Lookup, limits: Limits) -> list[TextTable]:
    """Many models at a glance: their own values, then each one's change from its reference."""
    ranking = lookup.ranking
    names, more = first_few(lookup.models, limits.rows, "models")
    lines = [
        lookup.main_line(name)
        for name in (ranking, "brier", "oe_ratio", lookup.slope, "net_benefit")
    ]
    own = {line: [lookup.get(line, name) for name in names] for line in lines}
    columns = [
        column(lookup, lookup.line_label(line), rows, interval=not limits.brief)
        for line, rows in own.items()
    ]
    notes = [more, *footnotes(lookup, limits, [row for rows in own.values() for row in rows])]
    if limits.brief and any(own[lines[-1]]):
        notes += [lookup.cuts_caveat, *_policies(lookup, lines)]
    return text_tables("Each model", [("Model", list(names))], columns, notes) + _changes(
        lookup, limits
    )


def _changes(lookup: Lookup, limits: Limits) -> list[TextTable]:
    pairs, more = first_few(lookup.main_pairs, limits.rows, "comparisons")

    def rows(measure: str) -> Rows:
        line = lookup.main_line(measure)
        return [lookup.get(line, pair.model, pair.reference) for pair in pairs]

    labels = [
        ("Model", [pair.model for pair in pairs]),
        ("Against", [pair.reference for pair in pairs]),
        ("Verdict", [VERDICTS[pair.verdict] for pair in pairs]),
    ]
    measures = [lookup.ranking, *([] if limits.brief else ["brier", "net_benefit"])]
    values = [
        column(
            lookup,
            f"Change in {in_sentence(lookup.line_label(lookup.main_line(measure)))}",
            rows(measure),
            signed=True,
        )
        for measure in measures
    ]
    tests = [lr or wald for lr, wald in zip(rows("lr_test"), rows("wald_test"), strict=True)]
    values.append(("p, nested", p_column(tests)[1]))
    caveat = lookup.cuts_caveat if "net_benefit" in lookup.present(measures) else ""
    reasons = [reason(lookup, pair) for pair in pairs if pair.why][: limits.pairs]
    return text_tables("Each comparison", labels, values, [more, caveat, *reasons])
