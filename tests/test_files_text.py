"""Text files as people save them give the clean file's values, or a message with the cause."""

import gzip
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from riskgain.errors import LIMITS, InputError
from riskgain.tables import ReadOptions, open_table

CLEAN = "died,risk,crp,site\nYes,0.12,1.234,Genève\nNo,0.057,,None\nNo,0.7,2.125,Århus\n"
LINES = CLEAN.splitlines()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in LINES)
SPACED = CLEAN.replace(",,", ",NA,").replace(",", " ")


def with_row_names(text, separator):
    header, *rows = text.splitlines()
    return "\n".join([header, *(f'"{i}"{separator}{row}' for i, row in enumerate(rows))])


VARIANTS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.strip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": QUOTED.replace(".", ","),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": SPACED,
    "aligned": " " + SPACED.replace(" ", "   ").replace("\n", " \n "),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": QUOTED.replace(",", " , "),
    "titles": "Who died, by risk and site\nExported,2024\ndied,3\n\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "two header rows": "Outcome,Model,Lab,Place\n" + CLEAN,
    "blank rows": CLEAN.replace("\nNo", "\n\n,,,\nNo") + "\n,,,\n",
    "line of spaces": CLEAN.replace("\nNo", "\n  \nNo"),
    "margins": "".join(f",{line},\n" for line in LINES),
    "separator after rows": LINES[0] + "\n" + "".join(f"{line},\n" for line in LINES[1:]),
    "separator after header": CLEAN.replace("site", "site,"),
    "write.csv": '"",' + with_row_names(CLEAN, ","),
    "write.table": with_row_names(SPACED, " "),
    "write.table with commas": with_row_names(CLEAN, ","),
    "header case": CLEAN.replace("died,risk", "DIED ,Risk"),
    "answer case": CLEAN.replace("No,0.7", "no,0.7").replace("Yes", "YES"),
    "percent": CLEAN.replace("0.12", "12%").replace("0.057", "5.7 %"),
    "missing": CLEAN.replace(",,", ",#N/A,"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, named=("died", "risk"), **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(path, named, ReadOptions(**options))

    return read


def assert_clean_values(table):
    died, site = table.column("died").levels(), table.column("site").levels()
    assert (died.codes.tolist(), died.yes_no()) == ([1, 0, 0], [False, True])
    assert table.column("risk").numbers().tolist() == [0.12, 0.057, 0.7]
    assert_array_equal(table.column("crp").numbers(), [1.234, np.nan, 2.125])
    assert [site.labels[code] for code in site.codes] == ["Genève", "None", "Århus"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_clean_values(read, variant):
    assert_clean_values(read(VARIANTS[variant]))


@pytest.mark.parametrize("variant", [name for name in VARIANTS if name != "two header rows"])
def test_a_misspelt_name_gets_a_suggestion_in_any_variant(read, variant):
    with pytest.raises(InputError, match=r"(?i)no column 'riks' in data.csv. Did you mean 'risk'"):
        read(VARIANTS[variant], named=["riks"]).column("riks")


@pytest.mark.parametrize("variant", ["clean", "gzip"])
def test_standard_input(monkeypatch, variant):
    content = VARIANTS[variant]
    content = content.encode() if isinstance(content, str) else content
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    table = open_table("-", ["died"])
    assert_clean_values(table)
    assert table.source is None and table.path is None


@pytest.mark.parametrize("word", ["µg/L", "é", "Größe", "≥65 år", "€", "Ünal’s", "北京", "A–B"])
def test_short_files_keep_their_accents(read, word):
    text = f"died,{word}\n1,2\n"
    for encoding in ("utf-8", "utf-16", "cp1252"):
        if text.encode(encoding, "replace").decode(encoding) == text:
            assert read(text.encode(encoding)).names == ["died", word]


def test_stated_encoding_and_separator(read):
    table = read("died~město\n1~Plzeň\n".encode("cp1250"), encoding="cp1250", separator="~")
    assert table.column("město").levels().labels == ["Plzeň"]
    assert read("a b\tc\n1\t2\n", separator="tab").names == ["a b", "c"]


def test_one_column(read):
    assert read("risk\n0,5\n0,25\n").column("risk").numbers().tolist() == [0.5, 0.25]
    assert read("my risk\n0.5\n", named=["my risk"]).names == ["my risk"]


def test_what_is_skipped_is_noted(read):
    assert read(CLEAN + "\n\n").notes == []
    assert read("Title\n\ndied,risk\n1,2\n\n0,3\n").notes == [
        "The header is in row 3; the rows above it were skipped.",
        "Blank rows were skipped: 1, from row 5.",
    ]
    assert "R's row names" in read(VARIANTS["write.table"]).notes[0]
    assert "lines 2 to 3" in read('died,risk\n1,"\n0,"\n').notes[0]


def test_a_row_of_missing_values_is_kept(read):
    assert len(read("died,risk\nNA,NA\n1,2\n")) == 2


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("died,risk\n1,0.1\n0,n.d.\n", 3),
        ("Title\r\n\r\ndied,risk\r\n1,0.1\r\n\r\n0,n.d.\r\n", 6),
        ('died,risk,"long\nname"\n1,0.1,"two\nlines"\n0,n.d.,\n', 5),
    ],
)
def test_faults_name_the_line_of_the_file(read, text, row):
    with pytest.raises(InputError, match=f"'risk' has 'n.d.' in row {row},"):
        read(text).column("risk").numbers()
    assert_array_equal(read(text, missing=("n.d.",)).column("risk").numbers(), [0.1, np.nan])


