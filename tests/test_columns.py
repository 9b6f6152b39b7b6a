"""Columns from any container, as numbers and as categories."""

import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from riskgain.errors import LIMITS, InputError
from riskgain.tables import ReadOptions
from riskgain.tables.cells import TextStyle
from riskgain.tables.columns import Column, as_columns

NAN = np.nan


def column(values, **options):
    return Column("x", values, **options)


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 0],
        (True, None, False),
        [1.0, NAN, 0.0],
        [1, pd.NA, "0"],
        [Decimal(1), None, Decimal(0)],
        [" 1 ", "n/a", "0.0"],
        ["TRUE", "", "false"],
        ["1", "-", "0"],
        np.array([1, NAN, 0], dtype=">f4"),
        np.array([[1], [NAN], [0]]),
        np.array([b"1", b"NA", b"0"]),
        np.ma.array([1, 7, 0], mask=[0, 1, 0]),
        np.ma.array([1, np.inf, 0], mask=[0, 1, 0]),
        np.ma.array(["1", "x", "0"], mask=[0, 1, 0]),
        pd.Series([1, None, 0]),
        pd.Series([1, None, 0], dtype="Int8"),
        pd.Series([1, None, 0], dtype="Float32"),
        pd.Series([1, None, 0], dtype="int64[pyarrow]"),
        pd.Series([1, None, 0], dtype="Sparse[float]"),
        pd.Series([True, None, False], dtype="boolean"),
        pd.Series(["1", None, "0"]),
        pd.Series(["1", NAN, "0"], dtype=object),
        pd.Series(["1", None, "0"], dtype="string"),
        pd.Series([1, None, 0], dtype="category"),
        pd.Index([1, NAN, 0]),
        pd.DataFrame({"x": [1, NAN, 0]}),
        pl.Series([1, None, 0]),
        pl.Series([True, None, False]),
        pl.Series(["1", None, "0"]),
        pl.DataFrame({"x": [1, None, 0]}),
        pa.array([1, None, 0]),
        pa.array(["1", None, "0"], pa.string_view()),
        pa.chunked_array([[1.0], [None, 0.0]]),
        pa.table({"x": [1, None, 0]}),
    ],
    ids=lambda values: type(values).__name__,
)
def test_every_container_gives_the_same_column(values):
    numbers = column(values).numbers()
    assert_array_equal(numbers, [1, NAN, 0])
    assert numbers.dtype == np.float64 and numbers.flags.c_contiguous and numbers.flags.writeable
    levels = column(values).levels()
    assert levels.codes.tolist() == [1, -1, 0]
    assert levels.counts.tolist() == [1, 1]
    assert levels.yes_no() == [False, True]


def test_a_float_array_is_copied_only_if_it_must_be():
    values = np.arange(6.0)
    assert column(values).numbers() is values
    assert column(values[::2]).numbers().flags.c_contiguous
    values.flags.writeable = False
    assert column(values).numbers().flags.writeable


def test_plain_numbers_import_no_table_library():
    script = (
        "import sys, numpy; from riskgain.tables.columns import as_columns\n"
        "for c in as_columns({'a': [0, None], 'b': numpy.ones(2)}).values():\n"
        "    c.numbers(), c.levels().yes_no(), c.is_categorical()\n"
        "print(sorted({'pandas', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12%", "0.7 %", "57%", "0.3"], [0.12, 0.007, 0.57, 0.3]),
        (["−1.5", "+2", "\u00a03e-1\t", ".5", "5."], [-1.5, 2, 0.3, 0.5, 5]),
        (["12,5", "1,234", "7"], [12.5, 1.234, 7]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1,234", "12.5"], [1234, 12.5]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1 234", "1'234.5"], [1234, 1234.5]),
        (["３３．６", "１２"], [33.6, 12]),
        (["1.234", " 5"], [1.234, 5]),
        ([1.234, "2,5", 0.5], [1.234, 2.5, 0.5]),
        (["NULL", "#N/A", ".", ".a", "?"], [NAN] * 5),
    ],
)
def test_numbers_as_people_type_them(cells, expected):
    assert_array_equal(column(cells).numbers(), expected)
    assert not column(cells).is_categorical()


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_each_spelling_gives_the_same_float(value):
    assert column([repr(value)]).numbers()[0] == value
    assert column([f" {value!r} "]).numbers()[0] == value
    assert column([repr(value).replace(".", ","), "0,5"]).numbers()[0] == value
    assert column([f"{Decimal(repr(value)) * 100:f}%"]).numbers()[0] == value


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "<0.5"], r"'x' has '<0.5' in row 2.*--below-limit 'half'"),
        (["<0.5", "<0.5", "<0.5", "2"], "'<0.5' in row 0"),
        ([1.5, "n.d.", 2.5], "'n.d.' in row 1"),
        (["1", "2", "None"], "'None' in row 2"),
        (["1", "2", "TRUE"], "'TRUE' in row 2"),
        (["1", "2", "10²"], "'10²' in row 2"),
        (["1", "2", "Inf"], "'Inf' in row 2"),
        (["987", "1,234"], r"'1,234' in row 1.*--decimal"),
        ([0.5, "1,234"], r"'1,234' in row 1.*--decimal"),
        (["0.5", "1.5", "2,5"], "'2,5' in row 2.*one decimal mark"),
        (["12%", "15"], "'15' in row 1.*percent"),
        (["12%", 15.0], "'15' in row 1.*percent"),
        (["2020-01-31", "2020-02-01"], "row 0.*Dates"),
        (["31.01.2020", "01.02.2020"], "row 0.*Dates"),
        ([None, datetime.date(2020, 1, 31)], "'2020-01-31' in row 1.*Dates"),
        (np.array([3, 4], dtype="timedelta64[D]"), "'3 days' in row 0.*durations"),
        (pd.Series(pd.to_datetime([None, "2020-01-31"], utc=True)), "row 1.*Dates"),
        (pl.Series([datetime.date(2020, 1, 31)]), "row 0.*Dates"),
        (np.array([1 + 2j]), "Complex"),
        (pd.Series([[1], [1, 2]]), "one value for each row"),
        (pd.Series(["1", "2", "x"], index=["a", "b", "c"]), "in row c,"),
    ],
)
def test_what_is_not_a_number_is_named_and_never_a_category(cells, message):
    for read in (Column.numbers, Column.is_categorical):
        with pytest.raises(InputError, match=message):
            read(column(cells))


