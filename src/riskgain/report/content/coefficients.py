"""The section on the fitted models: each one's terms, its equation, and its splines."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from riskgain.records.saved_fit import SavedFit
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Picture, Section, TextTable, text_tables
from riskgain.report.catalogue import FIGURES
from riskgain.report.content import phrases
from riskgain.report.content.feature import Feature
from riskgain.report.content.limits import Limits, first_few
from riskgain.report.lookup import Lookup
from riskgain.report.text import sentence

Entry = dict[str, Any]

_MOST_MODELS = 10
_MOST_SPLINES = 8
_LONGEST_EQUATION = 20_000
_FROM_PREDICTORS = {
    "cause_specific": "Its risk integrates both hazards over time, so it has no equation; the "
    "saved result predicts for new patients.",
    "ordinal": "The log odds of being in a group or a worse one are this, plus the group's "
    "intercept",
    "multinomial": "Each is the log odds of a group against the first.",
}


def _sections(lookup: Lookup, limits: Limits) -> list[Section]:
    fits = {fit.name: fit for fit in lookup.record.fits if fit.kind != "column"}
    fitted = {entry["model"] for entry in lookup.entries("coefficients")}
    names = [name for name in lookup.models if name in fitted or name in fits]
    shown, more = first_few(names, _MOST_MODELS, "models")
    blocks: list[Block] = []
    for name in shown:
        blocks += _coefficients(lookup, name, fits.get(name), limits)
        if name in fits:
            blocks += [*_equation(lookup, fits[name]), *_baselines(lookup, fits[name], limits)]
    if any(fit.equation for fit in fits.values()):
        blocks.append(Paragraph(_how_to_read(list(fits.values())), "aside"))
    if more:
        blocks.append(Paragraph(more, "aside"))
    blocks += [*_splines(lookup), *_training_tests(lookup, limits)]
    return [Section("Fitted models", blocks)]


def _coefficients(
    lookup: Lookup, name: str, fit: SavedFit | None, limits: Limits
) -> list[TextTable]:
    """Odds or hazard ratios, with one test for each term."""
    entries = [entry for entry in lookup.entries("coefficients") if entry["model"] == name]
    terms = [entry for entry in lookup.entries("terms") if entry["model"] == name]
    terms = [term for term in terms if term["df"]]
    outcomes = list(dict.fromkeys(entry["outcome"] for entry in entries))
    rows = []
    for outcome in outcomes:
        own = [entry for entry in entries if entry["outcome"] == outcome]
        tests = [term for term in terms if term["outcome"] in (outcome, None)]
        # One test covers all the groups of a multinomial model.
        shared_by = len(outcomes) if tests and tests[0]["outcome"] is None else 1
        rows += [[outcome or "", *row] for row in _rows(lookup, own, tests, shared_by, fit)]
    if not rows:
        return []
    shown, more = first_few(rows, limits.rows, "rows")
    kind = "subdistribution hazard ratio" if fit and fit.kind == "fine_gray" else None
    ratio = f"{(kind or entries[0]['ratio_kind']).capitalize()} ({lookup.interval})"
    header = ["Outcome", "Term", "Coefficient", "SE", ratio, "p"]
    columns = list(zip(header, map(list, zip(*shown, strict=True)), strict=True))
    notes = [f"{entry['term']}: {sentence(entry['note'])}" for entry in entries if entry["note"]]
    notes = notes[: limits.lines]
    notes += [f"{t['term']} has knots at {t['knots']}." for t in terms if t["knots"]][
        : limits.lines
    ]
    if any(term["df"] > 1 for term in terms):
        notes.append("A term of several columns has one Wald test of them all.")
    if fit and fit.design and any(len(product) > 1 for product in fit.design.products):
        notes.append(
            "A term that is also in an interaction is shown where its partners are 0, or in their "
            "reference category."
        )
    title = f"Coefficients of {phrases.model(lookup, name)}"
    return text_tables(title, columns[:2], columns[2:], [more, *notes])


def _rows(
    lookup: Lookup, entries: list[Entry], terms: list[Entry], shared_by: int, fit: SavedFit | None
) -> Iterator[list[str]]:
    """A row for each term, and under it one for each of its columns."""
    factors = fit.design.factors if fit and fit.design else []
    curved = [factor.label for factor in factors if factor.knots or factor.degree > 1]
    plain = {f.label: f.arithmetic.strip("`") for f in factors if f.categories or f.label in curved}
    remaining = iter(entries)
    for term in terms:
        own = list(islice(remaining, term["df"] // shared_by))
        label = lookup.named(plain.get(term["term"], term["term"]))
        if not own:
            continue
        is_curve = any(factor in term["term"] for factor in curved)
        if term["df"] == 1 and term["reference"] is None and not is_curve:
            yield [lookup.named(own[0]["term"]), *_cells(own[0])]
            continue
        overall = numbers.p_value(term["p_value"]) or "n/a"
        yield [f"{label} ({term['df']} df)", "", "", "a curve" if is_curve else "", overall]
        if term["reference"] is not None:
            yield [f"{label}: {term['reference']}", "0", "", "1 (reference)", ""]
        for entry in [] if is_curve else own:
            column = entry["term"]
            if term["reference"] is not None:
                column = f"{label}: {column[len(term['term']) + 1 : -1]}"
            yield [column, *_cells(entry)[:-1], ""]
    # A result without tests of its terms shows each column as it is.
    yield from ([lookup.named(entry["term"]), *_cells(entry)] for entry in remaining)


def _cells(entry: Entry) -> list[str]:
    return [
        numbers.plain(entry["coefficient"], 3) or "n/a",
        numbers.plain(entry["se"], 2),
        numbers.with_interval(entry["ratio"], entry["lower"], entry["upper"], 2),
        numbers.p_value(entry["p_value"]),
    ]


def _equation(lookup: Lookup, fit: SavedFit) -> Iterator[Paragraph]:
    name = phrases.model(lookup, fit.name)
    longest = max(map(len, [fit.equation or "", *fit.linear_predictors.values()]))
    if not 0 < longest <= _LONGEST_EQUATION:
        yield Paragraph(f"The equation of {name} is too long to print. The saved result has it.")
    elif fit.equation:
        how = "as supplied" if fit.kind == "equation" else "as fitted"
        yield Paragraph(f"The risk of {phrases.outcome(lookup)} by {name}, {how}, is:")
        yield Paragraph(fit.equation, "equation")
    elif fit.linear_predictors:
        for part, text in fit.linear_predictors.items():
            whose = name if len(fit.linear_predictors) == 1 else f"{name} for {part}"
            yield Paragraph(f"The linear predictor of {whose} is:")
            yield Paragraph(text, "equation")
        meaning = _FROM_PREDICTORS.get(fit.kind)
        if fit.kind == "ordinal":
            pairs = zip(fit.groups[1:], fit.intercepts, strict=False)
            meaning = f"{meaning}: {', '.join(f'{numbers.plain(a, 6)} for {g}' for g, a in pairs)}."
        if meaning:
            yield Paragraph(meaning)


def _baselines(lookup: Lookup, fit: SavedFit, limits: Limits) -> list[TextTable]:
    """The equation holds the last horizon's. The others take its place for an earlier risk."""
    if len(fit.baselines) < 2 or not fit.equation:
        return []
    rows = [
        (lookup.time(horizon), stratum, numbers.plain(math.exp(-sum(causes[0])), 6))
        for horizon, strata in zip(fit.horizons, fit.baselines, strict=False)
        for stratum, causes in zip(fit.strata or [""], strata, strict=False)
    ]
    shown, more = first_few(rows, limits.rows, "rows")
    times, strata, survival = map(list, zip(*shown, strict=True))
    title = f"Baseline survival of {phrases.model(lookup, fit.name)}"
    use = "The risk at each horizon is 1 - S^exp(...), with this S and the same exponent."
    by = ", ".join(lookup.named(factor.label) for factor in fit.design.strata) if fit.design else ""
    labels = [("Horizon", times), (f"Stratum of {by}", strata)]
    return text_tables(title, labels, [("Baseline survival, S", survival)], [use, more])


