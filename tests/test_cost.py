"""Small requests that would cost minutes or gigabytes are quick, or quickly refused."""

import gc
import tracemalloc

import joblib
import numpy as np
import pytest
from cohorts import OUTCOMES, simulate

import riskgain as rg

EVENTS = np.array([[10, 6, 1], [2, 32, 9], [0, 4, 20]])
NONEVENTS = np.array([[150, 10, 2], [20, 60, 8], [1, 9, 15]])


def test_a_published_table_costs_the_same_whatever_its_counts():
    few = rg.from_table(EVENTS, NONEVENTS, cuts=[0.1, 0.3], n_jobs=1)
    tracemalloc.start()
    many = rg.from_table(EVENTS * 40_000, NONEVENTS * 40_000, cuts=[0.1, 0.3], n_jobs=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # Under four bytes a patient, nearly all of it the workers' scratch block.
    assert many.rows[0].n == 14_360_000 and peak < 40_000_000
    for small, large in zip(few.rows, many.rows, strict=True):
        assert large.estimate == pytest.approx(small.estimate, abs=1e-12)
        tolerance = 0.1 if small.method == "bootstrap percentile" else 1e-9
        assert large.se * 200 == pytest.approx(small.se, rel=tolerance)


def test_a_published_table_is_resampled_as_its_patients_are():
    counts = np.stack([NONEVENTS, EVENTS])
    y, old, new = (np.repeat(index.ravel(), counts.ravel()) for index in np.indices(counts.shape))
    patients = rg.nri_clinical(y, new / 2, reference=old / 2, cuts=[0.1, 0.7], bootstrap=4000)
    table, again = (
        rg.from_table(EVENTS, NONEVENTS, bootstrap=4000, n_jobs=n_jobs).get("nri_clinical")
        for n_jobs in (1, 2)
    )
    assert table == again
    assert (table.lower, table.upper) == pytest.approx((patients.lower, patients.upper), abs=0.01)


def risks(count):
    data = simulate(300)
    return {"y": data.y} | {f"p{i}": data.new * (1 - i / 200) for i in range(count)}


@pytest.mark.parametrize(
    ("models", "options", "limit"),
    [
        (100, {"cuts": np.arange(1, 101) / 101}, "10,000 models × cuts"),
        (10, {"cuts": np.arange(1, 100) / 100, "by": np.arange(300) % 30}, "subgroups × horizons"),
        (100, {"bootstrap": 100_000}, "resampled values"),
    ],
)
def test_products_have_limits(models, options, limit):
    data = risks(models)
    with pytest.raises(rg.InputError, match=f"{limit}.* is past the limit"):
        rg.compare(data, "y", risks=list(data)[1:], **options)


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({"n": 50_000_000, "simulations": 2}, "rows in a simulated study"),
        ({"n": 1_000_000, "simulations": 100_000}, "simulated rows"),
        ({"n": range(500_000, 600_000, 1000)}, "simulated rows"),
        ({"target_power": 0.8, "simulations": 1_000_000, "prevalence": 1e-4}, "simulated rows"),
    ],
)
def test_simulations_have_limits(options, limit):
    with pytest.raises(rg.InputError, match=f"{limit} is past the limit"):
        rg.power(**{"prevalence": 0.2, "or_marker": 2, "auc_base": 0.7} | options)


def test_joblibs_multiprocessing_backend_gives_the_same():
    def rows():
        options = {"measures": "auc", "bootstrap": 300, "n_jobs": 2}
        return rg.compare(simulate(200), "y", models=["x", "x + m"], **options).rows

    expected = rows()
    with joblib.parallel_config("multiprocessing"):
        assert rows() == expected


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_no_imputed_set_waits_for_the_garbage_collector(outcome):
    """It counts objects and not bytes, so a cycle would keep every set of a large cohort."""
    data = simulate()
    data.loc[::5, "m"] = np.nan

    def run():
        rg.compare(data, OUTCOMES[outcome], models=["x", "x + m"], imputations=3, bootstrap=0)

    run()
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        run()
        gc.collect()
        kinds = {type(each).__name__ for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert not kinds & {"Basis", "Predictions", "View", "Masses"}
