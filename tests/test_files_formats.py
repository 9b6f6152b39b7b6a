"""Workbooks, Parquet, SPSS, Stata, SAS, and tables in memory."""

import datetime
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal

from riskgain.errors import LIMITS, InputError
from riskgain.tables import ReadOptions, open_table

DATA = {"died": [1, 0, 0], "risk": [0.12, 0.0, None], "site": ["Bern", "None", "Graz"]}
NAMED = ["died", "risk"]
ROWS = [list(DATA), *zip(*DATA.values(), strict=True)]
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": pyreadstat.write_dta,
    "old.dta": lambda frame, path: frame.to_stata(path, write_index=False, version=114),
    "xpt": pyreadstat.write_xport,
    "v5.xpt": lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5),
}


def saved(folder, suffix, data=DATA):
    path = folder / f"data.{suffix}"
    WRITERS[suffix](pd.DataFrame(data), str(path))
    return path


def workbook(folder, **sheets):
    with xlsxwriter.Workbook(folder / "book.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return folder / "book.xlsx"


def assert_holds_the_data(table):
    assert (table.names, len(table)) == (list(DATA), 3)
    assert table.column("DIED ").levels().labels == ["0", "1"]
    assert_array_equal(table.column("risk").numbers(), [0.12, 0, np.nan])
    assert table.column("site").levels().labels == ["Bern", "Graz", "None"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, suffix):
    path = saved(tmp_path, suffix)
    table = open_table(str(path), NAMED)
    assert_holds_the_data(table)
    assert_holds_the_data(pickle.loads(pickle.dumps(table)))
    assert (table.path, table.source, table.notes) == (path, path.name, [])
    assert table.column("risk").row(0) == ("row 2" if suffix in ("csv", "xlsx") else "row 1")


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_tables_in_memory(make):
    table = open_table(make(DATA), NAMED)
    assert_holds_the_data(table)
    assert_holds_the_data(pickle.loads(pickle.dumps(table)))
    assert (table.path, table.source) == (None, None)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "sav"])
def test_content_outranks_the_suffix(tmp_path, suffix):
    assert_holds_the_data(open_table(saved(tmp_path, suffix).rename(tmp_path / "a.xls"), NAMED))


@pytest.mark.parametrize("suffix", WRITERS)
def test_row_limit(tmp_path, monkeypatch, suffix):
    monkeypatch.setitem(LIMITS, "rows", 2)
    with pytest.raises(InputError, match="3 rows is past the limit"):
        open_table(saved(tmp_path, suffix), NAMED)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "sav", "dta", "xpt"])
def test_truncated_files(tmp_path, suffix):
    path = saved(tmp_path, suffix, {"died": np.arange(5000.0), "risk": np.arange(5000.0)})
    path.write_bytes(path.read_bytes()[:-5003])
    with pytest.raises(InputError, match=f"data.{suffix} cannot be read"):
        open_table(path, NAMED)


@pytest.mark.parametrize(
    ("suffix", "name"), [("xlsx", "separator"), ("parquet", "encoding"), ("sav", "sheet")]
)
def test_options_of_other_formats_are_refused(tmp_path, suffix, name):
    options = ReadOptions(**{name: "utf-8" if name == "encoding" else "1"})
    for data in (saved(tmp_path, suffix), DATA):
        with pytest.raises(InputError, match=f"--{name}.*applies only to"):
            open_table(data, NAMED, options)


def test_the_sheet_with_the_named_columns_is_read(tmp_path):
    path = workbook(
        tmp_path,
        Empty=[],
        Codebook=[["died", "Death in a year"], ["risk", "Predicted"]],
        Data=[["Cohort of 2024"], [], *ROWS[:2], [" "], *ROWS[2:]],
    )
    table = open_table(path, NAMED)
    assert_holds_the_data(table)
    assert table.column("risk").row(1) == "row 6"
    assert table.notes[0] == "The sheet 'Data' was read."


def test_two_sheets_with_the_named_columns_are_ambiguous(tmp_path):
    path = workbook(tmp_path, Train=ROWS[:2], Test=ROWS)
    with pytest.raises(InputError, match=r"'Train', 'Test'.*--sheet"):
        open_table(path, NAMED)
    for sheet in ("Test", "test", 2, "2"):
        assert_holds_the_data(open_table(path, NAMED, ReadOptions(sheet=sheet)))
    for sheet, message in (("Tset", "Did you mean 'Test'"), (0, "from 1 to 2")):
        with pytest.raises(InputError, match=message):
            open_table(path, NAMED, ReadOptions(sheet=sheet))


def test_a_sheets_exact_name_wins(tmp_path):
    path = workbook(tmp_path, **{"Data": ROWS[:2], "Data ": ROWS})
    assert_holds_the_data(open_table(path, NAMED, ReadOptions(sheet="Data ")))


