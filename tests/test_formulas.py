"""Formulas and equations, from their text to their numbers."""

import pickle

import numpy as np
import pandas as pd
import patsy
import pytest
from cohorts import simulate
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit, logit

import riskgain as rg
from riskgain.cohort.patients import Rows
from riskgain.formulas.equation import Equation
from riskgain.formulas.formula import Formula
from riskgain.formulas.knots import place_knots
from riskgain.formulas.syntax import written
from riskgain.tables import ReadOptions, open_table

DATA = simulate().assign(
    sex=lambda d: np.where(d.family % 2, "F", "M"), arm=lambda d: np.where(d.w > 1.5, "a", "b")
)


def rows_of(frame):
    return Rows(open_table(frame, [], ReadOptions()).column, None, len(frame))


def formula(text, frame=DATA):
    table = open_table(frame, [], ReadOptions())
    return Formula(text, table.names, table.resolve, ["y"], ["w"])


def learn(text, frame=DATA):
    return formula(text, frame).learn(rows_of(frame))


def equation(text, frame=DATA):
    table = open_table(frame, [], ReadOptions())
    return Equation(text, table.names, table.resolve, ["y"])


def risks(text, frame=DATA):
    return equation(text, frame).risks(rows_of(frame))


TERMS = st.lists(st.sampled_from(["x", "m", "site", "sex", "arm"]), min_size=1, max_size=3)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(":*"), TERMS), min_size=1, max_size=3))
def test_a_design_has_full_rank_and_the_span_of_patsys(terms):
    text = " + ".join(joint.join(names) for joint, names in terms)
    ours = np.vstack([np.ones(len(DATA)), learn(text)[1].columns])
    theirs = np.asarray(patsy.dmatrix(text, DATA)).T
    rank = np.linalg.matrix_rank
    assert len(ours) == rank(ours) == rank(theirs) == rank(np.vstack([ours, theirs]))


def test_a_matrix_knows_its_terms_offset_and_strata():
    coding, matrix = learn("site*x + offset(logit(old)) + rcs(m, 3) + strata(sex, w > 2)")
    assert matrix.terms == {"site": [0, 1], "x": [2], "rcs(m, 3)": [3, 4], "site:x": [5, 6]}
    assert matrix.interactions == {5, 6}
    assert matrix.offset == approx(logit(DATA.old))
    expected = DATA.sex + np.where(DATA.w > 2, ", w > 2", ", not w > 2")
    assert list(np.array(matrix.strata.labels)[matrix.strata.codes]) == list(expected)
    assert np.array_equal(
        pickle.loads(pickle.dumps(coding)).matrix(rows_of(DATA)).columns, matrix.columns
    )


def test_only_the_columns_of_an_imputed_one_are_made_again():
    coding, matrix = learn("site*x + log(w) + rcs(x + m)")
    rows = rows_of(DATA).with_filled({"x": DATA.noise.to_numpy()})
    places = [2, 4, 5, 6, 7, 8]
    matrix.columns[places] = coding.part(rows, places)
    assert matrix.columns == approx(coding.matrix(rows_of(DATA.assign(x=DATA.noise))).columns)


def test_an_imputed_category_keeps_its_stored_number():
    data = pd.DataFrame({"grade": pd.Categorical([1, 2, 3, None])})
    rows = rows_of(data).with_filled({"grade": np.array([0, 1, 2, 2])})
    assert list(formula("I(grade == 3)", data).learn(rows)[1].columns[0]) == [0, 0, 1, 1]


def test_a_fold_has_its_own_knots_and_everyones_categories():
    rows = rows_of(DATA)
    fold = rows.subset(np.flatnonzero(DATA.site != "west"))
    coding, matrix = formula("site + rcs(x, 3)").learn(fold, categories_from=rows)
    assert not matrix.columns[matrix.names.index("site[west]")].any()
    assert coding.factors[1].knots == approx(DATA.x[DATA.site != "west"].quantile([0.1, 0.5, 0.9]))
    assert coding.matrix(rows).columns[1] == approx(1.0 * (DATA.site == "west"))


