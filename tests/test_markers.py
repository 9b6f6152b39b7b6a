import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from cohorts import OUTCOMES, simulate, values
from pytest import approx
from scipy.stats import false_discovery_control

import riskgain as rg
from riskgain.studies.markers import picking
from riskgain.studies.markers.one_marker import Screen


def wide(n=300, proteins=6):
    data, random = simulate(n), np.random.default_rng(1)
    return data.assign(
        **{f"prot_{i}": data.m * (i % 3) + random.normal(size=n) for i in range(proteins)}
    )


@pytest.mark.parametrize("outcome", ["y", rg.Survival("time", "died", 1), OUTCOMES["competing"]])
@pytest.mark.parametrize(
    ("base", "incomplete"), [(None, "drop"), ("x + site", "drop"), ("x", "impute")]
)
def test_each_row_equals_compare(outcome, base, incomplete):
    data = wide()
    data.loc[:40, "m"] = np.nan
    markers = {"m": "m", "prot_1": "prot_1", "set": "rcs(noise) + x:w"}
    options = {"bootstrap": 30, "seed": 4, "incomplete": incomplete}
    result = rg.markers(data, outcome, markers, base=base, **options)
    for name, formula in markers.items():
        models = {"base": base, name: f"{base} + {formula}"} if base else {name: formula}
        expected = rg.compare(data, outcome, models=models, **options)
        complete = rg.compare(data, outcome, models=models, bootstrap=0, incomplete="drop")
        for field in ("n", "estimate", "apparent", "se", "lower", "statistic"):
            tests = {k: v for k, v in values(complete, field).items() if k[0].endswith("_test")}
            theirs = values(expected, field) | tests
            ours = {k: v for k, v in values(result, field).items() if k in theirs}
            assert len(ours) >= 9
            assert ours == approx({k: theirs[k] for k in ours}, nan_ok=True, abs=1e-6)
    ratio = result.get("odds_ratio" if outcome == "y" else "hazard_ratio", "m")
    alone = rg.compare(
        data.dropna(), outcome, models=[f"m + {base or 1}"], bootstrap=0
    ).coefficients
    assert (ratio.estimate, ratio.lower) == approx((alone.ratio[0], alone.lower[0]))
    assert result.get(ratio.measure + "_per_sd", "m").estimate == approx(
        ratio.estimate ** data.m.std()
    )


def test_a_screen_is_sorted_and_controls_false_discoveries():
    table = rg.markers(wide(), "y", "prot_*", base="x", bootstrap=0).table
    tests = table.query("measure == 'lr_test'")
    assert len(tests) == 6 and tests.p_value.is_monotonic_increasing
    assert list(tests.q_value) == approx(false_discovery_control(tests.p_value))


