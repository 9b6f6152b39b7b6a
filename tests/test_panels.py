"""`lasso`, `ridge` and `best`: the fits against slow obvious ones, and what folds may know."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import OUTCOMES, simulate
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

import riskgain as rg
from riskgain.cohort.folds import assign_folds
from riskgain.cohort.outcomes import as_outcome
from riskgain.models.panel.likelihood import likelihood_of
from riskgain.models.panel.score_tests import score_tests
from riskgain.numerics import curvature, elastic_net
from riskgain.studies.setup.datasets import dataset_of
from riskgain.studies.setup.inputs import Data
from riskgain.studies.setup.specifications import specifications_of

KINDS = ["binary", "censored", "competing"]
QUICK = {"bootstrap": 0, "folds": 3, "repeats": 1, "n_jobs": 1, "measures": ["auc", "brier"]}


def wide(n=200, count=12, seed=0, tied=False, alike=0.5):
    """Markers on many scales that share a factor. The first three measure m."""
    data, random = simulate(n, seed, tied), np.random.default_rng(seed + 1)
    markers = random.normal(size=(count, n)) + alike * random.normal(size=n)
    markers[:3] += data.m.to_numpy()
    markers = (markers + 3) * 10.0 ** random.integers(-3, 4, size=(count, 1))
    return data.join(pd.DataFrame(markers.T).add_prefix("P"))


def train(data, kind, formula, **roles):
    table = Data(data, as_outcome(OUTCOMES[kind]), roles, [], {})
    (model,) = specifications_of(None, None, {"m": formula}, table, table, 0)
    return model.train(dataset_of(table, table.design(None), [model]).patients)


def slopes(training):
    return pd.Series({own.term: own.value for own in training.coefficients()}, dtype=float)


def residuals(data, kind, eta, w, strata):
    """The log-likelihood's derivative by each row's linear predictor, from its definition."""
    if kind == "binary":
        return w * (data.y.to_numpy() - expit(eta))
    time, status = data.time.to_numpy(), data["died" if kind == "censored" else "status"].to_numpy()
    failed, hazard = (status == 1) & (time <= 1), w * np.exp(eta)
    found = w * failed
    for stratum in set(strata):
        own = strata == stratum

        def uncensored(t, own=own):
            lost = [own & (time == u) & (status == 0) for u in set(time[own & (time < t)])]
            return np.prod([1 - w[r].sum() / w[own & (r | (time > time[r][0]))].sum()
                            for r in lost if r.any()])  # fmt: skip

        before = np.array([uncensored(t) for t in time]) if kind == "competing" else None
        for t in set(time[failed & own]):
            tied, at_risk = failed & own & (time == t), 1.0 * (own & (time >= t))
            if kind == "competing":
                kept = own & (status == 2) & (time < t)
                at_risk[kept] = uncensored(t) / before[kept]
            for k in range(tied.sum()):
                share = hazard * (at_risk - (k / tied.sum() * tied if kind == "censored" else 0))
                found = found - w[tied].mean() * share / share.sum()
    return found


def assert_optimal(data, kind, alpha, penalty, weighted=False, extra="", tolerance=2e-6):
    term = f'lasso("P*", alpha={alpha}, penalty={penalty})'
    training = train(data, kind, f"x{extra} + {term}", weights="w" if weighted else None)
    markers, beta = data.filter(regex="^P"), slopes(training)
    w = (data.w / data.w.mean()).to_numpy() if weighted else np.ones(len(data))
    eta = (data[beta.index] @ beta).to_numpy() + (data.noise.to_numpy() if "offset" in extra else 0)
    eta = eta - eta.mean()
    if kind == "binary":
        risks = np.empty(len(data))
        risks[training.patients.rows.take(np.arange(len(data)))] = training.predictions.values[0]
        eta += np.median(np.log(risks / (1 - risks)) - eta)
    strata = data.site.to_numpy() if "strata" in extra else np.zeros(len(data))
    r = residuals(data, kind, eta, w, strata) / len(data)
    centred = markers - np.average(markers, axis=0, weights=w)
    sd = np.sqrt(np.average(centred**2, axis=0, weights=w))
    per_sd = beta.reindex(markers.columns).fillna(0) * sd
    pull = r @ centred / sd - penalty * (1 - alpha) * per_sd
    excess = np.where(
        per_sd == 0, abs(pull) - penalty * alpha, abs(pull - penalty * alpha * np.sign(per_sd))
    )
    assert max(excess.max(), abs(r.sum()), abs(r @ data.x)) < tolerance
    return per_sd


@settings(max_examples=40)
@given(
    kind=st.sampled_from(KINDS),
    shape=st.sampled_from([(120, 5), (100, 30), (60, 150)]),
    alpha=st.sampled_from([1, 0.5, 0.05, 0]),
    penalty=st.sampled_from([0.2, 0.05, 0.01]),
    alike=st.sampled_from([0, 1, 10]),
    extra=st.sampled_from(["", " + offset(noise)", " + strata(site)"]),
    weighted=st.booleans(),
    tied=st.booleans(),
    seed=st.integers(0, 99),
)
def test_the_fit_is_optimal(kind, shape, alpha, penalty, alike, extra, weighted, tied, seed):
    extra = "" if kind == "binary" and "strata" in extra else extra
    assert_optimal(wide(*shape, seed, tied, alike), kind, alpha, penalty, weighted, extra)


@pytest.mark.parametrize("alpha", [1, 0])
def test_the_ways_for_large_problems_reach_the_same_fit(monkeypatch, alpha):
    data = wide(150, 60)
    usual = assert_optimal(data, "censored", alpha, 0.02)
    monkeypatch.setattr(curvature, "_WIDEST", 10)
    monkeypatch.setattr(elastic_net, "_MOST_DOUBLES", 0)
    assert assert_optimal(data, "censored", alpha, 0.02).to_numpy() == approx(usual, abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("term", ["lasso({}, penalty=0)", "best(3, {})"])
def test_without_a_penalty_it_is_the_plain_regression(kind, term):
    data, members = wide().assign(P0=lambda d: d.P0 + 1e9), ["P0", "site", "rcs(m, 3)"]
    outcome = OUTCOMES[kind]
    models = {
        "plain": " + ".join(["x", *members]),
        "panel": f"x + {term.format(', '.join(members))}",
    }
    result = rg.compare(data, outcome, models=models, weights="w", **QUICK)
    risks = result.predict(data)
    assert risks.panel.to_numpy() == approx(risks.plain, abs=1e-5)
    assert result.risks.panel.to_numpy() == approx(result.risks.plain, abs=1e-5)
    assert result.coefficients.query("model == 'panel'")[["se", "p_value"]].isna().all(axis=None)


@pytest.mark.parametrize("kind", KINDS)
def test_a_warm_start_does_not_change_the_answer(kind):
    data = wide(300, 40)
    tuned = train(data, kind, 'x + lasso("P*")')
    cold = train(data, kind, f'x + lasso("P*", penalty={tuned.penalty!r})')
    assert {"P0", "P1", "P2"} & set(tuned.chosen)
    assert slopes(tuned).to_dict() == approx(slopes(cold).to_dict(), rel=1e-5)


@pytest.mark.parametrize("kind", ["binary", "censored"])
def test_score_tests_are_those_of_each_marker_alone(kind):
    import statsmodels.api as sm

    data = wide(300, 20, tied=True)
    training = train(data, kind, 'x + best(4, "P*", site)')
    members, markers = training.candidates.among(training.patients, np.arange(len(data)))
    free = train(data, kind, "x").model
    likelihood = likelihood_of(free.masses, free.basis)
    statistics, df = score_tests(free, likelihood, markers, [own.places for own in members])

    def model(columns):
        design = pd.get_dummies(data[columns], drop_first=True, dtype=float)
        if kind == "binary":
            return sm.Logit(data.y, sm.add_constant(design))
        return sm.PHReg(data.time, design, data.died * (data.time <= 1), ties="efron")

    null = np.asarray(model(["x"]).fit(disp=False).params)
    for member, statistic, count in zip(members, statistics, df, strict=True):
        larger, at = model(["x", member.label]), np.r_[null, np.zeros(count)]
        score = larger.score(at)
        assert statistic == approx(-score @ np.linalg.solve(larger.hessian(at), score), 1e-4, 1e-5)
    assert training.chosen[0] == members[statistics.argmax()].label and list(df[-2:]) == [1, 2]


@pytest.mark.parametrize(
    "term", ['lasso("P*", site, log(w))', 'ridge("P*")', 'best(2, "P*", site)']
)
@pytest.mark.parametrize("kind", ["binary", "censored"])
def test_a_fold_is_predicted_as_if_its_rows_had_never_been_read(kind, term):
    data, random = wide(400, 30), np.random.default_rng(2)
    for name in ("P0", "P1", "site", "w"):
        data.loc[random.random(len(data)) < 0.2, name] = np.nan
    patients = train(data, kind, "x").patients
    held = patients.rows.take(data.index)[assign_folds(patients.cohort, 3, [0, 0]) == 1]
    # Were these to enter a median, a scale or the choice, it would show.
    data.loc[held[::2], ["P0", "P1", "P5"]] *= 30
    models = {"m": f"x + {term}"}
    found = rg.compare(data, OUTCOMES[kind], models=models, **QUICK).risks.m[held]
    apart = train(data.drop(held), kind, models["m"])
    rows = train(data, kind, "x").patients.rows
    rows = rows.subset(np.flatnonzero(np.isin(rows.take(data.index), held)))
    assert apart.chosen and found.to_numpy() == approx(apart.fit.predict(rows).values[0], abs=1e-5)


def test_gaps_get_the_training_median_also_after_saving(tmp_path):
    data = wide().assign(Pc=lambda d: np.where(d.m > 0.5, "high", "low"))
    data.loc[:29, "P0"], data.loc[20:39, "Pc"] = np.nan, None
    models = {"m": 'x + lasso("P*", penalty=0.005)'}
    result = rg.compare(data, "y", models=models, **QUICK)
    complete = data.fillna({"P0": data.P0.median(), "Pc": "low"})
    expected = rg.compare(complete, "y", models=models, **QUICK).predict(complete).m
    result.save(tmp_path / "panel.json")
    assert result.record.sample.rows_used == len(data) and "'P0' lacks the most" in str(
        result.notes
    )
    with pytest.warns(rg.PredictionWarning, match="fills gaps"):
        loaded = rg.load(tmp_path / "panel.json").predict(data).m
    assert loaded.to_numpy() == approx(expected, abs=1e-6)
    written = rg.compare(complete, "y", risks={"m": result.equation("m")}, bootstrap=0).risks.m
    assert written.to_numpy() == approx(expected, abs=1e-6)


def test_a_real_panel_is_found_and_reported(command):
    data = wide(600, 60).assign(P0=lambda d: d.m + d.y / 2, Pflat=1.0, Pempty=np.nan)
    data.to_csv("wide.csv", index=False)
    models = ["--model", "base = x", "--model", 'panel = x + lasso("P*")', "--repeats", 1]
    saves = ["--out", "result.json", "--out", "report.md", "--bootstrap", 0]
    status, printed, _ = command("compare", "wide.csv", "--outcome", "y", *models, *saves)
    result = rg.load("result.json")
    table = result.tables("selection").set_index("marker")
    assert status == 0 and result.verdict("panel") == "gain" and "Of 60 markers" in printed
    assert table.index[0] == "P0" and table.share["P0"] == 1
    assert set(table.index[table.chosen]) == set(result.coefficients.term) - {"x"}
    assert table.share.min() < 0.5 and "'Pflat', 'Pempty'" in str(result.notes)
    assert "Selected markers" in Path("report.md").read_text("utf-8")


def test_three_clusters_still_tune_a_penalty_in_every_fold():
    data = wide(300).assign(P0=lambda d: d.m + d.y)
    result = rg.compare(data, "y", models='x + lasso("P*")', cluster="site", **QUICK)
    assert result.tables("selection").set_index("marker").share["P0"] == 1


def test_a_code_for_missing_and_a_marker_that_separates_are_pointed_out():
    data = wide().assign(P1=lambda d: d.P1.where(d.index > 0, -999999999), P2=lambda d: d.y * 1.0)
    notes = " ".join(rg.compare(data, "y", models='x + best(1, "P*")', **QUICK).notes)
    assert "'P1' has the value -999999999" in notes and "'P2' separates" in notes


def test_workers_change_no_number():
    data, models = wide(), ["x", 'x + lasso("P*")', 'x + best(2, "P*")']
    runs = [rg.compare(data, "y", models=models, **QUICK | {"n_jobs": n}).record for n in (1, 3)]
    assert runs[0] == runs[1]


def test_a_panel_is_judged_in_test_data_with_gaps_in_the_other_terms():
    data, other = wide(300), wide(600).iloc[300:].copy()
    data.loc[:30, "x"], other.loc[:330, "x"], other.loc[320:350, "P0"] = np.nan, np.nan, np.nan
    models = {"base": "x", "panel": 'x + best(2, "P*")'}
    result = rg.compare(data, "y", models=models, test_data=other, imputations=3, bootstrap=0)
    assert result.get("auc", "panel").n == 300 and result.tables("selection").share.isna().all()


@pytest.mark.parametrize(
    ("outcome", "term", "message"),
    [
        (OUTCOMES["groups"], 'lasso("P*")', "binary or a time-to-event"),
        ("y", 'lasso("P*", penalty=0)', "Give a larger penalty"),
        ("y", "lasso(flat)", "No marker in lasso"),
        (
            rg.Survival("time", "status", 1, event=1, competing="cause-specific"),
            "best(1, m)",
            "Fine",
        ),
    ],
)
def test_what_cannot_be_fitted_is_refused(outcome, term, message):
    with pytest.raises(rg.InputError, match=message):
        rg.compare(wide(60, 80).assign(flat=2), outcome, models=[f"x + {term}"], **QUICK)
