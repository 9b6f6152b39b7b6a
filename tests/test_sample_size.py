"""Riley's sample sizes, and the note on a comparison whose sample is small."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit, ndtri

import riskgain as rg
from riskgain.planning.riley import LogOdds

DEVELOP = {"parameters": 24, "prevalence": 0.174, "r2": 0.288}
RATE = {"parameters": 30, "r2": 0.051, "rate": 0.065, "follow_up": 2.07, "horizon": 2}
VALIDATE = {"prevalence": 0.018, "auc": 0.8}


def sizes(purpose, **settings):
    return rg.sample_size(purpose, **settings).table.set_index("criterion").n


@pytest.mark.parametrize(
    ("settings", "published"),
    [
        (DEVELOP, [623, 662, 221]),
        (DEVELOP | {"prevalence": 0.25}, [623, 590, 289]),
        (DEVELOP | {"r2": None, "auc": 0.89}, [615, 660, 221]),
        (RATE, [5143, 1039]),
    ],
)
def test_the_published_sizes_to_develop(settings, published):
    assert sizes("develop", **settings).tolist()[: len(published)] == published


def test_the_published_sizes_to_validate():
    accuracy = {"at": 0.08, "sensitivity": 0.53, "specificity": 0.96}
    found = sizes("validate", **VALIDATE, **accuracy, lp=(-5, 2.5), widths={"oe_ratio": 1})
    # The formula gives 905.06, which is rounded up here and published as 905.
    assert found["oe_ratio"] == 906
    assert (found["auc"], found["calibration_slope"]) == (4252, 4554)
    assert found["net_benefit"] == approx(6443, rel=0.005)


def test_the_margin_of_a_rate_is_met():
    n = sizes("develop", **RATE)["overall_risk"]
    rates = 0.065 + np.array([-1.96, 1.96]) * np.sqrt(0.065 / (n * 2.07))
    assert np.ptp(1 - np.exp(-2 * rates)) / 2 == approx(0.05, rel=0.005)


def binormal(n, prevalence, auc, random):
    y, apart = random.random(n) < prevalence, np.sqrt(2) * ndtri(auc)
    return y, expit(logit(prevalence) + apart * (random.normal(size=n) + apart * (y - 0.5)))


def test_the_integrals_agree_with_a_large_sample():
    y, p = binormal(300_000, 0.2, 0.8, np.random.default_rng(0))
    log_odds = LogOdds.from_auc(0.2, 0.8)
    assert (log_odds.prevalence, log_odds.auc) == approx((0.2, 0.8), abs=1e-4)
    assert log_odds.accuracy(0.3) == approx(((p[y] >= 0.3).mean(), (p[~y] < 0.3).mean()), abs=0.005)
    gain = np.log(np.where(y, p / 0.2, (1 - p) / 0.8)).mean()
    assert log_odds.r2 == approx(1 - np.exp(-2 * gain), rel=0.02)


@pytest.mark.parametrize("censored", [0, 0.3])
@pytest.mark.parametrize("measure", ["auc", "calibration_slope"])
def test_a_study_of_that_size_has_an_interval_that_wide(measure, censored):
    random = np.random.default_rng(1)
    n = sizes("validate", prevalence=0.2, auc=0.8, censored=censored, widths={measure: 0.05})
    y, p = binormal(n[measure], 0.2, 0.8, random)
    time = np.where(y, random.random(len(y)), 2)
    lost = np.where(random.random(len(y)) < censored / 0.9, random.random(len(y)), 3)
    outcome = rg.Survival(np.minimum(time, lost), y & (time < lost), 1)
    found = getattr(rg, measure)(outcome, p)
    assert 0.85 * 0.05 < found.upper - found.lower < 1.05 * 0.05


def test_it_says_when_the_log_odds_disagree():
    assert "prevalence of 0.0523" in rg.sample_size("validate", **VALIDATE, lp=(-5, 2.5)).notes[0]
    assert not rg.sample_size("validate", **VALIDATE, lp=(-4.7, 1.25)).notes


@pytest.mark.parametrize(
    ("purpose", "settings", "message"),
    [
        ("plan", DEVELOP, "develop, validate"),
        ("develop", DEVELOP | {"r2": 0.7}, "between 0 and 0.603"),
        ("develop", DEVELOP | {"r2": 0}, "between 0 and 0.603"),
        ("develop", DEVELOP | {"auc": 0.8}, "one of r2"),
        ("develop", DEVELOP | {"parameters": None}, "--parameters"),
        ("develop", DEVELOP | {"parameters": 2.5}, "whole number"),
        ("develop", DEVELOP | {"prevalence": 17.4}, "write 0.174"),
        ("develop", DEVELOP | {"horizon": 2}, "goes with rate"),
        ("develop", DEVELOP | {"at": 0.1}, "to validate"),
        ("develop", RATE | {"rate": 65}, "per 1,000"),
        ("develop", RATE | {"follow_up": None}, "--follow-up"),
        ("develop", RATE | {"censored": 0.2}, "already allows"),
        ("validate", VALIDATE | {"auc": 0.5}, "between 0.501 and 0.999"),
        ("validate", VALIDATE | {"auc": None}, "--auc"),
        ("validate", VALIDATE | {"censored": 1}, "censored"),
        ("validate", VALIDATE | {"parameters": 3}, "to develop"),
        ("validate", VALIDATE | {"lp": (-5, 0)}, "SD in lp"),
        ("validate", VALIDATE | {"widths": {"slope": 0.1}}, "calibration_slope"),
        ("validate", VALIDATE | {"widths": {"auc": 0}}, "between 0.0001 and 0.5"),
        ("validate", VALIDATE | {"widths": {"net_benefit": 0.1}}, "--at"),
        ("validate", VALIDATE | {"at": 0.1, "sensitivity": 0.5}, "--specificity"),
    ],
)
def test_impossible_settings(purpose, settings, message):
    with pytest.raises(rg.InputError, match=message):
        rg.sample_size(purpose, **settings)


def test_the_command_saves_a_result_that_loads_and_draws(command, tmp_path):
    words = "sample-size validate --prevalence 1.8% --auc 0.8 --lp -5,2.5 --widths oe_ratio=1"
    outputs = [word for kind in ("json", "csv", "html") for word in ("--out", f"size.{kind}")]
    status, shown, _ = command(*words.split(), *outputs)
    assert status == 0 and shown.startswith("4,554 patients, with 82 events")
    loaded = rg.load(tmp_path / "size.json")
    expected = rg.sample_size("validate", **VALIDATE, lp=(-5, 2.5), widths={"oe_ratio": 1})
    assert loaded.record == expected.record
    sizes, widths = loaded.plot.precision().lines[0].get_data()
    assert np.interp(906, sizes, widths) == approx(1, abs=0.01)
    assert (tmp_path / "size.csv").read_text().startswith("criterion,n,events")
    assert "Stat Med 40:4230" in (tmp_path / "size.html").read_text("utf-8")


def small_notes(n, **models):
    random = np.random.default_rng(2)
    y, p = binormal(n, 0.2, 0.8, random)
    data = {"y": y, "p": p} | {f"z{i}": random.normal(size=n) for i in range(20)}
    notes = rg.compare(data, "y", **models, bootstrap=0).notes
    return " ".join(note for note in notes if "the sample is small" in note)


def test_a_comparison_says_when_its_sample_is_small_for_its_purpose():
    assert "small for validating" in small_notes(300, risks="p")
    assert not small_notes(700, risks="p")
    wide = " + ".join(["p", *(f"z{i}" for i in range(20))])
    assert "small for developing wide" in small_notes(700, models={"one": "p", "wide": wide})
    assert not small_notes(700, models=["p", "p + z0"])


@pytest.mark.parametrize("panel", ['best(1, "z*")', 'lasso("z*")'])
def test_a_panel_needs_as_many_patients_as_all_its_candidates(panel):
    def needed(formula, **folds):
        note = small_notes(700, models={"m": f"p + {formula}"}, **folds)
        return int(note.partition("about ")[2].split()[0].replace(",", ""))

    every = needed(" + ".join(f"z{i}" for i in range(20)))
    assert needed(panel, folds=3, repeats=1) == approx(every, rel=0.35)


def test_a_threshold_that_nobody_reaches_asks_for_no_patients():
    assert sizes("validate", prevalence=0.01, auc=0.55, at=0.9)["net_benefit"] == 1
