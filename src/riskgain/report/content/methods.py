"""The methods paragraph, its citations, and what reproduces a result."""

import json
from typing import Any

from riskgain.records import Comparison, ModelInfo
from riskgain.report import numbers
from riskgain.report.blocks import Paragraph, Section, definitions
from riskgain.report.content import phrases, sample_size, tripod, uncertainty
from riskgain.report.content.characteristics import median_follow_up
from riskgain.report.content.features import FEATURES
from riskgain.report.lookup import Lookup
from riskgain.report.text import clipped, in_sentence, listing, sentence

_KINDS = {
    "risk": "supplied risks",
    "score": "a supplied score",
    "logistic": "logistic regression",
    "cox": "Cox regression with Efron's method for ties",
    "fine_gray": "Fine–Gray regression",
    "cause_specific": "cause-specific Cox regression",
    "ordinal": "proportional-odds regression",
    "conditional_logistic": "conditional logistic regression within the matched sets",
    "multinomial": "multinomial logistic regression",
    "estimator": "a learning algorithm",
}
_DESIGN = {
    "weights": "Rows were weighted by {}.",
    "cluster": "Standard errors allow for clustering by {}.",
}
_DISCOVERY = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. J R Stat Soc B 57:289–300."
)
_FINE_GRAY = (
    "Fine JP, Gray RJ (1999). A proportional hazards model for the subdistribution of a competing "
    "risk. J Am Stat Assoc 94:496–509."
)
_FOLLOW_UP = (
    "Schemper M, Smith TL (1996). A note on quantifying follow-up in studies of failure time. "
    "Control Clin Trials 17:343–346."
)
_HOLM = (
    "Holm S (1979). A simple sequentially rejective multiple test procedure. Scand J Stat 6:65–70."
)
_CENSORED_STUDIES = (
    " With censoring, each patient had a constant hazard that gave that risk by the horizon, "
    "patients were lost at random at a constant rate, and the models were Cox regressions."
)
_TIMED_KINDS = ("cox", "cause_specific", "fine_gray")
_MOST_COLUMNS = 8
_LONGEST_SETTING = 2000


def sections(lookup: Lookup) -> list[Section]:
    """The methods paragraph and its references."""
    references = [Paragraph(source, "aside") for source in _sources(lookup)]
    return [Section("Methods", [Paragraph(_methods(lookup))]), Section("References", references)]


def settings(lookup: Lookup) -> Section:
    """What reproduces the result."""
    given = {name: _setting(value) for name, value in lookup.settings.items() if value is not None}
    blocks = [*definitions("Settings", given), *definitions("Versions", lookup.record.versions)]
    return Section("Settings and versions", blocks)


def _setting(value: Any) -> str:
    if isinstance(value, dict):
        shown = "; ".join(
            f"{name}: {_setting(item)}" for name, item in value.items() if item is not None
        )
    elif isinstance(value, list | tuple):
        shown = ", ".join(map(_setting, value))
    else:
        shown = value if isinstance(value, str) else json.dumps(value, default=str)
    return clipped(shown, _LONGEST_SETTING)


def _methods(lookup: Lookup) -> str:
    sample = lookup.record.sample
    version = lookup.record.versions.get("riskgain", "")
    sentences = [
        _design(lookup),
        _labels(lookup),
        *_outcome(lookup),
        _fit_until(lookup),
        _missing(lookup),
        *_options(lookup),
        *(lookup.record.validation.methods if lookup.record.validation else []),
        *(text for feature in FEATURES for text in feature.methods(lookup)),
        _measures(lookup),
        sentence(sample.censoring or "") if sample else "",
        _cuts(lookup),
        _recalibration(lookup),
        *_verdicts(lookup),
        *uncertainty.sentences(lookup),
        sentence(f"The analysis used riskgain {version}".strip()),
    ]
    return " ".join(filter(None, sentences))


