"""The items of the TRIPOD+AI checklist that a report answers, and where."""

from collections.abc import Sequence

from riskgain.report.blocks import Paragraph, Picture, Section, TextTable, text_tables
from riskgain.report.lookup import Lookup

SOURCE = (
    "Collins GS, Moons KGM, Dhiman P, et al. (2024). TRIPOD+AI statement: updated guidance for "
    "reporting clinical prediction models that use regression or machine learning methods. "
    "BMJ 385:e078378."
)
_LEAD = (
    "These are the items of the TRIPOD+AI checklist that this report answers, wholly or in part. "
    "The others, such as the setting, eligibility, ethics and limitations, need the authors."
)


def applies(lookup: Lookup) -> bool:
    """Whether the study is one that the checklist is for."""
    return lookup.record.study == "compare"


def checklist(lookup: Lookup, sections: Sequence[Section]) -> list[Section]:
    """The last table of a manuscript. The sections' tables and figures are already numbered."""
    if not applies(lookup):
        return []
    places = {section.title: _place(section) for section in sections}
    items = [
        (number, topic, where)
        for number, topic, titles, answered in _items(lookup, sections)
        if answered and (where := "; ".join(places[title] for title in titles if title in places))
    ]
    numbers, topics, wheres = (list(column) for column in zip(*items, strict=True))
    (table,) = text_tables(
        "TRIPOD+AI items answered", [("Item", numbers), ("Topic", topics)], [("Where", wheres)]
    )
    table.labels = len(table.header)
    return [Section("TRIPOD+AI", [Paragraph(_LEAD), table])]


def _items(
    lookup: Lookup, sections: Sequence[Section]
) -> list[tuple[str, str, tuple[str, ...], bool]]:
    """Each item's number, topic and sections, and whether this study has anything to say on it."""
    record, methods, who = lookup.record, ("Methods",), ("Who was analysed",)
    supplied = any(model.kind in ("risk", "score") for model in record.models)
    fitted = any(model.kind not in ("risk", "score") for model in record.models)
    updated = any(model.recalibrates for model in record.models)
    described = bool(lookup.tables("characteristics"))
    on_size = tuple(
        section.title
        for section in sections
        if any(isinstance(b, Paragraph) and "Riley's criteria" in b.text for b in section.blocks)
    )
    results = ("All models", "Performance", "At a risk threshold", "Subgroups")
    return [
        ("8a", "The outcome and its time horizon", methods, True),
        ("9a", "Selection of predictors", ("Selected markers",), True),
        ("10", "Whether the sample is large enough", on_size, True),
        ("11", "Handling of missing data", ("Missing values", "Methods"), True),
        ("12a", "Use of the data for development and evaluation", methods, fitted),
        ("12b", "Form of the predictors", methods, fitted),
        ("12c", "Type of model, and internal validation", methods, fitted),
        (
            "12d",
            "Handling of heterogeneity between clusters",
            methods,
            bool(lookup.tables("sites")),
        ),
        ("12e", "Measures of performance, and the comparison of models", methods, True),
        ("12f", "Method of model updating", methods, updated),
        ("12g", "Source of the predictions that were evaluated", methods, supplied),
        ("15", "Model output and risk thresholds", methods, bool(lookup.cuts)),
        ("20a", "Flow of participants, outcomes and follow-up", who, True),
        ("20b", "Characteristics of the participants", who, described),
        ("20c", "Development beside evaluation data", who, described and bool(record.training)),
        ("21", "Participants and events in each analysis", who, True),
        ("22", "The full model", ("Fitted models",), True),
        ("23a", "Performance, with confidence intervals", results, True),
        ("23b", "Heterogeneity between clusters", ("Sites",), True),
        ("24", "Results of model updating", ("Recalibration",), True),
    ]


def _place(section: Section) -> str:
    """`Performance (Tables 3–4, Figure 1)`."""
    exhibits = []
    for noun, kind in (("Table", TextTable), ("Figure", Picture)):
        found = [block.number for block in section.blocks if isinstance(block, kind)]
        if found:
            span = f"s {found[0]}–{found[-1]}" if len(found) > 1 else f" {found[0]}"
            exhibits.append(noun + span)
    return f"{section.title} ({', '.join(exhibits)})" if exhibits else section.title
