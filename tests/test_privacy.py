"""Attempts to read patients back from what a small study saves."""

import json
import re
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from cohorts import OUTCOMES, simulate
from statsmodels.api import Logit

import riskgain as rg
from riskgain.numerics.bands import Bands, curve_points, inner_range, roundest_between

CUTS = [0.15, 0.4]
QUICK = {"bootstrap": 20, "n_jobs": 1}
STUDIES = {
    "supplied": lambda data, outcome: rg.compare(
        data, outcome, risks=["old", "new"], cuts=CUTS, recalibrate=False, **QUICK
    ),
    "fitted": lambda data, outcome: rg.compare(
        data, outcome, models=["x", "rcs(x, 3) + m"], by="site", measures="all", **QUICK
    ),
    "chosen": lambda data, outcome: rg.compare(
        data,
        outcome,
        risks={"published": "expit(x - 1)"},
        models=["x + best(1, m, noise)"],
        folds=3,
        repeats=1,
        **QUICK,
    ),
    "sites": lambda data, outcome: rg.compare(
        data, outcome, models=["x", "x + m"], site="site", **QUICK
    ),
    "gaps": lambda data, outcome: rg.compare(
        data.assign(m=data.m.mask(data.noise > 1)),
        outcome,
        models=["x", "x + m"],
        imputations=2,
        **QUICK,
    ),
    "score": lambda data, outcome: rg.compare(data, outcome, scores=["x", "m"], **QUICK),
    "markers": lambda data, outcome: rg.markers(
        data, outcome, ["m", "noise"], base="x", checkpoint="kept", **QUICK
    ),
    "prognosis": lambda data, outcome: rg.prognosis(data, outcome, "x", values=[0]),
}


@pytest.mark.parametrize(
    ("study", "kind", "n"),
    [
        ("supplied", "binary", 60),
        ("supplied", "competing", 200),
        ("fitted", "binary", 101),
        ("fitted", "censored", 121),
        ("chosen", "competing", 161),
        ("sites", "binary", 151),
        ("gaps", "binary", 111),
        ("score", "groups", 61),
        ("markers", "binary", 81),
        ("prognosis", "groups", 101),
    ],
)
def test_no_saved_file_holds_a_patients_value(study, kind, n, tmp_path, monkeypatch):
    # Among thousands of numbers one may match by chance, but a leak does so in every sample.
    leaks = None
    for seed in range(3):
        folder = tmp_path / str(seed)
        folder.mkdir()
        monkeypatch.chdir(folder)
        data = simulate(n, seed)
        result = STUDIES[study](data, OUTCOMES[kind])
        assert rg.load(*result.save("result.json")).record == result.record
        if n < 100:
            result.save("result.html")
        found = values_told(data, folder)
        if not (leaks := found if leaks is None else leaks & found):
            break
    assert not leaks


def numbers_in(part, place=""):
    """Each number of a JSON document, with the place where it stands."""
    if isinstance(part, dict):
        for name, value in part.items():
            yield from numbers_in(value, f"{place}/{part.get('kind', '')} {name}")
    elif isinstance(part, list):
        for value in part:
            yield from numbers_in(value, place)
    elif isinstance(part, str):
        yield from ((place, float(text)) for text in re.findall(r"\d+\.\d+", part))
    elif isinstance(part, float):
        yield place, abs(part)


def values_told(data, folder):
    """Where a folder's files hold a patient's value, or the mean of two neighbours' values."""
    documents = [json.loads(path.read_bytes()) for path in folder.rglob("*.json")]
    for page in folder.glob("*.html"):
        # A figure's coordinates are its curve's, which the JSON holds more exactly.
        text = re.sub(r"<svg.*?</svg>", "", page.read_text("utf-8"), flags=re.DOTALL)
        documents.append({"html": text})
    numbers = list(numbers_in(documents))
    # Knots, and the medians that fill gaps, are part of a model; the manual says that they remain.
    exact = {f"{number:.6g}" for place, number in numbers if re.search("knots|fills/", place)}
    numbers = [(place, number) for place, number in numbers if f"{number:.6g}" not in exact]
    assert len(numbers) > 50
    # A spline's knots are quantiles, which its equation needs. The manual says that they remain.
    knots = {f"{number:.6g}" for place, number in numbers if place.endswith(" knots")}
    numbers = [(place, number) for place, number in numbers if f"{number:.6g}" not in knots]
    fitted = Logit(data.y, np.c_[np.ones(len(data)), data.x]).fit(disp=False).predict()
    found = set()
    for name, values in data[["x", "m", "old", "new", "time"]].assign(fitted=fitted).items():
        ordered = np.sort(values)
        sought = np.abs(np.r_[ordered, (ordered[1:] + ordered[:-1]) / 2])
        spellings = {
            f"{float(f'{value:.{digits}g}'):.8g}" for value in sought for digits in (6, 17)
        }
        found |= {(name, place) for place, number in numbers if f"{number:.8g}" in spellings}
    return found