@pytest.mark.parametrize(
    ("text", "decimal"),
    [
        ('died,risk,days\n1,0.5,"1,234"\n0,0.25,987\n', "."),
        ("died;risk;days\n1;0,5;1.234\n0;0,25;987\n", ","),
    ],
)
def test_thousands_or_decimals_is_asked(read, text, decimal):
    with pytest.raises(InputError, match=r"in row 2.*--decimal"):
        read(text).column("days").numbers()
    assert read(text, decimal=decimal).column("days").numbers().tolist() == [1234, 987]


def test_a_repeated_name_is_an_error_only_when_used(read):
    table = read("died,risk,risk\n1,0.1,0.2\n")
    assert table.column("died").numbers() == 1
    assert table.column("risk#2").numbers() == 0.2
    with pytest.raises(InputError, match="'risk#1' or 'risk#2'"):
        table.column("risk")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ('\n"', "is empty"),
        pytest.param('died,risk\n1,"a\n' + "0,b\n" * 50_000, "never closed", id="long"),
        ("died,risk\n", "no rows"),
        ("died,risk\n,\n", "no rows"),
        ("died,risk\n1,0.1\n0\n1,0.3\n", "Row 3 of data.csv has 1 cell where the table has 2"),
        ("died,risk\n1,0,1\n0,0.2\n", "Row 2 of data.csv has 3 cells"),
        ("died,risk,age\n1,0.1\n", "Row 2 of data.csv has 2 cells"),
        ("id,died,risk\n1,1,0,5\n2,0,0,25\n", "Row 2 of data.csv has 4 cells"),
        ('died,risk\n1,"0.1\n0,0.2\n1,0.3\n', "Row 2 .* never closed"),
        ('died,risk\n1,"0.1\n0,"0.2"\n1,"0.3\n0,0.4\n', "Row 2 .* never closed"),
        ('died,risk\n1,"a\n0,b\n1,"c\n0,d\n', "Row 2 .* never closed"),
        ('died,risk,"site\n1,2,"a"\n0,3,"b"\n', "Row 1 .* never closed"),
        (bytes(range(256)) * 4, "If it is text, state its encoding"),
        (CLEAN.encode("utf-16-le"), "not a text table"),
        (VARIANTS["gzip"][:-12], "cannot be read"),
    ],
)
def test_bad_files(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheet": "Data"}, "--sheet.*only to workbooks"),
        ({"decimal": ";"}, "--decimal"),
        ({"separator": ";;"}, "--separator"),
        ({"encoding": "klingon"}, "--encoding"),
        ({"encoding": "ascii"}, "--encoding"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_bad_paths(read, tmp_path):
    read(CLEAN)
    with pytest.raises(InputError, match=r"no file.*Did you mean 'data.csv'"):
        open_table(tmp_path / "dta.csv", [])
    with pytest.raises(InputError, match="is a folder"):
        open_table(tmp_path, [])
    with pytest.raises(InputError, match="path"):
        open_table(CLEAN * 100, [])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("rows", "message"), [(11, "11 rows is past"), (500, "stopped there")])
def test_row_limit(read, monkeypatch, pack, rows, message):
    monkeypatch.setitem(LIMITS, "rows", 10)
    with pytest.raises(InputError, match=message):
        read(pack(b"died,risk\n" + b"1,0.5\n" * rows))