@pytest.mark.parametrize("codes", [range(8, 10), np.array([8, 9]), pd.Series([8, 9])])
def test_missing_codes_come_in_any_collection(codes):
    table = open_table({"x": [1, 8, 9]}, ["x"], ReadOptions(missing=codes))
    assert_array_equal(table.column("x").numbers(), [1, np.nan, np.nan])


@pytest.mark.parametrize("codes", [{"x": 9}, iter([9])])
def test_missing_codes_that_would_be_ignored_are_refused(codes):
    with pytest.raises(InputError, match="applies to every column"):
        ReadOptions(missing=codes)


def test_a_sheet_can_mix_numbers_text_and_dates(tmp_path):
    rows = [
        ["died", "risk", "dose", 2024],
        [True, 1.234, 1.5, 1],
        [False, "2,5", datetime.date(2024, 5, 1), "a"],
        [None, "NA", 2, "b"],
    ]
    table = open_table(workbook(tmp_path, Data=rows), NAMED)
    assert_array_equal(table.column("died").numbers(), [1, 0, np.nan])
    assert_array_equal(table.column("risk").numbers(), [1.234, 2.5, np.nan])
    assert table.column("2024").levels().labels == ["1", "a", "b"]
    with pytest.raises(InputError, match=r"'2024-05-01' in row 3.*Dates"):
        table.column("dose").numbers()


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_and_declared_missing(tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    code, declared = (999, "missing_ranges") if suffix == "sav" else ("a", "missing_user_values")
    WRITERS[suffix](
        pd.DataFrame({"died": [2, 1, code]}),
        str(path),
        variable_value_labels={"died": {1: "Alive", 2: "Dead"}},
        **{declared: {"died": [code]}},
    )
    died = open_table(path, ["died"]).column("died")
    assert_array_equal(died.numbers(), [2, 1, np.nan])
    assert died.levels().labels == ["Alive", "Dead"]
    assert died.levels().find("Dead") == died.levels().find("2") == 1
    assert died.is_categorical()


def test_parquet_columns_are_read_from_threads_and_not_kept(tmp_path):
    data = {f"p.{i}": np.arange(2000.0) * i for i in range(60)}
    before = pa.total_allocated_bytes()
    table = open_table(saved(tmp_path, "parquet", data), [])
    with ThreadPoolExecutor(4) as pool:
        read = list(pool.map(lambda name: table.column(name).numbers(), data))
    assert_array_equal(read, list(data.values()))
    assert pa.total_allocated_bytes() - before < 5 * read[0].nbytes


def test_names_that_differ_only_in_case():
    table = open_table({"Age": [1], "AGE": [2], 0: [3]}, [])
    assert [table.resolve(name) for name in ("AGE", "0")] == ["AGE", "0"]
    with pytest.raises(InputError, match="'Age' or 'AGE'"):
        table.resolve("age")


def test_values_beside_a_table_must_line_up():
    frame = pd.DataFrame(DATA, index=[7, 8, 9])
    table = open_table(frame, NAMED)
    assert table.align("w", frame["died"] + 1).numbers().tolist() == [2, 1, 1]
    assert table.align("w", [1, 2, 3]).row(0) == "row 7"
    with pytest.raises(InputError, match="'data' has 3, 'w' has 2"):
        table.align("w", [1, 2])
    with pytest.raises(InputError, match="different pandas indexes"):
        table.align("w", pd.Series([1, 2, 3]))


def test_frames_for_estimators(tmp_path):
    frame = pd.DataFrame({"n": [1, 999], "site": pd.Categorical([" a", "NA"])}, index=[7, 8])
    pd.testing.assert_frame_equal(open_table(frame, []).frame(["site", "N"]), frame[["site", "n"]])
    declared = open_table(frame, [], ReadOptions(missing=("999",))).frame(["n"])
    assert_array_equal(declared["n"], [1, np.nan])

    cleaned = open_table(saved(tmp_path, "csv", {"p": ["5%", "."], "site": [" a", "NA"]}), [])
    expected = pd.DataFrame({"p": [0.05, np.nan], "site": ["a", np.nan]})
    pd.testing.assert_frame_equal(cleaned.frame(["p", "site"]), expected)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "no rows"),
        (pd.DataFrame({"a": []}), "no rows"),
        ({"a": [1], "b": [1, 2]}, "lengths differ"),
        ({"a": 1}, "must be an array"),
        (np.ones((2, 2)), "not of type ndarray"),
        (None, "not of type NoneType"),
        (pl.LazyFrame(DATA), "collect"),
    ],
)
def test_what_is_not_a_table(data, message):
    with pytest.raises(InputError, match=message):
        open_table(data, [])
