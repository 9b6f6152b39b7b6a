"""Parquet files, read a column at a time so that their width costs no memory."""

import threading
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading


class _ColumnReader:
    """One open file for all columns, since parsing a wide footer takes longer than a column."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        with reading(path.name, "a Parquet file"):
            self._file = pq.ParquetFile(path, pre_buffer=False)
            self.names: list[str] = self._file.schema_arrow.names
            self.rows: int = self._file.metadata.num_rows

    def __call__(self, position: int) -> Any:
        with self._lock, reading(self._path.name, "a Parquet file"):
            column = self._file.reader.read_column(position)
            column.validate(full=True)
            if len(column) != self.rows:
                raise ValueError("a column is shorter or longer than the table")
        return column

    def __reduce__(self) -> tuple[type["_ColumnReader"], tuple[Path]]:
        return _ColumnReader, (self._path,)


def read_parquet(path: Path, options: ReadOptions) -> Source:
    """The file's columns, none of them read yet."""
    options.allow((), "a Parquet file")
    reader = _ColumnReader(path.absolute())
    return Source(reader.names, reader.rows, reader, row_labels=range(1, reader.rows + 1))
