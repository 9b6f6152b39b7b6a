"""What a report says of subgroups."""

from typing import Any

from riskgain.records import Estimate
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Picture, Section, TextTable, text_tables
from riskgain.report.catalogue import FIGURES
from riskgain.report.content import phrases
from riskgain.report.content.cautions import fault
from riskgain.report.content.common import meanings
from riskgain.report.content.estimates import Column, column, footnotes, p_column, tests_table
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.content.pictures import pictures
from riskgain.report.groupings import Division, Member, heterogeneity_test, subgroup_columns
from riskgain.report.lookup import Line, Lookup
from riskgain.report.text import counted, in_sentence, listing

HETEROGENEITY = "heterogeneity_"
_MOST_CURVES = 4
_MOST_IN_A_SUMMARY = 8

Look = dict[str, Any]


def _answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """For whom the gain differs, or the risks are off."""
    if lookup.record.study != "compare" or not lookup.models:
        return []
    divisions = subgroup_columns(lookup)
    if not divisions:
        return [Paragraph("Subgroups were not examined.", "aside")]
    if not any(table.kind == "subgroup_looks" for table in lookup.record.tables):
        return []
    looks = lookup.entries("subgroup_looks")
    names = listing(lookup.named(division.column) for division in divisions)
    if not looks:
        return [Paragraph(f"Whether the subgroups of {names} differ could not be tested.")]
    count = f"{counted(len(looks), 'look')} at the subgroups"
    found = sorted((look for look in looks if look["stands_out"]), key=lambda own: own["p_value"])
    kinds = {
        "gain": [look for look in looks if look["reference"]],
        "accuracy of the risks": [look for look in looks if not look["reference"]],
    }
    quiet = [
        f"the {kind}"
        for kind, own in kinds.items()
        if own and not any(look["stands_out"] for look in own)
    ]
    nothing = f"no difference shows by {names} in {' or in '.join(quiet)}"
    if not found:
        caveat = "" if limits.brief else " Small subgroups can hide a real difference."
        return [Paragraph(f"Allowing for {count}, {nothing}.{caveat}")]
    sentences = _findings(lookup, found, 2 if limits.brief else 6)
    closing = f"This allows for {count}" + (f"; {nothing}." if quiet else ".")
    return [Paragraph(" ".join([*sentences, closing]), "caution")]


def _findings(lookup: Lookup, found: list[Look], most: int) -> list[str]:
    """A sentence for each gain that differs and each subgroup that is off, the surest first."""
    topics: dict[tuple[str | None, ...], list[Look]] = {}
    for look in found:
        if look["reference"]:
            key = (look["column"], look["model"], look["reference"])
        else:
            side = "over" if float(_row(lookup, look, "subgroup")) > 1 else "under"
            key = (look["subgroup"], look["measure"], side)
        topics.setdefault(key, []).append(look)
    shown = list(topics.values())
    sentences = [
        _gain(lookup, own[0]) if own[0]["reference"] else _off(lookup, own) for own in shown[:most]
    ]
    if len(shown) > most:
        sentences.append(f"There are {counted(len(shown) - most, 'more such finding')}.")
    return sentences


def _line(lookup: Lookup, look: Look) -> Line:
    return lookup.main_line(look["measure"])._replace(at=look["at"])


def _row(lookup: Lookup, look: Look, which: str) -> Estimate:
    row = lookup.get(_line(lookup, look), look["model"], look["reference"], look[which])
    return row or Estimate(look["measure"])


def _where(lookup: Lookup, look: Look, which: str) -> str:
    members = (member for own in subgroup_columns(lookup) for member in own.members)
    level = next((member.level for member in members if member.label == look[which]), look[which])
    return f"where {lookup.named(look['column'])} is {level}"


def _gain(lookup: Lookup, look: Look) -> str:
    most, least = (
        f"{numbers.estimate(_row(lookup, look, which), interval=False, signed=True)} "
        + _where(lookup, look, which)
        for which in ("subgroup", "lowest")
    )
    return (
        f"The gain from {phrases.model(lookup, look['model'])} is not the same for everyone: the "
        f"change in {in_sentence(lookup.line_label(_line(lookup, look)))} is {most}, but {least}."
    )


def _off(lookup: Lookup, looks: list[Look]) -> str:
    looks = sorted(looks, key=lambda look: lookup.models.index(look["model"]))
    row, where = _row(lookup, looks[-1], "subgroup"), _where(lookup, looks[-1], "subgroup")
    models = [phrases.model(lookup, look["model"]) for look in looks]
    value = numbers.estimate_in_words(row, lookup.interval)
    if len(models) > 1:
        value += f", for {models[-1]}"
    return f"W{where[1:]}, the risks from {listing(models, 4)} are {fault(row, value)}."


def _counts(members: list[Member]) -> list[Column]:
    return [
        ("Rows", [numbers.count(member.n) for member in members]),
        ("Events", [numbers.count(member.events) for member in members]),
    ]


