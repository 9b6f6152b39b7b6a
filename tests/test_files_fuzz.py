"""Whatever a file holds, the answer is a table that keeps its promises or an `InputError`."""

import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskgain.errors import InputError
from riskgain.tables import open_table

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)
FRAME = pd.DataFrame({"y": [0, 1, 1], "x": [0.5, None, 2], "g": ["a", "b", None]})
PIECES = st.sampled_from([*',;\t |"\n\n\r.%-e0159yxé−\ufeff\x1c', "NA", "yes", "1,234", "<"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check(path, content):
    path.write_bytes(content)
    with suppress(InputError):
        table = open_table(path, ["y", "x"])
        for name in table.names:
            with suppress(InputError):
                column = table.column(name)
                levels = column.levels()
                assert len(levels.codes) == len(table)
                assert levels.counts.tolist() == np.bincount(levels.codes + 1)[1:].tolist()
                assert len(set(levels.labels)) == len(levels.counts)
                assert column.is_categorical() or len(column.numbers()) == len(table)


@QUICK
@given(st.sampled_from(["", "y,x\n", "y;x\n", "y x\n", "y\n"]), st.lists(PIECES, max_size=30))
def test_scrambled_text(folder, header, pieces):
    check(folder / "data.csv", (header + "".join(pieces)).encode())


@QUICK
@given(
    st.sampled_from(["csv", "xlsx", "parquet", "sav", "dta", "sas7bdat", "xpt"]),
    st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"$FL2"]),
    st.binary(max_size=200),
)
def test_junk(folder, suffix, start, content):
    check(folder / f"data.{suffix}", start + content)


@pytest.mark.parametrize("writer", ["to_parquet", "to_excel"])
@settings(QUICK, max_examples=50)
@given(st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=3))
def test_damaged_files(folder, writer, damage):
    buffer = io.BytesIO()
    getattr(FRAME, writer)(buffer)
    content = bytearray(buffer.getvalue())
    for place, byte in damage:
        content[int(place * len(content))] = byte
    check(folder / "data", content)
