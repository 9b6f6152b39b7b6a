"""Which existing files an output may replace. Patients' data are never among them."""

import csv
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from riskgain.records.estimate import COLUMNS

_OPENING = 2**16
_SAVED_RESULT = re.compile(r'\{\s*"format":\s*\d+,\s*"study":')
_HEADERS = (
    ",".join(COLUMNS[: COLUMNS.index("subgroup")]),
    "n,prevalence,or_base,auc_base,or_marker,",
    "criterion,n,events",
)
#: No table is read from these, so one that exists is an earlier report.
_REPORTS = (".html", ".docx", ".tex", ".md", ".svg", ".pdf", ".png")


def may_replace(file: Path, header: Sequence[str] = ()) -> bool:
    """Whether a file was written by riskgain, or else holds no table.

    A CSV is known by its header: that of a result, or the one given here.
    """
    if file.suffix.lower() in _REPORTS:
        return True
    if zipfile.is_zipfile(file):
        return _is_own_workbook(file)
    with file.open("rb") as stream:
        opening = stream.read(_OPENING)
    text = opening.decode("utf-8-sig", "replace").strip()
    if text.startswith(("{", "[")):
        return bool(_SAVED_RESULT.match(text))
    first, *rest = text.splitlines() or [""]
    if not rest and len(opening) < _OPENING:
        return True
    return first.startswith(_HEADERS) or next(csv.reader([first])) == list(header)


def _is_own_workbook(file: Path) -> bool:
    """Whether it has riskgain's sheets, and no other."""
    try:
        with zipfile.ZipFile(file) as book, book.open("xl/workbook.xml") as part:
            names = re.findall(rb'<sheet [^>]*?name="([^"]*)"', part.read(2**20))
    except (KeyError, RuntimeError, zipfile.BadZipFile):
        return False
    own = re.compile(rb"Summary|Table \w+|All rows( from \d+)?")
    return b"Summary" in names and b"All rows" in names and all(map(own.fullmatch, names))
