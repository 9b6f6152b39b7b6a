"""Learners that are fitted here: real ones from each library, and what they may be given."""

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from cohorts import OUTCOMES, simulate
from lightgbm import LGBMClassifier
from pytest import approx
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis, IPCRidge
from sksurv.svm import FastSurvivalSVM
from threadpoolctl import threadpool_info
from xgboost import XGBClassifier

import riskgain as rg

DATA = simulate()
QUICK = {"folds": 3, "repeats": 1, "bootstrap": 0, "n_jobs": 1}
BOOSTERS = {
    "xgboost": XGBClassifier(n_estimators=8, max_depth=2, subsample=0.7),
    "lightgbm": LGBMClassifier(n_estimators=8, num_leaves=4, verbose=-1),
}


def judge(model, data=DATA, outcome="y", **options):
    return rg.compare(data, outcome, models={"own": model}, **QUICK | options)


def noted(result, words):
    return any(words in note for note in result.notes)


class Spy(ClassifierMixin, BaseEstimator):
    """Keeps what each fit was given."""

    seen = ()

    def __init__(self, n_jobs=None):
        self.n_jobs = n_jobs

    def fit(self, X, y, sample_weight=None):
        threads = {pool["num_threads"] for pool in threadpool_info()} if self.n_jobs else {1}
        Spy.seen = (*Spy.seen, (X, sample_weight, threads | {self.n_jobs or 1}))
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        return np.full((len(X), 2), 0.5)

    def predict(self, X):
        return np.zeros(len(X), int)


def columns_given(data, inputs=None, **options):
    Spy.seen = ()
    result = judge(Spy() if inputs is None else (Spy(), inputs), data, measures="auc", **options)
    return list(Spy.seen[0][0].columns), result


@pytest.mark.parametrize("kind", ["censored", "competing"])
def test_a_cox_learner_gives_the_risks_of_a_cox_formula(kind):
    status = OUTCOMES[kind]
    outcome = rg.Survival(status.time, status.status, [0.5, 1], event=1)
    models = {"formula": "x + m", "learner": (CoxPHSurvivalAnalysis(), ["x", "m"])}
    result = rg.compare(DATA, outcome, models=models, **QUICK)
    for risks in (result.risks, result.predict(DATA)):
        for at in ("0.5", "1"):
            expected = risks[f"formula at {at}"].to_numpy()
            assert risks[f"learner at {at}"].to_numpy() == approx(expected, abs=1e-5)
    assert noted(result, "fitted twice") == (kind == "competing")


def test_a_survival_forest_against_a_supplied_risk():
    forest = RandomSurvivalForest(n_estimators=5, min_samples_leaf=25)
    options = {"risks": ["old"], "weights": "w"}
    result = judge((forest, "x + m + site"), DATA, OUTCOMES["censored"], **options)
    assert result.get("auc", "own").estimate > 0.7
    assert result.get("brier", "own", reference="old (recalibrated)").p_value is not None
    assert not hasattr(forest, "estimators_")


@pytest.mark.parametrize(
    "learner",
    [
        FastSurvivalSVM(max_iter=100),
        FastSurvivalSVM(rank_ratio=0.0, fit_intercept=True, max_iter=100),
        IPCRidge(),
        GradientBoostingSurvivalAnalysis(loss="squared", n_estimators=15),
        CoxnetSurvivalAnalysis(n_alphas=5),
    ],
)
def test_a_score_gets_rank_measures_and_higher_is_worse(learner, tmp_path):
    data, outcome = DATA.assign(time=2 + 100 * DATA.time), rg.Survival("time", "died", 100)
    result = rg.compare(data, outcome, models={"cox": "x", "own": (learner, ["x", "m"])}, **QUICK)
    assert result.get("c_harrell", "own").estimate > 0.68
    assert "brier" not in {row.measure for row in result.rows if row.model == "own"}
    assert noted(result, "rank measures only") and list(result.risks) == ["cox"]
    assert "own" in str(result) and not noted(result, "already fitted")


