"""Follow-up from dates in every form gives the result of the same follow-up in numbers."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import riskgain as rg
from riskgain.cohort.follow_up import follow_up
from riskgain.errors import InputError
from riskgain.tables import open_table
from riskgain.tables.columns import Column

RANDOM = np.random.default_rng(0)
DAYS = RANDOM.integers(1, 4000, 120)
ENTERED = pd.Timestamp("2001-01-01") + pd.to_timedelta(RANDOM.integers(0, 3000, 120), "D")
COHORT = pd.DataFrame(
    {
        "entered": ENTERED,
        "exited": ENTERED + pd.to_timedelta(DAYS, "D"),
        "years": DAYS / 365.25,
        "died": RANDOM.integers(0, 2, 120),
        "risk": RANDOM.uniform(0.05, 0.6, 120),
    }
)
QUICK = {"risks": ["risk"], "measures": ["brier"], "bootstrap": 0, "n_jobs": 1}


def between(start, end, unit="days"):
    return follow_up(Column("left", end), Column("entered", start), unit, [])


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f+01:00"),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y %I:%M %p", "%d/%m/%Y %H:%M"),
        *("%d %B %Y", "%d-%b-%y", "%d%b%Y", "%d%b%Y:%H:%M:%S", "%b %d, %Y", "%A, %B %d, %Y"),
        "%Y年%m月%d日",
    ],
)
def test_dates_as_text(form):
    start, end = (COHORT[name].dt.strftime(form) for name in ("entered", "exited"))
    assert_array_equal(between(start, end), DAYS)


@pytest.mark.parametrize(
    "store",
    [
        lambda dates: dates,
        lambda dates: dates.to_numpy().astype("M8[D]"),
        lambda dates: list(dates.dt.date),
        lambda dates: list(dates),
        lambda dates: dates.dt.tz_localize("Europe/Oslo"),
        lambda dates: dates.astype("category"),
        lambda dates: dates.dt.strftime("%Y%m%d").astype(int),
        lambda dates: pl.Series(dates.to_numpy()).cast(pl.Date),
    ],
)
def test_dates_in_memory(store):
    assert_array_equal(between(store(COHORT["entered"]), store(COHORT["exited"])), DAYS)


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("csv", lambda frame, path: frame.to_csv(path, date_format="%d/%m/%Y")),
        ("xlsx", pd.DataFrame.to_excel),
        ("parquet", pd.DataFrame.to_parquet),
        ("sav", pyreadstat.write_sav),
        ("xpt", pyreadstat.write_xport),
        ("dta", pyreadstat.write_dta),
        ("dta", lambda frame, path: frame.to_stata(path, convert_dates={"entered": "td"})),
    ],
)
@pytest.mark.parametrize("as_days", [False, True])
def test_dates_in_files(tmp_path, suffix, write, as_days):
    frame = COHORT.copy()
    if as_days and write in (pyreadstat.write_sav, pyreadstat.write_xport, pyreadstat.write_dta):
        frame["entered"] = frame["entered"].dt.date
    write(frame, path := str(tmp_path / f"data.{suffix}"))
    table = open_table(path, ["entered", "exited"])
    assert_array_equal(follow_up(table.column("exited"), table.column("entered"), "days", []), DAYS)


def test_a_study_from_dates_equals_one_from_years(command):
    dated = rg.Survival("exited", "died", 5, start="entered", unit="years")
    result = rg.compare(COHORT, dated, **QUICK)
    expected = rg.compare(COHORT, rg.Survival("years", "died", 5), **QUICK).get("brier").estimate
    assert result.get("brier").estimate == expected
    assert result.record.settings["outcome"]["unit"] == "years"

    COHORT.to_csv("dates.csv", index=False)
    options = "--time exited --start entered --unit years --horizon 5 --risk risk --bootstrap 0"
    status, *_ = command("compare", "dates.csv", "--outcome=died", *options.split(), "--out=r.json")
    assert status == 0
    assert rg.load("r.json").get("brier").estimate == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("unit", "days"), [("weeks", 7), ("months", 30.4375), ("years", 365.25)])
def test_units(unit, days):
    assert_allclose(between(COHORT["entered"], COHORT["exited"], unit), DAYS / days)
    durations = Column("t", COHORT["exited"] - COHORT["entered"])
    assert_allclose(follow_up(durations, None, unit, []), DAYS / days)
    assert between([50, 61.5], [52, 62], unit).tolist() == [2, 0.5]


def test_times_of_day():
    assert between(["2020-01-01 18:00"], ["2020-01-02 6:00 am"]) == 0.5
    assert between(["2020-01-01 18:00"], ["2020-01-01"]) == 0
    assert between(["2020-01-01T12:00+06:00"], ["2020-01-01T12:00Z"]) == 0.25


ISO = ["2021-01-01"] * 2
SWAPPED = [*(datetime.date(2020, month, 9) for month in range(1, 7)), "13/09/2020"]


@pytest.mark.parametrize(
    ("start", "end", "unit", "message"),
    [
        (["01/01/2020", "01/02/2020"], ISO, "days", "'01/02/2020' in row 1.*first.*2020-01-31"),
        (["13/01/2020", "01/14/2020"], ISO, "days", "in row 0.*other way round"),
        (["2020-01-01", "2020-02-30"], ISO, "days", "'2020-02-30' in row 1.*no such date"),
        (["2020-01-01", "spring"], ISO, "days", "'spring' in row 1.*not a date"),
        ([20200101, 20201301], ISO, "days", "20201301 in row 1"),
        (["2020-01-01", "2022-01-01"], ISO, "days", "before it starts in row 1.*'2022-01-01'"),
        (ISO, ISO, None, "--unit"),
        (ISO, ISO, "decades", "must be one of"),
        (ISO, [30, 40], "days", "'left' has 30 in row 0.*leave start= out"),
        ([43831, 43832], [44831, 44900], "years", "lost their format"),
        (SWAPPED, ["2021-01-01"] * 7, "days", "swaps days and months"),
    ],
)
def test_dates_that_leave_doubt(start, end, unit, message):
    with pytest.raises(InputError, match=message):
        between(start, end, unit)


def test_dates_without_a_start_ask_for_one():
    with pytest.raises(InputError, match=r"'exited' has .* in row 0.*start="):
        rg.compare(COHORT, rg.Survival("exited", "died", 5), **QUICK)


def test_missing_dates_are_counted_under_their_own_column():
    outcome = rg.Survival("exited", "died", 5, start="entered", unit="years")
    gaps = COHORT.assign(entered=COHORT["entered"].mask(COHORT.index < 3))
    assert rg.compare(gaps, outcome, **QUICK).record.sample.missing == {"entered": 3}
    only_deaths = COHORT.assign(exited=COHORT["exited"].where(COHORT["died"] == 1))
    with pytest.raises(InputError, match="missing in every censored row"):
        rg.compare(only_deaths, outcome, **QUICK)


def test_times_equal_but_for_rounding():
    data = {"t": [5, 64.4 - 59.4, 10, 11], "died": [1, 1, 0, 0], "risk": [0.4, 0.3, 0.2, 0.1]}
    assert rg.compare(data, rg.Survival("t", "died", 5), **QUICK).record.sample.risk == 0.5
    times = follow_up(
        Column("t", [0.1 + 0.2, 0.3, np.nan, 0.7 - 0.5, 0.3000001]), None, None, [0.2]
    )
    assert_array_equal(times, [0.3, 0.3, np.nan, 0.2, 0.3000001])
    assert between([0.1 + 0.2], [0.3]) == 0