@pytest.mark.parametrize("cells", [[1, -np.inf], ["1", "1e999"]])
def test_infinities_are_refused(cells):
    with pytest.raises(InputError, match="in row 1, which is infinite"):
        column(cells).numbers()


def test_long_columns_are_read_to_their_end():
    values = np.arange(150_000) / 7
    cells = [*map(repr, values.tolist()), "NA"]
    assert_array_equal(column(cells).numbers(), [*values, NAN])
    with pytest.raises(InputError, match="'<5' in row 150001"):
        column([*cells, "<5"]).numbers()


def test_a_stated_decimal_mark_settles_and_is_enforced():
    assert column(["1,234"], style=TextStyle(decimal=",")).numbers() == 1.234
    assert column(["1,234"], style=TextStyle(decimal=".")).numbers() == 1234
    with pytest.raises(InputError, match=r"'0\.5' in row 0"):
        column(["0.5"], style=TextStyle(decimal=",")).numbers()


def test_extra_missing_codes_match_text_and_numbers():
    style = TextStyle(missing=("999", "-9.9", "N.D."))
    for cells in (["1", "999.0", "n.d."], np.array([1, 999, -9.9], "f4"), np.array([1, 999, 999])):
        assert_array_equal(column(cells, style=style).numbers(), [1, NAN, NAN])
    assert column(["a", "999", "n.d."], style=style).levels().codes.tolist() == [0, -1, -1]
    assert_array_equal(column([True, False], style=style).numbers(), [1, 0])


@pytest.mark.parametrize(
    ("cells", "style", "expected"),
    [
        (["1,5", "99,9"], TextStyle(missing=("99,9",), file_has_decimal_commas=True), [1.5, NAN]),
        (["1,5", "99,90"], TextStyle(",", missing=("99,9",)), [1.5, NAN]),
        (["9.999", "9,999"], TextStyle(missing=("9,999",)), [9.999, NAN]),
        (["12%", "999.0"], TextStyle(missing=("999",)), [0.12, NAN]),
        (["80", ">99", "99.0"], TextStyle(missing=("99",), below_limit="limit"), [80, 99, NAN]),
        (["1", "不詳（未測定）"], TextStyle(missing=("不詳（未測定）",)), [1, NAN]),
    ],
)
def test_a_missing_code_is_read_as_the_cells_are(cells, style, expected):
    assert_array_equal(column(cells, style=style).numbers(), expected)


@pytest.mark.parametrize(
    ("code", "commas"), [("997,998", False), ("-1,-9", True), ("7, 8, 9", True)]
)
def test_several_missing_codes_in_one_are_refused(code, commas):
    with pytest.raises(InputError, match="several codes"):
        ReadOptions(missing=code).text_style(commas)
    assert ReadOptions(missing="99,9").text_style(True).missing == ("99,9",)


