"""`sample_size`: how many patients does it take to develop a model, or to validate one?"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from riskgain.cohort import checks
from riskgain.errors import InputError
from riskgain.planning import riley
from riskgain.planning.riley import Criterion, LogOdds, Proportion, Rate
from riskgain.results.result import Result
from riskgain.results.sample_size import sample_size_record
from riskgain.studies.setup import inputs

_OPTIONS = {
    "develop": ("parameters", "r2", "rate", "follow_up", "horizon"),
    "validate": ("lp", "widths", "at", "sensitivity", "specificity"),
}
# Past these the sizes mean nothing, and the arithmetic loses its digits.
_RAREST = 1e-6
_WEAKEST_R2 = 1e-9
_AUCS = (0.501, 0.999)
_NARROWEST = 1e-4
_WIDEST = {"oe_ratio": 10, "auc": 0.5, "calibration_slope": 10, "net_benefit": 2}


def sample_size(
    purpose: Literal["develop", "validate"],
    *,
    prevalence: float | None = None,
    auc: float | None = None,
    censored: float | None = None,
    parameters: int | None = None,
    r2: float | None = None,
    rate: float | None = None,
    follow_up: float | None = None,
    horizon: float | None = None,
    lp: Sequence[float] | None = None,
    widths: Mapping[str, float] | None = None,
    at: float | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
) -> Result:
    """The patients needed to develop or to validate a model, by the criteria of Riley et al.

    Args:
        purpose: "develop" a new model, or "validate" one that exists.
        prevalence: The overall risk; for a censored outcome, the risk by the horizon.
        auc: The AUC that the model is expected to have in new patients.
        censored: The share of patients who will be lost before the horizon.
        parameters: To develop: the candidate coefficients, without the intercept.
        r2: To develop: the expected Cox–Snell R², in place of `auc`.
        rate: To develop: events per unit of time at risk, in place of `prevalence`.
        follow_up: With `rate`: the mean time at risk.
        horizon: With `rate`: the time that the risks are for.
        lp: To validate: the mean and SD of the model's log odds. By default they follow from `auc`.
        widths: To validate: the full width of the 95% interval of "oe_ratio" (0.2), "auc" (0.1),
            "calibration_slope" (0.2) or "net_benefit" (standardised, 0.2).
        at: To validate: a risk threshold, which adds the criterion of net benefit.
        sensitivity: That at the threshold. By default it follows from `lp` or `auc`.
        specificity: Likewise.

    Returns:
        A result whose `table` has each `criterion`, its `n` and its `events`. The largest is the
        answer.

    >>> sample_size("develop", parameters=24, prevalence=0.174, r2=0.288).table.n.tolist()
    [623, 662, 221]
    """
    given = {name: value for name, value in locals().items() if value is not None}
    other = "validate" if checks.choice("purpose", purpose, _OPTIONS) == "develop" else "develop"
    for name in sorted(given.keys() & _OPTIONS[other]):
        raise InputError(f"{_both(name)} is for the size to {other} a model. Leave it out.")
    lost = 0.0 if censored is None else checks.share("censored", censored)
    if purpose == "develop":
        criteria, events, used = _to_develop(given)
        notes: list[str] = []
    else:
        criteria, events, used, notes = _to_validate(given)
    settings = {"purpose": purpose, **used, "censored": None if censored is None else lost}
    return Result(
        sample_size_record(
            [criterion.after_losing(lost) for criterion in criteria],
            events * (1 - lost),
            inputs.described(settings),
            notes,
        )
    )


def _to_develop(given: Mapping[str, Any]) -> tuple[list[Criterion], float, dict[str, Any]]:
    """The criteria, the events per patient, and the settings that were used."""
    _need("Developing a model", given, "parameters")
    parameters = checks.whole_number("parameters", given["parameters"], 1)
    outcome, used = _outcome(given)
    if _one_of(given, "r2", "auc") == "auc":
        used["auc"] = _within("auc", given["auc"], *_AUCS)
        r2 = outcome.r2_from(used["auc"])
    else:
        r2 = checks.number("r2", given["r2"])
        if not _WEAKEST_R2 <= r2 < outcome.largest_r2:
            raise InputError(
                f"r2={r2:g} is impossible: for this outcome, Cox and Snell's R² lies between 0 and "
                f"{outcome.largest_r2:.3g}. If it is Nagelkerke's, multiply it by "
                f"{outcome.largest_r2:.3g}."
            )
    used = {"parameters": parameters, **used, "r2": r2, "largest_r2": outcome.largest_r2}
    return riley.to_develop(parameters, r2, outcome), outcome.events, used


def _outcome(given: Mapping[str, Any]) -> tuple[Proportion | Rate, dict[str, Any]]:
    if _one_of(given, "prevalence", "rate") == "prevalence":
        for name in sorted(given.keys() & {"follow_up", "horizon"}):
            raise InputError(f"{_both(name)} goes with rate=, not prevalence=. Leave it out.")
        prevalence = _prevalence(given)
        return Proportion(prevalence), {"prevalence": prevalence}
    if "censored" in given:
        raise InputError(
            f"{_both('censored')} cannot go with rate=: the mean follow-up already allows for "
            "censoring. Leave it out."
        )
    _need("A rate", given, "follow_up", "horizon")
    used = {name: checks.positive(name, given[name]) for name in ("rate", "follow_up", "horizon")}
    outcome = Rate(**used)
    if not _RAREST <= outcome.events <= 1:
        raise InputError(
            f"rate × follow_up is the share of patients with the event, so it lies between "
            f"{_RAREST:g} and 1, but it is {outcome.events:g}. Give the rate per patient, in the "
            "follow-up's unit of time: 65 per 1,000 person-years is 0.065."
        )
    return outcome, used


def _to_validate(
    given: Mapping[str, Any],
) -> tuple[list[Criterion], float, dict[str, Any], list[str]]:
    """The criteria, the events per patient, the settings that were used, and any notes."""
    _need("Validating a model", given, "prevalence", "auc")
    prevalence, auc = _prevalence(given), _within("auc", given["auc"], *_AUCS)
    used: dict[str, Any] = {"prevalence": prevalence, "auc": auc}
    log_odds, notes = LogOdds.from_auc(prevalence, auc), []
    if "lp" in given:
        used["lp"] = _mean_and_sd(given["lp"])
        log_odds = LogOdds.normal(*used["lp"])
        notes = _disagreements(log_odds, prevalence, auc)
    widths = _widths(given.get("widths", {}), "at" in given)
    criteria = riley.to_validate(prevalence, auc, log_odds, widths)
    accuracy = ("sensitivity", "specificity")
    if given.keys() & accuracy:
        _need("The criterion of net benefit", given, "at", *accuracy)
    if "at" in given:
        used["at"] = at = checks.proportion("at", given["at"])
        for name, implied in zip(accuracy, log_odds.accuracy(at), strict=True):
            used[name] = _within(name, given.get(name, implied), 0, 1)
        if "sensitivity" not in given:
            notes.append("The sensitivity and specificity are those of a calibrated model.")
        criteria.append(
            riley.for_net_benefit(
                prevalence, at, used["sensitivity"], used["specificity"], widths["net_benefit"]
            )
        )
    return criteria, prevalence, used, notes


def _mean_and_sd(lp: Any) -> tuple[float, float]:
    values = checks.numbers("lp", lp)
    if len(values) != 2:
        raise InputError(f"lp takes two numbers, the mean and SD of the log odds, but got {lp!r}.")
    mean, sd = values
    return _within("The mean in lp", mean, -20, 20), _within("The SD in lp", sd, 0.01, 20)


def _disagreements(log_odds: LogOdds, prevalence: float, auc: float) -> list[str]:
    implied = []
    if not math.isclose(log_odds.prevalence, prevalence, rel_tol=0.1):
        implied.append(f"a prevalence of {log_odds.prevalence:.3g}, not {prevalence:g}")
    if abs(log_odds.auc - auc) > 0.03:
        implied.append(f"an AUC of {log_odds.auc:.2f}, not {auc:g}")
    if not implied:
        return []
    return [
        f"The log odds in lp disagree with the other settings: they imply {', and '.join(implied)}."
        " The size for the calibration slope rests on lp, so check it, or leave it out."
    ]


def _widths(given: Any, has_cut: bool) -> dict[str, float]:
    if not isinstance(given, Mapping):
        raise InputError(f"widths needs a name for each, as in {{'auc': 0.1}}, but got {given!r}.")
    if "net_benefit" in given and not has_cut:
        raise InputError(f"A width for net_benefit needs its threshold. Give {_both('at')}.")
    widths = dict(riley.WIDTHS)
    for name, width in given.items():
        checks.one_of("widths", name, widths)
        widths[name] = _within(f"The width of {name}", width, _NARROWEST, _WIDEST[name])
    return widths


def _prevalence(given: Mapping[str, Any]) -> float:
    prevalence = checks.proportion("prevalence", given["prevalence"])
    return _within("prevalence", prevalence, _RAREST, 1 - _RAREST)


def _within(name: str, value: Any, low: float, high: float) -> float:
    number = checks.number(name, value)
    if not low <= number <= high:
        raise InputError(f"{name} must lie between {low:g} and {high:g}, but got {number:g}.")
    return number


def _need(what: str, given: Mapping[str, Any], *names: str) -> None:
    if absent := [_both(name) for name in names if name not in given]:
        raise InputError(f"{what} needs {' and '.join(absent)}.")


def _one_of(given: Mapping[str, Any], first: str, second: str) -> str:
    if (first in given) == (second in given):
        raise InputError(f"Give one of {_both(first)} and {_both(second)}.")
    return first if first in given else second


def _both(name: str) -> str:
    """An option as Python and the command line spell it."""
    return f"{name}= (--{name.replace('_', '-')})"
