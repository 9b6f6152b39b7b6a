"""Simulated studies whose truth is known, for the validation."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

import riskgain as rg
from riskgain.validation.evaluation import Question

NOISE = ["z0", "z1", "z2", "z3"]
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(24)
_WEIGHTS /= _WEIGHTS.sum()


@dataclass(frozen=True)
class Design:
    """The log odds or log hazard is x + 0.6 m + 0.6 twin; the horizon is 1.

    With a real marker, the model of x alone meets the true model (supplied), or x + m and three
    noise markers (fitted). With a null one, two equally good models meet (supplied), or the model
    of x meets x and four noise markers (fitted).
    """

    kind: str
    n: int
    risk: float
    fitted: bool = False
    null: bool = False
    #: Two formulas to fit instead, neither nested in the other.
    rivals: tuple[str, ...] = ()

    def __str__(self):
        parts = [self.kind, f"{self.n:,} rows"]
        if self.kind != "groups":
            parts.append(f"risk {self.risk:.0%}")
        if self.rivals:
            parts.append(" against ".join(self.rivals))
        return ", ".join([*parts, "fitted" if self.fitted else "supplied"])

    @property
    def timed(self):
        return self.kind in ("censored", "dependent censoring", "competing")

    @property
    def competing_rate(self):
        return 0.3 if self.kind == "competing" else 0

    def risk_at(self, eta):
        if not self.timed:
            return expit(eta)
        total = np.exp(eta) + self.competing_rate
        return np.exp(eta) / total * -np.expm1(-total)

    def mean_risk(self, eta, unknown_sd):
        """The calibrated risk of a model that leaves part of the predictor out."""
        return sum(
            w * self.risk_at(eta + unknown_sd * z) for z, w in zip(_NODES, _WEIGHTS, strict=True)
        )

    def patients(self, n, random, censor=True, clustered=False):
        columns = random.normal(size=(7, n))
        site = np.arange(n) // 20
        if clustered:
            columns = 0.8 * columns + 0.6 * random.normal(size=(7, site[-1] + 1))[:, site]
        data = pd.DataFrame(columns.T, columns=["x", "m", "twin", *NOISE]).assign(site=site)
        base = _intercept(self) + columns[0]
        eta = base + 0.6 * (columns[1] + columns[2])
        if self.null:
            data["old"], data["new"] = (self.mean_risk(base + 0.6 * m, 0.6) for m in columns[1:3])
        else:
            data["old"], data["new"] = self.mean_risk(base, 0.72**0.5), self.risk_at(eta)
        data["half"] = random.random(n) < 0.5
        latent = eta + random.logistic(size=n)
        data["y"] = np.digitize(latent, [-1.5, 0]) if self.kind == "groups" else 1 * (latent > 0)
        if self.timed:
            loss = 0.45 if censor else 0
            if self.kind == "dependent censoring":
                loss = loss * np.exp(0.8 * columns[0])
            rates = np.broadcast_arrays(loss, np.exp(eta), self.competing_rate)
            times = random.exponential(size=(3, n)) / np.maximum(rates, 1e-12)
            data["time"] = np.minimum(times.min(axis=0), 1.5)
            data["y"] = np.where(data.time < 1.5, times.argmin(axis=0), 0)
        return data

    def sample(self, random):
        if self.kind == "weighted":
            data = self.patients(3 * self.n, random)
            chance = np.where(data.y == 1, 0.6, 0.15 + 0.25 * (data.x > 0))
            return data.assign(w=1 / chance)[random.random(len(data)) < chance][: self.n]
        if self.kind == "case-control":
            data = self.patients(int(self.n / self.risk), random)
            return data.groupby("y").head(self.n // 2)
        return self.patients(self.n, random, clustered=self.kind == "clustered")

    def analyse(self, data, as_sampled=True, **options):
        """`compare` with its defaults. The population is judged without the sample's design."""
        outcome = rg.Survival("time", "y", 1, event=1) if self.timed else "y"
        if self.kind == "groups":
            outcome = rg.Groups("y", [0, 1, 2])
        else:
            options["cuts"] = [self.risk / 2, self.risk, min(2 * self.risk, 0.7)]
        if self.fitted:
            added = NOISE if self.null else ["m", *NOISE[1:]]
            old, new = self.rivals or ("x", " + ".join(["x", *added]))
            options["models"] = {"old": old, "new": new}
        else:
            options |= {
                "scores" if self.kind == "groups" else "risks": ["old", "new"],
                "origin": "held-out",
            }
        if as_sampled:
            options |= {
                "weighted": {"weights": "w"},
                "case-control": {"prevalence": self.risk},
                "clustered": {"cluster": "site"},
            }.get(self.kind, {})
        # Curves, and measures that have no interval, take half the time and change no other row.
        question = partial(Question, with_curves=False, narrow=_with_intervals)
        with (
            patch("riskgain.studies.compare.Question", question),
            patch("riskgain.results.curves.curves", lambda *_: []),
        ):
            return rg.compare(data, outcome, n_jobs=1, **options)


def _with_intervals(wanted):
    return [each for each in wanted if each[0].interval != "none"]


#: By the letters that choose them on the command line.
DESIGNS = {
    "A": Design("binary", 200, 0.4),
    "B": Design("binary", 1000, 0.2),
    "C": Design("binary", 5000, 0.02),
    "D": Design("censored", 1000, 0.2),
    "E": Design("dependent censoring", 1000, 0.2),
    "F": Design("competing", 1000, 0.2),
    "G": Design("weighted", 1000, 0.2),
    "H": Design("clustered", 1000, 0.2),
    "I": Design("groups", 1000, 0.2),
    "J": Design("case-control", 600, 0.05),
}


def chosen(letters):
    """A capital stands for supplied models, and a small letter for fitted ones."""
    return [replace(DESIGNS[letter.upper()], fitted=letter.islower()) for letter in letters]


def publish(topic, rows):
    """Write a topic's rows, and keep those of the designs that were not run."""
    path = Path(__file__).parents[2] / "docs" / "validation" / f"{topic}.csv"
    table = pd.DataFrame(rows, columns=["design", "quantity", "value", "studies", "target"])
    if path.exists():
        earlier = pd.read_csv(path)
        table = pd.concat([earlier[~earlier.design.isin(table.design)], table])
    table.sort_values("design", kind="stable").to_csv(path, index=False)


@cache
def _intercept(design):
    return brentq(lambda alpha: design.mean_risk(alpha, 1.72**0.5) - design.risk, -15, 5)
