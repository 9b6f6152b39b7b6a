"""One row of a result."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, overload


def finite(value: float) -> float | None:
    """A plain number, or None."""
    return float(value) + 0.0 if math.isfinite(value) else None


@dataclass(frozen=True, repr=False)
class Estimate:
    """One measure of one model, or of a model against its reference.

    What does not apply is None. A difference is always the model minus the reference. A test has
    a `statistic` and no `estimate`. `apparent` is the plain value on the sample, and `estimate`
    is the same unless it was corrected for optimism. `at` is the cut, or a patient's marker value.
    `parts` holds the events and non-events parts of an NRI, ARI or IDI; in a table they are rows
    of their own. It formats, rounds and converts as its estimate, or a test as its statistic.

    >>> gain = Estimate("auc", estimate=0.0843)
    >>> f"{gain:+.3f}", round(gain, 2), float(gain)
    ('+0.084', 0.08, 0.0843)
    """

    measure: str
    model: str | None = None
    reference: str | None = None
    at: float | None = None
    horizon: float | None = None
    group: str | None = None
    subgroup: str | None = None
    n: int | None = None
    events: int | None = None
    estimate: float | None = None
    apparent: float | None = None
    se: float | None = None
    lower: float | None = None
    upper: float | None = None
    statistic: float | None = None
    df: int | None = None
    p_value: float | None = None
    q_value: float | None = None
    method: str | None = None
    note: str | None = None
    # Any stands for None, as in typeshed, so that unpacking a total's parts needs no check.
    parts: "Parts | Any" = field(default=None, compare=False, metadata={"stored": False})

    def to_dict(self) -> dict[str, Any]:
        """The row as it stands in a result's table and JSON."""
        return {name: getattr(self, name) for name in COLUMNS}

    def __float__(self) -> float:
        value = self.statistic if self.estimate is None else self.estimate
        return float("nan") if value is None else value

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else repr(self)

    @overload
    def __round__(self, digits: None = None) -> int: ...
    @overload
    def __round__(self, digits: int) -> float: ...
    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __repr__(self) -> str:
        shown = (
            f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in self.to_dict().items()
            if value is not None and not (name == "apparent" and value == self.estimate)
        )
        return f"Estimate({', '.join(shown)})"


@dataclass(frozen=True)
class Parts:
    """The two parts of a total. They unpack in this order, and answer to their names as keys."""

    events: Estimate
    nonevents: Estimate

    def __len__(self) -> int:
        return 2

    def __iter__(self) -> Iterator[Estimate]:
        return iter((self.events, self.nonevents))

    def __getitem__(self, key: int | str) -> Estimate:
        return vars(self)[key] if isinstance(key, str) else (self.events, self.nonevents)[key]


COLUMNS = tuple(column.name for column in fields(Estimate) if column.name != "parts")
