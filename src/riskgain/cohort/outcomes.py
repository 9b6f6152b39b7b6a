"""How users describe an outcome. Each takes column names or arrays."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from riskgain.errors import InputError


@dataclass(frozen=True, eq=False)
class Binary:
    """A yes-or-no outcome. `event` is its value for yes; 0/1, true/false and yes/no need none."""

    x: Any
    event: Any = None


@dataclass(frozen=True, eq=False)
class Survival:
    """The time to an event, from the moment of prediction.

    `horizon` is the time that the risks are for; scores take several, or none. `event` is a code
    of `status`, `censored` is one or a list, and any other is a competing event. `censoring` is
    "auto" (one censoring curve unless censoring depends on the risks), "marginal" (always one),
    or a column or array of strata that each get their own.

    With `start`, follow-up is `time` minus `start`, both dates or both numbers. Dates need a
    `unit`, which is also the horizon's; with numbers it only names their unit.

    Formulas are fitted on follow-up to the horizon, or to `fit_until`: a later time, or "end".
    Under competing risks, `competing` chooses the regression that gives their risks.
    """

    time: Any
    status: Any
    horizon: float | Sequence[float] | None = None
    _: KW_ONLY
    start: Any = None
    unit: Literal["days", "weeks", "months", "years"] | None = None
    event: Any = None
    censored: Any = None
    censoring: Any = "auto"
    fit_until: float | Literal["end"] | None = None
    competing: Literal["cause-specific", "fine-gray"] | None = None
    entry: None = None

    def __post_init__(self) -> None:
        if self.entry is not None:
            raise InputError(
                "entry= cannot be used: delayed entry is not supported. Measure each patient's "
                "time from the moment that their prediction is made, or give that moment as start=."
            )

    @property
    def strata(self) -> Any:
        """The user's own censoring strata, if `censoring` is not a keyword."""
        keyword = isinstance(self.censoring, str) and self.censoring in ("auto", "marginal")
        return None if keyword else self.censoring


@dataclass(frozen=True, eq=False)
class Groups:
    """Prognostic groups, with `order` listing their labels from best to worst.

    With `unordered`, formulas are multinomial and the first label is the reference group.
    """

    x: Any
    order: Sequence[Any] | None = None
    _: KW_ONLY
    unordered: bool = False


Outcome = Binary | Survival | Groups


def as_outcome(outcome: Any) -> Outcome:
    """A bare column or array is a binary outcome."""
    return outcome if isinstance(outcome, Outcome) else Binary(outcome)
