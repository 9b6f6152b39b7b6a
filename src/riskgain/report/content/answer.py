"""The answer of a comparison, in sentences that need no statistics. The technical terms follow.

Only a pair's verdict may claim a gain.
"""

from riskgain.records import Comparison, Estimate
from riskgain.report import numbers
from riskgain.report.blocks import Paragraph
from riskgain.report.content import phrases
from riskgain.report.content.cautions import cautions
from riskgain.report.content.limits import Limits, evenly_spaced
from riskgain.report.lookup import NOT_CLINICAL, Lookup
from riskgain.report.text import counted, in_sentence, listing, sentence, without_options

#: A verdict in a table's cell.
VERDICTS = {
    "gain": "better",
    "loss": "worse",
    "information": "informative, but no clear gain",
    "mixed": "mixed",
    "unclear": "unclear",
    "same_ranking": "same ranking",
    "identical": "identical",
    "untested": "not tested",
}
_CLAIMS = {
    "gain": "{model} predicts {outcome} better than {reference}",
    "loss": "{model} predicts {outcome} worse than {reference}",
    "information": "The larger of {model} and {reference} carries more information on {outcome}, "
    "but does not predict better",
    "mixed": "For {outcome}, {model} is better than {reference} in some ways and worse in others",
    "unclear": "There is no clear evidence that {model} predicts {outcome} better or worse than "
    "{reference}",
    "same_ranking": "{model} ranks patients exactly as {reference} does, so it adds no "
    "information on {outcome} and differs only in calibration",
    "identical": "{model} and {reference} give the same predictions of {outcome}",
    "untested": "Whether {model} predicts {outcome} better than {reference} was not tested",
}
_CLAIMS_OF_ADDING = {
    "gain": "Adding {addition} improves the prediction of {outcome}",
    "loss": "Adding {addition} worsens the prediction of {outcome}",
    "information": "Adding {addition} brings information on {outcome}, but does not clearly "
    "improve its prediction",
    "mixed": "Adding {addition} makes the prediction of {outcome} better in some ways and worse "
    "in others",
    "unclear": "There is no clear evidence that adding {addition} improves the prediction of "
    "{outcome}",
    "untested": "Whether adding {addition} improves the prediction of {outcome} was not tested",
}
_ASPECTS = {
    "auc": "the ranking of patients (AUC)",
    "c_harrell": "the ranking of patients (Harrell's C)",
    "brier": "the accuracy of the risks (Brier score)",
}
#: The two patients that a measure of ranking compares, and which should get the higher risk.
_DUELS = {
    "auc": "Of two patients, one with the outcome and one without",
    "c_harrell": "Of two patients, one of whom has the outcome sooner",
}
_LEAST_IN_A_CATEGORY = 20


