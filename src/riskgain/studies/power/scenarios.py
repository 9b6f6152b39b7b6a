"""The settings of a simulation, checked and turned into populations and cuts."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from riskgain.cohort import checks
from riskgain.errors import InputError, check_limit
from riskgain.planning.population import STEEPEST, Population
from riskgain.planning.trials import Trial
from riskgain.validation import thresholds

_MOST_CENSORED = 0.95
_SETTINGS = ("prevalence", "or_base", "auc_base", "or_marker", "correlation", "marker_prevalence")


class Scenario(NamedTuple):
    """One combination of the settings, by name, and how to simulate it."""

    settings: dict[str, Any]
    trial: Trial


def scenarios_of(options: Mapping[str, Any], sizes: int) -> list[Scenario]:
    """Every combination of `power`'s settings. Their trials have no size yet."""
    if (options["or_base"] is None) == (options["auc_base"] is None):
        raise InputError(
            "Describe the reference model by one of or_base= and auc_base= (--or-base, --auc-base)."
        )
    per_sd = checks.positive("per_sd", options["per_sd"])
    seed = checks.whole_number("seed", options["seed"])
    sides = ("two-sided", "one-sided", "greater")
    one_sided = checks.choice("alternative", options["alternative"], sides) != "two-sided"
    grid = {name: _values(name, options[name]) for name in _SETTINGS}
    if options["censored"] is not None:
        grid["censored"] = _values("censored", options["censored"])
    check_limit("scenarios", math.prod(map(len, grid.values())) * max(sizes, 1))
    scenarios = []
    for values in product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        population = _population(settings, per_sd)
        cuts, by_quantile = _cuts(options["cuts"], population.prevalence)
        scenarios.append(
            Scenario(settings, Trial(population, 0, cuts, by_quantile, one_sided, seed))
        )
    return scenarios


def _values(name: str, given: Any) -> list[Any]:
    if given is None and name in ("or_base", "auc_base", "marker_prevalence"):
        return [None]
    return checks.numbers(name, given)


def _population(settings: Mapping[str, Any], per_sd: float) -> Population:
    prevalence = checks.proportion("prevalence", settings["prevalence"])
    correlation, present, auc = (
        settings[k] for k in ("correlation", "marker_prevalence", "auc_base")
    )
    if not -1 < correlation < 1:
        raise InputError(
            f"correlation must lie strictly between -1 and 1, but got {correlation:g}."
        )
    if present is not None:
        checks.proportion("marker_prevalence", present)
    marker = _slope("or_marker", settings["or_marker"], 1 if present else per_sd)
    if (censored := checks.share("censored", settings.get("censored", 0))) > _MOST_CENSORED:
        raise InputError(f"censored must lie between 0 and {_MOST_CENSORED}, but got {censored:g}.")
    population = Population(prevalence, 0, marker, correlation, present, censored)
    if auc is None:
        return replace(population, base=_slope("or_base", settings["or_base"], per_sd))
    if not 0.5 <= auc < 1:
        raise InputError(f"auc_base must be at least 0.5 and under 1, but got {auc:g}.")
    return population.with_base_auc(auc)


def _slope(option: str, ratio: float, units: float) -> float:
    if ratio <= 0 or abs(math.log(ratio) / units) > STEEPEST:
        raise InputError(
            f"{option} must be an odds ratio above 0, of at most e^{STEEPEST:g} per SD either "
            f"way, but got {ratio:g}."
        )
    return math.log(ratio) / units


def _cuts(cuts: Any, prevalence: float) -> tuple[tuple[float, ...], bool]:
    """The cuts, and whether they are quantiles."""
    if cuts is None:
        return thresholds.default_cuts(prevalence), False
    if isinstance(cuts, str) and cuts.isalpha():
        return tuple(thresholds.quantile_shares(cuts)), True
    parts = cuts.split(",") if isinstance(cuts, str) else [cuts] if np.ndim(cuts) == 0 else cuts
    scaled = [
        checks.number("cuts", part.strip()[:-1]) * prevalence
        if isinstance(part, str) and part.strip().endswith("x")
        else part
        for part in parts
    ]
    return thresholds.fixed_cuts(scaled), False
