"""What cannot go together in `compare`. The manual's table is written from this."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from riskgain.cohort.coding import COMPETING
from riskgain.cohort.outcomes import Groups, Outcome, Survival
from riskgain.cohort.selection import NO_PREVALENCE_WITH_TIMES, Design
from riskgain.errors import InputError
from riskgain.models.learners.fitted import SuppliedModel
from riskgain.models.learners.learner import Learner
from riskgain.models.panel.regression import PanelRegression
from riskgain.models.specification import Specification


class Clash(NamedTuple):
    """Two options, or kinds of outcome or model, that are refused together, unless a third is
    given too."""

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


# The kinds of outcome and of model, in the words of a message.
GROUPS, UNORDERED, TIMED = "groups", "unordered groups", "a time-to-event outcome"
NO_HORIZON, HORIZONS = "follow-up with no horizon", "several horizons"
UNTIMED_COMPETING, CAUSE_SPECIFIC = "competing events with no horizon", "competing='cause-specific'"
RISK, TIMELESS_RISK, SCORE = "a supplied risk", "a column or equation of risks", "a supplied score"
FORMULA, PANEL, LEARNER = "a formula", "lasso(), ridge() or best()", "a learner"

_NEEDS_HORIZON = (
    "Risks need the time that they are for: give horizon= (--horizon). Scores need none."
)
_BINARY = (
    "It compares cases with their controls, so the outcome must be binary. Give the column that "
    "marks the cases; or, to use follow-up, add weights=."
)
_CONDITIONAL = (
    "Matched sets are fitted by conditional logistic regression of plain formulas. Use one, or "
    "give the sampling weights as weights=."
)
_NO_FORMULA = "says how formulas are fitted, and there are none. Leave it out."
_ONE_SCHEME = "Each is a way to validate the models. Give one."
_ALREADY_IMPUTED = "Your own sets are used as they are. Leave one of them out."
_NO_RISKS = (
    "Matching distorts the risks, so only the ranking within sets is judged. Give the sampling "
    "weights as weights=, or the whole cohort."
)

CLASHES = [
    Clash(RISK, GROUPS, "One risk cannot describe several groups. Give it as scores= (--score)."),
    Clash(SCORE, UNORDERED, "A score needs groups in order. Leave out unordered, or use formulas."),
    Clash(
        PANEL,
        GROUPS,
        "It needs a binary or a time-to-event outcome. Use a plain formula, or join the groups "
        "into two.",
    ),
    Clash(
        LEARNER,
        GROUPS,
        "It needs a binary or timed outcome. Use formulas, or supply its held-out predictions as "
        "scores=.",
    ),
    Clash(
        TIMELESS_RISK,
        HORIZONS,
        "Such a risk belongs to one horizon. Give one, or give the columns as scores= (--score).",
    ),
    Clash(RISK, NO_HORIZON, _NEEDS_HORIZON),
    Clash("models", UNTIMED_COMPETING, _NEEDS_HORIZON),
    Clash(
        PANEL,
        CAUSE_SPECIFIC,
        "Markers are chosen for the event's own risk, by Fine–Gray. Leave out competing=.",
    ),
    Clash(
        PANEL,
        "imputed",
        "Each set would choose other markers. Give the rows with their gaps, which are then "
        "filled in each fold.",
    ),
    Clash("prevalence", TIMED, NO_PREVALENCE_WITH_TIMES),
    Clash("matched", TIMED, _BINARY, unless="weights"),
    Clash("matched", GROUPS, _BINARY, unless="weights"),
    Clash("matched", PANEL, _CONDITIONAL, unless="weights"),
    Clash("matched", LEARNER, _CONDITIONAL, unless="weights"),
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
    Dependence("fit_until", ("models",), _NO_FORMULA),
    Dependence("competing", (FORMULA, PANEL), _NO_FORMULA),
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


def options_given(options: Mapping[str, Any], outcome: Outcome) -> set[str]:
    """The names of the options that are not None or empty, and the kind of outcome."""
    given = {name for name, value in options.items() if not _is_blank(value)}
    if isinstance(outcome, Groups):
        given |= {GROUPS, UNORDERED} if outcome.unordered else {GROUPS}
    if isinstance(outcome, Survival):
        given |= {TIMED, NO_HORIZON} if outcome.horizon is None else {TIMED}
        given |= {name for name in ("fit_until", "competing") if getattr(outcome, name) is not None}
        if outcome.competing == "cause-specific":
            given.add(CAUSE_SPECIFIC)
    return given


def kinds_given(models: Sequence[Specification], design: Design) -> Iterator[str]:
    """The kinds of model, and what only the data tell of the outcome."""
    for model in models:
        if isinstance(model, Learner | PanelRegression):
            yield LEARNER if isinstance(model, Learner) else PANEL
        elif model.learns or not model.is_risk:
            yield FORMULA if model.learns else SCORE
        else:
            yield RISK
            if not (isinstance(model, SuppliedModel) and model.model.horizons):
                yield TIMELESS_RISK
            if any(other.learns for other in models):
                yield FORMULA  # The one that recalibrates it.
    if len(design.horizons) > 1:
        yield HORIZONS
    if design.time is not None and not design.horizons and (design.coded.codes == COMPETING).any():
        yield UNTIMED_COMPETING


def refuse_clashes(given: Set[str]) -> None:
    for option, other, reason, unless in CLASHES:
        if {option, other} <= given and unless not in given:
            first = written(option)
            first = first.capitalize() if first.startswith("a ") else first
            raise InputError(f"{first} cannot go with {written(other)}. {reason}")


def refuse_idle_options(given: Set[str]) -> None:
    for option, needs, reason in DEPENDENCES:
        if option in given and given.isdisjoint(needs):
            raise InputError(f"{option}= {reason}")


def written(name: str) -> str:
    """An option or a kind, as a sentence has it."""
    return f"{name}=" if name.isidentifier() and name != GROUPS else name


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, list | tuple | dict) and not value)