def _design(lookup: Lookup) -> str:
    study, models = lookup.record.study, lookup.record.models
    if study == "power":
        sides = lookup.settings.get("alternative") or "two-sided"
        per_sd = numbers.plain(lookup.settings.get("per_sd"))
        return (
            "Studies were simulated from a logistic model of a base predictor and a marker"
            + (per_sd and f", with odds ratios given per {per_sd} SD")
            + ". Models with and without the marker were fitted and evaluated on each study, and "
            f"the classical tests were applied to them (alternative: {sides})."
            + ("" if lookup.settings.get("censored") is None else _CENSORED_STUDIES)
        )
    if study == "sample_size":
        return sample_size.design(lookup)
    if study == "markers":
        kinds = listing(dict.fromkeys(_kind(model) for model in models)) or "regression"
        base = lookup.settings.get("base")
        how = f"added to the base model ({_setting(base)})" if base else "taken alone"
        return (
            f"Each marker was {how} in {kinds}, on its own complete rows. False discoveries were "
            "controlled by the method of Benjamini and Hochberg."
        )
    if study == "prognosis":
        return "Each group's probability follows from the prevalences and the likelihood ratios."
    if study == "from_table":
        return "All values were computed from a table of reclassified events and non-events."
    described = (_model(lookup, model) for model in models)
    verb = "compared" if len(models) > 1 else "assessed"
    return f"We {verb} {listing(described, len(models))}." if models else ""


def _kind(model: ModelInfo) -> str:
    return _KINDS.get(model.kind, f"{model.kind.replace('_', ' ')} regression")


def _model(lookup: Lookup, model: ModelInfo) -> str:
    label = phrases.model(lookup, model.name)
    name = model.name if label == model.name or model.recalibrates else f"{model.name}, {label}"
    if model.source in (model.name, "(array)"):
        return f"{name} ({_kind(model)})"
    link = ":" if model.kind in ("risk", "score", "estimator") else " on"
    return f"{name} ({_kind(model)}{link} {model.source})"


def _labels(lookup: Lookup) -> str:
    """What the columns in the formulas stand for."""
    fitted = [model for model in lookup.record.models if model.kind not in ("risk", "score")]
    columns: dict[str, list[str]] = {}
    for column in dict.fromkeys(column for model in fitted for column in model.columns):
        if lookup.named(column) != column:
            columns.setdefault(lookup.named(column), []).append(column)
    meanings = [
        f"{listing(names, len(names))} {'is' if len(names) == 1 else 'are'} {label}"
        for label, names in columns.items()
    ]
    return f"Here {'; '.join(meanings)}." if meanings else ""


def _outcome(lookup: Lookup) -> list[str]:
    sample = lookup.record.sample
    if sample is None or lookup.record.study == "from_table":
        return []
    text = (
        f"The outcome was {phrases.event(lookup) or 'the event'} {phrases.period(lookup)}".strip()
    )
    if sample.groups:
        text += f", in the groups {listing(sample.groups, len(sample.groups))}"
    horizons = lookup.settings.get("horizons") or []
    if len(horizons) > 1:
        text += f", and also at {listing(map(lookup.time, horizons[:-1]), len(horizons))}"
    if sample.competing:
        text += "; a patient with an earlier competing event counted as not having it"
    said = [f"{text}."]
    if median_follow_up(lookup):
        said.append("Median follow-up was estimated by the reverse Kaplan–Meier method.")
    return said


def _fit_until(lookup: Lookup) -> str:
    sample = lookup.record.sample
    timed = any(model.kind in _TIMED_KINDS for model in lookup.record.models)
    if not timed or sample is None or sample.horizon is None:
        return ""
    # Format 1 has no such setting: its fits ran to the end.
    until = lookup.settings.get("fit_until")
    if not isinstance(until, int | float):
        return "The regressions were fitted on all follow-up."
    return f"Follow-up was censored at {lookup.time(until)} before the regressions were fitted."


def _missing(lookup: Lookup) -> str:
    sample, training = lookup.record.sample, lookup.record.training
    if sample is None or lookup.record.study not in ("compare", "prognosis"):
        return ""
    samples = [sample, training] if training else [sample]
    read = sum(each.rows_read for each in samples)
    lost = read - sum(each.rows_used for each in samples)
    imputed = bool(lookup.tables("missing") or lookup.settings.get("imputed"))
    if not lost:
        gaps = any(entry["missing"] for entry in lookup.entries("characteristics"))
        return "" if imputed or gaps else "No patient was left out for a missing value."
    columns = dict.fromkeys(
        lookup.named(name) for each in samples for name, rows in each.missing.items() if rows
    )
    if not columns:
        return ""
    lacked = " or ".join(columns) if len(columns) <= _MOST_COLUMNS else "some value"
    how = "" if imputed else " (complete-case analysis)"
    return f"Of {read:,} patients, we left out {lost:,} who lacked {lacked}{how}."


