"""Files that hide their table, are packed or are not tables, and files past a limit."""

import bz2
import gzip
import lzma
import pickle
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

import riskgain as rg
from riskgain.errors import LIMITS, InputError
from riskgain.tables import ReadOptions, decoding, open_table
from riskgain.tables.columns import Column

FRAME = pd.DataFrame({"died": [1, 0, 0, 1] * 5, "age": range(50, 70), "site": ["a", "b"] * 10})
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
CSV = FRAME.to_csv(index=False).encode()


def saved(folder, content, name="data.csv"):
    (folder / name).write_bytes(content)
    return folder / name


def workbook(folder, finish=None, **sheets):
    with xlsxwriter.Workbook(folder / "book.xlsx") as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if finish:
            finish(book, sheet)
    return folder / "book.xlsx"


def assert_is_the_frame(path, **options):
    table = pickle.loads(pickle.dumps(open_table(path, ["died"], ReadOptions(**options))))
    assert sorted(table.column("age").numbers()) == FRAME["age"].tolist()
    assert table.column("site").levels().counts.tolist() == [10, 10]


@pytest.mark.parametrize(
    "header", ["21001-0.0,31-0.0,death", ",31-0.0,death", "2019,2020,death", "a,b,death"]
)
def test_a_value_that_spells_a_name_is_no_header(tmp_path, header):
    text = f"{header}\n27.1,Male,Alive\nunknown,Female,Death\n30.2,Male,Death\n"
    table = open_table(saved(tmp_path, text.encode()), ["death"])
    assert (len(table), table.notes) == (3, [])


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    def hide(book, sheet):
        sheet.hide()

    path = workbook(tmp_path, hide, Data=ROWS, Old=ROWS[:3])
    assert_is_the_frame(path)
    assert len(open_table(path, ["died"], ReadOptions(sheet="Old"))) == 2
    with pytest.raises(InputError, match="from 1 to 1"):
        open_table(path, ["died"], ReadOptions(sheet=2))
    with pytest.raises(InputError, match=r"hidden.*--sheet 'Old'"):
        open_table(workbook(tmp_path, hide, Notes=[["Read me"]], Old=ROWS), ["died"])


def test_formulas_and_patterns_tell_the_data_from_a_codebook(tmp_path):
    codebook = [["variable", "meaning"], *([name, "as measured"] for name in FRAME)]
    path = workbook(tmp_path, Codebook=codebook, Data=ROWS)
    quick = {"bootstrap": 0, "n_jobs": 1}
    compared = rg.compare(path, "died", models={"m": "log(age)"}, measures=["brier"], **quick)
    assert "The sheet 'Data' was read." in compared.notes
    assert "The sheet 'Data' was read." in rg.markers(path, "died", "s*", base="age", **quick).notes
    assert len(open_table(path, ["died", "ag*"])) == 20


def test_merged_cells_are_named_when_their_column_is_used(tmp_path):
    path = workbook(tmp_path, lambda book, sheet: sheet.merge_range("C2:C9", "a"), Data=ROWS)
    table = open_table(path, ["died"])
    assert len(table.column("age")) == 20
    with pytest.raises(InputError, match="'site' has merged cells, first in rows 2 to 9"):
        table.column("site")


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress])
def test_compressed_text(tmp_path, pack):
    assert_is_the_frame(saved(tmp_path, pack(CSV)))


