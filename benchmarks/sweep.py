"""Every public function and command at three sizes, with tied and untied risks."""

import ctypes
import inspect
import re
import shlex
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from beside_peers import seconds
from cohort import HORIZON, nested, patients, with_gaps
from jobs import formulas, run

import riskgain as rg
from riskgain.measures import catalogue
from riskgain.measures.declare import TIMES, at_cuts

SIZES = (300, 30_000, 100_000, 1_000_000)
SHOWN = (0, 1, 3)
RESAMPLES = 20


def measured(work):
    """The best time of a few runs, and the gigabytes that the first took beyond what was in use."""

    def resident(field):
        return (
            int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024e-9
        )

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, times, peak = resident("VmRSS"), [], None
    while len(times) < 4 and sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        peak = peak or resident("VmHWM")
    return min(times), peak - before


def functions(data):
    """A call of each public function."""
    timed, groups = rg.Survival(data.time, data.died, HORIZON), rg.Groups(data.group, [0, 1, 2])
    for name, measure in (catalogue(True) | catalogue(False)).items():
        if function := getattr(rg, name, None):
            takes = inspect.signature(function).parameters
            outcome = groups if measure.for_groups else timed if TIMES in measure.needs else data.y
            options = {"at": 0.2} if measure.points is at_cuts else {}
            options |= {"reference": data.old} if measure.pair else {}
            options |= {"risk_reduction": 0.2} if "risk_reduction" in takes else {}
            options |= (
                {"bootstrap": RESAMPLES} if "bootstrap" in takes and not measure.closed_form else {}
            )
            chances = np.array([1 - data.new, data.new / 2, data.new / 2]).T
            yield (
                name,
                partial(function, outcome, chances if name == "pdi" else data.new, **options),
            )
    yield "argsort (NumPy's, for scale)", partial(np.argsort, data.new.to_numpy())
    yield "improve_prob", partial(rg.improve_prob, data.old, data.new, data.y)
    for method in (1, 2):
        yield (
            f"rcorrp_cens, method {method}",
            partial(rg.rcorrp_cens, data.old, data.new, data.time, data.died, method=method),
        )
    yield "predictiveness", partial(rg.predictiveness, data.new)
    yield "prognosis", partial(rg.prognosis, data, rg.Groups("group", [0, 1, 2]), "new", values=0.2)
    outcomes = {
        "binary": "y",
        "censored": rg.Survival("time", "died", HORIZON),
        "competing": rg.Survival("first", "cause", HORIZON, event=1),
        "groups": rg.Groups("group", [0, 1, 2]),
    }
    for kind, outcome in outcomes.items():
        supplied = {"scores" if kind == "groups" else "risks": ["old", "new"]}
        for how, models in (("supplied", supplied), ("fitted", {"models": nested(5)})):
            yield (
                f"compare, {kind}, {how}",
                partial(rg.compare, data, outcome, bootstrap=RESAMPLES, **models),
            )
    yield from other_studies(data, timed=outcomes["censored"])
    yield (
        "markers",
        partial(rg.markers, data, "y", ["x1", "x2", "x3", "new"], base="x0", bootstrap=0),
    )
    yield (
        "power",
        partial(
            rg.power, n=len(data), prevalence=0.2, or_base=3, or_marker=1.5, simulations=RESAMPLES
        ),
    )
    yield "from_table", partial(rg.from_table, *tables(len(data)), bootstrap=RESAMPLES)


def other_studies(data, timed):
    from sklearn.naive_bayes import GaussianNB

    data = data.assign(site=data.index % 5, set=data.groupby("y").cumcount() % data.y.sum())
    incidence = rg.Survival("first", "cause", HORIZON, event=1, competing="fine-gray")
    few, models, both = {"bootstrap": RESAMPLES}, nested(5), ["old", "new"]
    studies = {
        "Fine–Gray": (data, incidence, {"models": models}),
        "an equation, updated": (
            data,
            "y",
            {"risks": {"p": "expit(x0 - 1)"}, "models": {"added": "logit(p) + x4"}},
        ),
        "imputed": (with_gaps(data, ["x1", "x4"]), timed, {"models": models}),
        "lasso": (data, timed, {"models": {"a": "x0", "b": 'x0 + lasso("x?")'}, "repeats": 1}),
        "a learner": (
            data,
            "y",
            {"models": {"a": "x0", "b": (GaussianNB(), ["x0", "x4"])}, "repeats": 1},
        ),
        "subgroups": (data, timed, {"risks": both, "by": "site"}),
        "sites": (data, timed, {"models": models, "site": "site"}),
        "matched": (data, "y", {"models": models, "matched": "set"}),
        "impact": (data, "y", {"risks": both, "cuts": 0.2, "risk_reduction": 0.2}),
    }
    for name, (table, outcome, options) in studies.items():
        yield f"compare, {name}", partial(rg.compare, table, outcome, **options, **few)


