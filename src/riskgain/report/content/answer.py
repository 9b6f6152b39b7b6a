"""The answer of a comparison, in sentences. Only a pair's verdict may claim a gain."""

from riskgain.records import Comparison, Estimate
from riskgain.report import numbers
from riskgain.report.blocks import Paragraph
from riskgain.report.content.limits import Limits, evenly_spaced
from riskgain.report.lookup import NOT_CLINICAL, Lookup
from riskgain.report.text import counted, in_sentence, listing, sentence

#: A verdict in a table's cell.
VERDICTS = {
    "gain": "better",
    "loss": "worse",
    "information": "informative, but no gain",
    "mixed": "mixed",
    "unclear": "unclear",
    "same_ranking": "same ranking",
    "identical": "identical",
    "untested": "not tested",
}
_CLAIMS = {
    "gain": "{model} predicts better than {reference}",
    "loss": "{model} predicts worse than {reference}",
    "information": "The larger of {model} and {reference} carries more information, but does not "
    "predict better",
    "mixed": "{model} is better than {reference} in some ways and worse in others",
    "unclear": "There is no clear evidence that {model} predicts better or worse than {reference}",
    "same_ranking": "{model} ranks patients exactly as {reference} does, so it adds no "
    "information and differs only in calibration",
    "identical": "{model} and {reference} give the same predictions",
    "untested": "Whether {model} predicts better than {reference} was not tested",
}


def answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """What a comparison found."""
    if not lookup.pairs:
        return _one_model(lookup)
    if len(lookup.pairs) > limits.pairs:
        return [Paragraph(_tally(lookup), "answer")]
    return [paragraph for pair in lookup.pairs for paragraph in _one_pair(lookup, pair)]


def estimate_in_words(lookup: Lookup, row: Estimate, *, signed: bool = False) -> str:
    """`0.81, 95% CI 0.79 to 0.83`, for a sentence."""
    shown = numbers.estimate(row, apparent=False, signed=signed)
    return shown.replace(" (", f", {lookup.interval} ").removesuffix(")")


def _one_model(lookup: Lookup) -> list[Paragraph]:
    if not lookup.models:
        return []
    name = lookup.models[0]
    found = [
        f"{in_sentence(lookup.line_label(line))} {numbers.estimate(row, apparent=False)}"
        for line in map(lookup.main_line, (lookup.ranking, "brier", "calibration_slope"))
        if (row := lookup.get(line, name)) and row.estimate is not None
    ]
    opening = f"{name} was assessed alone, with no model to compare it with."
    rest = [Paragraph(f"It has {listing(found)}.")] if found else []
    return [Paragraph(opening, "answer"), *rest]


def _one_pair(lookup: Lookup, pair: Comparison) -> list[Paragraph]:
    claim = _CLAIMS[pair.verdict].format(model=pair.model, reference=pair.reference)
    paragraphs = [Paragraph(f"{claim}{_grounds(lookup, pair)}.", "answer")]
    sizes = [reason(lookup, pair)]
    if pair.verdict != "identical":
        sizes += [_ranking_change(lookup, pair), extra_events(lookup, pair)]
    return paragraphs + [Paragraph(text) for text in sizes if text]


def reason(lookup: Lookup, pair: Comparison) -> str:
    """Why a pair was not tested, unless a note already says so."""
    why = pair.why or ""
    return "" if any(why in note for note in lookup.record.notes) else sentence(why)


def _grounds(lookup: Lookup, pair: Comparison) -> str:
    for measure in filter(lookup.is_test, pair.basis):
        row = lookup.first(measure, pair.model, pair.reference)
        if row and row.p_value is not None:
            return f" ({in_sentence(lookup.label(measure))}, {numbers.p_phrase(row.p_value)})"
    sides = [
        f"{word} {listing(in_sentence(lookup.label(name)) for name in dict.fromkeys(measures))}"
        for word, measures in (("better", pair.better), ("worse", pair.worse))
        if measures
    ]
    return f" ({'; '.join(sides)})" if sides else ""


def _ranking_change(lookup: Lookup, pair: Comparison) -> str:
    line = lookup.main_line(lookup.ranking)
    old, new = (lookup.get(line, name) for name in (pair.reference, pair.model))
    change = lookup.get(line, pair.model, pair.reference)
    if not (old and new and change) or None in (old.estimate, new.estimate, change.estimate):
        return ""
    return (
        f"{lookup.line_label(line)} goes from {numbers.fixed(old.estimate)} to "
        f"{numbers.fixed(new.estimate)} ({estimate_in_words(lookup, change, signed=True)})."
    )


def extra_events(lookup: Lookup, pair: Comparison) -> str:
    """The difference in net benefit, as events found in 1,000 patients."""
    rows = [
        row
        for row in lookup.rows_of(pair.model, pair.reference)
        if row.measure == "net_benefit" and row.estimate is not None and row.at is not None
    ]
    if not rows:
        return ""
    found = [
        _per_thousand(row, lookup.interval * (row is rows[0])) for row in evenly_spaced(rows, 3)
    ]
    caveat = f" (these cuts are {NOT_CLINICAL})" if lookup.cuts_caveat else ""
    return (
        f"Extra events found per 1,000 patients at no extra false alarms: {listing(found)}{caveat}."
    )


def _per_thousand(row: Estimate, interval: str) -> str:
    value, lower, upper = map(numbers.per_thousand, (row.estimate, row.lower, row.upper))
    bounds = numbers.span(lower, upper, 1)
    bounds = bounds and f" ({f'{interval} {bounds}'.strip()})"
    where = "a risk threshold of " if interval else ""
    return f"{numbers.fixed(value, 1)}{bounds} at {where}{numbers.threshold(row.at)}"


def _tally(lookup: Lookup) -> str:
    references = {pair.reference for pair in lookup.pairs}
    against = references.pop() if len(references) == 1 else "the model before"
    outcomes = [
        f"{word.capitalize()}: {listing(names, 6)}."
        for verdict, word in VERDICTS.items()
        if (names := [pair.model for pair in lookup.pairs if pair.verdict == verdict])
    ]
    return f"{counted(len(lookup.pairs), 'model')} compared with {against}. {' '.join(outcomes)}"
