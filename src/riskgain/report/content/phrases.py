"""The outcome, the models and the measures as a sentence names them, in the user's words."""

import re

from riskgain.records import Comparison, ModelInfo
from riskgain.report.lookup import Lookup
from riskgain.report.text import counted, in_sentence, listing

_UNNAMED = ("", "event", "outcome", "(array)")
_PLAIN_CODES = ("1", "yes", "true")
_MOST_NAMED = 6


def event(lookup: Lookup) -> str:
    """The outcome's label; or else its column, with the event's code unless that is plain."""
    sample = lookup.record.sample
    if sample is None:
        return ""
    if _is_labelled(lookup):
        return lookup.named(sample.name)
    codes = [code for code, role in sample.coding.items() if role == "event"]
    if len(codes) == 1 and (codes[0].casefold() not in _PLAIN_CODES or len(sample.coding) > 2):
        return f"{sample.name} = {codes[0]}"
    return "" if sample.name in _UNNAMED else sample.name


def _is_labelled(lookup: Lookup) -> bool:
    sample = lookup.record.sample
    return sample is not None and sample.name in (lookup.settings.get("labels") or {})


def period(lookup: Lookup) -> str:
    """`within 10 years` or `by time 5`; empty without a horizon."""
    sample = lookup.record.sample
    if sample is None or sample.horizon is None:
        return ""
    return f"{'within' if lookup.unit else 'by'} {lookup.time(sample.horizon)}"


def outcome(lookup: Lookup) -> str:
    """`death within 10 years`. A column's name may be no noun, so it stands in brackets."""
    name = event(lookup)
    if not _is_labelled(lookup):
        name = f"the outcome ({name})" if name else "the outcome"
    return f"{name} {period(lookup)}".strip()


def model(lookup: Lookup, name: str) -> str:
    """A model's label, or that of the column that holds its predictions, or else its name."""
    info = lookup.info(name)
    if info is None or lookup.named(name) != name:
        return lookup.named(name)
    if info.recalibrates and name.startswith(info.recalibrates):
        return model(lookup, info.recalibrates) + name.removeprefix(info.recalibrates)
    if info.kind in ("risk", "score") and lookup.named(info.source) != info.source:
        return lookup.named(info.source)
    return name


def subjects(lookup: Lookup, most: int) -> list[tuple[str, str | None]]:
    """The first few models with their references; or the only model."""
    pairs: list[tuple[str, str | None]] = [(own.model, own.reference) for own in lookup.main_pairs]
    return pairs[:most] or [(name, None) for name in lookup.models[:1]]


def predictors(lookup: Lookup, columns: list[str]) -> str:
    """`age and sex`. Columns that share a label are named once, and many are counted."""
    names = list(dict.fromkeys(map(lookup.named, columns)))
    return listing(names) if len(names) <= _MOST_NAMED else counted(len(columns), "predictor")


def measure(lookup: Lookup, name: str) -> str:
    """A measure's name in a list within a sentence, where a comma would split it."""
    label, _, variant = in_sentence(lookup.label(name)).partition(", ")
    return f"{label} ({variant})" if variant else label


def addition(lookup: Lookup, pair: Comparison) -> str:
    """`CRP to age and sex`, if the model differs from its reference by new columns alone."""
    new, old = lookup.info(pair.model), lookup.info(pair.reference)
    if not (new and old and old.columns) or new.kind != old.kind:
        return ""
    added = [column for column in new.columns if column not in old.columns]
    if not added or not _only_adds(new, old, added):
        return ""
    base = model(lookup, old.name)
    if base == old.name and not old.recalibrates and len(old.columns) <= _MOST_NAMED:
        base = predictors(lookup, old.columns)
    return f"{chosen_from(lookup, new.name)}{predictors(lookup, added)} to {base}"


def chosen_from(lookup: Lookup, name: str) -> str:
    """What goes before a model's predictors, if it did not keep them all."""
    panels = (entry for entry in lookup.entries("panels") if entry["model"] == name)
    return "a selection from " if any(own["kind"] != "ridge" for own in panels) else ""


def _only_adds(new: ModelInfo, old: ModelInfo, added: list[str]) -> bool:
    """A gain that could come from a new spline of an old column is not the new columns' gain."""
    new_terms, old_terms = _terms(new.source), _terms(old.source)
    names = "|".join(re.escape(column) for column in added)
    # A quoted pattern stands for the columns that it matches.
    brings_new = re.compile(rf"""(?<![\w.])({names})(?![\w.])|["'].*[*?].*["']""", re.IGNORECASE)
    extra = [text for key, text in new_terms.items() if key not in old_terms]
    return old_terms.keys() <= new_terms.keys() and all(map(brings_new.search, extra))


def _terms(formula: str) -> dict[str, str]:
    """The parts between the outermost plus signs, each by its spelling without spaces."""
    terms, depth = [""], 0
    for letter in formula.rpartition("~")[2]:
        if letter in "()":
            depth += 1 if letter == "(" else -1
        if letter == "+" and depth == 0:
            terms.append("")
        else:
            terms[-1] += letter
    return {"".join(term.split()): term for term in terms}
