"""The types of what the public functions take, for annotating code that calls them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypedDict


class Values(Protocol):
    """A value for each row: a list, a NumPy or Arrow array, or a pandas or Polars series."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...


class Frame(Protocol):
    """A pandas, Polars or Arrow table."""

    @property
    def columns(self) -> Any: ...


class Estimator(Protocol):
    """A model with scikit-learn's interface, to be fitted here."""

    def fit(self, *args: Any, **kwargs: Any) -> Any: ...


class Reading(TypedDict, total=False):
    """Options that settle what a file leaves open; see docs/input.md."""

    sheet: str | int | None
    decimal: str | None
    encoding: str | None
    separator: str | None
    missing: Any
    below_limit: Literal["half", "limit"] | None


FilePath: TypeAlias = str | PathLike[str]
#: A table in memory, a dict of arrays, or a file.
TableLike: TypeAlias = Frame | Mapping[str, Any] | FilePath
#: A column's name, or its values.
ColumnLike: TypeAlias = str | Values
#: Columns by their names, or under names of their own.
Columns: TypeAlias = str | Iterable[str] | Mapping[str, ColumnLike]
#: As `Columns`. Under a name, a risk may also be an equation or a model that is already fitted.
Risks: TypeAlias = str | Iterable[str] | Mapping[str, Any]
#: Formulas, which may be under names of their own.
Formulas: TypeAlias = str | Iterable[str] | Mapping[str, str]
#: A formula, a learner, or a learner with its columns or formula.
ModelLike: TypeAlias = str | Estimator | tuple[Estimator, str | Sequence[str]]
Models: TypeAlias = str | Sequence[str] | Mapping[str, ModelLike]
#: A value of an outcome's column, as it is stored.
Code: TypeAlias = str | float | bool

#: One number or several. Text may list them with commas, and "5%" is 0.05.
Numbers: TypeAlias = float | str | Iterable[float | str]
Cuts: TypeAlias = Literal["tertiles", "quartiles", "quintiles"] | Numbers
#: "standard", "all", or the ids in docs/measures.md.
Measures: TypeAlias = Literal["standard", "all"] | str | Sequence[str] | set[str]
Origin: TypeAlias = Literal["held-out", "fitted-here"]
Alternative: TypeAlias = Literal["two-sided", "one-sided"]
#: Pairs of markers' names.
Pairs: TypeAlias = Literal["all"] | Iterable[Sequence[str]]
#: A published table: its rows, text such as "10,2; 3,40", or a file.
Counts: TypeAlias = Iterable[Iterable[float]] | Frame | FilePath
