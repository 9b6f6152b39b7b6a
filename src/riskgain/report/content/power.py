"""The summary and the report of `power`."""

from collections.abc import Sequence

from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section, TextTable, text_tables
from riskgain.report.content.common import meanings
from riskgain.report.content.estimates import Column
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.content.pictures import pictures
from riskgain.report.lookup import Lookup
from riskgain.report.scenarios import SETTINGS, Entry, Scenarios, entries_of
from riskgain.report.text import counted, in_sentence, sentence

#: Scenarios side by side in one table.
_ACROSS = 8
_MOST_SCENARIOS = 40
_MOST_DETAILED = 12


def opening(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """The sample size found, or else the power of the first test."""
    plan = Scenarios(lookup)
    sizes = entries_of(lookup, "sample_size")
    if len(sizes) > 1:
        answer, scenarios = _sizes_found(lookup, sizes), _each_size(sizes, limits)
    elif sizes:
        answer, scenarios = _size_found(lookup, sizes[0]), []
    else:
        answer, scenarios = _power_found(lookup, plan), _each_power(plan, limits)
    simulations = lookup.settings.get("simulations")
    runs = f" Each scenario was simulated {counted(simulations, 'time')}." if simulations else ""
    fixed = plan.describe(plan.entries[0], plan.fixed) if plan.entries else ""
    rest = (f"Settings: {fixed}." if fixed else "") + runs
    return [Paragraph(answer, "answer"), *scenarios, Paragraph(rest.strip())]


def _named(lines: list[str], limits: Limits) -> list[Paragraph]:
    """Each scenario's finding: a line for each in a report, and run together in a summary."""
    shown, more = first_few(lines, limits.lines, "scenarios")
    texts = [text for text in (*shown, more) if text]
    return [Paragraph(" ".join(texts))] if limits.brief else [Paragraph(text) for text in texts]


def _each_power(plan: Scenarios, limits: Limits) -> list[Paragraph]:
    entries = [e for test in plan.tests[:1] for e in plan.of(test) if e["power"] is not None]
    if len(entries) < 2:
        return []
    lines = [
        f"With {plan.describe(entry, plan.varying)}: {numbers.percent(entry['power'])} "
        + ("false positives." if entry["or_marker"] == 1 else "power.")
        for entry in sorted(entries, key=lambda entry: entry["or_marker"] == 1)
    ]
    return _named(lines, limits)


def _each_size(sizes: Sequence[Entry], limits: Limits) -> list[Paragraph]:
    lines = [
        f"With {Scenarios.describe(entry, _varying(sizes))}: "
        + ("no size was found." if entry["n"] is None else f"{entry['n']:,} patients.")
        for entry in sizes
    ]
    return _named(lines, limits) if _varying(sizes) else []


def _varying(sizes: Sequence[Entry]) -> list[str]:
    return [name for name in SETTINGS if name != "n" and len({e[name] for e in sizes}) > 1]


def _goal(entry: Entry) -> str:
    if entry["goal"] == "power":
        return f"{numbers.threshold(entry['target'])} power"
    return f"interval width {numbers.plain(entry['target'])}"


def _size_found(lookup: Lookup, entry: Entry) -> str:
    goal = f"{_goal(entry)} ({in_sentence(lookup.label(entry['measure']))})"
    if entry["n"] is None:
        return (
            f"No sample size was found that gives {goal}. {sentence(entry['note'] or '')}".strip()
        )
    events = f" (about {numbers.fixed(entry['events'], 0)} events)" if entry["events"] else ""
    return f"{numbers.count(entry['n'])} patients{events} are needed for {goal}."


def _sizes_found(lookup: Lookup, sizes: Sequence[Entry]) -> str:
    found = [entry["n"] for entry in sizes if entry["n"] is not None]
    if not found:
        return _size_found(lookup, sizes[0])
    goal = f"{_goal(sizes[0])} ({in_sentence(lookup.label(sizes[0]['measure']))})"
    missed = len(sizes) - len(found)
    return (
        f"{numbers.count(min(found))} to {numbers.count(max(found))} patients are needed for "
        f"{goal}, depending on the scenario."
    ) + (f" No size was found for {counted(missed, 'scenario')}." if missed else "")


def _power_found(lookup: Lookup, plan: Scenarios) -> str:
    if not plan.tests:
        return "No test could be applied to the simulated studies."
    test = plan.tests[0]
    entries = [entry for entry in plan.of(test) if entry["power"] is not None]
    real = [entry for entry in entries if entry["or_marker"] != 1]
    rates = [entry["power"] for entry in real or entries]
    extremes = " to ".join(
        dict.fromkeys(numbers.percent(rate) for rate in (min(rates), max(rates)))
    )
    subject = f"The {in_sentence(lookup.label(test))}"
    if not real:
        return f"{subject} finds a useless marker significant in {extremes} of studies."
    where = f", over {len(real):,} scenarios with a real effect" if len(real) > 1 else ""
    return f"{subject} has {extremes} power to detect the marker{where}."


def summary(lookup: Lookup, limits: Limits) -> list[Block]:
    """The sample sizes, and the power of each test in the first scenarios."""
    return [*_sizes(lookup, limits), *_rates(lookup, limits)]


def sections(lookup: Lookup, limits: Limits) -> list[Section]:
    """The body of the report."""
    plan = Scenarios(lookup)
    scenarios, more = first_few(plan.scenarios, _MOST_DETAILED, "scenarios")
    details: list[Block] = [
        grid for entries in scenarios for grid in _detail(lookup, plan, entries)
    ]
    details += [Paragraph(more, "note")] if more else []
    rates: list[Block] = [
        *_rates(lookup, limits),
        *pictures(lookup, "power", "null_rejection"),
    ]
    return [
        Section("Sample size", _sizes(lookup, limits)),
        Section("Power", [*rates, *meanings(lookup, lookup.record.measures)]),
        Section("What the studies would estimate", details),
    ]


def _sizes(lookup: Lookup, limits: Limits) -> list[TextTable]:
    every = entries_of(lookup, "sample_size")
    entries, more = first_few(every, limits.rows, "sample sizes")
    varying = _varying(every)
    labels = [
        ("Measure", [lookup.label(entry["measure"]) for entry in entries]),
        ("Goal", [_goal(entry) for entry in entries]),
    ]
    values = [
        *((SETTINGS[name], [numbers.plain(e[name], 3) for e in entries]) for name in varying),
        ("Patients", [numbers.count(entry["n"]) or "n/a" for entry in entries]),
        ("Events", [numbers.fixed(entry["events"], 0) for entry in entries]),
        ("Achieved", [numbers.fixed(entry["achieved"]) for entry in entries]),
        ("Monte Carlo SE", [numbers.plain(entry["mc_se"], 2) for entry in entries]),
    ]
    return text_tables(
        "Sample size", labels, values, [more, *(entry["note"] or "" for entry in entries)]
    )


def _rates(lookup: Lookup, limits: Limits) -> list[TextTable]:
    plan = Scenarios(lookup)
    limit = _ACROSS if limits.brief else _MOST_SCENARIOS
    scenarios, more_scenarios = first_few(plan.scenarios, limit, "scenarios")
    tests, more_tests = first_few(plan.tests, limits.rows, "tests")
    errors = [entry["mc_se"] for entry in plan.entries if entry["mc_se"] is not None]
    notes = [
        f"Monte Carlo standard errors are at most {numbers.percent(max(errors, default=0))}.",
        "Where the marker's odds ratio is 1, the rate is the type I error." if plan.null else "",
        f"{more_scenarios} {more_tests}".strip(),
    ]
    # The settings that vary head each column: the first as its name, and the rest as rows.
    corner, *labels = [SETTINGS[name] for name in plan.varying] or ["Test"]
    labels += map(lookup.label, tests)
    columns = [_rate_column(plan, tests, entries) for entries in scenarios]
    return [
        grid
        for start in range(0, len(columns), _ACROSS)
        for grid in text_tables(
            "Share of studies in which each test rejects" + (", continued" if start else ""),
            [(corner, labels)],
            columns[start : start + _ACROSS],
            notes,
        )
    ]


def _rate_column(plan: Scenarios, tests: Sequence[str], entries: Sequence[Entry]) -> Column:
    rates = {entry["measure"]: entry["power"] for entry in entries}
    name, *settings = [numbers.plain(entries[0][name], 8) for name in plan.varying] or ["Rejects"]
    return name, settings + [numbers.percent(rates.get(test)) or "n/a" for test in tests]


def _detail(lookup: Lookup, plan: Scenarios, entries: Sequence[Entry]) -> list[TextTable]:
    def cells(name: str, decimals: int = 4) -> list[str]:
        return [numbers.fixed(entry[name], decimals) for entry in entries]

    values = [
        ("Mean", cells("mean")),
        ("Central 95%", [numbers.span(entry["lower"], entry["upper"], 4) for entry in entries]),
        ("SD", cells("sd")),
        ("Mean SE", cells("mean_se")),
        ("Undefined", [numbers.percent(entry["undefined"] or None) for entry in entries]),
        ("Rejects", [numbers.percent(entry["power"]) for entry in entries]),
    ]
    labels = [("Measure", [lookup.label(entry["measure"]) for entry in entries])]
    scenario = plan.describe(entries[0], plan.varying)
    return text_tables("Estimates" + (scenario and f": {scenario}"), labels, values)
