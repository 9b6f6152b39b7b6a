"""One column of a user's data, to be read as numbers, categories or dates."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from riskgain.errors import InputError, check_limit
from riskgain.numerics.lazy import lazy
from riskgain.tables.cells import Cells, TextStyle, is_pandas, one_dimensional, to_cells
from riskgain.tables.levels import Levels, numeric_levels

if TYPE_CHECKING:
    from riskgain.tables.dates import Dates
    from riskgain.tables.words import Fault

__all__ = ["Column", "Levels", "as_columns", "check_rows", "shared_index"]

_AS_USUAL = TextStyle()
_LARGEST_EXACT_INTEGER = 2**53


class Column:
    """A named column. Its faults are raised when it is read in a way that they spoil.

    Each reading is made once, and its arrays are shared: do not change them.

    Args:
        row_labels: What the user calls the rows, such as the line numbers of a file.
        value_labels: A statistical file's names for the codes.
        nominal: Whether that file declares the codes to be categories.
        like: The same column of a training table, whose type and categories this one takes.
        notes: Where to add what the user should know of how the column was read.
    """

    def __init__(
        self,
        name: str,
        values: Any,
        *,
        row_labels: Any = None,
        value_labels: Mapping[Any, str] | None = None,
        nominal: bool = False,
        style: TextStyle = _AS_USUAL,
        like: "Column | None" = None,
        notes: set[str] | None = None,
    ) -> None:
        own_name = getattr(values, "name", None)
        values = one_dimensional(name, values)
        check_rows(repr(name), len(values))
        self.name = name
        #: The name that a series came with, where `name` is only its role.
        self.own_name = own_name if own_name and isinstance(own_name, str) else name
        self.index = _index_of(values)
        self.notes = set() if notes is None else notes
        self._length = len(values)
        self._row_labels = self.index if row_labels is None else row_labels
        self._value_labels = value_labels or {}
        self._nominal, self._style, self._like = nominal, style, like
        self._cells = to_cells(values)
        self._holds_codes = False

    def __len__(self) -> int:
        return self._length

    def row(self, index: int) -> str:
        """The row at a position, as the user would find it."""
        return f"row {index if self._row_labels is None else self._row_labels[index]}"

    def cell(self, index: int) -> str:
        """The value at a position, for a message."""
        if self._cells.text is not None:
            return repr(self._cells.text[index].as_py().strip()[:80])
        return str(np.asarray(self._cells.values)[index])

    def numbers(self) -> NDArray[np.float64]:
        """The values, with NaN for missing. This can be the user's own array."""
        return self._numbers

    def levels(self) -> Levels:
        """The column as categories. With `like`, that column's come first, even if none occurs."""
        return self._levels

    def identifiers(self) -> Levels:
        """The column as the ids of clusters or matched sets, which are compared as typed."""
        return self._identifiers

    def outcome_levels(self) -> Levels:
        """The categories of an outcome, among whose one-digit codes "1.0" is 1."""
        if self._cells.text is None and not self._like:
            return self.levels()
        if self._floats is None or not np.isin(self._floats[~self.missing()], range(10)).all():
            return self.levels()
        levels = self._finished(self._numeric_levels())
        return levels.after(self._like.outcome_levels()) if self._like else levels

    def missing(self) -> NDArray[np.bool_]:
        """Which rows have no value, however the column is read."""
        return self.levels().codes < 0 if self._floats is None else np.isnan(self._floats)

    def is_categorical(self) -> bool:
        """Whether a formula should treat the column as categories."""
        if self._holds_codes and (self._like or self)._floats is None:
            return True
        return self._like.is_categorical() if self._like else self._is_categorical

    def is_stored_as_categories(self) -> bool:
        """Whether its type says so, as that of a Polars or Arrow column may."""
        return self._cells.categorical

    def allow_codes(self) -> None:
        """Take numbers with text among them, as in 250.0 and V45, for categories: C() says so."""
        self._holds_codes = True

    def typed(self) -> "Column":
        """This column with its text read now, so that its notes are not left in a worker."""
        if self._cells.text is not None:
            with suppress(InputError):  # raised again where the column is used
                read = self.levels if self.is_categorical() else self.numbers
                read()
        return self

    def dates(self) -> "Dates | None":
        """The column as dates, or None if it holds none."""
        if self._floats is not None and not _are_compact_dates(self._floats):
            return None
        import pyarrow as pa

        from riskgain.tables.dates import Dates, read_dates

        text = self._cells.text
        if self._floats is not None:
            text = pa.array(self._floats, from_pandas=True).cast(pa.int64()).cast(pa.string())
        dates = read_dates(text, self._style)
        if isinstance(dates, Dates):
            self._remark(dates.remark)
        elif dates is not None:
            raise self._error(dates.index, dates.reason)
        return dates

    def durations(self) -> NDArray[np.float64] | None:
        """The values in seconds, if they were stored as lengths of time."""
        return self._cells.seconds

    @lazy
    def _numeric(self) -> "Cells | Fault":
        return _read_numbers(self._cells, self._style)

    @lazy
    def _floats(self) -> NDArray[np.float64] | None:
        if not isinstance(self._numeric, Cells):
            return None
        if self._numeric.blank is not None and self._numeric.blank.any():
            return np.where(self._numeric.blank, np.nan, np.asarray(self._numeric.values, float))
        return np.require(self._numeric.values, np.float64, ["C", "A", "W", "E"])

    @lazy
    def _numbers(self) -> NDArray[np.float64]:
        if not isinstance(self._numeric, Cells):
            raise self._error(self._numeric.index, self._numeric.reason)
        assert self._floats is not None
        if (infinite := np.isinf(self._floats)).any():
            remedy = "which is infinite. Replace it with a number, or leave it missing."
            raise self._error(int(infinite.argmax()), remedy)
        self._remark(self._numeric.remark)
        return self._floats

    @lazy
    def _levels(self) -> Levels:
        levels = self._read_levels(identifiers=False)
        return levels.after(self._like.levels()) if self._like else levels

    @lazy
    def _identifiers(self) -> Levels:
        return self._read_levels(identifiers=True)

    @lazy
    def _is_categorical(self) -> bool:
        if self._cells.categorical or self._has_labelled_codes():
            return True
        if isinstance(self._numeric, Cells):
            return False
        if self._numeric.is_category:
            return True
        raise self._error(self._numeric.index, self._numeric.reason)

    def _has_labelled_codes(self) -> bool:
        """A measurement can have labels too, as for "90 or older" or the ends of a scale."""
        if not self._value_labels:
            return False
        codes = self.levels().values.tolist()
        labelled = sum(code in self._value_labels for code in codes)
        unlabelled = len(codes) - labelled
        if self._nominal:
            return labelled >= max(unlabelled, 1)
        return labelled > unlabelled and unlabelled <= 1

    def _read_levels(self, identifiers: bool) -> Levels:
        numeric = self._numeric if isinstance(self._numeric, Cells) else None
        if self._cells.text is None or (numeric and np.asarray(numeric.values).dtype == bool):
            return self._finished(self._numeric_levels())
        from riskgain.tables.categories import read_categories

        numbers = self._floats
        # As floats, labelled text would lose its labels, and long identifiers their last digits.
        if self._value_labels or (numeric and numeric.remark) or _too_long(numbers):
            numbers = None
        as_typed = identifiers or bool(self._value_labels)
        found = read_categories(self._cells.text, numbers, self._style, as_typed)
        if not isinstance(found, tuple):
            raise self._error(found.index, found.reason)
        for remark in found[1]:
            self._remark(remark)
        return self._finished(found[0])

    def _numeric_levels(self) -> Levels:
        assert isinstance(self._numeric, Cells) and self._numeric.values is not None
        levels = numeric_levels(self._numeric.values, self._numeric.blank)
        if np.isinf(levels.values).any():
            self.numbers()  # names the row
        return levels

    def _finished(self, levels: Levels) -> Levels:
        if self._cells.rank is not None:
            levels = levels.ordered_by(self._cells.rank)
        return replace(levels, value_labels=self._value_labels)

    def _remark(self, remark: str | None) -> None:
        if remark:
            where = f"{self.name!r} of the test data" if self._like else repr(self.name)
            self.notes.add(f"In {where}, {remark}.")

    def _error(self, index: int, reason: str) -> InputError:
        return InputError(
            f"Column {self.name!r} has {self.cell(index)} in {self.row(index)}, {reason}",
            f"Column {self.name!r} has a value that is not a finite number; compare names its row.",
        )


