"""Searching for the sample size that gives a power, or an interval of some width."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from riskgain.cohort import checks
from riskgain.errors import InputError
from riskgain.inference import intervals
from riskgain.planning.runner import Runner
from riskgain.planning.trials import Tracked, Trial
from riskgain.records.estimate import finite

SMALLEST_STUDY, _LARGEST_SEARCHED = 20, 1_000_000
_MOST_TRIES = 15
#: What a search reports.
FOUND = ["measure", "goal", "target", "achieved", "mc_se", "events", "note"]


@dataclass(frozen=True)
class Goal:
    kind: str
    target: float
    name: str
    item: Tracked

    @classmethod
    def of(
        cls, power: Any, width: Any, measure: str | None, wanted: Mapping[str, Tracked]
    ) -> "Goal":
        gains = [
            name
            for name, item in wanted.items()
            if item.of == "gain" and item.measure.kind == "estimate"
        ]
        if power is not None:
            tests = [
                name
                for name, item in wanted.items()
                if item.measure.kind == "test" and item.of != "model"
            ]
            name = checks.one_of("measure", measure or "lr_test", tests + gains)
            return cls("power", checks.proportion("target_power", power), name, wanted[name])
        name = checks.one_of("measure", measure or "auc", gains)
        return cls("width", checks.proportion("target_width", width), name, wanted[name])

    def search(self, trial: Trial, runner: Runner) -> tuple[Trial | None, list[Any]]:
        """The trial at the size that meets the goal, and its row of the sample size table."""
        risk = trial.population.prevalence

        def missed(note: str) -> tuple[None, list[Any]]:
            return None, [self.name, self.kind, self.target, None, None, None, note]

        if self.kind == "power" and self.target <= 1 - runner.level:
            raise InputError(f"target_power must exceed the tests' level, {1 - runner.level:g}.")
        if self.kind == "power" and trial.population.marker == 0:
            return missed("A marker with an odds ratio of 1 has no effect to detect.")
        size = min(_LARGEST_SEARCHED, math.ceil(100 / min(risk, 1 - risk)))
        tried: dict[int, tuple[float, float, float]] = {}
        while size not in tried and len(tried) < _MOST_TRIES:
            achieved, error, factor = tried[size] = self._measure(replace(trial, n=size), runner)
            if abs(achieved - self.target) <= error / 2:
                break
            if size == _LARGEST_SEARCHED and factor > 1:
                return missed(f"More than {_LARGEST_SEARCHED:,} patients would be needed.")
            size = _next_size({n: found[2] for n, found in tried.items()})
        size = min(tried, key=lambda n: abs(tried[n][0] - self.target))
        achieved, error, _ = tried[size]
        near = abs(achieved - self.target) <= max(2 * error, 0.02 * self.target)
        note = None if near else "No size tried meets the goal closely; this is the nearest."
        events = size * trial.population.events_seen
        row = [self.name, self.kind, self.target, finite(achieved), error, events, note]
        return replace(trial, n=size), row

    def _measure(self, trial: Trial, runner: Runner) -> tuple[float, float, float]:
        """What a size achieves, its Monte Carlo error, and the factor that should meet the goal."""
        [[(_, se, p_value)]] = runner.run([trial], [self.item])
        count = len(se)
        if self.kind == "width":
            widths = 2 * intervals.critical_value(runner.level) * se[np.isfinite(se)]
            if len(widths) < 2:
                return math.inf, 0.0, math.inf
            return (
                widths.mean(),
                widths.std(ddof=1) / math.sqrt(len(widths)),
                (widths.mean() / self.target) ** 2,
            )
        # A study whose test is undefined has shown nothing.
        rate = float(np.mean(p_value < 1 - runner.level))
        # On the probit scale, power grows about as the root of the size.
        floor = ndtri((1 - runner.level) / 2)
        reached = ndtri(np.clip(rate, 1 - runner.level, 1 - 0.5 / count)) - floor
        return (
            rate,
            math.sqrt(rate * (1 - rate) / count),
            float((ndtri(self.target) - floor) / reached) ** 2,
        )


def _next_size(factors: Mapping[int, float]) -> int:
    """Scale the last size by its factor; or, once the goal is bracketed, interpolate."""
    logs = {size: math.log(np.clip(factor, 0.2, 5)) for size, factor in factors.items()}
    small = max((size for size in logs if logs[size] > 0), default=0)
    large = min((size for size in logs if logs[size] <= 0 and size > small), default=0)
    if small and large:
        size = small * (large / small) ** (logs[small] / (logs[small] - logs[large]))
    else:
        size = (small or large) * math.exp(logs[small or large])
    return int(np.clip(float(f"{size:.3g}"), SMALLEST_STUDY, _LARGEST_SEARCHED))