def test_a_real_marker_ranks_above_noise():
    """A sign that separates has no finite ratio, and noise in a few rows has the largest gain."""
    data = wide(400)
    cases = data.index[data.y == 1]
    data["sign"] = data.index.isin(cases[: len(cases) * 3 // 4]).astype(int)
    data["rare"] = (data.noise + 0.8 * data.y).where(data.index < 25)
    result = rg.markers(data, "y", ["noise", "rare", "m", "sign"], base="w", bootstrap=0)
    assert list(result.table.model.unique()[:2]) == ["sign", "m"]
    assert result.get("lr_test", "rare").n == 25 and "sign has the strongest evidence" in str(
        result
    )
    labels = [label.get_text() for label in result.plot.forest().get_yticklabels()]
    assert labels[:2] == ["sign", "m"]


def noise(n, count, seed):
    markers = np.random.default_rng(seed).normal(size=(n, count))
    return simulate(n, seed + 1).join(pd.DataFrame(markers).add_prefix("P"))


def test_only_the_leaders_are_resampled_and_they_keep_the_screens_q_values():
    data, options = wide(proteins=35), {"base": "x", "n_jobs": 1}
    result = rg.markers(data, "y", "prot_*", bootstrap=10, **options)
    apparent = rg.markers(data, "y", "prot_*", bootstrap=0, **options)
    assert result.record.select(measure="lr_test") == apparent.record.select(measure="lr_test")
    gains = result.record.select(measure="auc", reference="base")
    assert [row.lower is not None for row in gains] == [True] * 20 + [False] * 15
    assert [row.note.split()[0] for row in gains] == ["Selected"] * 20 + ["Apparent:"] * 15
    assert gains[-1].estimate == apparent.get("auc", gains[-1].model, reference="base").estimate
    alone = rg.markers(data, "y", gains[0].model, bootstrap=10, **options)
    assert gains[0].estimate == alone.get("auc", reference="base").estimate


@pytest.mark.parametrize("outcome", ["y", OUTCOMES["competing"]])
def test_the_gain_of_the_best_marker_is_that_of_best(outcome, monkeypatch):
    data = noise(300, 130, 0)
    data.loc[:20, "x"], data.loc[10:60, "P3"] = np.nan, np.nan
    monkeypatch.setattr(picking, "_CELLS", 0)
    result = rg.markers(data, outcome, ["P*", "log(w)"], base="x", leaders=1, bootstrap=0)
    models = {"base": "x", "best": 'x + best(1, "P*", log(w))'}
    expected = rg.compare(data, outcome, models=models, bootstrap=0).get("auc", reference="base")
    found = result.tables("best_marker").set_index("measure").loc["auc"]
    assert (found.difference, found.lower) == approx((expected.estimate, expected.lower))
    assert f"{expected.estimate:+.3f}" in str(result)


def test_the_manuals_route_certifies_no_noise():
    data, options = noise(2000, 300, 3), {"repeats": 1, "bootstrap": 0}
    screen = rg.markers(data, "y", "P*", base="x", leaders=10, bootstrap=10)
    assert str(screen).startswith("0 of 300 markers")
    assert screen.tables("best_marker").set_index("measure").lower["auc"] < 0
    models = {"base": "x", "lasso": 'x + lasso("P*")', "best": 'x + best(10, "P*")'}
    panels = rg.compare(data, "y", models=models, folds=5, **options)
    assert "gain" not in (panels.verdict("lasso"), panels.verdict("best"))
    # Typed into a formula, the same ten pass. The result then says what it has assumed.
    typed = " + ".join(["x", *screen.table.model.unique()[:10]])
    rerun = rg.compare(data, "y", models={"base": "x", "typed": typed}, bootstrap=10)
    assert rerun.verdict("typed") == "gain" and "chosen beforehand" in str(rerun.notes)


def test_the_leaders_are_replicated_in_test_data(command):
    data = wide(700)
    data[:300].to_csv("first.csv", index=False)
    data[300:].drop(columns="prot_1").to_csv("second.csv", index=False)
    options = ["--outcome", "y", "--base", "x", "--marker", "prot_*", "--leaders", 4]
    status, printed, _ = command(
        "markers",
        "first.csv",
        *options,
        "--test-data",
        "second.csv",
        "--bootstrap",
        0,
        "--out",
        "r.json",
    )
    result = rg.load("r.json")
    table = result.tables("replication").query("measure == 'auc'")
    models = ["x", f"x + {table.model.iloc[0]}"]
    expected = rg.compare(data[:300], "y", models=models, test_data=data[300:], bootstrap=0)
    assert status == 0 and "In the test data (400 rows)" in " ".join(printed.split())
    assert table.difference.iloc[0] == approx(expected.get("auc", reference="x").estimate)
    assert len(table) == 3 and "'prot_1' could not be replicated" in str(result.notes)
    same = rg.markers(data, "y", "prot_*", base="x", test_data=data, bootstrap=0)
    assert "In the test data (" not in " ".join(str(same).split())
    with pytest.raises(rg.InputError, match="no column 'x'"):
        rg.markers(data, "y", "prot_*", base="x", test_data=data.drop(columns="x"))


@pytest.mark.parametrize(
    "given", [{"markers": "m", "base": 'lasso("p*")'}, {"markers": "ridge(m)"}]
)
def test_a_panel_in_a_screen_is_refused(given):
    with pytest.raises(rg.InputError, match="does not apply in markers"):
        rg.markers(wide(), "y", **given)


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
    result = rg.markers(
        data, "y", ["x", "noise"], pairs=[("x", "noise")], bootstrap=100, incomplete="drop"
    )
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
    assert 3 <= finished < 60

    expected, computed, evaluate = rg.markers(file, "y", "prot_*", base="x"), [], Screen.evaluate
    monkeypatch.setattr(Screen, "evaluate", lambda *task: computed.append(1) or evaluate(*task))
    assert rg.markers(file, "y", "prot_*", base="x", checkpoint=folder).record == expected.record
    assert len(computed) == 40 + 20 - finished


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