def as_columns(named: dict[str, Any]) -> dict[str, Column]:
    """Arrays, lists, series or columns as columns that line up row by row."""
    columns = {
        name: values if isinstance(values, Column) else Column(name, values)
        for name, values in named.items()
    }
    shared_index(columns)
    return columns


def check_rows(what: str, count: int) -> None:
    """Refuse data with no rows, or too many."""
    if count == 0:
        raise InputError(f"{what} has no rows of data.")
    check_limit("rows", count, "Use a sample of the rows.")


def shared_index(named: Mapping[str, Any]) -> Any:
    """The pandas index of columns that line up, or None if they have none."""
    if len({len(values) for values in named.values()}) > 1:
        lengths = {len(values): name for name, values in reversed(list(named.items()))}
        listed = ", ".join(f"{name!r} has {n:,}" for n, name in reversed(lengths.items()))
        raise InputError(f"The lengths differ: {listed}. Give one value for each row.")
    indexes = [(name, i) for name, values in named.items() if (i := _index_of(values)) is not None]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise InputError(
                f"{indexes[0][0]!r} and {name!r} have different pandas indexes, so their rows may "
                "not match. Align them with .reindex(), or pass .to_numpy() to match by position."
            )
    return indexes[0][1] if indexes else None


def _index_of(values: Any) -> Any:
    index = getattr(values, "index", None)
    return index if is_pandas(index, "Index") else None


def _read_numbers(cells: Cells, style: TextStyle) -> "Cells | Fault":
    if cells.text is not None:
        from riskgain.tables.numerals import read_numbers

        return read_numbers(cells, style)
    if not style.missing:
        return cells
    coded = style.coded_missing(np.asarray(cells.values))
    return replace(cells, blank=coded if cells.blank is None else coded | cells.blank)


def _too_long(numbers: NDArray[np.float64] | None) -> bool:
    return numbers is not None and bool((np.abs(numbers) >= _LARGEST_EXACT_INTEGER).any())


def _are_compact_dates(numbers: NDArray[np.float64]) -> bool:
    """Whether all are written as 20200131, whose differences would be nonsense."""
    if not 19000101 <= np.fmin.reduce(numbers) <= 20991231:
        return False
    known = numbers[~np.isnan(numbers)]
    return bool(known.max() <= 99991231 and not (known % 1).any())
