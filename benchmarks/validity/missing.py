"""Are imputed estimates right, are curves and interactions kept, and is noise left unclaimed?

The truth is each study's own fitted model, in 50,000 new patients with every value measured.
"""

import argparse
import re
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from designs import publish
from scipy.special import expit

import riskgain as rg
from riskgain.cohort.patients import Rows
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.workers import single_threaded_blas
from riskgain.models.regression import Regression
from riskgain.studies.setup.datasets import dataset_of
from riskgain.studies.setup.incomplete import Incomplete
from riskgain.studies.setup.inputs import Data
from riskgain.validation.evaluation import Question, evaluate
from riskgain.validation.schemes.optimism import OptimismBootstrap

CUT = 0.2
MEASURES = ["auc", "brier", "net_benefit"]


@dataclass(frozen=True)
class Design:
    """x and z are the base; m and its correlate k are the markers."""

    timed: bool = False
    n: int = 600
    #: The linear predictor's part beyond -1.5, and the part of m that the base explains.
    risk: str = "0.8*x + 0.5*z + 0.6*m"
    related: str = "0.4*x + 0.3*z"
    base: str = "x + z"
    added: str = "m + k"
    #: The share who lack the markers, more often if healthy; and the share who lack z.
    lacking: float = 0.4
    lacking_base: float = 0.2
    #: If given, the markers are measured in all with the event and in this share of the rest.
    subcohort: float | None = None

    def draw(self, random, n):
        """Patients with every value, and their true risks."""
        x, z, m, k = random.normal(size=(4, n))
        columns = {"x": x, "z": 0.3 * x + 0.95 * z}
        columns["m"] = pd.eval(self.related, local_dict=columns) + 0.8 * m
        columns["k"] = 0.6 * columns["m"] + 0.8 * k
        eta = -1.5 + pd.eval(self.risk, local_dict=columns)
        if not self.timed:
            return columns | {"y": random.random(n) < expit(eta)}, expit(eta)
        onset, loss = random.exponential(np.exp(-eta)), random.exponential(3, n)
        outcome = {"time": np.minimum(onset, loss), "y": onset < loss}
        return columns | outcome, 1 - np.exp(-np.exp(eta))

    def with_gaps(self, random, whole):
        n, event = self.n, whole["y"] & (whole.get("time", 0) <= 1)
        if self.subcohort:
            lacks = ~event & (random.random(n) > self.subcohort)
        else:
            score = random.logistic(size=n) - 0.7 * whole["x"] - event
            lacks = score > np.quantile(score, 1 - self.lacking)
        lacks_base = random.random(n) < 2 * self.lacking_base * expit(whole["x"])
        gaps = {"m": lacks, "k": lacks, "z": lacks_base}
        return whole | {name: np.where(gap, np.nan, whole[name]) for name, gap in gaps.items()}

    def evaluate(self, columns, measures, resamples, seed):
        """What `compare` finds, without the time that its tables and curves would take."""
        data, plan = self.table(columns), Resampling(resamples, seed, 1, False)
        texts = {"a": self.base, "b": f"{self.base} + {self.added}"}
        models = [Regression(name, data.formula(text)) for name, text in texts.items()]
        dataset = dataset_of(data, data.design(None), models, Incomplete(plan))
        question = Question([("b", "a")], measures, plan, cuts=[CUT], with_curves=False)
        return evaluate(models, OptimismBootstrap(), dataset, question)

    def table(self, columns):
        return Data(
            columns, rg.Survival("time", "y", 1) if self.timed else rg.Binary("y"), {}, [], {}
        )

    @cache  # noqa: B019
    def population(self):
        columns, chance = self.draw(np.random.default_rng(0), 50_000)
        return Rows(self.table(columns).column, None, len(chance)), chance

    def truth(self, evaluation):
        (rows, chance), found = self.population(), {}
        for name in "ab":
            risk = evaluation.trainings[name].fit.predict(rows).values[0]
            events = chance[np.argsort(risk)]
            below = np.cumsum(1 - events) - (1 - events) / 2
            found["auc", name] = events @ below / (events.sum() * (1 - events).sum())
            found["brier", name] = np.mean(chance * (1 - 2 * risk) + risk**2)
            found["net_benefit", name] = np.mean((risk >= CUT) * (chance - CUT) / (1 - CUT))
        return found | {(m, "gain"): found[m, "b"] - found[m, "a"] for m in MEASURES}


def studies_of(design, count):
    for seed in range(count):
        random = np.random.default_rng([seed, 16])
        whole = design.draw(random, design.n)[0]
        yield seed, whole, design.with_gaps(random, whole)