def test_a_survival_search_is_not_split_by_time():
    steps = make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis())
    grid = {"coxphsurvivalanalysis__alpha": [0.1, 10]}
    scoring = rg.scorer("brier", horizon=1)
    search = GridSearchCV(steps, grid, cv=3, scoring=scoring, error_score="raise")
    result = judge((search, ["x", "m"]), DATA, OUTCOMES["censored"])
    assert result.get("brier").estimate < 0.2


@pytest.mark.parametrize("booster", BOOSTERS)
def test_boosters_take_categories_in_any_form(booster):
    data = DATA.assign(y=DATA.y | (DATA.site == "west")).rename(columns={"x": "x [mg/L]"})
    polars = pl.from_pandas(data).with_columns(pl.col("site").cast(pl.Categorical))
    listed = ["x [mg/L]", "site"]
    for table, inputs in [(data, "`x [mg/L]` * site"), (data, listed), (polars, listed)]:
        result = judge((BOOSTERS[booster], inputs), table, measures="auc")
        assert result.get("auc").estimate > 0.85
        west = (data.site == "west").to_numpy()
        assert result.predict(data[west]).own.tolist() == result.predict(data).own[west].tolist()


def test_workers_change_nothing_and_learners_get_one_thread():
    forest = RandomForestClassifier(5, n_jobs=-1)
    models = {name: (own, ["x", "m"]) for name, own in (BOOSTERS | {"forest": forest}).items()}
    alone = rg.compare(DATA, "y", models=models, **QUICK)
    assert alone.rows == rg.compare(DATA, "y", models=models, **QUICK | {"n_jobs": 2}).rows
    Spy.seen = ()
    with joblib.parallel_config(n_jobs=2):
        judge((Spy(n_jobs=4), ["x"]), n_jobs=2)
    assert all(threads == {1} for *_, threads in Spy.seen)


def test_a_shuffled_search_is_repeatable_and_follows_the_seed():
    grid = {"max_depth": [1, 2, 3, 4], "max_features": [1]}
    search = GridSearchCV(DecisionTreeClassifier(), grid, cv=KFold(2, shuffle=True))
    first, again, other = (judge((search, ["x", "m"]), seed=seed).risks for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)
    assert search.cv.random_state is None


def test_a_search_of_a_pipeline_gets_weights_and_clusters():
    Spy.seen = ()
    search = GridSearchCV(make_pipeline(StandardScaler(), Spy()), {}, cv=GroupKFold(2))
    judge((search, ["x"]), weights="w", cluster="family")
    assert all(len(weights) == len(X) and np.ptp(weights) > 0 for X, weights, _ in Spy.seen)
    with pytest.raises(rg.InputError, match="takes no sample_weight in KNeighborsClassifier"):
        judge((make_pipeline(KNeighborsClassifier()), ["x"]), weights="w")


