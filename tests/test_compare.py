"""The options of `compare`, and its bootstrap."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from cohorts import OUTCOMES, simulate, values
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import riskgain as rg
from riskgain.numerics.draws import resample_counts

DATA = simulate()
RISKS = ["old", "new"]


def test_any_table_gives_the_same_rows(tmp_path):
    DATA.to_parquet(tmp_path / "data.parquet")
    arrays = {name: DATA[name].to_numpy() for name in DATA}
    tables = [arrays, pl.from_pandas(DATA), pa.table(DATA), tmp_path / "data.parquet"]
    expected = rg.compare(DATA, "y", risks=RISKS, bootstrap=0).rows
    assert all(
        rg.compare(table, "y", risks=RISKS, bootstrap=0).rows == expected for table in tables
    )
    beside = rg.compare(DATA, DATA.y, risks={name: DATA[name] for name in RISKS}, bootstrap=0)
    assert beside.rows == expected


@pytest.mark.parametrize("kind", OUTCOMES)
def test_workers_never_change_a_number(kind):
    data = simulate(3000)
    runs = [
        rg.compare(data, OUTCOMES[kind], models=["x", "x + m"], bootstrap=100, n_jobs=n, seed=seed)
        for n, seed in ((1, 0), (3, 0), (3, 1))
    ]
    assert runs[0].record == runs[1].record
    assert runs[0].rows != runs[2].rows


@pytest.mark.parametrize(
    ("outcome", "options"),
    [
        (OUTCOMES["competing"], {"weights": "w"}),
        ("y", {"prevalence": 0.1}),
        ("y", {"cluster": "family"}),
    ],
)
def test_a_resample_is_the_analysis_of_its_rows(outcome, options):
    data = DATA.sort_values("time")
    units = (
        data.family.rank(method="dense").astype(int) - 1
        if "cluster" in options
        else np.arange(len(data))
    )
    options = options | {
        "risks": ["new"],
        "measures": ["oe_ratio", "calibration_slope", "dn1", "log_loss"],
    }
    found = []
    for counts in resample_counts(0, 0, 5, units.max() + 1):
        resample = data.iloc[np.repeat(np.arange(len(data)), counts[units].astype(int))]
        found.append(rg.compare(resample, outcome, bootstrap=0, **options).table.estimate)
    errors = rg.compare(data, outcome, bootstrap=5, **options).table.se
    assert list(errors) == approx(list(np.std(found, axis=0, ddof=1)), rel=0.01)


def test_origin_decides_the_p_values():
    def tested(**options):
        result = rg.compare(DATA, "y", **{"risks": RISKS, "bootstrap": 0} | options)
        return {row.measure for row in result.rows if row.p_value is not None}, result

    assert tested(origin="held-out")[0] >= {"auc", "nri", "idi", "rc"}
    unstated, result = tested()
    assert "auc" in unstated and not unstated & {"nri", "idi", "tjur", "nri_continuous"}
    assert "origin" in result.notes[0]
    own, fitted = tested(origin="fitted-here")
    assert own == {"rc"}
    assert fitted.get("rc", "new").df == result.get("rc", "new").df - 2
    assert fitted.record.comparisons[0].verdict == "untested"


def test_an_exact_logistic_fit_gives_itself_away():
    import statsmodels.formula.api as smf

    risks = {"old": "old", "own": smf.logit("y ~ x + m", DATA).fit(disp=0).predict()}
    result = rg.compare(DATA, "y", risks=risks, bootstrap=0)
    assert result.record.settings["validation"] == "fitted-here"
    assert result.get("auc", reference="old").p_value is None


@pytest.mark.parametrize("kind", ["binary", "competing"])
def test_a_subgroup_is_analysed_as_if_alone(kind):
    options = {"risks": RISKS, "cuts": [0.2, 0.4], "weights": "w", "bootstrap": 0}
    result = rg.compare(DATA, OUTCOMES[kind], by="site", **options)
    alone = rg.compare(DATA[DATA.site == "west"], OUTCOMES[kind], **options)
    for field in ("estimate", "se", "statistic"):
        own = {(*k[:-1], None): v for k, v in values(result, field).items() if k[-1] == "west"}
        assert own == approx(values(alone, field), nan_ok=True)
    gains = [result.get("auc", reference="old", subgroup=site) for site in set(DATA.site)]
    estimates, weights = np.array([[gain.estimate, gain.se**-2] for gain in gains]).T
    q = weights @ (estimates - np.average(estimates, weights=weights)) ** 2
    assert result.get("heterogeneity_auc").statistic == approx(q)


def test_scores_at_several_horizons():
    outcome = rg.Survival("time", "died", [0.5, 1, 2])
    result = rg.compare(DATA, outcome, scores=["x", "m"])
    for horizon in outcome.horizon:
        alone = rg.auc(rg.Survival(DATA.time, DATA.died, horizon), DATA.m, reference=DATA.x)
        row = result.get("auc", reference="x", horizon=horizon)
        assert (row.estimate, row.se) == approx((alone.estimate, alone.se))
    timeless = rg.compare(DATA, replace(outcome, horizon=None), scores=["x", "m"])
    assert set(timeless.table.measure) == {"c_harrell", "c_uno"}


def test_the_follow_up_is_accounted_for():
    sample = rg.compare(DATA, OUTCOMES["competing"], scores=["x"]).record.sample
    early = DATA[DATA.time < 1].status.value_counts()
    assert (sample.censored, sample.events, sample.competing) == (early[0], early[1], early[2])
    assert sample.followed == (DATA.time >= 1).sum()


def test_cuts():
    def cuts(given):
        return rg.compare(DATA, "y", risks=RISKS, cuts=given, bootstrap=0)

    assert cuts(None).record.settings["cuts"] == approx(DATA.y.mean() * np.array([0.5, 1, 2]))
    assert "not clinical thresholds" in " ".join(repr(cuts(None)).split())
    assert cuts("quartiles").record.settings["cuts"] == approx(
        list(DATA.old.quantile([0.25, 0.5, 0.75]))
    )


def test_a_useless_model_may_explain_nothing():
    assert rg.ev(DATA.y, DATA.w / 4, bootstrap=200).lower == 0
    assert rg.ev(DATA.y, DATA.new, bootstrap=200).lower > 0.1


def test_an_interval_is_withheld_when_many_resamples_fail():
    slope = rg.calibration_slope([0, 0, 0, 1, 0, 1, 1, 1], np.arange(1, 9) / 10)
    assert slope.estimate > 0 and slope.lower is None
    assert "of 1,000 resamples" in slope.note


def test_options_of_single_measures():
    y, new, old = [1, 1, 0, 0], [0.5, 0.31, 0.1, 0.3], [0.4, 0.3, 0.3, 0.3]
    assert rg.nri_continuous(y, new, reference=old).estimate == 1.5
    assert rg.nri_continuous(y, new, reference=old, min_change=0.1).estimate == 1
    valued = rg.nri_weighted(
        y, new, reference=old, cuts=[0.2, 0.45], event_value=10, nonevent_value=2, bootstrap=0
    )
    assert valued.estimate == approx((10 + 2) / 4)
    assert rg.hosmer_lemeshow(DATA.y, DATA.new, breaks=[0.2, 0.3, 0.5], fitted_here=True).df == 2


def test_get():
    result = rg.compare(DATA, "y", risks=RISKS, cuts=[0.2, 0.4], bootstrap=0)
    assert result.get("auc", model="new").reference is None
    nri = result.get("nri", model="new")
    assert nri.estimate == approx(nri.parts.events.estimate + nri.parts["nonevents"].estimate)
    for arguments, message in [(("auc",), "model="), (("ppv", "new"), "at="), (("aucc",), "'auc'")]:
        with pytest.raises(rg.InputError, match=message):
            result.get(*arguments)


def test_the_json_is_strict_and_holds_no_patient(tmp_path):
    data = simulate(5000)
    result = rg.compare(
        data, rg.Binary(data.y), risks={"p": data.new}, weights=data.w, bootstrap=20
    )
    result.save(tmp_path / "result.json")
    text = (tmp_path / "result.json").read_text()
    assert json.loads(text, parse_constant=pytest.fail)["format"] == 2
    assert len(text) < 60_000
    assert rg.load(tmp_path / "result.json").record == result.record
    (tmp_path / "later.json").write_text(text.replace('"format": 2', '"format": 99'))
    with pytest.raises(rg.InputError, match="Upgrade"):
        rg.load(tmp_path / "later.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give something"),
        ({"scores": ["x"], "cuts": [0.2]}, "cuts= applies to risks"),
        ({"scores": ["x"], "measures": "brier"}, "needs risks"),
        ({"scores": ["x"], "recalibrate": False}, "as-given"),
        ({"risks": ["old"], "measures": "nri"}, "second model"),
        ({"risks": ["old"], "against": "old"}, "only one model"),
        ({"risks": RISKS, "against": "olde"}, "Did you mean 'old'"),
        ({"risks": RISKS, "measures": "vus"}, "kind of outcome"),
        ({"risks": RISKS, "test_data": DATA}, "test_data"),
        ({"risks": ["old", "old"]}, "Two models"),
        ({"risks": RISKS, "weights": "x"}, "cannot be negative"),
        ({"risks": RISKS, "bootstrap": 10**6}, "100,000"),
        ({"risks": RISKS, "cuts": np.linspace(0.1, 0.9, 101)}, "limit of 100"),
        ({"risks": RISKS, "by": "x"}, "subgroups"),
        ({"risks": RISKS, "by": np.arange(400) % 90}, "identifier"),
        ({"scores": ["site"]}, "holds categories"),
        ({"outcome": rg.Groups("group", [0, 1, 2], unordered=True), "scores": ["x"]}, "in order"),
        ({"risks": RISKS, "level": 95}, "0.95"),
        ({"risks": RISKS, "weight": "w"}, "Did you mean 'weights'"),
        ({"risks": RISKS, "sheet": "a"}, "sheet"),
        ({"models": ["x"], "origin": "held-out"}, "origin="),
        ({"outcome": OUTCOMES["censored"], "risks": RISKS, "prevalence": 0.1}, "prevalence="),
        ({"outcome": rg.Survival("time", "died"), "risks": RISKS}, "horizon="),
        ({"outcome": rg.Survival("time", "died", [1, 2]), "risks": RISKS}, "one horizon"),
        ({"outcome": rg.Survival("x", "died", 1), "risks": RISKS}, "time cannot be negative"),
        (
            {"outcome": rg.Survival("time", "died", 1, censoring="family"), "risks": RISKS},
            "stratum",
        ),
        ({"outcome": OUTCOMES["groups"], "risks": RISKS}, "scores="),
    ],
)
def test_what_cannot_apply_is_refused_by_name(options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.compare(DATA, **{"outcome": "y"} | options)


def test_delayed_entry_and_stray_options_are_refused():
    with pytest.raises(rg.InputError, match="delayed entry"):
        rg.Survival("time", "died", entry="x")
    with pytest.raises(rg.InputError, match="cuts= does not apply to auc"):
        rg.auc(DATA.y, DATA.new, cuts=[0.2])
    with pytest.raises(TypeError):
        rg.nri(DATA.y, DATA.new, DATA.old)


ATOMS = st.sampled_from(
    [None, True, 0, 1, 2, -1, 0.3, 1e-300, np.nan, np.inf, "", "x", "site", "all", "5%", "a,b"]
)
OPTIONS = """outcome risks scores models cuts weights cluster prevalence by origin against measures
level seed n_jobs bootstrap"""


@settings(max_examples=400)
@given(
    st.dictionaries(
        st.sampled_from(OPTIONS.split()), ATOMS | st.lists(ATOMS, max_size=2), max_size=2
    )
)
def test_any_option_is_used_or_refused(options):
    try:
        result = rg.compare(DATA[:60], **{"outcome": "y", "risks": RISKS, "bootstrap": 0} | options)
    except rg.InputError:
        return
    assert result.rows


def test_a_switch_takes_no_words():
    with pytest.raises(rg.InputError, match="True or False, but got 'no'"):
        rg.compare(simulate(), "y", risks="new", recalibrate="no")