def test_new_rows_take_the_training_tables_coding():
    trained = DATA.assign(group=pd.Categorical(DATA.group), site=DATA.site.str.title())
    coding, matrix = learn("group + site + I(sex == 'F')", trained)
    assert coding.matrix(rows_of(DATA)).columns == approx(matrix.columns)
    man = int((DATA.sex == "M").argmax())
    assert coding.matrix(rows_of(DATA.iloc[[man]])).columns[:, 0] == approx(matrix.columns[:, man])
    with pytest.raises(rg.InputError, match="no category 'F'"):
        coding.matrix(rows_of(DATA.replace("F", "female")))


def test_an_unseen_stratum_is_refused():
    coding, _ = learn("x + strata(sex, arm)", DATA[(DATA.sex == "F") | (DATA.arm == "a")])
    with pytest.raises(rg.InputError, match="stratum that the model never saw"):
        coding.matrix(rows_of(DATA))


def test_a_rounded_risk_of_0_or_1_goes_halfway_to_the_nearest():
    data = pd.DataFrame({"p": [0, 0.01, 0.5, 0.98, 1]})
    moved = np.array([0.005, 0.01, 0.5, 0.98, 0.99])
    matrix = learn("logit(p) + cloglog(p)", data)[1]
    assert matrix.columns == approx(np.array([logit(moved), np.log(-np.log(1 - moved))]))
    with pytest.raises(rg.InputError, match="write p/100"):
        learn("logit(p)", data * 100)


@pytest.mark.parametrize(
    ("count", "knots"), [(3, [1, 151.5, 271.1]), (4, [1, 16.95, 151.5, 286.05])]
)
def test_knots_go_around_a_pile_of_zeros(count, knots):
    # The values of Hmisc::rcspline.eval.
    assert place_knots(np.r_[np.zeros(700), 1:302], count) == approx(knots)


def test_ordinary_formulas_are_fitted():
    data = simulate(600).assign(
        packs=lambda d: np.maximum(d.x - d.x.quantile(0.7), 0), year=lambda d: 2005 + 4 * d.m
    )
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(600, 100))).add_prefix("v")
    models = {
        "packs": "rcs(packs)",
        "year": "poly(year, 4)",
        "same": "poly(m, 4)",
        "sum": f"I({' + '.join(wide)})",
        "total": "total",
    }
    data = pd.concat([data, wide], axis=1).assign(total=wide.sum(axis=1))
    result = rg.compare(data, "y", models=models, bootstrap=0, measures="brier")
    brier = {name: result.get("brier", name).estimate for name in models}
    assert (brier["year"], brier["sum"]) == approx((brier["same"], brier["total"]))
    assert list(result.coefficients.model).count("packs") == 3


def test_an_interaction_with_an_empty_cell_is_fitted_and_named():
    data = DATA[(DATA.sex == "F") | (DATA.site != "west")]
    result = rg.compare(data, "y", models={"m": "sex * site"}, bootstrap=0, measures="brier")
    assert list(result.risks.m) == approx(list(data.groupby(["sex", "site"]).y.transform("mean")))
    assert any("'sex[M]:site[west]' was left out" in note for note in result.notes)


def test_an_expansion_out_of_proportion_is_refused():
    data = pd.DataFrame(np.eye(24)).add_prefix("x")
    with pytest.raises(rg.InputError, match="expanded terms is past the limit"):
        formula("x0 - " + "*".join(data), data)


def test_a_panel_is_kept_apart_from_the_free_terms():
    data = DATA.assign(P1=1.0, P2=2.0, P3=3.0, pain=4.0)
    parsed = formula('P1 + lasso("P*", site, log(w), x:m, alpha=0.5) + strata(sex)', data)
    panel = parsed.panel
    assert parsed.columns == ["P1", "sex"]
    assert (panel.kind, panel.alpha, panel.penalty) == ("lasso", 0.5, None)
    assert panel.columns == ["P2", "P3", "site"]
    assert [other.text for other in panel.others] == ["log(w)", "x:m"]
    assert parsed.with_members(["P3", panel.others[0]]).text == "P1 + P3 + log(w) + strata(sex)"
    everything = formula('best(2, "*")').panel
    assert everything.count == 2 and set(DATA) - set(everything.columns) == {"y", "w"}
    assert formula("ridge(x, m, penalty=0.1)").panel.alpha == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x:strata(sex)", "as a term of its own"),
        ("x - offset(m)", "as a term of its own"),
        ("log(offset(m))", "inside arithmetic"),
        ("strata(log(w))", "columns or conditions"),
        ("x + lasso(x, m)", "both inside"),
        ('lasso("Q*")', "matches no column"),
        ('lasso("y*")', "already in use"),
        ("lasso(x, m, alpha=2)", "from 0"),
        ("ridge(x, m, alpha=1)", "this alpha="),
        ("best(x, m)", "how many"),
        ("best(3, x, m)", "best 3 of 2"),
        ("lasso(x) + ridge(m)", "only one"),
    ],
)
def test_misused_terms_are_refused(text, message):
    with pytest.raises(rg.InputError, match=message):
        formula(text)


