"""The cuts between risk categories, or between groups."""

from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.cohort import Masses
from riskgain.errors import InputError, check_limit
from riskgain.measures.banding import spaced_thresholds
from riskgain.measures.views import (
    Predictions,
    View,
    quantiles_of,
)
from riskgain.numerics.jit import Array

_QUANTILE_CUTS = {"tertiles": 3, "quartiles": 4, "quintiles": 5}
DEFAULT_CUTS = (
    "The cuts are half, once and twice the overall risk; they are not clinical thresholds."
)


def settle_cuts(
    cuts: Any, masses: Masses, risks: Predictions | None
) -> tuple[tuple[float, ...], str | None]:
    if groups := len(masses.cohort.labels):
        given = [] if cuts is None else checks.numbers("cuts", cuts)
        if given and (
            len(given) != groups - 1 or given != sorted(given) or masses.cohort.unordered
        ):
            raise InputError(
                f"cuts for {groups} ordered groups are {groups - 1} rising values of the score."
            )
        return tuple(given), "user" if given else None
    if risks is None:
        if cuts is not None:
            raise InputError("cuts= applies to risks, and there are only scores. Leave it out.")
        return (), None
    return risk_cuts(cuts, View(risks, masses))


def risk_cuts(cuts: Any, reference: View) -> tuple[tuple[float, ...], str]:
    """The cuts as numbers, and where they came from."""
    if cuts is None:
        return default_cuts(float(reference.masses.risk[0])), "default"
    if isinstance(cuts, str) and cuts.isalpha():
        found = np.unique(quantiles_of(reference, reference.p, quantile_shares(cuts))[0])
        if not (inside := found[(found > 0) & (found < 1)]).size:
            raise InputError(f"The {cuts} of the risks are all 0 or 1. Give cuts as numbers.")
        return tuple(inside.tolist()), cuts
    return fixed_cuts(cuts), "user"


def default_cuts(risk: float) -> tuple[float, ...]:
    """Half, once and twice the overall risk (Cook and Paynter 2011)."""
    return risk / 2, risk, 2 * risk if risk < 0.5 else (1 + risk) / 2


def quantile_shares(name: str) -> Array:
    count = _QUANTILE_CUTS[checks.choice("cuts, if not numbers,", name, _QUANTILE_CUTS)]
    return np.arange(1, count) / count


def fixed_cuts(cuts: Any, option: str = "cuts") -> tuple[float, ...]:
    """Risk thresholds that the user gave as numbers."""
    given = checks.numbers(option, cuts)
    check_limit("cuts", len(given))
    found = sorted(checks.proportion(option, cut) for cut in given)
    if len(set(found)) < len(found):
        raise InputError(f"{option} lists a value twice: {given}. Give each once.")
    return tuple(found)


def decision_grid(risks: list[View], cuts: tuple[float, ...]) -> tuple[float, ...]:
    """Up to 100 round thresholds that span the cuts and most of the risks."""
    spanned = (quantiles_of(view, view.p, np.array([0.95]))[0, 0] for view in risks)
    top = min(0.99, max(1.25 * cuts[-1], *spanned))
    steps = (size * 10.0**power for power in range(-320, 0) for size in (1, 2, 5))
    step = next(step for step in steps if top <= 100 * step)
    grid = tuple(float(f"{step * i:.6g}") for i in range(1, int(top / step + 1e-9) + 1))
    return spaced_thresholds(risks, cuts, grid)
