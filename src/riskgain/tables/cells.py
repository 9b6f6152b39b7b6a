"""Arrays, lists and series of any library, brought to one form.

pandas and PyArrow are imported only for input that needs them.
"""

import datetime
import sys
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riskgain.errors import InputError
from riskgain.tables.levels import as_number
from riskgain.tables.precision import widen

DATE_REMEDY = (
    "Dates and durations are not numbers: give the time between two dates. For follow-up, name "
    "the date that it starts from and a unit, with start= and unit= (--start, --unit)."
)
_TEMPORAL = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
_REFUSED: dict[tuple[type, ...], str] = {
    _TEMPORAL: DATE_REMEDY,
    (complex, np.complexfloating): "Complex values cannot be used: give real numbers.",
    (list, tuple, dict, np.ndarray): "Give one value for each row.",
}


@dataclass(frozen=True)
class TextStyle:
    """What is known of how cells were written."""

    decimal: str | None = None
    missing: tuple[str, ...] = ()
    below_limit: str | None = None
    file_has_decimal_commas: bool = False

    @property
    def expects_commas(self) -> bool:
        """Whether the user or the rest of the file says that the decimal mark is a comma."""
        return self.decimal == "," or self.file_has_decimal_commas

    def coded_missing(self, numbers: NDArray[Any]) -> NDArray[np.bool_]:
        """Which numbers equal one of the user's codes for missing."""
        found = np.zeros(len(numbers), dtype=bool)
        for code in self.missing:
            number = as_number(code.replace(",", ".") if self.expects_commas else code)
            if number is not None:
                found |= numbers == number
        return found


@dataclass(frozen=True)
class Cells:
    """A column as it was stored. A spreadsheet's column can have both numbers and text."""

    values: NDArray[Any] | None = None  # booleans, integers or floats
    blank: NDArray[np.bool_] | None = None  # where `values` holds nothing, beside any NaN
    text: Any = None  # an Arrow array of strings
    categorical: bool = False
    rank: NDArray[np.integer[Any]] | None = None  # each row's place in a categorical's order
    refusal: str | None = None  # the remedy, if the text stands for dates or the like
    seconds: NDArray[np.float64] | None = None  # if the text stands for durations
    remark: str | None = None  # what the user should know of how the text became `values`

    def take(self, rows: NDArray[np.integer[Any]]) -> "Cells":
        """The cells at `rows`, with a missing one for each -1."""
        blank = rows < 0
        values = None if self.values is None else np.append(self.values, False)[rows]
        if self.text is None:
            return Cells(values, blank)

        import pyarrow as pa

        text = self.text.take(pa.array(rows, mask=blank))
        return replace(self, values=values, blank=blank, text=text, seconds=None)


def option(name: str, value: object) -> str:
    """An option as it is written in Python and in the command."""
    return f"{name}={value!r} (--{name.replace('_', '-')} {value!r})"


def is_pandas(value: object, kind: str) -> bool:
    """Whether `value` is of the named pandas class, without importing pandas."""
    pandas = sys.modules.get("pandas")
    return isinstance(value, getattr(pandas, kind, ()))


def one_dimensional(name: str, values: Any) -> Any:
    """`values` as one column, unconverted if it is a series or an Arrow array."""
    if values is None or isinstance(values, str | bytes | Mapping | Set):
        raise _not_a_column(name, values)
    if hasattr(values, "columns") and len(getattr(values, "shape", ())) == 2:
        _check_one_column(name, values.shape)
        if is_pandas(values, "DataFrame"):
            return values.iloc[:, 0]
        return values[getattr(values, "column_names", values.columns)[0]]
    if not isinstance(values, np.ndarray):
        if _is_arrow(values) or hasattr(getattr(values, "array", values), "isna"):
            return values
        values = _as_array(name, values)
    if values.ndim == 0:
        raise _not_a_column(name, values.item())
    if values.ndim == 1:
        return values
    _check_one_column(name, values.shape)
    return (np.asarray(values) if isinstance(values, np.matrix) else values)[:, 0]


def to_cells(values: Any) -> Cells:
    """The cells of a result of `one_dimensional`."""
    if isinstance(values, np.ndarray):
        return _from_numpy(values)
    return _from_arrow(values) if _is_arrow(values) else _from_pandas(values)


def _is_arrow(values: Any) -> bool:
    return type(values).__module__.partition(".")[0] in ("pyarrow", "polars", "narwhals") and (
        hasattr(values, "__len__")
    )


def _as_array(name: str, values: Any) -> NDArray[Any]:
    # NumPy would turn numbers among text into text, and pad each cell to the longest.
    has_text = isinstance(values, Sequence) and any(
        issubclass(kind, str | bytes) for kind in set(map(type, values))
    )
    try:
        return np.asarray(values, dtype=object if has_text else None)
    except (ValueError, TypeError):
        raise InputError(f"{name!r} must hold one value for each row, not lists.") from None


def _not_a_column(name: str, value: object) -> InputError:
    given = repr(value) if isinstance(value, str | Real | None) else f"a {type(value).__name__}"
    return InputError(f"{name!r} must be an array, list or Series of values, not {given}.")


