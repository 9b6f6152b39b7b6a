"""What every reader hands over."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from riskgain.errors import InputError


@dataclass(frozen=True)
class Source:
    """Columns as they were stored. It can be pickled, so that a table can go to a worker."""

    names: list[str]
    rows: int
    fetch: Callable[[int], Any]  # the values of the column at a position
    row_labels: Any = None
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    nominal: frozenset[str] = frozenset()  # the columns that are declared to be categories
    faults: Mapping[int, str] = field(default_factory=dict)  # why a column cannot be used
    notes: list[str] = field(default_factory=list)
    has_decimal_commas: bool = False
    index: Any = None  # the pandas index that a Series given beside the table must share
    frame: Any = None  # the user's own pandas DataFrame


@contextmanager
def reading(name: str, kind: str, remedy: str = "Save or export it again.") -> Iterator[None]:
    """Turn whatever a library raises on a bad file into an `InputError`."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except MemoryError:
        raise InputError(
            f"{name} does not fit in memory. Save it as Parquet, which is read a column at a time."
        ) from None
    except BaseException as error:  # a panic in a Rust reader is no Exception
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise InputError(f"{name} cannot be read as {kind}: {cause}. {remedy}") from error
