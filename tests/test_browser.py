"""The report in headless Chromium."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from test_report_cases import PIMA, case

import riskgain as rg
from riskgain.report import numbers
from riskgain.report.save import save

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def unavailable(reason):
    if os.environ.get("RISKGAIN_REQUIRE_BROWSER"):
        pytest.fail(f"{reason}, and RISKGAIN_REQUIRE_BROWSER is set")
    pytest.skip(reason)


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("Playwright is not installed")
    with sync_playwright() as playwright:
        found = next(filter(None, map(shutil.which, BROWSERS)), playwright.chromium.executable_path)
        if not Path(found).exists():
            unavailable("Chromium is not installed")
        chromium = playwright.chromium.launch(executable_path=found)
        yield chromium
        chromium.close()


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a study's report. The test fails on any console message, error or request."""
    page, troubles = browser.new_page(), []
    path = tmp_path / "report.html"
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(str(error)))
    page.on("request", lambda sent: sent.url == path.as_uri() or troubles.append(sent.url))

    def opened(record, width=1280):
        save(record, path)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert troubles == []


def shown_table(page, title):
    """The rows of the table with a title, each by its first cell."""
    rows = page.locator(f'table[aria-label^="{title}"]').first.locator("tbody tr")
    cells = rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")
    return {label: values for label, *values in cells}


def figures_in(text):
    """Each number in a cell, with half a unit of its last digit."""
    found = re.finditer(r"[−-]?\d+\.(\d+)", text)
    return [(float(n[0].replace("−", "-")), 0.5 * 10 ** -len(n[1])) for n in found]


def assert_same(in_slider, scale, in_table):
    """Two roundings of one number differ by no more than their half units."""
    pairs = list(zip(figures_in(in_slider), figures_in(in_table), strict=False))
    assert len(pairs) == len(figures_in(in_slider)) > 0
    for (one, slack), (other, more_slack) in pairs:
        assert abs(one / scale - other) <= slack / scale + more_slack + 1e-12, (in_slider, in_table)


@pytest.mark.parametrize("name", ["supplied", "odd_cuts", "competing"])
def test_the_slider_agrees_with_the_tables_at_every_cut(name, open_report):
    record = odd_cuts() if name == "odd_cuts" else case(name)
    page = open_report(record)
    table = shown_table(page, "At a risk threshold")
    stops = json.loads(page.locator(".slider script").text_content())["thresholds"]
    cuts = [numbers.threshold(cut) for cut in record.settings["cuts"]]
    assert page.inner_text(".slider output") in cuts
    for cut in cuts:
        page.locator(".slider input").fill(str(stops.index(cut)))
        assert page.inner_text(".slider output") == cut
        sensitivity, specificity, benefit, extra, *_ = shown_table(page, "At this thr").values()
        for model in (0, 1):
            assert_same(sensitivity[model], 100, table[f"Sensitivity at {cut}"][model])
            assert_same(specificity[model], 100, table[f"Specificity at {cut}"][model])
            assert_same(benefit[model], 1000, table[f"Net benefit at {cut}"][model])
        assert len(figures_in(extra[1])) == len(figures_in(table[f"Net benefit at {cut}"][2]))
        assert_same(extra[1], 1000, table[f"Net benefit at {cut}"][2])


def odd_cuts():
    cuts = [0.005, 0.075, 0.1, 0.3333, 0.86]
    return rg.compare(PIMA, "type", risks=["clinic", "glucose"], cuts=cuts, bootstrap=20).record


def test_the_slider_shows_who_changes_side(open_report):
    page = open_report(case("supplied"))
    (gain,) = (curve.series for curve in case("supplied").curves if curve.kind == "decision_gain")
    page.locator(".slider input").fill("9")
    place = [numbers.threshold(at) for at in gain["threshold"]].index(page.inner_text("output"))
    cells = page.locator(".slider tbody td:last-child").all_inner_texts()
    moves = ("events_up", "events_down", "nonevents_up", "nonevents_down")
    assert cells[4:] == [f"{1000 * gain[move][place]:.1f}" for move in moves]


def test_the_slider_of_one_model_answers_to_the_keyboard(open_report):
    page = open_report(case("alone"))
    before = page.inner_text(".slider tbody")
    page.locator(".slider input").press("Home")
    assert page.inner_text(".slider tbody") != before


def test_names_are_text_and_not_markup(open_report):
    page = open_report(case("awkward_pair"))
    page.locator(".slider input").fill("3")
    names = [model.name for model in case("awkward_pair").models]
    assert page.locator(".slider thead th").all_inner_texts()[1:] == names
    assert set(page.locator("figure.decision text").all_text_contents()) >= set(names)
    assert page.locator("b").count() == 0


SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main *")]
    .filter(node => node.checkVisibility() && !node.children.length && node.textContent.trim())
    .map(node => {
        const matrix = node.getScreenCTM?.() ?? {a: 1, b: 0};
        return parseFloat(getComputedStyle(node).fontSize) * Math.hypot(matrix.a, matrix.b);
    }))"""
HIDDEN_AND_CUED = """boxes => boxes.map(box =>
    [box.scrollWidth > box.clientWidth + 1, box.previousElementSibling.checkVisibility()])"""


@pytest.mark.parametrize("name", ["competing", "screen", "power", "prognosis"])
def test_a_phone_hides_nothing_without_a_cue_and_has_no_tiny_label(name, open_report):
    page = open_report(case(name), width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(SMALLEST_TEXT) >= 9
    boxes = page.locator(".scroll").evaluate_all(HIDDEN_AND_CUED)
    assert all(hidden == cued for hidden, cued in boxes)
    assert name != "power" or any(hidden for hidden, _ in boxes)


@pytest.mark.parametrize("width", [390, 1280])
def test_the_contents_stay_in_reach(width, open_report):
    page = open_report(case("alone"), width=width)
    page.evaluate("scrollTo(0, 3000)")
    assert 0 <= page.locator("nav summary").bounding_box()["y"] < 50
    if width == 390:
        page.locator("nav summary").click()
    page.locator("nav a", has_text="Performance").click()
    assert 0 <= page.locator("h2", has_text="Performance").bounding_box()["y"] < 100
    assert page.locator("nav a").first.is_visible() == (width == 1280)


def test_print_keeps_the_sliders_table_without_its_control(open_report):
    page = open_report(case("alone"))
    page.emulate_media(media="print")
    assert page.locator(".slider table").is_visible()
    assert not page.locator(".slider input").is_visible()