@pytest.mark.parametrize(
    ("cells", "labels", "codes"),
    [
        ([10, 0.5, 2, 2], ["0.5", "2", "10"], [2, 0, 1, 1]),
        (["10.0", "2.0", " 2.0"], ["2", "10"], [1, 0, 0]),
        ([1, 1], ["1"], [0, 0]),
        ([0, 0], ["0"], [0, 0]),
        ([3, 0, 2, 3], ["0", "2", "3"], [2, 0, 1, 2]),
        ([-0.0, -1.0], ["-1", "0"], [1, 0]),
        (np.array([0.7, 0.1], "f4"), ["0.1", "0.7"], [1, 0]),
        ([None, None], [], [-1, -1]),
        (["b ", "None", "NA", "a", "b"], ["a", "b", "None"], [1, 2, -1, 0, 1]),
        (["yes", "Yes", "no", "YES", "Yes"], ["no", "Yes"], [1, 1, 0, 1, 1]),
        (["aa", "AA", "Aa"], ["AA", "Aa", "aa"], [2, 0, 1]),
        (["e\u0301", "é"], ["é"], [0, 0]),
        (["-", "+"], ["+", "-"], [1, 0]),
        ([2**60 + 1, None, 2**60], [str(2**60), str(2**60 + 1)], [1, -1, 0]),
        ([str(2**60 + 1), str(2**60)], [str(2**60), str(2**60 + 1)], [1, 0]),
        (pd.Categorical(["hi", None, "lo"], ["lo", "mid", "hi"]), ["lo", "hi"], [1, -1, 0]),
        (pd.Categorical([1, 3], [3, 2, 1]), ["3", "1"], [1, 0]),
        (pd.Series([None], dtype="category"), [], [-1]),
        (pd.cut(pd.Series([15, 3]), [2, 10, 20]), ["(2, 10]", "(10, 20]"], [1, 0]),
        (pl.Series(["hi", "lo"], dtype=pl.Enum(["lo", "mid", "hi"])), ["lo", "hi"], [1, 0]),
        (pl.Series(["b", None, "a"], dtype=pl.Categorical), ["a", "b"], [1, -1, 0]),
    ],
)
def test_levels(cells, labels, codes):
    levels = column(cells).levels()
    assert levels.labels == labels
    assert levels.codes.tolist() == codes
    assert levels.counts.tolist() == [codes.count(level) for level in range(len(labels))]


@pytest.mark.parametrize("cells", [[0, 1], [0.0, 1.0], [False, True], ["false", "TRUE"]])
@pytest.mark.parametrize("value", [1, "1", 1.0, " 1.0", True, "true", np.int8(1)])
def test_find_takes_any_spelling_of_a_number(cells, value):
    assert column(cells).levels().find(value) == 1


def test_find_ignores_case_only_if_that_is_unique():
    levels = column(["AA", "Aa", "Case"]).levels()
    assert [levels.find(value) for value in ("Aa", "aa", "CASE", "other")] == [1, None, 2, None]


def test_value_labels_name_the_codes():
    labelled = column([2, 1, 2], value_labels={1: "Alive", 2: "Dead", 9: "Lost"})
    levels = labelled.levels()
    assert levels.labels == ["Alive", "Dead"]
    assert [levels.find(value) for value in ("dead", "2", 2, "Lost")] == [1, 1, 1, None]
    assert labelled.numbers().tolist() == [2, 1, 2]
    assert labelled.is_categorical()
    assert not column([18, 90], value_labels={90: "90 or older"}).is_categorical()
    assert column([1, 2], value_labels={1: "a", 2: "a"}).levels().labels == ["a (1)", "a (2)"]


@pytest.mark.parametrize(
    ("cells", "labels", "expected"),
    [
        (["YES", "no"], None, [False, True]),
        (["yes"], None, [True]),
        (pd.Categorical(["no", "yes"], ["yes", "no"]), None, [True, False]),
        ([1, 2], None, None),
        ([0, 1, 9], None, None),
        (["case", "control"], None, None),
        (["yes", "0"], None, None),
        ([0, 1], {0: "Alive", 1: "Dead"}, [False, True]),
        ([1, 2], {1: "Yes", 2: "No"}, [True, False]),
        ([0, 1], {0: "Yes", 1: "No"}, None),
        ([1, 2], {1: "Alive", 2: "Dead"}, None),
    ],
)
def test_yes_no(cells, labels, expected):
    assert column(cells, value_labels=labels).levels().yes_no() == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["yes", "no"],
        ["<=20", "20-50", ">50"],
        ["Ant", "Inf"],
        ["I", "II", "0"],
        pd.Categorical([1, 2]),
    ],
)
def test_categories(cells):
    assert column(cells).is_categorical()


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ({"a": [1, 2], "b": [1, 2, 3]}, "'a' has 2, 'b' has 3"),
        ({"a": pd.Series([1, 2]), "b": pd.Series([1, 2], [1, 0])}, "different pandas indexes"),
        ({"a": np.ones((3, 2))}, r"\[:, 1\]"),
        ({"a": pd.DataFrame(np.ones((3, 2)))}, r"\[:, 1\]"),
        ({"a": np.ones((3, 1, 1))}, "single column"),
        ({"a": [[1], [1, 2]]}, "one value for each row"),
        ({"a": 0.5}, "not 0.5"),
        ({"a": "risk"}, "not 'risk'"),
        ({"a": None}, "not None"),
        ({"a": {1, 2}}, "not a set"),
        ({"a": iter([1, 2])}, "must be an array"),
        ({"a": []}, "no rows"),
        ({"a": np.broadcast_to(0, LIMITS["rows"] + 1)}, "past the limit"),
    ],
)
def test_input_that_is_not_aligned_columns(named, message):
    with pytest.raises(InputError, match=message):
        as_columns(named)


def test_existing_columns_pass_through():
    first = column(pd.Series([1, 2], index=[7, 8]))
    columns = as_columns({"a": first, "b": range(2)})
    assert columns["a"] is first
    assert (columns["b"].name, len(columns["b"]), columns["b"].row(1)) == ("b", 2, "row 1")