def tables(n):
    return [np.array([[8, 2, 1], [2, 8, 2], [1, 2, 8]]) * share * n // 170 for share in (1, 4)]


def commands(n):
    few, (events, nonevents) = f"--bootstrap {RESAMPLES}", (t.tolist() for t in tables(n))
    lines = {
        "compare --risk": f"compare data.csv --outcome y --risk old --risk new --out r.json {few}",
        "compare --model": f"compare data.csv --outcome y {shlex.join(formulas(5))} {few} "
        "--out m.json",
        "compare, imputed": f"compare gaps.csv --outcome y {shlex.join(formulas(5))} {few}",
        "compare, lasso": f"compare data.csv --outcome y --model 'lasso(x0, x4)' --repeats 1 {few}",
        "compare --site": f"compare gaps.csv --outcome y --model x0+x2 --site site {few}",
        "predict": "predict m.json data.csv --out risks.csv",
        "markers": "markers data.csv --outcome y --base x0 --marker x? --bootstrap 0",
        "prognosis": "prognosis data.csv --outcome group --order 0,1,2 --marker new --values 0.2",
        "power": f"power --n {n} --prevalence 0.2 --or-base 3 --or-marker 1.5 --simulations 20",
        "from-table": f"from-table --events '{events}' --nonevents '{nonevents}' {few}",
        "report": "report r.json --out r.html",
    }
    return {name: shlex.split(line) for name, line in lines.items()}


def report(only=""):
    found = {}
    for name, work in functions(patients(SIZES[0])):
        if re.search(only, name):
            work()  # Compiling is timed among the jobs.
    for tied in (False, True):
        for n in SIZES[2:] if tied else SIZES:
            data = patients(n, tied=tied)
            for name, work in functions(data):
                # Whole studies are slow, and ties matter to the single measures.
                if re.search(only, name) and not (tied and name.startswith("compare")):
                    found.setdefault(re.sub(r"^\w+", r"`\g<0>`", name), {})[tied, n] = measured(
                        work
                    )
            lines = {k: v for k, v in commands(n).items() if re.search(only, f"riskgain {k}")}
            lines = {} if tied else lines
            with tempfile.TemporaryDirectory() as folder:
                if lines:
                    data.to_csv(Path(folder, "data.csv"), index=False)
                    gaps = with_gaps(data.filter(regex=r"^(x\d|y)$"), ["x1", "x4"])
                    gaps.assign(site=data.index % 5).to_csv(Path(folder, "gaps.csv"), index=False)
                for name, arguments in lines.items():
                    found.setdefault(f"`riskgain {name}`", {})[tied, n] = run(arguments, folder)
    print("| call | 300 rows | 30k | 1M | memory at 1M | time, 1M / 100k | memory, 1M / 100k |")
    print("|---|---|---|---|---|---|---|")
    for name, runs in found.items():
        kinds = [tied for tied in (False, True) if (tied, SIZES[-1]) in runs]
        large, middle = (np.array([runs[tied, n] for tied in kinds]) for n in SIZES[:-3:-1])
        # Under 10 MB, the peak says more of the allocator than of the work.
        growth = (large / np.maximum(middle, [0, 0.01])).max(axis=0)
        cells = [seconds(runs[False, SIZES[i]][0]) for i in SHOWN]
        cells.append(f"{large[:, 1].max():.2f} GB")
        for ratio, limit in zip(growth, (15, 11), strict=True):
            cells.append(f"{ratio:.1f}×, **over**" if ratio > limit else f"{ratio:.1f}×")
        print(f"| {name} | {' | '.join(cells)} |")
