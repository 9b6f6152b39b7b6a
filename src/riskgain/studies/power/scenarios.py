"""The settings of a simulation, checked and turned into populations and cuts."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.errors import InputError, check_limit
from riskgain.models.population import STEEPEST, Population
from riskgain.validation import thresholds


def populations_of(
    prevalence: Any,
    or_base: Any,
    auc_base: Any,
    or_marker: Any,
    per_sd: Any,
    correlation: Any,
    marker_prevalence: Any,
    sizes: int,
) -> Iterator[tuple[list[Any], Population]]:
    """Each combination's settings as they are shown, with its population."""
    if (or_base is None) == (auc_base is None):
        raise InputError(
            "Describe the reference model by one of or_base= and auc_base= (--or-base, --auc-base)."
        )
    if (per_sd := checks.number("per_sd", per_sd)) <= 0:
        raise InputError(f"per_sd must be above 0, but got {per_sd:g}.")

    def slope(option: str, ratio: float, units: float) -> float:
        if ratio <= 0 or abs(math.log(ratio) / units) > STEEPEST:
            raise InputError(
                f"{option} must be an odds ratio above 0, of at most e^{STEEPEST:g} per SD either "
                f"way, but got {ratio:g}."
            )
        return math.log(ratio) / units

    grid: list[list[Any]] = [
        [checks.proportion("prevalence", p) for p in checks.numbers("prevalence", prevalence)],
        checks.numbers("or_base", or_base)
        if auc_base is None
        else checks.numbers("auc_base", auc_base),
        checks.numbers("or_marker", or_marker),
        checks.numbers("correlation", correlation),
        [None]
        if marker_prevalence is None
        else [
            checks.proportion("marker_prevalence", p)
            for p in checks.numbers("marker_prevalence", marker_prevalence)
        ],
    ]
    check_limit("scenarios", math.prod(map(len, grid)) * max(sizes, 1))
    for risk, base, ratio, rho, present in product(*grid):
        if not -1 < rho < 1:
            raise InputError(f"correlation must lie strictly between -1 and 1, but got {rho:g}.")
        population = Population(
            risk, 0, slope("or_marker", ratio, 1 if present else per_sd), rho, present
        )
        if auc_base is None:
            population = replace(population, base=slope("or_base", base, per_sd))
        elif not 0.5 <= base < 1:
            raise InputError(f"auc_base must be at least 0.5 and under 1, but got {base:g}.")
        else:
            population = population.with_base_auc(base)
        shown = [base, None] if auc_base is None else [None, base]
        yield [risk, *shown, ratio, rho, present], population


def trial_cuts(cuts: Any, prevalence: float) -> tuple[tuple[float, ...], bool]:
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
