"""Figures: each can be drawn, shows its record, and leaves Matplotlib as it found it."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from test_report_cases import AWKWARD, CONTROL_SHOWN, case, without_numbers

from riskgain.errors import InputError
from riskgain.report.catalogue import FIGURES
from riskgain.report.figures import Plots
from riskgain.report.figures.export import svg

#: A study that can draw each figure.
SOURCES = dict.fromkeys(FIGURES, "supplied") | {
    "auc_over_time": "horizons",
    "roc_surface": "groups",
    "marker_risk": "alone",
    "spline": "splines",
    "subgroups": "competing",
    "sites": "sites",
    "precision": "sample_size",
    **dict.fromkeys(("forest", "volcano", "necessity_sufficiency"), "screen"),
    **dict.fromkeys(("power", "null_rejection"), "power"),
    **dict.fromkeys(("posterior", "likelihood_ratio"), "prognosis"),
}


def draw(name, study=None, **options):
    return getattr(Plots(case(study or SOURCES[name])), name)(**options)


def lettering(ax):
    """The text in the figure's SVG."""
    return [node.text for node in ElementTree.fromstring(svg(ax)).iterfind(".//{*}text")]


def drawn_boxes(figure, monkeypatch):
    """Where each piece of text is put, leaving out the lines that lead to labels."""
    boxes, original = {}, Text.draw

    def record(text, renderer):
        original(text, renderer)
        if text.get_visible() and text.get_text():
            boxes[text] = Text.get_window_extent(text, renderer)

    monkeypatch.setattr(Text, "draw", record)
    FigureCanvasAgg(figure).draw()
    return boxes


@pytest.mark.parametrize("name", [name for name in FIGURES if name != "roc_surface"])
def test_text_neither_overlaps_nor_leaves_the_figure(name, monkeypatch):
    figure = draw(name).figure
    boxes = drawn_boxes(figure, monkeypatch)
    assert len(boxes) > 4
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []
    page = figure.bbox.padded(1)
    assert [t for t, box in boxes.items() if page.count_contains(box.corners()) < 4] == []


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_draws_on_the_axes_given(name):
    figure = Figure()
    ax = figure.add_subplot(projection="3d" if name == "roc_surface" else None)
    assert draw(name, ax=ax) is ax
    assert figure.axes == [ax]
    assert ax.has_data()
    assert ax.get_xlabel()


@pytest.mark.parametrize("study", sorted(set(SOURCES.values())))
def test_figures_are_drawn_without_numbers(study):
    plots = Plots(without_numbers(case(study)))
    assert all(lettering(getattr(plots, name)()) for name in plots.available)


def test_the_roc_curve_is_the_records():
    curve = next(c for c in case("supplied").curves if (c.kind, c.model) == ("roc", "glucose"))
    line = draw("roc", model="glucose").lines[-1]
    np.testing.assert_array_equal(line.get_xdata(), curve.series["false_positive"])
    np.testing.assert_array_equal(line.get_ydata(), curve.series["sensitivity"])


def test_the_reclassification_grid_has_the_reference_in_rows():
    cells = {text.xy: text.get_text() for text in draw("reclassification", "from_table").texts}
    assert cells[1, 0].startswith(str(15 + 142))
    assert cells[0, 1].startswith(str(4 + 148))


def test_models_can_be_told_apart_in_grey():
    pens = [line._unscaled_dash_pattern for line in draw("roc", "awkward").lines[1:]]
    assert len(set(map(str, pens))) == len(pens) == 8


@pytest.mark.parametrize(
    ("name", "study"), [("decision", "awkward"), ("forest", "screen"), ("volcano", "screen")]
)
def test_names_are_drawn_as_typed(name, study):
    expected = {*AWKWARD, CONTROL_SHOWN} if study == "awkward" else set(AWKWARD)
    assert set(lettering(draw(name, study))) >= expected


def test_default_cuts_are_called_not_clinical_thresholds():
    assert "not clinical thresholds" in draw("reclassification").get_title()
    assert "not clinical thresholds" not in draw("reclassification", "competing").get_title()


@pytest.mark.parametrize(
    ("name", "study", "options", "message"),
    [
        ("power", "horizons", {}, "Its figures are: roc, auc_over_time, distribution"),
        ("roc", None, {"model": "glucos"}, "Did you mean 'glucose'"),
        ("predictiveness", None, {"model": "zzz"}, "Choose from: 'clinic', 'glucose'"),
        ("forest", None, {"measure": "briar"}, "Did you mean 'brier'"),
        ("power", None, {"x": "prevalence"}, "no varying setting 'prevalence'"),
        ("roc_surface", None, {"ax": Figure().add_subplot()}, "needs 3-D axes"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_what_can(name, study, options, message):
    with pytest.raises(InputError, match=message):
        draw(name, study, **options)


def test_threads_draw_the_same_figures_and_leave_no_state():
    names = ["roc", "likelihood_ratio", "predictiveness", "forest"]
    settings, open_figures = matplotlib.rcParams.copy(), Gcf.get_num_fig_managers()
    alone = [svg(draw(name)) for name in names]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda name: svg(draw(name)), names * 2))
    assert together == alone * 2
    assert dict.items(matplotlib.rcParams) == dict.items(settings)
    assert Gcf.get_num_fig_managers() == open_figures


def test_new_axes_show_themselves_in_a_notebook():
    assert draw("roc")._repr_png_().startswith(b"\x89PNG")