def ranks_told(document, model, data, subgroup=None):
    """Each rank at which some curve tells how many events lie under it."""
    n, events = len(data), data.y.sum()
    ranks = {0, n}
    for curve in document["curves"]:
        if (curve["model"], curve["subgroup"]) != (model, subgroup):
            continue
        series = {name: np.array(values, float) for name, values in curve["series"].items()}
        if curve["kind"] == "roc":
            above = series["sensitivity"] * events + series["false_positive"] * (n - events)
            ranks |= {*(n - above).round()}
        elif curve["kind"] == "decision":
            under = (1 - series["sensitivity"]) * events + series["specificity"] * (n - events)
            ranks |= {*under.round()}
        elif curve["kind"] == "calibration_groups":
            ranks |= {*np.cumsum(series["n"])}
    for kind in ("distribution", "marker_distribution"):
        sought = kind, model, subgroup
        own = [c for c in document["curves"] if (c["kind"], c["model"], c["subgroup"]) == sought]
        if own:
            shares = np.array([curve["series"]["share"] for curve in own])
            ranks |= {*np.cumsum([events, n - events] @ shares).round()}
    return sorted(ranks)


@pytest.mark.parametrize("n", [60, 97, 200])
@pytest.mark.parametrize("given", [{"risks": ["old", "new"]}, {"models": ["x", "m"]}])
def test_all_of_a_models_curves_together_isolate_nobody(n, given, tmp_path):
    data = simulate(n, seed=n)
    result = rg.compare(data, "y", cuts=[0.3], bootstrap=0, **given)
    document = json.loads(result.save(tmp_path / "result.json")[0].read_text("utf-8"))
    for model in next(iter(given.values())):
        ranks = ranks_told(document, model, data)
        assert len(ranks) > n / 10
        assert np.diff(ranks).min() >= 5
        for kind, name in [("calibration", "predicted"), ("predictiveness", "quantile")]:
            assert result.curves(kind).query("model == @model")[name].size <= n / 5 + 1


@pytest.mark.parametrize("under", [(100, 104), (2, 100), (100, 197)])
@pytest.mark.parametrize("seed", range(3))
def test_nor_does_a_step_lie_near_a_cut_that_has_few_patients_beside_it(under, seed, tmp_path):
    data = simulate(200, seed)
    risks = np.sort(data.new)
    cuts = [risks[count - 1 : count + 1].mean() for count in under]
    result = rg.compare(data, "y", risks="new", cuts=cuts, bootstrap=0)
    document = json.loads(result.save(tmp_path / "result.json")[0].read_text("utf-8"))
    for step in pairwise(ranks_told(document, "new", data)):
        assert step[1] - step[0] >= 5 or set(step) <= {0, *under, 200}


def test_nor_do_a_subgroups_curves(tmp_path):
    data = simulate(200)
    result = rg.compare(data, "y", risks=["old", "new"], cuts=0.3, by="site", bootstrap=0)
    document = json.loads(result.save(tmp_path / "result.json")[0].read_text("utf-8"))
    for (site, rows), model in product(data.groupby("site"), ["old", "new"]):
        ranks = ranks_told(document, model, rows, site)
        assert len(ranks) > 5 and np.diff(ranks).min() >= 5


