"""The summary and the report of `sample_size`."""

from riskgain.report import numbers
from riskgain.report.blocks import Block, Paragraph, Section, text_tables
from riskgain.report.content.common import meanings
from riskgain.report.content.limits import Limits
from riskgain.report.content.pictures import pictures
from riskgain.report.lookup import Lookup
from riskgain.report.scenarios import Entry
from riskgain.report.text import counted, in_sentence, listing


def opening(lookup: Lookup, limits: Limits) -> list[Paragraph]:
    """The size that meets every criterion, and what it rests on."""
    entry = _largest(lookup)
    answer = f"{_size(entry)}, are needed to {lookup.settings['purpose']} the model."
    reason = (
        f"That is what it takes to keep {_aim(lookup, entry)}. It assumes {_assumptions(lookup)}."
    )
    return [Paragraph(answer, "answer"), Paragraph(reason)]


def summary(lookup: Lookup, limits: Limits) -> list[Block]:
    """What each criterion asks for."""
    entries = lookup.entries("criteria")
    needed = numbers.count(_largest(lookup)["n"])
    values = [
        ("At most", [numbers.plain(entry["target"]) for entry in entries]),
        ("Patients", [numbers.count(entry["n"]) for entry in entries]),
        ("Events", [numbers.count(entry["events"]) for entry in entries]),
        (f"With {needed} patients", [numbers.fixed(entry["achieved"]) for entry in entries]),
    ]
    labels = [("Criterion", [lookup.label(entry["criterion"]) for entry in entries])]
    return [*text_tables("What each criterion needs", labels, values)]


def sections(lookup: Lookup, limits: Limits) -> list[Section]:
    """The body of the report."""
    explained = meanings(lookup, lookup.record.measures)
    return [
        Section(
            "Sample size", [*summary(lookup, limits), *pictures(lookup, "precision"), *explained]
        )
    ]


def design(lookup: Lookup) -> str:
    """The methods, for a protocol."""
    entries = lookup.entries("criteria")
    aims = listing(_aim(lookup, entry) for entry in entries)
    text = (
        f"The sample size to {lookup.settings['purpose']} the model followed the criteria of Riley "
        f"et al., assuming {_assumptions(lookup)}. Keeping {aims} takes "
        f"{_size(_largest(lookup))}."
    )
    if lookup.settings.get("censored"):
        text += " Patients lost before the horizon were taken to carry no information."
    return text


def _largest(lookup: Lookup) -> Entry:
    return max(lookup.entries("criteria"), key=lambda entry: entry["n"] or 0)


def _size(entry: Entry) -> str:
    return f"{numbers.count(entry['n'])} patients, with {numbers.count(entry['events'])} events"


def _aim(lookup: Lookup, entry: Entry) -> str:
    criterion = in_sentence(lookup.label(entry["criterion"]))
    return f"the {criterion} within {numbers.plain(entry['target'])}"


def _assumptions(lookup: Lookup) -> str:
    given = {name: value for name, value in lookup.settings.items() if value is not None}
    said = []
    if "parameters" in given:
        said.append(counted(given["parameters"], "candidate parameter"))
    if "prevalence" in given:
        said.append(f"an overall risk of {numbers.threshold(given['prevalence'])}")
    if "rate" in given:
        said.append(f"an event rate of {numbers.plain(given['rate'])}")
        said.append(f"a mean follow-up of {numbers.plain(given['follow_up'])}")
        said.append(f"a horizon of {numbers.plain(given['horizon'])}")
    if "auc" in given:
        said.append(f"an AUC of {numbers.plain(given['auc'])}")
    if "r2" in given:
        r2, largest = (numbers.plain(given[name], 3) for name in ("r2", "largest_r2"))
        said.append(f"a Cox–Snell R² of {r2} (of a possible {largest})")
    if "lp" in given:
        mean, sd = map(numbers.plain, given["lp"])
        said.append(f"normal log odds (mean {mean}, SD {sd})")
    if "at" in given:
        said.append(
            f"a threshold of {numbers.threshold(given['at'])} (sensitivity "
            f"{numbers.threshold(given['sensitivity'])}, specificity "
            f"{numbers.threshold(given['specificity'])})"
        )
    if given.get("censored"):
        said.append(f"the loss of {numbers.threshold(given['censored'])} before the horizon")
    return listing(said, 10)
