"""Properties of all measures at once, so that a new declaration is tested as soon as it exists."""

import inspect
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from cohorts import OUTCOMES, simulate, values
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import riskgain as rg
from riskgain.measures import catalogue
from riskgain.measures.declare import RISKS, Measure, Point, at_cuts
from riskgain.measures.views import Options

CUTS = (0.15, 0.3, 0.6)
cohorts = st.builds(simulate, st.integers(150, 400), st.integers(0, 10**6), st.booleans())
every_outcome = pytest.mark.parametrize("kind", OUTCOMES)
few = settings(max_examples=6)


def everything(data, kind, order=("old", "new"), **options):
    models = {"scores": order} if kind == "groups" else {"risks": order, "cuts": CUTS}
    options = {"measures": "all", "bootstrap": 0, "origin": "held-out"} | models | options
    return rg.compare(data, OUTCOMES.get(kind, kind), **options)


def assert_same(first, second, fields=("estimate", "se", "statistic", "df"), skip=()):
    for field in fields:
        a, b = values(first, field), values(second, field)
        shared = [key for key in a if key in b and not key[0].startswith(skip)]
        assert len(shared) > 10
        assert {k: a[k] for k in shared} == approx({k: b[k] for k in shared}, nan_ok=True, abs=1e-7)


@every_outcome
@few
@given(cohorts)
def test_row_order_and_the_scale_of_weights_never_matter(kind, data):
    other = data.sample(frac=1, random_state=0).assign(w=lambda d: d.w * 1e4)
    assert_same(everything(data, kind), everything(other, kind))
    assert_same(everything(data, kind, weights="w"), everything(other, kind, weights="w"))


@every_outcome
@few
@given(cohorts)
def test_a_weight_is_a_number_of_copies(kind, data):
    data["w"] = np.ceil(data.w).astype(int)
    copied = data.loc[data.index.repeat(data.w)]
    # These place knots by quantile, count rows, or take copies for tied events, as Efron does.
    skip = ("ici", "reclassified_correctly", "calibration_slope_cox")
    assert_same(everything(data, kind, weights="w"), everything(copied, kind), ["estimate"], skip)


@every_outcome
@few
@given(cohorts)
def test_swapping_the_models_changes_the_sign(kind, data):
    forward, backward = (
        values(everything(data, kind)),
        values(everything(data, kind, ("new", "old"))),
    )
    # These are defined by the reference's categories, or are not gains.
    lopsided = ("nri_clinical", "reclassified", "paired_concordance_strict", "tested")
    gains = {k: v for k, v in forward.items() if k[2] and not k[0].startswith(lopsided)}
    swapped = {k: -backward[k[0], k[2], k[1], *k[3:]] for k in gains}
    assert gains == approx(swapped, nan_ok=True, abs=1e-9)


@every_outcome
@pytest.mark.parametrize("fitted", [False, True])
@few
@given(st.builds(simulate, st.integers(30, 120), st.integers(0, 10**6), st.booleans()))
def test_everything_stays_in_its_range(kind, fitted, data):
    with mock.patch.object(Measure, "values", checked_before_clipping):
        _check_ranges(kind, fitted, data)


def checked_before_clipping(measure, subject, compute=Measure.values):
    """Every value, in the sample and in each resample, as the measure itself gives it."""
    found = compute(measure, subject)
    if measure.kind in ("estimate", "description"):
        for point, column in zip(measure.points(subject), found.T, strict=True):
            low, high = measure.bounds(subject.options, point, False)
            assert not ((column < low - 1e-9) | (column > high + 1e-9)).any(), (measure.id, point)
    return found


def _check_ranges(kind, fitted, data):
    if fitted:
        models, cuts = {"old": "x", "new": "x + m + noise"}, None if kind == "groups" else CUTS
        result = rg.compare(
            data, OUTCOMES[kind], models=models, cuts=cuts, measures="all", bootstrap=30
        )
    else:
        result = everything(data, kind, bootstrap=30)
    for row in result.rows:
        name = row.measure.removesuffix("_events").removesuffix("_nonevents")
        measure, part = catalogue(kind == "groups")[name], Point(row.measure.removeprefix(name))
        low, high = measure.bounds(Options(CUTS), part, bool(row.reference) and not measure.pair)
        for value in (row.estimate, row.apparent, row.lower, row.upper):
            assert value is None or low <= value <= high, row
        assert row.lower is None or row.lower <= row.upper, row
        assert row.p_value is None or 0 <= row.p_value <= 1, row
        assert row.estimate is not None or row.statistic is not None or row.note, row


@few
@given(cohorts)
def test_without_censoring_every_measure_is_its_binary_value(data):
    data["y"] = (data.time <= 1).astype(int)
    data["status"] = np.where(data.y, 1, data.status)
    timed = everything(data, OUTCOMES["competing"])
    assert values(everything(data, "binary")).keys() < values(timed).keys()
    assert_same(everything(data, "binary"), timed)
    assert timed.get("nri_km").estimate == approx(timed.get("nri").estimate)


