"""Models that come fitted, in risks= and scores=; and scorers for scikit-learn."""

import pickle

import lifelines
import numpy as np
import pytest
import sklearn
import statsmodels.api as sm
import statsmodels.formula.api as smf
from cohorts import OUTCOMES, simulate
from lightgbm import LGBMClassifier
from pytest import approx
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv
from xgboost import XGBClassifier

import riskgain as rg


def cohort(seed):
    data = simulate(seed=seed)
    words, kinds = np.where(data.y, "Yes", "No"), np.where(data.y, "case", "control")
    return data.assign(word=words, kind=kinds, **{"m 2": data.m})


OLD, NEW = cohort(1), cohort(2)
X, TIMED = ["x", "m"], Surv.from_arrays(OLD.died == 1, OLD.time)
LOGISTIC = LogisticRegression(C=1e9, tol=1e-10).fit(OLD[X], OLD.y)
RISKS = LOGISTIC.predict_proba(NEW[X])[:, 1]
COX = CoxPHSurvivalAnalysis().fit(OLD[X], TIMED)
BINOMIAL = sm.families.Binomial()


def judge(model, outcome="y", data=NEW, **options):
    return rg.compare(data, outcome, risks={"own": model}, bootstrap=0, n_jobs=1, **options)


@pytest.mark.parametrize(
    "model",
    [
        LOGISTIC,
        (LOGISTIC, ["m", "x"]),
        (LOGISTIC, ["x", "m 2"]),
        (sklearn.clone(LOGISTIC).fit(OLD[X].to_numpy(), OLD.y), X),
        sklearn.clone(LOGISTIC).fit(OLD[X], OLD.word),
        smf.logit("y ~ x + I(m * 2)", OLD).fit(disp=0),
        # Given words, this models the chance of "No".
        smf.glm("word ~ x + Q('m 2')", OLD, family=BINOMIAL).fit(),
        sm.GLM(OLD.y, sm.add_constant(OLD[X], prepend=False), family=BINOMIAL).fit(),
        (sm.Logit(OLD.y.to_numpy(), sm.add_constant(OLD[X].to_numpy())).fit(disp=0), X),
    ],
)
def test_every_form_of_one_logistic_model_gives_its_risks(model):
    assert judge(model, measures="auc").risks.own.to_numpy() == approx(RISKS, abs=1e-5)


def test_boosters_are_used_as_they_are_gaps_and_all():
    columns, data = ["x", "m 2"], NEW.assign(x=NEW.x.mask(NEW.index < 20))
    for model in (XGBClassifier(n_estimators=4), LGBMClassifier(n_estimators=4, verbose=-1)):
        model.set_params(n_jobs=1).fit(OLD[columns], OLD.y)
        expected = model.predict_proba(data[columns])[:, 1]
        assert judge(model, data=data).risks.own.to_numpy() == approx(expected)
    assert judge(LOGISTIC, data=data).record.sample.missing == {"own": 20}


def test_the_event_is_the_outcomes_and_is_never_guessed():
    case = rg.Binary("kind", event="case")
    by_kind = sklearn.clone(LOGISTIC).fit(OLD[X], OLD.kind)
    assert judge(by_kind, case).risks.own.to_numpy() == approx(RISKS, abs=1e-5)
    assert judge(LOGISTIC, rg.Binary("y", event=0)).risks.own.to_numpy() == approx(1 - RISKS)
    for model, outcome in ((LOGISTIC, case), (by_kind, "y")):
        with pytest.raises(rg.InputError, match="not known which is the event"):
            judge(model, outcome)


def test_survival_models_give_their_own_risks_at_each_horizon():
    pipeline = make_pipeline(StandardScaler(), CoxPHSurvivalAnalysis()).fit(OLD[X], TIMED)
    models = {
        "sksurv": COX,
        "pipeline": pipeline,
        "statsmodels": smf.phreg("time ~ x + m", OLD, status=OLD.died).fit(),
        "lifelines": lifelines.CoxPHFitter().fit(OLD, "time", "died", formula="x + m"),
        "strata": lifelines.CoxPHFitter().fit(OLD, "time", "died", formula="x", strata=["site"]),
        "weibull": lifelines.WeibullAFTFitter().fit(OLD[["time", "died", *X]], "time", "died"),
    }
    outcome = rg.Survival("time", "died", [0.5, 1])
    result = rg.compare(NEW, outcome, risks=models, measures="auc", bootstrap=0)
    assert result.predict(NEW).to_numpy() == approx(result.risks.to_numpy())
    for at in (0.5, 1):
        expected = np.array([1 - curve(at) for curve in COX.predict_survival_function(NEW[X])])
        for name, slack in {
            "sksurv": 0,
            "pipeline": 0,
            "statsmodels": 0.01,
            "lifelines": 0.01,
        }.items():
            assert result.risks[f"{name} at {at}"].to_numpy() == approx(expected, abs=slack + 1e-6)
        for name in ("strata", "weibull"):
            own = [models[name].predict_survival_function(NEW[i : i + 1], [at]) for i in range(6)]
            assert result.risks[f"{name} at {at}"][:6].tolist() == approx(
                [1 - each.iloc[0, 0] for each in own]
            )
    assert any("overstate" in note for note in judge(COX, OUTCOMES["competing"]).notes)


def test_models_without_risks_are_scores():
    svm = FastSurvivalSVM(max_iter=100).fit(OLD[X], TIMED)
    with pytest.raises(rg.InputError, match="Give it in scores="):
        judge(svm, OUTCOMES["censored"])
    weibull = lifelines.WeibullAFTFitter().fit(OLD[["time", "died", *X]], "time", "died")
    scores = {"svm": svm, "weibull": weibull, "svc": LinearSVC().fit(OLD[X], OLD.y)}
    result = rg.compare(NEW, rg.Survival("time", "died"), scores=scores, bootstrap=0)
    assert all(result.get("c_harrell", name).estimate > 0.7 for name in scores)


