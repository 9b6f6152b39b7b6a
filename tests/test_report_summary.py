"""The summary in a terminal and a notebook, and the rounding that all formats share."""

import io
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from rich.cells import cell_len
from test_report_cases import AWKWARD, CONTROL_SHOWN, PBC, PIMA, STUDIES, case, without_numbers

import riskgain as rg
from riskgain.records import Estimate
from riskgain.report import notebook, numbers, terminal
from riskgain.report.text import plain_spaces


def prose(record):
    return " ".join(terminal.summary(record).split())


@pytest.mark.parametrize("name", STUDIES)
def test_the_summary_fits_one_screen(name):
    lines = terminal.summary(case(name)).splitlines()
    assert 3 < len(lines) <= 42
    assert max(map(cell_len, lines)) <= 100


@pytest.mark.parametrize("name", STUDIES)
def test_absent_numbers_are_never_printed_as_none(name):
    words = prose(without_numbers(case(name))).replace("%", " ").split()
    assert words
    assert not {"None", "nan"} & {word.strip("().,") for word in words}


def test_the_parts_come_in_order():
    text = prose(case("supplied"))
    parts = ["predicts better", "Analysed", "Brier score 0", "Calibration slope", "Net benefit at"]
    places = [text.index(part) for part in (*parts, "Non-events", "Explained variation", "Note:")]
    assert places == sorted(places)


def test_extra_events_are_a_thousand_times_the_change_in_net_benefit():
    record = case("supplied")
    for row in record.select(measure="net_benefit", reference="clinic"):
        assert f" {1000 * row.estimate:.1f} (" in prose(record)


@pytest.mark.parametrize("verdict", ["loss", "unclear", "same_ranking", "identical", "untested"])
def test_only_the_verdict_claims_a_gain(verdict):
    record = case("supplied")
    pair = replace(record.comparisons[0], verdict=verdict, better=[])
    claims = ["glucose predicts the outcome (type) better", "glucose predicts better than clinic"]
    text = prose(replace(record, comparisons=[pair]))
    assert not text.startswith(claims[0])
    assert claims[1] not in text
    assert prose(record).startswith(claims[0])
    assert claims[1] in prose(record)


def test_default_cuts_are_called_not_clinical_thresholds():
    assert "not clinical thresholds" in prose(replace(case("supplied"), notes=[]))
    assert "not clinical thresholds" not in prose(case("competing"))


def test_a_survival_summary_accounts_for_every_row():
    record = case("competing")
    sample = record.sample
    assert (
        f"{sample.events} events, {sample.competing} competing events and {sample.censored} "
        f"censored; {sample.followed} followed"
    ) in prose(record)


def test_rows_left_out_are_given_with_their_column():
    assert "Left out: 6 of 418 (advanced missing in 6)" in prose(case("alone"))


@pytest.mark.parametrize("scale", [(1, 0.9), (1, 0.9, 0.8)])
def test_measures_asked_for_by_id_are_shown(scale):
    data = pd.read_csv(PIMA)
    risks = {f"m{factor}": data["glucose"] * factor for factor in scale}
    asked = ["log_loss", "hosmer_lemeshow", "ari", "ppv"]
    record = rg.compare(data, "type", risks=risks, measures=asked, bootstrap=0).record
    assert all(record.measures[measure].label in prose(record) for measure in asked)


def test_a_category_of_a_marker_is_named_in_its_prognosis():
    text = prose(rg.prognosis(PBC, "advanced", "sex").record)
    assert "With sex = f, the probability is" in text
    assert "With sex = m, the probability is" in text


def test_markers_with_cuts_of_their_own_all_show_a_measure_asked_for():
    names = ["bili", "chol"]
    record = rg.markers(PBC, "advanced", names, base="age", measures=["ppv"], bootstrap=0).record
    rows = [row for row in record.select(measure="ppv", reference=None) if row.model in names]
    assert len({row.at for row in rows}) == 6
    assert all(f"{row.estimate:.3f}" in prose(record) for row in rows if row.estimate is not None)


def test_a_screen_shows_its_leaders_and_says_that_they_are_flattered():
    record = case("screen")
    text = prose(record)
    assert f"{record.rows[0].model} has the strongest evidence" in text
    assert "The first 12 of 16 markers" in text
    assert "flattered" in text
    assert "Not tested: prot_0" in text


@pytest.mark.parametrize("is_terminal", [False, True])
def test_names_are_printed_as_typed(is_terminal, capsys, monkeypatch):
    if is_terminal:
        monkeypatch.setenv("FORCE_COLOR", "1")
    terminal.show(case("awkward"))
    printed = capsys.readouterr().out
    assert all(name in printed for name in (*AWKWARD, CONTROL_SHOWN))
    assert "\x1b[2J" not in printed


def test_a_terminal_that_lacks_a_letter_gets_its_escape(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr(sys, "stdout", stream)
    terminal.show(case("awkward"))
    assert rb"\u03b2" in stream.buffer.getvalue()


def test_the_notebook_escapes_names():
    fragment = notebook.fragment(case("awkward"))
    assert "&lt;b&gt;x&lt;/b&gt;" in fragment
    assert "<b>" not in fragment
    assert "<table" in fragment


def test_heavy_libraries_wait_until_they_are_used():
    code = (
        "import sys\n"
        "from riskgain.report import figures, notebook, save, terminal\n"
        "print({'matplotlib', 'jinja2', 'docx', 'xlsxwriter'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "set()"


@pytest.mark.parametrize(
    ("measure", "values", "shown"),
    [
        ("auc", (0.81234, 0.79, 0.8349), "0.812 (0.790 to 0.835)"),
        ("auc", (-0.00001, -0.02, 0.02), "0.000 (−0.020 to 0.020)"),
        ("idi", (0.00042, 0.0001, 0.0008), "0.0004 (0.0001 to 0.0008)"),
        ("odds_ratio", (1.5, 1.2, 1.875), "1.50 (1.20 to 1.88)"),
        ("odds_ratio", (1.00021, 1.0001, 1.0006), "1.0002 (1.0001 to 1.0006)"),
        ("odds_ratio", (3e12, None, None), "3.00e+12"),
        ("auc", (None, None, None), "n/a"),
    ],
)
def test_rounding_follows_the_interval(measure, values, shown):
    row = Estimate(measure, **dict(zip(("estimate", "lower", "upper"), values, strict=True)))
    assert plain_spaces(numbers.estimate(row)) == shown


@pytest.mark.parametrize(
    ("value", "shown"), [(0.0, "<0.001"), (0.0449, "0.045"), (0.0496, "0.0496"), (0.5, "0.50")]
)
def test_a_p_value_is_not_rounded_up_to_the_usual_level(value, shown):
    assert numbers.p_value(value) == shown