def _how_to_read(fits: list[SavedFit]) -> str:
    texts = " ".join(fit.equation or "" for fit in fits)
    meanings = {
        "expit(": "expit(x) is 1/(1 + exp(-x))",
        "logit(": "logit(p) is log(p/(1 - p))",
        "cloglog(": "cloglog(p) is log(-log(1 - p))",
        "pmax(": "pmax(a, b) is the larger of a and b",
        "==": "a condition in brackets is 1 if it holds and 0 if not",
    }
    used = ["log is the natural logarithm", *(meanings[key] for key in meanings if key in texts)]
    reading = f"In the equations, {'; '.join(used)}."
    if all(fit.kind == "equation" for fit in fits):
        return reading
    return f"{reading} Rounding the fitted ones moves a risk by about 0.0005 at most."


def _splines(lookup: Lookup) -> list[Picture]:
    """Each predictor's curve once, from the last model that has it."""
    last = {curve.axis: curve.model for curve in lookup.curves("spline")}
    return [
        Picture("spline", FIGURES["spline"].caption, {"model": model, "term": term})
        for term, model in islice(last.items(), _MOST_SPLINES)
        if model and term
    ]


def _training_tests(lookup: Lookup, limits: Limits) -> list[TextTable]:
    entries, more = first_few(lookup.entries("training_tests"), limits.rows, "pairs")
    names = {"lr_test": "Likelihood ratio", "wald_test": "Wald"}
    labels = [
        ("Model", [phrases.model(lookup, entry["model"]) for entry in entries]),
        ("Against", [phrases.model(lookup, entry["reference"]) for entry in entries]),
        ("Test", ["Score" if "score" in e["method"] else names[e["measure"]] for e in entries]),
    ]
    values = [
        ("Chi-square", [numbers.fixed(entry["statistic"], 1) for entry in entries]),
        ("df", [numbers.count(entry["df"]) for entry in entries]),
        ("p", [numbers.p_value(entry["p_value"]) or "n/a" for entry in entries]),
    ]
    note = (
        "It asks whether the added terms carry information there. The verdict is the test data's."
    )
    title = "Nested test in the patients that the models were fitted on"
    return text_tables(title, labels, values, [note, more])


def _summary(lookup: Lookup, limits: Limits) -> list[TextTable]:
    return _training_tests(lookup, limits)


def _methods(lookup: Lookup) -> list[str]:
    designs = [fit.design for fit in lookup.record.fits if fit.design]
    said = []
    if any(factor.knots for design in designs for factor in design.factors):
        said.append(
            "Splines were restricted cubic splines, with the knots given beside each model."
        )
    if any(design.offsets for design in designs):
        said.append("An offset entered its model with a coefficient fixed at 1.")
    if any(design.strata for design in designs):
        said.append("A stratified model had a baseline hazard for each stratum.")
    return said


FEATURE = Feature(summary=_summary, sections=_sections, methods=_methods)