def row_of(evaluation, measure, which):
    names = ("b", "a") if which == "gain" else (which, None)
    found = evaluation.inference.findings.items()
    return next(own for slot, own in found if (slot.measure.id, *slot[2:]) == (measure, *names))


def accuracy(design, count, resamples=100):
    """The bias in standard deviations, and the coverage, of the larger model and of the gain."""
    keys, found = [(m, which) for which in ("b", "gain") for m in MEASURES], []
    for seed, _, data in studies_of(design, count):
        result = design.evaluate(data, MEASURES, resamples, seed)
        truth, rows = design.truth(result), [row_of(result, *key) for key in keys]
        found.append(
            [
                (row.estimate[0] - truth[key], row.lower[0] <= truth[key] <= row.upper[0])
                for key, row in zip(keys, rows, strict=True)
            ]
        )
    for (measure, which), (errors, covered) in zip(
        keys, np.transpose(found, (1, 2, 0)), strict=True
    ):
        name = f"gain in {measure}" if which == "gain" else measure
        yield f"bias of {name}, SDs", round(errors.mean() / errors.std(), 2), "-0.25 to 0.25"
        yield f"coverage of {name}, %", round(100 * covered.mean(), 1), "92 to 98"


def level(design, count):
    """A claim needs the test, whatever the resamples say, so its rejections bound the claims."""
    p_values = [
        row_of(design.evaluate(data, ["lr_test"], 0, seed), "lr_test", "gain").p_value[0]
        for seed, _, data in studies_of(design, count)
    ]
    yield (
        "tests that reject for useless markers, %",
        100 * np.mean(np.less(p_values, 0.05)),
        "<= 6.5",
    )


def kept(design, count):
    """The gain in AUC, as a share of that in the same patients with every value."""
    gains = [
        [
            row_of(design.evaluate(own, ["auc"], 0, seed), "auc", "gain").estimate[0]
            for own in (data, whole)
        ]
        for seed, whole, data in studies_of(design, count)
    ]
    imputed, complete = np.mean(gains, axis=0)
    yield "gain in AUC with every value", round(complete, 4), ""
    yield "share of that gain kept, %", round(100 * imputed / complete, 1), "90 to 110"


def designs():
    """Each design's name, what is measured in it, and its share of the number of studies."""
    for kind, usual in {"binary": Design(), "censored": Design(timed=True)}.items():
        noise = replace(usual, risk="0.8*x + 0.5*z")
        for share in (0.2, 0.5):
            name = f"{kind}, {share:.0%} missing"
            yield f"{name}; real markers", replace(usual, lacking=share), accuracy, 0.5
            yield f"{name}; useless markers", replace(noise, lacking=share), level, 1
        yield f"{kind}, 40% missing; useless markers", noise, accuracy, 0.5
        shapes = {
            "x²": ("x*x - 1", "x + z + I(x^2)"),
            "x·z, where z has gaps": ("x*z", "x*z"),
            "z², where z has gaps": ("z*z - 1", "x + z + I(z^2)"),
        }
        for name, (term, base) in shapes.items():
            related = replace(
                noise, risk=f"{noise.risk} + 0.5*({term})", related=f"0.6*({term})", base=base
            )
            yield f"{kind}; useless markers related to the base's {name}", related, level, 1
        large = replace(usual, n=2000)
        curved = replace(large, risk="0.8*x + 0.5*z + 0.6*(m*m - 1)", added="rcs(m, 4)")
        yield f"{kind}; a U-shaped marker", curved, kept, 0.1
        crossed = replace(large, risk="0.8*x + 0.5*z + 0.8*m*x", added="m*x")
        yield f"{kind}; an interaction", crossed, kept, 0.1
        rare = {"n": 4000, "subcohort": 0.1, "lacking_base": 0}
        name = f"{kind}; case-cohort, 10% subcohort"
        yield name, replace(usual, risk=f"{usual.risk} - 2", **rare), kept, 0.1
        yield (
            f"{name}, useless markers",
            replace(noise, risk=f"{noise.risk} - 2", **rare),
            level,
            0.5,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--quick", action="store_true", help="A few studies, and publish nothing.")
    parser.add_argument("--only", default="", help="The designs whose name matches this.")
    options, rows = parser.parse_args(), []
    for name, design, study, share in designs():
        if re.search(options.only, name):
            count = 2 if options.quick else round(share * options.studies)
            for quantity, value, target in study(design, count):
                rows.append((name, quantity, round(value, 4), count, target))
                print(*rows[-1], sep=" | ", flush=True)
    if not options.quick:
        publish("missing", rows)


if __name__ == "__main__":
    with single_threaded_blas():
        main()
