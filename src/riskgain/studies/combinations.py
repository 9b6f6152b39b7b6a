"""Which of `compare`'s options cannot go together. The manual's table is written from this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from riskgain.errors import InputError


class Clash(NamedTuple):
    """Two options that are refused together, unless a third is given too."""

    option: str
    other: str
    #: Why, and what to do instead.
    reason: str
    unless: str | None = None


class Dependence(NamedTuple):
    """An option that has nothing to act on without one of some others."""

    option: str
    needs: tuple[str, ...]
    reason: str


_ONE_SCHEME = "Each is a way to validate the models. Give one."
_ALREADY_IMPUTED = "Your own sets are used as they are. Leave one of them out."
_NO_RISKS = (
    "Matching distorts the risks, so only the ranking within sets is judged. Give the sampling "
    "weights as weights=, or the whole cohort."
)

CLASHES = [
    Clash("folds", "test_data", _ONE_SCHEME),
    Clash("repeats", "test_data", _ONE_SCHEME),
    Clash("imputed", "auxiliary", _ALREADY_IMPUTED),
    Clash("imputed", "imputations", _ALREADY_IMPUTED),
    Clash("site", "folds", _ONE_SCHEME),
    Clash("site", "repeats", _ONE_SCHEME),
    Clash("site", "test_data", f"{_ONE_SCHEME} For the sites of the test data, use by=."),
    Clash(
        "site",
        "prevalence",
        "One prevalence does not give each site's own risk. Give the sampling weights as weights=.",
    ),
    Clash("matched", "cluster", "The matched sets are the clusters. Leave out cluster=."),
    Clash(
        "matched",
        "prevalence",
        "A prevalence cannot undo the matching. Give the sampling weights as weights=, or leave "
        "it out.",
    ),
    Clash("matched", "site", f"{_NO_RISKS} For each site's ranking, use by=.", unless="weights"),
    Clash("matched", "cuts", _NO_RISKS, unless="weights"),
    Clash("matched", "test_if", _NO_RISKS, unless="weights"),
    Clash("matched", "risk_reduction", _NO_RISKS, unless="weights"),
]

DEPENDENCES = [
    Dependence(
        "origin",
        ("risks", "scores"),
        "describes supplied risks or scores, and there are none. Leave it out.",
    ),
    Dependence(
        "test_data",
        ("models",),
        "evaluates fitted models. Give models=, or pass that table as data.",
    ),
    Dependence(
        "folds", ("models",), "cross-validates fitted models, and there are none. Leave it out."
    ),
    Dependence(
        "repeats", ("models",), "cross-validates fitted models, and there are none. Leave it out."
    ),
]


def refuse_combinations(options: Mapping[str, Any]) -> None:
    """Refuse the first option that cannot apply. One that is None or empty was not given."""
    given = {name for name, value in options.items() if not _is_blank(value)}
    for option, needs, reason in DEPENDENCES:
        if option in given and given.isdisjoint(needs):
            raise InputError(f"{option}= {reason}")
    for option, other, reason, unless in CLASHES:
        if {option, other} <= given and unless not in given:
            raise InputError(f"{option}= cannot go with {other}=. {reason}")


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, list | tuple | dict) and not value)
