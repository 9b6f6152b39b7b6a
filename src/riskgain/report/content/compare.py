"""The summary and the report of `compare` and `from_table`."""

from collections.abc import Sequence

from riskgain.records.parts import parts_of
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section
from riskgain.report.content import estimates, tables
from riskgain.report.content.answer import answer, estimate_in_words, extra_events
from riskgain.report.content.common import asked_for, meanings
from riskgain.report.content.limits import Limits
from riskgain.report.content.pictures import pictures
from riskgain.report.content.slider import sliders
from riskgain.report.content.subgroups import HETEROGENEITY
from riskgain.report.lookup import Lookup

#: What a summary shows under each heading, unless more is asked for.
_LEADING = {
    "Performance": (
        *("vus", "pdi", "auc", "c_harrell", "brier", "calibration_slope", "oe_ratio"),
        *("net_benefit", "youden", "efficiency"),
    ),
    "Reclassification": ("nri", "nri_continuous", "idi", "nri_recalibrated", "idi_recalibrated"),
    "Predictiveness": ("ev", "dn1", "ds1"),
}
#: A measure of any other family is shown by the feature that it belongs to.
_FAMILIES = (
    *("discrimination", "overall", "calibration", "utility", "groups", "tests"),
    *("reclassification", "predictiveness", "association", "prognosis"),
)
_FIGURES = {
    "Performance": ("roc", "auc_over_time", "roc_surface", "calibration", "distribution"),
    "At a risk threshold": ("decision", "decision_gain"),
    "Reclassification": ("reclassification",),
    "Predictiveness": (
        *("predictiveness", "predictiveness_by_outcome", "predictiveness_overlay"),
        "marker_risk",
    ),
}


def opening(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """The answer."""
    if lookup.record.study == "from_table":
        return _published(lookup)
    return answer(lookup, limits)


def _published(lookup: Lookup) -> list[Paragraph]:
    pair = lookup.pairs[0]
    total, events, nonevents = (
        lookup.first(name, pair.model, pair.reference) for name in ("nri", *parts_of("nri"))
    )
    if not (total and events and nonevents):
        return []
    parts = (
        f"Under the new model, {_net(events.estimate, 'events', 'up', 'down')}, and "
        f"{_net(nonevents.estimate, 'non-events', 'down', 'up')}."
    )
    rest = (
        f"The NRI counts events moved up and non-events moved down "
        f"({estimate_in_words(lookup, total)}); "
        f"alone, it does not show that the new model is better. {extra_events(lookup, pair)}"
    )
    return [Paragraph(parts, "answer"), Paragraph(rest.strip())]


def _net(share: float | None, who: str, right: str, wrong: str) -> str:
    if share is None:
        return f"the moves of {who} are not known"
    return f"a net {numbers.percent(abs(share))} of {who} moved {wrong if share < 0 else right}"


def _by_heading(lookup: Lookup) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {heading: [] for heading in _LEADING}
    for measure in lookup.measures:
        if measure.startswith(HETEROGENEITY) or lookup.family(measure) not in _FAMILIES:
            continue
        heading = lookup.family(measure).capitalize()
        found[heading if heading in found else "Performance"].append(measure)
    return found


def summary(lookup: Lookup, limits: Limits) -> list[Block]:
    """The tables that fit a screen."""
    asked = lookup.measures if lookup.record.study == "from_table" else asked_for(lookup)
    blocks: list[Block] = []
    if len(lookup.main_pairs) > limits.pairs:
        named = [name for name in asked if not lookup.is_part(name)]
        blocks += estimates.overview(lookup, limits)
        blocks += estimates.long_table(lookup, limits, "Measures asked for", named)
    else:
        for heading, measures in _by_heading(lookup).items():
            main = [
                lookup.slope if name == "calibration_slope" else name for name in _LEADING[heading]
            ]
            shown = [name for name in lookup.present([*main, *asked]) if name in measures]
            for table in estimates.measure_tables(lookup, limits, heading, shown):
                table.optional = heading != "Performance" and not set(shown) & set(asked)
                blocks.append(table)
    blocks += estimates.tests_table(lookup, limits, "Tests", asked)
    return blocks + tables.group_cuts_table(lookup, limits)


def sections(lookup: Lookup, limits: Limits) -> list[Section]:
    """The body of the report."""
    measures = _by_heading(lookup)
    utility = [name for name in measures["Performance"] if lookup.family(name) == "utility"]
    overall = [name for name in measures["Performance"] if name not in utility]
    cuts = [*tables.group_cuts_table(lookup, limits), *tables.assignment_table(lookup, limits)]
    crossed = tables.reclassification_tables(lookup, limits)
    decisions = _topic(lookup, limits, "At a risk threshold", utility)
    return [
        Section("All models", _overview(lookup, limits)),
        _topic(lookup, limits, "Performance", overall, cuts),
        Section(
            decisions.title,
            [
                *sliders(lookup, limits),
                *estimates.net_benefit_table(lookup, limits),
                *decisions.blocks,
            ],
        ),
        _topic(lookup, limits, "Reclassification", measures["Reclassification"], crossed),
        _topic(lookup, limits, "Predictiveness", measures["Predictiveness"]),
    ]


def _topic(
    lookup: Lookup, limits: Limits, heading: str, measures: list[str], more: Sequence[Block] = ()
) -> Section:
    blocks: list[Block] = [
        *estimates.measure_tables(lookup, limits, heading, measures),
        *more,
        *estimates.tests_table(lookup, limits, f"{heading}: tests", measures),
        *pictures(lookup, *_FIGURES[heading]),
        *meanings(lookup, measures),
    ]
    return Section(heading, blocks)


def _overview(lookup: Lookup, limits: Limits) -> list[Block]:
    count = len(lookup.main_pairs)
    if count < 2:
        return []
    blocks: list[Block] = [*estimates.overview(lookup, limits), *pictures(lookup, "forest")]
    if count > limits.pairs:
        text = f"The tables below cover the first {limits.pairs} of {count} comparisons."
        blocks.append(Paragraph(f"{text} A result saved as CSV or JSON holds them all.", "note"))
    return blocks
