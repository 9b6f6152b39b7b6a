"""Patients' predicted risks as a CSV file."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from riskgain.errors import InputError
from riskgain.report.formats.csv import as_csv, inert
from riskgain.report.save import check_file, write

if TYPE_CHECKING:
    import pandas as pd


def check_name(path: Path) -> None:
    """Refuse another format than CSV, before any time is spent."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"Risks are written as CSV. End {str(path)!r} with .csv.")


def save(risks: "pd.DataFrame", path: Path, inputs: Sequence[Path]) -> None:
    """Write the risks. Only an earlier file with the same columns is replaced."""
    target = path.expanduser()
    check_file(target, inputs, [str(inert(name)) for name in _header(risks)])
    write(target, render(risks))


def render(risks: "pd.DataFrame") -> bytes:
    """A line for each patient, numbered from 1, with an empty cell where there is no risk."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    columns = [pa.array(np.arange(1, len(risks) + 1))]
    for _, values in risks.items():
        cells = values if values.dtype.kind in "biuf" else values.map(inert)
        columns.append(pa.array(cells, from_pandas=True))
    stream = io.BytesIO()
    stream.write(as_csv(_header(risks), []).removesuffix("\r\n").encode() + b"\n")
    table = pa.table(columns, names=list(map(str, range(len(columns)))))
    csv.write_csv(table, stream, csv.WriteOptions(include_header=False))
    return stream.getvalue()


def _header(risks: "pd.DataFrame") -> list[str]:
    numbering = "row"
    while numbering in risks.columns:
        numbering += "_"
    return [numbering, *risks.columns]
