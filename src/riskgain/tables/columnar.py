"""Parquet and Feather, read a column at a time so that their width costs no memory."""

import threading
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from riskgain.errors import InputError
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading

_KINDS = {"parquet": "a Parquet file", "feather": "a Feather file", "folder": "a Parquet folder"}


class _ColumnReader:
    """Opened once for all columns, since parsing a wide footer takes longer than a column."""

    def __init__(self, path: Path, file_format: str) -> None:
        self._path, self._format = path, file_format
        self._lock = threading.Lock()
        with reading(path.name, _KINDS[file_format]):
            if file_format == "parquet":
                self._file = pq.ParquetFile(path, pre_buffer=False)
                schema, rows = self._file.schema_arrow, self._file.metadata.num_rows
            else:
                self._file = _dataset(path, file_format)
                schema, rows = self._file.schema, self._file.count_rows()
        self.names: list[str] = schema.names
        self.rows: int = rows

    def __call__(self, position: int) -> Any:
        with self._lock, reading(self._path.name, _KINDS[self._format]):
            if self._format == "parquet":
                column = self._file.reader.read_column(position)
            else:
                column = self._file.to_table(columns=[self.names[position]]).column(0)
            column.validate(full=True)
            if len(column) != self.rows:
                raise ValueError("a column is shorter or longer than the table")
        return column

    def __reduce__(self) -> tuple[type["_ColumnReader"], tuple[Path, str]]:
        return _ColumnReader, (self._path, self._format)


def read_columnar(path: Path, file_format: str, options: ReadOptions) -> Source:
    """The columns of a file or a folder of parts, none of them read yet."""
    options.allow((), _KINDS[file_format])
    reader = _ColumnReader(path.absolute(), file_format)
    return Source(reader.names, reader.rows, reader, row_labels=range(1, reader.rows + 1))


def _dataset(path: Path, file_format: str) -> Any:
    from pyarrow import dataset

    if file_format == "feather":
        return dataset.dataset(path, format="ipc")
    _check_parts(path)
    found = dataset.dataset(path, format="parquet", partitioning="hive")
    # Arrow would take the first part's columns and types for those of all.
    schemas = [part.physical_schema for part in found.get_fragments()]
    if len({frozenset(schema.names) for schema in schemas}) > 1:
        raise InputError(f"The Parquet files in {path} have different columns. Name one of them.")
    schema = pa.unify_schemas([found.schema, *schemas], promote_options="permissive")
    return dataset.dataset(path, schema, format="parquet", partitioning="hive")


def _check_parts(folder: Path) -> None:
    if (folder / "_delta_log").exists():
        raise InputError(f"{folder} is a Delta table, which keeps old rows. Export it as Parquet.")
    parts = [path for path in folder.iterdir() if not path.name.startswith(("_", "."))]
    if not parts or not all("=" in p.name if p.is_dir() else _is_parquet(p) for p in parts):
        raise InputError(f"{folder} is a folder, and not of Parquet parts only. Name a file in it.")


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1"