@pytest.mark.parametrize(
    ("model", "outcome", "message"),
    [
        (LogisticRegression(), "y", "not fitted"),
        (lifelines.CoxPHFitter(), OUTCOMES["censored"], "not fitted"),
        (LogisticRegression().fit(OLD[X].to_numpy(), OLD.y), "y", "does not know its columns"),
        (LogisticRegression().fit(OLD[X].add_prefix("old "), OLD.y), "y", "no column 'old x'"),
        (LogisticRegression().fit(OLD[["x", "y"]], OLD.y), "y", "the outcome itself"),
        ((LOGISTIC, ["m", "noise"]), "y", "in that order"),
        (LogisticRegression().fit(OLD[X], OLD.group), "y", "a risk needs two"),
        (smf.ols("y ~ x", OLD).fit(), "y", "gives no risk"),
        (smf.glm("y ~ x", OLD, family=BINOMIAL, offset=OLD.m).fit(), "y", "offset="),
        (COX, "y", "horizon="),
        (COX, rg.Survival("time", "died", 365), "same unit"),
    ],
)
def test_what_cannot_be_known_is_refused(model, outcome, message):
    with pytest.raises(rg.InputError, match=message):
        judge(model, outcome)


@pytest.mark.parametrize("external", [False, True])
def test_it_is_recalibrated_and_updated_like_a_column(external, tmp_path):
    third = cohort(3)
    options = {"models": {"updated": "offset(logit(own)) + noise", "local": "x"}, "bootstrap": 20}

    def study(risk, first, second):
        test_data = second if external else None
        return rg.compare(first, "y", risks={"own": risk}, test_data=test_data, **options)

    tables = [own.assign(own=LOGISTIC.predict_proba(own[X])[:, 1]) for own in (NEW, third)]
    result, expected = study(LOGISTIC, NEW, third), study("own", *tables)
    assert result.rows == expected.rows and "own (recalibrated)" in result.risks
    assert result.predict(third).equals(expected.predict(tables[1]))
    result.save(tmp_path / "result.json")
    with pytest.warns(rg.PredictionWarning, match="'own' is left out"):
        assert "local" in rg.load(tmp_path / "result.json").predict(tables[1])


def test_it_is_not_recalibrated_on_the_rows_that_it_learned():
    forest = RandomForestClassifier(10, max_depth=6, random_state=0).fit(OLD[X], OLD.y)
    result = judge(forest, data=OLD, test_data=NEW, models={"local": "x + m"})
    assert list(result.risks) == ["own", "local"]
    assert any("as if it had been fitted on them" in note for note in result.notes)
    result = judge(LOGISTIC, data=OLD, test_data=NEW, models={"local": "x"})
    assert "own (recalibrated)" in result.risks


@pytest.mark.parametrize(
    ("measure", "theirs"),
    [("auc", "roc_auc"), ("brier", "neg_brier_score"), ("average_precision", "average_precision")],
)
def test_a_scorer_agrees_with_scikit_learns(measure, theirs):
    scorer = pickle.loads(pickle.dumps(rg.scorer(measure)))
    expected = metrics.get_scorer(theirs)(LOGISTIC, NEW[X], NEW.y, sample_weight=NEW.w)
    assert scorer(LOGISTIC, NEW[X], NEW.y, sample_weight=NEW.w) == approx(expected)
    case = rg.scorer(measure, event="case")
    assert cross_val_score(LOGISTIC, NEW[X], NEW.kind, scoring=case, cv=2) == approx(
        cross_val_score(LOGISTIC, NEW[X], NEW.y, scoring=theirs, cv=2), abs=1e-6
    )


def test_searches_hand_a_scorer_the_weights():
    scoring = {"ours": rg.scorer("auc"), "theirs": "roc_auc"}
    search = GridSearchCV(LogisticRegression(), {}, scoring=scoring, refit=False, cv=2)
    found = search.fit(NEW[X], NEW.y, sample_weight=NEW.w).cv_results_
    assert found["mean_test_ours"] == approx(found["mean_test_theirs"])
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=True)
        scoring["theirs"] = metrics.get_scorer("roc_auc").set_score_request(sample_weight=True)
        found = cross_validate(
            model, NEW[X], NEW.y, scoring=scoring, params={"sample_weight": NEW.w}
        )
    assert found["test_ours"] == approx(found["test_theirs"])


def test_a_scorer_of_survival_models():
    y = Surv.from_arrays(NEW.died == 1, NEW.time)
    assert rg.scorer("c_harrell")(COX, NEW[X], y) == approx(COX.score(NEW[X], y))
    expected = judge(COX, OUTCOMES["censored"], cuts=[0.3])
    assert rg.scorer("brier", horizon=1)(COX, NEW[X], y) == approx(-expected.get("brier").estimate)
    benefit = rg.scorer("net_benefit", horizon=1, at=0.3)(COX, NEW[X], y)
    assert benefit == approx(expected.get("net_benefit", at=0.3).estimate)


@pytest.mark.parametrize(
    ("measure", "options", "message"),
    [
        ("nri", {}, "one model"),
        ("calibration_slope", {}, "better direction"),
        ("net_benefit", {}, "needs one threshold"),
        ("auc", {"at": 0.1}, "at= does not apply"),
    ],
)
def test_a_scorer_is_checked_before_any_search(measure, options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.scorer(measure, **options)
