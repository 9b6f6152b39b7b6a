"""The same work by riskgain and by the fastest peer found, in one run."""

import re
import shutil
import subprocess
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from cohort import HORIZON, expit, nested, patients, proteins, with_gaps

import riskgain as rg


def best_time(work):
    """The best of several runs, after a warm-up."""
    work()
    times = []
    while len(times) < 15 and sum(times) < 3:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_r(work, data):
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(file := Path(folder, "data.csv"), index=False)
        command = ["Rscript", Path(__file__).with_name("peers.R"), work, file]
        run = subprocess.run(command, capture_output=True, text=True, timeout=900, check=True)
    return float(run.stdout.split()[-1])


def in_python(package, work):
    try:
        module = import_module(package)
    except ImportError:
        return None
    return best_time(lambda: work(module))


def races():
    """Each piece of work: its name, its target ratio, riskgain's call, and the peers' timers."""
    big, middle, small, screen = patients(10**6), patients(20_000), patients(5000), patients(50_000)
    big = big[["y", "old", "new", "time", "died", "group"]]
    y, old, new, times, died, group = (big[name].to_numpy().copy() for name in big)
    screen = screen.join(pd.DataFrame(proteins(len(screen), 100)))
    timed = rg.Survival("time", "died", HORIZON)
    yield (
        "AUC with its SE, 1M rows",
        3,
        lambda: rg.auc(y, new),
        {"rapidstats": lambda: in_python("rapidstats", lambda m: m.metrics.roc_auc(y, new))},
    )
    skewed = expit(np.random.default_rng(0).standard_t(2, len(y)).clip(-30, 30) - 4)
    yield (
        "The same with heavy-tailed risks",
        3,
        lambda: rg.auc(y, skewed),
        {"rapidstats": lambda: in_python("rapidstats", lambda m: m.metrics.roc_auc(y, skewed))},
    )
    yield (
        "Two AUCs, DeLong test, 1M rows",
        25,
        lambda: rg.auc(y, new, reference=old),
        {
            "MLstatkit": lambda: in_python("MLstatkit", lambda m: m.Delong_test(y, old, new)),
            "riskRegression": lambda: in_r("delong", big),
        },
    )
    head = y[:100_000], new[:100_000]
    yield (
        "AUC interval, 1,000 resamples, 100k rows",
        25,
        lambda: rg.auc(*head, bootstrap=1000),
        {
            "rapidstats": lambda: in_python(
                "rapidstats", lambda m: m.Bootstrap(iterations=1000, seed=0).roc_auc(*head)
            )
        },
    )
    yield (
        "`improve_prob`, 1M rows",
        10,
        lambda: rg.improve_prob(old, new, y),
        {"Hmisc": lambda: in_r("improve_prob", big)},
    )
    yield (
        "Harrell's C with its SE, 1M rows",
        8,
        lambda: rg.c_harrell(rg.Survival(times, died), new),
        {
            "survival (Python)": lambda: in_python(
                "survival", lambda m: m.r.concordancefit(m.Surv(times, died), new, reverse=True)
            ),
            "survival (R)": lambda: in_r("harrell", big),
        },
    )
    columns = middle.old, middle.new, middle.time, middle.died
    for method, target in ((1, 200), (2, 100)):
        yield (
            f"`rcorrp_cens`, method {method}, 20k rows",
            target,
            lambda method=method: rg.rcorrp_cens(*columns, method=method),
            {"Hmisc": lambda method=method: in_r(f"rcorrp_{method}", middle)},
        )
    yield (
        "Censored AUC and Brier, two models, with SEs, 1M rows",
        20,
        lambda: rg.compare(
            big, timed, risks=["old", "new"], measures=["auc", "brier"], origin="held-out"
        ),
        {"riskRegression": lambda: in_r("censored", big)},
    )
    for name, outcome in (("logistic", "y"), ("Cox", timed)):
        yield (
            f"Two nested {name} models, 5k rows, 200 refits",
            10,
            lambda outcome=outcome: rg.compare(small, outcome, models=nested(5), bootstrap=200),
            {"rms": lambda name=name: in_r(name.lower(), small)},
        )
    wide, incidence = (
        patients(10_000, 10),
        rg.Survival("first", "cause", HORIZON, event=1, competing="fine-gray", fit_until="end"),
    )
    yield (
        "Fine–Gray, 10k rows, 10 predictors, with its variance",
        50,
        lambda: rg.compare(wide, incidence, models=nested(10)["new"], measures="auc", bootstrap=0),
        {"cmprsk, without it": lambda: in_r("fine_gray", wide)},
    )
    gappy = with_gaps(patients(5000, 10), ["x1", "x4", "x7", "x9"])
    yield (
        "Two nested logistic models with gaps in 4 of 10 columns, 5k rows, 200 refits",
        30,
        lambda: rg.compare(gappy, "y", models=nested(10), bootstrap=200),
        {"mice and rms": lambda: in_r("imputed", gappy)},
    )
    yield (
        "1,000 simulated studies of 5k rows",
        15,
        lambda: rg.power(
            n=5000, prevalence=0.1, or_base=8, or_marker=1.5, per_sd=2, cuts=[0.05, 0.1, 0.2]
        ),
        {"glm.fit, pROC and Hmisc": lambda: in_r("power", small)},
    )
    yield (
        "Cox screen of 100 markers, 50k rows",
        10,
        lambda: rg.markers(screen, timed, "prot_*", base=nested(5)["old"], bootstrap=0),
        {"survival (R)": lambda: in_r("screen", screen)},
    )
    yield (
        "`vus` with its SE, 1M rows",
        0.1,
        lambda: rg.vus(rg.Groups(group, [0, 1, 2]), new),
        {"one argsort": lambda: best_time(lambda: np.argsort(new))},
    )
    with tempfile.TemporaryDirectory() as folder:
        big.to_csv(file := Path(folder, "big.csv"), index=False)
        yield (
            "Reading a CSV of 1M rows",
            1 / 3,
            lambda: _read(file),
            {"pandas.read_csv": lambda: best_time(lambda: pd.read_csv(file))},
        )


def _read(file):
    from riskgain.tables import open_table

    table = open_table(file, ["y"])
    return [table.column(name).numbers() for name in ("y", "old", "new")]


def report(only=""):
    print(
        "| work | riskgain | fastest peer | its time | ratio | target |\n|---|---|---|---|---|---|"
    )
    for name, target, ours, peers in races():
        if not re.search(only, name):
            continue
        own = best_time(ours)
        found = {peer: t for peer, timer in peers.items() if (t := timer())}
        peer = min(found, key=found.get, default=None)
        rest = (
            f"{peer} | {seconds(found[peer])} | {found[peer] / own:.3g}×" if peer else "not run | |"
        )
        missed = ", **missed**" if peer and found[peer] / own < target else ""
        print(f"| {name} | {seconds(own)} | {rest} | {target:.3g}×{missed} |", flush=True)


def seconds(value):
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"
