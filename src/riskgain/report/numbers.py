"""Rounding. A number that is absent is the empty string."""

import math

from riskgain.records import Estimate
from riskgain.report.text import NO_BREAK_SPACE

#: Cuts, horizons and marker values are shown to this many significant digits.
_SETTING_DIGITS = 6
IN_A_YEAR = {"days": 365.25, "weeks": 365.25 / 7, "months": 12, "years": 1}
_TWO_DECIMALS = (
    "ratio",
    "ratio_per_sd",
    "calibration_slope",
    "calibration_slope_cox",
    "calibration_intercept",
)


def fixed(value: float | None, decimals: int = 3, *, signed: bool = False) -> str:
    """A number with a true minus sign. One that rounds to zero has no sign."""
    if value is None or math.isnan(value):
        return ""
    size = abs(value)
    digits = f"{size:.2e}" if size >= 1e7 else f"{size:,.{decimals}f}"
    if round(size, decimals) == 0:
        return digits
    if value < 0:
        return f"−{digits}"
    return f"+{digits}" if signed else digits


def plain(value: float | None, digits: int = _SETTING_DIGITS) -> str:
    """A setting such as a horizon, without trailing zeros."""
    if value is None:
        return ""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.12g}".replace("-", "−", rounded < 0)


def duration(value: float | None, unit: str | None) -> str:
    """A time in its unit, or in years if it is a whole number of them."""
    if value is None or unit not in IN_A_YEAR:
        return "" if value is None else f"time {plain(value)}"
    years = value / IN_A_YEAR[unit]
    # Days are typed whole, so five years are 1,826 of them.
    slack = 0.5 if unit == "days" else 1e-6
    if round(years) >= 1 and abs(value - round(years) * IN_A_YEAR[unit]) <= slack:
        value, unit = round(years), "years"
    return f"{plain(value)}{NO_BREAK_SPACE}{unit.removesuffix('s') if value == 1 else unit}"


def count(value: float | None) -> str:
    """A whole number."""
    return fixed(value, 0)


def percent(share: float | None, decimals: int = 1) -> str:
    """A share as a percentage."""
    return "" if share is None else fixed(100 * share, decimals) + "%"


def threshold(cut: float | None) -> str:
    """A risk cut or a level as a percentage, without trailing zeros."""
    return "" if cut is None else plain(100 * cut, 3) + "%"


def p_value(value: float | None) -> str:
    """Two decimals; three below 0.1; four where three would read as exactly 0.05."""
    if value is None:
        return ""
    if value < 0.001:
        return "<0.001"
    if round(value, 3) == 0.05:
        return fixed(value, 4)
    return fixed(value, 3 if value < 0.1 else 2)


def p_phrase(value: float | None) -> str:
    """`p = 0.012` or `p < 0.001`."""
    shown = p_value(value)
    relation = (
        f"<{NO_BREAK_SPACE}{shown[1:]}" if shown.startswith("<") else f"={NO_BREAK_SPACE}{shown}"
    )
    return shown and f"p{NO_BREAK_SPACE}{relation}"


def span(lower: float | None, upper: float | None, decimals: int = 3) -> str:
    """`0.1 to 0.3`."""
    if lower is None or upper is None:
        return ""
    return f"{fixed(lower, decimals)}{NO_BREAK_SPACE}to{NO_BREAK_SPACE}{fixed(upper, decimals)}"


def decimals_for(lower: float | None, upper: float | None, least: int = 3) -> int:
    """Enough decimals to tell an interval's limits from its middle."""
    if lower is None or upper is None or not 1e-9 < upper - lower < math.inf:
        return least
    return max(least, min(8, math.ceil(-math.log10((upper - lower) / 4))))


def with_interval(
    value: float | None,
    lower: float | None,
    upper: float | None,
    least: int = 3,
    *,
    signed: bool = False,
) -> str:
    """`0.2 (0.1 to 0.3)`."""
    decimals = decimals_for(lower, upper, least)
    shown, limits = fixed(value, decimals, signed=signed), span(lower, upper, decimals)
    return f"{shown} ({limits})" if shown and limits else shown


def is_corrected(row: Estimate) -> bool:
    """Whether the row has an apparent value that differs from its estimate."""
    return None not in (row.estimate, row.apparent) and row.estimate != row.apparent


def decimals_of(row: Estimate) -> int:
    """The decimals that a row's values are shown with."""
    return decimals_for(row.lower, row.upper, _least_decimals(row))


def _least_decimals(row: Estimate) -> int:
    return 2 if row.measure.endswith(_TWO_DECIMALS) else 3


def decimals_for_spread(spread: float | None) -> int:
    """Enough decimals to show a standard deviation with two or three digits."""
    return min(8, max(0, math.ceil(1.3 - math.log10(spread)))) if spread else 1


def estimate(row: Estimate | None, *, interval: bool = True, signed: bool = False) -> str:
    """`0.81 (0.79 to 0.83)`: the estimate and its interval."""
    if row is None:
        return ""
    if row.estimate is None:
        return "n/a"
    least, decimals = _least_decimals(row), decimals_of(row)
    if not interval and abs(row.estimate) >= 2 * 10**-least:
        decimals = least
    shown = fixed(row.estimate, decimals, signed=signed)
    limits = span(row.lower, row.upper, decimals) if interval else ""
    return f"{shown} ({limits})" if limits else shown


def estimate_in_words(row: Estimate, interval: str, *, signed: bool = False) -> str:
    """`0.81, 95% CI 0.79 to 0.83`, for a sentence. `interval` is the words before the limits."""
    return estimate(row, signed=signed).replace(" (", f", {interval} ").removesuffix(")")


def per_thousand_with_interval(row: Estimate, interval: str = "") -> str:
    """`3.1 (0.4 to 5.8)`, in 1,000 patients. `interval` is any words before the limits."""
    value, lower, upper = map(per_thousand, (row.estimate, row.lower, row.upper))
    shown, limits = fixed(value, 1) or "n/a", span(lower, upper, 1)
    return f"{shown} ({f'{interval} {limits}'.lstrip()})" if limits else shown


def per_thousand(share: float | None) -> float | None:
    """A share of all patients as a number in 1,000."""
    return None if share is None else 1000 * share
