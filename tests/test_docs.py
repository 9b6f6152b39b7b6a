"""The manual's examples run, and its reference is current."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import riskgain as rg

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.stem != "architecture"], ids=lambda p: p.stem
)
def test_examples_run_and_links_lead_somewhere(page, command):
    for name in ("flchain", "pbc", "pima"):
        shutil.copy(rg.example(name), ".")
    exec("\n".join(blocks(page, "python")), {})
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("riskgain "):
            status, _, errors = command(*shlex.split(line)[1:])
            assert status == 0, errors
    for target in re.findall(r"\]\(([\w./-]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_a_new_measure_takes_one_declaration():
    trial = """
import riskgain as rg
from riskgain.studies.arrays import evaluate

assert evaluate("absolute_error", {"outcome": [0, 1], "risk": [0.25, 0.5]}).estimate == 0.375
outcome = rg.Survival("time", "status", 2000, event=2)
models = ["age", "age + bili"]
result = rg.compare(rg.example("pbc"), outcome, models=models, measures="all", bootstrap=20)
gain = result.get("absolute_error", reference="age")
assert gain.lower < gain.estimate < 0 and gain.estimate != gain.apparent
assert "Absolute error" in repr(result)
"""
    code = blocks(ROOT / "docs" / "architecture.md", "python")[-1] + trial
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr


def test_the_reference_is_what_the_declarations_give():
    page = runpy.run_path(ROOT / "docs" / "generate.py")["page"]()
    assert page == (ROOT / "docs" / "measures.md").read_text("utf-8"), "run docs/generate.py"


def test_the_table_of_combinations_is_what_is_refused():
    page = runpy.run_path(ROOT / "docs" / "generate.py")["combinations_page"]()
    assert page == (ROOT / "docs" / "combinations.md").read_text("utf-8"), "run docs/generate.py"
