"""Saving: where files may go, and what each format holds."""

import csv
import html
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import docx
import openpyxl
import pytest
from markdown_it import MarkdownIt
from PIL import Image
from test_report_cases import AWKWARD, CONTROL, CONTROL_SHOWN, STUDIES, case, without_numbers

import riskgain as rg
from riskgain.errors import InputError
from riskgain.records import Comparison, ModelInfo
from riskgain.report.content import outline
from riskgain.report.save import check_destination, save

NAMES = [*AWKWARD, CONTROL_SHOWN]


def written(record, folder, suffix):
    (path,) = save(record, folder / f"result{suffix}")
    return path


def text_of(record, folder, suffix):
    return written(record, folder, suffix).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("report.txt", "names no format"),
        ("report", "names no format"),
        ("absent/report.html", "does not exist"),
        ("folder.html", "is a folder"),
        ("data.csv", "is an input"),
        ("folder.html/../data.csv", "is an input"),
        ("soft.csv", "is an input"),
        ("hard.csv", "is an input"),
        ("x" * 300 + ".html", "cannot be written"),
    ],
)
def test_a_bad_destination_is_refused_and_nothing_changes(name, cause, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("y\n1\n")
    (tmp_path / "folder.html").mkdir()
    (tmp_path / "soft.csv").symlink_to(data)
    (tmp_path / "hard.csv").hardlink_to(data)
    before = set(tmp_path.iterdir())
    with pytest.raises(InputError, match=cause):
        check_destination(tmp_path / name, [data])
    with pytest.raises(InputError, match=cause):
        save(case("from_table"), tmp_path / name, [data])
    assert (set(tmp_path.iterdir()), data.read_text()) == (before, "y\n1\n")


def test_a_folder_that_cannot_be_written_is_found_early(tmp_path, monkeypatch):
    # Permissions alone would not stop a test that runs as root.
    def refuse(*args, **kwargs):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(InputError, match="Permission denied"):
        check_destination(tmp_path / "report.html")


def test_a_figure_never_replaces_an_input(tmp_path):
    data = tmp_path / "fig-reclassification.svg"
    data.write_text("data")
    with pytest.raises(InputError, match="is an input"):
        save(case("from_table"), tmp_path / "fig.svg", [data])
    assert data.read_text() == "data"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    old = tmp_path / "result.json"
    old.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        save(case("from_table"), old)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own(tmp_path):
    ordinary = tmp_path / "ordinary"
    ordinary.touch()
    path = written(case("from_table"), tmp_path, ".JSON")
    assert path.stat().st_mode == ordinary.stat().st_mode
    path.chmod(0o600)
    assert written(case("from_table"), tmp_path, ".JSON").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_has_a_self_contained_report(name, tmp_path):
    page = text_of(case(name), tmp_path, ".html")
    assert "<svg" in page
    assert not re.search(r"""(src|href)=["'](?!#|data:)""", page)
    assert len(page.encode()) < 1_000_000
    assert page.index("The answer") < page.index("<h2>Methods") < page.index("<h3>Versions")
    for measure, info in case(name).measures.items():
        assert info.meaning in html.unescape(page), measure


@pytest.mark.parametrize("name", STUDIES)
def test_every_table_is_whole_even_without_numbers(name):
    for record in (case(name), without_numbers(case(name))):
        blocks = [block for section in outline.report(record) for block in section.blocks]
        for grid in (block for block in blocks if hasattr(block, "header")):
            assert {len(row) for row in grid.rows} == {len(grid.header)}
            assert not any("None" in cell for row in grid.rows for cell in row)


def copies(record, model, count):
    """The record with one model repeated under many names."""
    names = [f"copy_{number}" for number in range(count)]

    def repeated(parts):
        own = [part for part in parts if part.model == model]
        return [*parts, *(replace(part, model=name) for name in names for part in own)]

    return names, replace(record, rows=repeated(record.rows), curves=repeated(record.curves))


def test_the_report_of_thousands_of_markers_stays_small(tmp_path):
    _, record = copies(case("screen"), "prot_1", 3000)
    path = written(record, tmp_path, ".html")
    assert path.stat().st_size < 1_000_000
    assert "The first 100 of 3,016 markers are shown." in path.read_text(encoding="utf-8")


def test_the_report_of_a_hundred_models_stays_small(tmp_path):
    names, record = copies(case("supplied"), "glucose", 98)
    record = replace(
        record,
        models=[*record.models, *(ModelInfo(name, "risk", name) for name in names)],
        comparisons=[*record.comparisons, *(Comparison(name, "clinic", "gain") for name in names)],
    )
    path = written(record, tmp_path, ".html")
    assert path.stat().st_size < 1_000_000
    assert "the first 4 of 99 comparisons" in path.read_text(encoding="utf-8")


def test_the_methods_match_what_was_run(tmp_path):
    fitted, supplied = (text_of(case(name), tmp_path, ".md") for name in ("competing", "supplied"))
    for phrase in ("cause-specific Cox", "corrected for optimism", "Harrell FE", "10 resamples"):
        assert phrase in fitted
        assert phrase not in supplied
    for phrase in ("assumed not to have seen", "Holm's adjustment", "Holm S"):
        assert phrase in supplied
        assert phrase not in fitted


def test_csv_holds_every_row_exactly(tmp_path):
    record = case("awkward")
    with written(record, tmp_path, ".csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert {row["model"].removeprefix("'") for row in rows} == {*AWKWARD, CONTROL}
    estimates = [float(row["estimate"]) if row["estimate"] else None for row in rows]
    assert estimates == [row.estimate for row in record.rows]


def test_the_csv_of_a_simulation_is_its_power_table(tmp_path):
    header = text_of(case("power"), tmp_path, ".csv").splitlines()[0].split(",")
    assert {"n", "or_marker", "measure", "power", "mc_se"} <= set(header)


def test_markdown_shows_names_as_typed(tmp_path):
    page = MarkdownIt().enable("table").render(text_of(case("awkward"), tmp_path, ".md"))
    cells = {html.unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", page)}
    assert cells >= set(NAMES)


def test_word_shows_names_as_typed(tmp_path):
    document = docx.Document(written(case("awkward"), tmp_path, ".docx"))
    cells = {cell.text for table in document.tables for row in table.rows for cell in row.cells}
    assert cells >= set(NAMES)


def test_word_has_the_figures_with_captions_and_the_tripod_items(tmp_path):
    record = case("alone")
    document = docx.Document(written(record, tmp_path, ".docx"))
    texts = [paragraph.text for paragraph in document.paragraphs]
    captions = [text for text in texts if text.startswith("Figure ")]
    assert len(captions) == len(document.inline_shapes) == len(rg.Result(record).plot.available)
    items = {row.cells[0].text: row.cells[2].text for row in document.tables[-1].rows}
    assert items["20b"] == "Who was analysed (Tables 1–2)"
    assert {"11", "12c", "22", "23a"} <= items.keys()
    assert not {"12f", "20c", "23b", "24"} & items.keys()


def test_excel_holds_text_and_numbers_but_no_formula(tmp_path):
    record = case("awkward")
    book = openpyxl.load_workbook(written(record, tmp_path, ".xlsx"))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert {cell.value for sheet in book.worksheets[1:-1] for cell in sheet["A"]} >= set(NAMES)
    header, first, *_ = book["All rows"].values
    assert first[header.index("estimate")] == pytest.approx(record.rows[0].estimate, rel=1e-14)


def test_latex_escapes_names(tmp_path):
    source = text_of(case("awkward"), tmp_path, ".tex").replace(r"\allowbreak{}", "")
    for escaped in (r"a\_b \& 5\%", r"\$x\$", "{[}red{]}", r"\textless{}b\textgreater{}x"):
        assert escaped in source


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_whatever_the_names(tmp_path):
    path = written(case("awkward"), tmp_path, ".tex")
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", path.name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_each_figure_gets_a_file(suffix, start, tmp_path):
    paths = save(case("horizons"), tmp_path / f"fig.{suffix}")
    names = {f"fig-{name}.{suffix}" for name in ("roc", "auc_over_time", "distribution")}
    assert {path.name for path in paths} == {path.name for path in tmp_path.iterdir()} == names
    assert all(path.read_bytes().startswith(start) for path in paths)


def test_png_is_at_300_dpi(tmp_path):
    with Image.open(save(case("from_table"), tmp_path / "fig.png")[0]) as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)


def test_a_result_without_figures_says_so(tmp_path):
    with pytest.raises(InputError, match="no figures"):
        save(replace(case("from_table"), tables=[]), tmp_path / "fig.png")


def test_the_methods_name_an_elastic_net(tmp_path):
    result = rg.compare(
        rg.example("pima"), "type", models="lasso(glu, bmi, alpha=0.5)", folds=3, repeats=1
    )
    assert "given an elastic-net" in result.save(tmp_path / "net.md")[0].read_text("utf-8")
