"""Telling a file's format from its first bytes. Many an exported ".xls" is really text."""

import re
from pathlib import PurePath

from riskgain.errors import InputError

_READ = {
    "zip": rb"PK\x03\x04",  # a workbook, or a packed text file
    "xls": rb"\xd0\xcf\x11\xe0",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ",
    "parquet": rb"PAR1\x15",
    "feather": rb"ARROW1\0",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>",
    "xpt": rb"HEADER RECORD\*{7}LIB",
}
_KNOWN_BY_SUFFIX = ("parquet", "sav", "dta", "sas7bdat", "xpt")
_MARKUP = rb"(?i)(\xef\xbb\xbf)?\s*(<(!doctype|html|head|meta|body|table|style|div|\?xml)|MIME-V)"
_AS_CSV = "Export the table as CSV or Parquet."
#: Each format's first bytes, what it is, and what to do with it.
_NOT_READ = (
    (
        rb"RD[XAB][23]\n|[XAB]\n\0\0\0[\x02\x03]",
        "an R data file",
        "In R, save it with write.csv().",
    ),
    (rb"(?s).{0,80}SPSS PORT FILE", "an SPSS portable file", "In SPSS, save it as .sav."),
    (_MARKUP, "an HTML or XML page", "Open it in a spreadsheet, and save it as .xlsx or .csv."),
    (rb'\s*(\[\s*)?\{\s*"', "JSON, not a table", _AS_CSV),
    (rb"%PDF-", "a PDF document", "Ask for the table as CSV or .xlsx."),
    (rb"SQLite format 3", "an SQLite database", _AS_CSV),
    (rb"\0\x01\0\0Standard (Jet|ACE)", "an Access database", _AS_CSV),
    (rb"\x89HDF|MATLAB \d", "an HDF5 or MATLAB file", _AS_CSV),
    (rb"\x80[\x02-\x05]", "a Python pickle", _AS_CSV),
    (rb"\x93NUMPY", "a NumPy array, with no column names", _AS_CSV),
    (rb"FEA1.{0,8}\0", "a Feather file of version 1", _AS_CSV),
    (rb"\*\*COMPRESSED\*\*", "a SAS CPORT file", "In SAS, restore it with PROC CIMPORT."),
    (rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd", "a 7z, RAR or Zstandard archive", "Unpack it."),
    (rb"(?s).{257}ustar[\0 ]", "a tar archive", "Unpack it."),
)


def format_of(start: bytes, name: str, by_suffix: bool = True) -> str:
    """The format of the file that starts so. One that is known but not read is refused."""
    for file_format, signature in _READ.items():
        if re.match(signature, start):
            return file_format
    for signature, kind, remedy in _NOT_READ:
        if re.match(signature, start):
            raise InputError(f"{name} is {kind}, which riskgain does not read. {remedy}")
    suffix = PurePath(name).suffix.lower().removeprefix(".")
    return suffix if by_suffix and suffix in _KNOWN_BY_SUFFIX else "text"
