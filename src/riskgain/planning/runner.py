"""Running simulated studies on the workers, and summing each measure up over them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from riskgain.errors import check_limit
from riskgain.inference import intervals
from riskgain.inference.bootstrap import blocks
from riskgain.inference.workers import spread_over_workers
from riskgain.numerics.jit import Array
from riskgain.planning.trials import Tracked, Trial
from riskgain.records.estimate import finite

SUMMARY = [
    "mean",
    "lower",
    "upper",
    "sd",
    "mean_se",
    "undefined",
    "power",
    "mc_se",
    "power_one_sided",
]


@dataclass(frozen=True)
class Runner:
    simulations: int
    level: float
    n_jobs: int | None

    def run(self, trials: list[Trial], wanted: list[Tracked]) -> Iterator[Array]:
        """Each trial's (wanted, 3, simulations) results."""
        sizes = [trial.n for trial in trials]
        remedy = "Simulate a smaller study: an interval's width falls as the root of the size."
        check_limit("rows in a simulated study", max(sizes, default=0), remedy)
        check_limit(
            "simulated rows", self.simulations * sum(sizes), "Use fewer simulations or scenarios."
        )
        tasks = [(trial, *span) for trial in trials for span in blocks(self.simulations, trial.n)]
        done = []
        for task, found in zip(
            tasks,
            spread_over_workers(_simulate, wanted, tasks, len(tasks), self.n_jobs, "Simulating"),
            strict=True,
        ):
            done.append(found)
            if task[2] == self.simulations:
                yield np.concatenate(done, axis=2)
                done = []

    def summary(self, found: Array, item: Tracked) -> list[float | None]:
        """The values of `SUMMARY`, from one measure's results in every study."""
        value, se, p_value = (part[np.isfinite(part)] for part in found)
        tested = item.measure.kind == "test" or (
            item.of == "gain" and item.measure.kind == "estimate"
        )
        with np.errstate(all="ignore"):
            _, mean, sd = intervals.moments(value)
            lower, upper = np.quantile(value, [0.025, 0.975]) if len(value) else (np.nan, np.nan)
            defined = np.float64(len(p_value if tested else value))
            rate = np.sum(p_value < 1 - self.level) / np.float64(len(p_value))
            improved = np.sum((found[0] > 1e-12) & (found[0] / found[1] > ndtri(self.level)))
            summary = [
                *(mean, lower, upper, sd, np.sum(se) / np.float64(len(se))),
                1 - defined / self.simulations,
                *(rate, np.sqrt(rate * (1 - rate) / defined)),
                improved / defined if len(se) else np.nan,
            ]
        return [finite(float(x)) for x in summary]


def _simulate(wanted: list[Tracked], task: tuple[Trial, int, int]) -> Array:
    return task[0].run(wanted, *task[1:])