def _check_one_column(name: str, shape: tuple[int, ...]) -> None:
    if shape[1:] != (1,):
        hint = " For the two columns of predict_proba, pass [:, 1]." if shape[1:] == (2,) else ""
        raise InputError(f"{name!r} has shape {shape}, and must be a single column.{hint}")


def _from_numpy(array: NDArray[Any]) -> Cells:
    mask = getattr(array, "mask", None)
    blank = np.broadcast_to(mask, array.shape) if mask is not None and mask.any() else None
    array = np.asarray(array)
    if array.dtype.kind in "biuf":
        return _from_numbers(array, blank)
    if array.dtype.kind in "mM":
        return _from_times(array if blank is None else np.where(blank, array.dtype.type(), array))
    items = array.tolist()
    if blank is not None:
        items = [None if hidden else item for item, hidden in zip(items, blank, strict=True)]
    return _from_objects(items)


def _from_numbers(values: NDArray[Any], blank: NDArray[np.bool_] | None = None) -> Cells:
    is_narrow = values.dtype.kind == "f" and values.dtype.itemsize < 8
    return Cells(widen(values) if is_narrow else values, blank)


def _from_times(array: NDArray[Any]) -> Cells:
    import pyarrow as pa

    if array.dtype.kind == "M":
        return Cells(text=pa.array(np.datetime_as_string(array, "auto")), refusal=DATE_REMEDY)
    seconds = array.astype("m8[us]") / np.timedelta64(1, "s")
    return Cells(text=pa.array(array.astype(str)), refusal=DATE_REMEDY, seconds=seconds)


def _from_objects(items: list[Any]) -> Cells:
    kinds = {kind for kind in set(map(type, items)) if not _means_missing(kind)}
    temporal = any(issubclass(kind, _TEMPORAL) for kind in kinds)
    if not temporal and all(issubclass(kind, Real | np.bool_) for kind in kinds):
        blank = np.array([type(item) not in kinds for item in items], dtype=bool)
        values = np.array([item if type(item) in kinds else False for item in items])
        if values.dtype.kind in "biuf":
            return _from_numbers(values, blank)
    if kinds == {datetime.timedelta}:
        return _from_times(np.array([x if type(x) in kinds else None for x in items], "m8[us]"))

    import pyarrow as pa

    if kinds == {str}:
        strings = [item if type(item) is str else None for item in items]
        return Cells(text=pa.array(strings, pa.large_string()))
    text = pa.array([as_text(item) if type(item) in kinds else None for item in items])
    for refused, remedy in _REFUSED.items():
        if all(issubclass(kind, refused) for kind in kinds):
            return Cells(text=text, refusal=remedy)
    # Stored numbers are kept beside their text, so that no decimal mark is read into them.
    fractional = (float, np.floating, Decimal)
    floats = np.array([item if isinstance(item, fractional) else np.nan for item in items], float)
    return Cells(floats, text=text)


def _means_missing(kind: type) -> bool:
    return kind.__name__ in ("NoneType", "NAType", "NaTType", "MaskedConstant")


def as_text(item: object) -> str:
    """A cell as text, with a whole number shown without its point."""
    if isinstance(item, bytes):
        return item.decode(errors="backslashreplace")
    return str(item).removesuffix(".0") if isinstance(item, float) else str(item)


def _from_pandas(series: Any) -> Cells:
    if isinstance(series.dtype, np.dtype):
        return _from_numpy(series.to_numpy())
    array = getattr(series, "array", series)
    if series.dtype.name == "category":
        cells = _from_pandas(array.categories).take(array.codes)
        return replace(cells, categorical=True, rank=array.codes)
    if hasattr(array, "__arrow_array__") and series.dtype.kind in "biufOUmM":
        arrow = array.__arrow_array__()
        if not hasattr(arrow.type, "extension_name"):  # intervals and periods read best as text
            return _from_arrow(arrow)
    return _from_numpy(np.asarray(array, dtype=object))


def _from_arrow(array: Any) -> Cells:
    import pyarrow as pa

    is_enum = type(getattr(array, "dtype", None)).__name__ == "Enum"  # older Polars drops the flag
    if hasattr(array, "to_arrow"):
        array = array.to_arrow()
    kind = array.type
    if pa.types.is_dictionary(kind):
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        words = array.dictionary
        words = words.cast(pa.large_string()) if pa.types.is_string_view(words.type) else words
        # An unordered dictionary lists its values as they first appear, which is no order.
        rank = array.indices.fill_null(0).to_numpy() if kind.ordered or is_enum else None
        return replace(_from_arrow(words.take(array.indices)), categorical=True, rank=rank)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return Cells(text=array)
    if pa.types.is_floating(kind):
        return _from_numbers(array.to_numpy(zero_copy_only=False))
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        return Cells(text=array.cast(pa.large_string()), refusal=DATE_REMEDY)
    if pa.types.is_duration(kind):
        return _from_times(array.to_numpy(zero_copy_only=False))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        if not array.null_count:
            return Cells(array.to_numpy(zero_copy_only=False))
        filled = array.fill_null(pa.scalar(False).cast(kind)).to_numpy(zero_copy_only=False)
        return Cells(filled, array.is_null().to_numpy(zero_copy_only=False))
    return _from_objects(array.to_pylist())
