"""Table 1, against pandas and lifelines."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from test_answer import section, table
from test_report_cases import PBC

import riskgain as rg

OUTCOME = rg.Survival("time", "status", horizon=1826.25, event=2, unit="days")
MODEL = {"model": "age + sex + log(bili) + stage"}


@cache
def pbc():
    data = pd.read_csv(PBC).dropna(subset="stage")
    return data, rg.compare(data, OUTCOME, models=MODEL, bootstrap=0)


def cell(result, variable, group, level=None):
    rows = result.tables("characteristics")
    rows = rows[(rows.variable == variable) & (rows.group == group)]
    return (rows if level is None else rows[rows.level == level]).iloc[0]


def test_the_groups_are_the_outcomes_at_the_horizon():
    data, result = pbc()
    early = data.time <= OUTCOME.horizon
    groups = {
        "all": data,
        "event": data[early & (data.status == 2)],
        "competing event": data[early & (data.status == 1)],
        "censored": data[early & (data.status == 0)],
        "no event": data[~early],
    }
    for group, rows in groups.items():
        assert cell(result, "patients", group).n == len(rows)
        assert cell(result, "sex", group, "f").share == pytest.approx((rows.sex == "f").mean())
        assert cell(result, "stage", group, "4").n == (rows.stage == 4).sum()
        age = cell(result, "age", group)
        assert (age["mean"], age.sd) == pytest.approx((rows.age.mean(), rows.age.std()))
    age = cell(result, "age", "all")
    quartiles = [age.lower_quartile, age["median"], age.upper_quartile]
    assert quartiles == pytest.approx(data.age.quantile([0.25, 0.5, 0.75]).tolist(), abs=0.15)


def test_median_follow_up_is_the_reverse_kaplan_meier_one():
    lifelines = pytest.importorskip("lifelines")
    data, result = pbc()
    expected = lifelines.KaplanMeierFitter().fit(data.time, data.status == 0).median_survival_time_
    median = cell(result, "follow-up", "all")["median"]
    assert median == pytest.approx(expected, rel=0.005)
    assert (
        f"follow-up was {median / 365.25:.3g} years"
        in section(result.record, "Who was analysed")[0].text
    )


def test_a_small_group_cannot_be_worked_out_from_the_total():
    rng = np.random.default_rng(0)
    result = rg.compare(
        {"y": np.arange(60) < 3, "x": rng.normal(size=60)}, "y", scores=["x"], bootstrap=0
    )
    assert np.isnan([cell(result, "x", group)["mean"] for group in ("event", "no event")]).all()
    assert np.isfinite(cell(result, "x", "all")["mean"])


def test_no_quartile_is_a_patients_own_value():
    values = np.random.default_rng(0).normal(size=81)
    result = rg.compare({"y": np.arange(81) < 40, "x": values}, "y", scores=["x"], bootstrap=0)
    quartiles = cell(result, "x", "all")[["lower_quartile", "median", "upper_quartile"]].tolist()
    ordered = np.sort(values)
    assert quartiles == pytest.approx([ordered[at - 2 : at + 3].mean() for at in (20, 40, 60)])


def test_missing_values_are_counted_as_observed():
    data = pd.read_csv(PBC)
    result = rg.compare(data, OUTCOME, models={"model": "age + chol"}, bootstrap=0)
    left_out = result.record.sample.rows_read - result.record.sample.rows_used
    chol = cell(result, "chol", "all")
    assert chol.missing + left_out == data.chol.isna().sum()
    assert chol["mean"] == pytest.approx(data.chol.mean())


def test_the_flow_accounts_for_every_row():
    result = rg.compare(PBC, "advanced", scores=["chol"], bootstrap=0)
    flow = {name: int(count) for name, count in table(result.record, "From the rows").rows}
    assert flow["Read"] == 418 == flow["Left out"] + flow["Analysed"]
    assert flow["Analysed"] == flow["– with the event"] + flow["– without it"]
    assert table(result.record, "Characteristics").number == 1


def test_with_test_data_both_samples_are_described():
    data, _ = pbc()
    result = rg.compare(data[:250], OUTCOME, models=MODEL, test_data=data[250:], bootstrap=0)
    ages = result.tables("characteristics").query("variable == 'age' and group == 'all'")
    assert ages["sample"].tolist() == ["training", "test"]
    assert ages["mean"].tolist() == pytest.approx([data.age[:250].mean(), data.age[250:].mean()])
    flow = table(result.record, "From the rows")
    assert ["Analysed", "250", str(len(data) - 250)] in flow.rows


def test_of_a_panels_many_candidates_the_chosen_are_described():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(200, 50))).add_prefix("P")
    data["age"], data["y"] = rng.normal(size=200), data["P49"] + rng.normal(size=200) > 0
    result = rg.compare(data, "y", models=['age + best(1, "P*")'], repeats=1, bootstrap=0)
    assert set(result.tables("characteristics")["variable"]) == {"patients", "age", "P49"}
    assert "2 of the 51 predictors are shown" in repr(table(result.record, "Characteristics"))