def test_a_zipped_table(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study/data.csv", CSV)
        archive.writestr("study/README.txt", "Exported in May")
        archive.writestr("__MACOSX/study/._data.csv", b"\0\5")
    assert_is_the_frame(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", CSV)
    with pytest.raises(InputError, match=r"one table.*'other.csv'"):
        open_table(path, ["died"])


def test_feather_and_folders_of_parquet(tmp_path):
    FRAME.to_feather(tmp_path / "data.feather")
    assert_is_the_frame(tmp_path / "data.feather")
    FRAME.to_parquet(tmp_path / "by site", partition_cols=["site"])
    assert_is_the_frame(tmp_path / "by site")

    (parts := tmp_path / "parts").mkdir()
    (parts / "_SUCCESS").touch()
    FRAME[:8].to_parquet(parts / "part-0.parquet")
    FRAME[8:].astype({"age": float}).to_parquet(parts / "part-1.parquet")
    assert_is_the_frame(parts)
    FRAME[["died"]].to_parquet(parts / "other.parquet")
    with pytest.raises(InputError, match="different columns"):
        open_table(parts, ["died"])


@pytest.mark.parametrize("suffix", ["sav", "dta", "parquet"])
def test_a_bad_date_matters_only_in_a_column_that_is_used(tmp_path, suffix):
    path, frame = tmp_path / f"data.{suffix}", FRAME.assign(seen=[20_000] * 19 + [2**30])
    if suffix == "parquet":
        dates = pa.array(frame["seen"], pa.int32()).cast(pa.date32())
        pq.write_table(pa.table(FRAME).append_column("seen", dates), path)
    elif suffix == "sav":
        frame["seen"] *= 86400.0
        pyreadstat.write_sav(frame, str(path), variable_format={"seen": "DATE11"})
    else:
        pyreadstat.write_dta(frame, str(path), variable_format={"seen": "%td"})
    assert_is_the_frame(path)
    with pytest.raises(InputError, match=r"in row 20, which is not a date"):
        open_table(path, []).column("seen").dates()


def test_more_columns_than_a_block_of_the_parser_allowed(tmp_path):
    names = ["died", *(f"p{i}" for i in range(132_000))]
    text = "\n".join([",".join(names), ",".join("1" * len(names))])
    assert open_table(saved(tmp_path, text.encode()), ["died", "p7"]).names == names


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rds", gzip.compress(b"X\n\0\0\0\3\0\4\3\1"), r"R data file.*write\.csv"),
        ("a.RData", lzma.compress(b"RDX3\nX\n\0\0\0\3"), "R data file"),
        ("a.xls", b"\r\n<html><table><tr><td>died", "HTML.*save it as .xlsx"),
        ("a.json", b'[{"died": 1}]', "JSON"),
        ("a.pkl", pickle.dumps([1]), "pickle"),
        ("a.dta.gz", gzip.compress(b"<stata_dta><header>"), "Unpack it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        open_table(saved(tmp_path, content, name), ["died"])


def test_an_spss_portable_file_is_named(tmp_path):
    pyreadstat.write_por(FRAME, str(tmp_path / "data.por"))
    with pytest.raises(InputError, match=r"SPSS portable.*\.sav"):
        open_table(tmp_path / "data.por", ["died"])


def test_a_file_that_is_not_utf8_gets_a_note(tmp_path):
    path = saved(tmp_path, "died,site\n1,Genève\n".encode("cp1252"))
    assert "Windows-1252" in open_table(path, ["died"]).notes[0]
    assert open_table(path, ["died"], ReadOptions(encoding="cp1252")).notes == []


@pytest.mark.parametrize("cell", ["AZ1048576", "XFD1048576"])
def test_a_stray_cell_far_away_is_named(tmp_path, cell):
    path = workbook(tmp_path, lambda book, sheet: sheet.write(cell, "x"), Data=ROWS)
    with pytest.raises(InputError, match=f"reaches {cell}.*limit"):
        open_table(path, ["died"])


def test_formatting_far_away_costs_nothing(tmp_path):
    def paint(book, sheet):
        sheet.write_blank("AZ1048576", None, book.add_format({"bold": True}))

    assert_is_the_frame(workbook(tmp_path, paint, Data=ROWS))


def test_an_endless_line_is_not_read_to_its_end(tmp_path):
    path = saved(tmp_path, gzip.compress(b"1," * 2_000_000) * 2_000)
    with pytest.raises(InputError, match="bytes in a line is past the limit"):
        open_table(path, ["died"])


def test_what_unpacks_out_of_proportion(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "_ALWAYS_UNPACKED_BYTES", 100_000)
    swollen = workbook(tmp_path, Data=[["died"], *([f"{i}" + "a" * 30_000] for i in range(99))])
    for path in (saved(tmp_path, gzip.compress(CSV + b"1,50,a\n" * 100_000)), swollen):
        with pytest.raises(InputError, match="past the limit of 100 times its size"):
            open_table(path, ["died"])


def test_too_many_columns(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "columns", 2)
    with pytest.raises(InputError, match="3 columns is past the limit"):
        open_table(saved(tmp_path, CSV), ["died"])


def test_one_long_cell_costs_only_its_own_length(tmp_path):
    cells = ["a"] * 5_000 + ["b" * 30_000]
    tracemalloc.start()
    column = Column("site", cells)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000
    with pytest.raises(InputError, match=r"'b{80}' in row 5000.*1,000 characters"):
        column.levels()
    remarks = FRAME.assign(remark=np.where(FRAME.index == 3, "b" * 300_000, ""))
    assert_is_the_frame(saved(tmp_path, remarks.to_csv().encode()))


def test_a_row_of_totals_is_skipped_and_a_category_called_total_is_not(tmp_path):
    rows = [[site, age, died] for died, age, site in ROWS]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows) + "Total,1190,10\n\n"
    for path in (saved(tmp_path, text.encode()), workbook(tmp_path, Data=[*rows, ["Sum", 1190]])):
        assert_is_the_frame(path)
        assert "Row 22 is labelled as a total" in open_table(path, ["died"]).notes[0]
    assert len(open_table(saved(tmp_path, text.replace("\na,", "\ntotal,").encode()), [])) == 21