@given(cohorts)
def test_identities(data):
    result = everything(data, "binary", recalibrate=False)
    v = {
        row.measure: row.estimate
        for row in result.rows
        if (row.model, row.reference) == ("new", None)
    }
    mean = data.new.mean()
    assert v["dn1"] >= v["dn2"] and v["ds1"] >= v["ds2"]
    assert v["dn2"] == approx(v["total_gain"] / 2 / (mean * v["q0"]))
    assert v["ds2"] == approx(v["total_gain"] / 2 / ((1 - mean) * (1 - v["q0"])))
    assert v["dn2"] * v["ds2"] <= v["ev"] <= v["stg"]

    def gain(measure, **where):
        return result.get(measure, "new", reference="old", **where).estimate

    assert gain("idi") == approx(gain("tjur"))
    assert gain("nri_weighted") == approx(gain("nri"))
    assert gain("ari") == approx(
        sum(gain(m, at=t) for m in ("sensitivity", "specificity") for t in CUTS)
    )
    cells = result.tables("reclassification")
    moved = np.sign(np.arange(16) % 4 - np.arange(16) // 4)
    assert gain("nri") == approx(
        moved @ (cells.events / cells.events.sum() - cells.nonevents / cells.nonevents.sum())
    )


@given(st.floats(0.01, 0.45), st.floats(0.55, 0.99), st.floats(0.05, 0.95))
def test_a_two_valued_marker(low, high, share):
    curve = rg.predictiveness([low, high], weights=[share, 1 - share])
    assert (curve.dn1, curve.ds1, curve.ev) == approx((curve.dn2, curve.ds2, curve.dn1 * curve.ds1))


@pytest.mark.parametrize("kind", ["binary", "competing", "groups"])
def test_each_array_function_gives_its_row_of_compare(kind):
    data = simulate()
    result, outcome = everything(data, kind), OUTCOMES[kind]
    columns = (
        {k: data[v] for k, v in vars(outcome).items() if k in ("x", "time", "status")}
        if kind != "binary"
        else {}
    )
    arrays = replace(outcome, **columns) if columns else data.y
    for name in {row.measure for row in result.rows if row.group is None} & {
        *catalogue(kind == "groups")
    }:
        measure, function = catalogue(kind == "groups")[name], getattr(rg, name)
        takes = inspect.signature(function).parameters
        options = {"bootstrap": 0} if "bootstrap" in takes else {}
        where = {"at": 0.3} if measure.points is at_cuts else {}
        options |= where or ({"cuts": CUTS} if "cuts" in takes and RISKS in measure.needs else {})
        paired = measure.pair or measure.kind != "test"
        if paired:
            options["reference"] = data.old
        found = function(arrays, data.new, **options)
        row = result.get(name, "new", reference="old" if paired else None, **where)
        assert (found.estimate, found.se, found.statistic) == approx(
            (row.estimate, row.se, row.statistic)
        ), name
        assert measure.meaning in " ".join(function.__doc__.split())


def test_every_measure_is_exported():
    declared = {m.id for g in (False, True) for m in catalogue(g).values() if m.kind != "curve"}
    # These need a fitted model, which arrays cannot carry.
    assert declared - set(dir(rg)) == {"lr_test", "wald_test", "ev_time", "dn1_time", "ds1_time"}


@pytest.mark.parametrize("kind", [*OUTCOMES, "strata", "case-control"])
def test_closed_form_errors_are_the_effect_of_nudging_each_weight(kind):
    data = simulate(45, seed=3, tied=True).assign(each=range(45))
    data.loc[:5, ["time", "site"]] = pd.DataFrame(
        {"time": 2.0, "site": ["north", "south", "west"] * 2}
    )
    options = {"prevalence": 0.1} if kind == "case-control" else {}
    outcome = {"strata": replace(OUTCOMES["competing"], censoring="site"), "case-control": "y"}.get(
        kind, kind
    )

    def run(weights, **more):
        return everything(data, outcome, weights=weights, **options, **more)

    # Clusters of one row switch off the divisor n - 1 within classes.
    errors = {k: se for k, se in values(run(data.w, cluster="each"), "se").items() if se > 0}
    start, squares = values(run(data.w)), dict.fromkeys(errors, 0.0)
    for row in range(45):
        nudged = values(run(data.w * (1 + 1e-6 * (data.each == row))))
        squares = {k: total + ((nudged[k] - start[k]) / 1e-6) ** 2 for k, total in squares.items()}
    assert len(errors) > 10
    assert errors == approx({k: (total * 45 / 44) ** 0.5 for k, total in squares.items()}, rel=1e-4)