def _measures(lookup: Lookup) -> str:
    if lookup.record.study not in ("compare", "markers"):
        return ""
    labels = [
        phrases.measure(lookup, name)
        for name in lookup.measures
        if not lookup.is_part(name) and not lookup.is_test(name)
    ]
    return f"The measures were {listing(labels, len(labels))}." if labels else ""


def _options(lookup: Lookup) -> list[str]:
    said = [
        text.format(_setting(lookup.settings[name]))
        for name, text in _DESIGN.items()
        if lookup.settings.get(name)
    ]
    prevalence = lookup.settings.get("prevalence")
    if prevalence and lookup.record.study not in ("power", "sample_size"):
        said.append(f"The population's prevalence was taken to be {_setting(prevalence)}.")
    return said


def _cuts(lookup: Lookup) -> str:
    cutting = ("utility", "reclassification")
    if not lookup.cuts or not any(lookup.family(name) in cutting for name in lookup.measures):
        return ""
    if lookup.record.study == "markers" and not lookup.settings.get("categories"):
        return "Risk was cut at defaults that follow the overall risk in each marker's rows."
    cuts = listing(map(numbers.threshold, lookup.cuts), len(lookup.cuts))
    return f"Risk was cut at {cuts}. {lookup.cuts_caveat}".strip()


def _recalibration(lookup: Lookup) -> str:
    if not any(lookup.family(name) == "predictiveness" for name in lookup.measures):
        return ""
    given = lookup.settings.get("recalibrate") is False
    return f"Predictiveness used the risks {'as given' if given else 'after recalibration'}."


def _uses_holm(lookup: Lookup) -> bool:
    return lookup.record.study == "compare" and any(
        pair.basis and not any(map(lookup.is_test, pair.basis))
        for pair in lookup.record.comparisons
    )


def _uses_fine_gray(lookup: Lookup) -> bool:
    """Under competing risks, the test of nested models is Fine and Gray's, whatever the family."""
    sample = lookup.record.sample
    if lookup.is_first_release or sample is None or not sample.competing:
        return False
    fitted = any(model.kind == "fine_gray" for model in lookup.record.models)
    return fitted or bool(lookup.rows("wald_test"))


def _verdicts(lookup: Lookup) -> list[str]:
    def labels(pairs: list[Comparison], *, tests: bool) -> list[str]:
        basis = dict.fromkeys(name for pair in pairs for name in pair.basis)
        return [in_sentence(lookup.label(name)) for name in basis if lookup.is_test(name) == tests]

    pairs = lookup.record.comparisons if lookup.record.study == "compare" else []
    nested = [pair for pair in pairs if any(map(lookup.is_test, pair.basis))]
    said = []
    if lookup.record.study == "markers" and _uses_fine_gray(lookup):
        said.append("Markers were tested in a Fine–Gray model, with a robust variance.")
    if nested:
        methods = {row.method or "" for name in nested[0].basis for row in lookup.rows(name)}
        text = f"Nested models were compared by the {listing(labels(nested, tests=True))}"
        if _uses_fine_gray(lookup):
            text += " of the added terms in a Fine–Gray model"
        if any("sandwich" in method or "robust" in method for method in methods):
            text += ", with a robust variance"
        said.append(f"{text}.")
        # The first release asked less of a gain.
        if not lookup.is_first_release:
            said.append(
                "A gain was claimed only if that test was significant and the differences in "
                "discrimination and in the Brier score, where estimated, favoured the larger model."
            )
    if _uses_holm(lookup):
        others = [pair for pair in pairs if pair not in nested]
        whose = "Other comparisons" if nested else "Conclusions"
        differences = listing(labels(others, tests=False))
        said.append(f"{whose} rested on the differences in {differences}, with Holm's adjustment.")
    return said


def _sources(lookup: Lookup) -> list[str]:
    sources = {source for info in lookup.record.measures.values() for source in info.sources}
    sources.update(source for feature in FEATURES for source in feature.sources(lookup))
    if lookup.record.validation:
        sources.update(lookup.record.validation.sources)
    used = {
        _DISCOVERY: lookup.record.study == "markers",
        _FINE_GRAY: _uses_fine_gray(lookup),
        _FOLLOW_UP: bool(median_follow_up(lookup)),
        _HOLM: _uses_holm(lookup),
        tripod.SOURCE: tripod.applies(lookup),
    }
    sources.update(source for source, applies in used.items() if applies)
    # An old result may hold a shorter form of a citation. The longest of each is kept.
    by_paper = {source[: source.find(").") + 25]: source for source in sorted(sources, key=len)}
    return sorted(by_paper.values())
