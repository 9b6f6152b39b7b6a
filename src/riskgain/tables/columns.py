"""One column of a user's data, to be read as numbers or as categories."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from riskgain.errors import InputError, check_limit
from riskgain.tables.cells import Cells, TextStyle, is_pandas, one_dimensional, to_cells
from riskgain.tables.levels import Levels, as_number, numeric_levels

if TYPE_CHECKING:
    from riskgain.tables.text import Fault

__all__ = ["Column", "Levels", "as_columns", "check_rows", "shared_index"]

_AS_USUAL = TextStyle()
_LARGEST_EXACT_INTEGER = 2**53


class Column:
    """A named column. Its faults are raised when it is read in a way that they spoil.

    `row_labels` are what the user calls the rows, such as the line numbers of a file.
    """

    def __init__(
        self,
        name: str,
        values: Any,
        *,
        row_labels: Any = None,
        value_labels: Mapping[Any, str] | None = None,
        style: TextStyle = _AS_USUAL,
    ) -> None:
        values = one_dimensional(name, values)
        check_rows(repr(name), len(values))
        self.name = name
        self.index = _index_of(values)
        self._length = len(values)
        self._row_labels = self.index if row_labels is None else row_labels
        self._value_labels = value_labels or {}
        self._style = style
        self._cells = to_cells(values)
        self._numeric = _read_numbers(self._cells, style)

    def __len__(self) -> int:
        return self._length

    def row(self, index: int) -> str:
        """The row at a position, as the user would find it."""
        return f"row {index if self._row_labels is None else self._row_labels[index]}"

    def numbers(self) -> NDArray[np.float64]:
        """The values, with NaN for missing. This can be the user's own array: do not change it."""
        if not isinstance(self._numeric, Cells):
            raise self._error(self._numeric.index, self._numeric.reason)
        values = np.require(self._numeric.values, np.float64, ["C", "A", "W", "E"])
        if self._numeric.blank is not None:
            values = np.where(self._numeric.blank, np.nan, values)
        if (infinite := np.isinf(values)).any():
            remedy = "which is infinite. Replace it with a number, or leave it missing."
            raise self._error(int(infinite.argmax()), remedy)
        return values

    def levels(self) -> Levels:
        """The column as categories."""
        levels = self._numeric_levels() or self._text_levels()
        if self._cells.rank is not None:
            levels = levels.ordered_by(self._cells.rank)
        return replace(levels, value_labels=self._value_labels)

    def is_categorical(self) -> bool:
        """Whether a formula should treat the column as categories."""
        if self._cells.categorical:
            return True
        if self._value_labels:
            codes = self.levels().values.tolist()
            if codes and all(code in self._value_labels for code in codes):
                return True
        if isinstance(self._numeric, Cells):
            return False
        if self._numeric.is_category:
            return True
        raise self._error(self._numeric.index, self._numeric.reason)

    def _numeric_levels(self) -> Levels | None:
        if not isinstance(self._numeric, Cells) or self._numeric.values is None:
            return None
        levels = numeric_levels(self._numeric.values, self._numeric.blank)
        if self._cells.text is None:
            if np.isinf(levels.values).any():
                self.numbers()  # names the row
            return levels
        # As floats, long identifiers would run together and labelled text would lose its labels.
        too_long = (np.abs(levels.values.astype(float)) >= _LARGEST_EXACT_INTEGER).any()
        return None if too_long or self._value_labels else levels

    def _text_levels(self) -> Levels:
        from riskgain.tables.text import read_categories

        codes, words = read_categories(self._cells.text, self._style)
        counts = np.bincount(codes + 1, minlength=len(words) + 1)[1:]
        return Levels(codes, counts, np.array(words, dtype=object))

    def _error(self, index: int, reason: str) -> InputError:
        if self._cells.text is not None:
            value = repr(self._cells.text[index].as_py().strip()[:80])
        else:
            value = str(np.asarray(self._cells.values)[index])
        return InputError(
            f"Column {self.name!r} has {value} in {self.row(index)}, {reason}",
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
    numeric: Cells | Fault = cells
    if cells.text is not None:
        from riskgain.tables.text import read_numbers

        numeric = read_numbers(cells, style)
    codes = [code for code in map(as_number, style.missing) if code is not None]
    if not codes or not isinstance(numeric, Cells) or numeric.values is None:
        return numeric
    # One comparison a code, so that each is rounded as a float32 column was.
    masks = [numeric.values == code for code in codes]
    if numeric.blank is not None:
        masks.append(numeric.blank)
    return replace(numeric, blank=np.logical_or.reduce(masks))
