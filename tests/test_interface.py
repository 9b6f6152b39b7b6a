"""The public interface, as editors, type checkers and `help` show it."""

import doctest
import inspect
import os
import re
import runpy
import subprocess
import sys
import typing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import riskgain as rg

ROOT = Path(__file__).parents[1]
FUNCTIONS = {name: f for name in dir(rg) if inspect.isfunction(f := getattr(rg, name))}
FUNCTIONS |= {
    f"Result.{name}": method
    for name, method in inspect.getmembers(rg.Result, inspect.isfunction)
    if not name.startswith("_")
}
OUTCOMES = {"Binary": rg.Binary, "Survival": rg.Survival, "Groups": rg.Groups}
FUNCTIONS |= OUTCOMES


def parameters(function):
    return [each for each in inspect.signature(function).parameters.values() if each.name != "self"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_describes_its_signature(name):
    function = FUNCTIONS[name]
    text = inspect.getdoc(function)
    section = re.search(r"^Args:\n(.*?)\n\n", text, re.DOTALL | re.MULTILINE)
    described = re.findall(r"^    \**(\w+): \S", section[1], re.MULTILINE) if section else []
    assert sorted(described) == sorted(each.name for each in parameters(function))
    assert "\nReturns:\n" in text or name in OUTCOMES
    assert [each.name for each in parameters(function) if each.annotation is typing.Any] == []
    assert inspect.signature(function).return_annotation not in (
        typing.Any,
        inspect.Signature.empty,
    )


@pytest.mark.parametrize("name", [*FUNCTIONS, "Estimate"])
def test_a_docstring_has_an_example_that_runs(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    public = FUNCTIONS.get(name) or getattr(rg, name)
    names = {name: public}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(public), names, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


def test_the_functions_are_what_the_declarations_give():
    pytest.importorskip("ruff")
    folder = ROOT / "src" / "riskgain" / "studies" / "functions"
    held = {path.name: path.read_text("utf-8") for path in folder.glob("*.py")}
    assert runpy.run_path(ROOT / "docs" / "signatures.py")["modules"]() == held, (
        "run python docs/generate.py"
    )


MISTAKES = """\
import riskgain as rg

y, p = [0, 1], [0.2, 0.6]
rg.auc(y, p, cuts=[0.1])  # call-arg
rg.nri(y, p)  # call-arg
rg.hosmer_lemeshow(y, p, reference=p)  # call-arg
rg.from_table([[1, 2], [3, 4]], [[4, 3], [2, 1]], origin="heldout")  # arg-type
rg.compare("a.csv", "y", risks="p", origin="heldout")  # arg-type
rg.compare("a.csv", "y", risk="p")  # call-arg
rg.compare("a.csv", "y", models={"a": 3})  # dict-item
rg.power(prevalence=0.1, or_marker=2, alternative="greater")  # arg-type
rg.Survival("time", "status", 5, competing="finegray")  # arg-type
rg.c_harrell(y, p)  # arg-type
rg.auc(y, p).estimated  # attr-defined
rg.acu(y, p)  # attr-defined
"""


def test_mypy_accepts_the_manual_and_rejects_mistakes(tmp_path, request):
    pytest.importorskip("mypy")
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
        if page.stem != "architecture":
            file = tmp_path / f"page_{page.stem.replace('-', '_')}.py"
            file.write_text("\n".join(blocks), "utf-8")
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    # As for an installed package, only the user's own files are judged.
    options = ["--ignore-missing-imports", "--follow-imports=silent", "--config-file="]
    options.append(f"--cache-dir={request.config.cache.mkdir('mypy')}")
    report = subprocess.run(
        [sys.executable, "-m", "mypy", *options, "."],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(ROOT / "src")},
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    found = re.findall(r"^(\S+):(\d+): error: .*\[([\w-]+)\]$", report, re.MULTILINE)
    expected = [
        ("mistakes.py", str(number), line.partition("# ")[2])
        for number, line in enumerate(MISTAKES.splitlines(), 1)
        if "# " in line
    ]
    assert found == expected, report


def test_an_option_that_a_measure_lacks_or_needs_is_named():
    y, p = [0, 1, 0, 1], [0.2, 0.6, 0.3, 0.5]
    with pytest.raises(rg.InputError, match="reference= does not apply to hosmer_lemeshow"):
        rg.hosmer_lemeshow(y, p, reference=p)
    with pytest.raises(rg.InputError, match="give the old one as reference="):
        rg.nri(y, p)


def test_an_estimate_is_a_number():
    auc = rg.auc([0, 1, 0, 1, 1, 0], [1, 2, 3, 4, 5, 0])
    assert (f"{auc:.3f}", f"{auc:.0%}", round(auc, 2), round(auc)) == ("0.889", "89%", 0.89, 1)
    assert np.array([auc], float)[0] == float(auc) == auc.estimate
    assert f"{auc}" == repr(auc)
    assert f"{rg.Estimate('auc'):.2f}" == "nan"


@pytest.fixture(scope="module")
def result():
    risks = ["clinic", "glucose"]
    return rg.compare(rg.example("pima"), "type", risks=risks, scores="bp", bootstrap=20, n_jobs=1)


def test_every_curve_is_a_data_frame(result):
    for kind in {curve.kind for curve in result.record.curves}:
        frame, last = result.curves(kind), [c for c in result.record.curves if c.kind == kind][-1]
        name, values = list(last.series.items())[-1]
        assert frame["model"].iloc[-1] == last.model
        np.testing.assert_array_equal(frame[name].iloc[-len(values) :], np.array(values, float))
    bins = result.curves("distribution")
    assert list(bins.columns) == ["model", "group", "from", "below", "share"]
    assert bins.groupby(["model", "group"])["share"].sum().to_numpy() == pytest.approx(1, abs=1e-4)
    with pytest.raises(rg.InputError, match=r"no 'rock' curve.*'roc'"):
        result.curves("rock")


def test_the_verdict_is_the_headlines(result):
    assert result.verdict("glucose") == result.verdict("glucose", "clinic") == "gain"
    assert result.verdict("bp") == "loss"
    for names, message in [
        (["clinic"], "'clinic' is the reference"),
        (["glucos"], "Did you mean 'glucose'"),
        (["bp", "glucose"], "compared with 'clinic', and not with 'glucose'"),
    ]:
        with pytest.raises(rg.InputError, match=message):
            result.verdict(*names)
    with pytest.raises(rg.InputError, match="compares no two models"):
        rg.compare(rg.example("pima"), "type", scores="bp").verdict("bp")


def test_of_several_comparisons_the_last_gives_the_verdict(result):
    first = result.record.comparisons[0]
    pairs = [first, replace(first, reference="recalibrated", verdict="unclear")]
    both = rg.Result(replace(result.record, comparisons=pairs))
    assert (both.verdict("glucose"), both.verdict("glucose", "clinic")) == ("unclear", "gain")
