"""Every row at full precision, for other programs."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from riskgain.records import Record
from riskgain.records.estimate import COLUMNS
from riskgain.records.record import Cell

# How a spreadsheet's formula begins. A signed number, or a sign alone, is only ever itself.
_FORMULA = re.compile(r"[\t\r]|\s*[=@＝＠]|\s*[-+－＋](?![\d.]*$)")


def full_table(record: Record) -> tuple[list[str], list[list[Cell]]]:
    """The header and rows of a result's main table."""
    if table := record.main_table:
        return table.columns, table.rows
    return list(COLUMNS), [list(row.to_dict().values()) for row in record.rows]


def render(record: Record) -> str:
    return as_csv(*full_table(record))


def as_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(map(inert, header))
    writer.writerows(map(inert, row) for row in rows)
    return stream.getvalue()


def inert(cell: Cell) -> Cell:
    """The cell, after an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