def answer(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """What a comparison found."""
    pairs = lookup.main_pairs
    if not lookup.models:
        return []
    if not pairs:
        return _one_model(lookup, limits)
    if len(pairs) == 1:
        return _one_pair(lookup, limits, pairs[0])
    rest = [*_plain(_patients(lookup, limits)), *cautions(lookup, limits)]
    if len(pairs) > limits.pairs:
        return [Paragraph(_tally(lookup), "answer"), *rest]
    paragraphs = []
    for pair in pairs:
        paragraphs.append(Paragraph(_headline(lookup, pair), "answer"))
        paragraphs += _plain(_why(lookup, pair), _ranking(lookup, pair), extra_events(lookup, pair))
    return paragraphs + rest


def technical(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """The same answer in the field's terms."""
    pairs = lookup.main_pairs
    if lookup.record.study != "compare" or len(pairs) > limits.pairs:
        return []
    if pairs:
        texts = [_evidence(lookup, pair) for pair in pairs if pair.verdict != "identical"]
    else:
        texts = [_own_values(lookup, name) for name in lookup.models[:1] if not limits.brief]
    first, *others = [text for text in texts if text] or [""]
    if not first:
        return []
    return [Paragraph(f"In technical terms: {' Also, '.join([first, *others])}", "technical")]


def estimate_in_words(lookup: Lookup, row: Estimate, *, signed: bool = False) -> str:
    """`0.81, 95% CI 0.79 to 0.83`, for a sentence."""
    return numbers.estimate_in_words(row, lookup.interval, signed=signed)


def reason(lookup: Lookup, pair: Comparison) -> str:
    """Why a pair was not tested, unless a note already says so."""
    why = pair.why or ""
    return "" if any(why in note for note in lookup.record.notes) else sentence(why)


def _why(lookup: Lookup, pair: Comparison) -> str:
    return without_options(reason(lookup, pair))


def _plain(*sentences: str) -> list[Paragraph]:
    """The sentences as one paragraph, if there are any."""
    text = " ".join(filter(None, sentences))
    return [Paragraph(text)] if text else []


def _patients(lookup: Lookup, limits: Limits) -> str:
    """How many patients the answer rests on. A summary has its own line for that."""
    sample, training = lookup.record.sample, lookup.record.training
    if sample is None or limits.brief:
        return ""
    text = f"This rests on {counted(sample.rows_used, 'patient')}"
    if training:
        text = (
            f"The models were fitted on {counted(training.rows_used, 'patient')} and judged on "
            f"{sample.rows_used:,}"
        )
    if sample.events is None:
        return f"{text}."
    return (
        f"{text}, of whom {sample.events:,} had the outcome {phrases.period(lookup)}".strip() + "."
    )


def _one_model(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    name = lookup.models[0]
    headline = (
        f"{phrases.model(lookup, name)} was assessed alone, with no model to compare it with, as "
        f"a predictor of {phrases.outcome(lookup)}."
    )
    row = lookup.get(lookup.main_line(lookup.ranking), name)
    ranking = ""
    if row and row.estimate is not None and lookup.ranking in _DUELS:
        ranking = (
            f"{_DUELS[lookup.ranking]}, it picks the right one {numbers.percent(row.estimate)} of "
            "the time; a coin would manage 50%."
        )
    facts = _plain(_patients(lookup, limits), _ingredients(lookup, [name]), ranking)
    return [Paragraph(headline, "answer"), *facts, *cautions(lookup, limits)]


def _own_values(lookup: Lookup, name: str) -> str:
    found = [
        f"{in_sentence(lookup.line_label(line))} {numbers.estimate(row)}"
        for line in map(lookup.main_line, (lookup.ranking, "brier", "calibration_slope"))
        if (row := lookup.get(line, name)) and row.estimate is not None
    ]
    return f"{name} has {listing(found)}." if found else ""


def _one_pair(lookup: Lookup, limits: Limits, pair: Comparison) -> list[Paragraph]:
    named = [] if phrases.addition(lookup, pair) else [pair.model, pair.reference]
    paragraphs = [
        Paragraph(_headline(lookup, pair), "answer"),
        *_plain(_why(lookup, pair), _patients(lookup, limits), _ingredients(lookup, named)),
    ]
    if pair.verdict != "identical":
        # A summary's tables and its technical line say the same, and it has one screen.
        paragraphs += [] if limits.brief else _plain(_ranking(lookup, pair))
        paragraphs += _plain(extra_events(lookup, pair))
    if pair.verdict == "gain" and not limits.brief:
        paragraphs += _plain(_who_moves(lookup, pair))
    return paragraphs + cautions(lookup, limits)


def _ingredients(lookup: Lookup, names: list[str]) -> str:
    """What each fitted model predicts from. Of a panel's candidates, that is the chosen ones."""
    panels = {entry["model"] for entry in lookup.entries("panels")}
    kept = {fit.name: fit.columns for fit in lookup.record.fits if fit.name in panels}
    uses = [
        f"{phrases.model(lookup, info.name)} uses {phrases.predictors(lookup, columns)}"
        for info in map(lookup.info, names)
        if info and info.kind not in ("risk", "score") and not info.recalibrates
        if (columns := kept.get(info.name, info.columns)) and columns != [info.name]
    ]
    return f"The model {'; '.join(uses)}." if uses else ""


def _headline(lookup: Lookup, pair: Comparison) -> str:
    addition = phrases.addition(lookup, pair) if pair.verdict in _CLAIMS_OF_ADDING else ""
    model = phrases.model(lookup, pair.model)
    claim = (_CLAIMS_OF_ADDING if addition else _CLAIMS)[pair.verdict].format(
        addition=addition,
        model=model,
        reference=phrases.model(lookup, pair.reference),
        outcome=phrases.outcome(lookup),
    )
    if pair.verdict == "information" and (changes := _what_changes(lookup, pair)):
        claim += f": {changes}" if addition else f": with {model}, {changes}"
    return f"{claim}."


def _what_changes(lookup: Lookup, pair: Comparison) -> str:
    """Which of the ranking and the accuracy improve, where they do not both."""
    better, worse = (
        listing(_ASPECTS.get(name) or f"the {in_sentence(lookup.label(name))}" for name in names)
        for names in (pair.better, pair.worse)
    )
    if better and worse:
        return f"{better} {'improves' if len(pair.better) == 1 else 'improve'}, but not {worse}"
    if worse:
        return f"there is no gain in {worse.replace(') and the', ') or the')}"
    return f"there is a gain in {better} alone" if better else ""


def _ranking(lookup: Lookup, pair: Comparison) -> str:
    line = lookup.main_line(lookup.ranking)
    old, new = (lookup.get(line, name) for name in (pair.reference, pair.model))
    if not (old and new and line.measure in _DUELS) or None in (old.estimate, new.estimate):
        return ""
    if pair.verdict in ("same_ranking", "identical"):
        return ""
    model, reference = (phrases.model(lookup, name) for name in (pair.model, pair.reference))
    if phrases.addition(lookup, pair):
        model, reference = "the new model", "the old one"
    return (
        f"{_DUELS[line.measure]}, {model} picks the right one {numbers.percent(new.estimate)} of "
        f"the time, against {numbers.percent(old.estimate)} for {reference}."
    )


def extra_events(lookup: Lookup, pair: Comparison) -> str:
    """The difference in net benefit, as events found in 1,000 patients."""
    horizon = lookup.main_line("net_benefit").horizon
    rows = [
        row
        for row in lookup.rows_of(pair.model, pair.reference)
        if row.measure == "net_benefit" and row.horizon == horizon
        if row.estimate is not None and row.at is not None
    ]
    if not rows:
        return ""
    first, *others = evenly_spaced(rows, 3)
    extra = numbers.per_thousand_with_interval
    found = [
        f"{extra(first, lookup.interval)} if one acts at a risk of {numbers.threshold(first.at)}",
        *(f"{extra(row)} at {numbers.threshold(row.at)}" for row in others),
    ]
    caveat = f" (these cuts are {NOT_CLINICAL})" if lookup.cuts_caveat else ""
    return (
        f"Extra events found per 1,000 patients at no extra false alarms: {listing(found)}{caveat}."
    )


def _who_moves(lookup: Lookup, pair: Comparison) -> str:
    """The category of the old risk whose patients most often change category."""
    cells = [
        cell
        for table in lookup.tables("reclassification")
        if (table.model, table.reference) == (pair.model, pair.reference)
        for cell in table.dicts()
    ]
    sizes: dict[str, int] = {}
    for cell in cells:
        category = cell["reference_category"]
        sizes[category] = sizes.get(category, 0) + (cell["n"] or 0)
    moved = {
        cell["reference_category"]: cell["row_reclassified"]
        for cell in cells
        if cell["row_reclassified"] and sizes[cell["reference_category"]] >= _LEAST_IN_A_CATEGORY
    }
    if not moved:
        return ""
    category = max(moved, key=lambda name: moved[name])
    return (
        f"It changes most for patients whose risk was put at {category}: "
        f"{numbers.percent(moved[category], 0)} of them move to another risk category."
    )


def _evidence(lookup: Lookup, pair: Comparison) -> str:
    grounds, change = _grounds(lookup, pair), _ranking_change(lookup, pair)
    if pair.verdict in ("gain", "loss"):
        side = "better" if pair.verdict == "gain" else "worse"
        claim = f"{pair.model} predicts {side} than {pair.reference}"
        claim += f" ({grounds})" if grounds else ""
        return f"{claim}; {change}." if change else f"{claim}."
    facts = "; ".join(filter(None, [change, grounds]))
    return f"from {pair.reference} to {pair.model}, {facts}." if facts else ""


def _grounds(lookup: Lookup, pair: Comparison) -> str:
    for measure in filter(lookup.is_test, pair.basis):
        row = lookup.first(measure, pair.model, pair.reference)
        if row and row.p_value is not None:
            return f"{in_sentence(lookup.label(measure))}, {numbers.p_phrase(row.p_value)}"
    return "; ".join(
        f"{word} {listing(in_sentence(lookup.label(name)) for name in dict.fromkeys(measures))}"
        for word, measures in (("better", pair.better), ("worse", pair.worse))
        if measures
    )


def _ranking_change(lookup: Lookup, pair: Comparison) -> str:
    line = lookup.main_line(lookup.ranking)
    old, new = (lookup.get(line, name) for name in (pair.reference, pair.model))
    change = lookup.get(line, pair.model, pair.reference)
    if not (old and new and change) or None in (old.estimate, new.estimate, change.estimate):
        return ""
    return (
        f"{in_sentence(lookup.line_label(line))} goes from {numbers.fixed(old.estimate)} to "
        f"{numbers.fixed(new.estimate)} ({estimate_in_words(lookup, change, signed=True)})"
    )


def _tally(lookup: Lookup) -> str:
    pairs = lookup.main_pairs
    references = {pair.reference for pair in pairs}
    against = phrases.model(lookup, references.pop()) if len(references) == 1 else "a reference"
    outcomes = [
        f"{word.capitalize()}: {listing((phrases.model(lookup, name) for name in names), 6)}."
        for verdict, word in VERDICTS.items()
        if (names := [pair.model for pair in pairs if pair.verdict == verdict])
    ]
    return (
        f"{counted(len(pairs), 'model')} compared with {against}, for {phrases.outcome(lookup)}. "
        + " ".join(outcomes)
    )
