"""The one error for bad input, and the limits past which input is refused."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The data or options cannot be used. The message names the cause and the remedy."""

    def __init__(self, message: str, impersonal: str | None = None) -> None:
        super().__init__(message)
        #: The same without any patient's row or value, for a result that will be shared.
        self.impersonal = impersonal or message


class PredictionWarning(UserWarning):
    """Some new patients got no risk, or lie outside the range that a model was fitted on."""


LIMITS = {
    "rows": 50_000_000,
    "columns": 500_000,
    "bytes of text": 50_000_000_000,
    "bytes in a line": 16_000_000,
    "unpacked bytes for each packed byte": 100,
    "empty cells in a sheet": 5_000_000,
    "characters in a category": 1_000,
    "model columns": 1_000,
    "characters in a formula": 1_000_000,
    "expanded terms": 20_000,
    "strata": 1_000,
    "models": 100,
    "cuts": 100,
    "models × cuts": 1_200,
    "groups": 20,
    "subgroups": 100,
    "sites": 1_000,
    "rows in a matched set": 1_000,
    "censoring strata": 1_000,
    "horizons": 100,
    "subgroups × horizons × models × cuts": 20_000,
    "marker values": 10_000,
    "resamples": 100_000,
    "resampled values": 100_000_000,
    "simulations": 1_000_000,
    "scenarios": 10_000,
    "rows in a simulated study": 2_000_000,
    "simulated rows": 10_000_000_000,
    "imputations": 1_000,
    "folds": 100,
    "repeats": 100,
}


def check_limit(what: str, count: int, remedy: str = "Use fewer.") -> None:
    """Refuse a count past its limit."""
    if count > LIMITS[what]:
        raise InputError(f"{count:,} {what} is past the limit of {LIMITS[what]:,}. {remedy}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists the first few."""
    names = list(known)
    folded = {known_name.casefold(): known_name for known_name in names}
    if near := difflib.get_close_matches(name.casefold(), folded, n=1):
        return f"Did you mean {folded[near[0]]!r}?"
    shown = [repr(known_name[:80]) for known_name in names[:20]]
    return f"Choose from: {', '.join(shown if len(names) <= 20 else [*shown, '...'])}."
