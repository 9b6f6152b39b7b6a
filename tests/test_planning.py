"""Power simulation, and published tables."""

import numpy as np
import pandas as pd
import pytest
from cohorts import simulate, values
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import riskgain as rg
from riskgain.planning.population import Population

EVENTS, NONEVENTS = [[10, 6, 1], [2, 32, 5], [0, 3, 40]], [[1500, 10, 2], [20, 20, 5], [1, 9, 12]]


def test_the_published_table_of_cook_and_paynter():
    table = rg.power(
        n=5000,
        prevalence=0.1,
        or_base=8,
        or_marker=[1, 1.75, 3],
        per_sd=2,
        cuts=[0.05, 0.1, 0.2],
        simulations=500,
        alternative="one-sided",
    ).table.set_index(["measure", "or_marker"])
    powers = {
        ("rc", 1): 0.05,
        ("rc", 1.75): 0.62,
        ("rc_j2", 1.75): 0.56,
        ("nri", 1.75): 0.73,
        ("idi", 1): 0.05,
    }
    for key, published in powers.items():
        error = np.sqrt(published * (1 - published) * (1 / 500 + 1 / 1000))
        assert table.power[key] == approx(published, abs=3 * error)
    means = {
        ("auc", 3): 0.03,
        ("idi", 3): 0.032,
        ("nri", 3): 0.16,
        ("reclassified", 3): 0.35,
        ("auc_reference", 1): 0.76,
    }
    assert {key: table["mean"][key] for key in means} == approx(means, rel=0.1)


@pytest.mark.parametrize("cuts", [[0.1, 0.2, 0.4], "tertiles"])
def test_a_simulated_study_is_judged_as_compare_would(cuts):
    table = rg.power(
        n=900, prevalence=0.2, or_base=3, or_marker=1.5, cuts=cuts, simulations=2, seed=9
    ).table.set_index("measure")
    studies = []
    for columns, signed in zip(
        *Population(0.2, np.log(3), np.log(1.5)).draw(900, 9, 0, 2), strict=True
    ):
        data = {"x": columns[1], "m": columns[2], "y": signed > 0}
        studies.append(
            rg.compare(
                data,
                "y",
                models={"old": "x", "new": "x + m"},
                cuts=cuts,
                measures="all",
                bootstrap=0,
            )
        )
    for name, (measure, model, reference) in {
        **{
            name: (name, "new", "old")
            for name in ("auc", "lr_test", "wald_test", "ari", "nri_clinical")
        },
        "rc": ("rc", "old", "new"),
        "rc_j2_model": ("rc_j2", "new", "old"),
        "hosmer_lemeshow": ("hosmer_lemeshow", "old", None),
    }.items():
        own = [float(study.get(measure, model, reference=reference)) for study in studies]
        assert table["mean"][name] == approx(np.mean(own), rel=1e-5)


def test_a_censored_study_is_judged_as_compare_would():
    settings = {"n": 900, "prevalence": 0.2, "or_base": 3, "or_marker": 1.5, "censored": 0.3}
    cuts = [0.1, 0.2, 0.4]
    table = rg.power(**settings, cuts=cuts, simulations=2, seed=9).table.set_index("measure")
    population, studies = Population(0.2, np.log(3), np.log(1.5), censored=0.3), []
    for study in (0, 1):
        (x, m), time, status = population.draw_timed(900, 9, study)
        outcome = rg.Survival(time, status, 1, censoring="marginal")
        models = {"old": "x", "new": "x + m"}
        studies.append(
            rg.compare(
                {"x": x, "m": m}, outcome, models=models, cuts=cuts, measures="all", bootstrap=0
            )
        )
    for name in ("auc", "lr_test", "wald_test", "idi", "nri"):
        own = [float(study.get(name, "new", reference="old")) for study in studies]
        assert table["mean"][name] == approx(np.mean(own), rel=1e-5)


def test_a_censored_population_has_the_stated_shares():
    population = Population(0.3, 1, 0.5, censored=0.4)
    _, time, status = population.draw_timed(200_000, 0, 0)
    assert ((time < 1) & (status == 0)).mean() == approx(0.4, abs=0.004)
    assert status.mean() == approx(population.events_seen, abs=0.003)
    ratio = rg.oe_ratio(rg.Survival(time, status, 1), np.full(len(time), 0.3))
    assert ratio.estimate == approx(1, abs=0.015)


def test_censoring_costs_patients_as_schoenfeld_says():
    settings = {"prevalence": 0.05, "or_base": 1, "or_marker": 1.5, "censored": 0.5}
    found = rg.power(target_power=0.8, **settings, simulations=120).tables("sample_size")
    assert found.events[0] == approx((1.96 + 0.8416) ** 2 / np.log(1.5) ** 2, rel=0.25)
    assert found.events[0] < 0.75 * 0.05 * found.n[0]


