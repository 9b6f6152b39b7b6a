"""Outputs never destroy data or run as code, and damaged inputs get a message."""

import csv
import json
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from cohorts import DATA, simulate

import riskgain as rg
from riskgain.records.serial import from_json, to_json

SAVED = DATA / "format-1" / "compare-formulas.json"


@pytest.fixture(scope="module")
def result():
    return rg.compare(simulate(120), "y", risks=["old", "new"], bootstrap=0)


def test_a_report_never_replaces_the_studys_data(command):
    shutil.copy(rg.example("pima"), "study.csv")
    line = "compare study.csv --outcome type --risk clinic --bootstrap 0 --out study.json"
    assert command(*line.split())[0] == 0
    status, _, errors = command("report", "study.json", "--out", "study.csv")
    assert status == 2 and "'study.csv' holds a table that riskgain did not write" in errors
    assert Path("study.csv").read_bytes() == rg.example("pima").read_bytes()


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.csv", lambda data, path: data.to_csv(path, sep=";", encoding="utf-16")),
        ("a.csv", lambda data, path: data.y.to_csv(path, index=False, lineterminator="\r")),
        ("a.CSV", lambda data, path: data.to_parquet(path)),
        ("a.xlsx", lambda data, path: data.to_excel(path, sheet_name="Summary")),
        ("a.xlsx", lambda data, path: path.write_text(data.to_csv(sep="\t"))),
        ("a.json", lambda data, path: data.to_json(path, orient="records")),
        ("a.json", lambda data, path: data.to_json(path)),
    ],
)
def test_no_table_of_the_users_is_replaced(name, write, result, tmp_path):
    write(simulate(30), tmp_path / name)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(rg.InputError, match="did not write"):
        result.save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_does_not_lead_around_it(result, tmp_path):
    simulate(30).to_csv(tmp_path / "data.txt")
    (tmp_path / "report.md").symlink_to(tmp_path / "data.txt")
    with pytest.raises(rg.InputError, match="did not write"):
        result.save(tmp_path / "report.md")


def test_a_workbook_that_the_user_added_to_is_kept(result, tmp_path):
    (path,) = result.save(tmp_path / "tables.xlsx")
    with pd.ExcelWriter(path, mode="a", engine="openpyxl") as book:
        simulate(30).to_excel(book, sheet_name="Patients")
    with pytest.raises(rg.InputError, match="did not write"):
        result.save(path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".md"])
def test_any_result_replaces_any_other(suffix, result, tmp_path):
    planned = rg.sample_size("develop", parameters=24, prevalence=0.174, r2=0.288)
    simulated = rg.load(DATA / "format-1" / "power.json")
    path = tmp_path / f"result{suffix}"
    path.touch()
    contents = [each.save(path)[0].read_bytes() for each in (result, planned, simulated, result)]
    assert len(set(contents[:3])) == 3


def test_names_stay_text_in_a_csv_and_as_typed_in_the_json(tmp_path):
    data = simulate(200)
    data["by"] = ["-1", "+cmd|' /C calc'!A0", "@SUM(1)", "-2+3"] * 50
    result = rg.compare(data, "y", risks={"=1+1": "old"}, by="by", measures="auc")
    with result.save(tmp_path / "a.csv")[0].open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert {row["model"] for row in rows} == {"'=1+1"}
    labels = {"", "-1", "'+cmd|' /C calc'!A0", "'@SUM(1)", "'-2+3"}
    assert {row["subgroup"] for row in rows} == labels
    assert rg.load(result.save(tmp_path / "a.json")[0]).rows == result.rows


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(study="other"), "study should be one of compare"),
        (lambda d: d["rows"][2].update(estimate="0.5"), "rows[2].estimate should be a number"),
        (lambda d: d["rows"][0].update(se=float("nan")), "rows[0].se should be a number"),
        (lambda d: d["rows"][0].update(n=True), "rows[0].n should be a whole number"),
        (lambda d: d["rows"][0].update(parts=1), "rows[0] has 'parts'"),
        (lambda d: d["sample"].pop("rows_used"), "sample lacks 'rows_used'"),
        (lambda d: next(iter(d["curves"][0]["series"].values())).pop(), "different lengths"),
        (lambda d: d["curves"][0]["series"].clear(), "curve lacks"),
        (lambda d: d["tables"][0]["rows"][0].pop(), "row of the wrong length"),
        (lambda d: d["settings"].update(level="high"), "cannot be drawn"),
    ],
)
def test_a_damaged_result_is_refused_with_the_place(damage, message, command):
    document = json.loads(SAVED.read_bytes())
    damage(document)
    Path("a.json").write_text(json.dumps(document))
    status, _, errors = command("report", "a.json", "--out", "a.md")
    assert status == 2 and message in errors


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"format": 1}', "[" * 100_000])
def test_other_json_is_no_result(content):
    with pytest.raises(rg.InputError, match="not a riskgain result"):
        from_json(content, "a.json")


def test_what_is_saved_loads_equal(result):
    assert from_json(to_json(result.record), "a.json") == result.record


def test_whole_numbers_may_be_written_with_a_point():
    data = simulate(200)
    fitted = rg.compare(data, "y", models={"a": "x", "b": "poly(x, 2) + m"}, bootstrap=0)
    document = json.loads(to_json(fitted.record), parse_int=float)
    loaded = rg.Result(from_json(json.dumps(document), "a.json"))
    assert str(loaded.record.sample.rows_used) == "200"
    with warnings.catch_warnings(action="ignore", category=rg.PredictionWarning):
        pd.testing.assert_frame_equal(loaded.predict(data), fitted.predict(data))


@pytest.mark.parametrize(
    "damage", [lambda text: "{}", lambda text: "[1]", lambda text: text.replace(": 0.", ': "')]
)
def test_a_damaged_checkpoint_is_computed_again(damage, tmp_path):
    def screen():
        return rg.markers(simulate(200), "y", ["m", "x"], bootstrap=0, checkpoint=tmp_path).rows

    expected, file = screen(), next(tmp_path.glob("marker-*.json"))
    file.write_text(damage(file.read_text()))
    assert screen() == expected
    file.write_text(file.read_text().replace(": 0.", ": 9."))
    assert screen() == expected
    (tmp_path / "riskgain-checkpoint.json").write_text(damage(": 0.5"))
    with pytest.raises(rg.InputError, match="Use a new folder"):
        screen()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_standard_output_is_said_and_the_result_is_saved(tmp_path):
    line = [sys.executable, "-m", "riskgain", "report", SAVED, "--out", tmp_path / "a.json"]
    with Path("/dev/full").open("w") as full:
        run = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert run.returncode == 2
    assert run.stderr == "Error: The output cannot be written: No space left on device.\n"
    assert rg.load(tmp_path / "a.json").rows == rg.load(SAVED).rows


def test_figures_need_no_tex(tmp_path, monkeypatch):
    def no_tex(*arguments, **options):
        raise RuntimeError("latex could not be found")

    monkeypatch.setattr("matplotlib.texmanager.TexManager.make_dvi", no_tex)
    small = rg.compare(simulate(60), "y", scores="x", measures="auc")
    with matplotlib.rc_context({"text.usetex": True}):
        assert small.save(tmp_path / "a.html") and small.save(tmp_path / "a.pdf")
        small.plot.roc().figure.savefig(tmp_path / "own.png")
        assert matplotlib.rcParams["text.usetex"]
