"""A number has one estimate and one interval, wherever it is shown."""

import json
import re

import numpy as np
import pytest
from cohorts import OUTCOMES, simulate

import riskgain as rg

SUPPLIED, FITTED = {"risks": ["old", "new"]}, {"models": ["x", "x + m"]}


def approx(expected):
    return pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("binary", SUPPLIED),
        ("binary", SUPPLIED | {"cuts": [0.075, 0.1, 0.101, 0.86], "bootstrap": 0}),
        ("binary", SUPPLIED | {"cuts": "quartiles", "prevalence": 0.1}),
        ("competing", SUPPLIED | {"weights": "w", "cluster": "family"}),
        ("censored", FITTED | {"cuts": 0.333}),
        ("binary", FITTED | {"risks": "old"}),
        ("binary", FITTED | {"folds": 3}),
        ("binary", FITTED | {"test_data": simulate(300, seed=1)}),
    ],
)
def test_the_decision_curves_agree_with_the_rows_at_every_cut(kind, options):
    measures = ["net_benefit", "sensitivity", "specificity"]
    options = {"measures": measures, "bootstrap": 30, "n_jobs": 1} | options
    result = rg.compare(simulate(), OUTCOMES[kind], **options)
    own = result.curves("decision").set_index(["model", "threshold"])
    gains = result.curves("decision_gain").set_index(["model", "reference", "threshold"])
    for row in result.rows:
        if row.reference is None:
            assert own.loc[(row.model, row.at), row.measure] == approx(row.estimate)
        elif row.measure == "net_benefit":
            point = gains.loc[row.model, row.reference, row.at].dropna().to_dict()
            shown = [point.get(name) for name in ("difference", "lower", "upper")]
            assert shown == approx([row.estimate, row.lower, row.upper])
    assert gains.lower.notna().mean() > 0.8


def test_the_slider_stops_at_every_cut_and_shows_the_tables_interval(tmp_path):
    risks, cuts = ["clinic", "glucose"], [0.075, 0.1, 0.86]
    result = rg.compare(rg.example("pima"), "type", risks=risks, cuts=cuts, measures="net_benefit")
    page = result.save(tmp_path / "report.html")[0].read_text("utf-8")
    stops = json.loads(re.search(r'<script type="application/json">(.*?)</script>', page, re.S)[1])
    for cut, label in zip(cuts, ["7.5%", "10%", "86%"], strict=True):
        rows = stops["rows"][stops["thresholds"].index(label)]
        text = next(row[-1] for row in rows if row[0].startswith("Extra events"))
        shown = [float(number) for number in re.findall(r"-?[\d.]+", text.replace("−", "-"))]
        row = result.get("net_benefit", "glucose", reference="clinic", at=cut)
        expected = [1000 * value for value in (row.estimate, row.lower, row.upper)]
        assert shown == pytest.approx(expected, abs=0.051)


def test_a_calibration_curve_of_two_risks_is_its_points():
    data = simulate(600)
    data["sign"] = (data.x > 1.7).map({False: 0.3, True: 0.8})
    result = rg.compare(data, OUTCOMES["censored"], risks="sign", measures="ici", bootstrap=30)
    columns = ["predicted", "observed", "lower", "upper"]
    points = result.curves("calibration_groups")[columns]
    assert points.predicted.tolist() == [0.3, 0.8]
    assert result.curves("calibration")[columns].equals(points)


@pytest.mark.parametrize("options", [SUPPLIED, FITTED])
def test_measures_that_coincide_share_their_interval(options):
    twins = [
        ("sensitivity", "nri_events", "ari_events"),
        ("specificity", "nri_nonevents"),
        ("nri", "ari", "nri_weighted"),
        ("idi", "tjur"),
    ]
    measures = [name for names in twins for name in names]
    options = options | {"cuts": 0.3, "measures": measures, "bootstrap": 30, "n_jobs": 1}
    result = rg.compare(simulate(), OUTCOMES["censored"], **options)
    pair = result.record.comparisons[0]
    for names in twins:
        first, *others = (result.get(name, pair.model, reference=pair.reference) for name in names)
        for row in others:
            assert (row.estimate, row.se) == approx((first.estimate, first.se)), row.measure


@pytest.mark.parametrize("worths", [{"event_value": 3}, {"event_value": 3, "nonevent_value": 0.5}])
def test_the_weighted_nris_standard_error_is_the_jackknifes(worths):
    data = simulate(150)

    def nri(rows):
        return rg.nri_weighted(rows.y, rows.new, reference=rows.old, cuts=0.3, **worths)

    left_out = np.array([nri(data.drop(row)).estimate for row in data.index])
    assert nri(data).se == pytest.approx(np.sqrt(149 * left_out.var()), rel=0.01)