def test_tiny_censored_studies_are_counted_as_undefined():
    settings = {"n": 20, "prevalence": 0.1, "or_base": 2, "or_marker": 2, "censored": [0, 0.8]}
    result = rg.power(**settings, marker_prevalence=0.1, simulations=30)
    assert result.table.set_index(["measure", "censored"]).undefined["lr_test", 0.8] > 0.5
    assert "Share censored" in repr(result)


@pytest.mark.parametrize("present", [None, 0.3])
def test_the_population_has_the_stated_prevalence_and_auc(present):
    population = Population(0.15, 0, 0.8, 0.4, present).with_base_auc(0.75)
    columns, signed = population.draw(400_000, 0, 0, 1)
    assert (signed > 0).mean() == approx(0.15, abs=0.002)
    assert rg.auc(signed[0] > 0, columns[0, 1]).estimate == approx(0.75, abs=0.003)
    assert columns[0, 2].mean() == approx(present or 0, abs=0.005)


def test_sample_size():
    settings = {"prevalence": 0.2, "or_base": 1, "or_marker": 1.3}
    found = rg.power(target_power=0.8, **settings).tables("sample_size")
    hsieh = (1.96 + 0.8416) ** 2 / (0.2 * 0.8 * np.log(1.3) ** 2)
    assert found.n[0] == approx(hsieh, rel=0.12)
    narrow = rg.power(target_width=0.02, measure="idi", simulations=100, **settings)
    assert 2 * 1.96 * narrow.table.set_index("measure").mean_se["idi"] == approx(0.02, rel=0.05)


def test_simulations_do_not_depend_on_the_workers():
    settings = {
        "n": [30, 2000],
        "prevalence": 0.1,
        "auc_base": 0.7,
        "or_marker": 2,
        "simulations": 150,
    }
    result = rg.power(n_jobs=1, **settings)
    assert result.record == rg.power(n_jobs=3, **settings).record
    assert result.table.undefined[0] > 0


@pytest.mark.parametrize(
    "change",
    [
        {"prevalence": 10},
        {"or_marker": -1},
        {"correlation": 1},
        {"auc_base": 0.7},
        {"n": 3},
        {"censored": 0.99},
        {"n": None},
        {"cuts": "6x"},
        {"simulations": 10**7},
    ],
)
def test_impossible_settings(change):
    with pytest.raises(rg.InputError, match=next(iter(change))):
        rg.power(**{"n": 100, "prevalence": 0.2, "or_base": 2, "or_marker": 2} | change)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([[0.3], [0.1, 0.3], [0.1, 0.2, 0.5]]))
def test_from_table_equals_compare_on_its_rows(seed, cuts):
    data, size = simulate(seed=seed), len(cuts) + 1
    cells = np.digitize(data.old, cuts) * size + np.digitize(data.new, cuts)
    tables = (
        np.bincount(cells[data.y == y], minlength=size**2).reshape(size, size) for y in (1, 0)
    )
    found = rg.from_table(*tables, cuts=cuts, bootstrap=0)
    expected = rg.compare(data, "y", risks=["old", "new"], cuts=cuts, measures="all", bootstrap=0)
    for field in ("estimate", "se", "lower", "p_value"):
        ours, theirs = values(found, field), values(expected, field)
        assert ours == approx({key: theirs[key] for key in ours}, nan_ok=True)


@pytest.mark.parametrize(
    "text",
    [
        "1500,10,2\n20,20,5\n1,9,12\n",
        "1500  10 2\n  20  20 5\n   1   9 12",
        "\ufeffNon-events;;;;\r\nold \\ new;<5%;5–20%;≥20%;Total\r\n<5%;1 500;10;2;1 "
        "512\r\n5–20%;20;20;5;45\r\n≥20%;1;9;12;22\r\nTotal;1521;39;19;1579\r\n",
        ',1,2,3\n1,"1,500",10,2\n2,20,20,5\n3,1,9,12\n',
    ],
)
def test_tables_in_files(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    pd.DataFrame(EVENTS, list("abc"), list("abc")).to_excel(tmp_path / "table.xlsx")
    expected = rg.from_table(EVENTS, NONEVENTS, bootstrap=0).rows
    for events in (tmp_path / "table.xlsx", "10,6,1; 2,32,5; 0,3,40"):
        assert rg.from_table(events, tmp_path / "table.csv", bootstrap=0).rows == expected


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ([[1, 2, 3], [4, 5, 6]], "square"),
        ("1,2; 3,-4", "'-4' in row 2, column 2"),
        ([[1, 2.5], [3, 4]], "whole number"),
        ("1,2; 3,4", "2 categories"),
        ("1,2,3; 4,5,9; 5,7,12", "totals"),
        (np.zeros((3, 3)), "Every count"),
        ("absent.csv", "no file"),
        (7, "events"),
    ],
)
def test_bad_tables(events, message):
    with pytest.raises(rg.InputError, match=message):
        rg.from_table(events, NONEVENTS)
