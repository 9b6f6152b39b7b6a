import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from cohorts import OUTCOMES, simulate, values
from pytest import approx
from scipy.stats import false_discovery_control

import riskgain as rg
from riskgain.studies.markers.one_marker import Screen


def wide(n=300, proteins=6):
    data, random = simulate(n), np.random.default_rng(1)
    return data.assign(
        **{f"prot_{i}": data.m * (i % 3) + random.normal(size=n) for i in range(proteins)}
    )


@pytest.mark.parametrize("outcome", ["y", rg.Survival("time", "died", 1), OUTCOMES["competing"]])
@pytest.mark.parametrize("base", [None, "x + site"])
def test_each_row_equals_compare(outcome, base):
    data = wide()
    data.loc[:40, "m"] = np.nan
    markers = {"m": "m", "prot_1": "prot_1", "set": "rcs(noise) + x:w"}
    result = rg.markers(data, outcome, markers, base=base, bootstrap=30, seed=4)
    for name, formula in markers.items():
        models = {"base": base, name: f"{base} + {formula}"} if base else {name: formula}
        expected = rg.compare(data, outcome, models=models, bootstrap=30, seed=4)
        for field in ("n", "estimate", "apparent", "se", "lower", "statistic"):
            theirs = values(expected, field)
            ours = {k: v for k, v in values(result, field).items() if k in theirs}
            assert len(ours) >= 9
            assert ours == approx({k: theirs[k] for k in ours}, nan_ok=True, abs=1e-6)
    ratio = result.get("odds_ratio" if outcome == "y" else "hazard_ratio", "m")
    alone = rg.compare(data, outcome, models=[f"m + {base or 1}"], bootstrap=0).coefficients
    assert (ratio.estimate, ratio.lower) == approx((alone.ratio[0], alone.lower[0]))
    assert result.get(ratio.measure + "_per_sd", "m").estimate == approx(
        ratio.estimate ** data.m.std()
    )


def test_a_screen_is_sorted_and_controls_false_discoveries():
    table = rg.markers(wide(), "y", "prot_*", base="x", bootstrap=0).table
    gains = table.query("measure == 'auc' and reference == 'base'").estimate
    tests = table.query("measure == 'lr_test'")
    assert len(gains) == 6 and gains.is_monotonic_decreasing
    assert list(tests.q_value) == approx(false_discovery_control(tests.p_value))


def test_bad_markers_are_reported_in_their_rows():
    data = wide().assign(flat=3.0, oracle=lambda d: d.y * 1.0, twin=lambda d: 2 * d.x, empty=np.nan)
    data["sparse"], data["typed"] = (
        data.m.where(data.index < 100),
        data.m.astype(str).replace({str(data.m[3]): "n.d."}),
    )
    causes = {
        "flat": "constant",
        "oracle": "separates",
        "twin": "collinear",
        "empty": "complete",
        "sparse": "missing in 67%",
        "typed": "not a finite number",
    }
    result = rg.markers(data, "y", [*causes, "m"], base="x", bootstrap=10)
    for name, cause in causes.items():
        assert cause in result.get("lr_test", name).note
    assert "n.d." not in str(result.record)
    assert result.get("odds_ratio", "oracle").estimate is None
    assert result.get("lr_test", "m").q_value < 0.01
    with pytest.raises(rg.InputError, match="No column matches"):
        rg.markers(data, "y", "gene_*")


def test_two_markers_are_compared_on_their_common_rows():
    data = wide()
    data.loc[:19, "x"], data.loc[280:, "noise"] = np.nan, np.nan
    result = rg.markers(data, "y", ["x", "noise"], pairs=[("x", "noise")], bootstrap=100)
    row = result.tables("marker_comparisons").set_index("measure").loc["ev"]
    assert row.n == 260 and row.difference > 0 and row.p_value < 0.01
    assert result.get("ev", "full model").n == 260


def test_a_killed_screen_resumes(tmp_path, monkeypatch):
    wide(2000, 40).to_parquet(file := tmp_path / "wide.parquet")
    folder = tmp_path / "kept"
    options = ["--outcome", "y", "--base", "x", "--marker", "prot_*", "--checkpoint", folder]
    with subprocess.Popen([sys.executable, "-m", "riskgain", "markers", file, *options]) as run:
        while len(list(folder.glob("marker-*"))) < 3 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    finished = len(list(folder.glob("marker-*")))
    assert 3 <= finished < 40

    expected, computed, evaluate = rg.markers(file, "y", "prot_*", base="x"), [], Screen.evaluate
    monkeypatch.setattr(Screen, "evaluate", lambda *task: computed.append(1) or evaluate(*task))
    assert rg.markers(file, "y", "prot_*", base="x", checkpoint=folder).record == expected.record
    assert len(computed) == 40 - finished


@pytest.mark.parametrize(
    ("change", "message"),
    [({"seed": 1}, "seed"), ({"x": 0}, "other data"), ({"m": 0}, "marker 'm'")],
)
def test_a_checkpoint_of_other_data_or_settings_is_refused(tmp_path, change, message):
    data, options = wide(), {"base": "x", "bootstrap": 0, "checkpoint": tmp_path}
    rg.markers(data, "y", ["m"], **options)
    for column in change.keys() & set(data):
        data.loc[5, column] = change[column]
    with pytest.raises(rg.InputError, match=message):
        rg.markers(data, "y", ["m"], seed=change.get("seed", 0), **options)
