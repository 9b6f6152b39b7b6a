"""The markers that a lasso or `best` chose, and how stable that choice is."""

from typing import Any

from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section, text_tables
from riskgain.report.content import markers, phrases
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.content.tables import words
from riskgain.report.lookup import Lookup
from riskgain.report.text import listing

Entry = dict[str, Any]

_MOST_NAMED = 5
# A marker that this share of the folds chose would probably be chosen again.
_STABLE = 0.8
_SOURCES = {
    "lasso": "Tibshirani R (1996). Regression shrinkage and selection via the lasso. J R Stat "
    "Soc B 58:267–288.",
    "elastic net": "Zou H, Hastie T (2005). Regularization and variable selection via the elastic "
    "net. J R Stat Soc B 67:301–320.",
}


def _markers_of(lookup: Lookup, panel: Entry) -> list[Entry]:
    return [entry for entry in lookup.entries("selection") if entry["model"] == panel["model"]]


def _method(panel: Entry) -> str:
    return {None: "best", 0: "ridge", 1: "lasso"}.get(panel["alpha"], "elastic net")


def _answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    return [Paragraph(_choice(lookup, own)) for own in lookup.entries("panels")[: limits.pairs]]


def _choice(lookup: Lookup, panel: Entry) -> str:
    name, offered = phrases.model(lookup, panel["model"]), f"{panel['candidates']:,} markers"
    chosen = [entry for entry in _markers_of(lookup, panel) if entry["chosen"]]
    if not chosen:
        return f"Fitted to all the patients, {name} kept none of its {offered}."
    if _method(panel) == "ridge":
        return f"In {name}, all {offered} are kept, with their effects shrunk."
    named = listing((lookup.named(entry["marker"]) for entry in chosen), _MOST_NAMED)
    said = f"Of {offered}, {name} chose {len(chosen):,}: {named}."
    if not panel["folds"]:
        return said
    stable = sum(entry["share"] >= _STABLE for entry in chosen)
    which = f"{stable} of them" if stable else "none of them"
    if stable == len(chosen):
        which = "it" if stable == 1 else "each"
    return f"{said} At least {_STABLE:.0%} of the folds also chose {which}."


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    panels = lookup.entries("panels")
    if not panels:
        return []
    blocks: list[Block] = [
        Paragraph(
            "These are the markers of the model fitted to all the patients. Another sample would "
            "choose a somewhat different set, and a marker that few folds chose may be there by "
            "chance. Markers that are alike stand in for each other, so being left out does not "
            "show that a marker is useless. The coefficients have no intervals or p-values, which "
            "would ignore the choosing."
        )
    ]
    for panel in panels:
        blocks += [Paragraph(_choice(lookup, panel)), *_table(lookup, limits, panel)]
    return [Section("Selected markers", blocks)]


def _table(lookup: Lookup, limits: Limits, panel: Entry) -> list[Any]:
    shown = [own for own in _markers_of(lookup, panel) if own["chosen"] or own["share"] >= 0.5]
    entries, more = first_few(shown, limits.rows, "markers")
    values = [
        ("In the model", ["yes" if entry["chosen"] else "no" for entry in entries]),
        ("Coefficient per SD", [numbers.fixed(own["coefficient_per_sd"]) for own in entries]),
    ]
    notes = [more]
    if panel["folds"]:
        values.append(("Folds that chose it", [f"{entry['share']:.0%}" for entry in entries]))
        sizes = " to ".join(dict.fromkeys(f"{panel[end]:,}" for end in ("fewest", "most")))
        notes.append(f"Markers chosen in each of the {panel['folds']} folds: {sizes}.")
    labels = [("Marker", [lookup.named(name) for name in words(entries, "marker")])]
    return text_tables(f"Markers of {panel['model']}", labels, values, notes)


def _methods(lookup: Lookup) -> list[str]:
    return [*map(_described, lookup.entries("panels")), *markers.follow_up(lookup)]


def _described(panel: Entry) -> str:
    method, offered = _method(panel), f"{panel['candidates']:,} markers"
    again = " This was repeated within each training fold." if panel["folds"] else ""
    if method == "best":
        return (
            f"For {panel['model']}, the {panel['chosen']} of {offered} with the best score tests "
            f"given the other terms were fitted without a penalty.{again}"
        )
    kind = f"an elastic-net (α = {panel['alpha']:g})" if method == "elastic net" else f"a {method}"
    how = "chosen by inner cross-validation" if panel["tuned"] else "fixed beforehand"
    size = "" if panel["penalty"] is None else f" ({panel['penalty']:.3g})"
    return (
        f"For {panel['model']}, {offered} were standardised and given {kind} penalty{size}, "
        f"{how}; other terms were not penalised.{again}"
    )


def _sources(lookup: Lookup) -> list[str]:
    methods = dict.fromkeys(map(_method, lookup.entries("panels")))
    return [_SOURCES[method] for method in methods if method in _SOURCES]


FEATURE = Feature(answer=_answer, sections=_sections, methods=_methods, sources=_sources)
