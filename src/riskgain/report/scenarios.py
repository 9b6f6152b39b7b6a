"""The power table, by scenario and by test."""

from collections.abc import Iterable
from typing import Any

from riskgain.report import numbers
from riskgain.report.lookup import Lookup
from riskgain.report.text import in_sentence

Entry = dict[str, Any]

#: The settings of a scenario, from the likeliest to be a curve's horizontal axis.
SETTINGS = {
    "or_marker": "Marker's odds ratio",
    "n": "Sample size",
    "prevalence": "Prevalence",
    "or_base": "Base odds ratio",
    "auc_base": "Base AUC",
    "correlation": "Correlation",
    "marker_prevalence": "Marker's prevalence",
    "censored": "Share censored",
}


class Scenarios:
    """The simulated scenarios, and which of their settings vary."""

    def __init__(self, lookup: Lookup) -> None:
        self.entries = entries_of(lookup, "power")
        self.varying = [name for name in SETTINGS if len({e[name] for e in self.entries}) > 1]
        self.fixed = [name for name in SETTINGS if name not in self.varying]
        self.scenarios = grouped(self.entries, SETTINGS)
        rated = [entry for entry in self.entries if entry["power"] is not None]
        #: The measures that have a rejection rate, with the likelihood-ratio test first.
        self.tests: list[str] = sorted(
            dict.fromkeys(entry["measure"] for entry in rated), key=lambda name: name != "lr_test"
        )
        #: The rejection rates where the marker is useless.
        self.null = [entry for entry in rated if entry["or_marker"] == 1]

    def of(self, measure: str) -> list[Entry]:
        """A measure's entries."""
        return [entry for entry in self.entries if entry["measure"] == measure]

    @staticmethod
    def describe(entry: Entry, settings: Iterable[str]) -> str:
        """`sample size 500, prevalence 0.1`."""
        return ", ".join(
            f"{in_sentence(SETTINGS[name])} {numbers.plain(entry[name], 9 if name == 'n' else 4)}"
            for name in settings
            if entry[name] is not None
        )


def entries_of(lookup: Lookup, kind: str) -> list[Entry]:
    """A table's entries with every setting: only censored studies have a share censored."""
    return [{"censored": None} | entry for entry in lookup.entries(kind)]


def grouped(entries: Iterable[Entry], settings: Iterable[str]) -> list[list[Entry]]:
    """The entries that share each combination of the settings."""
    names = list(settings)
    groups: dict[tuple[Any, ...], list[Entry]] = {}
    for entry in entries:
        groups.setdefault(tuple(entry[name] for name in names), []).append(entry)
    return list(groups.values())
