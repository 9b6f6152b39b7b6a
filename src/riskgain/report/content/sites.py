"""What a report says of a study of several sites."""

from collections.abc import Sequence

from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Picture, Section, TextTable, text_tables
from riskgain.report.content import phrases
from riskgain.report.content.estimates import column, footnotes
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, evenly_spaced, first_few
from riskgain.report.content.pictures import pictures
from riskgain.report.groupings import Division, OverSites, over_sites, site_column
from riskgain.report.lookup import Line, Lookup
from riskgain.report.text import counted, in_sentence

_SOURCES = [
    "Higgins JPT, Thompson SG, Spiegelhalter DJ (2009). A re-evaluation of random-effects "
    "meta-analysis. Journal of the Royal Statistical Society A 172:137–159.",
    "Snell KIE, Ensor J, Debray TPA, Moons KGM, Riley RD (2018). Meta-analysis of prediction model "
    "performance across multiple studies: which scale helps ensure between-study normality for "
    "the C-statistic and calibration measures? Statistical Methods in Medical Research "
    "27:3505–3522.",
]
# With fewer sites, the range is both wide and itself uncertain.
_FEW_SITES = 5


def _answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """What to expect at a new site."""
    if site_column(lookup) is None:
        return []
    line = lookup.main_line(lookup.ranking)
    measure, sentences, counts = in_sentence(lookup.line_label(line)), [], []
    for model, reference in phrases.subjects(lookup, limits.pairs):
        name = phrases.model(lookup, model)
        gain = over_sites(lookup, line, model, reference) if reference else None
        if gain:
            mean = numbers.estimate_in_words(gain.mean, lookup.interval, signed=True)
            sentences.append(
                f"Over {counted(gain.sites, 'site')}, {name} changes the {measure} by "
                f"{mean.replace(', ', ' (', 1)}); at a new site, expect {_range(gain)}."
            )
        own = over_sites(lookup, line, model, None)
        ratio = over_sites(lookup, lookup.main_line("oe_ratio"), model, None)
        expected = [f"its {measure} to be {_range(own)}"] if own else []
        if ratio:
            expected.append(f"{_range(ratio)} times as many events as it predicts")
        if expected:
            opening = "Expect" if gain else f"When {name} is used at a new site, expect"
            sentences.append(f"{opening} {', and '.join(expected)}.")
        counts += [each.sites for each in (gain, own, ratio) if each]
    if not counts:
        return [Paragraph("Too few sites could be judged to say what to expect at a new one.")]
    if min(counts) < _FEW_SITES:
        sentences.append("So few sites say little of the next.")
    return [Paragraph(" ".join(sentences))]


def _range(pooled: OverSites) -> str:
    row = pooled.new_site
    return numbers.span(row.lower, row.upper, numbers.decimals_of(row))


def _pooled_table(
    lookup: Lookup, limits: Limits, model: str, reference: str | None
) -> list[TextTable]:
    wanted: list[tuple[Line, str, str | None]]
    if limits.brief:
        wanted = [(lookup.main_line(lookup.ranking), model, reference)]
        wanted += [(lookup.main_line(name), model, None) for name in ("oe_ratio", lookup.slope)]
        wanted.append((lookup.main_line("net_benefit"), model, reference))
    else:
        measures = dict.fromkeys(entry["measure"] for entry in lookup.entries("sites"))
        whose = [(reference, None), (model, None), (model, reference)] if reference else []
        wanted = [
            (line, name, against)
            for measure in measures
            for line in evenly_spaced(lookup.lines(measure), 3)
            for name, against in whose or [(model, None)]
        ]
    found = [(each, pooled) for each in wanted if (pooled := over_sites(lookup, *each))]
    pools = [pooled for _, pooled in found]
    labels = [
        (
            "Pooled measure" if limits.brief else "Measure",
            [lookup.line_label(e[0]) for e, _ in found],
        ),
        ("Of", ["difference" if against else name for (_, name, against), _ in found]),
    ]
    values = [
        ("Sites", [numbers.count(pooled.sites) for pooled in pools]),
        column(lookup, "Pooled", [pooled.mean for pooled in pools]),
        ("At a new site", [_range(pooled) for pooled in pools]),
    ]
    if limits.brief:
        note = "The other values are of all patients together, and do not allow for the sites."
        return text_tables("Pooled over sites", labels, values, [note])
    values += [
        ("τ", [numbers.fixed(pooled.tau) for pooled in pools]),
        ("I²", [numbers.percent(pooled.i2, 0) for pooled in pools]),
    ]
    notes = [
        "τ is the standard deviation between sites: of the logit for a model's own AUC or C, and "
        "of the log for O/E. I² is the share of the variation that is not chance.",
        "The other sections describe all patients together, so that large sites count for more, "
        "and their intervals do not allow for the differences between sites.",
        lookup.cuts_caveat,
    ]
    title = f"Pooled over sites: {model}" + (f" against {reference}" if reference else "")
    return text_tables(title, labels, values, notes)


def _each_site(
    lookup: Lookup, limits: Limits, sites: Division, model: str, reference: str | None
) -> list[TextTable]:
    members, more = first_few(sites.members, limits.rows, "sites")
    ranking = lookup.main_line(lookup.ranking)
    wanted: list[tuple[str, Line, str | None]] = [(lookup.line_label(ranking), ranking, None)]
    if reference:
        wanted.append((f"Change from {reference}", ranking, reference))
    wanted += [("O/E", lookup.main_line("oe_ratio"), None)]
    wanted += [("Slope", lookup.main_line(lookup.slope), None)]
    rows = {
        name: [lookup.get(line, model, against, member.label) for member in members]
        for name, line, against in wanted
    }
    columns = [
        ("Rows", [numbers.count(member.n) for member in members]),
        ("Events", [numbers.count(member.events) for member in members]),
        *(column(lookup, name, own) for name, own in rows.items()),
    ]
    labels = [(lookup.named(sites.column), [member.level for member in members])]
    notes = [more, *footnotes(lookup, limits, rows[wanted[0][0]])]
    return text_tables(f"Each site: {model}", labels, columns, notes)


def _summary(lookup: Lookup, limits: Limits) -> Sequence[Block]:
    if site_column(lookup) is None:
        return []
    return _pooled_table(lookup, limits, *phrases.subjects(lookup, 1)[0])


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    if (sites := site_column(lookup)) is None:
        return []
    blocks: list[Block] = []
    for model, reference in phrases.subjects(lookup, limits.pairs):
        blocks += _pooled_table(lookup, limits, model, reference)
        blocks += _each_site(lookup, limits, sites, model, reference)
    blocks += pictures(lookup, "sites")
    if lookup.rows("oe_ratio"):
        caption = "Observed over expected events at each site. Over 1, the risks are too low."
        blocks.append(Picture("sites", caption, {"measure": "oe_ratio"}))
    return [Section("Sites", blocks)]


def _is_pooled(lookup: Lookup) -> bool:
    return any(entry["estimate"] is not None for entry in lookup.entries("sites"))


def _methods(lookup: Lookup) -> list[str]:
    if not _is_pooled(lookup):
        return []
    return [
        "The sites' estimates were pooled by random effects (REML), concordance on the logit "
        "scale and O/E on the log scale, with the larger of the ordinary and the Hartung–Knapp "
        "variance. The range at a new site is the prediction interval."
    ]


FEATURE = Feature(
    answer=_answer,
    summary=_summary,
    sections=_sections,
    methods=_methods,
    sources=lambda lookup: _SOURCES if _is_pooled(lookup) else [],
)
