"""Tables that are already in memory."""

from collections.abc import Mapping
from typing import Any

from riskgain.errors import InputError
from riskgain.tables.cells import is_pandas, one_dimensional
from riskgain.tables.columns import shared_index
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source


def read_memory(data: Any, options: ReadOptions) -> Source:
    """The columns of a pandas, Polars or Arrow table, or of a dict of arrays."""
    options.allow((), "a table in memory")
    if is_pandas(data, "DataFrame"):
        names = [str(name) for name in data.columns]
        columns = [values for _, values in data.items()]
        return Source(
            names, len(data), columns.__getitem__, data.index, index=data.index, frame=data
        )
    named = data if isinstance(data, Mapping) else _native_columns(data)
    names = [str(name) for name in named]
    columns = list(map(one_dimensional, names, named.values()))
    index = shared_index(dict(zip(names, columns, strict=True)))
    return Source(names, len(columns[0]) if columns else 0, columns.__getitem__, index=index)


def _native_columns(data: Any) -> dict[str, Any]:
    import narwhals as nw

    try:
        frame = nw.from_native(data, eager_only=True)
    except TypeError:
        hint = " Call .collect() on it first." if hasattr(data, "collect") else ""
        raise InputError(
            "The data must be a pandas, Polars or Arrow table, a dict of arrays or a path, "
            f"not of type {type(data).__name__}.{hint}"
        ) from None
    except ValueError as error:
        raise InputError(f"The table cannot be used. {error}") from error
    return {name: frame.get_column(name).to_native() for name in frame.columns}