@pytest.mark.parametrize("term", ["offset(m)", "strata(site)", "lasso(m, noise)"])
def test_a_learner_cannot_ignore_a_special_term(term):
    from sklearn.linear_model import LogisticRegression

    with pytest.raises(rg.InputError, match="does not apply to a learner"):
        rg.compare(DATA, "y", models={"m": (LogisticRegression(), f"x + {term}")})


ARITHMETIC = st.recursive(
    st.sampled_from(["x", "m", "w", "2", "0.5", "3"]),
    lambda parts: (
        st.tuples(parts, st.sampled_from(["+", "-", "*", "/", "**"]), parts).map(" ".join)
        | st.tuples(st.sampled_from(["-{}", "({})", "abs({})"]), parts).map(
            lambda pair: pair[0].format(pair[1])
        )
    ),
    max_leaves=6,
)


@settings(max_examples=150, deadline=None)
@given(ARITHMETIC)
def test_arithmetic_is_pythons_and_survives_being_written_out(text):
    data = DATA[["x", "m", "w"]].head(5).abs()
    parsed = equation(f"expit({text})", data)
    try:
        with np.errstate(all="raise"):
            names = {"2": "two", "3": "three"}
            python = "".join(names.get(letter, letter) for letter in text)
            columns = {name: data[name].to_numpy() for name in data}
            value = eval(python, {"two": np.float64(2), "three": np.float64(3), **columns})
    except (FloatingPointError, ZeroDivisionError, OverflowError):
        return
    if not np.iscomplexobj(value):
        assert parsed.risks(rows_of(data)) == approx(expit(value) * np.ones(5))
        assert risks(written(parsed.tree), data) == approx(expit(value) * np.ones(5))


def test_an_equation_as_a_paper_prints_it():
    found = risks("1 − 0.9^exp(0.4 × (x − 1) + 0.6*(site == 'west' & m ≥ 0))")
    lp = 0.4 * (DATA.x - 1) + 0.6 * ((DATA.site == "west") & (DATA.m >= 0))
    assert found == approx(1 - 0.9 ** np.exp(lp))


def test_a_long_equation():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(5, 2000))).add_prefix("IL-")
    slopes = random.normal(size=2000) / 50
    text = " + ".join(f"{slope}*{name}" for slope, name in zip(slopes, data, strict=True))
    assert risks(f"expit({text})", data) == approx(expit(data @ slopes))


def test_a_row_with_a_gap_gets_no_risk():
    data = pd.DataFrame({"x": [np.nan, 1, 1], "sex": ["F", None, "F"]})
    found = risks("0.1*(x > 0) + 0.2*(sex == 'F') + 0*1^x", data)
    assert found == approx([np.nan, np.nan, 0.3], nan_ok=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("expit(x + nois)", r"Did you mean 'noise'\? See character 11: expit\(x \+ >>nois<< \)"),
        ("0.5 + x", r"gives 1\.14\d* in row 2, where x = 0\.64"),
        ("expit(x + log(group))", r"undefined in row \d+, where group = 0.*>>log\(group\)<<"),
        ("expit(0.5 x)", "'x' where it needs"),
        ("expit(ln(w))", r"Use log\(x\)"),
        ("expit(rcs(x))", "term of a formula"),
        ("expit(y)", "the outcome itself"),
        ("expit(site == 'nort')", "Did you mean 'north'"),
        ("expit(0*(site == 'north') + (site == 'west'))", "no term for the category 'south'"),
        ("__import__('os')", "calls '__import__'"),
    ],
)
def test_a_faulty_equation_shows_where(text, message):
    with pytest.raises(rg.InputError, match=message):
        risks(text)


def test_an_equation_may_name_a_category_that_no_one_has():
    men = DATA[DATA.sex == "M"]
    assert risks("0.1 + 0*(sex == 'M') + 0.2*(sex == 'F')", men) == approx(0.1)
