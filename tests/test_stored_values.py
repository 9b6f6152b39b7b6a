"""A study reads the values that the user stored, whatever role their column plays."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

import riskgain as rg
from riskgain.errors import InputError
from riskgain.tables import ReadOptions, open_table
from riskgain.tables.cells import TextStyle
from riskgain.tables.columns import Column

N = 240
RANDOM = np.random.default_rng(1)
GROUP = np.arange(N) % 3
BASE = pd.DataFrame(
    {
        "y": (RANDOM.random(N) < 0.2 + 0.25 * GROUP).astype(int),
        "t": RANDOM.choice([2.5, 4.9, 7.1, 9.0], N),
        "risk": RANDOM.uniform(0.1, 0.8, N),
        "age": RANDOM.integers(40, 80, N),
    }
)
QUICK = {"measures": ["brier"], "bootstrap": 0, "n_jobs": 1}


def with_groups(*labels):
    return BASE.assign(g=[labels[row % len(labels)] for row in range(N)])


def supplied(data, outcome="y", **options):
    return rg.compare(data, outcome, risks=["risk"], **QUICK, **options)


def fitted(data, formula, outcome="y", **options):
    return rg.compare(data, outcome, models={"m": formula}, **QUICK, **options)


def size(result):
    return result.record.models[0].parameters


def brier(result):
    found = result.get("brier")
    return pytest.approx(found.apparent if found.estimate is None else found.estimate, abs=1e-9)


def noted(result, *parts):
    return any(all(part in note for part in parts) for note in result.notes)


@pytest.fixture(params=["memory", "csv"])
def stored(request, tmp_path):
    def store(frame):
        if request.param == "memory":
            return frame
        frame.to_csv(tmp_path / "data.csv", index=False)
        return tmp_path / "data.csv"

    return store


@pytest.mark.parametrize("codes", [("042", "0042"), ("250.0", "250.00"), ("1.1", "1.10")])
def test_codes_that_spell_one_number_stay_apart(stored, codes):
    data = stored(with_groups(*codes, "7"))
    model, by = fitted(data, "C(g)"), supplied(data, by="g")
    assert size(model) == 2
    assert set(by.record.sample.subgroups) == {*codes, "7"}
    assert noted(model, "'g'", *map(repr, codes)) and noted(by, "'g'", *map(repr, codes))
    assert supplied(data, cluster="g").record.sample.clusters == 3


def test_codes_with_letters_among_them_are_categories_in_c(stored):
    assert size(fitted(stored(with_groups("250.0", "250.00", "401.9", "V45")), "C(g)")) == 3


@pytest.mark.parametrize(
    "spellings",
    [
        ("Male", "male", "MALE "),
        ("Never smoked", "Never\u00a0smoked", "never  smoked"),
        ("Male", "Ｍａｌｅ", "Ma\u200ble"),
    ],
)
def test_spellings_of_one_category_are_merged(stored, spellings):
    data = stored(with_groups(spellings[0], *spellings, "Other"))
    result = fitted(data, "g")
    assert size(result) == 1
    assert noted(result, "'g'", "merged")
    assert set(supplied(data, by="g").record.sample.subgroups) == {spellings[0], "Other"}


def test_every_study_says_what_was_merged():
    data = with_groups("Male", "male", "Female")
    assert noted(rg.markers(data, "y", ["g", "risk"], base="age", n_jobs=1), "merged")
    assert noted(rg.prognosis(data, "y", "g"), "merged")


@pytest.mark.parametrize("labels", [("Ce", "cE", "CE"), ("AaBb", "AABB", "aabb")])
def test_genotypes_keep_their_case(labels):
    result = fitted(with_groups(*labels), "g")
    assert size(result) == 2
    assert noted(result, "'g'", "kept apart")


def test_ids_stay_as_typed_and_are_never_quoted():
    result = supplied(with_groups("famX", "FAMX", "famY", "famZ"), cluster="g")
    assert result.record.sample.clusters == 4
    assert noted(result, "2 ids", "kept apart") and not noted(result, "famX")


@pytest.mark.parametrize(
    ("codes", "options"),
    [
        (("Dead", "dead", "Alive"), {"event": "Dead", "censored": "Alive"}),
        (("Dead", "dead", "Alive"), {"event": "dead"}),
        (("1", "1.0", "0"), {}),
        ((1, 1, 0, 1, 1, 9), {"event": 1, "censored": [0, 9]}),
        ((0, 0, 1, 0, 0, 2), {"event": 0, "censored": [1, 2]}),
        ((0, 0, 1, 0, 0, 2), {"event": "0", "censored": "1,2"}),
        ((1, 1, 0), {"event": 1, "censored": [0, 9]}),
        ((0, 0, 1), {"censored": 1}),
    ],
)
def test_a_status_in_any_coding(codes, options):
    result = supplied(with_groups(*codes), rg.Survival("t", "g", 5, **options))
    assert result.record.sample.competing == 0
    assert result.get("brier").estimate == brier(
        supplied(with_groups(1, 1, 0), rg.Survival("t", "g", 5))
    )


def test_a_misspelt_censoring_code_is_not_left_as_a_competing_event():
    outcome = rg.Survival("t", "g", 5, event="Dead", censored=["Alive", "Lots"])
    with pytest.raises(InputError, match="'Lots' does not occur"):
        supplied(with_groups("Dead", "Alive", "Lost"), outcome)


@pytest.mark.parametrize("name", ["CNSR", "censored", "os_cens", "alive"])
def test_a_flag_for_censoring_asks_for_the_event(name):
    data = BASE.assign(**{name: 1 - BASE["y"]})
    with pytest.raises(InputError, match=f"'{name}' looks like a flag.*--event"):
        supplied(data, rg.Survival("t", name, 5))
    with pytest.raises(InputError, match="looks like a flag"):
        rg.auc(rg.Survival(data["t"], data[name], 5), data["risk"])
    stated = supplied(data, rg.Survival("t", name, 5, event=0))
    assert stated.get("brier").estimate == brier(supplied(data, rg.Survival("t", "y", 5)))


def test_codes_other_than_0_and_1_are_spelt_out(command):
    with_groups(1, 2, 3).to_csv("data.csv", index=False)
    options = "data.csv --outcome g --time t --horizon 5 --risk risk --bootstrap 0 --event 1"
    status, out, _ = command("compare", *options.split(), "--censored", "2", "--censored", "3")
    assert status == 0 and "1 (event), 2 (censored) and 3 (censored)" in " ".join(out.split())
    two = supplied(with_groups(1, 2), rg.Survival("t", "g", 5, event=1))
    assert "2 (censored)" in " ".join(str(two).split())


@pytest.mark.parametrize("suffix", ["dta", "parquet", None])
def test_single_precision_is_read_as_from_a_csv(tmp_path, suffix):
    exact = with_groups(1.1, 1.2, 1.3)
    data = exact.astype({"g": "f4", "t": "f4"})
    if suffix:
        path = tmp_path / f"data.{suffix}"
        (data.to_stata if suffix == "dta" else data.to_parquet)(path)
        data = path
    outcome = rg.Survival("t", "y", 4.9)
    result, expected = (fitted(table, "I(g > 1.2)", outcome) for table in (data, exact))
    assert result.record.sample.events == ((exact["t"] <= 4.9) & (exact["y"] == 1)).sum()
    assert brier(result).expected == brier(expected)


def test_narrow_floats_become_their_shortest_decimals():
    values = (RANDOM.normal(size=20_000) * 10.0 ** RANDOM.integers(-9, 6, 20_000)).astype("f4")
    values = np.append(values, np.round(values, 2))
    assert_array_equal(Column("x", values).numbers(), values.astype(str).astype(float))
    assert Column("x", np.array([0.1, 2.5], "f2")).numbers().tolist() == [0.1, 2.5]


@pytest.mark.parametrize("codes", [(1, 2), (1, 2, 3)])
def test_test_data_take_the_training_types(codes):
    numbers = with_groups(*codes)
    categories = numbers.astype({"g": "category"})
    for training, test in ((categories, numbers), (numbers, categories)):
        result = fitted(training[:150], "g + age", test_data=test[150:])
        same = fitted(training[:150], "g + age", test_data=training[150:])
        assert result.get("brier").estimate == brier(same)


def test_a_test_table_takes_the_training_tables_status_codes():
    training, test = with_groups(0, 1, 2)[:150], with_groups(1, 2)[150:]
    result = fitted(training, "age", rg.Survival("t", "g", 5, event=1), test_data=test)
    assert result.record.sample.coding["2"] == "competing event"


@pytest.mark.parametrize(
    ("training", "test", "labels", "codes"),
    [
        (Column("x", ["Male", "Female"]), ["MALE", "other"], ["Female", "Male", "other"], [1, 2]),
        (Column("x", [1, 2], value_labels={1: "M", 2: "F"}), [2, 2], ["M", "F"], [1, 1]),
        (Column("x", ["042", "7"]), ["0042", "7"], ["7", "042", "0042"], [2, 0]),
        (Column("x", ["042", "7"]), [42, None], ["7", "042"], [1, -1]),
        (Column("x", ["no", "yes"]), [1, 0], ["no", "yes"], [1, 0]),
        (Column("x", ["Ce", "ce"]), ["cE", "ce"], ["Ce", "ce", "cE"], [2, 1]),
    ],
)
def test_categories_like_those_of_another_column(training, test, labels, codes):
    levels = Column("x", test, like=training).levels()
    assert (levels.labels, levels.codes.tolist()) == (labels, codes)


def test_a_learner_gets_the_training_tables_categories():
    training = open_table(pd.DataFrame({"g": pd.Categorical([2, 1], [2, 1]), "s": "Male"}), [])
    test = open_table({"g": ["1", "1"], "s": ["male", None]}, [], like=training).frame(["g", "s"])
    assert test["g"].tolist() == [1, 1] and test["g"].cat.categories.tolist() == [2, 1]
    assert test["s"][0] == "Male"


@pytest.mark.parametrize("form", ["{} years", "{}kg", "${}", "{} mg/dL"])
def test_numbers_with_a_unit_are_refused(stored, form):
    data = stored(BASE.assign(age=BASE["age"].map(form.format)))
    with pytest.raises(InputError, match=r"'age' has '.*\d.*' in row \d, .*with a unit"):
        fitted(data, "age")


def test_a_few_doses_are_categories():
    assert size(fitted(with_groups("10 mg", "20 mg", "placebo"), "g")) == 2


def test_a_nominal_variable_with_an_unlabelled_code_is_a_category(tmp_path):
    pyreadstat.write_sav(
        with_groups(1, 2, 3, 4),
        path := str(tmp_path / "data.sav"),
        variable_value_labels={"g": {1: "North", 2: "South"}, "age": {79: "79 or older"}},
        variable_measure={"g": "nominal", "age": "nominal"},
    )
    assert size(fitted(path, "g + age")) == 4


@pytest.mark.parametrize(("rule", "value"), [("half", 0.25), ("limit", 0.5)])
def test_values_below_a_limit(stored, rule, value):
    data = stored(with_groups("<0.5", "1.5", "3", "> 9"))
    with pytest.raises(InputError, match=r"'<0.5' in row \d.*below_limit='half'") as refusal:
        fitted(data, "g")
    assert "missing" not in str(refusal.value)
    result = fitted(data, "log(g)", below_limit=rule)
    assert brier(result).expected == brier(fitted(with_groups(value, 1.5, 3, 9), "log(g)"))
    assert noted(result, "'g'", "below a limit (60)", "above a limit (60)")


def test_below_limit_in_the_command_and_its_bounds(command):
    with_groups("<0,5", "1,5", "3").to_csv("data.csv", sep=";", decimal=",", index=False)
    options = "data.csv --outcome y --score g --bootstrap 0 --below-limit half"
    assert command("compare", *options.split())[0] == 0
    style = TextStyle(below_limit="half")
    assert Column("x", ["<60", ">=60"], style=style).is_categorical()
    with pytest.raises(InputError, match=r"'<LOD' in row 1.*Write the limit"):
        Column("x", ["1", "<LOD"], style=style).numbers()
    with pytest.raises(InputError, match="--below-limit"):
        ReadOptions(below_limit="zero")


def test_a_masked_matrix_is_missing_where_it_is_masked():
    chances = np.ma.array(RANDOM.dirichlet(np.ones(3), N), mask=False)
    chances[:40, 1] = np.ma.masked
    masked = rg.pdi(rg.Groups(GROUP, [0, 1, 2]), chances, bootstrap=0)
    kept = rg.pdi(rg.Groups(GROUP[40:], [0, 1, 2]), chances.data[40:], bootstrap=0)
    assert masked.estimate == kept.estimate


def test_a_column_is_read_once():
    column = Column("x", ["1", "2", None])
    assert column.numbers() is column.numbers() and column.levels() is column.levels()


def test_a_learner_sees_the_same_rows_alike_in_both_tables():
    data = with_groups("Male", "male", "Female").assign(c=pd.Categorical(GROUP)).set_axis(GROUP)
    training = open_table(data, [])
    frame = training.frame(list(data))
    assert set(frame["g"]) == {"Male", "Female"}
    pd.testing.assert_frame_equal(open_table(data, [], like=training).frame(list(data)), frame)


def test_a_note_never_quotes_what_may_be_patients_names():
    column = Column("name", [*(f"Patient {i}" for i in range(99)), "PATIENT 7"])
    assert len(column.levels().labels) == 99
    assert column.notes == {"In 'name', spellings of one category were merged: 1 in all."}
