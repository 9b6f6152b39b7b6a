"""Values from R and from published examples."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import DATA, path_of, read

import riskgain as rg

CASES = json.loads((DATA / "cases.json").read_text())
EXPECTED = pd.read_csv(DATA / "expected.csv")


def found_in(result, want):
    """The one value that a line of expected.csv names."""
    table = result.tables(want.table) if want.table else result.table
    keys = {name: getattr(want, name) for name in ("measure", "model", "reference", "at")}
    keys |= {"subgroup": None} | dict([want.where.split("=")] if want.where else [])
    for name, value in keys.items():
        if name not in table:
            continue
        if value is None:
            table = table[table[name].isna()]
        elif name == "at":
            table = table[np.isclose(table[name].astype(float), value)]
        else:
            table = table[table[name].astype(str) == value]
    assert len(table) == 1, want
    return table[want.field].iloc[0]


@pytest.mark.parametrize("case", CASES)
def test_command_matches_r(case, command):
    study, file, *options = CASES[case]
    status, _, errors = command(study, path_of(Path(file).stem), *options, "--out", "result.json")
    assert status == 0, errors
    result = rg.load("result.json")
    expected = EXPECTED[EXPECTED.case == case].replace({np.nan: None})
    assert len(expected)
    for want in expected.itertuples():
        limit = want.tolerance * max(1, abs(want.value))
        assert found_in(result, want) == pytest.approx(want.value, abs=limit), want


@pytest.mark.parametrize("case", json.loads((DATA / "rcorrp_cens.json").read_text()))
def test_rcorrp_cens_matches_hmisc(case):
    data = pd.read_csv(path_of(Path(case["file"]).stem))
    found = rg.rcorrp_cens(
        data.x1, data.x2, data.time, data.event, method=case["method"], outx=case["outx"]
    )
    assert list(found.to_dict()) == list(case["values"])
    assert found.to_dict() == pytest.approx(case["values"], abs=1e-9)


def test_improve_prob_matches_the_manual_and_the_measures():
    data = read("paired_manual_binary")
    found = rg.improve_prob(data.x1, data.x2, data.time)
    printed = {"nri": -0.0923, "se.nri": 0.0632, "idi": -0.0436, "se.idi": 0.0265}
    assert {label: round(found[label], 4) for label in printed} == printed
    nri, idi = (f(data.time, data.x2, reference=data.x1) for f in (rg.nri_continuous, rg.idi))
    events, nonevents = nri.parts
    assert [found.nri, found.se_nri, found.z_nri, found.nri_ev, found.se_nri_ne] == pytest.approx(
        [nri.estimate, nri.se, nri.statistic, events.estimate, nonevents.se]
    )
    assert [found.idi, found.se_idi, found["improveSpec"]] == pytest.approx(
        [idi.estimate, idi.se, idi.parts.nonevents.estimate]
    )
    assert len(found.to_dict()) == 21


def test_smoking_and_lung_cancer_of_nilsson():
    smoker = np.repeat([0, 0, 1, 1], [36, 8156 - 36, 177, 4508 - 177])
    cancer = np.repeat([1, 0, 1, 0], [36, 8156 - 36, 177, 4508 - 177])
    result = rg.compare({"y": cancer, "x": smoker}, "y", models={"m": "x"}, bootstrap=0)
    curve = rg.predictiveness(np.where(smoker, 177 / 4508, 36 / 8156))
    for name, published in {"dn1": 0.737568, "ds1": 0.022828, "ev": 0.016837}.items():
        assert round(result.get(name).estimate, 6) == published
        assert round(getattr(curve, name), 6) == published
    assert curve(0.5) == 36 / 8156
    assert curve.share_above(177 / 4508) == pytest.approx(4508 / 12664)
