"""SPSS, Stata and SAS files, with their value labels and declared-missing codes."""

from pathlib import Path

import pyreadstat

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
        frame, metadata = read(str(path), encoding=options.encoding)
    columns = [values.to_numpy() for _, values in frame.items()]
    return Source(
        names=[str(name) for name in frame.columns],
        rows=len(frame),
        fetch=columns.__getitem__,
        row_labels=range(1, len(frame) + 1),
        value_labels=metadata.variable_value_labels,
    )