def test_scikit_learns_settings_reach_the_workers():
    by_name = make_column_transformer(("passthrough", ["x"]))
    with sklearn.config_context(transform_output="pandas", enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        last = GaussianNB().set_fit_request(sample_weight=True)
        result = judge((make_pipeline(scaler, by_name, last), ["m", "x"]), weights="w", n_jobs=2)
    plain = judge((GaussianNB(), ["x"]), weights="w")
    assert result.risks.to_numpy() == approx(plain.risks.to_numpy())


def test_what_is_never_refitted_is_refused_and_what_was_fitted_is_told():
    fitted = DecisionTreeClassifier().fit(DATA[["noise"]], DATA.y)
    frozen = FrozenEstimator(fitted)
    wrapped = [make_pipeline(frozen), CalibratedClassifierCV(frozen)]
    wrapped += [VotingClassifier([("a", frozen)], voting="soft")]
    wrapped += [GridSearchCV(make_pipeline(GaussianNB()), {"gaussiannb": [frozen]})]
    for model in [frozen, *wrapped]:
        with pytest.raises(rg.InputError, match=r"never fitted again.*risks="):
            judge((model, ["noise"]))
    result = judge((fitted, ["noise"]))
    assert result.get("auc").estimate < 0.6 and noted(result, "already fitted")
    assert not noted(judge((GaussianNB(), ["noise"])), "already fitted")


def test_a_bare_learner_gets_only_predictors():
    data = DATA[["x", "m", "y", "w", "family", "site", "old", "new", "noise"]]
    options = {"weights": "w", "cluster": "family", "risks": ["old"], "scores": ["new"]}
    assert columns_given(data, by="site", **options)[0] == ["x", "m", "site", "noise"]
    arrays = {"weights": data.w, "cluster": data.family.to_numpy(), "risks": {"a": data.old}}
    assert columns_given(data, **arrays)[0] == ["x", "m", "site", "new", "noise"]
    by_site = columns_given(data[["x", "y", "site"]], site="site", folds=None, repeats=None)
    assert by_site[0] == ["x"]
    stacked = pd.concat([data[["x", "y"]].assign(set=k, patient=range(400)) for k in (1, 2)])
    assert columns_given(stacked, imputed="set")[0] == ["x"]


def test_a_bare_survival_learner_never_gets_the_times():
    data = DATA[["x", "died"]].assign(start=DATA.w, end=DATA.w + DATA.time)
    result = judge(CoxPHSurvivalAnalysis(), data, rg.Survival("end", "died", 1, start="start"))
    assert result.record.models[0].columns == ["x"]
    with pytest.raises(rg.InputError, match="outcome as an array"):
        judge(CoxPHSurvivalAnalysis(), data, rg.Survival("end", data.died, 1))


def test_row_numbers_are_left_out_and_named(tmp_path):
    data = DATA[["noise", "y"]].sort_values("y", ignore_index=True)
    data = data.assign(mrn=5000 + 3 * data.index, code=[f"P{i}" for i in data.index])
    data = data.assign(age=(60 + 10 * DATA.x).round()).sample(frac=1, random_state=0)
    data.to_csv(tmp_path / "sorted.csv")
    for table in (tmp_path / "sorted.csv", pd.read_csv(tmp_path / "sorted.csv")):
        columns, result = columns_given(table)
        assert columns == ["noise", "age"] and noted(result, "'mrn', 'code': row numbers")
    assert columns_given(data, ["mrn"])[0] == ["mrn"]


def test_patterns_name_columns_but_never_the_design():
    data = DATA[["x", "y"]].assign(p1=DATA.m, p2=DATA.noise, pw=DATA.w, pid=range(400))
    assert columns_given(data, ["x", "p*", "p1"], weights="pw")[0] == ["x", "p1", "p2"]
    assert columns_given(data, "p*", weights="pw")[0] == ["p1", "p2"]
    with pytest.raises(rg.InputError, match=r"no column 'q\*'"):
        columns_given(data, ["q*"])


class Broken(Spy):
    def fit(self, X, y):
        raise RuntimeError("the licence has expired")


def test_a_failure_is_passed_on_with_its_cause():
    with pytest.raises(rg.InputError, match=r"fit\. RuntimeError: the licence has expired\.$") as e:
        judge((Broken(), ["x"]))
    assert isinstance(e.value.__cause__, RuntimeError)
    with pytest.raises(rg.InputError, match="RuntimeError: the licence has expired"):
        judge((GridSearchCV(Broken(), {}, cv=2), ["x"]))
    with pytest.raises(rg.InputError, match=r"convert string.*text or categories in 'site'"):
        judge((LogisticRegression(), ["x", "site"]))


@pytest.mark.parametrize(
    ("model", "outcome", "message"),
    [
        (GaussianNB(), OUTCOMES["censored"], "is a classifier"),
        (CoxPHSurvivalAnalysis(), "y", "no predict_proba"),
        (GaussianNB(), OUTCOMES["groups"], "binary or timed"),
        (IPCRidge(), rg.Survival("time", "status", 1, event=1, competing="fine-gray"), "formulas"),
    ],
)
def test_a_learner_must_suit_the_outcome(model, outcome, message):
    with pytest.raises(rg.InputError, match=message):
        judge((model, ["x"]), DATA, outcome)


def test_a_formula_fills_a_learners_gaps_and_new_patients_with_gaps_get_no_risk():
    data = DATA.assign(m=DATA.m.mask(DATA.index % 9 == 0))
    result = judge((LogisticRegression(), "x + m"), data, imputations=2, measures="auc")
    assert result.get("auc").n == 400
    with pytest.warns(rg.PredictionWarning, match="no risk for 45 of the 400"):
        assert result.predict(data).own.isna().equals(data.m.isna())
