"""The same numbers from a real Dask scheduler with two worker processes on loopback."""

import os
import signal
import threading
import time

import joblib
import numpy as np
import pytest
from cohorts import simulate
from distributed import Client, LocalCluster
from lightgbm import LGBMClassifier

import riskgain as rg

DATA = simulate(2000)
DATA = DATA.assign(**{f"prot_{i}": np.random.default_rng(i).normal(DATA.m) for i in range(30)})


@pytest.fixture
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        yield client


def screen(**options):
    return rg.markers(DATA, "y", "prot_*", base="x", **options).record


def finished_tasks(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_every_study_runs_on_a_cluster(client, command):
    boosted = (LGBMClassifier(n_estimators=5, subsample=0.7, subsample_freq=1, verbose=-1), "x + m")
    studies = [
        lambda **options: (
            rg.compare(DATA, "y", models={"own": boosted}, repeats=1, bootstrap=0, **options).record
        ),
        screen,
        lambda **options: screen(leaders=2, bootstrap=10, **options),
        lambda **options: (
            rg.compare(
                DATA, "y", models='x + lasso("p*")', repeats=1, bootstrap=0, **options
            ).record
        ),
        lambda **options: (
            rg.compare(
                DATA,
                rg.Survival("time", "died", 1),
                models=["x", "x + m"],
                bootstrap=200,
                **options,
            ).record
        ),
        lambda **options: (
            rg.power(
                n=2000, prevalence=0.2, or_base=2, or_marker=1.5, simulations=150, **options
            ).record
        ),
    ]
    for study in studies:
        before = sum(finished_tasks(client).values())
        with joblib.parallel_config("dask"):
            assert study() == study(n_jobs=1)
        assert sum(finished_tasks(client).values()) > before
    DATA.to_parquet("data.parquet")
    options = ["--outcome", "y", "--base", "x", "--marker", "prot_*", "--out", "result.json"]
    assert (
        command("markers", "data.parquet", *options, "--scheduler", client.scheduler.address)[0]
        == 0
    )
    assert rg.load("result.json").rows == screen(n_jobs=1).rows


def test_a_worker_is_killed_midway(client):
    victim, pid = next(iter(client.run(os.getpid).items()))
    killed = threading.Event()

    def kill_once_busy():
        for _ in range(6000):
            if finished_tasks(client)[victim] >= 2:
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
                return killed.set()
            time.sleep(0.02)
        return None

    threading.Thread(target=kill_once_busy, daemon=True).start()
    with joblib.parallel_config("dask"):
        found = screen()
    assert killed.is_set()
    assert found == screen(n_jobs=1)
