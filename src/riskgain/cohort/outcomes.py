"""How users describe an outcome. Each takes column names or arrays."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from riskgain.errors import InputError
from riskgain.typing import Code, ColumnLike


@dataclass(frozen=True, eq=False)
class Binary:
    """A yes-or-no outcome.

    Args:
        x: Its column or values.
        event: Its value for yes. 0/1, true/false and yes/no need none.

    >>> import riskgain as rg
    >>> float(rg.auc(rg.Binary(["well", "ill", "well", "ill"], event="ill"), [1, 2, 3, 4]))
    0.75
    """

    x: ColumnLike
    event: Code | None = None


@dataclass(frozen=True, eq=False)
class Survival:
    """The time to an event, from the moment of prediction.

    Args:
        time: The follow-up time; with `start`, the date or time at which it ended.
        status: How follow-up ended.
        horizon: The time that the risks are for. Scores take several, or none.
        start: When follow-up began. It and `time` are both dates or both numbers.
        unit: That of the horizon, which dates need. With numbers it only names their unit.
        event: The status of the event. 0/1, true/false and yes/no need none.
        censored: The status of censoring, or a list. Any other is a competing event.
        censoring: "auto" (one censoring curve, unless censoring depends on the risks), "marginal"
            (always one), or a column or array of strata that each get their own.
        fit_until: Formulas are fitted on follow-up to the horizon, or to this later time or "end".
        competing: The regression that gives formulas' risks under competing events.
        entry: Delayed entry is not supported, so this is refused.

    >>> import riskgain as rg
    >>> death = rg.Survival("time", "status", horizon=2000, event=2)
    >>> round(rg.compare(rg.example("pbc"), death, scores="bili").get("auc"), 2)
    0.85
    """

    time: ColumnLike
    status: ColumnLike
    horizon: float | Sequence[float] | None = None
    _: KW_ONLY
    start: ColumnLike | None = None
    unit: Literal["days", "weeks", "months", "years"] | None = None
    event: Code | None = None
    censored: Code | Sequence[Code] | None = None
    censoring: Literal["auto", "marginal"] | ColumnLike = "auto"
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
    def strata(self) -> ColumnLike | None:
        """The user's own censoring strata, if `censoring` is not a keyword."""
        keyword = isinstance(self.censoring, str) and self.censoring in ("auto", "marginal")
        return None if keyword else self.censoring


@dataclass(frozen=True, eq=False)
class Groups:
    """Prognostic groups.

    Args:
        x: Their column or values.
        order: Their labels, from best to worst.
        unordered: Fit formulas by multinomial regression, against the first label.

    >>> import riskgain as rg
    >>> stage = rg.Groups(["I", "II", "III", "III"], order=["I", "II", "III"])
    >>> float(rg.vus(stage, [1, 3, 2, 4]))
    0.5
    """

    x: ColumnLike
    order: Sequence[Code] | None = None
    _: KW_ONLY
    unordered: bool = False


Outcome = Binary | Survival | Groups


def as_outcome(outcome: Any) -> Outcome:
    """A bare column or array is a binary outcome."""
    return outcome if isinstance(outcome, Outcome) else Binary(outcome)