def _summary(lookup: Lookup, limits: Limits) -> list[TextTable]:
    """One table for all columns: the gain in ranking and in net benefit, and the calibration."""
    divisions = subgroup_columns(lookup)
    if not divisions:
        return []
    every = [member for division in divisions for member in division.members]
    shown, more = first_few(every, _MOST_IN_A_SUMMARY, "subgroups")
    (model, reference), columns = phrases.subjects(lookup, limits.pairs)[0], _counts([*shown])
    short = {"oe_ratio": "O/E", lookup.slope: "Slope"}
    for measure in lookup.present([lookup.ranking, "oe_ratio", lookup.slope, "net_benefit"]):
        line, against = lookup.main_line(measure), None if measure in short else reference
        name = short.get(measure) or lookup.line_label(line).replace("Net benefit", "NB")
        rows = [lookup.get(line, model, against, member.label) for member in shown]
        wide = measure in (lookup.ranking, "oe_ratio")
        name = f"{name} gain" if against else name
        columns.append((name, column(lookup, name, rows, interval=wide, signed=bool(against))[1]))
    heading = lookup.named(divisions[0].column) if len(divisions) == 1 else "Subgroup"
    names = [member.level if len(divisions) == 1 else member.label for member in shown]
    title = f"By subgroup: {model}" + (f" against {reference}" if reference else "")
    return text_tables(f"{title} ({lookup.interval})", [(heading, names)], columns, [more])


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    divisions = subgroup_columns(lookup)
    if not divisions:
        return []
    tests = [name for name in lookup.measures if name.startswith(HETEROGENEITY)]
    measures = lookup.present([lookup.ranking, "brier", "net_benefit", "oe_ratio", lookup.slope])
    blocks: list[Block] = [
        table
        for model, reference in phrases.subjects(lookup, limits.pairs)
        for measure in measures
        for line in [lookup.main_line(measure)]
        for table in _table(lookup, limits, divisions, line, model, reference)
    ]
    blocks += tests_table(lookup, limits, "Subgroups: tests", tests)
    blocks += [*pictures(lookup, "subgroups"), *_more_pictures(lookup), *meanings(lookup, tests)]
    return [Section("Subgroups", blocks)]


def _more_pictures(lookup: Lookup) -> list[Picture]:
    """The forest of O/E; and the calibration of subgroups whose risks are off, or of a few."""
    found = []
    if lookup.rows("oe_ratio"):
        caption = "Observed over expected events in each subgroup. Over 1, the risks are too low."
        found.append(Picture("subgroups", caption, {"measure": "oe_ratio"}))
    off = [
        look["subgroup"]
        for look in lookup.entries("subgroup_looks")
        if look["stands_out"] and not look["reference"]
    ]
    few = lookup.subgroups if len(lookup.subgroups) <= _MOST_CURVES else []
    for label in list(dict.fromkeys([*off, *few]))[:_MOST_CURVES]:
        for name, what in (("calibration", "Calibration"), ("decision", "Decision curves")):
            if FIGURES[name].drawable(lookup.within(label)):
                found.append(Picture(name, f"{what} in the subgroup {label}.", {"subgroup": label}))
    return found


def _table(
    lookup: Lookup,
    limits: Limits,
    divisions: list[Division],
    line: Line,
    model: str,
    reference: str | None,
) -> list[TextTable]:
    """One measure in the subgroups of every column."""
    every = [(division, member) for division in divisions for member in division.members]
    shown, more = first_few(every, limits.rows, "subgroups")
    members = [member for _, member in shown]

    def rows(name: str, against: str | None = None) -> list[Estimate | None]:
        return [lookup.get(line, name, against, member.label) for member in members]

    columns, title = _counts(members), f"{lookup.line_label(line)} by subgroup"
    compared = reference is not None and lookup.family(line.measure) != "calibration"
    if line.measure == "net_benefit" and line.at is not None:
        treat_all = [m.risk and 1 - (1 - m.risk) / (1 - line.at) for m in members]
        columns.append(("Treat all", [numbers.fixed(value) for value in treat_all]))
    for name in filter(None, (reference, model)):
        columns.append(column(lookup, name, rows(name), interval=not compared))
    if compared:
        changes = rows(model, reference)
        columns += [column(lookup, "Difference", changes, signed=True), p_column(changes)]
        title += f": {model} against {reference}"
    labels = [("Subgroup", [member.level for member in members])]
    if len(divisions) > 1:
        labels.insert(0, ("By", [lookup.named(division.column) for division, _ in shown]))
    else:
        labels = [(lookup.named(divisions[0].column), labels[0][1])]
    test = _heterogeneity(lookup, divisions, line, model, reference if compared else None)
    return text_tables(
        title, labels, columns, [more, test, *footnotes(lookup, limits, rows(model))]
    )


def _heterogeneity(
    lookup: Lookup, divisions: list[Division], line: Line, model: str, reference: str | None
) -> str:
    found = [
        f"by {lookup.named(division.column)}, {numbers.p_phrase(test.p_value)}"
        for division in divisions
        if (test := heterogeneity_test(lookup, line, model, reference, division.column))
        and test.p_value is not None
    ]
    what = "the difference" if reference else f"the value for {model}"
    return f"Test of whether {what} varies between subgroups: {'; '.join(found)}." if found else ""


def _methods(lookup: Lookup) -> list[str]:
    names = listing(lookup.named(division.column) for division in subgroup_columns(lookup))
    said = [f"The analysis was repeated in each subgroup of {names}."] if names else []
    if looks := lookup.entries("subgroup_looks"):
        said.append(
            "Differences between subgroups were tested by Wald's method, and statements on "
            f"subgroups allowed for {counted(len(looks), 'comparison')} by Holm's method."
        )
    return said


FEATURE = Feature(answer=_answer, summary=_summary, sections=_sections, methods=_methods)
