"""What each threshold would mean in practice."""

from math import isclose

from riskgain.records import Curve
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Slider, TextTable, text_tables
from riskgain.report.content.limits import Limits, evenly_spaced
from riskgain.report.lookup import Lookup

_MOST_STOPS = 120
_MOVES = {
    "events_up": "Events newly flagged",
    "events_down": "Events no longer flagged",
    "nonevents_up": "Non-events newly flagged",
    "nonevents_down": "Non-events no longer flagged",
}


def sliders(lookup: Lookup, limits: Limits) -> list[Block]:
    """A slider for each pair that there is room for, or for one model alone."""
    own = {curve.model: curve for curve in lookup.curves("decision")}
    gains = {(gain.model, gain.reference): gain for gain in lookup.curves("decision_gain")}
    found = [
        _slider(lookup, [own[pair.reference], own[pair.model]], gains[pair.model, pair.reference])
        for pair in lookup.main_pairs[: limits.pairs]
        if (pair.model, pair.reference) in gains and pair.reference in own and pair.model in own
    ] or [_slider(lookup, [curve], None) for curve in list(own.values())[:1]]
    usable = [slider for slider in found if slider.grids]
    lead = Paragraph(
        "A patient is flagged when the predicted risk is at or above the threshold, the "
        "risk at which one would act. Net benefit is the events found, less the false alarms "
        "weighted by the odds of that threshold."
    )
    return [lead, *usable] if usable else []


def _slider(lookup: Lookup, curves: list[Curve], gain: Curve | None) -> Slider:
    thresholds = [cut for cut in curves[-1].series["threshold"] if cut is not None]
    at_cuts = [
        at for at in thresholds if any(isclose(at, cut, rel_tol=1e-5) for cut in lookup.cuts)
    ]
    # One stop for each label, and that is the study's own cut wherever there is one.
    by_label = {numbers.threshold(at): at for at in evenly_spaced(thresholds, _MOST_STOPS)}
    for label in map(numbers.threshold, at_cuts):
        by_label.pop(label, None)
    stops = sorted([*by_label.values(), *at_cuts])
    tables = {cut: grid for cut in stops for grid in _table(lookup, curves, gain, cut)}
    cuts = list(tables)
    wanted = lookup.main_line("net_benefit").at or 0.1
    start = min(range(len(cuts)), key=lambda stop: abs(cuts[stop] - wanted), default=0)
    return Slider([numbers.threshold(cut) for cut in cuts], list(tables.values()), start)


def _at(curve: Curve, series: str, cut: float) -> float | None:
    thresholds, values = curve.series["threshold"], curve.series.get(series)
    return values[thresholds.index(cut)] if values and cut in thresholds else None


def _table(lookup: Lookup, curves: list[Curve], gain: Curve | None, cut: float) -> list[TextTable]:
    labels = ["Sensitivity", "Specificity", "Net benefit per 1,000"]
    columns = [(curve.model or "", _own(curve, cut)) for curve in curves]
    notes = []
    if gain is not None:
        labels += [f"Extra events found per 1,000 ({lookup.interval})"]
        labels += [f"{label}, per 1,000" for label in _MOVES.values()]
        columns[0][1].extend([""] * (len(labels) - 3))
        columns[1][1].extend(_changes(gain, cut))
        apparent = (
            "; the four counts of who changes side are apparent" if lookup.is_corrected else ""
        )
        notes.append(
            f"Per 1,000 means in 1,000 patients. The last five lines compare {gain.model} with "
            f"{gain.reference}{apparent}."
        )
    names = " against ".join(curve.model or "" for curve in reversed(curves))
    return text_tables(f"At this threshold: {names}", [("Measure", labels)], columns, notes)


def _own(curve: Curve, cut: float) -> list[str]:
    return [
        numbers.percent(_at(curve, "sensitivity", cut)) or "n/a",
        numbers.percent(_at(curve, "specificity", cut)) or "n/a",
        numbers.fixed(numbers.per_thousand(_at(curve, "net_benefit", cut)), 1) or "n/a",
    ]


def _changes(gain: Curve, cut: float) -> list[str]:
    value, lower, upper, *moves = (
        numbers.per_thousand(_at(gain, series, cut))
        for series in ("difference", "lower", "upper", *_MOVES)
    )
    bounds = numbers.span(lower, upper, 1)
    extra = numbers.fixed(value, 1, signed=True) + (bounds and f" ({bounds})")
    return [extra or "n/a", *(numbers.fixed(move, 1) or "n/a" for move in moves)]
