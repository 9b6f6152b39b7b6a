"""The first screen: plain, in the user's words, and frank about a model that misleads."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from test_report_cases import DATA, PBC, PIMA, STUDIES, case

import riskgain as rg
from riskgain.records import Comparison
from riskgain.report import numbers
from riskgain.report.content import outline
from riskgain.report.text import plain_spaces, without_options

LABELS = {"advanced": "advanced disease", "bili": "bilirubin", "age": "age at entry"}


def first_screen(record):
    return plain_spaces(" ".join(block.text for block in outline.report(record)[0].blocks))


def headline(record):
    return plain_spaces(outline.report(record)[0].blocks[0].text)


def section(record, title):
    return next(found.blocks for found in outline.report(record) if found.title == title)


def table(record, title):
    blocks = [block for found in outline.report(record) for block in found.blocks]
    return next(block for block in blocks if getattr(block, "title", "").startswith(title))


@cache
def added(larger="age + log(bili)"):
    models = {"old": "age", "new": larger}
    options = {"cuts": [0.5, 0.7], "labels": LABELS, "bootstrap": 20, "n_jobs": 1}
    return rg.compare(PBC, "advanced", models=models, **options).record


@cache
def cohort():
    rng = np.random.default_rng(0)
    logit = rng.normal(-1, 1, 3000)
    true = 1 / (1 + np.exp(-logit))
    return {
        "y": rng.random(3000) < true,
        "true": true,
        "third": true / 3,
        "extreme": 1 / (1 + np.exp(-(2.2 * logit + 0.8))),
        "noise": rng.normal(size=3000),
        "marker": logit + rng.normal(size=3000),
    }


def judged(risks, **options):
    options = {"cuts": [0.23], "origin": "held-out", "bootstrap": 40, "n_jobs": 1} | options
    return rg.compare(cohort(), "y", risks=risks, **options)


def test_the_headline_says_what_was_added_to_what_for_which_outcome():
    assert headline(added()) == (
        "Adding bilirubin to age at entry improves the prediction of advanced disease."
    )
    sample = added().sample
    assert f"{sample.rows_used} patients, of whom {sample.events} had" in first_screen(added())


def test_the_technical_terms_come_last():
    *plain, technical = outline.report(added())[0].blocks
    assert "likelihood-ratio test" in technical.text
    assert not [block for block in plain if re.search("AUC|likelihood|p <", block.text)]


def test_a_gain_that_may_come_from_an_old_column_is_not_credited_to_the_new_one():
    record = added("rcs(age) + log(bili)")
    assert headline(record) == "new predicts advanced disease better than old."
    assert "new uses age at entry and bilirubin; old uses age at entry" in first_screen(record)


@pytest.mark.parametrize("name", STUDIES)
def test_the_first_screen_names_no_option_and_no_note_is_lost(name):
    record = case(name)
    assert not re.search(r"\b[a-z_]+=|--[a-z]", first_screen(record))
    texts = [getattr(b, "text", "") for found in outline.report(record) for b in found.blocks]
    assert set(record.notes) <= set(texts) or name == "awkward"


def test_advice_on_options_is_cut_from_a_note():
    assert without_options("Risks are assumed new; say so with origin='x'.") == (
        "Risks are assumed new."
    )
    assert without_options("With bootstrap=0 nothing is corrected.") == ""


@pytest.mark.parametrize(
    ("value", "unit", "words"),
    [
        (3652.5, "days", "10 years"),
        (1826, "days", "5 years"),
        (1000, "days", "1,000 days"),
        (12, "months", "1 year"),
        (18, "months", "18 months"),
        (2.5, "years", "2.5 years"),
        (3652.5, None, "time 3,652.5"),
    ],
)
def test_a_horizon_of_whole_years_is_written_in_years(value, unit, words):
    assert plain_spaces(numbers.duration(value, unit)) == words


@pytest.mark.parametrize("risks", [["third"], ["true", "third"], ["true", "extreme", "third"]])
def test_a_harmful_model_is_called_so(risks):
    result = judged(risks)
    ratio = result.get("oe_ratio", "third").estimate
    everyone = result.tables("policies").treat_all.item()
    shortfall = 1000 * (everyone - result.get("net_benefit", "third").estimate)
    for text in (first_screen(result.record), " ".join(str(result).split())):
        assert f"third are too low: there were {ratio:.1f} times as many events" in text
        assert f"treating everyone does better than using third, by {shortfall:.1f} events" in text
        assert "from true are" not in text
        assert "using true" not in text


def test_risks_that_are_too_extreme_are_called_so():
    assert "from extreme are too extreme (calibration slope 0.4" in first_screen(
        judged(["extreme"]).record
    )


def test_treating_no_one_can_beat_a_model():
    result = rg.compare(cohort(), "y", risks={"high": cohort()["true"] ** 0.2}, cuts=[0.6])
    assert "treating no one does better than using high" in first_screen(result.record)
    assert "high are too high" in first_screen(result.record)


def test_default_cuts_condemn_no_model():
    assert "treating everyone" not in first_screen(judged(["third"], cuts=None).record)


def test_a_ratio_whose_interval_holds_one_is_not_called_off():
    record = judged(["third"]).record
    rows = [replace(row, lower=0.9) if row.measure == "oe_ratio" else row for row in record.rows]
    assert "too low" not in first_screen(replace(record, rows=rows))


def test_both_policies_stand_in_the_net_benefit_table():
    result, risk = judged(["true", "third"]), cohort()["y"].mean()
    shown = table(result.record, "Net benefit")
    cells = dict(zip(shown.header, shown.rows[0], strict=True))
    assert cells["Treat all"] == f"{risk - (1 - risk) * 0.23 / 0.77:.3f}"
    assert cells["Treat none"] == "0.000"
    assert cells["third"] == f"{result.get('net_benefit', 'third').estimate:.3f}"
    assert f"treat all: {cells['Treat all']}; of treat none: 0" in str(result)


@pytest.mark.parametrize(
    ("better", "worse", "words"),
    [
        (["auc"], ["brier"], "(AUC) improves, but not the accuracy of the risks (Brier score)"),
        (["brier"], ["auc"], "(Brier score) improves, but not the ranking of patients (AUC)"),
        ([], ["auc", "brier"], "no gain in the ranking of patients (AUC) or the accuracy"),
    ],
)
def test_information_says_which_measure_improves(better, worse, words):
    pair = Comparison("new", "old", "information", True, ["lr_test"], better, worse)
    assert words in headline(replace(added(), comparisons=[pair]))


def test_noise_on_a_supplied_model_leads_with_no_gain_and_shows_both_steps():
    result = judged(["third"], models={"new": "logit(third) + noise"})
    text = first_screen(result.record)
    assert text.startswith("There is no clear evidence that adding noise to third (recalibrated)")
    assert "That step alone made its risks more accurate" in text
    steps = table(result.record, "From third to new")
    brier = next(row for row in steps.rows if row[0] == "Brier score")
    first, second, both = (float(cell.split()[0].replace("−", "-")) for cell in brier[1:])
    assert first < -0.03
    assert first + second == pytest.approx(both, abs=0.0015)
    assert len(str(result).splitlines()) <= 42


def test_no_cell_holds_an_apparent_value_beside_its_estimate():
    record = added("rcs(age) + log(bili)")
    tables = [b for found in outline.report(record) for b in found.blocks if hasattr(b, "rows")]
    assert not [cell for shown in tables for row in shown.rows for cell in row[1:] if "[" in cell]
    (row,) = record.select(measure="auc", model="new", reference=None)
    apparent = next(cells for cells in table(record, "Apparent values").rows if cells[0] == "AUC")
    assert apparent[2] == f"{row.apparent:.3f}" != f"{row.estimate:.3f}"


def test_the_methods_can_be_pasted():
    record = rg.compare(
        PIMA, "type", risks=["clinic", "glucose"], measures="all", bootstrap=5
    ).record
    text = section(record, "Methods")[0].text
    assert not re.search(r"\d more|…|\w=", text)
    assert all(kind in text for kind in ("DeLong's", "Wilson's", "bootstrap percentiles"))
    for reference in section(record, "References"):
        assert re.fullmatch(r".+ \(\d{4}\)\. .{20,} \d+:(\d+–\d+|e\d+)\.", reference.text)


def test_the_methods_name_nothing_that_was_not_run():
    record = rg.compare(PIMA, "type", risks=["clinic", "glucose"], measures=["auc"]).record
    assert not re.search("bootstrap|cut at|recalibrat", section(record, "Methods")[0].text)


def test_the_methods_say_where_fits_stop():
    assert "censored at time 180.5 before" in section(case("competing"), "Methods")[0].text
    old = rg.load(DATA / "format-1" / "compare-survival.json").record
    assert "fitted on all follow-up" in section(old, "Methods")[0].text


def test_the_power_answer_names_each_scenario():
    text = first_screen(case("power"))
    for ratio in (1, 2):
        assert all(f"odds ratio {ratio}, sample size {n}: " in text for n in (300, 600))


@pytest.mark.parametrize("figure", ["posterior", "likelihood_ratio", "distribution"])
def test_the_prognosis_figures_mark_the_patient(figure):
    ax = getattr(rg.Result(case("prognosis")).plot, figure)()
    assert [2.5, 2.5] in [list(line.get_xdata()) for line in ax.lines]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [({"typ": "diabetes"}, "'type'"), ({"type": ""}, "Give the words"), (["type"], "a mapping")],
)
def test_a_label_that_cannot_apply_is_refused(labels, cause):
    with pytest.raises(rg.InputError, match=cause):
        rg.compare(PIMA, "type", risks=["clinic"], labels=labels, bootstrap=0)


def test_the_command_line_takes_labels(command):
    labels = ["--label", "advanced=advanced disease", "--label", "bili = bilirubin (mg/dL)"]
    common = [PBC, "--outcome", "advanced", "--bootstrap", 0, *labels]
    for arguments in (
        ["compare", "--score", "bili"],
        ["markers", "--marker", "bili"],
    ):
        status, printed, _ = command(*arguments, *common)
        answer = " ".join(printed.partition("Analysed")[0].split())
        assert status == 0
        assert "advanced disease" in answer
        assert "bilirubin (mg/dL)" in answer


def test_a_study_with_many_options_fits_one_screen_and_names_its_test():
    result = rg.compare(
        PBC,
        rg.Survival("time", "status", horizon=1826, event=2, unit="days"),
        models={"a": "age + sex", "b": "age + sex + log(bili) + chol"},
        cuts=[0.1, 0.2, 0.4],
        by="sex",
        risk_reduction=0.2,
        imputations=2,
        bootstrap=4,
        n_jobs=1,
    )
    assert len(str(result).splitlines()) <= 42
    assert "More tables are in the report" in str(result)
    assert "in a Fine–Gray model" in section(result.record, "Methods")[0].text
    assert ["chol: missing", "134"] in [row[:2] for row in table(result.record, "Charact").rows]


def test_a_supplied_model_against_a_fitted_one_has_one_headline():
    result = judged(["third"], models={"a": "marker"}, against="a", bootstrap=10)
    assert headline(result.record).startswith(
        "third (recalibrated) predicts the outcome (y) better"
    )
    assert first_screen(result.record).count("For a fair comparison") == 1


def test_a_panel_is_said_to_use_only_the_markers_that_it_chose():
    models = {"m": "age + best(1, glu, bp, skin)"}
    result = rg.compare(PIMA, "type", models=models, repeats=1, bootstrap=0)
    assert "The model m uses age and glu." in first_screen(result.record)


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        ("calibration_slope", "(calibration slope at the horizon 0."),
        ("calibration_slope_cox", "(Cox calibration slope 0."),
    ],
)
def test_a_caution_says_which_of_a_timed_outcomes_slopes_it_quotes(measure, words):
    time = np.random.default_rng(1).exponential(-1 / np.log1p(-cohort()["true"]))
    data = cohort() | {"time": np.minimum(time, 2), "died": time < 2}
    options = {"measures": [measure], "origin": "held-out", "bootstrap": 20, "n_jobs": 1}
    result = rg.compare(data, rg.Survival("time", "died", 1), risks=["extreme"], **options)
    assert words in first_screen(result.record)


@pytest.mark.parametrize(("measure", "noted"), [("auc", False), ("net_benefit", True)])
def test_default_cuts_are_noted_only_if_a_measure_uses_them(measure, noted):
    result = judged(["true"], cuts=None, measures=[measure])
    assert any("The cuts are" in note for note in result.notes) == noted


def test_the_slider_calls_its_counts_apparent_only_beside_corrected_values():
    def says_apparent(record):
        return "are apparent" in repr(section(record, "At a risk threshold")[1].grids[0])

    assert says_apparent(added())
    assert not says_apparent(judged(["third", "true"]).record)
