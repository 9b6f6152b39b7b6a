"""Missing predictors: the imputer, the pooling, and the user's own sets."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from cohorts import read
from scipy import stats
from scipy.special import expit

import riskgain as rg
from riskgain.inference.bootstrap import Resampling
from riskgain.models.regression import Regression
from riskgain.numerics import matching
from riskgain.studies.setup.datasets import dataset_of
from riskgain.studies.setup.incomplete import Incomplete
from riskgain.studies.setup.inputs import Data
from riskgain.validation import imputed

MODELS = {"a": "x + z", "b": "x + z + m"}
QUICK = {"bootstrap": 0, "imputations": 4, "n_jobs": 1, "measures": ["auc", "lr_test"]}
TIMED = rg.Survival("time", "died", 1)


def whole(n=400, seed=0, signal=lambda x, m: m):
    random = np.random.default_rng(seed)
    x, z, noise = random.normal(size=(3, n))
    m = 0.5 * x + noise
    eta = -1 + 0.7 * x + 0.4 * z + signal(x, m)
    onset, other, loss = (random.exponential(mean, n) for mean in (np.exp(-eta), 4, 3))
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "m": m,
            "kind": np.array(["low", "mid", "high"])[np.digitize(m, [-0.5, 0.5])],
            "y": 1 * (random.random(n) < expit(eta)),
            "time": np.minimum(onset, loss),
            "died": 1 * (onset < loss),
            "first": np.minimum.reduce([onset, other, loss]),
            "cause": np.argmin([loss, onset, other], axis=0),
            "grade": np.digitize(eta + random.logistic(size=n), [-2, 0]),
            "w": random.uniform(1, 3, n),
            "clinic": np.arange(n) % 40,
            "site": np.arange(n) % 4,
            "old": expit(-1 + x),
        }
    )


def with_gaps(data, seed=0):
    """The marker is measured more often in the sick, and z is missing by chance."""
    random = np.random.default_rng([seed, 1])
    lacks = random.random(len(data)) < expit(-0.7 * data.x - data.y)
    return data.assign(
        m=data.m.mask(lacks),
        kind=data.kind.mask(lacks),
        z=data.z.mask(random.random(len(data)) < 0.15),
    )


GAPPY = with_gaps(whole())


def patients_of(frame, formula, outcome=None, count=4):
    data = Data(frame, outcome or rg.Binary("y"), {}, [], {})
    model = Regression("b", data.formula(formula))
    options = Incomplete(Resampling(0, n_jobs=1), count)
    return model, dataset_of(data, data.design(None), [model], options).patients


def stacked(frame, formula="x + z + m", count=4):
    """The sets that `compare` imputes with this seed, as mice would write them."""
    sets = patients_of(frame, formula, count=count)[1].imputed
    filled = [frame.assign(**sets.rows(number).filled) for number in range(count)]
    parts = [
        own.assign(**{".imp": i, ".id": frame.index}) for i, own in enumerate([frame, *filled])
    ]
    return pd.concat(parts, ignore_index=True)


STACK = stacked(GAPPY)
OWN = {"imputed": ".imp", "bootstrap": 0, "n_jobs": 1}


def gain(result, measure="auc"):
    return result.get(measure, model="b", reference="a")


def test_moments_match_a_matrix_product():
    random = np.random.default_rng(0)
    features, weights = random.normal(size=(2, 4, 700)), random.poisson(1, (2, 700)) * 1.0
    places, rows = np.array([3, 0], np.uint32), np.arange(5, 700, dtype=np.uint32)
    found = matching.weighted_moments(features, places, np.full(4, 0.5), rows, weights)
    for own, x, w in zip(found, features, weights, strict=True):
        design = np.vstack([np.ones(695), x[places, 5:] - 0.5])
        assert own == pytest.approx((design * w[5:]) @ design.T)


def test_donors_are_near_and_drawn_by_weight():
    random, donors = np.random.default_rng(0), np.arange(500, dtype=np.uint32)
    own = np.sort(random.lognormal(size=500))[None]
    wanted, chance = random.lognormal(size=(1, 4000)), random.random(4000)
    chosen = matching.nearest_donors(donors, own, wanted, np.ones(500), chance)
    assert np.abs(chosen - np.searchsorted(own[0], wanted[0])).max() <= 7

    weight = np.where(donors % 2, 3.0, 1.0)
    tied = matching.nearest_donors(donors, np.zeros((1, 500)), wanted, weight, chance)
    assert np.mean(tied % 2) == pytest.approx(0.75, abs=0.03)
    assert len(np.unique(tied)) > 450


def test_candidates_are_chosen_by_their_normal_density():
    random, values = np.random.default_rng(0), np.linspace(-3, 3, 7)
    given, partners = np.array([values, values**2]), np.tile([[1.0], [0.5]], 20_000)
    linear, quadratic = np.tile([[0.4], [0.2]], 20_000), np.array([[0.5, 0.1], [0.1, 0.2]])
    chances = random.random((2, 20_000))
    chosen = matching.likeliest_candidates(given, partners, linear, quadratic, chances, 7)
    terms = given * partners[:, :1]
    odds = np.exp(linear[:, 0] @ terms - np.diag(terms.T @ quadratic @ terms) / 2)
    assert np.bincount(chosen, minlength=7) / 20_000 == pytest.approx(odds / odds.sum(), abs=0.01)


def test_sets_keep_what_was_observed_and_fill_with_observed_values():
    sets = patients_of(GAPPY, "x + rcs(z, 3)*kind + m")[1].imputed
    first, second = (sets.rows(number).numbers("m") for number in (0, 1))
    seen = GAPPY.m.notna()
    assert np.array_equal(first[seen], GAPPY.m[seen])
    assert np.isin(first, GAPPY.m[seen]).all()
    assert np.mean(first[~seen] != second[~seen]) > 0.7
    assert sets.rows(0).codes("kind").min() == 0


def test_every_row_is_kept_by_default_and_drop_gives_the_complete_rows():
    result = rg.compare(GAPPY, "y", models=MODELS, **QUICK)
    assert gain(result).n == len(GAPPY)
    counts = result.tables("missing").set_index("column").missing
    assert counts.to_dict() == GAPPY[["z", "m"]].isna().sum().to_dict()

    options = QUICK | {"imputations": None}
    dropped = rg.compare(GAPPY, "y", models=MODELS, incomplete="drop", **options)
    complete = rg.compare(GAPPY.dropna(), "y", models=MODELS, **options)
    pd.testing.assert_frame_equal(dropped.table, complete.table)
    beside = result.tables("complete_rows").query("measure == 'auc' and reference == 'a'")
    assert beside.estimate.item() == gain(dropped).estimate


@pytest.mark.parametrize(
    ("formula", "signal"),
    [("m", lambda x, m: m), ("rcs(m, 4)", lambda x, m: m * m - 1), ("m*x", lambda x, m: m * x)],
)
def test_a_line_a_curve_and_an_interaction_keep_their_gain(formula, signal):
    data, models = whole(6000, signal=signal), {"a": "x + z", "b": f"x + z + {formula}"}
    true, found = (
        gain(rg.compare(d, "y", models=models, **QUICK)) for d in (data, with_gaps(data))
    )
    assert found.estimate == pytest.approx(true.estimate, rel=0.12)


@pytest.mark.parametrize("term", ["x*x", "z*z", "x*z"])
@pytest.mark.parametrize("lacking", ["m", "z"])
def test_a_useless_marker_does_not_inherit_a_term_of_the_base(term, lacking):
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(3000, 3)), columns=["x", "z", "m"])
    data["y"] = random.random(3000) < expit(-1.5 + 0.5 * data.x + 0.6 * data.eval(term))
    data["m"] = 0.7 * data.m + data.eval(term)
    data[lacking] = data[lacking].mask(random.random(3000) < expit(data.x - 0.5))
    base = "x*z" if term == "x*z" else f"x + z + I({term})"
    options = QUICK | {"models": {"a": base, "b": f"{base} + m"}, "imputations": 10}
    assert rg.compare(data, "y", **options).get("lr_test").p_value > 0.02


def test_one_wild_value_does_not_spoil_the_imputations():
    wild = GAPPY.assign(m=GAPPY.m.mask(GAPPY.index == GAPPY.m.idxmin(), -999999999))
    lacking, true = GAPPY.m.isna(), whole().m
    filled = patients_of(wild, "x + z + m")[1].rows.numbers("m")[lacking]
    assert np.quantile(filled, [0.25, 0.75]) == pytest.approx(
        true[lacking].quantile([0.25, 0.75]), abs=0.4
    )


def test_an_auxiliary_column_narrows_the_interval():
    data = with_gaps(whole(800).assign(proxy=lambda d: d.m + 0.1 * np.sin(d.index)))
    plain, helped = (
        rg.compare(data, "y", models=MODELS, auxiliary=names, **QUICK | {"imputations": 20})
        for names in (None, ["proxy"])
    )
    assert (
        helped.tables("coefficients").se.iloc[-1] < 0.93 * plain.tables("coefficients").se.iloc[-1]
    )


def test_pooling_matches_a_fit_to_each_set():
    sets = [own for number, own in STACK.groupby(".imp") if number]
    fits = [sm.Logit(own.y, sm.add_constant(own[["x", "z", "m"]])).fit(disp=0) for own in sets]
    slopes = np.array([fit.params for fit in fits])
    within, between = np.mean([fit.bse**2 for fit in fits], axis=0), slopes.var(axis=0, ddof=1)
    options = QUICK | {"measures": ["auc", "wald_test"]}
    result = rg.compare(GAPPY, "y", models=MODELS, **options)
    table = result.tables("coefficients").query("model == 'b'")
    assert table.coefficient.to_numpy() == pytest.approx(slopes.mean(axis=0)[1:])
    total = within + 1.25 * between
    assert table.se.to_numpy() == pytest.approx(np.sqrt(total)[1:], rel=1e-5)
    test, df = result.get("wald_test"), 3 * (total[3] / (1.25 * between[3])) ** 2
    assert test.statistic == pytest.approx(slopes[:, 3].mean() ** 2 / total[3], rel=1e-5)
    assert test.p_value == pytest.approx(stats.f.sf(test.statistic, 1, df), rel=1e-3)

    risks = [expit(sm.add_constant(own[["x", "z", "m"]]) @ slopes.mean(axis=0)) for own in sets]
    areas = [rg.auc(GAPPY.y.to_numpy(), own.to_numpy()).estimate for own in risks]
    assert result.get("auc", model="b").apparent == pytest.approx(np.mean(areas))
    assert result.risks["b"].to_numpy() == pytest.approx(np.mean(risks, axis=0))
    assert result.predict(sets[0])["b"].to_numpy() == pytest.approx(risks[0].to_numpy())


def test_the_cox_test_stacks_the_sets_as_strata():
    result = rg.compare(STACK, TIMED, models=MODELS, measures="lr_test", **OWN)
    sets = STACK[STACK[".imp"] > 0].rename(columns={".imp": "set"})

    def ratio(data, more=""):
        models = {name: text + more for name, text in MODELS.items()}
        return rg.compare(data, TIMED, models=models, **QUICK).get("lr_test").statistic

    mean = np.mean([ratio(own) for _, own in sets.groupby("set")])
    joint = ratio(sets, " + strata(set)") / 4
    assert result.get("lr_test").statistic == pytest.approx(joint / (1 + 5 * (mean - joint) / 3))


def test_pooled_cox_risks_are_calibrated():
    result = rg.compare(GAPPY, TIMED, models=MODELS, **QUICK | {"measures": "oe_ratio"})
    assert result.get("oe_ratio", model="b").estimate == pytest.approx(1, abs=0.03)


def test_tables_and_curves_are_the_means_of_the_sets():
    options = {"risks": {"a": "old", "b": "expit(-1 + 0.7*x + m)"}, "cuts": [0.3], "bootstrap": 0}
    pooled = rg.compare(STACK, "y", imputed=".imp", **options)
    sets = [rg.compare(own, "y", **options) for number, own in STACK.groupby(".imp") if number]
    cells = pooled.tables("reclassification")
    events = np.mean([own.tables("reclassification").events for own in sets], axis=0)
    assert cells.events.to_numpy() == pytest.approx(events)
    assert cells.n.sum() == len(GAPPY)
    rows = [gain(own) for own in sets]
    values = np.array([row.estimate for row in rows])
    variance = np.mean([row.se**2 for row in rows]) + 1.25 * values.var(ddof=1)
    assert (gain(pooled).estimate, gain(pooled).se) == pytest.approx((values.mean(), variance**0.5))
    roc = pooled.curves("roc").query("model == 'b'")
    area = np.diff(roc.false_positive) @ roc.sensitivity.rolling(2).mean()[1:]
    assert area == pytest.approx(pooled.get("auc", model="b").estimate, abs=0.003)


def test_imputing_again_finds_the_optimism_that_imputing_first_misses():
    random = np.random.default_rng(5)
    noise = {f"n{j}": np.where(GAPPY.m.isna(), np.nan, random.normal(size=400)) for j in range(5)}
    data, models = GAPPY.assign(**noise), {"a": "x", "b": " + ".join(["x", *noise])}
    options = {"models": models, "measures": "auc", "bootstrap": 150, "n_jobs": 1}
    inside = gain(rg.compare(data, "y", imputations=10, **options))
    before = gain(rg.compare(stacked(data, models["b"], 10), "y", imputed=".imp", **options))
    assert inside.apparent == pytest.approx(before.apparent)
    assert inside.apparent - inside.estimate > 1.2 * (before.apparent - before.estimate) > 0


def test_workers_change_no_number():
    data = with_gaps(whole(4100))
    options = {"models": MODELS, "measures": "auc", "bootstrap": 20, "imputations": 3}
    one, two = (rg.compare(data, "y", n_jobs=jobs, **options).table for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_a_large_cohort_is_resampled_in_one_set(monkeypatch):
    options = {"models": MODELS, "measures": "auc", "bootstrap": 200, "n_jobs": 1}
    usual = gain(rg.compare(GAPPY, "y", **options))
    monkeypatch.setattr(imputed, "MOST_TO_IMPUTE_AGAIN", 100)
    large = gain(rg.compare(GAPPY, "y", **options))
    assert large.apparent == pytest.approx(usual.apparent)
    assert large.estimate == pytest.approx(usual.estimate, abs=0.25 * usual.se)
    assert large.se == pytest.approx(usual.se, rel=0.25)


CASES = {
    "censored, two horizons": {"outcome": rg.Survival("time", "died", [0.5, 1])},
    "competing": {"outcome": rg.Survival("first", "cause", 1, event=1)},
    "Fine and Gray": {"outcome": rg.Survival("first", "cause", 1, event=1, competing="fine-gray")},
    "imputed strata": {"outcome": TIMED, "models": {"a": "x", "b": "x + z + strata(kind)"}},
    "ordered groups": {"outcome": rg.Groups("grade", [0, 1, 2])},
    "unordered groups": {"outcome": rg.Groups("grade", [0, 1, 2], unordered=True)},
    "weights and clusters": {"weights": "w", "cluster": "clinic"},
    "prevalence": {"prevalence": 0.1},
    "subgroups": {"by": "site"},
    "sites": {"site": "site"},
    "folds": {"folds": 3, "repeats": 2},
    "test data": {"test_data": with_gaps(whole(seed=1))},
    "an interaction in the base": {"models": {"a": "kind*z", "b": "kind*z + x"}},
    "undefined mixes": {"models": {"a": "x", "b": "x + log(m - 0.5*x + 4) + offset(0.4*z)"}},
    "an equation and a formula": {"risks": {"a": "expit(-1 + z)"}, "models": {"b": "x + z + kind"}},
    "equations": {"risks": {"a": "old", "b": "expit(x + 0.5*(kind == 'high'))"}, "models": None},
    "a panel": {"models": {"a": "x + z", "b": "x + z + lasso(m, w)"}, "folds": 3, "repeats": 1},
}


@pytest.mark.parametrize("case", CASES)
def test_every_design_keeps_its_rows_and_finds_the_marker(case):
    options = {"outcome": "y", "models": MODELS, "bootstrap": 12, "imputations": 3} | CASES[case]
    result = rg.compare(GAPPY, n_jobs=1, **options)
    rows = result.table.query("model == 'b' and reference == 'a' and subgroup.isna()")
    row = rows[rows.measure.isin(["auc", "pdi"])].iloc[-1]
    assert row.n == len(GAPPY)
    assert row.lower < row.estimate < row.upper
    assert row.estimate > 0
    assert "imputed for" in str(result)


@pytest.mark.parametrize("case", ["censored, two horizons", "sites", "folds", "test data"])
def test_own_sets_serve_every_scheme(case):
    options = {"outcome": "y", "models": MODELS, "measures": ["auc", "brier"]} | CASES[case]
    forward, backward = (
        rg.compare(STACK.assign(**{".imp": numbers}), **options, **OWN)
        for numbers in (STACK[".imp"], (5 - STACK[".imp"]) % 5)
    )
    assert forward.table.n.max() == len(GAPPY)
    # Had one set been taken for all, the order of the sets would matter.
    assert forward.table.estimate.to_numpy() == pytest.approx(
        backward.table.estimate.to_numpy(), abs=1e-6, nan_ok=True
    )


def test_folds_fill_gaps_without_the_outcome_or_the_held_out_rows():
    weights = 1.0 * (np.arange(400) >= 100)

    def filled(frame):
        return patients_of(frame, "x + z + m")[1].imputed.by_rule(weights).numbers("m")

    altered = GAPPY.assign(y=1 - GAPPY.y, m=GAPPY.m + 5 * (1 - weights))
    kept = GAPPY.m.isna() & GAPPY.z.notna()
    assert filled(altered)[kept] == pytest.approx(filled(GAPPY)[kept])
    assert np.corrcoef(filled(GAPPY)[kept], GAPPY.x[kept])[0, 1] > 0.9


def test_test_data_with_a_single_category_are_imputed():
    data = GAPPY.assign(sex=np.where(GAPPY.index % 2, "F", "M"))
    women = with_gaps(whole(seed=1)).assign(sex="F")
    options = QUICK | {"measures": "auc", "models": {"a": "x + sex", "b": "x + m*sex"}}
    assert gain(rg.compare(data, "y", test_data=women, **options)).n == 400


def test_a_saved_range_rests_on_measured_values():
    pooled = rg.compare(GAPPY, "y", models={"b": "m"}, **QUICK | {"measures": "auc"})
    measured = rg.compare(GAPPY, "y", models={"b": "m"}, incomplete="drop", bootstrap=0)
    assert pooled.record.fits[0].ranges == measured.record.fits[0].ranges


def test_supplied_risks_are_never_imputed():
    data = GAPPY.assign(old=GAPPY.old.mask(GAPPY.index < 30))
    result = rg.compare(data, "y", risks="old", models={"b": "logit(old) + m"}, **QUICK)
    assert result.get("auc", model="b").n == 370
    assert list(result.tables("missing").column) == ["m"]


def test_stacks_may_be_shuffled_or_hold_only_the_incomplete_rows():
    def found(data, column=".imp"):
        options = OWN | {"imputed": column, "models": MODELS, "measures": ["auc", "lr_test"]}
        return rg.compare(data, "y", **options).table.statistic.dropna().item()

    stata = STACK.rename(columns={".imp": "_mi_m", ".id": "_mi_id"})
    lacking = np.tile(GAPPY[["m", "z"]].isna().any(axis=1), 5)
    expected = pytest.approx(found(STACK))
    assert found(STACK.sample(frac=1, random_state=0)) == expected
    assert found(STACK[STACK[".imp"] > 0].drop(columns=".id")) == expected
    assert found(stata[lacking | (stata._mi_m == 0)], "_mi_m") == expected


def test_a_patient_whose_outcome_was_imputed_is_left_out():
    y = STACK.y.where(STACK[".id"] != 7, STACK[".imp"].map({1: 0, 2: 1, 3: 0, 4: 1}))
    sample = rg.compare(STACK.assign(y=y), "y", models=MODELS, measures="auc", **OWN).record.sample
    assert (sample.rows_read, sample.rows_used, sample.missing) == (400, 399, {"y": 1})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (GAPPY.assign(m=GAPPY.x.where(GAPPY.index < 6)), {}, "'m' has a value in only 6 of 400"),
        (GAPPY.assign(m=np.nan), {}, "'m'"),
        (GAPPY.assign(m=GAPPY.m.where(GAPPY.y == 0)), {}, "'m' has .* rows with the event"),
        (GAPPY, {"incomplete": "mean"}, "incomplete"),
        (GAPPY, {"incomplete": "drop", "auxiliary": "w"}, "auxiliary= cannot go with"),
        (GAPPY, {"auxiliary": "y"}, "which is the outcome"),
        (GAPPY, {"auxiliary": "bmi"}, "no column 'bmi'"),
        (GAPPY.assign(id=GAPPY.index.map("P{}".format)), {"auxiliary": "id"}, "an identifier"),
        (GAPPY, {"imputations": 1}, "imputations"),
        (GAPPY, {"models": None, "risks": "old", "imputations": 5}, "never imputed"),
        (STACK, {}, r"imputed='\.imp'"),
        (STACK, {"imputed": ".imp", "imputations": 5}, "cannot go with"),
        (STACK[STACK[".imp"] < 2], {"imputed": ".imp"}, "1 imputed set"),
        (STACK[:-1], {"imputed": ".imp"}, r"set 4 lacks \.id = 399"),
        (STACK[:-1].drop(columns=".id"), {"imputed": ".imp"}, "set 4 has 399"),
        (STACK.assign(y=STACK.y.where(STACK.index != 900, 1 - STACK.y)), OWN, "'y' differs"),
    ],
)
def test_refusals_name_their_cause(data, options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.compare(data, "y", **{"models": MODELS, "bootstrap": 0} | options)


def test_the_report_says_what_was_missing_and_what_was_done(command):
    read("pbc").to_csv("pbc.csv", index=False)
    models = ["--model", "a = age + log(bili)", "--model", "b = age + log(bili) + chol"]
    options = ["--auxiliary", "trig", "--imputations", "3", "--bootstrap", "10"]
    status, _, errors = command(
        "compare", "pbc.csv", "--outcome", "advanced", *models, *options, "--out", "result.json"
    )
    assert status == 0, errors
    rg.load("result.json").save("report.md")
    report = Path("report.md").read_text(encoding="utf-8")
    for words in ("# Missing values", "Incomplete", "complete rows alone", "every resample", "D4"):
        assert words in report
