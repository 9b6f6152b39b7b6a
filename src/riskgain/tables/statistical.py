"""SPSS, Stata and SAS files, with their value labels, declared-missing codes and dates."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat
from numpy.typing import NDArray

from riskgain.tables.cells import option
from riskgain.tables.columns import check_rows
from riskgain.tables.options import ReadOptions
from riskgain.tables.source import Source, reading

_TRANSPORT_RECORD_BYTES = 80
_READERS = {
    "sav": ("an SPSS file", pyreadstat.read_sav),
    "dta": ("a Stata file", pyreadstat.read_dta),
    "sas7bdat": ("a SAS data file", pyreadstat.read_sas7bdat),
    "xpt": ("a SAS transport file", pyreadstat.read_xport),
}
_DAY = 86_400_000
_SAS_DATES = (
    (r"DATETIME|DATEAMPM|MDYAMPM|DTDATE|NLDATM|(E|B|IS)8601D[TNZX]", "1960-01-01", 1000),
    (
        r"DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|WEEKDAT|WORDDAT|JULIAN|NLDATE|EURDFD[ED]|(E|B|IS)8601DA",
        "1960-01-01",
        _DAY,
    ),
)
#: The display formats that make a number a date, its origin, and the milliseconds in its unit.
_DATES = {
    "sav": ((r"[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR", "1582-10-14", 1000),),
    "dta": ((r"%-?t[cC]", "1960-01-01", 1), (r"%-?t?d", "1960-01-01", _DAY)),
    "sas7bdat": _SAS_DATES,
    "xpt": _SAS_DATES,
}


def read_statistical(path: Path, file_format: str, options: ReadOptions) -> Source:
    """The table in a file of one of the formats above."""
    kind, read = _READERS[file_format]
    options.allow(("encoding",), kind)
    remedy = f"Export it again, or state its encoding, as in {option('encoding', 'cp1252')}."
    with reading(path.name, kind, remedy):
        # A transport file has no count of rows by which the reader could tell that some are lost.
        if file_format == "xpt" and path.stat().st_size % _TRANSPORT_RECORD_BYTES:
            raise ValueError("it is cut short")
        _, declared = read(str(path), metadataonly=True, encoding=options.encoding)
        if declared.number_rows:  # transport files do not tell
            check_rows(path.name, declared.number_rows)
        # The library's own conversion refuses the whole file for one date that is out of range.
        frame, metadata = read(
            str(path), encoding=options.encoding, disable_datetime_conversion=True
        )
    columns = [
        _as_stored(values.to_numpy(), str(name), metadata, file_format)
        for name, values in frame.items()
    ]
    measures = metadata.variable_measure.items()
    return Source(
        names=[str(name) for name in frame.columns],
        rows=len(frame),
        fetch=columns.__getitem__,
        row_labels=range(1, len(frame) + 1),
        value_labels=metadata.variable_value_labels,
        nominal=frozenset(name for name, measure in measures if measure in ("nominal", "ordinal")),
    )


def _as_stored(values: NDArray[Any], name: str, metadata: Any, file_format: str) -> NDArray[Any]:
    """The library hands dates and single-precision numbers over as plain doubles."""
    stored_as = metadata.readstat_variable_types.get(name)
    if stored_as == "string":
        return values
    for pattern, origin, unit in _DATES[file_format]:
        if re.match(pattern, metadata.original_variable_types.get(name) or ""):
            elapsed = np.rint(values.astype(float).clip(-1e18 / unit, 1e18 / unit) * unit)
            return np.datetime64(origin, "ms") + elapsed.astype("m8[ms]")
    return values.astype(np.float32) if stored_as == "float" else values