@pytest.mark.parametrize("sizes", [(100, 100), (300, 200, 100), (200, 150, 20), (200, 150, 2)])
def test_nor_do_all_patients_curves_less_some_subgroups(sizes):
    data = simulate(sum(sizes)).assign(site=np.repeat(list("abc")[: len(sizes)], sizes))
    result = rg.compare(data, "y", risks=["old", "new"], cuts=0.3, by="site", bootstrap=0)
    for model in ("old", "new"):
        told = {}
        for curve in result.record.curves:
            if curve.subgroup and curve.model == model:
                steps = curve.series.get("threshold") or curve.series.get("edges", [])[1:-1]
                told.setdefault(curve.subgroup, set()).update(steps)
        assert len(told["a"]) > 5
        for some in (c for count in (1, 2, 3) for c in combinations(told, count)):
            shared = sorted(set.intersection(*(told[site] for site in some)) - {0.3})
            others = np.sort(data[model][~data.site.isin(some)])
            if shared:
                steps = np.diff([0, *np.searchsorted(others, shared), len(others)])
                assert not ((steps > 0) & (steps < 5)).any()
    if sizes[-1] < 5:
        with pytest.raises(rg.InputError, match="fewer than five"):
            result.plot.decision(subgroup="b")
        result.plot.calibration(subgroup="b")


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-12, 0), (100, 1.7e9)])
def test_a_histogram_is_true_to_its_edges(scale, shift):
    data = simulate(150)
    data["x"] = data.x * scale + shift
    bins = rg.compare(data, "y", scores="x").curves("distribution")
    assert len(bins) > 10 and (bins["from"] < bins.below).all()
    for group, rows in [("events", data.y == 1), ("non-events", data.y == 0)]:
        own = bins[bins.group == group]
        counts = np.bincount(np.digitize(data.x[rows], own["from"][1:]), minlength=len(own))
        assert own.share.to_numpy() == pytest.approx(counts / rows.sum(), abs=1e-5)


def test_a_cell_of_one_cannot_be_read_or_worked_out():
    old = np.r_[np.linspace(0.02, 0.18, 40), np.linspace(0.3, 0.8, 30), 0.1234]
    new = np.r_[old[:-1] * 1.05, 0.7777]
    y = np.r_[np.arange(70) % 3 == 0, True]
    result = rg.compare({"y": y, "old": old, "new": new}, "y", risks=["old", "new"], cuts=0.25)
    cells = result.tables("reclassification")
    assert cells.n.tolist() == [40, 1, 0, 30]
    hidden = cells.model_risk.isna()
    assert (hidden == cells.reference_risk.isna()).all()
    # O/E tells the sum of all risks, so what the shown cells leave must be of five or more.
    assert cells.n[hidden].sum() >= 5 and hidden[1] and not hidden.all()


def test_a_subgroup_of_under_five_has_no_estimates():
    data = simulate(60)
    data.loc[:3, ["site", "y"]] = [["east", 0], ["east", 1]] * 2
    table = rg.compare(data, "y", risks="new", by="site", bootstrap=0).table
    east = table[table.subgroup.str.endswith("east", na=False)]
    assert east.size and east.apparent.isna().all() and east.note.str.contains("under five").all()


def test_a_study_of_under_five_has_no_curves():
    data = {"y": [0, 1, 0, 1], "p": [0.11, 0.52, 0.33, 0.74]}
    assert rg.compare(data, "y", risks="p").record.curves == []


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("n", [5, 9, 63, 30_000])
def test_bands_hold_five_and_keep_ties_together(n, tied):
    values = np.sort(simulate(max(n, 9), tied=tied).x[:n])
    bands = Bands(values)
    bands.split_finely()
    sizes = np.diff(bands.boundaries)
    assert sizes.min() >= 5 and sizes.sum() == n
    assert all(values[b - 1] < values[b] for b in bands.boundaries[1:-1])
    assert tied or sizes.max() <= max(9, n / 2000)
    slow = [values[start:stop].mean() for start, stop in pairwise(bands.boundaries)]
    assert bands.means(values) == pytest.approx(slow)
    low, high = inner_range(np.r_[values[::-1], np.nan])
    assert (low, high) == pytest.approx((values[:5].mean(), values[-5:].mean()))
    points = curve_points(values)
    assert len(points) <= min(100, n / 5) and low - 1e-9 <= points[0] <= points[-1] <= high + 1e-9


def test_the_roundest_number_between_two():
    pairs = [(1.1, 1.2), (-3, 4), (0.0961, 0.1234), (120, 4000), (1, np.nextafter(1, 2))]
    found = [roundest_between(*pair) for pair in pairs]
    assert found == [1.15, 0, 0.1, 2000, np.nextafter(1, 2)]
