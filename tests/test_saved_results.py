"""Results saved by released versions open whole."""

import json

import pytest
from cohorts import DATA

import riskgain as rg

FORMAT_1 = sorted((DATA / "format-1").glob("*.json"))


def holds(new, old):
    """Whether everything in the old document stands unchanged in the new one."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_every_study_and_outcome_has_a_saved_result():
    records = [rg.load(path).record for path in FORMAT_1]
    studies = {"compare", "markers", "power", "prognosis", "from_table"}
    assert {record.study for record in records} == studies
    outcomes = {record.sample.outcome for record in records if record.study == "compare"}
    assert outcomes == {"binary", "survival", "groups"}


@pytest.mark.parametrize("path", FORMAT_1, ids=lambda path: path.stem)
def test_a_result_of_format_1_opens_whole(path, tmp_path):
    result, old = rg.load(path), json.loads(path.read_bytes())
    assert old.pop("format") == 1
    result.save(tmp_path / "again.json")
    assert holds(json.loads((tmp_path / "again.json").read_bytes()), old)
    assert len(result.table)
    assert str(result).strip()
    result.save(tmp_path / "report.html")
    assert "<h2" in (tmp_path / "report.html").read_text("utf-8")


def test_format_1_gets_the_words_for_its_validation():
    record = rg.load(DATA / "format-1" / "compare-survival.json").record
    assert record.validation.id == record.settings["validation"] == "corrected"
    assert "optimism" in record.validation.standing
    assert record.validation.sources[0].startswith("Harrell")


def test_a_result_is_loaded_from_the_home_folder_as_it_was_saved(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    result = rg.load(FORMAT_1[0])
    result.save("~/result.json")
    assert str(rg.load("~/result.json")) == str(result)
    with pytest.raises(rg.InputError, match="Cannot read"):
        rg.load("~$result.json")
