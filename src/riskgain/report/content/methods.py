"""The methods paragraph, its citations, and what reproduces a result."""

import json
from typing import Any

from riskgain.records import ModelInfo
from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section, definitions
from riskgain.report.content import sample_size
from riskgain.report.content.features import FEATURES
from riskgain.report.lookup import Lookup
from riskgain.report.text import clipped, counted, in_sentence, listing, sentence

_KINDS = {
    "risk": "supplied risks",
    "score": "a supplied score",
    "logistic": "logistic regression",
    "cox": "Cox regression with Efron's method for ties",
    "fine_gray": "Fine–Gray regression",
    "cause_specific": "cause-specific Cox regression",
    "ordinal": "proportional-odds regression",
    "multinomial": "multinomial logistic regression",
    "estimator": "a fitted classifier",
}
_DESIGN = {
    "weights": "Rows were weighted by {}.",
    "cluster": "Standard errors allow for clustering by {}.",
}
_DISCOVERY = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate. "
    "J R Stat Soc B 57:289–300."
)
_HOLM = (
    "Holm S (1979). A simple sequentially rejective multiple test procedure. Scand J Stat 6:65–70."
)
_CENSORED_STUDIES = (
    " With censoring, each patient had a constant hazard that gave that risk by the horizon, "
    "patients were lost at random at a constant rate, and the models were Cox regressions."
)
_LONGEST_SETTING = 2000


def closing(lookup: Lookup) -> list[Section]:
    """The last sections of every report."""
    settings = {
        name: _setting(value) for name, value in lookup.settings.items() if value is not None
    }
    reproduce = [
        *definitions("Settings", settings),
        *definitions("Versions", lookup.record.versions),
    ]
    references: list[Block] = [Paragraph(source, "aside") for source in _sources(lookup)]
    return [
        Section("Methods", [Paragraph(_methods(lookup))]),
        Section("References", references),
        Section("Settings and versions", reproduce),
    ]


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
        *(lookup.record.validation.methods if lookup.record.validation else []),
        _outcome(lookup),
        sentence(sample.censoring or "") if sample else "",
        *_options(lookup),
        *(text for feature in FEATURES for text in feature.methods(lookup)),
        _cuts(lookup),
        _recalibration(lookup),
        _verdicts(lookup),
        *_uncertainty(lookup),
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
        kinds = listing(dict.fromkeys(_KINDS[model.kind] for model in models)) or "regression"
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
    verb = "compared" if len(models) > 1 else "assessed"
    return f"We {verb} {listing(map(_model, models))}." if models else ""


def _model(model: ModelInfo) -> str:
    source = "" if model.source == model.name else f": {clipped(model.source, _LONGEST_SETTING)}"
    return f"{model.name} ({_KINDS[model.kind]}{source})"


def _outcome(lookup: Lookup) -> str:
    sample = lookup.record.sample
    if sample is None or sample.horizon is None:
        return ""
    text = f"The outcome was {sample.name} by time {numbers.plain(sample.horizon)}"
    return text + (", with competing events counted as non-events." if sample.competing else ".")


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
    cuts = listing(map(numbers.threshold, lookup.cuts))
    return cuts and f"Risk was cut at {cuts}. {lookup.cuts_caveat}".strip()


def _recalibration(lookup: Lookup) -> str:
    if not any(lookup.family(name) == "predictiveness" for name in lookup.measures):
        return ""
    given = lookup.settings.get("recalibrate") is False
    return f"Predictiveness used the risks {'as given' if given else 'after recalibration'}."


def _uses_holm(lookup: Lookup) -> bool:
    return any(
        pair.basis and not any(map(lookup.is_test, pair.basis))
        for pair in lookup.record.comparisons
    )


def _verdicts(lookup: Lookup) -> str:
    basis = dict.fromkeys(name for pair in lookup.record.comparisons for name in pair.basis)
    tests = listing(in_sentence(lookup.label(name)) for name in basis if lookup.is_test(name))
    others = listing(in_sentence(lookup.label(name)) for name in basis if not lookup.is_test(name))
    said = [f"Nested models were compared by the {tests}."] if tests else []
    if _uses_holm(lookup):
        said.append(f"Conclusions rest on the differences in {others}, with Holm's adjustment.")
    return " ".join(said)


def _uncertainty(lookup: Lookup) -> list[str]:
    labels: dict[str, dict[str, None]] = {}
    for measure in lookup.measures:
        for row in lookup.rows(measure):
            inferred = row.lower is not None or row.p_value is not None
            if row.method and inferred and not lookup.is_part(measure):
                labels.setdefault(row.method, {})[in_sentence(lookup.label(measure))] = None
    uses = [f"{method} ({listing(names, 5)})" for method, names in list(labels.items())[:12]]
    said = (
        [f"The methods for the {lookup.interval}s and p-values were: {'; '.join(uses)}."]
        if uses
        else []
    )
    if resamples := lookup.settings.get("bootstrap"):
        seed = lookup.settings.get("seed")
        seeded = "" if seed is None else f" (seed {seed})"
        said.append(f"The bootstrap drew {counted(resamples, 'resample')}{seeded}.")
    return said


def _sources(lookup: Lookup) -> list[str]:
    sources = {source for info in lookup.record.measures.values() for source in info.sources}
    sources.update(source for feature in FEATURES for source in feature.sources(lookup))
    if lookup.record.validation:
        sources.update(lookup.record.validation.sources)
    used = {
        _DISCOVERY: lookup.record.study == "markers",
        _HOLM: _uses_holm(lookup),
    }
    return sorted(sources | {source for source, applies in used.items() if applies})
