"""Every row at full precision, for other programs."""

import csv
import io

from riskgain.records import Record
from riskgain.records.estimate import COLUMNS
from riskgain.records.record import Cell


def full_table(record: Record) -> tuple[list[str], list[list[Cell]]]:
    """The header and rows of a result's main table."""
    if table := record.main_table:
        return table.columns, table.rows
    return list(COLUMNS), [list(row.to_dict().values()) for row in record.rows]


def render(record: Record) -> str:
    """The table as CSV. Names are exactly as typed, so that they match the user's columns."""
    header, rows = full_table(record)
    stream = io.StringIO()
    csv.writer(stream).writerows([header, *rows])
    return stream.getvalue()
